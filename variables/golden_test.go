package variables_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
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

// outputs returns the patched templates of a Cluster in each API version and format, as YAML documents.
func outputs(t *testing.T, cluster hook.Cluster) string {
	t.Helper()
	var text strings.Builder
	eachDialect(cluster, func(name string, cluster hook.Cluster) { text.WriteString(output(t, name, cluster)) })
	return text.String()
}

func output(t *testing.T, heading string, cluster hook.Cluster) string {
	t.Helper()
	var text strings.Builder
	patched := cluster.Patch(t)
	if len(patched.Changed) == 0 {
		fmt.Fprintf(&text, "--- # %s: no patch\n", heading)
	}
	for _, uid := range patched.Changed {
		fmt.Fprintf(&text, "--- # %s: %s\n%s", heading, uid, patched.Spec(uid))
	}
	return text.String()
}

func TestExamplesGiveTheirGoldenOutputs(t *testing.T) {
	for _, v := range variables.Catalogue() {
		t.Run(v.Name, func(t *testing.T) {
			got := outputs(t, hook.Cluster{Values: hook.Values{v.Name: v.Example}, Class: busyClass, Infrastructure: openStack})
			compareWithGolden(t, v.Name, got)
		})
	}
}

func compareWithGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name+".yaml")
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); if that is meant, run go test ./variables -update\n%s", path, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
