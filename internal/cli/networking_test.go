package cli_test

import (
	"strings"
	"testing"
)

// fleetWithNetworking offers kubeProxy and kubeVIP, and adds fields to the control plane's kubeadmConfigSpec.
func fleetWithNetworking(t *testing.T, fields string) text {
	const commands = "preKubeadmCommands: [echo control plane]"
	return wholeFleet(t).with(settings, "settings: {variables: 'default,kubeProxy,kubeVIP'}", commands, commands+"\n        "+fields)
}

func TestPlanSaysWhatKubeProxyAndKubeVIPDoToARunningCluster(t *testing.T) {
	whole := fleetWithNetworking(t, "initConfiguration: {nodeRegistration: {name: a}}\n        joinConfiguration: {nodeRegistration: {name: a}}")
	setting := func(name, value string) text {
		if value == "" {
			return whole
		}
		return whole.with(moreVariables, variable(name, value))
	}
	for _, test := range []struct{ variable, before, after, verdict, reason, danger string }{
		{variable: "kubeProxy", after: "{mode: Disabled}", verdict: "ControlPlane in-place", reason: "only when a cluster is created, so it keeps running"},
		{variable: "kubeProxy", before: "{mode: Disabled}", verdict: "ControlPlane unknown", reason: "so this does not install it"},
		{variable: "kubeProxy", after: "{mode: NFTables}", verdict: "ControlPlane rollout", reason: "so it keeps its settings"},
		{variable: "kubeProxy", before: "{mode: IPVS}", reason: "so it keeps its settings"},
		{variable: "kubeVIP", after: "{address: 192.0.2.10}"},
		{variable: "kubeVIP", before: "{address: 192.0.2.10}", after: "{address: 192.0.2.10, image: 'kube-vip:v2.0.0'}"},
		{variable: "kubeVIP", before: "{address: 192.0.2.10}", after: "{interface: eth0}"},
		{variable: "kubeVIP", before: "{address: 192.0.2.10}", danger: "kubeVIP is removed"},
		{variable: "kubeVIP", before: "{address: 192.0.2.10}", after: "{address: 192.0.2.11}", danger: "the address or port of kubeVIP changes"},
		{variable: "kubeVIP", before: "{address: 192.0.2.10, env: {a: '{{'}}", after: "{address: 192.0.2.11}", danger: "the address or port of kubeVIP changes"},
		{variable: "kubeVIP", after: "{address: 192.0.2.10, port: 443}", danger: "the address or port of kubeVIP changes"},
		{variable: "kubeVIP", before: "{interface: eth0}", after: "{port: 443}", danger: "the address or port of kubeVIP changes"},
	} {
		t.Run(test.variable+" "+test.before+" to "+test.after, func(t *testing.T) {
			t.Parallel()
			result := mustPlan(t, setting(test.variable, test.before), setting(test.variable, test.after))
			said, dangers := reasons(result), strings.Join(result.Dangers, "\n")
			if !strings.Contains(said, test.reason) || strings.Contains(said, "kube-proxy is set up") != (test.reason != "") ||
				!strings.Contains(dangers, test.danger) || (dangers == "") != (test.danger == "") ||
				strings.Contains(verdicts(result.Clusters[0]), "blocked") || !strings.Contains(verdicts(result.Clusters[0]), test.verdict) {
				t.Errorf("%s: %s", verdicts(result.Clusters[0]), said)
			}
		})
	}
}

func TestAChangeOfKubeProxyIsBlocked(t *testing.T) {
	const offered = "variables: 'default,kubeProxy,kubeVIP'"
	plain := fleetWithNetworking(t, "")
	layered := plain.with(offered, offered+", pack: '{values: [{name: a, set: {kubeProxy: {metrics: Localhost}}}]}'")
	for _, whole := range []text{plain, layered} {
		before := whole.with(moreVariables, variable("kubeProxy", "{mode: IPVS}"))
		for _, value := range []string{"{mode: NFTables}", "{mode: IPVS, conntrack: {min: 1}}", "{}"} {
			result := mustPlan(t, before, whole.with(moreVariables, variable("kubeProxy", value)))
			if said := reasons(result); !strings.Contains(verdicts(result.Clusters[0]), "blocked") || !strings.Contains(said, "only kubeadm init reads it") {
				t.Errorf("%s: %s: %s", value, verdicts(result.Clusters[0]), said)
			}
		}
	}
}

func TestPlanComparesKubeVIPWithTheManifestThatItReplaces(t *testing.T) {
	before := fleetWithNetworking(t, `files:
        - path: /etc/kubernetes/manifests/kube-vip.yaml
          content: "spec: {containers: [{name: kube-vip, env: [{name: vip_address, value: 192.0.2.10}, {name: port, value: filled_in_at_boot}]}]}"`)
	for value, dangers := range map[string]int{"{address: 192.0.2.10}": 0, "{address: 192.0.2.11}": 1, "{address: 192.0.2.10, port: 443}": 1} {
		result := mustPlan(t, before, before.with(moreVariables, variable("kubeVIP", value)))
		if len(result.Dangers) != dangers || !strings.Contains(verdicts(result.Clusters[0]), "ControlPlane rollout") {
			t.Errorf("%s: %s, with the dangers %q", value, verdicts(result.Clusters[0]), result.Dangers)
		}
	}
}

func TestPlanComparesKubeVIPWithTheEndpointOfTheInfrastructure(t *testing.T) {
	for _, test := range []struct{ host, before, after, danger, reason string }{
		{host: "192.0.2.10", before: "{interface: eth0}", after: "{address: 192.0.2.10}"},
		{host: "192.0.2.10", before: "{interface: eth0}", after: "{address: 192.0.2.99}", danger: "the address or port of kubeVIP changes"},
		{host: "api.example.com", before: "{address: 192.0.2.10}", after: "{interface: eth0}", danger: "no new control plane machine boots"},
		{before: "{interface: eth0}", after: "{address: 192.0.2.99}", reason: "unless kubeVIP.address is that endpoint"},
	} {
		files := fleetWithNetworking(t, "")
		if test.host != "" {
			files = files.with("spec: {region: north}", "spec: {region: north, controlPlaneEndpoint: {host: "+test.host+", port: 6443}}")
		}
		result := mustPlan(t, files.with(moreVariables, variable("kubeVIP", test.before)), files.with(moreVariables, variable("kubeVIP", test.after)))
		said, dangers, warned := reasons(result), strings.Join(result.Dangers, "\n"), strings.Contains(strings.Join(result.Warnings, "\n"), "kubeVIP.address")
		if !strings.Contains(dangers, test.danger) || (dangers != "") != (test.danger != "") || warned != (test.danger != "") ||
			strings.Contains(said, "is not in the files") != (test.reason != "") || !strings.Contains(said, test.reason) {
			t.Errorf("%+v: the reasons are %q, the dangers %q, and the warnings %q", test, said, dangers, result.Warnings)
		}
	}
}

func TestRenderWarnsIfKubeVIPContradictsTheClustersEndpoint(t *testing.T) {
	for _, test := range []struct{ endpoint, value, warning string }{
		{"{host: 192.0.2.10, port: 6443}", "{address: 192.0.2.10}", ""},
		{"{host: 192.0.2.10, port: 443}", "{port: 443}", ""},
		{"{host: api.example.com, port: 6443}", "{address: 192.0.2.10}", ""},
		{"{host: 192.0.2.10, port: 6443}", "{address: 192.0.2.11}", "kubeVIP.address: is not the Cluster's endpoint, 192.0.2.10"},
		{"{host: api.example.com, port: 6443}", "{interface: eth0}", "kubeVIP.address: is needed"},
		{"{host: 192.0.2.10, port: 8443}", "{interface: eth0}", "listens on 6443, but the Cluster's endpoint has the port 8443"},
	} {
		files := fleetWithNetworking(t, "").with(moreVariables, variable("kubeVIP", test.value),
			"spec:\n  topology:", "spec:\n  controlPlaneEndpoint: "+test.endpoint+"\n  topology:")
		warnings := strings.Join(mustRender(t, files).Warnings, "\n")
		if !strings.Contains(warnings, test.warning) || strings.Contains(warnings, "kubeVIP") != (test.warning != "") {
			t.Errorf("%s at %s: the warnings are %q", test.value, test.endpoint, warnings)
		}
	}
}
