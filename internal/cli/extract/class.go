package extract

import (
	"maps"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/classsettings"
	"capivara.dev/capivara/variables"
)

// classNode returns the class with no variables, and with a call of Capivara in the place of each run of inline patches.
func (s *source) classNode() *yaml.Node {
	class := cloneNode(s.node)
	spec := get(class, "spec")
	take(spec, "variables")
	originals := itemsOf(get(spec, "patches"))
	patches := sequence()
	var written int
	for i, patch := range originals {
		run, isInline := s.runOfPatch[i]
		switch {
		case !isInline:
			patches.Content = append(patches.Content, patch)
		case run < written:
		case s.canJoin(s.patchAfter(run)):
			set(orEmpty(get(originals[s.patchAfter(run)], "external"), "settings"), "packs", nodeOf(s.packName(run)))
			written++
		default:
			patches.Content = append(patches.Content, s.callNode(run))
			written++
		}
	}
	if written == 0 {
		patches.Content = append(patches.Content, s.callNode(0))
	}
	set(spec, "patches", patches)
	return class
}

// patchAfter returns the index that follows the last inline patch of a run.
func (s *source) patchAfter(run int) (index int) {
	for i, own := range s.runOfPatch {
		if own == run {
			index = max(index, i+1)
		}
	}
	return index
}

// canJoin reports whether a patch calls Capivara already, and can take the pack with no other effect. Its built-in
// variables then still apply last.
func (s *source) canJoin(index int) bool {
	if index >= len(s.class.Spec.Patches) {
		return false
	}
	patch := s.class.Spec.Patches[index]
	hooks := s.fleet.HookSettings(&clusterv1.ClusterClass{Spec: clusterv1.ClusterClassSpec{Patches: []clusterv1.ClusterClassPatch{patch}}})
	if len(hooks) == 0 || !slices.Contains(s.ExtensionConfigs, hooks[0].Extension) || patch.EnabledIf != "" ||
		patch.External.DiscoverVariablesExtension == "" || patch.External.GeneratePatchesExtension == "" {
		return false
	}
	settings := hooks[0].Settings
	return !variables.UsesPacks(settings) && settings["variablePrefix"] == "" && settings["overrides"] == "" &&
		!slices.ContainsFunc(s.class.Spec.Variables, func(own clusterv1.ClusterClassVariable) bool {
			_, err := variables.Lookup(own.Name)
			return err == nil
		})
}

func (s *source) callNode(run int) *yaml.Node {
	settings := mapping()
	set(settings, "packs", nodeOf(s.packName(run)))
	set(settings, "variables", nodeOf("none"))
	for _, key := range s.cancelledSettings() {
		set(settings, key, nodeOf(map[string]string{"overrides": "Replace"}[key]))
	}
	if s.cancelsRolloutPolicy(run) {
		set(settings, variables.RolloutPolicyKey, nodeOf(""))
	}

	generate := "generatePatchesExtension"
	if get(s.node, "apiVersion").Value != clusterv1.GroupVersion.String() {
		generate = "generateExtension"
	}
	external := mapping()
	patch := mapping()
	set(external, "discoverVariablesExtension", nodeOf(handlers.DiscoverVariablesName+"."+s.ExtensionConfigs[0]))
	set(external, generate, nodeOf(handlers.GeneratePatchesName+"."+s.ExtensionConfigs[0]))
	set(external, "settings", settings)
	name := "capivara"
	if s.runs > 1 {
		name = s.packName(run)
	}
	set(patch, "name", nodeOf(unusedName(name, "-", func(name string) bool {
		return slices.ContainsFunc(s.class.Spec.Patches, func(other clusterv1.ClusterClassPatch) bool { return other.Name == name && other.External != nil })
	})))
	set(patch, "external", external)
	return patch
}

// cancelsRolloutPolicy reports whether a new call of Capivara must opt out of the ExtensionConfig's policy. Only one patch
// of a class may name it, and a class that calls Capivara already has decided whether one does.
func (s *source) cancelsRolloutPolicy(run int) bool {
	callsCapivara := slices.ContainsFunc(s.fleet.HookSettings(s.class), func(use classsettings.Use) bool {
		return use.Generates && slices.Contains(s.ExtensionConfigs, use.Extension)
	})
	return variables.RolloutPolicyName(s.fleet.SettingsOf(s.ExtensionConfigs[0])) != "" && (run > 0 || callsCapivara)
}

// cancelledSettings are those of the ExtensionConfig that would give the class's variables other names or values, or add some.
func (s *source) cancelledSettings() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.fleet.SettingsOf(s.ExtensionConfigs[0]))), func(key string) bool {
		return !strings.HasPrefix(key, "values.") && !slices.Contains([]string{"fleetPacks", "pack", "variablePrefix", "locked", "overrides"}, key)
	})
}
