package plan

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/truncate"
)

// keepOtherManagersFields returns the changes with the classes, templates, ExtensionConfigs and RolloutPolicies as the
// server would store them: with the fields that the files lack and that another field manager owns. A warning names
// those fields.
func keepOtherManagersFields(live, changes *fleet.Fleet) (*fleet.Fleet, []string) {
	k := &keeper{live: live}
	applied := fleet.New().With(changes)
	keepInEntries(k, clusterv1.GroupVersion.String(), kinds.ClusterClass.Kind, live.Classes, applied.Classes)
	keepInEntries(k, runtimev1.GroupVersion.String(), kinds.ExtensionConfig.Kind, live.Extensions, applied.Extensions)
	keepInEntries(k, v1alpha1.GroupVersion.String(), kinds.RolloutPolicy.Kind, live.Policies, applied.Policies)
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
}

// keep adds to the given object's spec, and reports whether it did.
func (k *keeper) keep(name fleet.Name, apiVersion string, stored, given map[string]any) bool {
	const maxNamed = 5
	managers := k.live.Managers[name]
	// A field may have another path in another version, so that its owner cannot be told.
	if slices.ContainsFunc(managers, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.APIVersion != apiVersion && owns(fieldsOf(entry), "spec")
	}) {
		return false
	}
	// A spec that does not fit the stored one is left as it is, for admission to judge.
	spec, kept, err := applySpec(managers, stored["spec"], given["spec"])
	if err != nil || len(kept) == 0 {
		return false
	}
	given["spec"] = spec
	k.warnings = append(k.warnings, mask.Text(fmt.Sprintf("%s keeps what its file lacks and another field manager owns: %s", name, strings.Join(truncate.List(kept, maxNamed), ", "))))
	return true
}

// applySpec returns the spec that is stored once the given one is applied, and the paths of what the given one lacks.
func applySpec(managers []metav1.ManagedFieldsEntry, stored, given any) (spec any, kept []string, err error) {
	managed := smdpath.NewSet()
	for _, entry := range managers {
		managed = managed.Union(fieldsOf(entry))
	}
	schema := schemaOf(managed)
	current, err := withSchema(schema, map[string]any{"spec": stored})
	if err != nil {
		return nil, nil, err
	}
	manifest, err := withSchema(schema, map[string]any{"spec": given})
	if err != nil {
		return nil, nil, err
	}
	owners, _ := divideManagers(managers, func(fields *smdpath.Set) int {
		return manifest.withParents(fields).Intersection(manifest.fields).Size()
	})
	// Cluster API injects the CA, which has no effect on a plan.
	owners.others = owners.others.RecursiveDifference(smdpath.NewSet(smdpath.MakePathOrDie("spec", "clientConfig")))
	content, err := owners.apply(current, manifest, smdpath.NewSet())
	if err != nil {
		return nil, nil, err
	}

	applied, err := withSchema(schema, content)
	if err != nil {
		return nil, nil, err
	}
	added := applied.fields.Difference(manifest.fields)
	for path := range added.All() {
		if !added.Has(path[:len(path)-1]) {
			kept = append(kept, strings.TrimPrefix(path.String(), "."))
		}
	}
	slices.Sort(kept)
	return content["spec"], kept, nil
}
