package node_test

import (
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

const (
	needsConsent = "set forwardCredentials: true if you trust"
	notYours     = "which the class or a pack provides"
)

func withMirror(host, mirror string) string {
	return "hosts: [{host: '" + host + "', mirrors: [{" + mirror + "}]}]"
}

func registries(fields ...string) string { return "{" + strings.Join(fields, ", ") + "}" }

func wantRefusal(t *testing.T, cluster hook.Cluster, message string) {
	t.Helper()
	if message == "" {
		cluster.Unwarned(t)
	} else {
		cluster.Refused(t, message)
	}
}

func TestPullSecretReachesAMirrorOnlyWithConsent(t *testing.T) {
	for hosts, message := range map[string]string{
		withMirror("docker.io", "url: 'https://m'"):                                          "registries.hosts[0].mirrors[0]: would get the logins of pullSecretName, because",
		withMirror("_default", "url: 'https://m', credentialsSecretName: m"):                 needsConsent,
		withMirror("docker.io", "url: 'http://localhost:5000'"):                              needsConsent,
		withMirror("r", "url: 'https://r:5000'"):                                             needsConsent,
		withMirror("docker.io", "url: 'http://m', forwardCredentials: true"):                 "over http",
		withMirror("docker.io", "url: 'http://127.0.0.1.example', forwardCredentials: true"): "over http",
		withMirror("r", "url: 'http://r'"):                                                   "over http",
		withMirror("docker.io", "url: 'https://m', forwardCredentials: true"):                "",
		withMirror("docker.io", "url: 'http://[::1]:5000', forwardCredentials: true"):        "",
		withMirror("r:5000", "url: 'https://r:5000/v2/cache'"):                               "",
		"hosts: [{host: r, insecureSkipVerify: true}]":                                       "",
	} {
		wantRefusal(t, hook.Cluster{Values: hook.Values{"registries": registries("pullSecretName: own", hosts)}}, message)
	}
}

func TestConsentChangesNoTemplate(t *testing.T) {
	spec := func(mirror string) string {
		return hook.Cluster{Values: hook.Values{"registries": registries(withMirror("a", mirror))}}.Patch(t).Spec(hook.Worker)
	}
	if with, without := spec("url: 'https://m', forwardCredentials: true"), spec("url: 'https://m'"); with != without {
		t.Errorf("with consent:\n%s\nwithout:\n%s", with, without)
	}
}

func TestPluginReachesOnlyTheMirrorsOfItsRegistries(t *testing.T) {
	for _, tc := range []struct{ images, hosts, message string }{
		{"*.dkr.example.com/team", withMirror("1.dkr.example.com", "url: 'https://m'"), "would get the logins of the credential provider ecr"},
		{"*.dkr.example.com/team", withMirror("1.dkr.example.com", "url: 'https://m', forwardCredentials: true"), ""},
		{"*.dkr.example.com/team", withMirror("1.2.dkr.example.com", "url: 'http://m'"), ""},
		{"*.dkr.example.com/team", withMirror("_default", "url: 'https://m'"), needsConsent},
		{"r.*", withMirror("r.example:5000", "url: 'https://m'"), ""},
		{"r.*:5000", withMirror("r.example:5000", "url: 'https://m'"), needsConsent},
		{"r/team", "hosts: [{host: _default, mirrors: [{url: 'https://m'}]}, {host: r, insecureSkipVerify: true}]", ""},
	} {
		wantRefusal(t, hook.Cluster{Values: hook.Values{
			"credentialProviders": "[{name: ecr, matchImages: ['" + tc.images + "']}]", "registries": registries(tc.hosts),
		}}, tc.message)
	}
}

func TestLoginsOfTheClassNeedItsConsent(t *testing.T) {
	const flag = "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: image-credential-provider-config, value: /plugins.yaml}]}}"
	const plugins = flag + "\nfiles: [{path: /plugins.yaml, content: '{providers: [{name: acr, matchImages: [\"*.azurecr.io\"]}]}'}]"
	const file = "files: [{path: /var/lib/kubelet/config.json, contentFrom: {secret: {name: a, key: a}}}]"
	for _, tc := range []struct{ class, host, message string }{
		{file, "docker.io", "the file /var/lib/kubelet/config.json"},
		{plugins, "a.azurecr.io", "the credential provider acr"},
		{plugins, "docker.io", ""},
		{flag, "_default", "the kubelet's --image-credential-provider-config"},
		{flag, "docker.io", ""},
	} {
		cluster := hook.Cluster{Class: tc.class, Values: hook.Values{"registries": registries(withMirror(tc.host, "url: 'https://m'"))}}
		wantRefusal(t, cluster, tc.message)
		consenting := registries(withMirror(tc.host, "url: 'https://m', forwardCredentials: true"))
		cluster.Values["registries"] = consenting
		wantRefusal(t, cluster, tc.message)
		hook.Cluster{Class: tc.class, Settings: map[string]string{"values.registries": consenting}}.Unwarned(t)
	}
}

// eachProvider calls test with the settings of each way in which a fleet can give a variable.
func eachProvider(t *testing.T, variable, value string, test func(t *testing.T, settings map[string]string)) {
	entry := func(fields string) map[string]string {
		return map[string]string{"pack": "values: [{name: a, " + fields + "}]"}
	}
	set := "set: {" + variable + ": " + value + "}"
	for name, settings := range map[string]map[string]string{
		"setting": {"values." + variable: value}, "entry": entry(set), "enforced entry": entry("enforce: true, " + set),
	} {
		t.Run(name, func(t *testing.T) {
			for _, overrides := range []string{"Replace", "Merge"} {
				settings["variables"], settings["overrides"] = hook.AllVariables(), overrides
				test(t, settings)
			}
		})
	}
}

// refusedEverywhere tries values as the Cluster's, and as a pool's overrides.
func refusedEverywhere(t *testing.T, settings map[string]string, values hook.Values, message string) {
	t.Helper()
	hook.Cluster{Settings: settings, Values: values}.Refused(t, message)
	hook.Cluster{Settings: settings, Pools: []hook.Template{{Name: "a", Overrides: values}}}.Refused(t, "[MachineDeployment a]", message)
}

func TestClusterCannotConsentForALoginOfTheFleet(t *testing.T) {
	own := withMirror("_default", "url: 'https://own', forwardCredentials: true")
	repeated := hook.Values{"registries": registries("pullSecretName: fleet", own)}
	eachProvider(t, "registries", "{pullSecretName: fleet}", func(t *testing.T, settings map[string]string) {
		refusedEverywhere(t, settings, repeated, notYours)
	})
	eachProvider(t, "credentialProviders", "[{name: ecr, matchImages: [a]}]", func(t *testing.T, settings map[string]string) {
		refusedEverywhere(t, settings, hook.Values{"registries": registries(own)}, notYours)
		refusedEverywhere(t, settings, hook.Values{"registries": registries(own), "credentialProviders": "[{name: b, path: /opt/bin/ecr, matchImages: [b]}]"},
			"the credential provider b, "+notYours)
	})
	eachProvider(t, "nodeSetup", "{files: [{path: /var/lib/kubelet/config.json, contentFrom: {name: a, key: a}}]}", func(t *testing.T, settings map[string]string) {
		refusedEverywhere(t, settings, hook.Values{"registries": registries(own)}, notYours)
	})
	for _, entry := range []string{
		"set: {registries: {pullSecretName: fleet}}, clusterSelector: {matchLabels: {stage: production}}",
		`compute: {registries.pullSecretName: "'fleet'"}`,
	} {
		refusedEverywhere(t, map[string]string{"pack": "values: [{name: a, " + entry + "}]"}, repeated, notYours)
	}
	settings := map[string]string{"pack": "values: [{name: a, set: {registries: {pullSecretName: fleet}}}]"}
	refusedEverywhere(t, settings, hook.Values{"registries": registries(own)}, notYours)
	hook.Cluster{Settings: settings, Values: hook.Values{"registries": registries("pullSecretName: own", own)}}.Unwarned(t)
}

func TestConsentOfTheFleetCoversOnlyItsRegistryAndServer(t *testing.T) {
	const consenting = "url: 'https://fleet', forwardCredentials: true"
	value := registries("pullSecretName: fleet", withMirror("a", consenting))
	eachProvider(t, "registries", value, func(t *testing.T, settings map[string]string) {
		hook.Cluster{Settings: settings}.Unwarned(t)
		hook.Cluster{Settings: settings, Values: hook.Values{"registries": value}}.Unwarned(t)
		refusedEverywhere(t, settings, hook.Values{"registries": registries("pullSecretName: fleet", withMirror("b", consenting))}, notYours)
	})
	for _, mirror := range []string{"url: 'https://own', forwardCredentials: true", consenting + ", insecureSkipVerify: true"} {
		refusedEverywhere(t, map[string]string{"values.registries": value}, hook.Values{"registries": registries("pullSecretName: fleet", withMirror("a", mirror))}, notYours)
	}
}

func TestClusterCannotSendASecretOfTheFleetToAnotherServer(t *testing.T) {
	value := registries(withMirror("a", "url: 'https://fleet/v2/a', credentialsSecretName: robot"))
	eachProvider(t, "registries", value, func(t *testing.T, settings map[string]string) {
		given := func(mirror string) hook.Values { return hook.Values{"registries": registries(withMirror("b", mirror))} }
		refusedEverywhere(t, settings, given("url: 'https://own', credentialsSecretName: robot"), "names a Secret that the class or a pack provides")
		hook.Cluster{Settings: settings, Values: given("url: 'https://fleet/v2/b', credentialsSecretName: robot")}.Unwarned(t)
		hook.Cluster{Settings: settings, Values: given("url: 'https://own', credentialsSecretName: own")}.Unwarned(t)
	})
	refusedEverywhere(t, map[string]string{"values.registries": value},
		hook.Values{"registries": registries("pullSecretName: robot", withMirror("b", "url: 'https://own', forwardCredentials: true"))}, notYours)
}

func TestASecretOfTheFleetIsNoLoginInAnotherVariable(t *testing.T) {
	consenting := withMirror("b", "url: 'https://own', forwardCredentials: true")
	for variable, value := range map[string]string{
		"proxy":               "{https: 'http://fleet', credentialsSecretName: robot}",
		"registries":          registries(withMirror("a", "url: 'https://fleet', credentialsSecretName: robot")),
		"credentialProviders": "[{name: a, matchImages: [a], env: [{name: A, valueFrom: {name: robot, key: password}}]}]",
		"nodeSetup":           "{files: [{path: /a, contentFrom: {name: robot, key: a}}]}",
	} {
		eachProvider(t, variable, value, func(t *testing.T, settings map[string]string) {
			hook.Cluster{Settings: settings}.Unwarned(t)
			for _, values := range []hook.Values{
				{"registries": registries(withMirror("b", "url: 'https://own', credentialsSecretName: robot"))},
				{"registries": registries("pullSecretName: robot", consenting)},
				{"registries": registries(consenting), "nodeSetup": "{files: [{path: /.dockercfg, contentFrom: {name: robot, key: a}}]}"},
				{"registries": registries(consenting), "credentialProviders": "[{name: b, matchImages: [b], env: [{name: A, valueFrom: {name: robot, key: a}}]}]"},
				{"proxy": "{http: 'http://own', credentialsSecretName: robot}"},
			} {
				refusedEverywhere(t, settings, values, "the class or a pack provides")
			}
		})
	}
}

func TestClusterCannotConsentForAFileThatAPackWrites(t *testing.T) {
	const kind = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate"
	const files = "[{path: /root/.docker/config.json, contentFrom: {secret: {name: fleet, key: a}}}]"
	own := withMirror("a", "url: 'https://own', forwardCredentials: true")
	for _, pack := range []string{
		"variables: [{name: files, append: true, sets: [w.files]}], values: [{name: a, set: {files: " + files + "}}]",
		"patches: [{name: a, definitions: [{selector: {" + kind + ", matchResources: {machineDeploymentClass: {names: ['*']}}}, " +
			"jsonPatches: [{op: add, path: /spec/template/spec/files, value: " + files + "}]}]}]",
	} {
		installed := &hook.Installed{}
		installed.AddPack("a", "{targets: [{name: w, "+kind+"}], "+pack+"}")
		cluster := hook.Cluster{Packs: variables.NewPacks(installed), Settings: map[string]string{"packs": "a"}}
		for _, value := range []string{registries(own), registries("pullSecretName: own", own)} {
			cluster.Values = hook.Values{"registries": value}
			cluster.Refused(t, "the file /root/.docker/config.json, "+notYours)
		}
		// The pack writes nothing to the control plane's template.
		cluster.Values, cluster.ControlPlane.Overrides = nil, hook.Values{"registries": registries("pullSecretName: fleet", own)}
		cluster.Refused(t, "pullSecretName, "+notYours)
	}
	hook.Cluster{Values: hook.Values{"registries": registries(own), "nodeSetup": "{files: [{path: /.dockercfg, contentFrom: {name: own, key: a}}]}"}}.Unwarned(t)
}
