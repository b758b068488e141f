package plan

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/fieldpath"
)

// objectChange describes the change to one object. before and after are set only if the object changes.
type objectChange struct {
	before, after *kinds.Stored
	// specChanged is set if the object is replaced or its spec changes. Cluster API then rotates a template.
	specChanged bool
	changes     []diff.Change
}

// changesOnly reports whether every change lies under one of the paths.
func (e objectChange) changesOnly(paths ...string) bool {
	return !slices.ContainsFunc(e.changes, func(change diff.Change) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(change.Path, path) })
	})
}

// comparePart sets the verdict of a part that exists. existing is the live or generated part that before was made from.
func (c *comparison) comparePart(ctx context.Context, target *Target, before, after, existing *topology.Part) {
	if annotation := c.after.deferredBy(after); annotation != "" && versionOf(before) != versionOf(after) {
		target.addReason(Unchanged, "stays at %s, and takes no other change, while the annotation %s holds it", versionOf(before), annotation)
		return
	}
	target.Machines = machinesOf(existing)
	object := c.compareObject(ctx, target, before.Object, withCurrentReplicas(before, after), false)
	bootstrap := c.compareObject(ctx, target, before.Bootstrap, after.Bootstrap, after.Role == topology.MachineDeployment)
	infrastructure := c.compareObject(ctx, target, before.Infrastructure, after.Infrastructure, false)
	c.compareObject(ctx, target, before.HealthCheck, after.HealthCheck, false)

	switch after.Role {
	case topology.ControlPlane:
		c.compareControlPlane(ctx, target, object, infrastructure, existing)
	case topology.MachineDeployment:
		c.compareMachineDeployment(target, object, bootstrap.specChanged || infrastructure.specChanged, existing.MachineSets)
	case topology.MachinePool:
		compareMachinePool(target, object, bootstrap, infrastructure)
	case topology.Infrastructure:
	}
	if after.Role != topology.Infrastructure && versionOf(before) != versionOf(after) {
		target.raise(Rollout)
	}
	c.markDeferredPoolUnknown(target, after)
	c.markOtherExtensionUnknown(target, before, after)

	strategy, _, _ := unstructured.NestedString(after.Object.Object, "spec", "rollout", "strategy", "type")
	if target.Verdict == Rollout && strategy == string(clusterv1.OnDeleteMachineDeploymentStrategyType) {
		target.addReason(Rollout, "under the strategy OnDelete, each machine is replaced only when it is deleted")
	}
}

// withCurrentReplicas keeps the current replicas of a pool that no longer sets them, as its webhook does.
func withCurrentReplicas(before, after *topology.Part) *unstructured.Unstructured {
	replicas, had, _ := unstructured.NestedInt64(before.Object.Object, "spec", "replicas")
	if _, has, _ := unstructured.NestedInt64(after.Object.Object, "spec", "replicas"); has || !had || after.Name == "" {
		return after.Object
	}
	object := after.Object.DeepCopy()
	_ = unstructured.SetNestedField(object.Object, replicas, "spec", "replicas") // Every pool has a spec.
	return object
}

// compareObject records the changes to one object, and whether the server would refuse them.
func (c *comparison) compareObject(ctx context.Context, target *Target, before, after *unstructured.Unstructured, mayChangeKind bool) objectChange {
	switch {
	case before == nil && after == nil || before != nil && after != nil && diff.Equal(before.Object, after.Object):
		return objectChange{}
	case after == nil:
		target.record(diff.Values(before.GetKind(), fieldpath.New("kind"), before.GetKind(), nil))
		return objectChange{specChanged: true}
	case before == nil || before.GroupVersionKind().GroupKind() != after.GroupVersionKind().GroupKind():
		var old any
		if before != nil {
			old = before.GetKind()
			if !mayChangeKind {
				target.addReason(Blocked, "%s cannot become %s", before.GroupVersionKind().GroupKind(), after.GroupVersionKind().GroupKind())
			}
		}
		target.record(diff.Values(after.GetKind(), fieldpath.New("kind"), old, after.GetKind()))
		c.admitNew(ctx, target, after)
		return objectChange{specChanged: true}
	}

	if errs := append(kinds.NewErrors(kinds.EmptyFields(after), kinds.EmptyFields(before)), checkEmptiedSections(before, after)...); len(errs) > 0 {
		blockObject(target, after, errs)
		return objectChange{}
	}
	var e objectChange
	var err error
	e.after, err = c.After.Definitions.Store(ctx, after)
	if err != nil {
		blockObject(target, after, kinds.Causes(err))
		return objectChange{}
	}
	e.before, err = c.After.Definitions.Store(ctx, before)
	if err != nil {
		target.addReason(Unknown, "the %s before the change cannot be read: %v", before.GetKind(), err)
		return objectChange{}
	}
	if errs := kinds.NewErrors(e.after.UnknownFields, e.before.UnknownFields); len(errs) > 0 {
		blockObject(target, after, errs)
		return objectChange{}
	}
	for _, err := range e.after.UnknownFields {
		target.addReason(Unknown, "%s has a field that is newer than this binary's Cluster API: %v", after.GetKind(), err)
	}
	if from, to := e.before.GetAPIVersion(), e.after.GetAPIVersion(); from != to {
		target.record(diff.Values(after.GetKind(), fieldpath.New("apiVersion"), from, to))
		target.addReason(Unknown, "only its provider can convert a %s from %s to %s, and so tell whether it changes", after.GetKind(), from, to)
		return objectChange{}
	}
	e.specChanged = !diff.Equal(e.before.Object["spec"], e.after.Object["spec"])
	e.changes = diff.Values(after.GetKind(), nil, topology.Intent(e.before.Unstructured), topology.Intent(e.after.Unstructured))
	target.record(e.changes)
	if len(e.changes) == 0 {
		return objectChange{}
	}
	old := e.before
	if e.specChanged && strings.HasSuffix(after.GetKind(), clusterv1.TemplateSuffix) {
		// Cluster API creates a new template instead of updating this one, so immutable fields may change.
		old = nil
	}
	blockObject(target, after, e.after.Admit(ctx, old))
	return e
}

// typedChange returns both forms of an object that changed, if it is a T.
func typedChange[T any](e objectChange) (before, after T, ok bool) {
	if e.before == nil {
		return before, after, false
	}
	before, _ = e.before.Typed.(T)
	after, ok = e.after.Typed.(T)
	return before, after, ok
}

func compareMachinePool(target *Target, object, bootstrap, infrastructure objectChange) {
	if bootstrap.specChanged {
		target.addReason(Unknown, "its bootstrap configuration is changed in place, and its provider decides whether machines are replaced")
	}
	placement := slices.ContainsFunc(object.changes, func(change diff.Change) bool { return change.Path == "spec.failureDomains" })
	if infrastructure.specChanged || placement {
		target.addReason(Unknown, "its infrastructure is changed in place, and its provider decides whether machines are replaced")
	}
}
