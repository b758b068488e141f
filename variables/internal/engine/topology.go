package engine

import (
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
)

// Topology is one Cluster's values, and the templates that they may patch.
type Topology struct {
	// Values are those for the whole Cluster. Names that are not Capivara's are ignored. Packs read the variable
	// builtin from here, and from each template's Overrides.
	Values    []runtimehooksv1.Variable
	Network   runtimehooksv1.ClusterNetworkBuiltins
	Templates []Template
	// HasMachines is false for a hosted control plane with no pools.
	HasMachines bool
	// MissingController, if set, says why no controller would act on a variable's value, and what an administrator can do.
	// It returns empty strings if one would.
	MissingController func(variable string) (cause, remedy string)
	// Explain asks for an [Explanation]. WarnOfOverrides asks for a warning about each override that drops fields
	// or changes nothing.
	Explain, WarnOfOverrides bool

	// hasFixedName is true for the copy that checks a generated name.
	hasFixedName bool
}

// Template is one template of a Cluster.
type Template struct {
	Role Role
	// Machine is true for the infrastructure template of the machines of the control plane or a pool. It is false for
	// the control plane's own template, and for a pool's bootstrap template.
	Machine bool
	// Pool is the pool's name in the topology, and WorkerClass its class.
	Pool, WorkerClass string
	// KubernetesVersion is that of this template's machines, which lags the topology's during an upgrade. For
	// the infrastructure cluster it is the topology's.
	KubernetesVersion string
	Overrides         []runtimehooksv1.Variable
	// Object is the template in JSON.
	Object []byte
}

// Role is the part of a Cluster that a template belongs to.
type Role string

// The roles.
const (
	RoleInfrastructure    Role = "Infrastructure"
	RoleControlPlane      Role = "ControlPlane"
	RoleMachineDeployment Role = "MachineDeployment"
	RoleMachinePool       Role = "MachinePool"
)

// IsPool is true for both kinds of workers.
func (r Role) IsPool() bool { return r == RoleMachineDeployment || r == RoleMachinePool }

// Result is what a Topology's values come to.
type Result struct {
	// Patches holds a JSON merge patch for each of the Topology's templates, or nil where nothing changes. It is a JSON
	// patch, which is a list, where a pack writes null.
	Patches [][]byte
	// Skipped has a sentence for each values.<name>, and each value of a pack, that this class has no use for.
	Skipped []string
	// Warnings has a sentence for each value of a pack's variable that reaches no template, and for each value that is
	// applied but may not do what its author meant.
	Warnings []string
	// Explanation is nil unless the Topology asks for it.
	Explanation *Explanation
}

// place names the template's part of the Cluster in a message. Without a template, that is the whole Cluster.
func (t *Template) place() string {
	if t == nil {
		return ""
	}
	switch t.Role {
	case RoleInfrastructure:
		return "infrastructure"
	case RoleControlPlane:
		return "control plane"
	default:
		return string(t.Role) + " " + t.Pool
	}
}
