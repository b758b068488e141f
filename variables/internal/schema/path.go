package schema

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Path leads from a variable's root to a field, in its schema and in its values alike.
type Path []string

// EachItem is the step of a Path that goes into a list.
const EachItem = "[]"

// Tagged returns the paths of the fields that have the struct tag `capivara:"<tag>"`.
func Tagged(goType reflect.Type, tag string) []Path {
	var paths []Path
	var walk func(reflect.Type, Path)
	walk = func(t reflect.Type, path Path) {
		switch t.Kind() {
		case reflect.Pointer:
			walk(t.Elem(), path)
		case reflect.Slice:
			walk(t.Elem(), slices.Concat(path, Path{EachItem}))
		case reflect.Struct:
			for f := range t.Fields() {
				below := path
				if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
					below = slices.Concat(path, Path{name})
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

// Parent returns the path without its last step.
func (p Path) Parent() Path { return p[:len(p)-1] }

// In returns the part of a schema at the path.
func (p Path) In(props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	switch {
	case len(p) == 0:
		return props
	case p[0] == EachItem:
		return p[1:].In(*props.Items)
	}
	return p[1:].In(props.Properties[p[0]])
}

// WithRule returns the schema with one more rule at the path. It copies only the parents, and shares the rest.
func (p Path) WithRule(props clusterv1.JSONSchemaProps, rule clusterv1.ValidationRule) clusterv1.JSONSchemaProps {
	switch {
	case len(p) == 0:
		props.XValidations = append(slices.Clip(props.XValidations), rule)
	case p[0] == EachItem:
		props.Items = new(p[1:].WithRule(*props.Items, rule))
	default:
		props.Properties = maps.Clone(props.Properties)
		props.Properties[p[0]] = p[1:].WithRule(props.Properties[p[0]], rule)
	}
	return props
}

// Visit calls visit for everything that a decoded JSON value holds at the path.
func (p Path) Visit(value any, at *field.Path, visit func(value any, at *field.Path)) {
	switch {
	case value == nil:
	case len(p) == 0:
		visit(value, at)
	case p[0] == EachItem:
		items, _ := value.([]any)
		for i, item := range items {
			p[1:].Visit(item, at.Index(i), visit)
		}
	default:
		object, _ := value.(map[string]any)
		p[1:].Visit(object[p[0]], at.Child(p[0]), visit)
	}
}
