package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
)

// leftover is a variable, or a field of one, that a stored Cluster has and its manifest lacks. Most are defaults.
type leftover struct {
	variable string
	// item leads to the variable, and fields lead from there to the leftover.
	item, fields fieldpath.Path
}

func (l leftover) pointer() string { return l.item.Join(l.fields).Pointer() }

// String leaves out the field value, which all others lie in.
func (l leftover) String() string {
	if len(l.fields) == 0 {
		return l.variable
	}
	return l.variable + l.fields[1:].Suffix()
}

// findLeftovers returns those in the value at a path of a Cluster, in their order there.
func findLeftovers(value any, manifest *smdpath.Set, path fieldpath.Path) []leftover {
	var found []leftover
	object, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		found = append(found, findLeftovers(object[name], below(manifest, name), path.Child(name))...)
	}
	list, _ := value.([]any)
	for i, item := range list {
		fields, isInManifest := belowItem(manifest, item)
		name, _ := fieldpath.New("name").Get(item).(string)
		variable := leftover{variable: name, item: path.Item(i)}
		switch key := path[len(path)-1].Key; {
		case key != "variables" && key != "overrides":
			found = append(found, findLeftovers(item, fields, path.Item(i))...)
		case isInManifest:
			found = append(found, variable.fieldsOutside(fields, item)...)
		default:
			found = append(found, variable)
		}
	}
	return found
}

// fieldsOutside returns the fields below l that a manifest lacks. value is what the Cluster has at l.
func (l leftover) fieldsOutside(manifest *smdpath.Set, value any) []leftover {
	var found []leftover
	object, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		field := leftover{variable: l.variable, item: l.item, fields: l.fields.Child(name)}
		if owns(manifest, name) {
			found = append(found, field.fieldsOutside(below(manifest, name), object[name])...)
		} else {
			found = append(found, field)
		}
	}
	return found
}

// refusedLeftovers returns the leftovers without which the class accepts the Cluster's variables. It returns none if
// the class accepts them as they are, or refuses them for another reason too.
func refusedLeftovers(ctx context.Context, class *topology.Class, cluster *clusterv1.Cluster, manifest *smdpath.Set) []leftover {
	all := findLeftovers(contentOf(cluster), manifest, nil)
	removed := map[string]bool{}
	chosen := func() []leftover {
		return slices.DeleteFunc(slices.Clone(all), func(l leftover) bool { return !removed[l.pointer()] })
	}
	refusals := func() []error {
		_, errs := class.Default(ctx, patched(cluster, removalOf(cluster, chosen())), nil)
		return errs
	}
	// Cluster API reports undefined variables first, and invalid ones only once those are gone.
	for errs := refusals(); len(errs) > 0; errs = refusals() {
		known := len(removed)
		text := fmt.Sprint(errs)
		for _, l := range all {
			if strings.Contains(text, "["+l.variable+"]") {
				removed[l.pointer()] = true
			}
		}
		if len(removed) == known {
			return nil
		}
	}
	// An error names the variable. Its other leftovers must stay, or they would get the class's present defaults.
	for _, l := range chosen() {
		removed[l.pointer()] = false
		removed[l.pointer()] = len(refusals()) > 0
	}
	return chosen()
}

// explainLeftovers says how to free a Cluster that the class refuses for values which applying its manifest does not remove.
func (c *comparison) explainLeftovers(ctx context.Context, target *Target, old, given *clusterv1.Cluster) {
	class := c.after.class
	manifest := fieldsIn(given)
	if given == old {
		_, owners := ownershipOf(old, old)
		manifest = owners.applier
	}
	var names []string
	for _, l := range refusedLeftovers(ctx, class, c.after.cluster, manifest) {
		names = append(names, l.String())
	}
	if len(names) == 0 {
		return
	}
	target.addReason(Blocked, "the stored Cluster has values that are not in its manifest, such as earlier defaults, and server-side apply keeps them: %s",
		strings.Join(names, ", "))

	// The patch meets the Cluster as it is stored, and so must also remove what the new manifest would.
	stored := c.before.cluster
	operations := removalOf(stored, refusedLeftovers(ctx, class, stored, manifest))
	if len(operations) == 0 {
		target.addReason(Blocked, "no patch alone frees the Cluster; in a change of its own, take those defaults out of the class and the values out of the Cluster")
		return
	}
	if stored.GetClassKey() != given.GetClassKey() {
		// The old class would write its defaults again.
		operations = append(operations, operation{Op: "replace", Path: "/spec/topology/classRef", Value: given.Spec.Topology.ClassRef})
	}
	target.addReason(Blocked, "apply the class, then run this command, and then apply the Cluster:\nkubectl patch clusters.cluster.x-k8s.io %s -n %s --type=json -p '%s'",
		stored.Name, stored.Namespace, strings.ReplaceAll(string(mustMarshal(operations)), "'", `\u0027`))
	if c.after.cluster != stored {
		target.addReason(Blocked, "the Cluster reconciles between the command and its new manifest; pause it first if that could roll machines")
	}
	if c.live == nil {
		target.addReason(Blocked, "if the command fails its test, the stored variables are in another order; a plan against the live cluster prints the command for that order")
	}
}

// warnOfKeptDefaults is for a plan from files, which do not say how a manifest is applied.
func (c *comparison) warnOfKeptDefaults(given *clusterv1.Cluster) {
	before, after := c.before.class, c.after.class
	if before == nil || before == after {
		return
	}
	for _, variable := range after.Status.Variables {
		was, is := defaultOf(before, variable.Name), defaultOf(after, variable.Name)
		isSet := func(set clusterv1.ClusterVariable) bool { return set.Name == variable.Name }
		if was != nil && !diff.Equal(was, is) && !slices.ContainsFunc(given.Spec.Topology.Variables, isSet) {
			c.warn(fmt.Sprintf("ClusterClass %s changes the default of %s. The plan assumes server-side apply, under which a Cluster keeps the default that it was given; "+
				"client-side apply would replace it", given.GetClassKey(), variable.Name))
		}
	}
}

func defaultOf(class *topology.Class, name string) any {
	for _, variable := range class.Status.Variables {
		if variable.Name == name {
			return jsonvalue.FromRaw(variable.Definitions[0].Schema.OpenAPIV3Schema.Default)
		}
	}
	return nil
}
