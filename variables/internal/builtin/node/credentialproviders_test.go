package node_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	kubeletv1 "k8s.io/kubelet/config/v1"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

// The tests in e2e give the configuration to the real kubelet.

func TestPluginsAreLinkedIntoTheKubeletsFolder(t *testing.T) {
	value := "[{name: ecr, matchImages: [a]}, {name: renamed, path: /srv/plugin, matchImages: [b]}]"
	eachFormat(t, hook.Cluster{Values: hook.Values{"credentialProviders": value}}, func(t *testing.T, cluster hook.Cluster) {
		root := install(t, worker(t, cluster))
		root.Write("/opt/bin/ecr", "not executable")
		root.BootFails("the credential provider ecr is not a program at /opt/bin/ecr:/usr/local/bin/ecr")

		for _, path := range []string{"/usr/local/bin/ecr", "/usr/bin/ecr", "/srv/plugin"} {
			root.Write(path, "#!/bin/sh\necho "+path)
			if err := os.Chmod(root.Path(path), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		root.MustBoot().Write("/etc/kubeadm.yml", "") // Under Ignition, each run moves this file away.
		root.MustBoot()
		for name, want := range map[string]string{"ecr": "/usr/local/bin/ecr\n", "renamed": "/srv/plugin\n"} {
			if got, err := exec.Command(root.Path("/etc/capivara/credential-providers/" + name)).Output(); string(got) != want {
				t.Errorf("%s runs %q: %v", name, got, err)
			}
		}
	})
}

func TestPluginsOfTheClassAreNeverDropped(t *testing.T) {
	hook.Cluster{
		APIVersion: "v1beta1", Values: hook.Values{"credentialProviders": "[{name: a, matchImages: [a]}]"},
		Class: "{joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {image-credential-provider-config: /etc/acr.yaml}}}}",
	}.Refused(t, "credentialProviders: cannot be used with the kubelet's --image-credential-provider-config from the class")
}

func TestCredentialProvidersRefusals(t *testing.T) {
	token := func(provider, attributes string) string {
		return strings.NewReplacer("PROVIDER", provider, "ATTRIBUTES", attributes).Replace(
			"[{name: a, matchImages: [a], PROVIDER tokenAttributes: {serviceAccountTokenAudience: a, cacheType: Token, ATTRIBUTES}}]")
	}
	hook.Refusals(t, "credentialProviders", map[string]string{
		"[{name: a}]":                                                "[0].matchImages: required",
		"[{name: /opt/bin/a, matchImages: [a]}]":                     "give a folder in path",
		"[{name: a, matchImages: ['https://a']}]":                    "with no scheme",
		"[{name: a, matchImages: ['a/*']}]":                          "with * only in the host",
		"[{name: a, matchImages: [a], defaultCacheDuration: 1d}]":    "must be a duration",
		"[{name: a, matchImages: [a]}, {name: a, matchImages: [b]}]": "[1]: has the same name",

		token("apiVersion: credentialprovider.kubelet.k8s.io/v1beta1,", "requireServiceAccount: true"):                                 "needs the apiVersion",
		token("", "requireServiceAccount: false, requiredServiceAccountAnnotationKeys: [a]"):                                           "needs requireServiceAccount",
		token("", "requireServiceAccount: true, requiredServiceAccountAnnotationKeys: [a], optionalServiceAccountAnnotationKeys: [a]"): "lists the annotation a twice",
	})
	hook.Cluster{Values: hook.Values{"credentialProviders": token("", "requireServiceAccount: true")}, ControlPlane: hook.Template{Version: "v1.33.0"}}.
		Refused(t, "credentialProviders[0].tokenAttributes: needs Kubernetes 1.34")
}

func TestEveryCharacterOfAPluginsArgumentsSurvivesAReaderOfYAML(t *testing.T) {
	args := []string{"a\x7fb", "\u0085   x", "\u0080\u009f", "\u2028\u2029", "\ufeff\ufffe\uffff", "\x01\t\n😀"}
	cluster := hook.Cluster{Values: hook.Values{"credentialProviders": `[{"name": "a", "matchImages": ["a"], "args": ` + hook.JSON(args) + `}]`}}
	eachFormat(t, cluster, func(t *testing.T, cluster hook.Cluster) {
		var read kubeletv1.CredentialProviderConfig
		err := yaml.UnmarshalStrict([]byte(worker(t, cluster).Read(t).Text("/etc/capivara/credential-providers.json")), &read)
		if err != nil || !slices.Equal(read.Providers[0].Args, args) {
			t.Errorf("the kubelet reads %+v: %v", read, err)
		}
	})
	hook.Cluster{Values: hook.Values{"credentialProviders": `[{name: a, matchImages: [a], env: [{name: A, value: "\0"}]}]`}}.Refused(t, "has a NUL character")
}
