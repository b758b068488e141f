package controlplane_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

// classWithAdmission mounts a folder under another name, and has the given fields on its file in there.
func classWithAdmission(file string) hook.Cluster {
	return hook.Cluster{Values: hook.Values{"podSecurity": "{enforce: restricted, exemptNamespaces: [ours, class]}"}, Class: `
clusterConfiguration:
  apiServer:
    extraArgs: [{name: admission-control-config-file, value: /in-pod/admission.yaml}]
    extraVolumes: [{name: admission, hostPath: /on-host, mountPath: /in-pod}]
files: [{permissions: "0640", ` + file + `}]`}
}

func inline(plugins string) string {
	return `path: /on-host/admission.yaml, content: "{apiVersion: apiserver.config.k8s.io/v1, kind: AdmissionConfiguration, plugins: [` + plugins + `]}"`
}

func TestPodSecurityMergesIntoTheFileOfTheClass(t *testing.T) {
	node := machine(t, classWithAdmission(inline(
		"{name: EventRateLimit, path: limits.yaml}, {name: PodSecurity, configuration: {defaults: {enforce: baseline, warn: baseline}, exemptions: {namespaces: [class]}}}",
	))).Read(t)
	const want = `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
- name: EventRateLimit
  path: limits.yaml
- configuration:
    apiVersion: pod-security.admission.config.k8s.io/v1
    defaults:
      enforce: restricted
      warn: baseline
    exemptions:
      namespaces:
      - class
      - kube-system
      - ours
    kind: PodSecurityConfiguration
  name: PodSecurity
`
	if diff := cmp.Diff(want, node.Text("/on-host/admission.yaml")); diff != "" || node.Files["/on-host/admission.yaml"].Mode != 0o640 {
		t.Errorf("the file or its mode differs:\n%s", diff)
	}
}

func TestPodSecurityVersionNeedsNoLevel(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"podSecurity": "{version: v1.30}"}}
	if spec := cluster.Unwarned(t).Spec(hook.ControlPlane); strings.Count(spec, "-version: v1.30") != 3 {
		t.Errorf("not every mode has the version:\n%s", spec)
	}
	hook.Cluster{Values: hook.Values{"podSecurity": "{version: v1.30, enforce: baseline}"}}.Unwarned(t)
}

func TestPodSecuritySaysWhyItCannotMerge(t *testing.T) {
	for file, want := range map[string]string{
		"path: /elsewhere, content: a":                                            "is not among the class's files",
		"path: /on-host/admission.yaml, contentFrom: {secret: {name: a, key: b}}": "comes from a Secret",
		"path: /on-host/admission.yaml, content: a, encoding: gzip+base64":        "is compressed",
		"path: /on-host/admission.yaml, content: 'kind: Other'":                   "is not an AdmissionConfiguration",
		inline("{name: '{{ jinja }}'}"):                                           "is a template",
		inline("{name: PodSecurity, path: other.yaml}"):                           "takes PodSecurity's settings from another file",
	} {
		classWithAdmission(file).Refused(t, "podSecurity: cannot be merged into the class's admission configuration, since /in-pod/admission.yaml "+want)
	}
	hook.Cluster{Values: hook.Values{"podSecurity": "{warn: baseline}", "extraArgs": "{apiServer: {disable-admission-plugins: 'A,PodSecurity'}}"}}.
		Refused(t, "which turns PodSecurity off")
}
