// Package values is `capivara values`: the values in effect in each part of a Cluster, masked, with the origin of each field.
package values

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/live"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/suggest"
)

// Explain describes the values of one Cluster, named NAME or NAMESPACE/NAME, or of all if name is empty. They come from
// the input's files or, if config is not nil, from a management cluster. The scope limits all Clusters to in.Namespace,
// unless it is AllNamespaces. If some Clusters fail, the report has the others.
func Explain(ctx context.Context, in cli.Input, config *rest.Config, name string, scope cli.Scope) (_ *Report, err error) {
	defer cli.MaskError(&err)
	key := fleet.ParseKey(name, in.Namespace)
	if strings.Contains(name, "/") {
		scope = cli.OneNamespace
	}
	f, err := load(ctx, in, config, key, scope)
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
	parts := make([]Report, len(keys))
	errs := make([]error, len(keys))
	inEffect := make([]cli.Credentials, len(keys))
	err = fleet.Each(ctx, keys, in.Progress, func(ctx context.Context, i int) error {
		entry := f.Clusters[keys[i]]
		var failures []error
		parts[i], failures = explainCluster(ctx, engine, f, entry.Value, &inEffect[i])
		errs[i] = topology.ErrorsOf(entry.Origin, failures)
		return nil
	})
	if err != nil {
		return nil, err
	}
	report := &Report{}
	for _, part := range parts {
		report.Clusters = append(report.Clusters, part.Clusters...)
		report.Warnings = append(report.Warnings, part.Warnings...)
	}
	known := mask.NewKnown(append(cli.CredentialsOf(keys, f), slices.Concat(inEffect...)...))
	report.Hide(known)
	report.Warnings = slices.Compact(slices.Sorted(slices.Values(report.Warnings)))
	return report, known.Error(errors.Join(errs...))
}

func load(ctx context.Context, in cli.Input, config *rest.Config, key types.NamespacedName, scope cli.Scope) (*fleet.Fleet, error) {
	if config == nil {
		return in.Load(in.Files)
	}
	client, err := live.NewClient(config)
	if err != nil {
		return nil, err
	}
	wanted := fleet.New()
	if scope == cli.AllNamespaces {
		key.Namespace = ""
	} else if key.Name != "" {
		wanted.Clusters[key] = &fleet.Entry[*clusterv1.Cluster]{}
	}
	return client.Fleet(ctx, key.Namespace, wanted)
}

// chooseClusters returns the Clusters with a topology that have the key's name, or any name if that is empty.
func chooseClusters(f *fleet.Fleet, key types.NamespacedName, scope cli.Scope) ([]types.NamespacedName, error) {
	var chosen []types.NamespacedName
	var names []string
	for _, other := range fleet.Sorted(f.Clusters) {
		names = append(names, other.String())
		if scope != cli.AllNamespaces && other.Namespace != key.Namespace || key.Name != "" && other.Name != key.Name {
			continue
		}
		if cluster := f.Clusters[other].Value; cluster == nil || cluster.Spec.Topology.IsDefined() {
			chosen = append(chosen, other)
		} else if key.Name != "" {
			return nil, fmt.Errorf("the Cluster %s has no spec.topology, and so no variables", other)
		}
	}
	where := " in namespace " + key.Namespace
	if scope == cli.AllNamespaces {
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
func explainCluster(ctx context.Context, engine *topology.Engine, f *fleet.Fleet, given *clusterv1.Cluster, found *cli.Credentials) (Report, []error) {
	class, errs := engine.ClassOf(ctx, f, given)
	if len(errs) > 0 {
		return Report{}, errs
	}
	cluster, errs := class.Default(ctx, given, nil)
	if len(errs) > 0 {
		return Report{}, errs
	}
	explanations, warnings, err := class.Explain(ctx, cluster)
	if err != nil {
		return Report{}, []error{err}
	}
	for _, explanation := range explanations {
		for _, part := range explanation.Parts {
			for _, variable := range part.Variables {
				found.Add(variable.Name, variable.Value)
			}
		}
	}
	report := Report{Clusters: []Cluster{describe(given, explanations)}}
	for _, warning := range slices.Concat(class.Warnings, warnings, class.WarnOfEarlierSettings(f, given)) {
		warning = mask.Text(warning)
		if !slices.ContainsFunc(report.Clusters[0].Skipped, func(skipped string) bool { return strings.HasSuffix(warning, skipped) }) {
			report.Warnings = append(report.Warnings, warning)
		}
	}
	return report, nil
}
