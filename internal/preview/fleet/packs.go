package fleet

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/variables"
)

// HookSettings are the settings that one of a class's patches sends to handlers with Capivara's names.
type HookSettings struct {
	// Extension is the name of the ExtensionConfig.
	Extension string
	Settings  map[string]string
}

// HookSettings lays the settings of each such patch over those of its ExtensionConfig, as Cluster API does.
func (f *Fleet) HookSettings(class *clusterv1.ClusterClass) []HookSettings {
	var all []HookSettings
	for _, patch := range class.Spec.Patches {
		if patch.External == nil {
			continue
		}
		name, found := strings.CutPrefix(patch.External.DiscoverVariablesExtension, handlers.DiscoverVariablesName+".")
		if !found {
			name, found = strings.CutPrefix(patch.External.GeneratePatchesExtension, handlers.GeneratePatchesName+".")
		}
		if !found {
			continue
		}
		settings := map[string]string{}
		if config := f.Extensions[types.NamespacedName{Name: name}]; config != nil && config.Value != nil {
			maps.Copy(settings, config.Value.Spec.Settings)
		}
		maps.Copy(settings, patch.External.Settings)
		all = append(all, HookSettings{Extension: name, Settings: settings})
	}
	return all
}

// PackNames lists the VariablePacks that a class uses, also through its ExtensionConfig.
func (f *Fleet) PackNames(class *clusterv1.ClusterClass) []string {
	var names []string
	for _, hook := range f.HookSettings(class) {
		names = append(names, variables.PackNames(hook.Settings)...)
	}
	return names
}

// UsesPacks reports whether a class names a pack, or has one in its settings.
func (f *Fleet) UsesPacks(class *clusterv1.ClusterClass) bool {
	return slices.ContainsFunc(f.HookSettings(class), func(hook HookSettings) bool { return variables.UsesPacks(hook.Settings) })
}

// PackSpecs returns the packs of a class that are at hand, by the name that messages give them. The hook reports a
// setting that cannot be parsed.
func (f *Fleet) PackSpecs(class *clusterv1.ClusterClass) map[string]v1alpha1.VariablePackSpec {
	specs := map[string]v1alpha1.VariablePackSpec{}
	for _, name := range f.PackNames(class) {
		if pack := f.Pack(name); pack != nil && pack.Value != nil {
			specs["VariablePack "+name] = pack.Value.Spec
		}
	}
	for i, hook := range f.HookSettings(class) {
		var spec v1alpha1.VariablePackSpec
		if text := hook.Settings["pack"]; text != "" && yaml.Unmarshal([]byte(text), &spec) == nil {
			specs[fmt.Sprintf("the setting pack of call %d", i+1)] = spec
		}
	}
	return specs
}

// Pack returns a VariablePack, or nil.
func (f *Fleet) Pack(name string) *Entry[*v1alpha1.VariablePack] {
	return f.Packs[types.NamespacedName{Name: name}]
}

func (f *Fleet) hasAnyPack(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f.Pack(name) != nil })
}

func (f *Fleet) hasMalformedPack(class *clusterv1.ClusterClass) bool {
	return slices.ContainsFunc(f.PackNames(class), func(name string) bool { return f.Pack(name) != nil && f.Pack(name).Value == nil })
}

// PackSource hands the fleet's packs and CRDs to the hooks.
func (f *Fleet) PackSource() variables.PackSource {
	source := packSource{packs: map[string]*v1alpha1.VariablePack{}, crds: f.Definitions.ByName()}
	for key, entry := range f.Packs {
		if entry.Value != nil {
			source.packs[key.Name] = entry.Value
		}
	}
	for name := range f.UninstalledCRDs {
		if source.crds[name] == nil {
			source.crds[name] = nil
		}
	}
	return source
}

type packSource struct {
	packs map[string]*v1alpha1.VariablePack
	// crds holds nil for a CRD that is known not to be installed.
	crds map[string]*apiextensionsv1.CustomResourceDefinition
}

func (s packSource) Packs(context.Context) (map[string]*v1alpha1.VariablePack, error) {
	return s.packs, nil
}

func (s packSource) CRDNames(context.Context) (names []string, partial bool, err error) {
	return slices.Collect(maps.Keys(s.crds)), true, nil
}

func (s packSource) CRD(_ context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	return s.crds[name], nil
}
