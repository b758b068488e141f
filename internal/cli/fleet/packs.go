package fleet

import (
	"context"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/classsettings"
	"capivara.dev/capivara/variables"
)

// HookSettings returns the settings that each of a class's patches sends to handlers with Capivara's names.
func (f *Fleet) HookSettings(class *clusterv1.ClusterClass) []classsettings.Use {
	return classsettings.Of(class, f.SettingsOf)
}

// Extension returns an ExtensionConfig, or nil.
func (f *Fleet) Extension(name string) *Entry[*runtimev1.ExtensionConfig] {
	return f.Extensions[types.NamespacedName{Name: name}]
}

// SettingsOf returns the settings of an ExtensionConfig. There are none if it is missing or malformed.
func (f *Fleet) SettingsOf(extension string) map[string]string {
	if config := f.Extension(extension); config != nil && config.Value != nil {
		return config.Value.Spec.Settings
	}
	return nil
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
	return slices.ContainsFunc(f.HookSettings(class), func(hook classsettings.Use) bool { return variables.UsesPacks(hook.Settings) })
}

// PacksIn returns the packs that settings hold, and those that they name and that are at hand.
func (f *Fleet) PacksIn(settings map[string]string) []classsettings.Pack {
	return classsettings.Packs(settings, func(name string) *v1alpha1.VariablePack {
		if pack := f.Pack(name); pack != nil {
			return pack.Value
		}
		return nil
	})
}

// PacksOf is [Fleet.PacksIn] for all settings of a class.
func (f *Fleet) PacksOf(class *clusterv1.ClusterClass) []classsettings.Pack {
	var packs []classsettings.Pack
	for _, hook := range f.HookSettings(class) {
		packs = append(packs, f.PacksIn(hook.Settings)...)
	}
	return packs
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
