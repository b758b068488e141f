package schema

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/fieldpath"
)

// Tagged returns the paths of the fields that have the struct tag `capivara:"<tag>"`.
func Tagged(goType reflect.Type, tag string) []fieldpath.Path {
	var paths []fieldpath.Path
	var walk func(reflect.Type, fieldpath.Path)
	walk = func(t reflect.Type, path fieldpath.Path) {
		switch t.Kind() {
		case reflect.Pointer:
			walk(t.Elem(), path)
		case reflect.Slice:
			walk(t.Elem(), path.Join(fieldpath.Path{fieldpath.EachItem}))
		case reflect.Struct:
			for f := range t.Fields() {
				below := path
				if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
					below = path.Child(name)
				}
				if f.Tag.Get("capivara") == tag {
					paths = append(paths, below)
				}
				walk(f.Type, below)
			}
		default:
		}
	}
	walk(goType, nil)
	return paths
}

// At returns the schema of the field at a path of keys. Where there is none, the result has no type.
func At(props clusterv1.JSONSchemaProps, path fieldpath.Path) clusterv1.JSONSchemaProps {
	for _, step := range path {
		props = ptr.Deref(props.AdditionalProperties, props.Properties[step.Key])
	}
	return props
}

// WithRule returns the schema with one more rule at a path of keys. It copies only the parents, and shares the rest.
func WithRule(props clusterv1.JSONSchemaProps, path fieldpath.Path, rule clusterv1.ValidationRule) clusterv1.JSONSchemaProps {
	if len(path) == 0 {
		props.XValidations = append(slices.Clip(props.XValidations), rule)
		return props
	}
	props.Properties = maps.Clone(props.Properties)
	props.Properties[path[0].Key] = WithRule(props.Properties[path[0].Key], path[1:], rule)
	return props
}
