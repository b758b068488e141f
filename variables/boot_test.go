package variables_test

import (
	"bytes"
	"compress/gzip"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/variables"
)

func TestBootStepsRunInTheirPhases(t *testing.T) {
	values := hook.Examples(variables.ScopeNode)
	values["nodeSetup"] = "{preKubeadmCommands: [mark setup-before], postKubeadmCommands: [mark setup-after]}"
	eachDialect(hook.Cluster{Values: values, Class: "{preKubeadmCommands: [mark class-before], postKubeadmCommands: [mark class-after]}"}, func(name string, cluster hook.Cluster) {
		t.Run(name, func(t *testing.T) {
			machine := testnode.Machine{Spec: cluster.Patch(t).Kubeadm(hook.Worker), Join: true, Secrets: map[string]string{"corp-ca/ca.crt": hook.Certificate}}
			root := testnode.NewRoot(t).Install(machine.Read(t))
			root.Write("/etc/ca-certificates.conf", "")
			root.Program("mark", "")
			root.Program("../opt/bin/ecr-credential-provider", "")
			root.Program("containerd", `printf '[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "%s"\n' "$CAPIVARA_ROOT/etc/containerd/certs.d"`)

			var got []string
			for call := range strings.Lines(root.MustBoot().Calls()) {
				if !strings.HasPrefix(call, "systemctl show") {
					words := strings.Fields(call)
					got = append(got, strings.Join(words[:min(2, len(words))], " "))
				}
			}
			want := []string{
				"update-ca-certificates", "ip -o", "mark class-before", "modprobe -a", "sysctl -p", "mark setup-before", "systemctl daemon-reload", "containerd --config",
				"systemctl daemon-reload", "systemctl try-restart", "kubeadm join", "mark class-after", "mark setup-after",
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	})
}

func TestFullValuesReachBothConsumers(t *testing.T) {
	eachDialect(hook.Cluster{Values: hook.FullValues(), Class: busyClass}, func(name string, cluster hook.Cluster) {
		for _, uid := range []string{hook.ControlPlane, hook.Worker} {
			node := testnode.Machine{Spec: cluster.Patch(t).Kubeadm(uid), Join: uid == hook.Worker}.Read(t)
			if node.Text("/etc/motd") != "hello" || node.Text("/etc/class") != "from the class\n" {
				t.Errorf("%s, %s: the files are %v", name, uid, node.Files)
			}
		}
	})
}

// AWS allows 16 KB of user data, of which the control plane's own keys take about half.
func TestAllVariablesAddUnder8KBGzipped(t *testing.T) {
	for _, ignition := range []bool{false, true} {
		size := func(values hook.Values) int {
			var compressed bytes.Buffer
			writer := gzip.NewWriter(&compressed)
			machine := testnode.Machine{Spec: hook.Cluster{Values: values, Ignition: ignition}.Patch(t).Kubeadm(hook.ControlPlane)}
			if _, err := writer.Write(machine.UserData(t)); err != nil || writer.Close() != nil {
				t.Fatal(err)
			}
			return compressed.Len()
		}
		added := size(hook.Examples(variables.ScopeNode, variables.ScopeControlPlane)) - size(nil)
		t.Logf("ignition=%v: %d bytes", ignition, added)
		if added < 1000 || added >= 8000 {
			t.Errorf("the examples add %d bytes", added)
		}
	}
}

func TestScriptsPassShellcheck(t *testing.T) {
	shellcheck := testprogram.Find(t, "shellcheck")
	scripts, _ := filepath.Glob("internal/builtin/*/scripts/*.sh")
	editors, _ := filepath.Glob("internal/kubeadm/scripts/*.sh")
	if scripts = append(scripts, editors...); len(scripts) < 8 {
		t.Fatalf("found only %v", scripts)
	}
	if output, err := exec.Command(shellcheck, scripts...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
