package plan

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables"
)

// controllerInputs is what one side asks of Capivara's controllers.
type controllerInputs struct {
	kubeconfig map[string]any
	// argoCD is nil if the Cluster is not registered.
	argoCD *desired.Registration
	// deliveries are by the name of the Secret in the workload cluster.
	deliveries map[string]any
	sources    map[string]desired.Delivery
	refused    map[string][]error
}

func (s *side) controllerInputs() controllerInputs {
	a := controllerInputs{deliveries: map[string]any{}, sources: map[string]desired.Delivery{}, refused: map[string][]error{}}
	if s == nil || s.class == nil {
		return a
	}
	values := variables.ResolveCluster(s.class.ClusterClass, s.cluster)
	if metadata := desired.KubeconfigMetadata(values, s.cluster, desired.Metadata{}); len(metadata.Labels)+len(metadata.Annotations) > 0 {
		a.kubeconfig = map[string]any{"labels": asJSON(metadata.Labels), "annotations": asJSON(metadata.Annotations)}
	}
	a.argoCD = desired.ArgoCD(values, s.cluster, nil)
	for _, delivery := range desired.Deliveries(values) {
		a.sources[delivery.Name] = delivery
		if delivery.Secret != nil {
			a.deliveries[delivery.Name] = asJSON(delivery.Secret)
		} else {
			a.deliveries[delivery.Name] = asJSON(delivery.CloudConfig)
		}
		for _, err := range []error{delivery.Err, values.CheckSecretName(delivery.Source)} {
			if err != nil {
				a.refused[delivery.Name] = append(a.refused[delivery.Name], err)
			}
		}
	}
	return a
}

// asJSON gives nil for an empty map, which is no different from none.
func asJSON(value any) any {
	var content map[string]any
	utilruntime.Must(json.Unmarshal(mustMarshal(value), &content))
	if len(content) == 0 {
		return nil
	}
	return content
}

// controllerTargets returns the targets of Capivara's controllers. They never roll a machine.
func (c *comparison) controllerTargets() []*Target {
	before, after := c.before.controllerInputs(), c.after.controllerInputs()
	var targets []*Target
	if before.kubeconfig != nil || after.kubeconfig != nil {
		target := newTarget(kubeconfigTarget, c.after.cluster.Name)
		target.record(diff.Values("Secret", fieldpath.New("metadata"), before.kubeconfig, after.kubeconfig))
		if c.before == nil {
			target.raise(Create)
		}
		targets = append(targets, target)
	}
	if before.argoCD != nil || after.argoCD != nil {
		targets = append(targets, compareArgoCD(c.after.cluster.Name, before.argoCD, after.argoCD))
	}

	for _, name := range sets.List(sets.KeySet(before.deliveries).Union(sets.KeySet(after.deliveries))) {
		target := newTarget(secretTarget, name)
		switch from, to := before.deliveries[name], after.deliveries[name]; {
		case from == nil:
			target.raise(Create)
		case to == nil:
			target.addReason(Delete, "delivery stops; the copy in the workload cluster stays")
		default:
			target.record(diff.Values(secretTarget, nil, from, to))
			c.compareSource(target, after.sources[name])
		}
		target.block(after.refused[name])
		targets = append(targets, target)
	}
	return targets
}

// compareArgoCD returns the target for a Cluster's Secret in Argo CD. One of the two sides may be nil.
func compareArgoCD(cluster string, before, after *desired.Registration) *Target {
	target := newTarget(argoCDTarget, cluster)
	if after == nil {
		target.addReason(Delete, "Argo CD loses the cluster, and ApplicationSets delete the Applications that they made for it")
		return target
	}
	if before == nil {
		target.raise(Create)
		before = &desired.Registration{}
	}
	fields := func(r *desired.Registration) map[string]any {
		all := map[string]any{"labels": asJSON(r.Labels), "annotations": asJSON(r.Annotations)}
		if r.Project != "" {
			all["project"] = r.Project
		}
		return all
	}
	target.record(diff.Values(argoCDTarget, nil, fields(before), fields(after)))
	for key, was := range before.Labels {
		if is, found := after.Labels[key]; !found || is != was {
			target.addReason(InPlace, "an ApplicationSet that no longer selects the cluster by its labels deletes the Applications that it made for it, "+
				"and all that they synced unless it has preserveResourcesOnDeletion")
		}
	}
	return target
}

// compareSource reports a change to the Secret that a delivery reads, if that is among the files.
func (c *comparison) compareSource(target *Target, delivery desired.Delivery) {
	name := types.NamespacedName{Namespace: c.after.cluster.Namespace, Name: delivery.Source}
	old, source := c.Before.Secrets[name], c.After.Secrets[name]
	differs := func(key string) bool { return !source.SameValue(old, key) }
	switch {
	case c.Deleted.Secrets[name] != nil:
		target.addReason(Delete, "its source, Secret %s, is deleted; the copy in the workload cluster stays, and is no longer updated", name)
	case old == nil || source.Equal(old):
	case delivery.Secret == nil || len(delivery.Secret.Keys) == 0 || slices.ContainsFunc(delivery.Secret.Keys, differs):
		target.addReason(InPlace, "the content of its source, Secret %s, changes", name)
	}
}
