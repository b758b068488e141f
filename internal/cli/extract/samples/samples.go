// Package samples makes up values for the schema of a ClusterClass's variable. The same schema always gives the same values.
package samples

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/internal/openapi"
)

// Schema is the schema of a variable, or of a part of one.
type Schema = clusterv1.JSONSchemaProps

// largeNumber is printed as 2e+06 by a Go template.
const largeNumber = 2_000_000

// Generator makes values.
type Generator struct {
	// Words has more strings to try, by the name of the variable or field.
	Words map[string][]string
}

// Of returns JSON values with the schema's shape. The valid ones come first, and the first is as full as the schema
// allows. They have each enum, each field set, unset and empty, and each limit. The others are just past a limit.
func (g Generator) Of(ctx context.Context, name string, schema Schema) (valid, invalid []any) {
	accepts := Validator(ctx, schema)
	seen := map[string]bool{}
	try := func(values []any) {
		for _, value := range values {
			key, _ := json.Marshal(value)
			switch {
			case seen[string(key)]:
			case accepts(value):
				valid = append(valid, value)
			default:
				invalid = append(invalid, value)
			}
			seen[string(key)] = true
		}
	}
	try(decode(schema.Example, schema.Default))
	for _, value := range schema.Enum {
		try(decode(&value))
	}
	given := len(valid)
	try(g.byType(ctx, name, schema))
	if schema.Type == "string" && !slices.ContainsFunc(valid, isFilled) {
		for _, text := range commonTexts {
			if accepts(text) {
				valid = append(valid, text)
			}
		}
	}
	// An author's own value is the likeliest to work, but the one of an object may leave out fields.
	if len(schema.Properties) > 0 {
		valid = slices.Concat(valid[given:], valid[:given])
	}
	if i := slices.IndexFunc(valid, isFilled); i > 0 {
		valid[0], valid[i] = valid[i], valid[0]
	}
	return valid, invalid
}

func isFilled(value any) bool { return !jsonvalue.IsZero(value) }

// Validator returns a function that says whether a schema accepts a value. A schema that cannot be compiled accepts all.
func Validator(ctx context.Context, schema Schema) func(value any) bool {
	props, err := openapi.FromVariable(schema)
	var compiled *openapi.Schema
	if err == nil {
		compiled, err = openapi.Compile(props, false)
	}
	return func(value any) bool { return err != nil || compiled.Accepts(ctx, runtime.DeepCopyJSONValue(value)) }
}

func decode(given ...*apiextensionsv1.JSON) []any {
	var values []any
	for _, raw := range given {
		if value := jsonvalue.FromRaw(raw); value != nil {
			values = append(values, value)
		}
	}
	return values
}

func (g Generator) byType(ctx context.Context, name string, schema Schema) []any {
	switch schema.Type {
	case "boolean":
		return []any{true, false}
	case "integer":
		return numbers(name, schema)
	case "number":
		return append(numbers(name, schema), 1.5)
	case "string":
		return g.texts(name, schema)
	case "array":
		return g.lists(ctx, name, schema)
	case "object":
		return g.objects(ctx, name, schema)
	}
	return []any{plainText(name, 0), int64(3), map[string]any{"key": plainText(name, 1)}, []any{plainText(name, 1)}}
}

// numbers start with one that depends on the name, so that two variables which are mixed up give different results.
func numbers(name string, schema Schema) []any {
	ordinary := int64(11 + crc32.ChecksumIEEE([]byte(name))%89)
	values := []any{min(max(ordinary, ptr.Deref(schema.Minimum, ordinary)), ptr.Deref(schema.Maximum, largeNumber)), int64(0), int64(largeNumber)}
	for _, limit := range []*int64{schema.Minimum, schema.Maximum} {
		// Cluster API would round a larger value, and so a pack refuses it.
		if limit != nil && !jsonvalue.MayBeRounded(float64(*limit)*2) {
			values = append(values, *limit-1, *limit, *limit+1)
		}
	}
	return values
}

func (g Generator) lists(ctx context.Context, name string, schema Schema) []any {
	valid, invalid := g.Of(ctx, name, ptr.Deref(schema.Items, Schema{}))
	filled := slices.DeleteFunc(slices.Clone(valid), jsonvalue.IsZero)
	values := []any{slices.Clone(filled[:min(len(filled), int(max(2, ptr.Deref(schema.MinItems, 0))))]), []any{}}
	if len(filled) == 0 {
		values = values[1:]
	}
	for _, item := range slices.Concat(valid, invalid) {
		values = append(values, []any{item})
	}
	return values
}

func (g Generator) objects(ctx context.Context, name string, schema Schema) []any {
	fields := maps.Clone(schema.Properties)
	if len(fields) == 0 && (schema.AdditionalProperties != nil || ptr.Deref(schema.XPreserveUnknownFields, false)) {
		values := ptr.Deref(schema.AdditionalProperties, Schema{Type: "string"})
		fields = map[string]Schema{plainText(name, 0): values, plainText(name, 1): values}
	}
	full := map[string]any{}
	least := map[string]any{}
	samples := map[string][]any{}
	names := slices.Sorted(maps.Keys(fields))
	for _, field := range names {
		valid, invalid := g.Of(ctx, field, fields[field])
		samples[field] = slices.Concat(valid, invalid)
		if len(valid) > 0 {
			full[field] = valid[0]
		}
		if len(valid) > 0 && slices.Contains(schema.Required, field) {
			least[field] = valid[0]
		}
	}
	// A field is tried beside all the others, unless a rule of the object forbids that.
	base := full
	if !Validator(ctx, schema)(full) {
		base = least
	}
	values := []any{full, least, map[string]any{}}
	for _, field := range names {
		values = append(values, with(full, field, nil), with(least, field, full[field]))
		for _, value := range samples[field] {
			values = append(values, with(base, field, value))
		}
	}
	return values
}

// with returns a copy of an object with one field replaced, or without it if the value is nil.
func with(object map[string]any, field string, value any) map[string]any {
	changed := maps.Clone(object)
	changed[field] = value
	if value == nil {
		delete(changed, field)
	}
	return changed
}
