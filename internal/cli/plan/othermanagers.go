package plan

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/mask"
)

// KeepOtherManagersFields returns the changes with the classes, templates and ExtensionConfigs as the server would store
// them: with the fields that the files lack and that another field manager owns. A warning names those fields.
func KeepOtherManagersFields(live, changes *fleet.Fleet) (*fleet.Fleet, []string) {
	k, applied := &keeper{live: live}, fleet.New().With(changes)
	keepInEntries(k, clusterv1.GroupVersion.String(), kinds.ClusterClass.Kind, live.Classes, applied.Classes)
	keepInEntries(k, runtimev1.GroupVersion.String(), kinds.ExtensionConfig.Kind, live.Extensions, applied.Extensions)
	for key, given := range changes.Templates {
		if stored := live.Templates[key]; stored != nil && stored.GetAPIVersion() == given.GetAPIVersion() {
			template := *given
			template.Unstructured = given.DeepCopy()
			k.keep(fleet.Name{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}, given.GetAPIVersion(), stored.Object.Object, template.Object.Object)
			applied.Templates[key] = &template
		}
	}
	slices.Sort(k.warnings)
	return applied, k.warnings
}

func keepInEntries[T any](k *keeper, apiVersion, kind string, live, applied map[types.NamespacedName]*fleet.Entry[*T]) {
	for key, given := range applied {
		if live[key] == nil || live[key].Value == nil || given.Value == nil {
			continue
		}
		// The values came from JSON.
		stored, err := runtime.DefaultUnstructuredConverter.ToUnstructured(live[key].Value)
		utilruntime.Must(err)
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(given.Value)
		utilruntime.Must(err)
		if k.keep(fleet.Name{Kind: kind, Namespace: key.Namespace, Name: key.Name}, apiVersion, stored, content) {
			entry := *given
			entry.Value = new(T)
			utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(content, entry.Value))
			applied[key] = &entry
		}
	}
}

type keeper struct {
	live     *fleet.Fleet
	warnings []string
	// kept has the paths of what stays in the present object.
	kept []string
}

// keep adds to the given object's spec, and reports whether it did.
func (k *keeper) keep(name fleet.Name, apiVersion string, stored, given map[string]any) bool {
	const maxNamed = 5
	managers := k.live.Managers[name]
	// A field may have another path in another version, so that its owner cannot be told.
	if slices.ContainsFunc(managers, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.APIVersion != apiVersion && fieldsOf(entry).owns("spec")
	}) {
		return false
	}
	owners, _ := divideManagers(managers, func(fields fieldSet) int { return fields.child("spec").count(given["spec"]) })
	k.kept = nil
	spec := k.value(stored["spec"], given["spec"], owners.child("spec"), "spec")
	if len(k.kept) == 0 {
		return false
	}
	given["spec"] = spec
	k.warnings = append(k.warnings, mask.Text(fmt.Sprintf("%s keeps what its file lacks and another field manager owns: %s", name, Abbreviate(k.kept, maxNamed))))
	return true
}

// value may change given, which is nil where the file leaves out a value that another manager owns at least a part of.
func (k *keeper) value(stored, given any, owners ownership, path string) any {
	if given == nil && stored != nil && owners.applier.Empty() {
		k.kept = append(k.kept, path)
		return stored
	}
	switch stored := stored.(type) {
	case map[string]any:
		object, _ := given.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(stored)) {
			// Cluster API injects the CA, which has no effect on a plan.
			if !owners.others.owns(name) || path == "spec" && name == "clientConfig" {
				continue
			}
			if value := k.value(stored[name], object[name], owners.child(name), path+"."+name); value != nil {
				if object == nil {
					object = map[string]any{}
					given = object
				}
				object[name] = value
			}
		}
	case []any:
		if list, _ := given.([]any); !owners.clientSide {
			if list = k.items(stored, list, owners, path); list != nil {
				return list
			}
		}
	}
	return given
}

// items puts each item that stays after the given item which it followed.
func (k *keeper) items(stored, given []any, owners ownership, path string) []any {
	all := fieldSet{*owners.applier.Union(&owners.others.Set)}
	next := 0
	for _, item := range stored {
		element, isOwned := all.elementOf(item)
		if !isOwned {
			continue
		}
		if i := slices.IndexFunc(given, func(other any) bool { return identifies(element, other) }); i >= 0 {
			given[i], next = k.value(item, given[i], owners.below(element), path+element.String()), i+1
		} else if owners.others.Members.Has(element) {
			k.kept = append(k.kept, path+element.String())
			given, next = slices.Insert(given, next, item), next+1
		}
	}
	return given
}
