package variablepack

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/classsettings"
	"capivara.dev/capivara/internal/truncate"
	"capivara.dev/capivara/variables"
)

// users are the objects that need one pack, by name.
type users struct {
	configs, classes, revisions []string
}

// findUsers returns the users of each pack that has any, whether or not that pack exists.
func findUsers(classes []clusterv1.ClusterClass, configs map[string]*runtimev1.ExtensionConfig, revisions []v1alpha1.SettingsRevision) map[string]users {
	found := map[string]users{}
	for _, config := range configs {
		for _, pack := range variables.PackNames(config.Spec.Settings) {
			u := found[pack]
			u.configs = append(u.configs, config.Name)
			found[pack] = u
		}
	}
	for i := range classes {
		for pack := range packsOf(&classes[i], configs) {
			u := found[pack]
			u.classes = append(u.classes, klog.KObj(&classes[i]).String())
			found[pack] = u
		}
	}
	for _, revision := range revisions {
		for _, pack := range revision.Spec.Packs {
			u := found[pack.Name]
			u.revisions = append(u.revisions, revision.Name)
			found[pack.Name] = u
		}
	}
	return found
}

// packsOf returns the packs that a class's settings name, and those whose variables its status still holds.
func packsOf(class *clusterv1.ClusterClass, configs map[string]*runtimev1.ExtensionConfig) sets.Set[string] {
	packs := sets.New[string]()
	settingsOf := func(name string) map[string]string {
		return ptr.Deref(configs[name], runtimev1.ExtensionConfig{}).Spec.Settings
	}
	for _, use := range classsettings.Of(class, settingsOf) {
		packs.Insert(variables.PackNames(use.Settings)...)
	}
	// The status can name a patch that the spec no longer has.
	patches := sets.New[string]()
	for _, variable := range class.Status.Variables {
		for i := range variable.Definitions {
			patches.Insert(variable.Definitions[i].From)
		}
	}
	for patch := range patches.Delete(clusterv1.VariableDefinitionFromInline) {
		packs.Insert(variables.DiscoveredPacks(class, patch)...)
	}
	return packs
}

func (u users) exist() bool { return len(u.configs)+len(u.classes)+len(u.revisions) > 0 }

func (u users) String() string {
	var kinds []string
	if len(u.configs) > 0 {
		kinds = append(kinds, "ExtensionConfig "+listNames(u.configs))
	}
	if len(u.classes) > 0 {
		kinds = append(kinds, "ClusterClass "+listNames(u.classes))
	}
	if len(u.revisions) > 0 {
		kinds = append(kinds, "the Clusters that have SettingsRevision "+listNames(u.revisions))
	}
	return strings.Join(kinds, ", and by ")
}

// listNames gives the same text for the same names, and keeps it short enough for a condition.
func listNames(names []string) string {
	sorted := slices.Compact(slices.Sorted(slices.Values(names)))
	return strings.Join(truncate.List(sorted, 10), ", ")
}
