package proof

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
)

// compareVariables checks that a class offers the same variables, and requires the same.
func compareVariables(before, after []clusterv1.ClusterClassStatusVariable) string {
	offers := map[string][2]string{}
	for side, variables := range [][]clusterv1.ClusterClassStatusVariable{before, after} {
		for _, variable := range variables {
			offer := offers[variable.Name]
			offer[side] = map[bool]string{true: "required", false: "optional"}[ptr.Deref(variable.Definitions[0].Required, false)]
			offers[variable.Name] = offer
		}
	}
	for _, name := range slices.Sorted(maps.Keys(offers)) {
		if offer := offers[name]; offer[0] != offer[1] {
			return fmt.Sprintf("changes the variable %s from %s to %s", name, cmp.Or(offer[0], "absent"), cmp.Or(offer[1], "absent"))
		}
	}
	return ""
}

// unsetVariable matches Cluster API's failure at a patch that copies a variable which is not set. A pack patches nothing then.
var unsetVariable = regexp.MustCompile(`variable "[^"]+" does not exist`)

// compareOutcomes returns "" if a change does the same with a case as the class did.
func (p *Prover) compareOutcomes(ctx context.Context, c *Case, change Change, after outcome) string {
	before := p.before(ctx, c)
	c.HasSameObjects = false
	switch {
	case len(before.refusals) > 0 && len(after.refusals) == 0:
		return "accepts a value that the class refuses"
	case len(before.refusals) > 0 || after.isIncomparable || !c.IsGiven && hasNullItem(before.state):
		return ""
	case len(after.refusals) > 0 && !c.IsGiven && (before.failure != nil || p.providerRefuses(ctx, before.state, change, after.refusals)):
		return ""
	case len(after.refusals) > 0:
		return "refuses a value that works"
	case !diff.Equal(valuesOf(before.defaulted), valuesOf(after.defaulted)):
		return "changes the defaults that are written into the Cluster"
	case before.failure != nil && (after.failure != nil || !c.IsGiven && unsetVariable.MatchString(before.failure.Error())):
		return ""
	case before.failure != nil:
		return "succeeds where the class fails"
	case after.failure != nil:
		return fmt.Sprintf("fails (%s)", firstLine(after.failure))
	}
	difference := compareStates(before.state, after.state, c.IsGiven)
	c.HasSameObjects = difference == ""
	return difference
}

// refusedVariable finds the name in a refusal of Cluster API's.
var refusedVariable = regexp.MustCompile(`(?:variables|overrides)\[([^\]]+)\]`)

// providerRefuses reports whether the values that a change refuses did not work before, because a CRD refuses the
// fields that they went to.
func (p *Prover) providerRefuses(ctx context.Context, before *topology.State, change Change, refusals []error) bool {
	var messages strings.Builder
	for _, part := range before.Parts {
		for _, object := range part.Objects() {
			fmt.Fprintln(&messages, p.fleet.Definitions.Admit(ctx, p.asKnownKind(object), nil))
		}
	}
	return !slices.ContainsFunc(refusals, func(refusal error) bool {
		match := refusedVariable.FindStringSubmatch(refusal.Error())
		return match == nil || !slices.ContainsFunc(change.CheckedAt[match[1]], func(field string) bool { return strings.Contains(messages.String(), field) })
	})
}

// asKnownKind puts an object's spec into a template, if only the template's CRD is at hand.
func (p *Prover) asKnownKind(object *unstructured.Unstructured) *unstructured.Unstructured {
	if p.fleet.Definitions[object.GroupVersionKind().GroupKind()] != nil {
		return object
	}
	template := &unstructured.Unstructured{Object: maps.Clone(object.Object)}
	template.SetKind(object.GetKind() + clusterv1.TemplateSuffix)
	template.Object["spec"] = map[string]any{"template": map[string]any{"spec": object.Object["spec"]}}
	return template
}

// hasNullItem reports whether a list in a state has an item that is null, as a Go template makes of "- " and an empty
// value. The API server refuses such an object.
func hasNullItem(state *topology.State) bool {
	isSuchAList := func(value any) bool {
		items, _ := value.([]any)
		return slices.Contains(items, nil)
	}
	return state != nil && slices.ContainsFunc(state.Parts, func(part *topology.Part) bool {
		return slices.ContainsFunc(part.Objects(), func(object *unstructured.Unstructured) bool { return jsonvalue.Contains(object.Object, isSuchAList) })
	})
}

// valuesOf returns the variables and overrides of a Cluster, without their order.
func valuesOf(cluster *clusterv1.Cluster) map[string]any {
	values := map[string]any{}
	add := func(holder string, variables []clusterv1.ClusterVariable) {
		for _, variable := range variables {
			values[holder+variable.Name] = jsonvalue.FromRaw(&variable.Value)
		}
	}
	topology := cluster.Spec.Topology
	add("", topology.Variables)
	add("controlPlane/", topology.ControlPlane.Variables.Overrides)
	for _, pool := range topology.Workers.MachineDeployments {
		add("machineDeployments/"+pool.Name+"/", pool.Variables.Overrides)
	}
	for _, pool := range topology.Workers.MachinePools {
		add("machinePools/"+pool.Name+"/", pool.Variables.Overrides)
	}
	return values
}

// compareStates needs two states of the same Cluster, which have the same parts. The API server drops a field that is
// null, unless it has no schema for it. So that counts as a difference only if exact is true.
func compareStates(before, after *topology.State, exact bool) string {
	for i, part := range before.Parts {
		objects := after.Parts[i].Objects()
		for j, object := range part.Objects() {
			if changes := diff.Values(object.GetKind(), nil, object.Object, objects[j].Object); len(changes) > 0 {
				return fmt.Sprintf("changes %s of the %s", changes[0].Path, object.GetKind())
			} else if exact && !reflect.DeepEqual(object.Object, objects[j].Object) {
				return "changes a field that is null in the " + object.GetKind()
			}
		}
		if part.OtherExtensionInput != after.Parts[i].OtherExtensionInput {
			return "changes what another extension is told about the " + part.Object.GetKind()
		}
	}
	return ""
}

// Exercises reports whether some case with the same objects has a value at a variable, or at a field of one.
func (p *Prover) Exercises(ctx context.Context, path fieldpath.Path) bool {
	return slices.ContainsFunc(p.Cases, func(c *Case) bool {
		return c.HasSameObjects && path.Get(valuesOf(p.before(ctx, c).defaulted)) != nil
	})
}
