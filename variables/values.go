package variables

import (
	"maps"
	"strings"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// valueSet holds the values in force at one place.
type valueSet map[*entry]*checkedValue

// valueReader validates the values of one request, each distinct value once.
type valueReader struct {
	*Settings
	byName map[string]*entry
	seen   map[distinctValue]readValue
	report *report
}

type distinctValue struct{ name, json string }

type readValue struct {
	value    *checkedValue
	problems []kubeadm.Problem
}

func newValueReader(s *Settings, r *report) *valueReader {
	byName := make(map[string]*entry, len(catalogue))
	for _, e := range catalogue {
		if s.offered[e] {
			byName[s.nameOf(e)] = e
		}
	}
	return &valueReader{Settings: s, byName: byName, seen: map[distinctValue]readValue{}, report: r}
}

// forCluster returns the Cluster's own values over the class's.
func (r *valueReader) forCluster(variables []runtimehooksv1.Variable) valueSet {
	values := maps.Clone(r.values)
	maps.Copy(values, r.read("", variables))
	return values
}

// read returns the valid values among variables, and reports the others.
func (r *valueReader) read(place string, variables []runtimehooksv1.Variable) valueSet {
	var values valueSet
	for _, variable := range variables {
		if variable.Name == runtimehooksv1.BuiltinsName {
			continue
		}
		key := distinctValue{variable.Name, string(variable.Value.Raw)}
		result, seen := r.seen[key]
		if !seen {
			result.value, result.problems = r.check(variable)
			r.seen[key] = result
		}
		r.report.add(place, result.problems)
		if result.value != nil {
			if values == nil {
				values = valueSet{}
			}
			values[result.value.entry] = result.value
		}
	}
	return values
}

func (r *valueReader) check(variable runtimehooksv1.Variable) (*checkedValue, []kubeadm.Problem) {
	e, offered := r.byName[variable.Name]
	if !offered {
		return nil, withdrawn(variable)
	}
	if r.locked[e] {
		return nil, []kubeadm.Problem{{Origin: kubeadm.Origin{Variable: e.name, Label: variable.Name}, Detail: lockedMessage}}
	}
	return e.check(variable.Name, variable.Value.Raw)
}

// withdrawn refuses a value of ours that the settings have stopped offering. Cluster API sends one between an edit of
// the ExtensionConfig and its next discovery, and to drop its patch in that moment would roll machines.
func withdrawn(variable runtimehooksv1.Variable) []kubeadm.Problem {
	for _, e := range catalogue {
		if variable.Name != e.name && !strings.HasSuffix(variable.Name, capitalised(e.name)) {
			continue
		}
		if v, _ := e.check(variable.Name, variable.Value.Raw); v != nil && !v.empty {
			return v.problem("is not offered under the settings variables and variablePrefix; restore them, or remove it from the Cluster")
		}
	}
	return nil
}
