package controlplane

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// KubeVIP runs kube-vip on the control plane, so that its endpoint is a virtual IP address.
//
// One machine at a time holds the address and announces it with ARP, or with NDP for IPv6. So all control plane machines
// must be in that address's network, unless `env` chooses another mode. It needs Kubernetes 1.29. Set at least one field, because `{}` turns the
// variable off.
//
// The variable does not set the Cluster's `controlPlaneEndpoint`. Give the address to your infrastructure provider, or write
// it in the Cluster. That endpoint cannot change later, so neither change the address nor remove the variable on a running
// cluster. `capivara plan` reports both as a danger.
//
// The static pod is `/etc/kubernetes/manifests/kube-vip.yaml`. It replaces the class's file with that path.
//
// During `kubeadm init` the pod uses `super-admin.conf`, because `admin.conf` has no permissions yet. The last command of the
// boot changes it to `admin.conf`, which restarts kube-vip once.
//
// With IPv6, a kubelet that chooses its node's address can pick the virtual one. To prevent that, make each machine's host
// name resolve to its own address, or give the kubelet `node-ip`.
// +capivara:variable
type KubeVIP struct {
	// address is the virtual IPv4 or IPv6 address. It is added to the API server's certificate. By default, each machine
	// takes the Cluster's control plane endpoint when it boots, and stops if that is a host name.
	// +kubebuilder:validation:MaxLength=45
	// +kubebuilder:validation:XValidation:rule=`isIP(self) && ip(self).isGlobalUnicast()`,message="must be a unicast IP address such as 192.0.2.10, with no prefix length or port, and not a loopback or link-local one"
	Address string `json:"address,omitempty"`

	// port is where the API server listens. kube-vip does not translate ports, so it must be the port of the Cluster's
	// endpoint. It replaces the class's `bindPort` for init and join. Defaults to that `bindPort`, or else to 6443.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`

	// interface is the network interface that gets the address. Defaults to the one with the default route.
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')`,message="must be the name of a network interface, such as eth0 or bond0.100"
	Interface string `json:"interface,omitempty"`

	// image is kube-vip's image, with a tag or a digest. Defaults to `ghcr.io/kube-vip/kube-vip:v1.1.1`. With `svc_enable`
	// the default tag is `v1.1.2`, because earlier versions can fail to watch Services on a machine that joins. With
	// masquerading the default is `kube-vip-iptables` in the same registry. An upgrade of Capivara does not change these
	// defaults, so set the image to get a newer kube-vip.
	// +kubebuilder:validation:MaxLength=400
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9][-a-z0-9._:/]*(:[A-Za-z0-9_][-A-Za-z0-9_.]*|@sha256:[0-9a-f]{64}|:[A-Za-z0-9_][-A-Za-z0-9_.]*@sha256:[0-9a-f]{64})$')`,message="must be an image with a tag or a digest, such as registry.example.com/kube-vip:v1.0.0"
	Image string `json:"image,omitempty"`

	// env holds more of kube-vip's environment variables. For example, `svc_enable: "true"` also serves Services of type
	// LoadBalancer. An entry replaces Capivara's of the same name. kube-vip serves metrics on port 2112 of every interface,
	// unless `prometheus_server` names another address. The values are in the template and in the pod, so do not put a BGP
	// password here.
	//
	// kube-vip has one mode, so `bgp_enable` or `vip_routingtable` turns ARP off. BGP needs `bgp_peers` or
	// `bgp_peeraddress`. Its router ID defaults to the node's IPv4 address. If the kubelet does not know one when it starts,
	// as with an external cloud provider, set `bgp_routerinterface`. `lb_enable` with `lb_fwdmethod: masquerade` makes the
	// pod privileged.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[A-Za-z_][A-Za-z0-9_]{0,63}$'))`,message="keys must be names of environment variables, such as svc_enable"
	Env map[string]EnvValue `json:"env,omitempty"`
}

// EnvValue is one line of text, in quotes if it is a number or a boolean.
// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:XValidation:rule=`self.matches('^[ -~]*$')`,message="must be one line of printable ASCII text"
type EnvValue string

const (
	kubeVIPManifest = "/etc/kubernetes/manifests/kube-vip.yaml"
	// kube-vip reaches the local API server by the name kubernetes. The kubelet applies hostAliases only once it knows the
	// node's address, which with an external cloud provider is too late, so the pod gets a hosts file of its own.
	kubeVIPHosts = "/etc/capivara/kube-vip.hosts"
)

// The manifest is text, because encoding a Pod could give other bytes with another version of Kubernetes' types.
//
//go:embed kube-vip.yaml
var kubeVIPPod string

var kubeVIPScript = kubeadm.ReadScript(scripts, "kube-vip.sh")

// Validate refuses an environment variable that has a field of its own.
func (k KubeVIP) Validate() field.ErrorList {
	var errs field.ErrorList
	fields := map[string]string{"address": "address", "vip_address": "address", "port": "port", "vip_interface": "interface"}
	for _, name := range slices.Sorted(maps.Keys(k.Env)) {
		if own, has := fields[name]; has {
			errs = append(errs, field.Forbidden(field.NewPath("env").Key(name), "has a field of its own; set "+own+" instead"))
		}
	}
	return errs
}

// Declare writes the static pod, and the commands that take it through kubeadm init.
func (k KubeVIP) Declare(controlPlane *kubeadm.ControlPlane) {
	if !controlPlane.KubernetesAtLeast(29) {
		controlPlane.Refuse("needs Kubernetes 1.29 or later, whose kubeadm writes super-admin.conf; upgrade first")
	}
	k.checkEndpoint(controlPlane)
	env := k.environment()
	env.check(controlPlane, k.Image)
	manifest := k.manifest(env, k.declarePort(controlPlane))
	if class, _ := controlPlane.ClassFile(kubeVIPManifest); class.Content != manifest && slices.Contains(controlPlane.ClassFilesWith("kube-vip"), kubeVIPManifest) {
		controlPlane.Warn("replaces the class's %s, and keeps none of its settings; put those that you need in env, and remove the file from the class", kubeVIPManifest)
	}
	controlPlane.WhenMerged(func() { checkOtherKubeVIPs(controlPlane) })
	controlPlane.RefuseArguments(kubeadm.APIServer, func(name, address string) bool {
		return name == "bind-address" && address != "0.0.0.0" && address != "::"
	}, "which keeps it from listening on both the virtual address and loopback")

	if k.Address != "" {
		controlPlane.At("address").CertSANs([]string{k.Address})
	}
	controlPlane.File(kubeadm.File{Path: kubeVIPManifest, Permissions: "0600", Content: manifest})
	controlPlane.File(kubeadm.File{Path: kubeVIPHosts, Content: "127.0.0.1 localhost kubernetes\n::1 localhost kubernetes\n"})
	controlPlane.Script(kubeadm.Configure, kubeVIPScript, "before")
	controlPlane.Script(kubeadm.Last, kubeVIPScript, "after")
}

// checkOtherKubeVIPs finds what the class or nodeSetup still has from running kube-vip by hand.
func checkOtherKubeVIPs(controlPlane *kubeadm.ControlPlane) {
	const remedy = "which may write or edit a manifest of kube-vip; remove it, since the variable needs none"
	folder := path.Dir(kubeVIPManifest)
	namesManifest := func(text string) bool { return strings.Contains(text, "kube-vip") && strings.Contains(text, folder) }
	for _, name := range controlPlane.ClassFilesWith("kube-vip") {
		if file, _ := controlPlane.ClassFile(name); path.Dir(name) != folder && namesManifest(file.Content) {
			controlPlane.Warn("is used with the file %s, %s", name, remedy)
		} else if path.Dir(name) == folder && name != kubeVIPManifest {
			controlPlane.Refuse("cannot be used with the file %s, which runs kube-vip too; remove one of them", name)
		}
	}
	if slices.ContainsFunc(controlPlane.ClassCommands(), namesManifest) {
		controlPlane.Warn("is used with a boot command that names %s, %s", folder, remedy)
	}
}

func (k KubeVIP) checkEndpoint(controlPlane *kubeadm.ControlPlane) {
	host := controlPlane.EndpointHost()
	endpoint, notAnAddress := netip.ParseAddr(host)
	switch address, _ := netip.ParseAddr(k.Address); {
	case k.Address == "" && host != "" && notAnAddress != nil:
		controlPlane.At("address").Refuse("is needed, because the class's controlPlaneEndpoint is the name %s; set it to that name's address", host)
	case k.Address != "" && notAnAddress == nil && address != endpoint:
		controlPlane.At("address").Warn("is not the class's controlPlaneEndpoint, %s; unless that is forwarded to it, make them the same", host)
	}
}

func (k KubeVIP) declarePort(controlPlane *kubeadm.ControlPlane) int {
	port, joining := controlPlane.ClassAPIServerPorts()
	if k.Port != 0 {
		// Writing out the class's own port must not roll the machines.
		if wanted := int(k.Port); wanted != port || wanted != joining {
			port = wanted
			controlPlane.At("port").APIServerPort(port)
		}
	} else if port != joining {
		controlPlane.At("port").Refuse("is needed, because the class's API server listens on %d after init and on %d after a join; set it to the endpoint's port", port, joining)
	}
	controlPlane.At("port").RefuseArguments(kubeadm.APIServer, func(name, value string) bool {
		return name == "secure-port" && value != strconv.Itoa(port)
	}, "which is another port")
	return port
}

// Before v0.9, vip_subnet had another format, and a plain number there stops kube-vip. Later versions ignore vip_cidr and
// derive the length from the address. So vip_cidr is the safe choice for a tag that is not known.
var takesVIPSubnet = regexp.MustCompile(`:v(0\.(9|[1-9]\d+)|[1-9]\d*\.\d+)[^/]*$`)

func (k KubeVIP) manifest(env kubeVIPEnv, port int) string {
	image := cmp.Or(k.Image, env.defaultImage())
	// The script replaces these two words.
	address := "ENDPOINT"
	length := "LENGTH"
	if parsed, err := netip.ParseAddr(k.Address); err == nil {
		address = parsed.String()
		length = strconv.Itoa(parsed.BitLen())
	}
	all := kubeVIPEnv{"address": address, "port": strconv.Itoa(port)}
	if takesVIPSubnet.MatchString(image) {
		all["vip_subnet"] = length
	} else {
		all["vip_cidr"] = length
	}
	if k.Interface != "" {
		all["vip_interface"] = k.Interface
	}
	maps.Copy(all, env)

	privileges := "{capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}}"
	if env.masquerades() {
		// kube-vip then writes to /proc/sys.
		privileges = "{privileged: true}"
	}
	var manifest strings.Builder
	manifest.WriteString(strings.NewReplacer("IMAGE", strconv.Quote(image), "HOSTS", kubeVIPHosts, "PRIVILEGES", privileges).Replace(kubeVIPPod))
	if _, replaced := all["vip_nodename"]; !replaced {
		manifest.WriteString("    - {name: vip_nodename, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}\n")
	}
	if env.lacksRouterID() {
		delete(all, "bgp_routerid")
		manifest.WriteString("    - {name: bgp_routerid, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}\n")
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		// The kubelet would expand $(NAME).
		fmt.Fprintf(&manifest, "    - {name: %q, value: %q}\n", name, strings.ReplaceAll(all[name], "$", "$$"))
	}
	return manifest.String()
}

// Bypasses has what makes kube-vip serve no control plane, run in another mode, or be another program.
func (KubeVIP) Bypasses() shared.Bypasses {
	off := shared.By("kubeVIP.env.cp_enable", "kubeVIP.env.config_file")
	mode := shared.By("kubeVIP.env.vip_arp", "kubeVIP.env.bgp_enable", "kubeVIP.env.vip_routingtable")
	return shared.Bypasses{
		"address":              off,
		"port":                 off,
		"interface":            slices.Concat(off, shared.By("kubeVIP.env.vip_servicesinterface")),
		"image":                shared.ByRedirectedImage,
		"env":                  shared.By("kubeVIP.image", "kubeVIP.env.config_file"),
		"env.vip_arp":          mode,
		"env.bgp_enable":       mode,
		"env.vip_routingtable": mode,
	}
}

// AboutKubeVIP holds the documentation that does not come from the schema.
var AboutKubeVIP = shared.About{
	Rollout: shared.RollsControlPlane,
	Verified: "A real shell runs the commands for init and join, under cloud-init and Ignition, with IPv4 and IPv6. A real API server accepts the pod, " +
		"and kubeadm 1.34 uses the port and the address. On a guest, kubeadm init succeeds with a script in kube-vip's place, which holds the " +
		"address only if it gets super-admin.conf. kube-vip itself is not run: its settings were compared with its source code.",
	Example: `
address: 192.0.2.10
interface: eth0
image: registry.example.com/kube-vip:v1.0.0`,
}
