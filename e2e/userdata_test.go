package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

func TestRealUserDataHoldsWhatWasTyped(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"cloud-init", "ignition"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			ns := fixture.NewNamespace(t)
			for name, data := range map[string]map[string]string{
				"ops-password": {"hash": "$6$salt$hash"}, "lab-ca": {"ca.crt": testhook.Certificate, "ca.b64": "c2VjcmV0"},
				"harbor":  {"username": robotName, "password": robotPassword},
				"regcred": {".dockerconfigjson": `{"auths":{}}`}, "token": {"token": "secret\n"}, "encryption": {"config.yaml": "kind: EncryptionConfiguration\n"},
			} {
				ns.Create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: data})
			}
			ns.CreateClass(fixture.Class{Ignition: format == "ignition", Variables: testhook.AllVariables()})
			cluster := ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables(testhook.FullValues()), MachineDeployments: map[string]fixture.Variables{"md": nil}})
			ns.Provision(cluster)
			node := testnode.Read(t, ns.UserData(cluster))

			ops := node.Users["ops"]
			if ops.Sudo != "ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}" || !slices.Equal(ops.Keys, []string{`ssh-ed25519 AAAAEXAMPLE "Zoë's" key: #1`}) ||
				ops.PasswordHash != "$6$salt$hash" || ops.PasswordLocked {
				t.Errorf("the user is %+v", ops)
			}
			if !slices.Equal(node.NTPServers, []string{"0.pool.example.com", "10.0.0.123", "2001:db8::123"}) {
				t.Errorf("the time servers are %q", node.NTPServers)
			}
			for path, want := range map[string]string{
				"/etc/motd": "hello", "/opt/bin/count": "#!/bin/sh\necho ${#1}\n", "/etc/token": "secret\n",
				"/etc/capivara/mirror-logins/harbor/password": robotPassword + "\n",
			} {
				if got := node.Text(path); got != want {
					t.Errorf("%s holds %q, want %q", path, got, want)
				}
			}
			if spec := testhook.JSON(ns.KubeadmControlPlane(cluster)); strings.Contains(spec, "$6$salt") || strings.Contains(spec, robotName) || strings.Contains(spec, "EncryptionConfiguration") {
				t.Error("a Secret's content is in the control plane's spec")
			}

			root := testnode.NewRoot(t).Install(node)
			if format == "cloud-init" {
				root.Write("/user-data", strings.TrimPrefix(node.Rendered, "## template: jinja\n"))
				if output, err := exec.Command(testprogram.Find(t, "cloud-init"), "schema", "--config-file", root.Path("/user-data")).CombinedOutput(); err != nil {
					t.Errorf("cloud-init schema: %v\n%s", err, output)
				}
			}
			root.Write("/etc/ca-certificates.conf", "")
			installPlugins(t, root)
			root.Program("containerd", `exec `+testprogram.Find(t, "containerd")+` "$@"`)
			if output, err := root.Boot(); err != nil || !strings.Contains(output, "{{ not jinja }}") {
				t.Errorf("the boot ended with %v:\n%s", err, output)
			}
		})
	}
}
