package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/render"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// providerCases is a file in testdata/packs. It has the templates of one provider, and values to try on them.
type providerCases struct {
	// Pack names a file in packs, and the folder of the provider's CRDs. kubeadm has none.
	Pack                   string
	APIVersion, KindPrefix string
	Class                  templateSpecs
	Accepted               []acceptedValue
	Refused                []struct {
		clusterv1.ClusterVariable
		Message string
	}
}

type templateSpecs struct {
	Cluster, Machines, WorkerMachines, ControlPlane, Bootstrap json.RawMessage
}

// acceptedValue has, as merge patches, all that the value changes.
type acceptedValue struct {
	clusterv1.ClusterVariable
	templateSpecs
	// Alone is true for a value that sets the same field as another.
	Alone bool
}

func readYAML[T any](t *testing.T, path string) *T {
	t.Helper()
	text, err := os.ReadFile(path)
	fixture.Must(t, err)
	into := new(T)
	fixture.Must(t, yaml.UnmarshalStrict(text, into))
	return into
}

func mustGlob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return paths
}

// Each infrastructure provider's pack is tried with kubeadm, and with RKE2's pack, beside the default variables.
func TestShippedPacksSetWhatTheProvidersAccept(t *testing.T) {
	t.Parallel()
	server := serverWithProviders(t)
	for _, infrastructure := range mustGlob(t, "testdata/packs/infrastructure/*.yaml") {
		for _, controlPlane := range mustGlob(t, "testdata/packs/controlplane/*.yaml") {
			class := plainClass{Infrastructure: readYAML[providerCases](t, infrastructure), ControlPlane: readYAML[providerCases](t, controlPlane)}
			if !testprogram.HasCRDs(class.Infrastructure.Pack) || !testprogram.HasCRDs(class.ControlPlane.Pack) {
				continue
			}
			t.Run(class.Infrastructure.KindPrefix+" with "+class.ControlPlane.KindPrefix, func(t *testing.T) {
				class.checkAccepted(t, server)
				class.checkRefused(t)
			})
		}
	}
}

// serverWithProviders has an API server of its own, because other tests have stand-ins under the same names.
func serverWithProviders(t *testing.T) *stack.APIServer {
	server := fixture.NewAPIServer(t)
	installCRDFiles(t, server, testprogram.CRDFiles(t))
	return server
}

// plainClass is a class with no variable and no patch of its own. Its fields fill in testdata/packs/class.yaml.tmpl.
type plainClass struct {
	Infrastructure, ControlPlane *providerCases
	Packs                        string
	NamesNoPack                  bool
	Clusters                     map[string][]clusterv1.ClusterVariable
}

func (c plainClass) render(t *testing.T, clusters map[string][]clusterv1.ClusterVariable) (*render.Rendering, error) {
	in := cli.Input{Files: []string{"-"}, Namespace: metav1.NamespaceDefault, ExtensionConfigs: []string{stack.ExtensionName}}
	for _, name := range []string{c.Infrastructure.Pack, c.ControlPlane.Pack} {
		if name != "" {
			path := "../packs/" + name + ".yaml"
			in.Files = append(in.Files, path, testprogram.CRDs(t, name))
			c.Packs += readYAML[v1alpha1.VariablePack](t, path).Name + ","
		}
	}
	c.Clusters = clusters
	files, err := template.New("class.yaml.tmpl").Funcs(template.FuncMap{"json": testhook.JSON[any]}).ParseFiles("testdata/packs/class.yaml.tmpl")
	fixture.Must(t, err)
	var text strings.Builder
	fixture.Must(t, files.Execute(&text, c))
	in.Stdin = strings.NewReader(text.String())
	return render.Render(t.Context(), in)
}

// checkAccepted renders a Cluster with no value, one for each value, and one with all of them. It compares each with what
// the class gives without packs.
func (c plainClass) checkAccepted(t *testing.T, server *stack.APIServer) {
	all := slices.Concat(c.Infrastructure.Accepted, c.ControlPlane.Accepted)
	values := map[string][]acceptedValue{"none": nil, "all": slices.DeleteFunc(slices.Clone(all), func(value acceptedValue) bool { return value.Alone })}
	for _, value := range all {
		values["only-"+strings.ToLower(value.Name)] = []acceptedValue{value}
	}
	clusters := map[string][]clusterv1.ClusterVariable{"none": nil}
	for name := range values {
		for _, value := range values[name] {
			clusters[name] = append(clusters[name], value.ClusterVariable)
		}
	}
	rendering, err := c.render(t, clusters)
	fixture.Must(t, err)
	if len(rendering.Warnings) > 0 {
		t.Errorf("render warns of %q", rendering.Warnings)
	}

	c.NamesNoPack = true
	withoutPacks, err := c.render(t, map[string][]clusterv1.ClusterVariable{"before": nil})
	fixture.Must(t, err)

	specs := map[[2]string]json.RawMessage{}
	for _, object := range slices.Concat(rendering.Objects, withoutPacks.Objects) {
		if part := partOf(object); part != "" {
			specs[[2]string{object.GetLabels()[clusterv1.ClusterNameLabel], part}] = providerSpec(object)
			createInDryRun(t, server, object)
		}
	}
	for name := range values {
		for part := range (templateSpecs{}).byPart() {
			want := specs[[2]string{"before", part}]
			for _, value := range values[name] {
				for _, patch := range value.byPart()[part] {
					if patch != nil {
						want, err = jsonpatch.MergePatch(want, patch)
						fixture.Must(t, err)
					}
				}
			}
			if diff := cmp.Diff(jsonAsYAML(t, want), jsonAsYAML(t, specs[[2]string{name, part}])); diff != "" || want == nil {
				t.Errorf("the %s of the Cluster %s (-want +got):\n%s", part, name, diff)
			}
		}
	}
}

func (s templateSpecs) byPart() map[string][]json.RawMessage {
	return map[string][]json.RawMessage{
		"cluster": {s.Cluster}, "control plane": {s.ControlPlane}, "bootstrap": {s.Bootstrap},
		"control plane's machines": {s.Machines}, "workers' machines": {s.Machines, s.WorkerMachines},
	}
}

// partOf returns a key of templateSpecs.byPart, or "" for an object of Cluster API itself.
func partOf(object *unstructured.Unstructured) string {
	switch kind := object.GetKind(); {
	case object.GroupVersionKind().Group == clusterv1.GroupVersion.Group:
		return ""
	case strings.HasSuffix(kind, "Cluster"):
		return "cluster"
	case strings.HasSuffix(kind, "ControlPlane"):
		return "control plane"
	case strings.HasSuffix(kind, "ConfigTemplate"):
		return "bootstrap"
	case object.GetLabels()[clusterv1.ClusterTopologyMachineDeploymentNameLabel] != "":
		return "workers' machines"
	}
	return "control plane's machines"
}

// providerSpec leaves out the reference to the machines' template, whose name differs for each Cluster.
func providerSpec(object *unstructured.Unstructured) json.RawMessage {
	spec, isTemplate, _ := unstructured.NestedMap(object.Object, "spec", "template", "spec")
	if !isTemplate {
		spec, _, _ = unstructured.NestedMap(object.Object, "spec")
	}
	delete(spec, "machineTemplate")
	if spec == nil {
		return json.RawMessage("{}")
	}
	return json.RawMessage(testhook.JSON(spec))
}

func jsonAsYAML(t *testing.T, raw []byte) string {
	text, err := yaml.JSONToYAML(raw)
	fixture.Must(t, err)
	return string(text)
}

// createInDryRun sends an object to the provider's CRD. Where there is only the template's CRD, it sends a template with that spec.
func createInDryRun(t *testing.T, server *stack.APIServer, object *unstructured.Unstructured) {
	kind := object.GroupVersionKind()
	if strings.HasPrefix(kind.Kind, "Kubeadm") {
		return
	}
	sent := &unstructured.Unstructured{Object: map[string]any{"spec": object.Object["spec"]}}
	if _, err := server.Client.RESTMapper().RESTMapping(kind.GroupKind()); err != nil {
		kind.Kind += clusterv1.TemplateSuffix
		sent.Object["spec"] = map[string]any{"template": map[string]any{"spec": providerSpec(object)}}
	}
	sent.SetGroupVersionKind(kind)
	sent.SetNamespace(metav1.NamespaceDefault)
	sent.SetName(object.GetName())
	if err := server.Client.Create(t.Context(), sent, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
		t.Error(err)
	}
}

func (c plainClass) checkRefused(t *testing.T) {
	refused := slices.Concat(c.Infrastructure.Refused, c.ControlPlane.Refused)
	clusters := map[string][]clusterv1.ClusterVariable{}
	for i, value := range refused {
		clusters[fmt.Sprint("refused-", i)] = []clusterv1.ClusterVariable{value.ClusterVariable}
	}
	_, err := c.render(t, clusters)
	for i, value := range refused {
		// Only admission names the place in the Cluster. An error about a generated template would come too late.
		want := fmt.Sprintf(`refused-%d: .*spec\.topology\.variables\[%s\].*%s`, i, value.Name, regexp.QuoteMeta(value.Message))
		if !regexp.MustCompile(want).MatchString(fmt.Sprint(err)) {
			t.Errorf("no error matches %s:\n%v", want, err)
		}
	}
}
