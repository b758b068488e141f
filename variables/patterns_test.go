package variables_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"pgregory.net/rapid"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/openapi"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
	"capivara.dev/capivara/variables/internal/schema"
)

// offeredFields returns the schema of each field of a variable by its path, as Cluster API gets it.
func offeredFields(t *testing.T, name string) map[string]clusterv1.JSONSchemaProps {
	t.Helper()
	fields := map[string]clusterv1.JSONSchemaProps{}
	walkSchema(name, definitions(t, settings{"variables": name})[0].Schema.OpenAPIV3Schema, func(path string, s clusterv1.JSONSchemaProps) { fields[path] = s })
	return fields
}

func TestEveryPatternHasASentence(t *testing.T) {
	sentence := regexp.MustCompile(`^must [^^$\\\[\]]{15,}$`)
	for _, v := range variables.Catalogue() {
		for path, s := range offeredFields(t, v.Name) {
			if s.Pattern != "" {
				t.Errorf("%s has a pattern, so users would see only that; write it as the rule %s, with a message", path, asRule(s.Pattern))
			}
			for _, rule := range s.XValidations {
				if strings.HasPrefix(rule.Rule, "self.matches(") && !sentence.MatchString(rule.Message) {
					t.Errorf(`%s needs a message that starts with "must" and has no regular expression: %q`, path, rule.Message)
				}
			}
		}
	}
}

// admissionValidator validates in the order that Cluster API does: the rules run only if the OpenAPI keywords pass.
func admissionValidator(t *testing.T, s clusterv1.JSONSchemaProps) func(any) field.ErrorList {
	t.Helper()
	converted, err := openapi.FromVariable(s)
	must(t, err)
	compiled, err := openapi.Compile(converted, false)
	must(t, err)
	return func(value any) field.ErrorList {
		errs := validation.ValidateCustomResource(nil, value, compiled.OpenAPI)
		if len(errs) == 0 {
			errs, _ = compiled.Rules().Validate(t.Context(), nil, compiled.Structural, value, nil, celconfig.RuntimeCELCostBudget)
		}
		return errs
	}
}

// textsNear returns texts that match a pattern, and the same with each character put before and after them.
func textsNear(pattern string) []string {
	texts := []string{""}
	for seed := range 20 {
		texts = append(texts, rapid.StringMatching(pattern).Example(seed))
	}
	short := slices.MinFunc(texts[1:], func(a, b string) int { return len(a) - len(b) })
	for character := range rune(0x101) {
		texts = append(texts, string(character)+short, short+string(character), short+string(character)+short)
	}
	return texts
}

func TestRulesAcceptExactlyWhatTheReleasedPatternsDid(t *testing.T) {
	patterns := 0
	for _, v := range variables.Catalogue() {
		offered := offeredFields(t, v.Name)
		walkSchema(v.Name, releasedSchema(t, v.Name), func(path string, released clusterv1.JSONSchemaProps) {
			if released.Pattern == "" {
				return
			}
			patterns++
			now := offered[path]
			if _, isWidened := widenedRules[path]; isWidened {
				before, after := admissionValidator(t, released), admissionValidator(t, now)
				for _, text := range textsNear(released.Pattern) {
					if errs := after(text); len(before(text)) == 0 && len(errs) > 0 {
						t.Fatalf("%s: the release accepted %q, which now gives %v", path, text, errs)
					}
				}
				return
			}
			// The hook runs a rule without CEL if it finds the pattern in it, as WithPatterns does.
			if found := schema.WithPatterns(now).Pattern; found != released.Pattern {
				t.Fatalf("%s: the rule's pattern is %q, want %q", path, found, released.Pattern)
			}
			message := now.XValidations[slices.IndexFunc(now.XValidations, func(r clusterv1.ValidationRule) bool { return r.Rule == asRule(released.Pattern) })].Message
			inHook, err := schema.NewValidator(now)
			must(t, err)
			before, atAdmission := admissionValidator(t, released), admissionValidator(t, now)
			for _, text := range textsNear(released.Pattern) {
				want := before(text)
				for place, got := range map[string]field.ErrorList{"admission": atAdmission(text), "the hook": inHook.Validate(t.Context(), text)} {
					explained := slices.ContainsFunc(got, func(err *field.Error) bool { return err.Detail == message })
					if (len(got) == 0) != (len(want) == 0) || len(want) > 0 && strings.Contains(want[0].Detail, "should match") && !explained {
						t.Fatalf("%s: %q gives %v in %s, and gave %v in the release", path, text, got, place, want)
					}
				}
			}
		})
	}
	if patterns == 0 {
		t.Error("the released schemas have no pattern")
	}
}

// Rules also have a budget at run time, which patterns did not. These are the values that cost the most.
func TestLargestValuesStayWithinTheBudgetAtAdmission(t *testing.T) {
	type object = map[string]any
	users := slices.Repeat([]object{{"name": "ops", "sshAuthorizedKeys": slices.Repeat([]string{strings.Repeat("k", 2048)}, 32)}}, 64)
	commands := slices.Repeat([]string{strings.Repeat("c", 8192)}, 64)
	options, sections := object{}, object{}
	for i := range 48 {
		options[strings.Repeat("o", i+1)] = strings.Repeat("v", 1024)
		sections[strings.Repeat("S", i%16+1)] = options
	}
	lists, repeated := object{}, object{}
	for i := range 8 {
		lists[strings.Repeat("o", i+1)] = slices.Repeat([]string{strings.Repeat("v", 1024)}, 32)
		repeated[strings.Repeat("S", i%4+1)] = lists
	}
	for name, value := range map[string]any{
		"users":     users,
		"nodeSetup": object{"preKubeadmCommands": commands, "postKubeadmCommands": commands},
		"openstack": object{"credentials": object{"secretName": "a"}, "cloudConfig": object{"sections": sections, "repeatedOptions": repeated}},
	} {
		var decoded any
		must(t, json.Unmarshal([]byte(hook.JSON(value)), &decoded))
		if errs := admissionValidator(t, offeredFields(t, name)[name])(decoded); len(errs) > 0 {
			t.Errorf("the largest %s is refused at %s: %s", name, errs[0].Field, errs[0].Detail)
		}
	}
}
