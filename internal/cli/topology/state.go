// Package topology runs Cluster API's own topology code in process: the ClusterClass reconciler, the Cluster webhook
// and the desired-state generator, with Capivara's hooks in place of the network and memory in place of the API server.
package topology

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/structuredmerge"
)

// FieldManager is the name under which the topology controller applies its objects.
const FieldManager = structuredmerge.TopologyManagerName

// Role is what a part of a Cluster is for.
type Role string

// The roles, in the order of a State's parts.
const (
	Infrastructure    Role = "Infrastructure"
	ControlPlane      Role = "ControlPlane"
	MachineDeployment Role = "MachineDeployment"
	MachinePool       Role = "MachinePool"
)

// State is a Cluster and the objects that the topology controller keeps for it, either generated or read live.
type State struct {
	Cluster *clusterv1.Cluster
	Parts   []*Part

	// Live is set if the objects were read from a management cluster, with their status and managed fields.
	Live bool
	// PatchedKinds holds the kinds, without the suffix "Template", that Capivara's hook changed.
	PatchedKinds map[string]bool
	// Warnings say what the hooks could not do.
	Warnings []string

	partsByKey map[partKey]*Part
	unpatched  *unpatched
}

// Part is one object that the topology describes, with those that belong to it. Only Object is always there.
type Part struct {
	Role Role
	// Name is a pool's name in the topology.
	Name string

	Object, Bootstrap, Infrastructure, HealthCheck *unstructured.Unstructured

	// OtherExtensionInput is a digest of what other extensions would be told about this part, or "" if there are none.
	OtherExtensionInput string
	// Machines and MachineSets are set only in a live State.
	Machines    []Machine
	MachineSets []*clusterv1.MachineSet
}

// Machine is a live Machine, and on a kubeadm control plane the configuration that it was made from.
type Machine struct {
	*clusterv1.Machine
	Config *bootstrapv1.KubeadmConfig
}

type partKey struct {
	role Role
	name string
}

// Part returns nil if the State, which may be nil, has no such part. It is not safe for concurrent use.
func (s *State) Part(role Role, name string) *Part {
	if s == nil {
		return nil
	}
	if len(s.partsByKey) != len(s.Parts) {
		s.partsByKey = make(map[partKey]*Part, len(s.Parts))
		for _, part := range slices.Backward(s.Parts) {
			s.partsByKey[partKey{part.Role, part.Name}] = part
		}
	}
	return s.partsByKey[partKey{role, name}]
}

// Objects lists the part's objects, its own first.
func (p *Part) Objects() []*unstructured.Unstructured {
	objects := []*unstructured.Unstructured{p.Object, p.Bootstrap, p.Infrastructure, p.HealthCheck}
	return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool { return object == nil })
}
