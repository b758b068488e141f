package variables

import (
	"context"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/builtin"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/pack"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/settings"
	"capivara.dev/capivara/variables/internal/values"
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
	// Explanation says which values are in effect in a Cluster, and where each field comes from.
	Explanation = engine.Explanation
	// Part is one part of a Cluster in an Explanation.
	Part = engine.Part
	// Explained is a variable's value in one Part.
	Explained = engine.Explained
	// Source is where a field of a value comes from.
	Source = values.Source
	// Error is all that is wrong with a request's settings or values. Its text is the same on every call, and quotes no
	// value that could be secret.
	Error = values.Error
)

// The roles.
const (
	RoleInfrastructure    = engine.RoleInfrastructure
	RoleControlPlane      = engine.RoleControlPlane
	RoleMachineDeployment = engine.RoleMachineDeployment
	RoleMachinePool       = engine.RoleMachinePool
)

// The kinds of a [Source], other than an override.
const (
	FromDefault = values.FromDefault
	FromPack    = values.FromPack
	FromClass   = values.FromClass
	FromCluster = values.FromCluster
)

// Settings is what a ClusterClass and the ExtensionConfig ask of Capivara.
type Settings struct {
	parsed   *settings.Settings
	packs    []*pack.Pack
	mutators []engine.Mutator
	warnings []string
}

// ParseSettings reads the settings of a hook's request. Its error is an [*Error] with all that is wrong.
// Settings that name packs need a [Packs].
func ParseSettings(given map[string]string) (*Settings, error) {
	return withoutSource.ForDiscovery(context.Background(), given)
}

// RolloutPolicyKey is the setting that names a class's RolloutPolicy.
const RolloutPolicyKey = settings.RolloutPolicyKey

// RolloutPolicyName returns the RolloutPolicy that settings name, or "".
func RolloutPolicyName(given map[string]string) string {
	return strings.TrimSpace(given[RolloutPolicyKey])
}

// Names returns the variables that the class offers, under their names on a Cluster.
func (s *Settings) Names() []string { return s.names(func(values.Offer) bool { return true }) }

// PatchedNames is like [Settings.Names], without the variables that only the controllers apply.
func (s *Settings) PatchedNames() []string {
	return s.names(func(offer values.Offer) bool {
		return offer.Scope != ScopeCluster || offer.Name == builtin.OpenStackName
	})
}

func (s *Settings) names(matches func(values.Offer) bool) []string {
	var names []string
	for _, offer := range s.parsed.Offers {
		if matches(offer) {
			names = append(names, offer.NameOnCluster)
		}
	}
	return names
}

// Warnings has a sentence for each kind of template whose CRD was not at hand, so that its values are not checked.
func (s *Settings) Warnings() []string { return s.warnings }

// IsDiscovered reports whether a class's status holds the variables that these settings give in this version of
// Capivara, from the patch with a name.
func (s *Settings) IsDiscovered(class *clusterv1.ClusterClass, patch string) bool {
	digest, _ := settings.Discovered(class, patch)
	return digest == settings.Digest(s.Definitions())
}

// HasDiscovered reports whether a class's status holds variables of any version of Capivara, from the patch with a name.
func HasDiscovered(class *clusterv1.ClusterClass, patch string) bool {
	digest, _ := settings.Discovered(class, patch)
	return digest != ""
}

// DiscoveredPacks returns the VariablePacks whose variables a class's status holds, from the patch with a name. Cluster
// API goes on sending their values until it has discovered the class's variables again.
func DiscoveredPacks(class *clusterv1.ClusterClass, patch string) []string {
	_, packs := settings.Discovered(class, patch)
	return packs
}

// Variables describes the variables that the class offers, under their names on a Cluster.
func (s *Settings) Variables() []Variable {
	described := make([]Variable, len(s.parsed.Offers))
	for i, advertised := range s.Definitions() {
		offer := s.parsed.Offers[i]
		v := describe(offer.Definition)
		v.Name = advertised.Name
		v.PlainName = offer.Name
		v.Required = s.parsed.IsRequired(offer)
		v.Locked = offer.Locked
		if offer.Value != nil {
			v.Schema.Default = nil
		}
		v.ClusterSchema = v.Schema
		if s.parsed.IsLayered(offer.Definition) {
			v.ClusterSchema = schema.WithPatterns(offer.PartialSchema())
			v.ClusterSchema.Default = s.parsed.SchemaForClusters(offer).Default
		}
		described[i] = v
	}
	return described
}

// Definitions returns the variables that the class offers, for DiscoverVariables. Callers must not change the schemas,
// which share most of their memory with those of other calls.
func (s *Settings) Definitions() []clusterv1.ClusterClassVariable { return s.parsed.Definitions() }

// PatchContext validates a Cluster's values and turns them into patches. Its error is an [*Error] with all that is wrong.
// It stops when ctx ends. If reserve is not nil, it is called with the size of each patch and each merged value, and its
// error stops the work too.
func (s *Settings) PatchContext(ctx context.Context, topology Topology, reserve func(bytes int) error) (Result, error) {
	return engine.Run(ctx, s.parsed, s.mutators, topology, reserve)
}
