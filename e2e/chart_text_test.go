package e2e

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

func TestTheChartKeepsEveryCharacterOfPacksAndSettings(t *testing.T) {
	t.Parallel()
	text := "\u2028 \u2029 \ufeff \ufffd \ufffe \uffff \U0001f600 \\u0085 <no value> {{ a }} \n---\n"
	for character := range rune(0x100) {
		text += string(character) + " "
	}
	values := fmt.Sprintf(`
packs: {a-v1: {variables: [{name: a, description: %+[1]q}]}}
extensionConfig: {settings: {schemaRevision: %+[1]q, values.a: %+[1]q, values.b: [%+[1]q]}}`, text)

	output, err := helm(t, nil, values, "template", chartDir, "--set=image.repository=capivara,preview=true", "--show-only=templates/preview.yaml")
	fixture.Must(t, err)
	preview, err := stack.Decode([]byte(output))
	fixture.Must(t, err)
	for _, manifests := range [][]*unstructured.Unstructured{renderChart(t, "any", values), preview} {
		fixture.Must(t, sameAs(text, shipped[v1alpha1.VariablePack](t, manifests, "VariablePack").Spec.Variables[0].Description))
		settings := shipped[runtimev1.ExtensionConfig](t, manifests, "ExtensionConfig").Spec.Settings
		var scalar string
		var list []string
		fixture.Must(t, yaml.Unmarshal([]byte(settings["values.a"]), &scalar))
		fixture.Must(t, yaml.Unmarshal([]byte(settings["values.b"]), &list))
		fixture.Must(t, sameAs([]string{text, text, text}, append(list, scalar, settings["schemaRevision"])))
	}
}
