package plan

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment/mdutil"

	"capivara.dev/capivara/internal/preview/diff"
	"capivara.dev/capivara/internal/preview/kinds"
	"capivara.dev/capivara/internal/preview/topology"
)

// edit is what becomes of one object. The stored forms are set only if it changes.
type edit struct {
	before, after *kinds.Stored
	// spec is set if the object is replaced or its spec changes, which for a template means that it rotates.
	spec    bool
	changes []diff.Change
}

// touchesOnly reports whether every change lies under one of the paths.
func (e edit) touchesOnly(paths ...string) bool {
	return !slices.ContainsFunc(e.changes, func(change diff.Change) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(change.Path, path) })
	})
}

// update judges a part that exists. existing is the live or generated part that before was made from.
func (c *comparison) update(ctx context.Context, target *Target, before, after, existing *topology.Part) {
	if held := heldBy(c.after.cluster, after); held != "" && versionOf(before) != versionOf(after) {
		target.because(Unchanged, "stays at %s, and takes no other change, while the annotation %s holds it", versionOf(before), held)
		return
	}
	target.Machines = machinesOf(existing)
	object := c.edit(ctx, target, before.Object, keepingReplicas(before, after), false)
	bootstrap := c.edit(ctx, target, before.Bootstrap, after.Bootstrap, after.Role == topology.MachineDeployment)
	infrastructure := c.edit(ctx, target, before.Infrastructure, after.Infrastructure, false)
	c.edit(ctx, target, before.HealthCheck, after.HealthCheck, false)

	switch after.Role {
	case topology.ControlPlane:
		c.judgeControlPlane(ctx, target, object, infrastructure, existing)
	case topology.MachineDeployment:
		judgeMachineDeployment(target, object, bootstrap.spec || infrastructure.spec, existing.Machines)
	case topology.MachinePool:
		judgeMachinePool(target, object, bootstrap, infrastructure)
	case topology.Infrastructure:
	}
	if after.Role != topology.Infrastructure && versionOf(before) != versionOf(after) {
		target.raise(Rollout)
	}
	c.doubtHeldPool(target, after)
	c.doubtForeignPatches(target, before, after)

	strategy, _, _ := unstructured.NestedString(after.Object.Object, "spec", "rollout", "strategy", "type")
	if target.Verdict == Rollout && strategy == string(clusterv1.OnDeleteMachineDeploymentStrategyType) {
		target.because(Rollout, "under the strategy OnDelete, each machine is replaced only when it is deleted")
	}
}

// keepingReplicas gives a pool with no number of its own the one that it has, as its webhook does.
func keepingReplicas(before, after *topology.Part) *unstructured.Unstructured {
	replicas, had, _ := unstructured.NestedInt64(before.Object.Object, "spec", "replicas")
	if _, has, _ := unstructured.NestedInt64(after.Object.Object, "spec", "replicas"); has || !had || after.Name == "" {
		return after.Object
	}
	object := after.Object.DeepCopy()
	_ = unstructured.SetNestedField(object.Object, replicas, "spec", "replicas") // Every pool has a spec.
	return object
}

// edit records the changes to one object, and whether the server would refuse them.
func (c *comparison) edit(ctx context.Context, target *Target, before, after *unstructured.Unstructured, mayChangeKind bool) edit {
	switch {
	case before == nil && after == nil || before != nil && after != nil && diff.Equal(before.Object, after.Object):
		return edit{}
	case after == nil:
		target.record(diff.Values(before.GetKind(), "kind", before.GetKind(), nil))
		return edit{spec: true}
	case before == nil || before.GroupVersionKind().GroupKind() != after.GroupVersionKind().GroupKind():
		var old any
		if before != nil {
			if old = before.GetKind(); !mayChangeKind {
				target.because(Blocked, "%s cannot become %s", before.GroupVersionKind().GroupKind(), after.GroupVersionKind().GroupKind())
			}
		}
		target.record(diff.Values(after.GetKind(), "kind", old, after.GetKind()))
		c.admitNew(ctx, target, after)
		return edit{spec: true}
	}

	if errs := append(kinds.Beyond(kinds.EmptyFields(after), kinds.EmptyFields(before)), emptiedSections(before, after)...); len(errs) > 0 {
		refuse(target, after, errs)
		return edit{}
	}
	var e edit
	var err error
	if e.after, err = c.After.Definitions.Store(ctx, after); err != nil {
		refuse(target, after, kinds.Causes(err))
		return edit{}
	}
	if e.before, err = c.After.Definitions.Store(ctx, before); err != nil {
		target.because(Unknown, "the %s before the change cannot be read: %v", before.GetKind(), err)
		return edit{}
	}
	if errs := kinds.Beyond(e.after.UnknownFields, e.before.UnknownFields); len(errs) > 0 {
		refuse(target, after, errs)
		return edit{}
	}
	for _, err := range e.after.UnknownFields {
		target.because(Unknown, "%s has a field that is newer than this binary's Cluster API: %v", after.GetKind(), err)
	}
	if from, to := e.before.GetAPIVersion(), e.after.GetAPIVersion(); from != to {
		target.record(diff.Values(after.GetKind(), "apiVersion", from, to))
		target.because(Unknown, "only its provider can convert a %s from %s to %s, and so tell whether it changes", after.GetKind(), from, to)
		return edit{}
	}
	e.spec = !diff.Equal(e.before.Object["spec"], e.after.Object["spec"])
	e.changes = diff.Values(after.GetKind(), "", topology.Intent(e.before.Unstructured), topology.Intent(e.after.Unstructured))
	if target.record(e.changes); len(e.changes) == 0 {
		return edit{}
	}
	old := e.before
	if e.spec && strings.HasSuffix(after.GetKind(), clusterv1.TemplateSuffix) {
		// A template is not updated but made anew, so immutable fields are no obstacle.
		old = nil
	}
	refuse(target, after, e.after.Admit(ctx, old))
	return e
}

// typed returns both forms of an object that changed, if it is a T.
func typed[T any](e edit) (before, after T, ok bool) {
	if e.before == nil {
		return before, after, false
	}
	before, _ = e.before.Typed.(T)
	after, ok = e.after.Typed.(T)
	return before, after, ok
}

func judgeMachineDeployment(target *Target, object edit, rotates bool, machines []topology.Machine) {
	if rotates {
		target.raise(Rollout)
	}
	before, after, changed := typed[*clusterv1.MachineDeployment](object)
	if !changed {
		return
	}
	if upToDate, _ := mdutil.MachineTemplateUpToDate(&before.Spec.Template, &after.Spec.Template); !upToDate {
		target.raise(Rollout)
	}
	if deadline := after.Spec.Rollout.After; deadline.After(before.Spec.Rollout.After.Time) {
		older := func(machine topology.Machine) bool { return machine.CreationTimestamp.Before(&deadline) }
		if len(machines) == 0 || slices.ContainsFunc(machines, older) {
			target.because(Rollout, rolloutAfterReason, deadline.UTC().Format(timeFormat))
		}
	}
}

const (
	rolloutAfterReason = "rollout.after replaces the machines that were made before %s, once that time has come"
	timeFormat         = "2006-01-02 15:04 MST"
)

func judgeMachinePool(target *Target, object, bootstrap, infrastructure edit) {
	if bootstrap.spec {
		target.because(Unknown, "its bootstrap configuration is changed in place, and its provider decides whether machines are replaced")
	}
	placement := slices.ContainsFunc(object.changes, func(change diff.Change) bool { return change.Path == "spec.failureDomains" })
	if infrastructure.spec || placement {
		target.because(Unknown, "its infrastructure is changed in place, and its provider decides whether machines are replaced")
	}
}
