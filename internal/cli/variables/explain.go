// Package variables is `capivara variables`. It describes variables and their fields, as `kubectl explain` does a resource's.
package variables

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables"
)

// Field is a variable, or a field at any depth in one.
type Field struct {
	Variable variables.Variable
	// Path holds the field names from the variable down to the field. It has no list indexes or map keys.
	Path     []string
	Schema   clusterv1.JSONSchemaProps
	Required bool
}

// Name is the field's name on the command line.
func (f Field) Name() string {
	return strings.Join(slices.Concat([]string{f.Variable.Name}, f.Path), ".")
}

// subscript lets a path be pasted from an error message, as in users[0].name.
var subscript = regexp.MustCompile(`\[[^\]]*\]`)

// Variables are the variables to explain: the built-in ones, or those that one class offers.
type Variables []variables.Variable

// BuiltIn returns the built-in variables.
func BuiltIn() Variables { return variables.Catalogue() }

// ScopeClass is the scope of a variable in a class's own spec.variables.
const ScopeClass variables.Scope = "Class"

// classVariable describes a variable of a class's own.
func classVariable(own clusterv1.ClusterClassVariable) variables.Variable {
	schema := own.Schema.OpenAPIV3Schema
	return variables.Variable{
		Name: own.Name, Scope: ScopeClass, Schema: schema, Required: ptr.Deref(own.Required, false), Summary: Field{Schema: schema}.Summary(),
		Rollout: "That depends on the class's patches. `capivara plan` says what a change rolls.",
	}
}

// Find looks up NAME or NAME.FIELD. Its error names the nearest one that exists.
func (all Variables) Find(name string) (Field, error) {
	steps := strings.Split(strings.TrimSuffix(subscript.ReplaceAllString(name, ""), "."), ".")
	var names []string
	for _, variable := range all {
		names = append(names, variable.Name)
	}
	i := slices.Index(names, steps[0])
	if len(all) == 0 {
		return Field{}, errors.New("the class offers no variables")
	} else if i < 0 {
		return Field{}, fmt.Errorf("there is no variable %q; did you mean %q?", steps[0], suggest.Nearest(steps[0], names))
	}
	field := all.Fields()[i]
	for _, step := range steps[1:] {
		names := slices.Collect(maps.Keys(element(field.Schema).Properties))
		if len(names) == 0 {
			return Field{}, fmt.Errorf("%s has no fields to explain: its type is %s", field.Name(), variables.TypeName(field.Schema))
		}
		if !slices.Contains(names, step) {
			return Field{}, fmt.Errorf("%s has no field %q; did you mean %q?", field.Name(), step, field.child(suggest.Nearest(step, names)).Name())
		}
		field = field.child(step)
	}
	return field, nil
}

// element returns the schema of what a list or a map holds, and any other schema as it is.
func element(schema clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	switch {
	case schema.Items != nil:
		return element(*schema.Items)
	case schema.AdditionalProperties != nil:
		return element(*schema.AdditionalProperties)
	}
	return schema
}

func (f Field) child(name string) Field {
	parent := element(f.Schema)
	return Field{
		Variable: f.Variable, Path: slices.Concat(f.Path, []string{name}),
		Schema: parent.Properties[name], Required: slices.Contains(parent.Required, name),
	}
}

func (f Field) children() []Field {
	var children []Field
	for _, name := range slices.Sorted(maps.Keys(element(f.Schema).Properties)) {
		children = append(children, f.child(name))
	}
	return children
}

// Fields returns each variable as a whole.
func (all Variables) Fields() []Field {
	var fields []Field
	for _, variable := range all {
		fields = append(fields, Field{Variable: variable, Schema: variable.Schema, Required: variable.Required})
	}
	return fields
}

// Complete returns the variables, or after a dot the fields, whose names begin with what has been typed.
func (all Variables) Complete(typed string) []Field {
	candidates := all.Fields()
	if dot := strings.LastIndex(typed, "."); dot >= 0 {
		parent, err := all.Find(typed[:dot])
		if err != nil {
			return nil
		}
		candidates = parent.children()
	}
	return slices.DeleteFunc(candidates, func(field Field) bool { return !strings.HasPrefix(field.Name(), typed) })
}

// Summary is the first sentence of the description.
func (f Field) Summary() string {
	first, _, _ := strings.Cut(strings.Join(strings.Fields(f.Schema.Description), " "), ". ")
	if first == "" {
		return ""
	}
	return strings.TrimSuffix(first, ".") + "."
}

// Document is a variable or a field for programs, as `-o json` and `-o yaml` print it.
type Document struct {
	Name   string                   `json:"name"`
	Scope  variables.Scope          `json:"scope"`
	OptIn  bool                     `json:"optIn"`
	Schema clusterv1.VariableSchema `json:"schema"`
	// These are set only for the variables of a class.
	Pack     string `json:"pack,omitempty"`
	Required bool   `json:"required,omitempty"`
	Locked   bool   `json:"locked,omitempty"`
}

// Document puts the schema under schema.openAPIV3Schema, as a ClusterClass does.
func (f Field) Document() Document {
	return Document{
		Name: f.Name(), Scope: f.Variable.Scope, OptIn: f.Variable.OptIn, Schema: clusterv1.VariableSchema{OpenAPIV3Schema: f.Schema},
		Pack: f.Variable.Pack, Required: f.Variable.Required && len(f.Path) == 0, Locked: f.Variable.Locked,
	}
}
