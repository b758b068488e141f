package handlers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/variables"
)

// patchRequest is a GeneratePatches request in the catalogue's terms.
type patchRequest struct {
	cluster  types.NamespacedName
	topology variables.Topology
	// uids identify the topology's templates in the response.
	uids []types.UID
}

func readRequest(request *runtimehooksv1.GeneratePatchesRequest) (patchRequest, error) {
	var cluster runtimehooksv1.ClusterBuiltins
	if raw := builtin(request.Variables).Get("cluster").Raw; raw != "" {
		if err := json.Unmarshal([]byte(raw), &cluster); err != nil {
			return patchRequest{}, fmt.Errorf("the request's builtin.cluster cannot be read: %w", err)
		}
	}
	read := patchRequest{
		cluster:  types.NamespacedName{Namespace: cluster.Namespace, Name: cluster.Name},
		topology: variables.Topology{Values: request.Variables, Network: ptr.Deref(cluster.Network, runtimehooksv1.ClusterNetworkBuiltins{})},
	}
	for _, item := range request.Items {
		role := roleOf(item.HolderReference)
		if role != variables.RoleInfrastructure && role != variables.RoleControlPlane {
			read.topology.HasMachines = true
		}
		if role == "" {
			continue
		}
		// Three strings are picked out, since decoding each pool's builtins whole would cost more than its patch.
		machines := builtin(item.Variables).Get(builtinOfRole[role])
		read.uids = append(read.uids, item.UID)
		read.topology.Templates = append(read.topology.Templates, variables.Template{
			Role:              role,
			Pool:              cmp.Or(machines.Get("topologyName").Str, item.HolderReference.Name),
			WorkerClass:       machines.Get("class").Str,
			KubernetesVersion: machines.Get("version").Str,
			Overrides:         item.Variables,
			Object:            item.Object.Raw,
		})
	}
	return read, nil
}

var builtinOfRole = map[variables.Role]string{
	variables.RoleControlPlane:      "controlPlane",
	variables.RoleMachineDeployment: "machineDeployment",
	variables.RoleMachinePool:       "machinePool",
}

// roleOf returns "" for a machine's infrastructure template, which takes no patch and only repeats its owner's overrides.
func roleOf(holder runtimehooksv1.HolderReference) variables.Role {
	switch {
	case holder.FieldPath == "spec.infrastructureRef":
		return variables.RoleInfrastructure
	case holder.FieldPath == "spec.controlPlaneRef":
		return variables.RoleControlPlane
	case !strings.HasSuffix(holder.FieldPath, ".bootstrap.configRef"):
		return ""
	case holder.Kind == "MachinePool":
		return variables.RoleMachinePool
	}
	return variables.RoleMachineDeployment
}

func builtin(list []runtimehooksv1.Variable) gjson.Result {
	for _, variable := range list {
		if variable.Name == runtimehooksv1.BuiltinsName {
			return gjson.ParseBytes(variable.Value.Raw)
		}
	}
	return gjson.Result{}
}
