package variables

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	patchvariables "sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/variables"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/cluster"
	"capivara.dev/capivara/variables/internal/builtin"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/settings"
	"capivara.dev/capivara/variables/internal/values"
)

// ClusterValues holds a Cluster's cluster-scope variables, for the controllers.
type ClusterValues struct {
	Kubeconfig      Resolved[cluster.Kubeconfig]
	OpenStack       Resolved[cluster.OpenStack]
	WorkloadSecrets Resolved[cluster.WorkloadSecrets]
	ArgoCD          Resolved[cluster.ArgoCD]

	secretNames, metadataKeys, argoCDProjects values.Patterns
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
	infrastructure := engine.Select(builtinMutators, engine.Target{
		GroupVersionKind: class.Spec.Infrastructure.TemplateRef.GroupVersionKind(), Role: RoleInfrastructure,
	})
	given := values.Cluster{Usage: func(name string) values.Usage { return values.Usage{Read: infrastructure.ReadsVariable(name)} }}
	if len(s.PackValues) > 0 {
		given.Builtin = builtinOf(c)
	}
	for _, v := range c.Spec.Topology.Variables {
		given.Variables = append(given.Variables, runtimehooksv1.Variable{Name: v.Name, Value: v.Value})
	}
	r := s.NewResolver(context.Background(), given)
	return ClusterValues{
		Kubeconfig:      resolveVariable[cluster.Kubeconfig](r, s.Offer(builtin.KubeconfigName)),
		OpenStack:       resolveVariable[cluster.OpenStack](r, s.Offer(builtin.OpenStackName)),
		WorkloadSecrets: resolveVariable[cluster.WorkloadSecrets](r, s.Offer(builtin.WorkloadSecretsName)),
		ArgoCD:          resolveVariable[cluster.ArgoCD](r, s.Offer(builtin.ArgoCDName)),
		secretNames:     s.SecretNames, metadataKeys: s.MetadataKeys, argoCDProjects: s.ArgoCDProjects,
	}
}

func resolveVariable[T any](r *values.Resolver, offer values.Offer) Resolved[T] {
	resolved := Resolved[T]{Name: offer.NameOnCluster}
	if offer.Definition == nil {
		return resolved
	}
	if offer.Err != nil {
		resolved.Err = fmt.Errorf("%s: the packs' values in the class's status cannot be read: %w", resolved.Name, offer.Err)
		resolved.ClassErr = resolved.Err
		return resolved
	}
	resolved.Value, resolved.Err = valueIn[T](r, offer)
	if resolved.Err != nil {
		repaired, _ := valueIn[T](r.Repaired(offer), offer)
		r = r.WithoutInvalid()
		resolved.Class, resolved.ClassErr = valueIn[T](r, offer)
		resolved.Repaired = cmp.Or(repaired, resolved.Class)
	}
	// Each layer was decoded into a T when it was validated.
	utilruntime.Must(json.Unmarshal(jsonvalue.Encode(r.Enforced(offer)), &resolved.Enforced))
	return resolved
}

func valueIn[T any](r *values.Resolver, offer values.Offer) (*T, error) {
	v := r.Value(offer.Name, values.Place{})
	if v == nil {
		return nil, nil
	}
	var report values.Report
	report.Add("", v.Problems...)
	if err := report.Err(); err != nil {
		return nil, err
	}
	return v.Typed.(*T), nil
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
		return errors.New(values.SecretNotAllowed)
	}
	return nil
}
