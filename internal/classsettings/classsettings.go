// Package classsettings says which settings and packs a ClusterClass uses, for the controllers and the commands alike.
package classsettings

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/variables"
)

// Use is one patch of a class that calls handlers with Capivara's names through one ExtensionConfig.
type Use struct {
	// Patch is the name of the patch, and Extension that of the ExtensionConfig.
	Patch, Extension string
	// Discovers is true if the patch discovers variables there, and Generates if it generates patches there.
	Discovers, Generates bool
	// Settings are those that the hooks get.
	Settings map[string]string
}

// Of returns a class's uses, in the order of its patches. ofExtension returns the settings of an ExtensionConfig, or nil.
func Of(class *clusterv1.ClusterClass, ofExtension func(name string) map[string]string) []Use {
	var uses []Use
	for _, patch := range class.Spec.Patches {
		if patch.External == nil {
			continue
		}
		add := func(extension string, discovers, generates bool) {
			uses = append(uses, Use{patch.Name, extension, discovers, generates, Merge(ofExtension(extension), patch.External.Settings)})
		}
		forDiscovery, discovers := strings.CutPrefix(patch.External.DiscoverVariablesExtension, handlers.DiscoverVariablesName+".")
		forPatches, generates := strings.CutPrefix(patch.External.GeneratePatchesExtension, handlers.GeneratePatchesName+".")
		if discovers {
			add(forDiscovery, true, generates && forPatches == forDiscovery)
		}
		if generates && (!discovers || forPatches != forDiscovery) {
			add(forPatches, false, true)
		}
	}
	return uses
}

// Merge lays the settings of a patch over those of its ExtensionConfig, as Cluster API does.
func Merge(ofExtension, ofPatch map[string]string) map[string]string {
	return labels.Merge(ofExtension, ofPatch)
}

// Pack is a pack that settings name or hold.
type Pack struct {
	// Label names the pack in a message.
	Label string
	Spec  v1alpha1.VariablePackSpec
}

// Packs returns the VariablePacks that settings name and that find has, and then the pack in the setting pack.
// Of a setting that cannot be parsed, it returns what can be read. The hook reports the mistake.
func Packs(settings map[string]string, find func(name string) *v1alpha1.VariablePack) []Pack {
	var packs []Pack
	for _, name := range variables.PackNames(settings) {
		if pack := find(name); pack != nil {
			packs = append(packs, Pack{Label: v1alpha1.VariablePackKind + " " + name, Spec: pack.Spec})
		}
	}
	if text := settings["pack"]; strings.TrimSpace(text) != "" {
		pack := Pack{Label: "the setting pack"}
		_ = yaml.Unmarshal([]byte(text), &pack.Spec)
		packs = append(packs, pack)
	}
	return packs
}
