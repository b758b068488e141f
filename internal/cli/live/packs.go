package live

import (
	"context"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/contract"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
)

// Class reads one class with all that decides its variables. The fleet has no class if there is none of that name.
func (c *Client) Class(ctx context.Context, key types.NamespacedName) (*fleet.Fleet, error) {
	r := &fleetReader{Client: c, fleet: fleet.New(), requested: map[string]bool{}}
	r.read(ctx, hub(kinds.ClusterClass), key)
	if class := r.fleet.Classes[key]; class != nil && class.Value != nil {
		for _, name := range fleet.ExtensionNames(class.Value) {
			r.read(ctx, hub(kinds.ExtensionConfig), types.NamespacedName{Name: name})
		}
	}
	r.readPacks(ctx, fleet.New())
	return r.fleet, r.err
}

// readPacks reads the packs that the classes use before or after the changes, and the CRDs of their targets.
func (r *fleetReader) readPacks(ctx context.Context, changes *fleet.Fleet) {
	names := fleet.Sorted(changes.Packs)
	var targets []v1alpha1.Target
	for _, side := range []*fleet.Fleet{r.fleet, r.fleet.With(changes)} {
		for _, class := range side.Classes {
			if class.Value == nil {
				continue
			}
			for _, name := range side.PackNames(class.Value) {
				names = append(names, types.NamespacedName{Name: name})
			}
			for _, pack := range side.PacksOf(class.Value) {
				targets = append(targets, pack.Spec.Targets...)
			}
		}
	}
	for _, name := range names {
		r.read(ctx, v1alpha1.GroupVersion.WithKind(v1alpha1.VariablePackKind), name)
	}
	r.readEarlierPacks(ctx)
	r.readOtherPacks(ctx, changes)
	for _, pack := range slices.AppendSeq(slices.Collect(maps.Values(r.fleet.Packs)), maps.Values(changes.Packs)) {
		if pack.Value != nil {
			targets = append(targets, pack.Value.Spec.Targets...)
		}
	}
	seen := map[schema.GroupKind]bool{}
	for _, target := range targets {
		if kind := schema.FromAPIVersionAndKind(target.APIVersion, target.Kind).GroupKind(); !seen[kind] {
			seen[kind] = true
			r.readTargetDefinitions(ctx, kind)
		}
	}
}

// readOtherPacks reads all packs if one has values, because those may be for the variables of any other.
func (r *fleetReader) readOtherPacks(ctx context.Context, changes *fleet.Fleet) {
	hasValues := func(pack *fleet.Entry[*v1alpha1.VariablePack]) bool {
		return pack.Value != nil && len(pack.Value.Spec.Values) > 0
	}
	if r.err != nil || !slices.ContainsFunc(slices.AppendSeq(slices.Collect(maps.Values(r.fleet.Packs)), maps.Values(changes.Packs)), hasValues) {
		return
	}
	err := r.list(ctx, v1alpha1.GroupVersion.WithKind(v1alpha1.VariablePackKind), "", "", func(pack *unstructured.Unstructured) error {
		if r.fleet.Pack(pack.GetName()) != nil {
			return nil
		}
		return r.add(pack)
	})
	// Without them, only a value for a pack that the class does not use is reported as a mistake.
	if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
		r.err = err
	}
}

// readTargetDefinitions tells a CRD that is not installed, which is an error in the pack, from one that may not be read.
func (r *fleetReader) readTargetDefinitions(ctx context.Context, kind schema.GroupKind) {
	r.readDefinition(ctx, kind)
	r.readDefinition(ctx, schema.GroupKind{Group: kind.Group, Kind: strings.TrimSuffix(kind.Kind, clusterv1.TemplateSuffix)})
	if r.err != nil || r.fleet.Definitions[kind] != nil {
		return
	}
	name := contract.CalculateCRDName(kind.Group, kind.Kind)
	crd, err := r.get(ctx, kinds.Definition.WithVersion("v1"), types.NamespacedName{Name: name})
	if err == nil && crd == nil {
		r.fleet.UninstalledCRDs[name] = true
	} else if !apierrors.IsForbidden(err) {
		r.err = err
	}
}
