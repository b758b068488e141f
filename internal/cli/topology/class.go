package topology

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/contract"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/variables"
)

// Class is a ClusterClass as its reconciler leaves it, with the variables in its status, and all that it refers to.
type Class struct {
	*clusterv1.ClusterClass
	// Errors say why no Cluster of the class can reconcile.
	Errors   []error
	Warnings []string
	// OtherExtensionPatches are the names of the patches that only another extension can make.
	OtherExtensionPatches []string
	// RolloutPolicy is the policy that the class names, if any. Revision then names its present settings, unless a pack is missing.
	RolloutPolicy, Revision string

	templates   map[fleet.Reference]*unstructured.Unstructured
	contracts   map[string]map[string]string
	extensions  map[string]extension
	definitions kinds.Definitions
	packs       *variables.Packs
	// undiscoveredPatches are the patches whose variables cannot be discovered.
	undiscoveredPatches []string
	discovery           *discovery
	// digest caches digestWithoutSettings.
	digest func() string
	// held is nil unless the class comes from [Class.Holding].
	held *heldSettings
}

func (e *Engine) prepare(ctx context.Context, f *fleet.Fleet, object *clusterv1.ClusterClass) *Class {
	class := &Class{
		ClusterClass: object,
		templates:    map[fleet.Reference]*unstructured.Unstructured{},
		contracts:    map[string]map[string]string{},
		extensions:   map[string]extension{},
		definitions:  f.Definitions,
		packs:        e.Packs(f),
	}
	class.digest = sync.OnceValue(class.digestWithoutSettings)
	class.findTemplates(f)
	class.findExtensions(f, e.ExtensionConfigs)
	class.findRolloutPolicy(ctx, f)
	class.warnOfMisspeltSelectors(f)
	if len(class.Errors) == 0 {
		class.discover(kinds.WithoutLogs(ctx), f)
	}
	return class
}

func (c *Class) findTemplates(f *fleet.Fleet) {
	for _, ref := range fleet.References(c.ClusterClass) {
		template, err := f.Template(ref)
		if err == nil {
			err = errors.Join(template.Problems...)
		}
		var served *unstructured.Unstructured
		if err == nil {
			served, err = f.Definitions.AsServed(template.Unstructured, ref.Version)
		}
		if err != nil {
			c.Errors = append(c.Errors, err)
			continue
		}
		served.SetUID("")
		served.SetOwnerReferences(nil)
		ref.Field = ""
		c.templates[ref] = served
		for _, kind := range []string{ref.Kind, strings.TrimSuffix(ref.Kind, clusterv1.TemplateSuffix)} {
			c.contracts[contract.CalculateCRDName(ref.Group, kind)] = contractLabels(f.Definitions, schema.GroupKind{Group: ref.Group, Kind: kind}, served)
		}
	}
}

// contractLabels says which Cluster API contract a kind follows, which decides where a control plane names its machine
// template. Without the kind's definition, it is inferred from the template's version and shape.
func contractLabels(definitions kinds.Definitions, kind schema.GroupKind, template *unstructured.Unstructured) map[string]string {
	prefix := clusterv1.GroupVersion.Group + "/"
	version := template.GroupVersionKind().Version
	for _, contractVersion := range []string{"v1beta2", "v1beta1"} {
		if slices.Contains(strings.Split(definitions.Labels(kind)[prefix+contractVersion], "_"), version) {
			return map[string]string{prefix + contractVersion: version}
		}
	}
	if _, newShape, _ := unstructured.NestedFieldNoCopy(template.Object, "spec", "template", "spec", "machineTemplate", "spec"); newShape || version == "v1beta2" {
		return map[string]string{prefix + "v1beta2": version}
	}
	return map[string]string{prefix + "v1beta1": version}
}

func (c *Class) findExtensions(f *fleet.Fleet, capivaraNames []string) {
	for _, name := range fleet.ExtensionNames(c.ClusterClass) {
		c.extensions[name] = extension{isCapivara: slices.Contains(capivaraNames, name), settings: f.SettingsOf(name)}
		if f.Live && f.Extension(name) == nil {
			c.Errors = append(c.Errors, fmt.Errorf("spec.patches: the ExtensionConfig %s is missing", name))
		}
	}
	isOtherExtension := func(handler string) bool {
		_, name, _ := strings.Cut(handler, ".")
		return handler != "" && !c.extensions[name].isCapivara
	}
	for _, patch := range c.Spec.Patches {
		external := ptr.Deref(patch.External, clusterv1.ExternalPatchDefinition{})
		if isOtherExtension(external.DiscoverVariablesExtension) {
			c.undiscoveredPatches = append(c.undiscoveredPatches, patch.Name)
		}
		if isOtherExtension(external.GeneratePatchesExtension) {
			c.OtherExtensionPatches = append(c.OtherExtensionPatches, patch.Name)
			c.warnf("patch %s belongs to another extension (%s) and is not run; its variables are not validated", patch.Name, external.GeneratePatchesExtension)
		}
		if isOtherExtension(external.ValidateTopologyExtension) {
			c.warnf("patch %s is validated by another extension (%s), which is not run", patch.Name, external.ValidateTopologyExtension)
		}
	}
}

func (c *Class) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf("ClusterClass %s: ", client.ObjectKeyFromObject(c))+fmt.Sprintf(format, args...))
}
