package variables_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testhook"
	"capivara.dev/capivara/variables"
)

var update = flag.Bool("update", false, "rewrite testdata/golden")

// busyClass has entries of its own in the lists that variables add to, in a form that both API versions accept.
const busyClass = `
files: [{path: /etc/class, content: from the class, permissions: "0644"}]
preKubeadmCommands: [echo class before]
postKubeadmCommands: [echo class after]
users: [{name: class}]`

var openStack = hook.Template{Kind: "OpenStackClusterTemplate", Spec: "{identityRef: {name: class, cloudName: class, region: RegionOne}}"}

// eachDialect calls visit with the Cluster in each API version and format.
func eachDialect(cluster hook.Cluster, visit func(name string, cluster hook.Cluster)) {
	for _, cluster.APIVersion = range []string{"v1beta2", "v1beta1"} {
		for _, format := range []string{"cloud-init", "ignition"} {
			cluster.Ignition = format == "ignition"
			visit(cluster.APIVersion+" "+format, cluster)
		}
	}
}

func TestExamplesGiveTheirGoldenOutputs(t *testing.T) {
	for _, v := range variables.Catalogue() {
		t.Run(v.Name, func(t *testing.T) {
			got := ""
			eachDialect(hook.Cluster{Values: hook.Values{v.Name: v.Example}, Class: busyClass, Infrastructure: openStack}, func(name string, cluster hook.Cluster) {
				patched := cluster.Patch(t)
				if len(patched.Changed) == 0 {
					got += fmt.Sprintf("--- # %s: no patch\n", name)
				}
				for _, uid := range patched.Changed {
					got += fmt.Sprintf("--- # %s: %s\n%s", name, uid, patched.Spec(uid))
				}
			})

			path := filepath.Join("testdata", "golden", v.Name+".yaml")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, _ := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("%s differs (-want +got); if that is meant, run go test ./variables -update\n%s", path, diff)
			}
		})
	}
}
