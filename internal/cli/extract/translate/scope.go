package translate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
)

// Scope is what the patches of one template can read.
type Scope struct {
	Variables []clusterv1.ClusterClassVariable
	// Part is the field of builtin that describes the template's part of the Cluster: controlPlane, machineDeployment or
	// machinePool. It is empty for the cluster template.
	Part string
}

// Condition translates a patch's enabledIf.
func (s Scope) Condition(enabledIf string) (Expr, error) {
	if enabledIf == "" {
		return Always, nil
	}
	result, err := s.run(enabledIf, true)
	if err != nil {
		return nil, err
	}
	return isTrue(result)
}

// Value translates a valueFrom.template.
func (s Scope) Value(template string) (Expr, error) { return s.run(template, false) }

// Variable translates a valueFrom.variable.
func (s Scope) Variable(name string) (Expr, error) {
	if strings.Contains(name, "[") {
		return nil, errors.New("reads one item of a list")
	}
	return s.lookUp(s.root(), strings.Split(name, "."))
}

func (s Scope) root() Ref {
	all := clusterv1.JSONSchemaProps{Type: "object", Properties: map[string]clusterv1.JSONSchemaProps{}}
	for _, variable := range s.Variables {
		all.Properties[variable.Name] = variable.Schema.OpenAPIV3Schema
		if ptr.Deref(variable.Required, false) {
			all.Required = append(all.Required, variable.Name)
		}
	}
	return Ref{[]step{{name: varsName, schema: all}}}
}

func (s Scope) lookUp(from Expr, names []string) (Expr, error) {
	if len(names) == 0 {
		return from, nil
	}
	r, isRef := from.(Ref)
	if !isRef {
		return nil, errors.New("reads a field of a computed value")
	}
	if r.key() == varsName && names[0] == runtimehooksv1.BuiltinsName {
		return s.builtin(names)
	}
	r, err := r.field(names[0])
	if err != nil {
		return nil, err
	}
	return s.lookUp(r, names[1:])
}

// builtin takes only the builtins that are always set, and are never empty.
func (s Scope) builtin(names []string) (Expr, error) {
	name := strings.Join(names[1:], ".")
	always := []string{"cluster.name", "cluster.namespace", "cluster.topology.version", "cluster.topology.class", s.Part + ".name"}
	if s.Part != "controlPlane" {
		always = append(always, s.Part+".class", s.Part+".topologyName")
	}
	if name == s.Part+".version" || s.Part == "" && name == "cluster.topology.version" {
		names = []string{"version"}
	} else if !slices.Contains(always, name) {
		return nil, fmt.Errorf("reads builtin.%s, which is not always set for this template", name)
	}
	var r Ref
	for _, name := range names {
		r.steps = append(r.steps, step{name: name, schema: clusterv1.JSONSchemaProps{Type: "string", MinLength: new(int64(1))}})
	}
	return r, nil
}

// isTrue returns the condition under which a template's result is the YAML value true.
func isTrue(result Expr) (Expr, error) {
	switch result := result.(type) {
	case literal:
		return literal{result.value == true}, nil
	case conditional:
		then, thenErr := isTrue(result.then)
		otherwise, otherwiseErr := isTrue(result.otherwise)
		return either(result.when, then, otherwise), errors.Join(thenErr, otherwiseErr)
	}
	if typeOf(result) != "boolean" {
		return nil, errors.New("prints a value that is not a boolean")
	}
	return truthOf(result), nil
}

// truthOf returns the condition under which a Go template's `if` takes a value for true.
func truthOf(e Expr) Expr {
	switch e := e.(type) {
	case literal:
		return literal{e.value != nil && e.value != false && e.value != "" && e.value != int64(0)}
	case conditional:
		return either(e.when, truthOf(e.then), truthOf(e.otherwise))
	case Ref, call:
		return nonEmpty{e}
	}
	return e
}

// either is a conditional whose two branches are conditions.
func either(when, then, otherwise Expr) Expr {
	switch {
	case Equal(then, Always):
		return anyOf{when, otherwise}
	case Equal(otherwise, Always):
		return anyOf{not{when}, then}
	}
	return anyOf{allOf{when, then}, allOf{not{when}, otherwise}}
}
