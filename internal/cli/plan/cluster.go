package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	"capivara.dev/capivara/internal/cli/topology"
)

// side is a Cluster before or after the change. It holds as much as could be generated.
type side struct {
	// cluster has its defaults, unless its class or its variables are invalid.
	cluster   *clusterv1.Cluster
	class     *topology.Class
	generated *topology.State
	// deferredPools caches deferredBy, by role and name.
	deferredPools map[[2]string]string
	// errs say why it does not reconcile.
	errs []error
	// refused is set if the errors are those of the Cluster's webhook.
	refused bool
}

// comparison is the work on one Cluster.
type comparison struct {
	*planner
	// before is nil for a new Cluster.
	before, after *side
	// live is nil for a new Cluster too, and when planning against files.
	live *topology.State
	// edited is true if the change writes to the Cluster itself.
	edited bool
	// held is what the Cluster has before the change, and what the class of before generates from. presentClass is the same
	// class on its present settings.
	held         heldSettings
	presentClass *topology.Class
}

// planCluster returns no targets for a Cluster that Cluster API's topology controller leaves alone.
func (p *planner) planCluster(ctx context.Context, key types.NamespacedName) ([]*Target, error) {
	if p.Deleted.Clusters[key] != nil {
		return p.deletedCluster(ctx, key)
	}
	given := p.After.Clusters[key].Value
	var old *clusterv1.Cluster
	if entry := p.Before.Clusters[key]; entry != nil {
		old = entry.Value
	}
	target := newTarget(clusterTarget, key.Name)
	switch {
	case old != nil && !old.DeletionTimestamp.IsZero():
		p.warn(fmt.Sprintf("Cluster %s is being deleted, and is left out", key))
		return nil, nil
	case !given.Spec.Topology.IsDefined() && old != nil && old.Spec.Topology.IsDefined():
		target.addReason(Blocked, "spec.topology: cannot be removed from an existing Cluster")
		return []*Target{target}, nil
	case !given.Spec.Topology.IsDefined():
		p.warn(fmt.Sprintf("Cluster %s has no spec.topology, and is left out", key))
		return nil, nil
	}

	c := &comparison{planner: p}
	if old != nil {
		if err := c.generatePreviousState(ctx, old, given); err != nil {
			return nil, err
		}
	}
	c.generateNextState(ctx, old, given)
	if errs := p.After.Clusters[key].NewEmptyFields(p.Before.Clusters[key]); len(errs) > 0 && len(c.after.errs) == 0 {
		c.after = &side{cluster: c.after.cluster, errs: errs}
	}

	if old == nil {
		target.raise(Create)
	} else {
		target.record(clusterChanges(c.before.cluster, c.after.cluster))
	}
	if len(c.after.errs) == 1 && errors.Is(c.after.errs[0], topology.ErrInconclusive) {
		target.addReason(Unknown, "%v", c.after.errs[0])
	} else {
		target.block(c.after.errs)
	}
	if c.after.refused && old != nil {
		c.explainLeftovers(ctx, target, old, given)
	}
	if c.after.generated == nil {
		return []*Target{target}, nil
	}
	if annotations.IsPaused(c.after.cluster, c.after.cluster) {
		p.warn(fmt.Sprintf("Cluster %s is paused; its plan shows what happens when it is resumed", key))
	}
	parts := c.partTargets(ctx)
	c.pace(ctx, target, parts)
	return slices.Concat([]*Target{target}, parts, c.controllerTargets()), nil
}

func (c *comparison) generatePreviousState(ctx context.Context, old, given *clusterv1.Cluster) error {
	c.before = &side{cluster: old}
	c.before.class, c.before.errs = c.Engine.ClassOf(ctx, c.Before, old)
	c.presentClass = c.before.class
	c.held = c.settingsOf(ctx, old, c.presentClass)
	if c.held.state != nil {
		c.before.class = c.presentClass.Holding(c.revisions, c.held.state)
	}
	if len(c.before.errs) == 0 {
		c.before.admit(ctx, nil, false)
	}
	if c.Live != nil {
		var classes []*clusterv1.ClusterClass
		if class, err := c.Before.Class(old); err == nil {
			classes = append(classes, class.Value)
		}
		if class, err := c.After.Class(given); err == nil {
			classes = append(classes, class.Value)
		}
		var err error
		c.live, err = c.Live.State(ctx, old, classes...)
		if err != nil {
			return err
		}
	}
	c.before.generate(ctx, c.live, nil)
	return nil
}

func (c *comparison) generateNextState(ctx context.Context, old, given *clusterv1.Cluster) {
	after := &side{cluster: given, errs: c.refusedClasses[given.GetClassKey()]}
	c.after = after
	c.edited = true
	if len(after.errs) == 0 {
		after.class, after.errs = c.Engine.ClassOf(ctx, c.After, given)
	}
	var previous *topology.Previous
	if old != nil {
		after.cluster, c.edited = c.apply(old, given)
		previous = &topology.Previous{Cluster: c.before.cluster, State: c.live}
		if c.before.class != nil {
			previous.Class = c.before.class.ClusterClass
		}
	}
	if len(after.errs) > 0 {
		return
	}
	c.warn(after.class.Warnings...)
	c.warnOfPolicy(after.class.ClusterClass, after.class.RolloutPolicy)
	if old != nil && given != old && c.live == nil {
		c.warnOfKeptDefaults(given)
	}

	if !c.edited && after.class == c.before.class && c.before.generated != nil {
		after.generated = c.before.generated
	} else {
		after.admit(ctx, previous, c.edited)
		after.refused = len(after.errs) > 0
		var earlier *topology.State
		if c.before != nil {
			earlier = c.before.generated
		}
		after.generate(ctx, c.existing(), earlier)
	}
	if after.generated != nil {
		c.warn(after.generated.Warnings...)
	}
}

// apply returns the Cluster that the server would be asked to store, and whether it differs from the stored one.
func (c *comparison) apply(old, given *clusterv1.Cluster) (*clusterv1.Cluster, bool) {
	stored := c.before.cluster
	if len(clusterChanges(old, given)) == 0 {
		return stored, false
	}
	owners, serverSide := ownershipOf(old, given)
	merged := merge(stored, given, owners)
	if owners.clientSide {
		c.warnIfServerSideDiffers(merged, merge(stored, given, serverSide))
	}
	if len(clusterChanges(stored, merged)) == 0 {
		return stored, false
	}
	if len(c.after.errs) == 0 {
		if defaulted, _ := c.after.class.WithDefaults(merged); defaulted != nil && len(clusterChanges(stored, defaulted)) == 0 {
			return stored, false
		}
	}
	return merged, true
}

// warnIfServerSideDiffers is for a live Cluster that was created, or applied client-side, and may next be applied either way.
func (c *comparison) warnIfServerSideDiffers(clientSide, serverSide *clusterv1.Cluster) {
	if len(c.after.errs) > 0 {
		return
	}
	one, _ := c.after.class.WithDefaults(clientSide)
	other, _ := c.after.class.WithDefaults(serverSide)
	if one != nil && (other == nil || len(clusterChanges(one, other)) > 0) {
		c.warn(fmt.Sprintf("Cluster %s/%s was not applied server-side, so the plan assumes that its manifest replaces the stored variables and pools; "+
			"server-side apply would keep earlier defaults and what other field managers own, with another result", one.Namespace, one.Name))
	}
}

// admit runs the webhook on an edited Cluster. The topology controller checks the variables of any other.
func (s *side) admit(ctx context.Context, previous *topology.Previous, edited bool) {
	if edited {
		s.cluster, s.errs = s.class.Admit(ctx, s.cluster, previous)
	} else if defaulted, errs := s.class.Default(ctx, s.cluster, nil); defaulted != nil {
		s.cluster = defaulted
	} else {
		s.errs = errs
	}
}

func (s *side) generate(ctx context.Context, existing, earlier *topology.State) {
	if len(s.errs) == 0 {
		generated, err := s.class.Regenerate(ctx, s.cluster, existing, earlier)
		s.generated = generated
		if err != nil {
			s.errs = []error{err}
		}
	}
}

// existing returns what is running, as far as that is known.
func (c *comparison) existing() *topology.State {
	if c.live != nil || c.before == nil {
		return c.live
	}
	return c.before.generated
}
