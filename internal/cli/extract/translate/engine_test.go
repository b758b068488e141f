package translate_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/inline"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// templates draws Go templates from what people write in classes.
type templates struct{ *rapid.T }

func (g templates) pick(choices ...string) string { return rapid.SampledFrom(choices).Draw(g.T, "") }

func (g templates) condition(depth int) string {
	if operator := g.pick("", "", "not", "and", "or"); operator == "not" && depth > 0 {
		return "(not " + g.condition(depth-1) + ")"
	} else if operator != "" && depth > 0 {
		return fmt.Sprintf("(%s %s %s)", operator, g.condition(depth-1), g.condition(depth-1))
	}
	return g.pick("$.own", "$.text", "$.maybe", "$.flag", "$.maybeFlag", "$.size", "$.names", "$.disks", "$.image", "$.image.name", "$.image.public",
		`(eq $.text "a")`, `(ne $.maybe "a")`, `(ne $.maybe "")`, `(eq $.maybeFlag false)`, `(eq true $.flag)`, `(hasKey $ "maybe")`, `(index $ "maybeFlag")`, "(empty $.disks)", "(gt (len $.names) 0)")
}

func (g templates) scalar(dot ...string) string {
	value := func() string {
		return "{{ " + g.pick(append(dot, "$.own", "$.text", "$.maybe", "$.size", "$.flag", "$.image.name", "$.builtin.machineDeployment.version",
			"$.builtin.cluster.name", `$.text | replace "a" "b"`, `default "c" $.maybe`,
			`index $ "maybe"`, `printf "%s-x" $.text`, `join "," $.names`, `$.builtin.machineDeployment.version | trimPrefix "v"`)...) + " }}"
	}
	switch style := g.pick("", "", "'", `"`, "fixed", "function"); style {
	case "fixed":
		return g.pick("word", "1", "yes", "0.5", "'1'", "null", "{}", "[]", `"a'\\b"`)
	case "function":
		return g.pick("{{ quote $.text }}", "{{ quote $.size }}", "{{ toJson $.names }}", "{{ toJson $.image }}", "{{ toJson $.maybe }}")
	default:
		// A version without its v, a number and a boolean stay text only if a letter stands beside them.
		parts := g.pick("", "", "x-", "x ", "x:") + value()
		switch g.pick("", "", "joined", "optional") {
		case "joined":
			parts += g.pick("-x", " x", "/") + value()
		case "optional":
			parts += "{{ if " + g.condition(0) + " }}-x" + value() + "{{ end }}"
		}
		return style + parts + style
	}
}

// block returns lines that each start with a line break, so that they can follow a key.
func (g templates) block(indent string, depth int, dot ...string) string {
	below := func(dot ...string) string {
		if depth > 0 && g.pick("scalar", "scalar", "block") == "block" {
			return g.block(indent+"  ", depth-1, dot...)
		}
		return " " + g.scalar(dot...)
	}
	isList := g.pick("list", "object") == "list"
	var lines string
	for i := range rapid.IntRange(1, 2).Draw(g.T, "") {
		start := fmt.Sprintf("\n%skey%d:", indent, i)
		if isList {
			start = "\n" + indent + "-"
		}
		switch kind := g.pick("", "", "if", "else", "with", "names", "disks"); {
		case kind == "if":
			lines += "{{ if " + g.condition(1) + " }}" + start + below(dot...) + "{{ end }}"
		case kind == "else":
			lines += "{{ if " + g.condition(1) + " }}" + start + below(dot...) + "{{ else }}" + start + below(dot...) + "{{ end }}"
		case kind == "with":
			lines += "{{ with $.image }}" + start + below(".name") + "{{ end }}"
		case kind == "names" && isList:
			lines += "{{ range $.names }}" + start + below(".", ".", ".") + "{{ end }}"
		case kind == "disks" && isList:
			lines += "{{ range $.disks }}" + start + below(".name", ".size", ".size") + "{{ end }}"
		default:
			lines += start + below(dot...)
		}
	}
	return lines
}

func (g templates) values() hook.Values {
	values := hook.Values{}
	choices := map[string][]string{
		"own": {`""`, "own"}, "text": {`""`, "a", "abba"}, "maybe": {"", `""`, "a", "b"}, "flag": {"true", "false"}, "maybeFlag": {"", "true", "false"},
		"size": {"0", "20", "2000000"}, "names": {"[]", "[a]", "[b, a]"}, "disks": {"", "[]", "[{size: 1}, {name: d, size: 0}]"},
		"image": {"", "{}", `{name: ""}`, "{name: i, public: false}", "{public: true}"},
	}
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		if value := g.pick(choices[name]...); value != "" {
			values[name] = value
		}
	}
	return values
}

var machine = hook.Template{Kind: "DemoMachineTemplate"}

const apiVersion = "infrastructure.cluster.x-k8s.io/v1beta2"

// runInline returns what Cluster API's engine writes, as the API server would store it. ok is false if nothing can be stored.
func runInline(t *rapid.T, enabledIf, template string, values hook.Values) (result any, ok bool) {
	request := hook.Cluster{Values: values, Machine: machine}.Request()
	for i := range request.Items {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(request.Items[i].Object.Raw); err != nil {
			t.Fatal(err)
		}
		request.Items[i].Object.Object = object
	}
	response, err := inline.NewGenerator(&clusterv1.ClusterClassPatch{EnabledIf: enabledIf, Definitions: []clusterv1.PatchDefinition{{
		Selector: clusterv1.PatchSelector{APIVersion: apiVersion, Kind: machine.Kind, MatchResources: clusterv1.PatchSelectorMatch{
			MachineDeploymentClass: &clusterv1.PatchSelectorMatchMachineDeploymentClass{Names: []string{"*"}},
		}},
		JSONPatches: []clusterv1.JSONPatch{{Op: "add", Path: "/spec/template/spec/result", ValueFrom: &clusterv1.JSONPatchValue{Template: template}}},
	}}}).Generate(t.Context(), nil, request)
	if err != nil || len(response.Items) == 0 {
		return nil, err == nil
	}
	var operations []struct{ Value any }
	if err := json.Unmarshal(response.Items[0].Patch, &operations); err != nil {
		t.Fatal(err)
	}
	return operations[0].Value, dropNullFields(operations[0].Value)
}

// dropNullFields does what the API server does, which refuses an item that is null.
func dropNullFields(value any) (ok bool) {
	items, _ := value.([]any)
	if object, isObject := value.(map[string]any); isObject {
		maps.DeleteFunc(object, func(_ string, field any) bool { return field == nil })
		items = slices.Collect(maps.Values(object))
	}
	return !slices.ContainsFunc(items, func(item any) bool { return item == nil || !dropNullFields(item) })
}

// mixedTypes is how a pack refuses two branches or two lists of different types. extract then keeps the patch.
var mixedTypes = regexp.MustCompile(`^setting pack: variable own: value: .*no matching overload for ('_\?_:_'|'_\+_' applied to '\(list)`)

// agreesWithTheInlineEngine returns how many sets of values it compared.
func agreesWithTheInlineEngine(t *rapid.T) (compared int) {
	g := templates{t}
	enabledIf := fmt.Sprintf(g.pick("%.0s", "{{ if %s }}true{{ end }}", "{{ if %s }}false{{ else }}true{{ end }}", "{{ %s }}"), g.condition(2))
	template := g.scalar()
	if g.pick("scalar", "block", "block") == "block" {
		template = g.block("", 1)
	}
	entry, err := write(enabledIf, template)
	if err != nil {
		return 0
	}
	spec := v1alpha1.VariablePackSpec{Targets: []v1alpha1.Target{{Name: "workers", APIVersion: apiVersion, Kind: machine.Kind, Role: v1alpha1.RoleWorkers}}}
	for _, variable := range scope.Variables {
		spec.Variables = append(spec.Variables, v1alpha1.Variable{Name: variable.Name, Schema: &apiextensionsv1.JSON{Raw: []byte(hook.JSON(variable.Schema.OpenAPIV3Schema))}})
	}
	spec.Variables[0].Sets, spec.Variables[0].When, spec.Variables[0].Value = []string{"workers.result"}, entry.When, entry.Value

	for range 6 {
		values := g.values()
		want, worked := runInline(t, enabledIf, template, values)
		if !worked {
			continue
		}
		patched, err := hook.Call(hook.Cluster{Settings: map[string]string{"variables": "none", "pack": hook.JSON(spec)}, Values: values, Machine: machine}.Request())
		if err != nil && mixedTypes.MatchString(err.Error()) {
			return 0
		}
		var got struct{ Result any }
		if err == nil {
			err = yaml.Unmarshal([]byte(patched.Spec(hook.Worker+"-machine")), &got)
		}
		if err != nil || hook.JSON(got.Result) != hook.JSON(want) {
			t.Fatalf("enabledIf: %s\ntemplate: %s\nvalues: %v\nentry: %+v\n got %s, %v\nwant %s", enabledIf, template, values, entry, hook.JSON(got.Result), err, hook.JSON(want))
		}
		compared++
	}
	return compared
}

func TestTranslationAgreesWithTheInlineEngine(t *testing.T) {
	var compared int
	rapid.Check(t, func(t *rapid.T) { compared += agreesWithTheInlineEngine(t) })
	if compared < 150 {
		t.Errorf("only %d results were compared", compared)
	}
}

func FuzzTranslation(f *testing.F) {
	f.Add([]byte(strings.Repeat("a template, and values for it", 100)))
	f.Fuzz(rapid.MakeFuzz(func(t *rapid.T) { agreesWithTheInlineEngine(t) }))
}
