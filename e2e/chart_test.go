package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

const (
	chartDir = "../charts/capivara"
	// registerName is that of the chart's Job, and of the objects that only the Job needs.
	registerName = "capivara-register"
)

// helmCommand returns the real helm, with none of the user's configuration. If s is nil, it has no cluster.
func helmCommand(t *testing.T, s *stack.APIServer, values string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testprogram.Find(t, "helm"), args...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	if s != nil {
		cmd.Env = append(cmd.Env, "KUBECONFIG="+s.Kubeconfig)
	}
	if values != "" {
		cmd.Args, cmd.Stdin = append(cmd.Args, "--values=-"), strings.NewReader(values)
	}
	return cmd
}

func helm(t *testing.T, s *stack.APIServer, values string, args ...string) (string, error) {
	t.Helper()
	cmd, stderr := helmCommand(t, s, values, args...), &strings.Builder{}
	cmd.Stderr = stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("helm %v: %w\n%s%s", args, err, output, stderr)
	}
	return string(output), err
}

// renderChart returns the chart's manifests, followed by the objects that its Job applies.
func renderChart(t *testing.T, namespace, values string) []*unstructured.Unstructured {
	t.Helper()
	text, err := helm(t, nil, values, "template", "any", chartDir, "--namespace", namespace, "--set=image.repository=capivara")
	fixture.Must(t, err)
	manifests, err := stack.Decode([]byte(text))
	fixture.Must(t, err)
	var list unstructured.UnstructuredList
	fixture.Must(t, list.UnmarshalJSON([]byte(shipped[corev1.ConfigMap](t, manifests, "ConfigMap").Data["objects.json"])))
	for i := range list.Items {
		manifests = append(manifests, &list.Items[i])
	}
	return manifests
}

// commonParts leaves out what only one of Helm and Kustomize has a use for, and returns the rest by kind and name.
func commonParts(t *testing.T, manifests []*unstructured.Unstructured) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, object := range manifests {
		if object.GetKind() == "Namespace" || strings.HasSuffix(object.GetName(), "-register") {
			continue
		}
		for _, key := range []string{"name", "instance", "managed-by", "version"} {
			unstructured.RemoveNestedField(object.Object, "metadata", "labels", "app.kubernetes.io/"+key)
		}
		if len(object.GetLabels()) == 0 {
			object.SetLabels(nil)
		}
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", "helm.sh/resource-policy")
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", "argocd.argoproj.io/sync-options")
		unstructured.RemoveNestedField(object.Object, "spec", "settings", "schemaRevision")
		text, err := yaml.Marshal(object.Object)
		fixture.Must(t, err)
		all[object.GetKind()+" "+object.GetName()] = strings.Replace(string(text), "image: capivara:v0.1.0\n", "image: capivara\n", 1)
	}
	return all
}

func TestTheChartEqualsTheKustomizeManifests(t *testing.T) {
	t.Parallel()
	overlays := map[string]string{
		"default":                 "",
		"overlays/argocd":         "argoCD: {namespace: argocd}",
		"overlays/hooks-only":     "hooksOnly: true",
		"overlays/network-policy": "networkPolicy: {enabled: true}",
		"overlays/prometheus":     "metrics: {enabled: true, serviceMonitor: {enabled: true}, prometheusRule: {enabled: true}}",
	}
	if dirs, err := os.ReadDir("../config/overlays"); err != nil || len(dirs) != len(overlays)-1 {
		t.Errorf("each of %v needs values in this test: %v", dirs, err)
	}
	for dir, values := range overlays {
		t.Run(dir, func(t *testing.T) {
			fixture.Must(t, sameAs(commonParts(t, kustomize(t, "config/"+dir)), commonParts(t, renderChart(t, stack.SystemNamespace, values))))
		})
	}
	_, err := helm(t, nil, "", "lint", "--strict", chartDir, "--values=testdata/chart-values.yaml")
	fixture.Must(t, err)
}

func TestTheChartFollowsItsNamespace(t *testing.T) {
	t.Parallel()
	// A name of digits would be a number if a template did not quote it.
	manifests := renderChart(t, "2048", "")
	wantExtensionConfigLeadsToTheProcess(t, manifests)
	for _, object := range renderChart(t, "2048", readFromRoot(t, "e2e/testdata/chart-values.yaml")) {
		text, err := yaml.Marshal(object.Object)
		fixture.Must(t, err)
		if line := regexp.MustCompile(`.*(capivara-system|: 2048\n)`).Find(text); line != nil {
			t.Errorf("%s %s has %s", object.GetKind(), object.GetName(), line)
		}
	}
	job, service := shipped[batchv1.Job](t, manifests, "Job"), shipped[corev1.Service](t, manifests, "Service")
	if labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(job.Spec.Template.Labels)) {
		t.Error("the Service selects the Job's pod")
	}
}

// leaves returns each scalar and each list below a value, by its path.
func leaves(path []string, value any) map[string]any {
	object, isObject := value.(map[string]any)
	if !isObject || len(object) == 0 {
		return map[string]any{strings.Join(path, "\n"): value}
	}
	all := map[string]any{}
	for key, child := range object {
		maps.Copy(all, leaves(append(slices.Clone(path), key), child))
	}
	return all
}

func TestEachValueOfTheChartHasAnEffect(t *testing.T) {
	t.Parallel()
	var defaults, full map[string]any
	fixture.Must(t, yaml.Unmarshal([]byte(readFromRoot(t, "charts/capivara/values.yaml")), &defaults))
	fixture.Must(t, yaml.Unmarshal([]byte(readFromRoot(t, "e2e/testdata/chart-values.yaml")), &full))
	render := func(values map[string]any) string {
		text, err := yaml.Marshal(values)
		fixture.Must(t, err)
		// A refusal is an effect too.
		manifests, _ := helm(t, nil, string(text), "template", chartDir)
		return manifests
	}
	all := render(full)
	if all == "" {
		t.Fatal("the chart refuses chart-values.yaml")
	}
	// These contradict other values of the file or depend on the cluster, and have tests of their own.
	delete(defaults, "hooksOnly")
	delete(defaults, "preview")
	delete(defaults, "emptyValuesPolicy")
	unstructured.RemoveNestedField(defaults, "certificate", "existingSecret")
	for path := range leaves(nil, defaults) {
		fewer := (&unstructured.Unstructured{Object: full}).DeepCopy().Object
		unstructured.RemoveNestedField(fewer, strings.Split(path, "\n")...)
		if render(fewer) == all {
			t.Errorf("%q changes nothing, or chart-values.yaml does not set it", path)
		}
	}
}

func TestTheChartPassesValuesOnUnchanged(t *testing.T) {
	t.Parallel()
	values := readFromRoot(t, "e2e/testdata/chart-values.yaml")
	var given struct{ Packs map[string]map[string]any }
	fixture.Must(t, yaml.Unmarshal([]byte(values), &given))
	packs, err := filepath.Glob("../packs/*.yaml")
	fixture.Must(t, err)
	shippedPacks, err := stack.ReadFiles(packs...)
	fixture.Must(t, err)
	for _, pack := range shippedPacks {
		given.Packs[pack.GetName()] = pack.Object["spec"].(map[string]any)
	}
	text, err := yaml.Marshal(map[string]any{"packs": given.Packs})
	fixture.Must(t, err)
	got := map[string]any{}
	for _, object := range renderChart(t, "any", string(text)) {
		if object.GetKind() == "VariablePack" {
			got[object.GetName()] = object.Object["spec"]
		}
	}
	gotText, err := yaml.Marshal(map[string]any{"packs": got})
	fixture.Must(t, err)
	fixture.Must(t, sameAs(string(text), string(gotText)))

	manifests := renderChart(t, "any", values)
	fixture.Must(t, sameAs(map[string]string{
		"outputRevision": "2", "fleetPacks": "company-v1", "values.ntp": `{"servers":["time.example.com"]}`,
		"values.kubelet": `{"podPidsLimit":4000000}`, "values.users": "[]",
	}, shipped[runtimev1.ExtensionConfig](t, manifests, "ExtensionConfig").Spec.Settings))
	container := shipped[appsv1.Deployment](t, manifests, "Deployment").Spec.Template.Spec.Containers[0]
	fixture.Must(t, sameAs("capivara:v0.1.7@sha256:"+strings.Repeat("0123456789abcdef", 4), container.Image))

	texts := renderChart(t, "any", `extensionConfig: {settings: {values.a: "build #42", values.b: "1.30", values.c: "", values.d: "{a: b}", values.e: '"24.04"', schemaRevision: 2}}`)
	fixture.Must(t, sameAs(map[string]string{"values.a": `"build #42"`, "values.b": `"1.30"`, "values.c": "", "values.d": "{a: b}", "values.e": `"24.04"`, "schemaRevision": "2"},
		shipped[runtimev1.ExtensionConfig](t, texts, "ExtensionConfig").Spec.Settings))

	hooksOnly := renderChart(t, "any", "{hooksOnly: true, image: {tag: next}, extensionConfig: {settings: {variables: 'default,nodeSetup', schemaRevision: own}}}")
	fixture.Must(t, sameAs(map[string]string{"variables": "default,nodeSetup,-kubeconfig,-openstack,-workloadSecrets", "schemaRevision": "next own"},
		shipped[runtimev1.ExtensionConfig](t, hooksOnly, "ExtensionConfig").Spec.Settings))
}

func TestTheChartKnowsEverySetting(t *testing.T) {
	t.Parallel()
	type schema struct{ Properties map[string]json.RawMessage }
	at := schema{}
	fixture.Must(t, json.Unmarshal([]byte(readFromRoot(t, "charts/capivara/values.schema.json")), &at))
	for _, key := range []string{"extensionConfig", "settings"} {
		text := at.Properties[key]
		at = schema{}
		fixture.Must(t, json.Unmarshal(text, &at))
	}
	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|").FindAllStringSubmatch(readFromRoot(t, "docs/settings.md"), -1) {
		documented = append(documented, row[1])
	}
	fixture.Must(t, sameAs(slices.Sorted(slices.Values(documented)), slices.Sorted(maps.Keys(at.Properties))))
}

func TestTheChartRefusesMistakes(t *testing.T) {
	t.Parallel()
	_, err := helm(t, nil, "", "template", chartDir)
	fixture.Must(t, wantError(err, "Set image.repository"))
	_, err = helm(t, nil, "image: {repository: 'localhost:5000/capivara:v1'}", "template", chartDir)
	fixture.Must(t, wantError(err, "repository"))
	for values, want := range map[string]string{
		"replica: 3":                                                                    "replica",
		"replicas: 0":                                                                   "replicas",
		"argoCD: {namespace: 'a,b'}":                                                    "namespace",
		"packs: {a-v1: {spec: {}}}":                                                     "spec",
		"metrics: {enabled: 'yes'}":                                                     "enabled",
		"resources: {limit: {cpu: 1}}":                                                  "limit",
		"extensionConfig: {settings: {fleetPack: a}}":                                   "fleetPack",
		"extensionConfig: {settings: {variables: [ntp]}}":                               "variables",
		"metrics: {serviceMonitor: {enabled: true}}":                                    "need metrics.enabled",
		"podLabels: {app.kubernetes.io/name: other}":                                    "podLabels must not have",
		"certificate: {existingSecret: a, issuerRef: {name: b}}":                        "Set only one",
		"{hooksOnly: true, packs: {a-v1: {}}}":                                          "packs needs the controllers",
		"{hooksOnly: true, argoCD: {namespace: argocd}}":                                "argoCD.namespace needs the controllers",
		"{hooksOnly: true, extensionConfig: {settings: {fleetPacks: a}}}":               "fleetPacks needs the controllers",
		"{hooksOnly: true, extensionConfig: {settings: {rolloutPolicy: a}}}":            "rolloutPolicy needs the controllers",
		"{hooksOnly: true, extensionConfig: {settings: {variables: 'ntp, argoCD'}}}":    "argoCD needs the controllers",
		"{hooksOnly: true, extensionConfig: {settings: {values.kubeconfig: '{a: b}'}}}": "kubeconfig needs the controllers",
	} {
		_, err := helm(t, nil, values, "template", chartDir, "--set=image.repository=localhost:5000/capivara")
		if err := wantError(err, want); err != nil {
			t.Errorf("%s: %v", values, err)
		}
	}
}

func TestPlanReadsTheChartsPreview(t *testing.T) {
	t.Parallel()
	preview := func(values string) string {
		text, err := helm(t, nil, values, "template", "capivara", chartDir, "--set=image.repository=capivara,preview=true", "--show-only=templates/preview.yaml")
		fixture.Must(t, err)
		if strings.Count(text, `"argocd.argoproj.io/hook": "Skip"`) != strings.Count(text, "# Source: ") {
			t.Errorf("Argo CD would apply some of:\n%s", text)
		}
		path := filepath.Join(t.TempDir(), "preview.yaml")
		fixture.Must(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	plan := func(values string) string {
		output, _ := exec.CommandContext(t.Context(), fixture.CapivaraBinary(t), "plan",
			"--from=../examples/quickstart", "--from="+preview(""), "-f", preview(values)).CombinedOutput()
		return string(output)
	}
	if output := plan(codeBlocks(t, "docs/helm.md", "yaml")[0]); !strings.Contains(output, "rollout") || !strings.Contains(output, "podPidsLimit") {
		t.Errorf("the guide's values roll nothing:\n%s", output)
	}
	if output := plan("replicas: 3"); !strings.HasPrefix(output, "Plan: ") || strings.Contains(output, "rollout") {
		t.Errorf("another number of replicas changes Clusters:\n%s", output)
	}
}
