package pack_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testwork"
	"capivara.dev/capivara/variables"
)

// fromCRD returns a Cluster whose variable v has the schema of a provider's field.
func fromCRD(t testing.TB, schema string) hook.Cluster {
	t.Helper()
	var field apiextensionsv1.JSONSchemaProps
	if err := yaml.UnmarshalStrict([]byte(schema), &field); err != nil {
		t.Fatal(err)
	}
	installed := demoProvider()
	crd, _ := installed.CRD(t.Context(), "demomachinetemplates.infrastructure.cluster.x-k8s.io")
	crd.Spec.Versions[1].Schema.OpenAPIV3Schema.Properties["spec"].Properties["template"].Properties["spec"].Properties["extra"] = field
	installed.AddPack("acme", targets+"variables: [{name: v, sets: [machines.extra]}]")
	return hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"packs": "acme", "variables": "none"}, Machine: hook.Template{Spec: "{}"}}
}

func ownSchema(schema string) hook.Cluster {
	return withPack("[{name: v, sets: [machines.extra], schema: "+schema+"}]", nil)
}

// quantityRules are schemas that give a value to the parser of quantities, with that value's place.
var quantityRules = map[string]string{
	`{type: string, x-kubernetes-validations: [{rule: "isQuantity(self) && quantity(self).isGreaterThan(quantity('1Gi'))"}]}`:                                              `"%s"`,
	`{x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: "type(self) == int || quantity(self).compareTo(quantity('1')) > 0"}]}`:                           `"%s"`,
	`{type: string, maxLength: 16, x-kubernetes-validations: [{rule: "quantity('1').add(quantity(self.trim() + '')).isGreaterThan(quantity('0'))"}]}`:                      `"%s"`,
	`{type: string, x-kubernetes-validations: [{rule: "size(self) < 5", messageExpression: "quantity(self).sub(1).isInteger() ? 'a' : 'b'"}]}`:                             `"%s"`,
	`{type: array, maxItems: 8, items: {type: string, maxLength: 16, x-kubernetes-validations: [{rule: ".quantity(self).isGreaterThan(quantity('1'))"}]}}`:                 `["%s"]`,
	`{type: object, maxProperties: 8, additionalProperties: {type: integer}, x-kubernetes-validations: [{rule: "self.all(k, quantity(k).isGreaterThan(quantity('1')))"}]}`: `{"%s": 1}`,
	`{type: object, properties: {a: {type: string}}, x-kubernetes-validations: [{rule: "!self.?a.hasValue() || has(self.a) && quantity(self.a) == quantity(self.a)"}]}`:    `{"a": "%s"}`,
}

func TestNoRuleGivesALargeQuantityToClusterAPI(t *testing.T) {
	for schema, format := range quantityRules {
		for source, c := range map[string]hook.Cluster{"the CRD": fromCRD(t, schema), "the pack": ownSchema(schema)} {
			discovered := mustDiscover(t, c)
			for text, valid := range map[string]bool{"2Gi": true, "3e12": true, "1e99999999": false, "1e-99999999": false} {
				c.Values = hook.Values{"v": fmt.Sprintf(format, text)}
				var atAdmission, inHook error
				testwork.Bounded(t, func() {
					_, atAdmission = admit(t, discovered, c.Values)
					_, inHook = hook.CallWith(c.Packs, c.Request())
				})
				if (atAdmission == nil) != valid || source == "the pack" && (inHook == nil) != valid {
					t.Errorf("%s from %s: %s gives %v at admission, and %v in the hook", schema, source, text, atAdmission, inHook)
				}
			}
		}
	}
}

func TestAProvidersQuantityIsBounded(t *testing.T) {
	const pattern = `^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$`
	discovered := mustDiscover(t, fromCRD(t, "{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '"+pattern+"'}"))
	for value, message := range map[string]string{"4": "", "4Gi": "", `"1e-99999999"`: "should match"} {
		_, err := admit(t, discovered, hook.Values{"v": value})
		expectError(t, err, message)
	}
}

// An old value was admitted unchecked if its class was not ready then.
func TestARuleOnOldSelfIsBoundedToo(t *testing.T) {
	discovered := mustDiscover(t, ownSchema(`{type: string, maxLength: 16, x-kubernetes-validations: [{rule: "!quantity(self).isLessThan(quantity(oldSelf))"}]}`))
	for old, message := range map[string]string{`"1Gi"`: "", `"3Gi"`: "failed rule: !quantity(self).isLessThan(quantity(oldSelf))", `"1e99999999"`: "quantities must match"} {
		var err error
		testwork.Bounded(t, func() { _, err = admitUpdate(t, discovered, hook.Values{"v": old}, hook.Values{"v": "2Gi"}) })
		expectError(t, err, message)
	}
}

func TestARuleCannotTakeItsPatternFromAValue(t *testing.T) {
	const format = `{type: string, maxLength: 99, x-kubernetes-validations: [{rule: %q}]}`
	for _, rule := range []string{"self.matches(self)", "matches('a', '^' + self)", "'a'.findAll(self) == []", "self.format([1.5]) != ''"} {
		_, err := discover(t, ownSchema(fmt.Sprintf(format, rule)))
		expectError(t, err, "takes a regular expression or a format from a value")
		if rules := mustDiscover(t, fromCRD(t, fmt.Sprintf(format, rule)))[0].Schema.OpenAPIV3Schema.XValidations; len(rules) > 0 {
			t.Errorf("the provider's rule %s is kept", rule)
		}
	}
	mustDiscover(t, ownSchema(fmt.Sprintf(format, "self.matches(size(self) > 5 ? '^a' + 'b' : 'c')")))
	for _, schema := range []string{
		`{type: string, allOf: [{x-kubernetes-validations: [{rule: "isQuantity(self)"}]}]}`,
		`{type: integer, x-kubernetes-validations: [{rule: "lists.range(self).all(a, a >= 0)"}]}`,
	} {
		if _, err := discover(t, ownSchema(schema)); err == nil {
			t.Errorf("%s is accepted", schema)
		}
	}
}

func TestARuleFindsAllMatchesOnlyInAShortText(t *testing.T) {
	discovered := mustDiscover(t, ownSchema(`{type: string, x-kubernetes-validations: [{rule: "size(self.findAll('a*b|a')) < 3", message: has too many}]}`))
	for text, message := range map[string]string{"aa": "", "aaa": "has too many", strings.Repeat("a", 1_000_000): "index out of bounds"} {
		var err error
		testwork.Bounded(t, func() { _, err = admit(t, discovered, hook.Values{"v": text}) })
		if (err == nil) != (message == "") || !strings.Contains(fmt.Sprint(err), message) {
			t.Errorf("%.9s gives %.300v", text, err)
		}
	}
}

func numbersUpTo(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func TestALongListIsNotComparedItemByItem(t *testing.T) {
	own := ownSchema("{type: array, uniqueItems: true, items: {type: integer}}")
	for _, c := range []hook.Cluster{own, fromCRD(t, "{type: array, x-kubernetes-list-type: set, items: {type: integer}}")} {
		discovered := mustDiscover(t, c)
		_, err := admit(t, discovered, hook.Values{"v": "[1, 2, 1]"})
		expectError(t, err, "shouldn't contain duplicates")
		// To find this duplicate, Cluster API would have to compare all items.
		_, err = admit(t, discovered, hook.Values{"v": hook.JSON(append(numbersUpTo(300), 299))})
		expectError(t, err, "")
	}
	own.Values = hook.Values{"v": hook.JSON(append(numbersUpTo(300), 299))}
	own.Refused(t, "v: shouldn't contain duplicates")
	own.Values = hook.Values{"v": hook.JSON(numbersUpTo(100_000))}
	own.Refused(t, "v: has more than 25000 fields and items")
}

// costlyTexts are short or ordinary for their fields, and costly for some parser.
var costlyTexts = []string{"1e99999999", "1e-99999999", "0-2147483647", "99999999999999999999h", "(a{1000})", "%.999999999f", "https://" + strings.Repeat("a.", 100)}

// valuesWith returns a value for each string in a schema, with the text in that place and in the keys of maps. Each has
// only the required fields besides, since the rules run only if the keywords pass.
func valuesWith(s clusterv1.JSONSchemaProps, text string) []any {
	var values []any
	switch {
	case len(s.Enum) > 0:
	case s.Type == "array":
		for _, item := range valuesWith(*s.Items, text) {
			values = append(values, []any{item})
		}
	case s.AdditionalProperties != nil:
		for _, field := range append(valuesWith(*s.AdditionalProperties, text), leastValue(*s.AdditionalProperties)) {
			values = append(values, map[string]any{text: field, "memory": field})
		}
	case s.Type == "object":
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			for _, field := range valuesWith(s.Properties[name], text) {
				object := leastValue(s).(map[string]any)
				object[name] = field
				values = append(values, object)
			}
		}
	case s.Type == "string" || s.Type == "":
		values = append(values, text)
	}
	return values
}

func leastValue(s clusterv1.JSONSchemaProps) any {
	switch {
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.Type == "array":
		return []any{leastValue(*s.Items)}
	case s.Type == "object":
		object := map[string]any{}
		for _, name := range s.Required {
			object[name] = leastValue(s.Properties[name])
		}
		return object
	case s.Type == "boolean":
		return true
	case s.Type == "integer" || s.Type == "number":
		return ptr.Deref(s.Minimum, 1)
	}
	return strings.Repeat("a", int(ptr.Deref(s.MinLength, 1)))
}

// FuzzSchemaRules gives a text to each string of the built-in variables and of some of packs, in Cluster API's webhook
// and in the hook.
func FuzzSchemaRules(f *testing.F) {
	var entries []string
	for i, schema := range slices.Sorted(maps.Keys(quantityRules)) {
		entries = append(entries, fmt.Sprintf("{name: v%d, sets: [machines.extra], schema: %s}", i, schema))
	}
	c := withPack("["+strings.Join(entries, ",")+"]", settings{"variables": hook.AllVariables()})
	discovered := mustDiscover(f, c)
	for i, d := range discovered {
		for place := range valuesWith(d.Schema.OpenAPIV3Schema, "") {
			f.Add(uint8(i), uint8(place), costlyTexts[0], uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, variable, place uint8, text string, known uint8) {
		if known%2 == 1 {
			text = costlyTexts[int(known/2)%len(costlyTexts)]
		}
		d := discovered[int(variable)%len(discovered)]
		values := valuesWith(d.Schema.OpenAPIV3Schema, text)
		if len(values) == 0 {
			return
		}
		c.Values = hook.Values{d.Name: hook.JSON(values[int(place)%len(values)])}
		t.Logf("%.2000s", c.Values)
		testwork.Bounded(t, func() {
			_, _ = admit(t, []clusterv1.ClusterClassVariable{d}, c.Values)
			_, _ = hook.CallWith(c.Packs, c.Request())
		})
	})
}
