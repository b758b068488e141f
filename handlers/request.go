package handlers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"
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

// builtins is the part of Cluster API's builtin variable that patches depend on. Decoding no more saves time per pool.
type builtins struct {
	Cluster struct {
		Name      string                                `json:"name"`
		Namespace string                                `json:"namespace"`
		Network   runtimehooksv1.ClusterNetworkBuiltins `json:"network"`
	} `json:"cluster"`
	ControlPlane      machineBuiltins `json:"controlPlane"`
	MachineDeployment machineBuiltins `json:"machineDeployment"`
	MachinePool       machineBuiltins `json:"machinePool"`
}

type machineBuiltins struct {
	Version      string `json:"version"`
	Class        string `json:"class"`
	TopologyName string `json:"topologyName"`
}

func readRequest(request *runtimehooksv1.GeneratePatchesRequest) (patchRequest, error) {
	global, err := readBuiltins(request.Variables)
	if err != nil {
		return patchRequest{}, err
	}
	read := patchRequest{
		cluster:  types.NamespacedName{Namespace: global.Cluster.Namespace, Name: global.Cluster.Name},
		topology: variables.Topology{Values: request.Variables, Network: global.Cluster.Network},
	}
	for _, item := range request.Items {
		role := roleOf(item.HolderReference)
		if role != variables.RoleInfrastructure && role != variables.RoleControlPlane {
			read.topology.HasMachines = true
		}
		if role == "" {
			continue
		}
		own, err := readBuiltins(item.Variables)
		if err != nil {
			return read, err
		}
		machines := cmp.Or(own.ControlPlane, own.MachineDeployment, own.MachinePool)
		read.uids = append(read.uids, item.UID)
		read.topology.Templates = append(read.topology.Templates, variables.Template{
			Role:              role,
			Pool:              cmp.Or(machines.TopologyName, item.HolderReference.Name),
			WorkerClass:       machines.Class,
			KubernetesVersion: machines.Version,
			Overrides:         item.Variables,
			Object:            item.Object.Raw,
		})
	}
	return read, nil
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

func readBuiltins(list []runtimehooksv1.Variable) (builtins, error) {
	var read builtins
	for _, variable := range list {
		if variable.Name == runtimehooksv1.BuiltinsName {
			if err := json.Unmarshal(variable.Value.Raw, &read); err != nil {
				return read, fmt.Errorf("the request's builtin variable cannot be read: %w", err)
			}
		}
	}
	return read, nil
}
