package handlers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/variables"
)

// patchRequest is a GeneratePatches request in the terms of the package variables. Its templates are the request's items, in order.
type patchRequest struct {
	cluster, class types.NamespacedName
	// annotations are the Cluster's.
	annotations map[string]string
	topology    variables.Topology
}

func readRequest(request *runtimehooksv1.GeneratePatchesRequest) (patchRequest, error) {
	var cluster runtimehooksv1.ClusterBuiltins
	if raw := gjson.GetBytes(builtins(request.Variables), "cluster").Raw; raw != "" {
		if err := json.Unmarshal([]byte(raw), &cluster); err != nil {
			return patchRequest{}, fmt.Errorf("the request's builtin.cluster cannot be read: %w", err)
		}
	}
	read := patchRequest{
		cluster:  types.NamespacedName{Namespace: cluster.Namespace, Name: cluster.Name},
		topology: variables.Topology{Values: request.Variables, Network: ptr.Deref(cluster.Network, runtimehooksv1.ClusterNetworkBuiltins{})},
	}
	if cluster.Topology != nil {
		read.class = types.NamespacedName{Namespace: cluster.Topology.ClassRef.Namespace, Name: cluster.Topology.ClassRef.Name}
	}
	read.annotations = ptr.Deref(cluster.Metadata, runtimehooksv1.ObjectMeta{}).Annotations
	if read.annotations[rollout.StateAnnotation] != "" {
		var err error
		read.topology.Values, err = withoutRolloutAnnotations(request.Variables)
		if err != nil {
			return patchRequest{}, fmt.Errorf("the request's builtin cannot be read: %w", err)
		}
	}
	read.topology.Templates = make([]variables.Template, len(request.Items))
	for i, item := range request.Items {
		t := &read.topology.Templates[i]
		t.Role, t.Machine = roleOf(item.HolderReference)
		t.Overrides = item.Variables
		t.Object = item.Object.Raw
		// The control plane's two templates have different holders, and must still count as one part of the Cluster.
		if t.Role.IsPool() {
			t.Pool = item.HolderReference.Name
		}
		read.topology.HasMachines = read.topology.HasMachines || t.Machine || t.Role.IsPool()
		if t.Role == variables.RoleInfrastructure {
			t.KubernetesVersion = ptr.Deref(cluster.Topology, runtimehooksv1.ClusterTopologyBuiltins{}).Version
			continue
		}
		// A pool's two templates follow each other, and have the same builtins.
		if previous := read.topology.Templates[max(i-1, 0)]; i > 0 && t.Role == previous.Role && item.HolderReference.Name == request.Items[i-1].HolderReference.Name &&
			bytes.Equal(builtins(item.Variables), builtins(previous.Overrides)) {
			t.Pool = previous.Pool
			t.WorkerClass = previous.WorkerClass
			t.KubernetesVersion = previous.KubernetesVersion
			continue
		}
		// Decoding each pool's builtins whole would cost more than its patch.
		for key, value := range gjson.GetBytes(builtins(item.Variables), t.Role.BuiltinField()).ForEach {
			switch key.Str {
			case "topologyName":
				t.Pool = cmp.Or(value.Str, t.Pool)
			case "class":
				t.WorkerClass = value.Str
			case "version":
				t.KubernetesVersion = value.Str
			}
		}
	}
	return read, nil
}

// roleOf says which part of the Cluster holds a template, and whether it is the infrastructure template of machines.
func roleOf(holder runtimehooksv1.HolderReference) (role variables.Role, machine bool) {
	machine = !strings.HasSuffix(holder.FieldPath, ".bootstrap.configRef")
	switch {
	case holder.FieldPath == "spec.infrastructureRef":
		return variables.RoleInfrastructure, false
	case holder.FieldPath == "spec.controlPlaneRef":
		return variables.RoleControlPlane, false
	case strings.HasPrefix(holder.FieldPath, "spec.machineTemplate."):
		return variables.RoleControlPlane, true
	case holder.Kind == "MachinePool":
		return variables.RoleMachinePool, machine
	}
	return variables.RoleMachineDeployment, machine
}

func builtins(list []runtimehooksv1.Variable) []byte {
	for _, variable := range list {
		if variable.Name == runtimehooksv1.BuiltinsName {
			return variable.Value.Raw
		}
	}
	return nil
}
