package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/preview/fleet"
	"capivara.dev/capivara/internal/preview/live"
	"capivara.dev/capivara/internal/preview/mask"
	"capivara.dev/capivara/internal/preview/origins"
	"capivara.dev/capivara/internal/preview/topology"
	"capivara.dev/capivara/internal/suggest"
)

// Values explains the values of one Cluster, named NAME or NAMESPACE/NAME, or of all if name is empty. They come from
// the input's files or, if config is not nil, from a management cluster. The scope limits all Clusters to in.Namespace,
// unless it is AllNamespaces. If some Clusters fail, the report has the others.
func Values(ctx context.Context, in Input, config *rest.Config, name string, scope Scope) (_ *origins.Report, err error) {
	defer maskError(&err)
	key := types.NamespacedName{Namespace: in.Namespace, Name: name}
	if namespace, rest, found := strings.Cut(name, "/"); found {
		key, scope = types.NamespacedName{Namespace: namespace, Name: rest}, OneNamespace
	}
	f, err := in.loadForValues(ctx, config, key, scope)
	if err != nil {
		return nil, err
	}
	keys, err := chooseClusters(f, key, scope)
	if err == nil && !f.Live {
		err = f.Check(keys, nil, nil)
	}
	if err != nil {
		return nil, err
	}

	engine := &topology.Engine{ExtensionConfigs: in.ExtensionConfigs}
	parts, errs := make([]origins.Report, len(keys)), make([]error, len(keys))
	inEffect := make([]credentials, len(keys))
	err = fleet.Each(ctx, keys, in.Progress, func(ctx context.Context, i int) error {
		entry := f.Clusters[keys[i]]
		var failures []error
		parts[i], failures = explainCluster(ctx, engine, f, entry.Value, &inEffect[i])
		for _, err := range failures {
			if _, ofClass := errors.AsType[*topology.ClassError](err); !ofClass {
				err = entry.Origin.Errorf("%w", err)
			}
			errs[i] = errors.Join(errs[i], err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	report := &origins.Report{}
	for _, part := range parts {
		report.Clusters, report.Warnings = append(report.Clusters, part.Clusters...), append(report.Warnings, part.Warnings...)
	}
	known := mask.NewKnown(append(credentialsOf(keys, f), slices.Concat(inEffect...)...))
	report.Hide(known)
	report.Warnings = slices.Compact(slices.Sorted(slices.Values(report.Warnings)))
	return report, hideInError(known, errors.Join(errs...))
}

func (in Input) loadForValues(ctx context.Context, config *rest.Config, key types.NamespacedName, scope Scope) (*fleet.Fleet, error) {
	if config == nil {
		files := in.load(in.Files)
		return files.Fleet, files.err
	}
	client, err := live.NewClient(config)
	if err != nil {
		return nil, err
	}
	wanted := fleet.New()
	if scope == AllNamespaces {
		key.Namespace = ""
	} else if key.Name != "" {
		wanted.Clusters[key] = &fleet.Entry[*clusterv1.Cluster]{}
	}
	return client.Fleet(ctx, key.Namespace, wanted)
}

// chooseClusters returns the Clusters with a topology that have the key's name, or any name if that is empty.
func chooseClusters(f *fleet.Fleet, key types.NamespacedName, scope Scope) ([]types.NamespacedName, error) {
	var chosen []types.NamespacedName
	var names []string
	for _, other := range fleet.Sorted(f.Clusters) {
		names = append(names, other.String())
		if scope != AllNamespaces && other.Namespace != key.Namespace || key.Name != "" && other.Name != key.Name {
			continue
		}
		if cluster := f.Clusters[other].Value; cluster == nil || cluster.Spec.Topology.IsDefined() {
			chosen = append(chosen, other)
		} else if key.Name != "" {
			return nil, fmt.Errorf("the Cluster %s has no spec.topology, and so no variables", other)
		}
	}
	where := " in namespace " + key.Namespace
	if scope == AllNamespaces {
		where = ""
	}
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case key.Name == "":
		return nil, errors.New("there is no Cluster with a spec.topology" + where)
	case len(names) == 0:
		return nil, fmt.Errorf("there is no Cluster %s%s", key.Name, where)
	}
	return nil, fmt.Errorf("there is no Cluster %s%s; did you mean %q?", key.Name, where, suggest.Nearest(key.String(), names))
}

// explainCluster adds the credentials that are in effect to found, since a computed one is in no file.
func explainCluster(ctx context.Context, engine *topology.Engine, f *fleet.Fleet, given *clusterv1.Cluster, found *credentials) (origins.Report, []error) {
	class, errs := engine.ClassOf(ctx, f, given)
	if len(errs) > 0 {
		return origins.Report{}, errs
	}
	cluster, errs := class.Default(ctx, given, nil)
	if len(errs) > 0 {
		return origins.Report{}, errs
	}
	explanations, warnings, err := class.Explain(ctx, cluster)
	if err != nil {
		return origins.Report{}, []error{err}
	}
	for _, explanation := range explanations {
		for _, part := range explanation.Parts {
			for _, variable := range part.Variables {
				found.add(variable.Name, variable.Value)
			}
		}
	}
	report := origins.Report{Clusters: []origins.Cluster{origins.Of(given, explanations)}}
	for _, warning := range slices.Concat(class.Warnings, warnings) {
		warning = mask.Text(warning)
		if !slices.ContainsFunc(report.Clusters[0].Skipped, func(skipped string) bool { return strings.HasSuffix(warning, skipped) }) {
			report.Warnings = append(report.Warnings, warning)
		}
	}
	return report, nil
}
