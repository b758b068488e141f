package handlers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/variables"
)

// pacedCall is a GeneratePatches call for a class that names a RolloutPolicy.
type pacedCall struct {
	Hooks
	patchRequest
	// present are the request's settings.
	present map[string]string
	state   *rollout.State
	// deferred are the Cluster's variables that a revision was answered without.
	deferred sets.Set[string]
}

// patchPaced answers for each target from the revision that the Cluster's annotation gives it. It also returns a stamp for
// each template, or nil. When in doubt it fails, because an answer from the present settings would roll machines.
func (h Hooks) patchPaced(ctx context.Context, read patchRequest, present map[string]string) (result variables.Result, stamps [][]byte, err error) {
	call := &pacedCall{Hooks: h, patchRequest: read, present: present, deferred: sets.New[string]()}
	if err := call.readState(); err != nil {
		return result, nil, err
	}
	result, err = call.patchEachTarget(ctx)
	if err != nil {
		return result, nil, err
	}
	return result, call.stamps(call.compare(ctx, result.Patches)), ctx.Err()
}

func (c *pacedCall) readState() (err error) {
	c.state, err = rollout.ReadState(c.annotations)
	if err != nil {
		return err
	}
	if c.state == nil || c.state.Class != c.class.String() {
		return fmt.Errorf("the class names a %s, and Capivara's controller has not yet recorded which settings this Cluster has; if this lasts, read the Cluster's condition %s",
			v1alpha1.RolloutPolicyKind, v1alpha1.UpToDateCondition)
	}
	for _, t := range c.topology.Templates {
		if t.Role == variables.RoleControlPlane && !t.Machine && gjson.GetBytes(t.Object, "spec.template.metadata.annotations."+gjson.Escape(rollout.RevisionAnnotation)).Exists() {
			return fmt.Errorf("the control plane's template already has the annotation %s; remove it from the class, and name a %s in only one of the class's patches",
				rollout.RevisionAnnotation, v1alpha1.RolloutPolicyKind)
		}
	}
	return nil
}

// patchEachTarget runs each revision on the whole Cluster, because a pool's patch can depend on the control plane.
func (c *pacedCall) patchEachTarget(ctx context.Context) (variables.Result, error) {
	var merged variables.Result
	for _, revision := range c.state.Revisions() {
		// Once all targets have left a revision, it must not matter that it would refuse the Cluster.
		if !slices.ContainsFunc(c.topology.Templates, func(t variables.Template) bool { return c.state.RevisionOf(targetOf(t)) == revision }) {
			continue
		}
		result, err := c.patchFrom(ctx, revision)
		if err != nil {
			return merged, c.explain(ctx, err)
		}
		if merged.Patches == nil {
			merged = result
			continue
		}
		for i, t := range c.topology.Templates {
			if c.state.RevisionOf(targetOf(t)) == revision {
				merged.Patches[i] = result.Patches[i]
			}
		}
	}
	return merged, nil
}

func (c *pacedCall) patchFrom(ctx context.Context, revision string) (variables.Result, error) {
	spec, err := c.Revisions.Load(ctx, revision, c.present)
	if err != nil {
		return variables.Result{}, err
	}
	settings, err := c.Packs.ForPatches(ctx, spec.Settings)
	if err != nil {
		return variables.Result{}, err
	}
	topology, err := c.withoutNewValues(ctx, settings.Names(), spec.ClassVariables)
	if err != nil {
		return variables.Result{}, err
	}
	return c.patch(ctx, settings, topology)
}

// errValueMoved means that a value may have had an effect under another name, or through the class's own patches.
var errValueMoved = errors.New("is not offered by the settings that the Cluster has")

// withoutNewValues returns the topology without the values that a revision does not offer, so that the Cluster keeps
// working while it waits. That is safe only if the variable is really new. To drop one that was renamed, or that has
// moved from the class into a pack, would roll machines.
func (c *pacedCall) withoutNewValues(ctx context.Context, offered, classVariables []string) (variables.Topology, error) {
	isNew := func(v runtimehooksv1.Variable) bool {
		return v.Name != runtimehooksv1.BuiltinsName && !slices.Contains(offered, v.Name)
	}
	names := sets.New[string]()
	without := func(values []runtimehooksv1.Variable) []runtimehooksv1.Variable {
		if !slices.ContainsFunc(values, isNew) {
			return values
		}
		for _, v := range values {
			if isNew(v) {
				names.Insert(v.Name)
			}
		}
		return slices.DeleteFunc(slices.Clone(values), isNew)
	}
	topology := c.topology
	topology.Values = without(topology.Values)
	topology.Templates = slices.Clone(topology.Templates)
	for i, t := range topology.Templates {
		topology.Templates[i].Overrides = without(t.Overrides)
	}
	if len(names) == 0 {
		return topology, nil
	}

	present, err := c.Packs.ForPatches(ctx, c.present)
	if err != nil {
		return topology, err
	}
	offeredNow := sets.New(present.Names()...)
	for _, name := range sets.List(names) {
		if !offeredNow.Has(name) || !offeredNow.HasAll(offered...) || slices.Contains(classVariables, name) {
			return topology, fmt.Errorf("%s: %w", name, errValueMoved)
		}
	}
	c.deferred = c.deferred.Union(names.Intersection(sets.New(present.PatchedNames()...)))
	return topology, nil
}

// explain adds to a lasting refusal whether the present settings would end it. The controller reads that.
func (c *pacedCall) explain(ctx context.Context, err error) error {
	_, isRefusal := errors.AsType[*variables.Error](err)
	if !isRefusal && !errors.Is(err, errValueMoved) && !errors.Is(err, rollout.ErrPackReplaced) {
		return err
	}
	present, presentErr := c.Packs.ForPatches(ctx, c.present)
	if presentErr == nil {
		_, presentErr = c.patch(ctx, present, c.topology)
	}
	if presentErr != nil {
		return err
	}
	// The sentence comes first, so that it is there even if the message is cut.
	return fmt.Errorf("%s. Under the settings that it has: %w", rollout.NeedsNewSettings, err)
}

// compare answers the controller's question what another revision would do. It returns nil if there is none, or if
// the revision cannot be read yet.
func (c *pacedCall) compare(ctx context.Context, patches [][]byte) *rollout.Comparison {
	asked := c.state.Comparison
	if asked == nil || asked.Result != "" {
		return nil
	}
	answer := &rollout.Comparison{Revision: asked.Revision, ID: asked.ID, Result: rollout.Different, Deferred: sets.List(c.deferred)}
	other, err := c.patchFrom(ctx, asked.Revision)
	_, isRefusal := errors.AsType[*variables.Error](err)
	switch {
	case isRefusal:
		answer.Result = rollout.Refused
		answer.Refusal = fmt.Sprintf("%.*s", rollout.MaxRefusalLength, err)
	case err != nil:
		return nil
	case slices.EqualFunc(patches, other.Patches, bytes.Equal):
		answer.Result = rollout.Same
	}
	return answer
}

// stamps returns a patch for each template that the controller looks at. Cluster API writes it in place, which rolls nothing.
func (c *pacedCall) stamps(comparison *rollout.Comparison) [][]byte {
	type key struct {
		role     variables.Role
		revision string
	}
	made := map[key][]byte{}
	stamps := make([][]byte, len(c.topology.Templates))
	for i, t := range c.topology.Templates {
		// Cluster API writes these two before the control plane, whose stamp thus stands for them.
		if t.Role == variables.RoleInfrastructure || t.Role == variables.RoleControlPlane && t.Machine {
			continue
		}
		k := key{t.Role, c.state.RevisionOf(targetOf(t))}
		if made[k] == nil {
			made[k] = stamp(k.role, k.revision, comparison)
		}
		stamps[i] = made[k]
	}
	return stamps
}

func stamp(role variables.Role, revision string, comparison *rollout.Comparison) []byte {
	annotations := map[string]string{rollout.RevisionAnnotation: revision}
	if role == variables.RoleControlPlane && comparison != nil {
		annotations[rollout.ComparisonAnnotation] = rollout.Encode(comparison)
	}
	// A MachineDeployment gets copies of the templates. The others get objects that are made from them.
	path := []string{"spec", "template", "metadata", "annotations"}
	if role == variables.RoleMachineDeployment {
		path = []string{"metadata", "annotations"}
	}
	patch := map[string]any{}
	utilruntime.Must(unstructured.SetNestedStringMap(patch, annotations, path...))
	raw, err := json.Marshal(patch)
	utilruntime.Must(err)
	return raw
}

func targetOf(t variables.Template) rollout.Target {
	switch t.Role {
	case variables.RoleMachineDeployment:
		return rollout.Pool(rollout.MachineDeployment, t.Pool)
	case variables.RoleMachinePool:
		return rollout.Pool(rollout.MachinePool, t.Pool)
	}
	return rollout.ControlPlane
}

// withoutRolloutAnnotations hides them from packs. One that copies a Cluster's annotations into a template would otherwise
// roll machines at each step of a rollout.
func withoutRolloutAnnotations(values []runtimehooksv1.Variable) ([]runtimehooksv1.Variable, error) {
	var builtin map[string]any
	if err := json.Unmarshal(builtins(values), &builtin); err != nil {
		return nil, err
	}
	path := []string{"cluster", "metadata", "annotations"}
	unstructured.RemoveNestedField(builtin, append(path, rollout.StateAnnotation)...)
	unstructured.RemoveNestedField(builtin, append(path, v1alpha1.AdmitAnnotation)...)
	if others, _, _ := unstructured.NestedStringMap(builtin, path...); len(others) == 0 {
		unstructured.RemoveNestedField(builtin, path...)
	}
	raw, err := json.Marshal(builtin)
	values = slices.Clone(values)
	values[slices.IndexFunc(values, func(v runtimehooksv1.Variable) bool { return v.Name == runtimehooksv1.BuiltinsName })].Value.Raw = raw
	return values, err
}
