package controlplane_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/variables/internal/builtin/controlplane"
)

const serverLimit = "{eventRateLimit: {limits: [{type: Server, qps: 5, burst: 10}]}}"

func TestPluginsMergeWithTheFlagsOfKubeadmAndTheClass(t *testing.T) {
	for _, tc := range []struct{ class, value, want string }{
		{"", "{enable: [AlwaysPullImages]}", "enable=NodeRestriction,AlwaysPullImages"},
		{"", serverLimit, "enable=NodeRestriction,EventRateLimit"},
		{"", "{disable: [Priority]}", "disable=Priority enable=NodeRestriction"},
		{"", "{disable: [NodeRestriction]}", "disable=NodeRestriction enable="},
		{"enable-admission-plugins: PodNodeSelector", "{enable: [AlwaysPullImages]}", "enable=PodNodeSelector,NodeRestriction,AlwaysPullImages"},
		{"enable-admission-plugins: 'NodeRestriction,AlwaysPullImages'", "{disable: [AlwaysPullImages]}", "disable=AlwaysPullImages enable=NodeRestriction"},
		{"disable-admission-plugins: 'Priority,NodeRestriction'", "{enable: [Priority]}", "disable=NodeRestriction enable=Priority"},
		{"disable-admission-plugins: Priority", "{enable: [Priority]}", "disable= enable=NodeRestriction,Priority"},
	} {
		cluster := hook.Cluster{APIVersion: "v1beta1", Values: hook.Values{"admission": tc.value}, Class: "{clusterConfiguration: {apiServer: {extraArgs: {" + tc.class + "}}}}"}
		var got []string
		for _, flag := range install(t, cluster).StaticPods()["kube-apiserver"].Spec.Containers[0].Command {
			if name, plugins, found := strings.Cut(flag, "-admission-plugins="); found {
				got = append(got, name[len("--"):]+"="+plugins)
			}
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s with %q gives %q, want %s", tc.value, tc.class, got, tc.want)
		}
	}
}

func TestTheOrderOfPluginsRollsNothing(t *testing.T) {
	spec := func(value string) string {
		return hook.Cluster{Values: hook.Values{"admission": value}}.Patch(t).Spec(hook.ControlPlane)
	}
	if diff := cmp.Diff(
		spec("{enable: [AlwaysPullImages, PodNodeSelector], disable: [LimitRanger, Priority]}"),
		spec("{enable: [PodNodeSelector, AlwaysPullImages], disable: [Priority, LimitRanger]}"),
	); diff != "" {
		t.Error(diff)
	}
}

func TestEventRateLimitAndPodSecurityShareTheFileOfTheClass(t *testing.T) {
	cluster := classWithAdmission(inline("{name: Other, path: other.yaml}, {name: EventRateLimit, path: limits.yaml}"))
	cluster.Values = hook.Values{"admission": serverLimit, "podSecurity": "{warn: baseline}"}
	const want = `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
- name: Other
  path: other.yaml
- configuration:
    apiVersion: eventratelimit.admission.k8s.io/v1alpha1
    kind: Configuration
    limits:
    - burst: 10
      qps: 5
      type: Server
  name: EventRateLimit
- configuration:
    apiVersion: pod-security.admission.config.k8s.io/v1
    defaults:
      warn: baseline
    kind: PodSecurityConfiguration
  name: PodSecurity
`
	if diff := cmp.Diff(want, machine(t, cluster).Read(t).Text("/on-host/admission.yaml")); diff != "" {
		t.Error(diff)
	}
	cluster.Values = hook.Values{"admission": "{enable: [EventRateLimit]}"}
	cluster.Patch(t)

	cluster = classWithAdmission("path: /on-host/admission.yaml, contentFrom: {secret: {name: a, key: b}}")
	cluster.Values = hook.Values{"admission": serverLimit}
	cluster.Refused(t, "admission.eventRateLimit: cannot be merged", "comes from a Secret")
	cluster.Values = hook.Values{"admission": "{enable: [ImagePolicyWebhook]}"}
	cluster.Patch(t)
}

func TestThePluginsOf134AreThoseOfTheRealAPIServer(t *testing.T) {
	help, err := exec.Command(testprogram.Find(t, "kube-apiserver"), "--help").CombinedOutput()
	match := regexp.MustCompile(`--enable-admission-plugins .*list of admission plugins: ([^.]*)\.`).FindSubmatch(help)
	if match == nil {
		t.Fatalf("%v\n%s", err, help)
	}
	var known []string
	for name, minor := range controlplane.Plugins {
		if minor <= 34 {
			known = append(known, string(name))
		}
	}
	slices.Sort(known)
	if diff := cmp.Diff(strings.Split(string(match[1]), ", "), known); diff != "" {
		t.Error(diff)
	}
}

func TestUnknownPluginIsOnlyAWarningOnANewerKubernetes(t *testing.T) {
	hook.Cluster{Values: hook.Values{"admission": "{enable: [Future]}"}, ControlPlane: hook.Template{Version: "v1.99.0"}}.
		Warned(t, "admission.enable[0]: is not a plugin of Kubernetes 1.37")
	hook.Cluster{Values: hook.Values{"admission": "{enable: [Future]}"}, ControlPlane: hook.Template{Version: "v1.37.3"}}.
		Refused(t, "admission.enable[0]: is not an admission plugin")
}

func TestRemovedPluginIsRefused(t *testing.T) {
	for _, value := range []string{"{disable: [JobValidation]}", "{enable: [PodGroupWorkloadExists]}"} {
		cluster := hook.Cluster{Values: hook.Values{"admission": value}, ControlPlane: hook.Template{Version: "v1.36.8"}}
		cluster.Unwarned(t)
		for _, version := range []string{"v1.37.0-rc.0", "v1.99.0"} {
			cluster.ControlPlane.Version = version
			cluster.Refused(t, "[0]: was removed in Kubernetes 1.37")
		}
	}
}

func TestAdmissionConflictsWithOtherVariables(t *testing.T) {
	for _, tc := range []struct{ admission, name, value, want string }{
		{"{disable: [PodSecurity]}", "podSecurity", "{warn: baseline}", "from admission, which turns PodSecurity off"},
		{"{enable: [Priority]}", "extraArgs", "{apiServer: {enable-admission-plugins: A}}", "sets it differently"},
		{"{enable: [Priority]}", "extraArgs", "{apiServer: {disable-admission-plugins: Priority}}", "turns off a plugin that is turned on"},
		{"{enable: [Priority]}", "extraArgs", "{apiServer: {admission-control: A}}", "both ways to name plugins"},
		{serverLimit, "extraArgs", "{apiServer: {admission-control-config-file: /a}}", "sets it differently"},
	} {
		hook.Cluster{Values: hook.Values{"admission": tc.admission, tc.name: tc.value}}.Refused(t, tc.want)
	}

	hook.Cluster{
		Class:  "{clusterConfiguration: {apiServer: {extraArgs: [{name: disable-admission-plugins, value: PodSecurity}]}}}",
		Values: hook.Values{"admission": "{disable: [Priority]}", "podSecurity": "{warn: baseline}"},
	}.Refused(t, "from the class, which turns PodSecurity off")
}

func TestAdmissionRefusals(t *testing.T) {
	const limit = "{type: User, qps: 1, burst: 1}"
	hook.Refusals(t, "admission", map[string]string{
		"{enable: [AlwaysPullImage]}":               `enable[0]: is not an admission plugin; did you mean "AlwaysPullImages"?`,
		"{enable: ['A,B']}":                         "must be the name of one admission plugin",
		"{disable: [JobValidation]}":                "disable[0]: needs Kubernetes 1.36",
		"{enable: [AlwaysDeny]}":                    "would refuse every change",
		"{enable: [EventRateLimit]}":                "set eventRateLimit.limits",
		"{enable: [ImagePolicyWebhook]}":            "unless it has settings",
		"{enable: [Priority], disable: [Priority]}": "turns off Priority",
		"{disable: [EventRateLimit], eventRateLimit: {limits: [" + limit + "]}}":       "turns off EventRateLimit",
		"{eventRateLimit: {limits: [" + limit + ", " + limit + "]}}":                   "limits[1]: has the same type",
		"{eventRateLimit: {limits: [{type: Server, qps: 1, burst: 1, cacheSize: 1}]}}": "has no cache",
	})
	hook.Cluster{Values: hook.Values{"admission": "{disable: [NodeRestriction]}"}}.Warned(t, "admission.disable[0]: turns off NodeRestriction")
}
