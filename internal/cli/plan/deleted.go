package plan

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/topology"
)

// deletedCluster returns the targets of a Cluster that is deleted with all its parts.
func (p *planner) deletedCluster(ctx context.Context, key types.NamespacedName) ([]*Target, error) {
	cluster := p.Deleted.Clusters[key].Value
	target := newTarget(clusterTarget, key.Name)
	if _, withNamespace := p.Deleted.NamespaceLabels[key.Namespace]; withNamespace {
		target.addReason(Delete, "its Namespace is in --from and not in -f, and is deleted with everything in it")
	} else {
		target.addReason(Delete, "it is in --from and not in -f, and is deleted with all its machines")
	}
	targets := []*Target{target}
	if !cluster.Spec.Topology.IsDefined() {
		return targets, nil
	}

	c := &comparison{planner: p}
	if err := c.generatePreviousState(ctx, cluster, cluster); err != nil {
		return nil, err
	}
	for _, part := range c.partsBefore() {
		target := newTarget(string(part.role), part.name)
		if part.name == "" {
			target.Name = key.Name
		}
		target.Verdict = Delete
		target.Machines = part.replicas
		targets = append(targets, target)
	}
	if registered := c.before.controllerInputs().argoCD; registered != nil {
		targets = append(targets, compareArgoCD(key.Name, registered, nil))
	}
	return targets, nil
}

// deletedDependencies returns why the Clusters of a class cannot do without what the change deletes.
func (p *planner) deletedDependencies(key types.NamespacedName) []error {
	if p.Deleted.Classes[key] != nil {
		return []error{fmt.Errorf("ClusterClass %s is deleted, which Cluster API refuses while a Cluster uses it", key)}
	}
	var errs []error
	add := func(deleted bool, object any) {
		if deleted {
			errs = append(errs, fmt.Errorf("%v is deleted, and no Cluster of ClusterClass %s can reconcile without it", object, key))
		}
	}
	addDefinition := func(kind schema.GroupKind) {
		add(p.Deleted.Definitions[kind] != nil, "the CustomResourceDefinition of "+kind.String())
	}
	class := p.After.Classes[key].Value
	addDefinition(kinds.Cluster)
	addDefinition(kinds.ClusterClass)
	for _, ref := range fleet.References(class) {
		add(p.Deleted.Templates[ref.TemplateKey] != nil, ref.Kind+" "+ref.NamespacedName.String())
		addDefinition(ref.GroupKind)
		addDefinition(schema.GroupKind{Group: ref.Group, Kind: strings.TrimSuffix(ref.Kind, clusterv1.TemplateSuffix)})
	}
	for _, name := range fleet.ExtensionNames(class) {
		add(p.Deleted.Extension(name) != nil, "ExtensionConfig "+name)
	}
	for _, name := range p.After.PackNames(class) {
		add(p.Deleted.Pack(name) != nil, "VariablePack "+name)
	}
	return errs
}

// partsBefore lists the parts that the Cluster has before the change. If they cannot be generated, it lists the pools.
func (c *comparison) partsBefore() []pool {
	existing := c.existing()
	if existing == nil && c.before != nil {
		return poolsOf(c.before.cluster)
	}
	var parts []pool
	for _, part := range cmp.Or(existing, &topology.State{}).Parts {
		parts = append(parts, pool{role: part.Role, name: part.Name, replicas: machinesOf(part)})
	}
	return parts
}
