package plan

import (
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/kube-openapi/pkg/schemaconv"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/cli/kinds"
)

var update = flag.Bool("update", false, "rewrite clusterschema.yaml")

func TestTheClusterSchemaIsThatOfClusterAPIsDefinition(t *testing.T) {
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").Output()
	must(t, err)
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "core/config/crd/bases/cluster.x-k8s.io_clusters.yaml"))
	must(t, err)
	type version struct {
		Name   string
		Schema struct{ OpenAPIV3Schema spec.Schema }
	}
	var crd struct{ Spec struct{ Versions []version } }
	must(t, yaml.Unmarshal(data, &crd))
	hub := slices.IndexFunc(crd.Spec.Versions, func(v version) bool { return v.Name == kinds.HubVersion })
	cluster := &crd.Spec.Versions[hub].Schema.OpenAPIV3Schema
	delete(cluster.Properties, "status")
	// The server adds the schema of metadata to every definition.
	text := *spec.MapProperty(spec.StringProperty())
	cluster.Properties["metadata"] = *new(spec.Schema).Typed("object", "").SetProperty("labels", text).SetProperty("annotations", text)
	dropWhatIsDeduced(cluster)

	converted, err := schemaconv.ToSchemaFromOpenAPI(map[string]*spec.Schema{"Cluster": cluster}, true)
	must(t, err)
	sortFields(converted.Types[0].Atom)
	var want strings.Builder
	want.WriteString("# Generated from Cluster API's definition of a Cluster by `go test ./internal/cli/plan -update`. DO NOT EDIT.\n")
	encoder := yamlv3.NewEncoder(&want)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	must(t, encoder.Encode(converted))
	if *update {
		must(t, os.WriteFile("clusterschema.yaml", []byte(want.String()), 0o600))
	} else if diff := cmp.Diff(want.String(), clusterSchemaYAML); diff != "" {
		t.Errorf("run this test with -update:\n%s", diff)
	}
}

// dropWhatIsDeduced removes the scalars and the lists that are replaced whole, which are merged alike without a schema.
func dropWhatIsDeduced(s *spec.Schema) {
	maps.DeleteFunc(s.Properties, func(_ string, field spec.Schema) bool {
		listType, _ := field.Extensions.GetString("x-kubernetes-list-type")
		return len(field.Type) > 0 && !field.Type.Contains("object") && (listType == "" || listType == "atomic")
	})
	for _, field := range s.Properties {
		dropWhatIsDeduced(&field)
	}
	if s.Items != nil {
		dropWhatIsDeduced(s.Items.Schema)
	}
}

func sortFields(atom schema.Atom) {
	if atom.List != nil {
		sortFields(atom.List.ElementType.Inlined)
	}
	if atom.Map != nil {
		slices.SortFunc(atom.Fields, func(a, b schema.StructField) int { return strings.Compare(a.Name, b.Name) })
		for _, field := range atom.Fields {
			sortFields(field.Type.Inlined)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
