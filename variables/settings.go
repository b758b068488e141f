package variables

import (
	"context"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/resolve"
	"capivara.dev/capivara/variables/internal/settings"
)

type (
	// Topology is one Cluster's values, and the templates that they may patch.
	Topology = engine.Topology
	// Template is one template of a Cluster.
	Template = engine.Template
	// Role is the part of a Cluster that a template belongs to.
	Role = engine.Role
	// Result is what a Topology's values come to.
	Result = engine.Result
	// Error is all that is wrong with a request's settings or values. Its text is the same on every call, and quotes no
	// value that could be secret.
	Error = definition.Error
)

// The roles.
const (
	RoleInfrastructure    = engine.RoleInfrastructure
	RoleControlPlane      = engine.RoleControlPlane
	RoleMachineDeployment = engine.RoleMachineDeployment
	RoleMachinePool       = engine.RoleMachinePool
)

// Settings is what a ClusterClass and the ExtensionConfig ask of Capivara.
type Settings struct {
	parsed   *settings.Settings
	mutators []engine.Mutator
}

// ParseSettings reads the settings of a hook's request. Its error is an [*Error] with all that is wrong.
func ParseSettings(given map[string]string) (*Settings, error) {
	parsed, err := settings.Parse(given, builtins)
	if err != nil {
		return nil, err
	}
	return &Settings{parsed: parsed, mutators: builtinMutators}, nil
}

// Definitions returns the variables that the class offers, for DiscoverVariables. Callers must not change the schemas,
// which share most of their memory with those of other calls.
func (s *Settings) Definitions() []clusterv1.ClusterClassVariable {
	return resolve.Definitions(s.parsed)
}

// Patch validates a Cluster's values and turns them into patches. Its error is an [*Error] with all that is wrong.
func (s *Settings) Patch(topology Topology) (Result, error) {
	return s.PatchContext(context.Background(), topology, nil)
}

// PatchContext is like [Settings.Patch], but stops when ctx ends. If reserve is not nil, it is called with the size of
// each patch, and its error stops the work too.
func (s *Settings) PatchContext(ctx context.Context, topology Topology, reserve func(bytes int) error) (Result, error) {
	return engine.Run(ctx, s.parsed, s.mutators, topology, reserve)
}
