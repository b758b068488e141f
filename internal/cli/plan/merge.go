package plan

import (
	"cmp"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"capivara.dev/capivara/internal/cli/diff"
)

// setByClusterAPI are the labels and annotations that its controllers keep on a Cluster.
var setByClusterAPI = []string{
	clusterv1.ClusterNameLabel, clusterv1.ClusterTopologyOwnedLabel,
	clusterv1.ClusterTopologyUpgradeStepAnnotation, runtimev1.PendingHooksAnnotation,
}

// merge returns the stored Cluster as it is after the given one is applied, and before it is defaulted again.
func merge(stored, given *clusterv1.Cluster, owners ownership) *clusterv1.Cluster {
	merged := withContent(given, mergeObjects(contentOf(stored), contentOf(given), owners, place{}))
	merged.UID = stored.UID

	// A file that was dumped from a server has these without owning them.
	merged.Spec.InfrastructureRef = cmp.Or(merged.Spec.InfrastructureRef, stored.Spec.InfrastructureRef)
	merged.Spec.ControlPlaneRef = cmp.Or(merged.Spec.ControlPlaneRef, stored.Spec.ControlPlaneRef)
	merged.Spec.ControlPlaneEndpoint = cmp.Or(merged.Spec.ControlPlaneEndpoint, stored.Spec.ControlPlaneEndpoint)
	merged.Labels = withKeysOfClusterAPI(merged.Labels, stored.Labels)
	merged.Annotations = withKeysOfClusterAPI(merged.Annotations, stored.Annotations)
	return merged
}

func withKeysOfClusterAPI(merged, stored map[string]string) map[string]string {
	for _, key := range setByClusterAPI {
		value, wasSet := stored[key]
		if _, isSet := merged[key]; wasSet && !isSet {
			if merged == nil {
				merged = map[string]string{}
			}
			merged[key] = value
		}
	}
	return merged
}

// mergeValues may change given, which is nil where the manifest leaves the value out. It returns nil if nothing is left.
func mergeValues(stored, given any, owners ownership, at place) any {
	switch stored := stored.(type) {
	case map[string]any:
		if object, ok := given.(map[string]any); ok || given == nil {
			if merged := mergeObjects(stored, object, owners, at); merged != nil {
				return merged
			}
		}
	case []any:
		if list, _ := given.([]any); at.mergesItems() && !owners.clientSide {
			if merged := mergeLists(stored, list, owners, at); merged != nil {
				return merged
			}
		}
	}
	return given
}

func mergeObjects(stored, given map[string]any, owners ownership, at place) map[string]any {
	for name, value := range stored {
		element := fieldpath.FieldNameElement(name)
		switch wanted, isGiven := given[name]; {
		case !isGiven:
			value = remainder(value, element, owners, at.child(name))
		case wanted == nil:
			continue
		default:
			value = mergeValues(value, wanted, owners.below(element), at.child(name))
		}
		if value != nil {
			if given == nil {
				given = map[string]any{}
			}
			given[name] = value
		}
	}
	return given
}

// mergeLists puts each item that stays after the given item which it followed.
func mergeLists(stored, given []any, owners ownership, at place) []any {
	positions := map[string]int{}
	for i, item := range given {
		element, _ := at.item(item)
		positions[element.String()] = i
	}
	staying, previous := map[int][]any{}, -1
	for _, item := range stored {
		element, inner := at.item(item)
		if i, ok := positions[element.String()]; ok {
			given[i], previous = mergeValues(item, given[i], owners.below(element), inner), i
		} else if rest := remainder(item, element, owners, inner); rest != nil {
			staying[previous] = append(staying[previous], rest)
		}
	}
	merged := staying[-1]
	for i, item := range given {
		merged = append(append(merged, item), staying[i]...)
	}
	return merged
}

// remainder returns what stays of a stored field or item that the manifest leaves out, or nil. owners are those of its parent.
func remainder(stored any, element fieldpath.PathElement, owners ownership, at place) any {
	below := owners.below(element)
	list, _ := stored.([]any)
	switch isItem := element.Key != nil || at.variable != "" && at.field != "value"; {
	case !owners.applier.has(element):
		// Webhooks add variables and metadata. Any other field that seems to have no owner was applied under its name in v1beta1.
		if owners.others.has(element) || at.inMetadata || at.variable != "" || at.field == "variables" && list != nil {
			return stored
		}
	case !owners.others.has(element):
	case isItem && !owners.others.Members.Has(element):
		// An item goes with its last owner, even if another manager has changed a field in it.
	case below.applier.Empty():
		return stored
	default:
		return mergeValues(stored, nil, below, at)
	}
	return nil
}

func clusterChanges(before, after *clusterv1.Cluster) []diff.Change {
	if before == after {
		return nil
	}
	return diff.Values(clusterTarget, "", withSortedVariables(before), withSortedVariables(after))
}

// withSortedVariables returns the content of a Cluster for a comparison, in which the order of the variables has no effect.
func withSortedVariables(cluster *clusterv1.Cluster) map[string]any {
	sorted := *cluster
	sorted.Spec.Topology.Variables = slices.SortedFunc(slices.Values(cluster.Spec.Topology.Variables), func(a, b clusterv1.ClusterVariable) int {
		return cmp.Compare(a.Name, b.Name)
	})
	return contentOf(&sorted)
}
