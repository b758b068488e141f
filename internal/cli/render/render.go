// Package render is `capivara render`: the objects that Cluster API would create for the Clusters in some files.
package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/manifest"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/cli/topology"
)

// Rendering is what Cluster API would create. Its objects are not masked, and may hold credentials.
type Rendering struct {
	Objects  []*unstructured.Unstructured
	Warnings []string
}

// Render generates the objects of every Cluster in the files, in the order of the Clusters' namespaces and names.
func Render(ctx context.Context, in cli.Input) (_ *Rendering, err error) {
	defer cli.MaskError(&err)
	files, filesErr := in.Load(in.Files)
	keys := fleet.Sorted(files.Clusters)
	filesErr = errors.Join(filesErr, files.Check(keys, nil, filesErr))
	if filesErr != nil {
		// The other Clusters are still generated, so that their mistakes are reported in the same run.
		settingsUnparsed := manifest.HasUnparsed(filesErr, kinds.ExtensionConfig.Kind)
		keys = slices.DeleteFunc(keys, func(key types.NamespacedName) bool { return settingsUnparsed || !files.IsComplete(key) })
	}

	r := &renderer{fleet: files, engine: &topology.Engine{ExtensionConfigs: in.ExtensionConfigs}}
	parts := make([]Rendering, len(keys))
	errs := make([]error, len(keys))
	err = fleet.Each(ctx, keys, in.Progress, func(ctx context.Context, i int) error {
		parts[i], errs[i] = r.cluster(ctx, files.Clusters[keys[i]])
		return nil
	})
	known := mask.NewKnown(cli.CredentialsOf(keys, files))
	if err := errors.Join(filesErr, errors.Join(errs...), err); err != nil {
		return nil, known.Error(err)
	}

	all := &Rendering{}
	for _, part := range parts {
		all.Objects = append(all.Objects, part.Objects...)
		all.Warnings = append(all.Warnings, part.Warnings...)
	}
	unusedPacks := r.engine.CheckUnusedPacks(ctx, files, fleet.New(), files)
	all.Warnings = append(all.Warnings, unusedPacks...)
	if len(all.Objects) == 0 {
		return nil, errors.New(strings.Join(append(unusedPacks, "the input holds no Cluster with a spec.topology; give a Cluster beside its class and the templates"), "\n"))
	}
	slices.Sort(all.Warnings)
	all.Warnings = slices.Compact(all.Warnings)
	for i, warning := range all.Warnings {
		all.Warnings[i] = known.Text(mask.Text(warning))
	}
	return all, nil
}

type renderer struct {
	fleet  *fleet.Fleet
	engine *topology.Engine
	// admitted holds a function per class that says why it would be refused.
	admitted sync.Map
}

func (r *renderer) cluster(ctx context.Context, entry *fleet.Entry[*clusterv1.Cluster]) (Rendering, error) {
	if !entry.Value.Spec.Topology.IsDefined() {
		return Rendering{Warnings: []string{fmt.Sprintf("%s has no spec.topology, and is left out", entry.Origin)}}, nil
	}
	rendering, errs := r.generate(ctx, entry.Value)
	rendering.Warnings = append(rendering.Warnings, r.emptyFields(entry, rendering.Objects)...)
	return rendering, topology.ErrorsOf(entry.Origin, errs)
}

// emptyFields returns warnings, not errors. Published classes have empty fields, and it helps to see their result.
func (r *renderer) emptyFields(cluster *fleet.Entry[*clusterv1.Cluster], generated []*unstructured.Unstructured) []string {
	var warnings []string
	add := func(origin manifest.Object, prefix string, errs []error) {
		for _, err := range errs {
			warnings = append(warnings, origin.Errorf("%s%w", prefix, err).Error())
		}
	}
	class := r.fleet.Classes[cluster.Value.GetClassKey()]
	add(class.Origin, "", class.EmptyFields)
	for _, ref := range fleet.References(class.Value) {
		template := r.fleet.Templates[ref.TemplateKey]
		add(template.Object, "", kinds.EmptyFields(template.Unstructured))
	}
	add(cluster.Origin, "", cluster.EmptyFields)
	for _, object := range generated {
		if object.GetKind() != kinds.Cluster.Kind {
			add(cluster.Origin, object.GetKind()+" "+object.GetName()+": ", kinds.EmptyFields(object))
		}
	}
	return warnings
}

func (r *renderer) generate(ctx context.Context, given *clusterv1.Cluster) (Rendering, []error) {
	key := given.GetClassKey()
	admit, _ := r.admitted.LoadOrStore(key, sync.OnceValue(func() []error { return topology.AdmitClass(ctx, key, nil, r.fleet) }))
	if errs := admit.(func() []error)(); len(errs) > 0 {
		return Rendering{}, errs
	}
	class, errs := r.engine.ClassOf(ctx, r.fleet, given)
	if len(errs) > 0 {
		return Rendering{}, errs
	}
	cluster, errs := class.Admit(ctx, given, nil)
	if len(errs) > 0 {
		return Rendering{}, errs
	}
	state, err := class.Generate(ctx, cluster, nil)
	if err != nil {
		return Rendering{}, []error{err}
	}
	encoded, err := kinds.Encode(state.Cluster)
	if err != nil {
		return Rendering{}, []error{err}
	}

	rendering := Rendering{
		Objects:  []*unstructured.Unstructured{{Object: topology.Intent(encoded)}},
		Warnings: slices.Concat(class.Warnings, state.Warnings, class.WarnOfEarlierSettings(r.fleet, given)),
	}
	for _, part := range state.Parts {
		for _, object := range part.Objects() {
			rendering.Objects = append(rendering.Objects, object)
			for _, err := range r.fleet.Definitions.Admit(ctx, object, nil) {
				errs = append(errs, fmt.Errorf("%s %s would be refused: %w", object.GetKind(), object.GetName(), err))
			}
		}
	}
	return rendering, errs
}
