package variables

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	patchvariables "sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/variables"

	"capivara.dev/capivara/variables/cluster"
	"capivara.dev/capivara/variables/internal/builtin"
	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/merge"
	"capivara.dev/capivara/variables/internal/resolve"
	"capivara.dev/capivara/variables/internal/settings"
)

// ClusterValues holds a Cluster's cluster-scope variables, for the controllers.
type ClusterValues struct {
	Kubeconfig      Resolved[cluster.Kubeconfig]
	OpenStack       Resolved[cluster.OpenStack]
	WorkloadSecrets Resolved[cluster.WorkloadSecrets]
	ArgoCD          Resolved[cluster.ArgoCD]

	secretNames, metadataKeys, argoCDProjects settings.Patterns
}

// Resolved is the value of one variable for one Cluster: its own, or else the class's values.<name>, merged with
// what the class's packs give.
type Resolved[T any] struct {
	// Name is the variable's name on the Cluster, with the class's prefix.
	Name string
	// Value is nil when the variable is not offered, not set or not valid.
	Value *T
	// Err says why the value is not valid. Cluster API admits a Cluster unchecked while its class is not ready.
	Err error
	// Enforced has only the fields that the packs enforce, or all fields if the variable is locked. It is set even while
	// the value is not valid, because those fields hold whatever the Cluster says.
	Enforced *T

	// Class is what the Cluster would get without a value of its own, and ClassErr says why that is not valid.
	// Both are set only together with Err.
	Class    *T
	ClassErr error
	// Repaired is the value without the Cluster's fields that Err names, or else Class. It is set only together with Err.
	Repaired *T
}

// ResolveCluster finds a Cluster's values through the definitions in its class's status, and validates them.
// It leaves secretNames to [ClusterValues.CheckSecretName], so that one refused entry does not hold up the others.
func ResolveCluster(class *clusterv1.ClusterClass, c *clusterv1.Cluster) ClusterValues {
	s := settings.FromStatus(class, builtins)
	r := clusterResolver{settings: s, infrastructure: engine.Select(builtinMutators, engine.Target{
		GroupVersionKind: class.Spec.Infrastructure.TemplateRef.GroupVersionKind(), Role: RoleInfrastructure,
	})}
	if len(s.Layers) > 0 {
		r.builtin = builtinOf(c)
	}
	for _, v := range c.Spec.Topology.Variables {
		r.given = append(r.given, runtimehooksv1.Variable{Name: v.Name, Value: v.Value})
	}
	r.merger = r.mergerOf(r.given)
	return ClusterValues{
		Kubeconfig:      resolveVariable[cluster.Kubeconfig](r, builtin.KubeconfigName),
		OpenStack:       resolveVariable[cluster.OpenStack](r, builtin.OpenStackName),
		WorkloadSecrets: resolveVariable[cluster.WorkloadSecrets](r, builtin.WorkloadSecretsName),
		ArgoCD:          resolveVariable[cluster.ArgoCD](r, builtin.ArgoCDName),
		secretNames:     s.SecretNames, metadataKeys: s.MetadataKeys, argoCDProjects: s.ArgoCDProjects,
	}
}

// clusterResolver holds all that one Cluster's values depend on.
type clusterResolver struct {
	settings       *settings.Settings
	infrastructure *engine.Selection
	builtin        []byte
	// given are the Cluster's own values, and merger merges those with the class's.
	given  []runtimehooksv1.Variable
	merger *resolve.Merger
}

func (r clusterResolver) mergerOf(given []runtimehooksv1.Variable) *resolve.Merger {
	resolver := resolve.New(r.settings)
	values := resolver.Cluster(context.Background(), given)
	// As in the hook, a value from the settings is skipped if it needs another provider.
	usage := func(name string) definition.Usage {
		return definition.Usage{Read: r.infrastructure.ReadsVariable(name)}
	}
	maps.DeleteFunc(values, func(name string, v *definition.Value) bool {
		return v.FromSettings && len(v.Problems) == 0 && len(v.Unused(v, usage(name))) > 0
	})
	return resolver.NewMerger(values, r.builtin, usage)
}

// validGiven returns the Cluster's values without the invalid ones. A variable may be computed from one of those.
func (r clusterResolver) validGiven() []runtimehooksv1.Variable {
	invalid := map[string]bool{}
	for _, offer := range r.settings.Offers {
		v := r.merger.InEffect(context.Background(), offer.Name, resolve.Place{})
		invalid[offer.NameOnCluster] = v != nil && len(v.Problems) > 0
	}
	return slices.DeleteFunc(slices.Clone(r.given), func(v runtimehooksv1.Variable) bool { return invalid[v.Name] })
}

// repairedGiven returns the Cluster's value of an invalid variable without the fields that are at fault, if any are left.
func (r clusterResolver) repairedGiven(offer settings.Offer) []runtimehooksv1.Variable {
	own := r.merger.Given(context.Background(), r.given)[offer.Name]
	if own == nil {
		return nil
	}
	problems := r.merger.InEffect(context.Background(), offer.Name, resolve.Place{}).Problems
	var kept any
	for _, f := range offer.Merge.Split(own.Plain) {
		if !slices.ContainsFunc(problems, func(p definition.Problem) bool { return p.Variable == offer.Name && f.IsAt(p.Field) }) {
			kept = f.AddTo(kept, f.Value)
		}
	}
	if kept == nil {
		return nil
	}
	return []runtimehooksv1.Variable{{Name: offer.NameOnCluster, Value: apiextensionsv1.JSON{Raw: merge.Encode(kept)}}}
}

func resolveVariable[T any](r clusterResolver, name string) Resolved[T] {
	i := slices.IndexFunc(r.settings.Offers, func(offer settings.Offer) bool { return offer.Name == name })
	if i < 0 {
		return Resolved[T]{}
	}
	offer := r.settings.Offers[i]
	resolved := Resolved[T]{Name: offer.NameOnCluster}
	if offer.Err != nil {
		resolved.Err = fmt.Errorf("%s: the packs' values in the class's status cannot be read: %w", resolved.Name, offer.Err)
		resolved.ClassErr = resolved.Err
		return resolved
	}
	resolved.Value, resolved.Err = valueIn[T](r.merger, name)
	if resolved.Err == nil {
		resolved.Enforced = enforcedIn[T](r.merger, name)
		return resolved
	}

	valid := r.validGiven()
	withoutOwn := r.mergerOf(valid)
	resolved.Enforced = enforcedIn[T](withoutOwn, name)
	resolved.Class, resolved.ClassErr = valueIn[T](withoutOwn, name)
	repaired, _ := valueIn[T](r.mergerOf(append(valid, r.repairedGiven(offer)...)), name)
	resolved.Repaired = cmp.Or(repaired, resolved.Class)
	return resolved
}

func valueIn[T any](merger *resolve.Merger, name string) (*T, error) {
	v := merger.InEffect(context.Background(), name, resolve.Place{})
	if v == nil {
		return nil, nil
	}
	var report definition.Report
	report.Add("", v.Problems...)
	if err := report.Err(); err != nil {
		return nil, err
	}
	return v.Typed.(*T), nil
}

func enforcedIn[T any](merger *resolve.Merger, name string) (typed *T) {
	// Each layer was decoded into a T when it was validated.
	utilruntime.Must(json.Unmarshal(merge.Encode(merger.Enforced(context.Background(), name)), &typed))
	return typed
}

// builtinOf returns the variable builtin as the hook gets it, with the labels that the topology controller adds.
func builtinOf(c *clusterv1.Cluster) []byte {
	labelled := *c
	labelled.Labels = labels.Merge(c.Labels, labels.Set{clusterv1.ClusterNameLabel: c.Name, clusterv1.ClusterTopologyOwnedLabel: ""})
	global, err := patchvariables.Global(clusterv1.Topology{}, &labelled, nil)
	utilruntime.Must(err) // It only encodes strings.
	return global[0].Value.Raw
}

// AllowsKubeconfigKey says whether the class lets a Cluster put a label or annotation with this key on its kubeconfig
// Secret, or on Argo CD's.
func (v ClusterValues) AllowsKubeconfigKey(key string) bool { return v.metadataKeys.Allow(key) }

// AllowsArgoCDProject says whether the class lets a Cluster choose a project of Argo CD.
func (v ClusterValues) AllowsArgoCDProject(name string) bool { return v.argoCDProjects.Allow(name) }

// CheckSecretName returns an error unless the class's secretNames setting allows a Secret.
func (v ClusterValues) CheckSecretName(name string) error {
	if !v.secretNames.Allow(name) {
		return errors.New(resolve.SecretNotAllowed)
	}
	return nil
}
