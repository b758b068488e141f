package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/cluster-api/util/conditions"

	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/topology"
)

func (c *comparison) partTargets(ctx context.Context) []*Target {
	var targets []*Target
	var refused *Target
	for _, part := range c.after.generated.Parts {
		target := c.partTarget(ctx, part)
		// The topology controller stops at the first object that is refused, and comes to the pools last.
		if refused != nil && target.Verdict != Unchanged {
			target.addReason(Blocked, "waits for the %s, which is blocked", refused.Kind)
		} else if target.Verdict == Blocked && part.Name == "" {
			refused = target
		}
		targets = append(targets, target)
	}
	targets = append(targets, c.deletedPools(refused)...)
	for _, target := range targets {
		if !slices.Contains([]Verdict{Rollout, Create, Delete}, target.Verdict) {
			target.Machines = 0
		}
	}
	return targets
}

func (c *comparison) partTarget(ctx context.Context, after *topology.Part) *Target {
	target := newTarget(string(after.Role), cmp.Or(after.Name, c.after.cluster.Name))
	existing := c.existing().Part(after.Role, after.Name)
	before := c.partBefore(existing, after)
	switch {
	case before != nil:
		c.comparePart(ctx, target, before, after, existing)
		c.checkEncryption(target, before, after)
		if c.live != nil {
			c.explainEditedTemplates(target, existing)
		}
	case existing != nil || c.existing() == nil && c.before != nil && c.hadPart(after):
		cause := "it is not in the Cluster's topology"
		if len(c.before.errs) > 0 {
			cause = c.before.errs[0].Error()
		}
		target.addReason(Unknown, "the state before the change cannot be generated: %s", cause)
	default:
		target.raise(Create)
		target.Machines = machinesOf(after)
		for _, object := range after.Objects() {
			c.admitNew(ctx, target, object)
		}
	}
	c.checkSecrets(target, existing, after)
	return target
}

// hadPart reports whether the old Cluster lists the part. It is used when nothing could be generated from that Cluster.
func (c *comparison) hadPart(part *topology.Part) bool {
	return part.Name == "" || slices.ContainsFunc(poolsOf(c.before.cluster), func(pool pool) bool { return pool.is(part) })
}

// partBefore returns the part in a form that differs from the wanted one only where Cluster API would change it.
func (c *comparison) partBefore(existing, wanted *topology.Part) *topology.Part {
	if existing == nil {
		return nil
	}
	generated := c.before.generated.Part(wanted.Role, wanted.Name)
	// Live objects hold the patches of other extensions, which neither generated side has. And what settings that
	// cannot be read have put there may be a credential, which could not be masked.
	if c.live == nil || c.hasOtherExtension() || c.held.unknown != nil {
		return generated
	}
	generated = cmp.Or(generated, &topology.Part{})
	reconciled := isReconciled(c.live.Cluster)
	extract := func(live, generated, wanted *unstructured.Unstructured) *unstructured.Unstructured {
		if live == nil {
			return nil
		}
		// The running binary may patch a template differently from this one.
		return lastApplied(live, generated, wanted, reconciled && generated != nil && !c.before.generated.PatchedKinds[baseKind(generated)], c.editedSpec(live))
	}
	return &topology.Part{
		Role: existing.Role, Name: existing.Name,
		Object:         extract(existing.Object, generated.Object, wanted.Object),
		Bootstrap:      extract(existing.Bootstrap, generated.Bootstrap, wanted.Bootstrap),
		Infrastructure: extract(existing.Infrastructure, generated.Infrastructure, wanted.Infrastructure),
		HealthCheck:    extract(existing.HealthCheck, generated.HealthCheck, wanted.HealthCheck),
	}
}

func baseKind(object *unstructured.Unstructured) string {
	return strings.TrimSuffix(object.GetKind(), clusterv1.TemplateSuffix)
}

// isReconciled reports whether the topology controller has applied all that the live Cluster asks for.
func isReconciled(cluster *clusterv1.Cluster) bool {
	reconciled := conditions.Get(cluster, clusterv1.ClusterTopologyReconciledCondition)
	return reconciled != nil && reconciled.Status == metav1.ConditionTrue && reconciled.ObservedGeneration == cluster.Generation &&
		!annotations.IsPaused(cluster, cluster)
}

func (c *comparison) deletedPools(refused *Target) []*Target {
	var targets []*Target
	for _, pool := range c.partsBefore() {
		if c.after.generated.Part(pool.role, pool.name) == nil {
			target := newTarget(string(pool.role), pool.name)
			target.Verdict = Delete
			target.Machines = pool.replicas
			if refused != nil {
				target.addReason(Blocked, "its deletion waits for the %s, which is blocked", refused.Kind)
			}
			targets = append(targets, target)
		}
	}
	return targets
}

func (c *comparison) admitNew(ctx context.Context, target *Target, object *unstructured.Unstructured) {
	blockObject(target, object, c.After.Definitions.Admit(ctx, object, nil))
	if target.Verdict != Blocked {
		blockObject(target, object, kinds.EmptyFields(object))
	}
}

func blockObject(target *Target, object *unstructured.Unstructured, errs []error) {
	for _, err := range errs {
		target.addReason(Blocked, "%s: %v", object.GetKind(), err)
	}
}
