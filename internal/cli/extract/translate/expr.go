// Package translate turns the Go templates of inline patches into the CEL of a pack's `when` and `value`.
//
// A Go template makes text, which Cluster API then reads as YAML. So the template is run with a marker in place of each
// value, once for each way through its branches, and the YAML of those runs is merged into one [Expr]. Only the templates
// that wrap values, join them with text and ask whether they are set are translated. Any other gives an error that says why.
package translate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/fieldpath"
)

// Expr is a value or a condition.
type Expr interface {
	// operands returns the expressions directly below this one.
	operands() []Expr
}

type (
	// literal is a JSON scalar. An object leaves out a field that is null.
	literal struct{ value any }
	// text joins its parts as a Go template prints them.
	text struct {
		parts []Expr
		// unquoted text is null when it is empty. If it is also ambiguous, YAML reads some values as numbers. If it
		// needsValues, YAML reads something else than the text where a value is empty, as in "node:" or "a ".
		unquoted, ambiguous, needsValues bool
	}
	object struct{ fields []field }
	field  struct{ key, value Expr }
	// list may hold loops and optionalItems, which stand for any number of items.
	list struct{ items []Expr }
	loop struct {
		over Ref
		name string
		item Expr
	}
	optionalItems struct {
		when  Expr
		items list
	}
	conditional struct{ when, then, otherwise Expr }
	// call is a method of CEL's, and its result is a string.
	call struct {
		receiver  Expr
		method    string
		arguments []string
	}

	isSet    struct{ Ref }
	nonEmpty struct{ Expr }
	equal    struct {
		Ref
		to literal
	}
	not   struct{ Expr }
	allOf []Expr
	anyOf []Expr
)

func (literal) operands() []Expr         { return nil }
func (Ref) operands() []Expr             { return nil }
func (e text) operands() []Expr          { return e.parts }
func (e list) operands() []Expr          { return e.items }
func (e loop) operands() []Expr          { return []Expr{e.over, e.item} }
func (e optionalItems) operands() []Expr { return []Expr{e.items, e.when} }
func (e conditional) operands() []Expr   { return []Expr{e.then, e.otherwise, e.when} }
func (e call) operands() []Expr          { return []Expr{e.receiver} }
func (e isSet) operands() []Expr         { return []Expr{e.Ref} }
func (e nonEmpty) operands() []Expr      { return []Expr{e.Expr} }
func (e equal) operands() []Expr         { return []Expr{e.Ref} }
func (e not) operands() []Expr           { return []Expr{e.Expr} }
func (e allOf) operands() []Expr         { return e }
func (e anyOf) operands() []Expr         { return e }

func (e object) operands() []Expr {
	var keys, values []Expr
	for _, f := range e.fields {
		keys = append(keys, f.key)
		values = append(values, f.value)
	}
	return append(values, keys...)
}

// Always is the condition of a patch that has no enabledIf.
var Always Expr = literal{true}

var never, null Expr = literal{false}, literal{}

// Equal reports whether two expressions are written alike.
func Equal(a, b Expr) bool { return reflect.DeepEqual(a, b) }

// ListOf returns the list of some items.
func ListOf(items ...Expr) Expr { return list{items} }

// Ref leads to a variable, a builtin, the item of a loop, or a field of one of those.
type Ref struct {
	// steps starts with CEL's name for the whole: vars, builtin, version or the loop's variable.
	steps []step
}

type step struct {
	name   string
	schema clusterv1.JSONSchemaProps
	// optional is true if the parent can be set without this field.
	optional bool
}

const varsName = "vars"

// Schema returns the schema of the value.
func (r Ref) Schema() clusterv1.JSONSchemaProps { return r.steps[len(r.steps)-1].schema }

// Name is the name that a pack gives the entry for this variable or field, such as network.tags.
func (r Ref) Name() string { return strings.TrimPrefix(r.key(), varsName+".") }

// Path leads to a variable or field from an object of all variables.
func (r Ref) Path() fieldpath.Path { return fieldpath.New(strings.Split(r.Name(), ".")...) }

func (r Ref) key() string {
	names := make([]string, len(r.steps))
	for i, s := range r.steps {
		names[i] = s.name
	}
	return strings.Join(names, ".")
}

func (r Ref) prefix(length int) Ref { return Ref{r.steps[:length:length]} }

func (r Ref) isVariable() bool { return r.steps[0].name == varsName && len(r.steps) > 1 }

func (r Ref) field(name string) (Ref, error) {
	parent := r.Schema()
	schema, declared := parent.Properties[name]
	if !declared && parent.AdditionalProperties != nil {
		return Ref{}, fmt.Errorf("reads one key of the map %s", r.Name())
	} else if !declared {
		return Ref{}, fmt.Errorf("reads %s, which no schema declares", strings.TrimPrefix(r.key()+"."+name, varsName+"."))
	}
	optional := schema.Default == nil && !slices.Contains(parent.Required, name)
	return Ref{append(slices.Clip(r.steps), step{name, schema, optional})}, nil
}

func walk(e Expr, visit func(Expr)) {
	visit(e)
	for _, operand := range e.operands() {
		walk(operand, visit)
	}
}

// Variables returns the variables and fields that some expressions read, each once and in the order of first use.
func Variables(expressions ...Expr) []Ref {
	var refs []Ref
	for _, e := range expressions {
		walk(e, func(e Expr) {
			if r, isRef := e.(Ref); isRef && r.isVariable() && !slices.ContainsFunc(refs, func(other Ref) bool { return other.key() == r.key() }) {
				refs = append(refs, r)
			}
		})
	}
	return refs
}

// Parent returns the object that holds a field, and false for a variable itself.
func (r Ref) Parent() (Ref, bool) { return r.prefix(len(r.steps) - 1), len(r.steps) > 2 }

// Leaf is a value within an object, or a whole value if its path is empty.
type Leaf struct {
	Path  []string
	Value Expr
}

// Leaves takes nested objects apart. An object whose keys are computed, or that has none, is a leaf.
func Leaves(e Expr) []Leaf {
	o, isObject := e.(object)
	if !isObject || len(o.fields) == 0 || !o.hasFixedKeys() {
		return []Leaf{{Value: e}}
	}
	var leaves []Leaf
	for _, f := range o.fields {
		for _, leaf := range Leaves(f.value) {
			leaves = append(leaves, Leaf{append([]string{f.name()}, leaf.Path...), leaf.Value})
		}
	}
	return leaves
}

func (e object) hasFixedKeys() bool {
	return !slices.ContainsFunc(e.fields, func(f field) bool { return f.name() == "" })
}

// name is empty if the key is computed.
func (f field) name() string {
	key, _ := f.key.(literal)
	name, _ := key.value.(string)
	return name
}

// Ambiguous returns the places where a template pastes text without quotes, so that YAML would make a number of a value
// such as 6443. In their paths, "0" stands for any item of a list.
func Ambiguous(e Expr) []Leaf {
	var found []Leaf
	add := func(below Expr, path ...string) {
		for _, leaf := range Ambiguous(below) {
			found = append(found, Leaf{slices.Concat(path, leaf.Path), leaf.Value})
		}
	}
	switch e := e.(type) {
	case text:
		if e.ambiguous {
			return []Leaf{{Value: e}}
		}
	case object:
		for _, f := range e.fields {
			key, _ := f.key.(conditional)
			add(f.value, f.name()+field{key: key.then}.name())
		}
	case list:
		for _, item := range e.items {
			if optional, isOptional := item.(optionalItems); isOptional {
				add(optional.items)
			} else {
				add(item, "0")
			}
		}
	case loop:
		// The items come from the list, so it is the list that has examples of them.
		for _, leaf := range Ambiguous(e.item) {
			found = append(found, Leaf{leaf.Path, list{[]Expr{e.over, leaf.Value}}})
		}
	case conditional:
		add(e.then)
		add(e.otherwise)
	}
	return found
}

// typeOf returns a schema's name for the type of a value, or "" if it is not known.
func typeOf(e Expr) string {
	switch e := e.(type) {
	case literal:
		return map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Int64: "integer"}[reflect.ValueOf(e.value).Kind()]
	case Ref:
		return e.Schema().Type
	case text, call:
		return "string"
	case conditional:
		if then := typeOf(e.then); then == typeOf(e.otherwise) {
			return then
		}
	case isSet, nonEmpty, equal, not, allOf, anyOf:
		return "boolean"
	}
	return ""
}
