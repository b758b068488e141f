package pack_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/openapi"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/variables"
)

var seed = flag.Uint64("seed", 1, "the seed of the values that TestEveryFieldOfEveryProvider tries")

type crdProps = apiextensionsv1.JSONSchemaProps

// providerField is a field below a template's spec.template.spec.
type providerField struct {
	path   string
	schema crdProps
}

// Each field of each template, and each that only its object has, becomes a variable. Cluster API must accept its schema,
// also when it is locked. Then random values go to Cluster API's admission and to the API server's validators of the CRD.
func TestEveryFieldOfEveryProvider(t *testing.T) {
	crds := hook.ReadCRDs(testprogram.CRDFiles(t)...)
	var compared sync.Map
	for _, crd := range crds {
		if !strings.HasSuffix(crd.Spec.Names.Kind, clusterv1.TemplateSuffix) {
			continue
		}
		for _, version := range crd.Spec.Versions {
			if !version.Served {
				continue
			}
			t.Run(crd.Spec.Names.Kind+"/"+version.Name, func(t *testing.T) {
				t.Parallel()
				target := v1alpha1.Target{Name: "t", APIVersion: crd.Spec.Group + "/" + version.Name, Kind: crd.Spec.Names.Kind}
				fields := fieldsOf("t", version.Schema.OpenAPIV3Schema.Properties["spec"].Properties["template"].Properties["spec"])
				for _, f := range fieldsOf("t", objectSpec(crds, target)) {
					if !slices.ContainsFunc(fields, func(other providerField) bool { return other.path == f.path }) {
						fields = append(fields, f)
					}
				}
				fields = slices.DeleteFunc(fields, func(f providerField) bool { return isRefusedAsIgnored(t, target, f) })
				var total verdicts
				for batch := range slices.Chunk(fields, 16) {
					discovered := discoverFields(t, crds, target, batch)
					for i, f := range batch {
						// Kinds and versions share most of their fields, and one comparison serves for all that have its two schemas.
						compare := sync.OnceValue(func() verdicts { return compareVerdicts(t, f, discovered[i]) })
						first, _ := compared.LoadOrStore(hook.JSON(f.schema)+schemaKey(discovered[i]), compare)
						found := first.(func() verdicts)()
						total = verdicts{total.accepted + found.accepted, total.refused + found.refused, total.missed + found.missed}
					}
				}
				t.Logf("%d fields; %d values accepted by both, %d refused by both, %d refused by the provider alone", len(fields), total.accepted, total.refused, total.missed)
				if total.accepted == 0 || total.refused == 0 {
					t.Error("the values do not cover both verdicts")
				}
			})
		}
	}
}

func fieldsOf(path string, s crdProps) []providerField {
	fields := []providerField{{path, s}}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		fields = append(fields, fieldsOf(fmt.Sprintf("%s[%q]", path, name), s.Properties[name])...)
	}
	if s.Items != nil {
		fields = append(fields, fieldsOf(path+"[0]", *s.Items.Schema)...)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		fields = append(fields, fieldsOf(path+`["a.b/c"]`, *s.AdditionalProperties.Schema)...)
	}
	return fields
}

func objectSpec(crds []*apiextensionsv1.CustomResourceDefinition, target v1alpha1.Target) crdProps {
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			if crd.Spec.Names.Kind+clusterv1.TemplateSuffix == target.Kind && crd.Spec.Group+"/"+version.Name == target.APIVersion {
				return version.Schema.OpenAPIV3Schema.Properties["spec"]
			}
		}
	}
	return crdProps{}
}

// isRefusedAsIgnored is true for a control plane's fields that Cluster API takes from the topology.
func isRefusedAsIgnored(t *testing.T, target v1alpha1.Target, f providerField) bool {
	spec := v1alpha1.VariablePackSpec{Targets: []v1alpha1.Target{target}, Variables: []v1alpha1.Variable{{Name: "v", Sets: []string{f.path}}}}
	if !strings.HasSuffix(target.Kind, "ControlPlaneTemplate") {
		return false
	}
	_, err := (*variables.Packs)(nil).ForPatches(t.Context(), settings{"pack": hook.JSON(spec)})
	if err != nil {
		expectError(t, err, "Cluster API takes that field from the Cluster's topology")
	}
	return err != nil
}

func discoverFields(t *testing.T, crds []*apiextensionsv1.CustomResourceDefinition, target v1alpha1.Target, fields []providerField) []clusterv1.ClusterClassVariable {
	installed := &hook.Installed{}
	for _, crd := range crds {
		installed.AddCRD(crd)
	}
	spec := v1alpha1.VariablePackSpec{Targets: []v1alpha1.Target{target}}
	var names []string
	for i, f := range fields {
		names = append(names, fmt.Sprint("v", i))
		spec.Variables = append(spec.Variables, v1alpha1.Variable{Name: names[i], Sets: []string{f.path}})
	}
	installed.AddPack("all", hook.JSON(spec))
	c := hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"packs": "all", "variables": "none", "locked": strings.Join(names, ",")}}
	mustDiscover(t, c)
	delete(c.Settings, "locked")
	return mustDiscover(t, c)
}

// verdicts counts the values that admission and the provider both accept, both refuse, and that only the provider refuses.
type verdicts struct{ accepted, refused, missed int }

func compareVerdicts(t *testing.T, f providerField, variable clusterv1.ClusterClassVariable) (count verdicts) {
	// The values must not depend on which kind comes first.
	random := rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(hook.JSON(f.schema))))))
	advertised := hook.JSON(variable.Schema)
	if hasDefault(variable.Schema.OpenAPIV3Schema) || strings.Contains(advertised, "oldSelf") {
		t.Errorf("%s has a default or a rule on oldSelf: %s", f.path, advertised)
	}
	provider, err := openapi.Compile(&crdProps{Type: "object", Properties: map[string]crdProps{"v": f.schema}}, false)
	if err != nil {
		t.Fatal(err)
	}
	for range 3 {
		value := hook.JSON(randomValue(random, f.schema))
		byKeywords, byRules := providersErrors(t, provider, value)
		_, err := admit(t, []clusterv1.ClusterClassVariable{variable}, hook.Values{variable.Name: value})
		switch {
		case len(byKeywords)+len(byRules) == 0 && err == nil:
			count.accepted++
		case len(byKeywords)+len(byRules) == 0:
			t.Errorf("%s: the provider accepts %s, and admission says %v", f.path, value, err)
		case err != nil:
			count.refused++
		// The docs say that a rule which Cluster API cannot express is left to the provider.
		case len(byKeywords) == 0 && !strings.Contains(advertised, hook.JSON(byRules[0].Detail)):
			count.missed++
			t.Logf("%s: only the provider says %v", f.path, byRules[0].ErrorBody())
		default:
			t.Errorf("%s: admission accepts %s, and the provider says %v %v", f.path, value, byKeywords, byRules)
		}
	}
	return count
}

func providersErrors(t *testing.T, provider *openapi.Schema, value string) (byKeywords, byRules field.ErrorList) {
	var object map[string]any
	if err := utiljson.Unmarshal([]byte(`{"v":`+value+`}`), &object); err != nil {
		t.Fatal(err)
	}
	defaulting.Default(object, provider.Structural)
	if byKeywords = validation.ValidateCustomResource(nil, object, provider.OpenAPI); len(byKeywords) > 0 {
		return byKeywords, nil
	}
	byRules, _ = provider.Rules().Validate(t.Context(), nil, provider.Structural, runtime.DeepCopyJSON(object), nil, celconfig.RuntimeCELCostBudget)
	for _, duplicate := range listtype.ValidateListSetsAndMaps(nil, provider.Structural, object) {
		duplicate.Detail = "two items have the same key"
		byRules = append(byRules, duplicate)
	}
	return nil, byRules
}

func hasDefault(s clusterv1.JSONSchemaProps) bool {
	return s.Default != nil || slices.ContainsFunc(slices.Collect(maps.Values(s.Properties)), hasDefault) ||
		s.Items != nil && hasDefault(*s.Items) || s.AdditionalProperties != nil && hasDefault(*s.AdditionalProperties)
}

// randomValue mostly follows the schema's shape, and stays near its limits.
func randomValue(random *rand.Rand, s crdProps) any {
	pick := func(choices ...any) any { return choices[random.IntN(len(choices))] }
	switch {
	case random.IntN(25) == 0:
		return pick("text", 1, true)
	case len(s.Enum) > 0 && random.IntN(5) > 0:
		return json.RawMessage(s.Enum[random.IntN(len(s.Enum))].Raw)
	case s.Type == "object":
		object := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			if slices.Contains(s.Required, name) && random.IntN(10) > 0 || random.IntN(len(s.Properties)+1) < 2 {
				object[name] = randomValue(random, s.Properties[name])
			}
		}
		if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
			object["key"] = randomValue(random, *s.AdditionalProperties.Schema)
		}
		return object
	case s.Type == "array":
		list := []any{}
		for range random.IntN(3) {
			list = append(list, randomValue(random, *s.Items.Schema))
		}
		return list
	case s.Type == "integer" || s.Type == "number":
		low, high := int32(max(ptr.Deref(s.Minimum, 0), -1e9)), int32(min(ptr.Deref(s.Maximum, 100), 1e9))
		return pick(low, low, high, high, low-1, high+1)
	case s.Type == "boolean":
		return pick(true, false)
	}
	return pick("a", "a", "name-1", "", "Not A Name", "10.0.0.0/8", "4Gi", "0a1b2c3d-0a1b-4a1b-8a1b-0a1b2c3d4e5f", strings.Repeat("a", int(min(ptr.Deref(s.MaxLength, 0), 1000))+1))
}
