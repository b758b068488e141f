package extract_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/cli/extract"
	"capivara.dev/capivara/internal/cli/manifest"
)

func TestPlaceholdersAreKept(t *testing.T) {
	t.Parallel()
	original := strings.NewReplacer(
		"name: acme\n", "name: ${CLASS_NAME}\n", "default: 50", "default: ${DISK}", "disk: {sizeGiB: 40, type: ssd}", "disk:\n        sizeGiB: ${SMALLEST_DISK:=40}",
		`"name: {{ .image }}`, `"name: ${IMAGE_PREFIX}{{ .image }}`, "version: v1.34.1", "version: ${KUBERNETES_VERSION}",
	).Replace(readFile(t, exampleFolder, "class.yaml") + "---\n" + readFile(t, exampleFolder, "cluster.yaml"))
	result := mustExtract(t, original, providerCRD)
	wantText(t, string(result.YAML), "name: ${CLASS_NAME}-v1\n", "packs: ${CLASS_NAME}-v1\n", "default: ${DISK}\n", "${IMAGE_PREFIX}{{ .image }}", "sets: [machines.size]")
	wantText(t, result.Report.String(), "image (image): holds a ${...} placeholder", "Cluster shop has ${...} placeholders")

	fill := strings.NewReplacer("${CLASS_NAME}", "acme", "${DISK}", "70", "${SMALLEST_DISK:=40}", "40", "${IMAGE_PREFIX}", "it's-", "${KUBERNETES_VERSION}", "v1.34.1")
	result.YAML = []byte(fill.Replace(string(result.YAML)))
	wantSameRendering(t, fill.Replace(original), result, providerCRD)
}

func TestNothingIsConcludedFromAPlaceholder(t *testing.T) {
	t.Parallel()
	original := classWith(t, variable("id", `{type: &text string, default: "${ID}"}`), patch("p", "", machines, "add", "labels", `valueFrom: {template: "id: '{{ .id }}'"}`))
	result := mustExtract(t, strings.Replace(original, "      size: small\n", "      size: small\n      labels: ${LABELS:=null}\n", 1), providerCRD)
	wantText(t, string(result.YAML), "sets: [machines.labels]\n", `default: "${ID}"`)
}

func TestEveryFormOfTheInputGivesTheSameObjects(t *testing.T) {
	t.Parallel()
	original := readFile(t, exampleFolder, "class.yaml")
	want := mustExtract(t, original, providerCRD).Objects
	objects, err := manifest.Read([]string{exampleFolder + "/class.yaml"}, nil)
	must(t, err)
	asJSON, err := json.Marshal(objects)
	must(t, err)
	for name, input := range map[string]string{
		"JSON":              string(asJSON),
		"Windows line ends": "\uFEFF" + strings.ReplaceAll(original, "\n", "\r\n"),
		"an alias":          strings.Replace(strings.Replace(original, "names: [worker]", "names: &all [worker]", 1), "names: [worker]", "names: *all", 1),
		"a merge key":       strings.Replace(original, "        type: integer\n", "        <<: {type: integer, maximum: 7}\n", 1),
		"a server's fields": strings.Replace(original, "  name: acme\n", "  name: acme\n  uid: a\n  resourceVersion: '7'\n  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}\nstatus: {observedGeneration: 1}\n", 1),
	} {
		if diff := cmp.Diff(want, mustExtract(t, input, providerCRD).Objects); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestCommentsAreKept(t *testing.T) {
	t.Parallel()
	original := strings.NewReplacer("  - name: diskGiB\n", "  # Ask before you raise the limit.\n  - name: diskGiB\n", "    - class: worker\n", "    - class: worker # The only one.\n").
		Replace(readFile(t, exampleFolder, "class.yaml"))
	wantText(t, string(mustExtract(t, original, providerCRD).YAML), "# Ask before you raise the limit.\n", "- class: worker # The only one.\n", "# A class with variables")
}

func TestBadInputIsExplained(t *testing.T) {
	t.Parallel()
	good := readFile(t, exampleFolder, "class.yaml")
	class, _, _ := strings.Cut(good, "---\n")
	second := "---\n" + strings.Replace(class, "  name: acme\n", "  name: second\n", 1)
	for name, test := range map[string]struct{ input, class, packName, want string }{
		"no class":           {input: readFile(t, exampleFolder, "cluster.yaml"), want: "holds no ClusterClass"},
		"two classes":        {input: good + second, want: "choose one of default/acme default/second with --class"},
		"a wrong class":      {input: good + second, class: "secnod", want: `did you mean "default/second"?`},
		"a missing template": {input: class, want: "standard input:2: ClusterClass default/acme: spec.infrastructure: the template DemoClusterTemplate default/acme is missing"},
		"nothing to do":      {input: classWith(t, "", otherExtension), want: "nothing to extract"},
		"an invalid class":   {input: strings.Replace(good, "variable: size", "variable: sise", 1), want: "variable with name sise cannot be found"},
		"a bad name":         {input: good, packName: "Acme,1", want: `the pack's name "Acme,1" is not valid`},
		"a name that is taken": {
			input: good + "---\n{apiVersion: capivara.dev/v1alpha1, kind: VariablePack, metadata: {name: acme-v1}, spec: {variables: [{name: a, schema: {type: string}}]}}",
			want:  "there is already another VariablePack named acme-v1",
		},
	} {
		result, err := extract.Extract(t.Context(), extract.Input{Input: inputOf(test.input), Class: test.class, PackName: test.packName})
		if result != nil || err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

func TestTheReportHoldsNoValueOfACluster(t *testing.T) {
	t.Parallel()
	original := classWith(t, variable("token", text), patch("p", ".token", machines, "add", "image/name", `valueFrom: {template: "{{ .token }}"}`))
	for _, value := range []string{"hunter2 # b", "hunter2: b: c"} {
		report := mustExtract(t, original+clusterWith(`{name: token, value: "`+value+`"}`), providerCRD).Report.String()
		if strings.Contains(report, "hunter2") || !strings.Contains(report, "default/shop") {
			t.Errorf("the report is:\n%s", report)
		}
	}
}
