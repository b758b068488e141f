package variables

import (
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
)

// Topology is one Cluster's values, and the templates that they may patch.
type Topology struct {
	// Values are those for the whole Cluster. Names that are not Capivara's are ignored.
	Values    []runtimehooksv1.Variable
	Network   runtimehooksv1.ClusterNetworkBuiltins
	Templates []Template
	// HasMachines is false for a hosted control plane with no pools.
	HasMachines bool
}

// Template is the template of a Cluster's infrastructure or control plane, or a pool's bootstrap template.
type Template struct {
	Role Role
	// Pool is the pool's name in the topology, and WorkerClass its class.
	Pool, WorkerClass string
	// KubernetesVersion is that of this template's machines, which lags the topology's during an upgrade.
	KubernetesVersion string
	Overrides         []runtimehooksv1.Variable
	// Object is the template in JSON.
	Object []byte
}

// Role is what a template is for.
type Role string

// The roles.
const (
	RoleInfrastructure    Role = "Infrastructure"
	RoleControlPlane      Role = "ControlPlane"
	RoleMachineDeployment Role = "MachineDeployment"
	RoleMachinePool       Role = "MachinePool"
)

// Result is what a Topology's values come to.
type Result struct {
	// Patches holds a JSON merge patch for each of the Topology's templates, or nil where nothing changes.
	Patches [][]byte
	// Skipped has a sentence for each values.<name> that this class has no use for.
	Skipped []string
}

func (t Template) isPool() bool { return t.Role == RoleMachineDeployment || t.Role == RoleMachinePool }

// place names the template in a message.
func (t Template) place() string {
	switch t.Role {
	case RoleInfrastructure:
		return "infrastructure"
	case RoleControlPlane:
		return "control plane"
	default:
		return string(t.Role) + " " + t.Pool
	}
}
