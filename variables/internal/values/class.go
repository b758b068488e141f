package values

import (
	"cmp"
	"context"
	"slices"

	"capivara.dev/capivara/variables/internal/shared"
)

// Class is all that a ClusterClass, its settings and its packs decide about the values of its Clusters.
type Class struct {
	// Catalogue has every variable that the class could offer, and Offers those that it does, in the same order.
	Catalogue  Catalogue
	Offers     []Offer
	PackValues PackValues
	// Ignored names the values.<name> settings and the packs' values that are skipped, because their variable is not offered.
	Ignored []string
	// MergeOverrides is true under the setting overrides: Merge.
	MergeOverrides bool
	// HasRolloutPolicy changes only the schemas that admission gets, and never a value in effect.
	HasRolloutPolicy bool
	// These are the settings secretNames, kubeconfigMetadataKeys and argoCDProjects.
	SecretNames, MetadataKeys, ArgoCDProjects Patterns
	// WasOffered, if set, reports whether a name on a Cluster may belong to a pack that the class no longer uses.
	WasOffered func(name string) bool
}

// Offer is a variable that a class offers to its Clusters.
type Offer struct {
	*Definition
	// NameOnCluster has the class's prefix.
	NameOnCluster string
	Locked        bool
	// Value is the class's values.<name>, or nil.
	Value *Value
	// Err is set if what the packs give to the variable cannot be read from the class's status.
	Err error
}

// Fallback returns the value of a Cluster that sets none: the class's, or else the variable's default, or nil. Cluster
// API writes a default into Clusters, but only after it has discovered the variable, and never if it is locked.
func (o Offer) Fallback() *Value {
	if o.Value == nil && o.FromPack && o.Schema().Default != nil {
		return o.defaultValue()
	}
	return o.Value
}

// Patterns are names, in which a trailing * matches any rest. They are nil if the setting is unset, which allows every name.
type Patterns []string

// Allow reports whether a name matches.
func (p Patterns) Allow(name string) bool { return p == nil || shared.MatchesAny(p, name) }

// Offer takes a name without the prefix. The result has no definition if the class does not offer the variable.
func (c *Class) Offer(name string) Offer {
	if i := slices.IndexFunc(c.Offers, func(offer Offer) bool { return offer.Name == name }); i >= 0 {
		return c.Offers[i]
	}
	return Offer{}
}

// NameOnCluster returns a variable's name with the class's prefix, or without if the class does not offer it.
func (c *Class) NameOnCluster(d *Definition) string {
	return cmp.Or(c.Offer(d.Name).NameOnCluster, d.Name)
}

// IsLayered reports whether a variable's value may be merged from several, none of which has to be complete.
func (c *Class) IsLayered(d *Definition) bool {
	return len(c.PackValues[d.Name]) > 0 || c.MergeOverrides && d.Scope != ScopeCluster
}

// SettingPrefix starts the key of each setting that gives a variable a value.
const SettingPrefix = "values."

// ParseSetting validates the JSON of the class's setting values.<name>.
func (c *Class) ParseSetting(ctx context.Context, d *Definition, raw []byte) *Value {
	return c.parse(ctx, d, SettingPrefix+d.Name, raw)
}

// parse validates a value from the class or a Cluster, as far as it can be judged before it is merged. label is its
// name in messages.
func (c *Class) parse(ctx context.Context, d *Definition, label string, raw []byte) *Value {
	if c.IsLayered(d) {
		return d.parse(ctx, d.originOf(label), raw, partial)
	}
	return d.parse(ctx, d.originOf(label), raw, whole)
}
