package engine

import (
	"strings"

	"github.com/tidwall/gjson"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
)

// Cluster API's variable builtin has two halves: builtin.cluster comes with the Cluster's values, and the field for the
// control plane or a pool comes with each template.
const clusterBuiltins = "cluster"

// BuiltinField returns the field of builtin that describes a role, or "" if there is none.
func (r Role) BuiltinField() string {
	switch r {
	case RoleControlPlane:
		return "controlPlane"
	case RoleMachineDeployment:
		return "machineDeployment"
	case RoleMachinePool:
		return "machinePool"
	default:
		return ""
	}
}

// builtinsIn returns the JSON of the variable builtin in a list, or nil.
func builtinsIn(list []runtimehooksv1.Variable) []byte {
	for _, variable := range list {
		if variable.Name == runtimehooksv1.BuiltinsName {
			return variable.Value.Raw
		}
	}
	return nil
}

// ownBuiltins returns, as a JSON object, those fields of a template's half of builtin that the paths read.
func (t *Template) ownBuiltins(paths [][]string) string {
	if len(paths) == 0 {
		return ""
	}
	field := t.Role.BuiltinField()
	wanted := map[string]bool{}
	var all bool
	for _, path := range paths {
		if len(path) == 0 || path[0] == field && len(path) == 1 {
			all = true
		} else if path[0] == field {
			wanted[path[1]] = true
		}
	}
	if field == "" || !all && len(wanted) == 0 {
		return ""
	}
	var fields []string
	for key, value := range gjson.GetBytes(builtinsIn(t.Overrides), field).ForEach {
		if all || wanted[key.Str] {
			fields = append(fields, key.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// builtinsFor decodes what a mutator reads of builtin. The Cluster's half is the same for all templates, so it comes whole.
func (r *run) builtinsFor(t *Template, paths [][]string) map[string]any {
	decode := func(raw string) (value any) {
		_ = utiljson.Unmarshal([]byte(raw), &value) // What cannot be decoded is left out, as if it were not set.
		return value
	}
	if r.clusterBuiltins == nil {
		r.clusterBuiltins = decode(gjson.GetBytes(builtinsIn(r.Values), clusterBuiltins).Raw)
	}
	builtins := map[string]any{}
	if r.clusterBuiltins != nil {
		builtins[clusterBuiltins] = r.clusterBuiltins
	}
	if own := decode(t.ownBuiltins(paths)); own != nil {
		builtins[t.Role.BuiltinField()] = own
	}
	return builtins
}
