package variables_test

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/handlers"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// The literals in this file are released. Add to them; never change one.

func TestReleasedNamesStay(t *testing.T) {
	if handlers.DiscoverVariablesName != "discover-variables" || handlers.GeneratePatchesName != "generate-patches" {
		t.Error("every ClusterClass names the handlers")
	}
	defaultSet := strings.Fields(`apiServer audit certificateRenewal controlPlaneImages controlPlaneMetrics encryptionAtRest kubeconfig kubelet node
		ntp oidc openstack podSecurity proxy registries trustedCAs users workloadSecrets`)
	if diff := cmp.Diff(defaultSet, slices.Sorted(slices.Values(offered(t, nil)))); diff != "" {
		t.Errorf("the default set may neither shrink nor grow:\n%s", diff)
	}
	definitions(t, settings{
		"variables": "default,-users,nodeSetup,extraArgs", "variablePrefix": "acme", "values.ntp": "{servers: [a]}", "locked": "ntp", "skipWorkerClasses": "a,b",
		"kubeconfigMetadataKeys": "a,b/*", "secretNames": "a,b*", "outputRevision": "2", "schemaRevision": "anything",
		"argoCDProjects": "a,b*", "overrides": "Merge", "fleetPacks": "", "packs": "", "pack": "{values: [{name: a, set: {ntp: {servers: [b]}}}]}",
	})
}

// After an upgrade, the controllers read what the last release left in each class's status.
func TestReleasedClassStatusIsUnderstood(t *testing.T) {
	var class clusterv1.ClusterClass
	must(t, yaml.UnmarshalStrict([]byte(`
status:
  variables:
  - name: acmeKubeconfig
    definitions:
    - from: capivara
      schema:
        openAPIV3Schema:
          x-metadata:
            annotations:
              capivara.dev/variable: kubeconfig
              capivara.dev/value: '{"metadata":{"labels":{"team":"fleet"}}}'
              capivara.dev/locked: "true"
              capivara.dev/secret-names: a,b*
              capivara.dev/kubeconfig-metadata-keys: env`), &class))
	values := variables.ResolveCluster(&class, clusterWith(nil))
	locked := variables.ResolveCluster(&class, clusterWith(hook.Values{"acmeKubeconfig": "{}"})).Kubeconfig.Err != nil
	if kubeconfig := values.Kubeconfig.Value; kubeconfig == nil || kubeconfig.Metadata.Labels["team"] != "fleet" || !locked ||
		values.CheckSecretName("c") == nil || values.CheckSecretName("bc") != nil || values.AllowsKubeconfigKey("other") {
		t.Errorf("the status was read as %+v, locked: %v", values, locked)
	}
}

// releasedVariable is what a Cluster's author depends on.
type releasedVariable struct {
	Scope  variables.Scope           `json:"scope"`
	Schema clusterv1.JSONSchemaProps `json:"schema"`
}

// advertised returns a variable as a class with no limits gets it, without its prose.
func advertised(t *testing.T, name string) releasedVariable {
	t.Helper()
	variable, err := variables.Lookup(name)
	must(t, err)
	schema := definitions(t, settings{"variables": name})[0].Schema.OpenAPIV3Schema
	return releasedVariable{Scope: variable.Scope, Schema: withoutProse(*schema.DeepCopy())}
}

func withoutProse(s clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	s.Description, s.XMetadata = "", clusterv1.VariableSchemaMetadata{}
	for i, rule := range s.XValidations {
		s.XValidations[i] = clusterv1.ValidationRule{Rule: rule.Rule}
	}
	for name, property := range s.Properties {
		s.Properties[name] = withoutProse(property)
	}
	for _, item := range []*clusterv1.JSONSchemaProps{s.Items, s.AdditionalProperties} {
		if item != nil {
			*item = withoutProse(*item)
		}
	}
	return s
}

func TestReleasedSchemasAreNotNarrowed(t *testing.T) {
	const folder = "testdata/frozen/schemas/"
	for _, v := range variables.Catalogue() {
		frozenFile(t, folder+v.Name+".yaml", func() string {
			text, err := yaml.Marshal(advertised(t, v.Name))
			must(t, err)
			return string(text)
		})
	}
	files, err := os.ReadDir(folder)
	must(t, err)
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".yaml")
		var released releasedVariable
		must(t, yaml.UnmarshalStrict([]byte(frozenFile(t, folder+file.Name(), nil)), &released))
		now := advertised(t, name)
		if narrowed := narrowings(name, released.Schema, now.Schema); len(narrowed) > 0 || now.Scope != released.Scope {
			t.Errorf("stored values of %s (scope %s, now %s) could be refused:\n%s", name, released.Scope, now.Scope, strings.Join(narrowed, "\n"))
		}
	}
}

// widenedRules holds the rules that have replaced a released rule or pattern, and that accept all that it did.
var widenedRules = map[string]string{
	"users[].sudo":                asRule(`^[^\x00-\x08\x0a-\x1f\x7f]+[\x0a\x0d]*$`),
	"users[].sshAuthorizedKeys[]": asRule(`^[^\x00-\x08\x0a-\x1f\x7f]+[\x0a\x0d]*$`),
	// A threshold's exponent may now have four digits. With many more, admission never ended.
	"kubelet.evictionHard[]":          thresholdRule,
	"kubelet.evictionSoft[]":          thresholdRule,
	"kubelet.reservedMemory[].limits": `self.all(k, k.matches('^(memory|hugepages-[0-9]+[KMG]i)$') && self[k].matches('[1-9]'))`,
	"node.sysctls":                    `self.all(k, k.matches('^-?[a-z][a-z0-9_]*[./][]*?[A-Za-z0-9_./-]{1,200}$'))`,
}

const thresholdRule = `self.matches('^(100|[0-9]{1,2}([.][0-9]+)?)%$') || !self.matches('[eE][-+]?0*[1-9][0-9]{4}') && isQuantity(self) && quantity(self).isGreaterThan(quantity('0'))`

// narrowings lists where a value of the released schema might not fit the current one. A changed pattern or rule counts,
// since no test can tell that it is wider. A new rule does not count if it is the released pattern, written as a rule, if
// it is one of widenedRules, or if every released value meets it at a glance.
func narrowings(path string, released, now clusterv1.JSONSchemaProps) []string {
	lowered := func(was, is *int64) bool { return is != nil && (was == nil || *is < *was) }
	raised := func(was, is *int64) bool { return is != nil && (was == nil || *is > *was) }
	allowedRules := released.XValidations
	if rule, isWidened := widenedRules[path]; isWidened {
		allowedRules = append(slices.Clip(allowedRules), clusterv1.ValidationRule{Rule: rule})
	}
	if released.Pattern != "" {
		allowedRules = append(slices.Clip(allowedRules), clusterv1.ValidationRule{Rule: asRule(released.Pattern)})
	}
	for _, rule := range now.XValidations {
		if metByReleasedValues(rule.Rule, released) {
			allowedRules = append(slices.Clip(allowedRules), rule)
		}
	}
	var found []string
	for what, narrowed := range map[string]bool{
		"type":    now.Type != released.Type || now.Format != released.Format || !reflect.DeepEqual(now.XPreserveUnknownFields, released.XPreserveUnknownFields),
		"pattern": now.Pattern != "" && now.Pattern != released.Pattern,
		"upper limit": lowered(released.Maximum, now.Maximum) || lowered(released.MaxLength, now.MaxLength) ||
			lowered(released.MaxItems, now.MaxItems) || lowered(released.MaxProperties, now.MaxProperties),
		"lower limit": raised(released.Minimum, now.Minimum) || raised(released.MinLength, now.MinLength) ||
			raised(released.MinItems, now.MinItems) || raised(released.MinProperties, now.MinProperties),
		"required fields": !isSubset(now.Required, released.Required),
		"rules":           !isSubset(now.XValidations, allowedRules),
		"choices":         now.Enum != nil && (released.Enum == nil || !isSubset(released.Enum, now.Enum)),
		"other keywords":  now.Default != nil || now.Not != nil || now.AllOf != nil || now.AnyOf != nil || now.OneOf != nil || now.UniqueItems != nil,
	} {
		if narrowed {
			found = append(found, path+": "+what)
		}
	}
	for name, property := range released.Properties {
		found = append(found, narrowings(path+"."+name, property, now.Properties[name])...)
	}
	for _, pair := range [][2]*clusterv1.JSONSchemaProps{{released.Items, now.Items}, {released.AdditionalProperties, now.AdditionalProperties}} {
		if pair[0] != nil {
			found = append(found, narrowings(path+"[]", *pair[0], ptr.Deref(pair[1], clusterv1.JSONSchemaProps{}))...)
		}
	}
	return found
}

// A conditional would bind more weakly than the first ||, so the rule may have none.
var (
	ruleAboutOneField = regexp.MustCompile(`^!has\(self\.(\w+)\) \|\| (?:[^?]|\.\?)*$`)
	ruleForEither     = regexp.MustCompile(`^has\(self\.\w+\) \|\| has\(self\.(\w+)\)$`)
)

// metByReleasedValues recognises a rule that is true unless a new field is set, and one that a required field makes true.
// A value that stays as it was stored also meets the rule that forbids a change.
func metByReleasedValues(rule string, released clusterv1.JSONSchemaProps) bool {
	if rule == "self == oldSelf" || strings.HasPrefix(rule, "self == oldSelf || ") {
		return true
	}
	if match := ruleAboutOneField.FindStringSubmatch(rule); match != nil {
		_, isReleased := released.Properties[match[1]]
		return !isReleased && len(released.Properties) > 0
	}
	match := ruleForEither.FindStringSubmatch(rule)
	return match != nil && slices.Contains(released.Required, match[1])
}

func TestOnlyRulesThatNoReleasedValueBreaksMayBeAdded(t *testing.T) {
	taint := *releasedSchema(t, "node").Properties["taints"].Items
	for rule, want := range map[string]bool{
		"!has(self.added) || self.?value.orValue('') != ''": true,
		"has(self.added) || has(self.key)":                  true,
		"!has(self.value) || has(self.added)":               false,
		"!has(self.added) || true ? false : true":           false,
		"has(self.added) || has(self.value)":                false,
	} {
		if got := metByReleasedValues(rule, taint); got != want {
			t.Errorf("%s: got %v", rule, got)
		}
	}
}

// asRule writes a pattern in CEL. A backslash is doubled, except in \xNN, which means the same to CEL and to the pattern.
func asRule(pattern string) string {
	return "self.matches('" + strings.NewReplacer(`\x`, `\x`, `\`, `\\`).Replace(pattern) + "')"
}

func releasedSchema(t *testing.T, name string) clusterv1.JSONSchemaProps {
	t.Helper()
	var released releasedVariable
	must(t, yaml.UnmarshalStrict([]byte(frozenFile(t, "testdata/frozen/schemas/"+name+".yaml", nil)), &released))
	return released.Schema
}

func isSubset[T any](part, whole []T) bool {
	return !slices.ContainsFunc(part, func(item T) bool {
		return !slices.ContainsFunc(whole, func(other T) bool { return reflect.DeepEqual(item, other) })
	})
}

func TestEachKindOfNarrowingIsNoticed(t *testing.T) {
	released, text := releasedSchema(t, "node"), hook.JSON(advertised(t, "node").Schema)
	for _, tc := range []struct{ old, replacement, want string }{
		{`"sysctls":`, `"renamed":`, "node.sysctls: type"},
		{`"maxItems":32`, `"maxItems":31`, "node.taints: upper limit"},
		{`"maxItems":32`, `"maxItems":32,"minItems":1`, "node.taints: lower limit"},
		{`"PreferNoSchedule",`, ``, "node.taints[].effect: choices"},
		{`"required":["effect",`, `"required":["value","effect",`, "node.taints[]: required fields"},
		{`[ -~]*`, `[!-~]*`, "node.sysctls[]: rules"},
		{`[ -~]*[!-~])?$')`, `[ -~]*[!-~])?$') && self != 'a'`, "node.sysctls[]: rules"},
		{`"maxLength":256`, `"maxLength":256,"pattern":"^[!-~]+$"`, "node.sysctls[]: pattern"},
		{`{1,200}`, `{1,100}`, "node.sysctls: rules"},
		{`"maxItems":32`, `"maxItems":33`, ""},
		{`"sysctls":`, `"added":{"type":"string"},"sysctls":`, ""},
	} {
		var changed clusterv1.JSONSchemaProps
		must(t, json.Unmarshal([]byte(strings.Replace(text, tc.old, tc.replacement, 1)), &changed))
		got := narrowings("node", released, changed)
		if !strings.Contains(text, tc.old) || (tc.want == "") != (got == nil) || got != nil && !slices.Contains(got, tc.want) {
			t.Errorf("%s to %s gave %v, want %q", tc.old, tc.replacement, got, tc.want)
		}
	}
}
