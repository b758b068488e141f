package pack

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/suggest"
)

// Each function here continues a message with what the author probably meant. Most authors come from inline patches,
// and for their habits the nearest name is no help.

// didYouMean gives the valid name that is nearest, if there is any.
func didYouMean(name string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", suggest.Nearest(name, valid))
}

// hintForTarget is for a path whose first step is no target.
func (p *Pack) hintForTarget(at fieldpath.Path) string {
	var names []string
	for _, t := range p.targets {
		names = append(names, t.Name)
	}
	switch first := at[0].Key; {
	case len(names) == 0:
		return "; add it to the pack's targets"
	case len(at) == 1 || first == "spec" || strings.Contains(first, "/"):
		return fmt.Sprintf("; write a target's name, then the fields below spec.template.spec with dots between them, as in %s.<field>", suggest.Nearest(first, names))
	default:
		return didYouMean(first, names)
	}
}

// hintForField is for an object at the path parent, which has no field of that name.
func hintForField(object *apiextensionsv1.JSONSchemaProps, parent fieldpath.Path, name string) string {
	if len(parent) == 0 && (name == "spec" || name == "metadata") {
		return "; a path starts below the template's spec.template.spec"
	}
	fields := slices.Sorted(maps.Keys(object.Properties))
	if !slices.ContainsFunc(fields, func(field string) bool { return strings.EqualFold(field, name) }) {
		var below []string
		for _, field := range fields {
			if _, found := object.Properties[field].Properties[name]; found {
				below = append(below, fieldpath.New(field, name).String())
			}
		}
		// A name that several objects have, such as id, says nothing about which one was meant.
		if len(below) == 1 {
			fields = below
		}
	}
	return didYouMean(name, fields)
}

// hintForKeyword is for an unknown field of a variable's schema, given by its path.
func hintForKeyword(field string) string {
	if field == "openAPIV3Schema" {
		return "; put its keywords directly under schema"
	}
	return didYouMean(field[strings.LastIndex(field, ".")+1:], keywords())
}
