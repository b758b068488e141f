package controlplane

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// kubeVIPEnv holds environment variables of kube-vip, which takes an empty one to be unset.
type kubeVIPEnv map[string]string

// kube-vip exits if it cannot parse one of these.
var (
	kubeVIPBooleans = []string{
		"bgp_enable", "bgp_multihop", "cp_detect", "cp_enable", "disable_service_updates", "egress_clean", "egress_withnftables",
		"enable_endpoints", "enable_node_labeling", "enable_service_security", "enable_upnp", "lb_enable", "svc_enable", "vip_arp",
		"vip_cleanroutingtable", "vip_ddns", "vip_interfaceloglobal", "vip_leaderelection", "vip_preserve_on_leadership_loss",
		"vip_routingtable", "vip_singlenode", "vip_startleader", "vip_wireguard", "zebra_enable",
		"lb_class_legacy_handling", "lb_class_only", "svc_election",
	}
	kubeVIPIntegers = []string{
		"backend_health_check_interval", "bgp_as", "bgp_hold_time", "bgp_keepalive_interval", "bgp_peeras", "dhcp_backoff_attempts",
		"health_check_port", "lb_port", "vip_arpRate", "vip_leaseduration", "vip_loglevel", "vip_renewdeadline", "vip_retryperiod",
		"vip_routingprotocol", "vip_routingtableid", "vip_routingtabletype", "zebra_version",
	}
)

// environment returns env with Capivara's defaults.
func (k KubeVIP) environment() kubeVIPEnv {
	env := kubeVIPEnv{
		"cp_enable": "true", "cp_namespace": "kube-system",
		// kube-vip's own timeouts are so short that a slow etcd makes it give up the address.
		"vip_leaderelection": "true", "vip_leaseduration": "15", "vip_renewdeadline": "10", "vip_retryperiod": "2",
	}
	for name, setting := range k.Env {
		env[name] = string(setting)
	}
	if _, given := env["vip_arp"]; !given {
		env["vip_arp"] = strconv.FormatBool(len(env.modes()) == 0)
	}
	return env
}

func (e kubeVIPEnv) isOn(name string) bool {
	on, _ := strconv.ParseBool(e[name]) // check refuses any other text.
	return on
}

func (e kubeVIPEnv) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return e[name] != "" })
}

func (e kubeVIPEnv) modes() []string {
	return slices.DeleteFunc([]string{"vip_arp", "bgp_enable", "vip_routingtable", "vip_wireguard"}, func(name string) bool { return !e.isOn(name) })
}

func (e kubeVIPEnv) masquerades() bool {
	return e.isOn("lb_enable") && strings.EqualFold(e["lb_fwdmethod"], "masquerade")
}

// needsBGPSettings is false if kube-vip takes them from the node's annotations or from a file.
func (e kubeVIPEnv) needsBGPSettings() bool {
	return e.isOn("bgp_enable") && !e.hasAny("annotation", "config_file")
}

func (e kubeVIPEnv) lacksRouterID() bool {
	return e.needsBGPSettings() && !e.hasAny("bgp_routerid", "bgp_routerinterface")
}

// defaultImage is part of the frozen output, so a later version is the default only where the first one fails.
func (e kubeVIPEnv) defaultImage() string {
	name := "kube-vip"
	tag := "v1.1.1"
	if e.masquerades() {
		name = "kube-vip-iptables"
	}
	if e.isOn("svc_enable") {
		tag = "v1.1.2"
	}
	return "ghcr.io/kube-vip/" + name + ":" + tag
}

// lacksIPTables matches the project's own images that masquerade by running iptables, and do not contain it.
var lacksIPTables = regexp.MustCompile(`^ghcr\.io/kube-vip/kube-vip:v(0\.[89]|1\.[01])\.`)

// check refuses the settings with which kube-vip exits, or never holds the address.
func (e kubeVIPEnv) check(controlPlane *kubeadm.ControlPlane, image string) {
	if !e.checkTypes(controlPlane) {
		return
	}
	env := controlPlane.At("env")
	switch modes := e.modes(); {
	case len(modes) == 0:
		env.Refuse("turns off ARP, and turns on no other mode; remove vip_arp, or set bgp_enable or vip_routingtable")
	case len(modes) > 1:
		env.Refuse("turns on %s, and kube-vip has one mode; keep one of them", strings.Join(modes, " and "))
	case e.isOn("vip_wireguard"):
		env.Refuse("turns on vip_wireguard, which reads its keys from a cluster that cannot be created without the address; choose another mode")
	}
	if !e.isOn("cp_enable") && !e.isOn("svc_enable") {
		env.Refuse("turns off cp_enable, which leaves kube-vip nothing to serve; remove it")
	}
	if e.needsBGPSettings() && !e.hasAny("bgp_peers", "bgp_peeraddress") {
		env.Refuse("turns on bgp_enable, and names no peer; set bgp_peers, or bgp_peeraddress and bgp_peeras")
	}
	if e.lacksRouterID() && controlPlane.Network().IsIPv6() {
		env.Refuse("turns on bgp_enable, and a node's IPv6 address cannot be its router ID; set bgp_routerinterface or bgp_routerid")
	}
	if e.masquerades() && lacksIPTables.MatchString(image) && !controlPlane.Network().IsIPv6() {
		controlPlane.At("image").Refuse("has no iptables, which masquerading needs; use the image kube-vip-iptables")
	}
	// The mode vip_routingtable elects no leader for the control plane.
	if e.isOn("vip_arp") || e.isOn("bgp_enable") && e.isOn("vip_leaderelection") {
		e.checkLease(env)
	}
}

func (e kubeVIPEnv) checkTypes(controlPlane *kubeadm.ControlPlane) (valid bool) {
	valid = true
	for name, setting := range e {
		_, notBoolean := strconv.ParseBool(setting)
		_, notInteger := strconv.ParseInt(setting, 10, 64)
		switch at := controlPlane.At("env[%s]", name); {
		case setting == "":
		case notBoolean != nil && slices.Contains(kubeVIPBooleans, name):
			at.Refuse(`is not a boolean; write "true" or "false"`)
			valid = false
		case notInteger != nil && slices.Contains(kubeVIPIntegers, name):
			at.Refuse("is not a whole number; write it with digits alone, and no unit")
			valid = false
		}
	}
	return valid
}

// checkLease has the conditions of client-go's leader election, which panics without them.
func (e kubeVIPEnv) checkLease(env *kubeadm.ControlPlane) {
	duration, noDuration := strconv.ParseFloat(e["vip_leaseduration"], 64)
	deadline, noDeadline := strconv.ParseFloat(e["vip_renewdeadline"], 64)
	retry, noRetry := strconv.ParseFloat(e["vip_retryperiod"], 64)
	if noDuration != nil || noDeadline != nil || noRetry != nil {
		return // An empty one has the default of that version of kube-vip.
	}
	const jitter = 1.2
	if duration <= deadline || deadline <= jitter*retry || retry <= 0 {
		env.Refuse("has lease times with which kube-vip exits; make vip_leaseduration (15 by default) greater than vip_renewdeadline (10), " +
			"and that greater than 1.2 times vip_retryperiod (2), which must be above 0")
	}
}
