package variables

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/value"
)

// entry is a variable in the catalogue: all that follows from its Go type.
type entry struct {
	name  string
	scope Scope
	about value.About

	// Schemas are read and compiled on first use, so that a command pays only for the variables it meets.
	schema    func() clusterv1.JSONSchemaProps
	validator func() (*schema.Validator, error)
	// secretNames and secretKeys lead to the fields that name a Secret, and a key in it.
	secretNames, secretKeys []schema.Path

	// decode returns a pointer to the variable's type.
	decode func(raw []byte) (any, error)
	// declare is nil in the cluster scope.
	declare func(typed any, node *kubeadm.Node)
}

// validating is a value with rules that no schema can state. The paths of its errors are relative to the value.
type validating interface{ Validate() field.ErrorList }

// partlyControlPlane is a node variable with fields that only a control plane can take.
type partlyControlPlane interface {
	// ControlPlaneFields names those that are set.
	ControlPlaneFields() []string
}

func onNodes[T interface{ Declare(*kubeadm.Node) }](name string, about value.About) *entry {
	e := newEntry[T](name, ScopeNode, about)
	e.declare = func(typed any, node *kubeadm.Node) { (*typed.(*T)).Declare(node) }
	return e
}

func onControlPlane[T interface{ Declare(*kubeadm.ControlPlane) }](name string, about value.About) *entry {
	e := newEntry[T](name, ScopeControlPlane, about)
	e.declare = func(typed any, node *kubeadm.Node) { (*typed.(*T)).Declare(node.ControlPlane()) }
	return e
}

func onCluster[T any](name string, about value.About) *entry {
	return newEntry[T](name, ScopeCluster, about)
}

func newEntry[T any](name string, scope Scope, about value.About) *entry {
	goType := reflect.TypeFor[T]()
	e := &entry{
		name: name, scope: scope, about: about,
		secretNames: schema.Tagged(goType, "secretName"),
		secretKeys:  schema.Tagged(goType, "secretKey"),
		decode: func(raw []byte) (any, error) {
			typed := new(T)
			return typed, json.Unmarshal(raw, typed)
		},
	}
	e.schema = sync.OnceValue(func() clusterv1.JSONSchemaProps {
		props := schema.Of(goType)
		// A doc comment starts with the Go type's name, which means nothing to users.
		props.Description = capitalised(strings.TrimPrefix(props.Description, goType.Name()+" "))
		return props
	})
	e.validator = sync.OnceValues(func() (*schema.Validator, error) { return schema.NewValidator(e.schema()) })
	return e
}

func capitalised(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

// checkedValue is a value that has passed its variable's schema and rules.
type checkedValue struct {
	*entry
	// origin has the name that the user wrote.
	origin kubeadm.Origin
	// fromSettings is true for a values.<name>.
	fromSettings bool
	// json is the value as given, plain that decoded, and typed a pointer to the variable's type.
	json         string
	plain, typed any
	// empty values patch nothing, which is how a Cluster or a pool opts out.
	empty bool
}

// check validates a value in JSON. label is the name to use in messages.
func (e *entry) check(label string, raw []byte) (*checkedValue, []kubeadm.Problem) {
	v := &checkedValue{entry: e, json: string(raw), origin: kubeadm.Origin{Variable: e.name, Label: label}}
	if err := utiljson.Unmarshal(raw, &v.plain); err != nil || v.plain == nil {
		return nil, v.problem("has no value in JSON; give it one, or remove it")
	}
	validator, err := e.validator()
	if err != nil {
		return nil, v.problem("has a schema that does not compile, which is a bug in Capivara: " + err.Error())
	}
	if errs := validator.Validate(v.plain); len(errs) > 0 {
		return nil, v.problems(errs)
	}
	if v.typed, err = e.decode(raw); err != nil {
		return nil, v.problem("holds a number that is not written as a whole number; remove its fraction or exponent")
	}
	if typed, ok := v.typed.(validating); ok {
		if errs := typed.Validate(); len(errs) > 0 {
			return nil, v.problems(errs)
		}
	}
	v.empty = isEmpty(v.plain)
	return v, nil
}

func isEmpty(plain any) bool {
	switch plain := plain.(type) {
	case []any:
		return len(plain) == 0
	case map[string]any:
		for _, child := range plain {
			if !isEmpty(child) {
				return false
			}
		}
		return true
	}
	return false
}

func (v *checkedValue) problem(detail string) []kubeadm.Problem {
	return []kubeadm.Problem{{Origin: v.origin, Detail: detail}}
}

// problems converts errors whose paths are relative to the value. It leaves out the bad values, which may be secret.
func (v *checkedValue) problems(errs field.ErrorList) []kubeadm.Problem {
	problems := make([]kubeadm.Problem, len(errs))
	for i, err := range errs {
		problems[i] = kubeadm.Problem{Origin: v.origin.At(err.Field), Detail: cmp.Or(err.Detail, strings.ToLower(err.Type.String()))}
	}
	return problems
}
