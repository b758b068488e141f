package e2e

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
)

// ownedObjects are the objects that a topology makes from templates, of any provider, by role: "md-0 bootstrap".
type ownedObjects map[string]*unstructured.Unstructured

func readOwned(t *testing.T, ns *fixture.Namespace, cluster *clusterv1.Cluster) ownedObjects {
	t.Helper()
	owned := ownedObjects{}
	fixture.Eventually(t, "the Cluster's objects can be read", func() error {
		refs := map[string]clusterv1.ContractVersionedObjectReference{"infrastructure": cluster.Spec.InfrastructureRef, "control plane": cluster.Spec.ControlPlaneRef}
		for _, pool := range cluster.Spec.Topology.Workers.MachineDeployments {
			machine := ns.MachineDeployment(cluster, pool.Name).Spec.Template.Spec
			refs[pool.Name+" bootstrap"], refs[pool.Name+" infrastructure"] = machine.Bootstrap.ConfigRef, machine.InfrastructureRef
		}
		pools := &clusterv1.MachinePoolList{}
		if err := ns.Client.List(t.Context(), pools, client.InNamespace(ns.Name), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name}); err != nil {
			return err
		}
		for _, pool := range pools.Items {
			name, machine := pool.Labels[clusterv1.ClusterTopologyMachinePoolNameLabel], pool.Spec.Template.Spec
			refs[name+" bootstrap"], refs[name+" infrastructure"] = machine.Bootstrap.ConfigRef, machine.InfrastructureRef
		}
		for role, ref := range refs {
			object, err := ns.Referent(t.Context(), ns.Name, ref)
			if err != nil {
				return err
			}
			owned[role] = object
		}
		return nil
	})
	return owned
}

// changedIn returns the roles whose spec differs in after, or whose object was replaced.
func (o ownedObjects) changedIn(after ownedObjects) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o)), func(role string) bool {
		return o[role].GetName() == after[role].GetName() && reflect.DeepEqual(o[role].Object["spec"], after[role].Object["spec"])
	})
}

// specs leaves out the names, which a rotation changes.
func (o ownedObjects) specs() map[string]any {
	specs := map[string]any{}
	for role, object := range o {
		specs[role] = object.Object["spec"]
	}
	return specs
}

// generationsAfterReconcile makes the topology controller go through a Cluster once more. It returns the generation of
// the Cluster and of each of its objects, by kind and name.
func generationsAfterReconcile(t *testing.T, ns *fixture.Namespace, name string) map[string]int64 {
	t.Helper()
	cluster := ns.WaitReconciled(name)
	remove := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"annotations": {%q: null}}}`, clusterv1.TemplateClonedFromNameAnnotation))
	// The annotation comes back early in a reconcile, so it takes a second one to show that the first has ended.
	for range 2 {
		infrastructure, err := ns.Referent(t.Context(), ns.Name, cluster.Spec.InfrastructureRef)
		fixture.Must(t, err)
		fixture.Must(t, ns.Client.Patch(t.Context(), infrastructure, remove))
		fixture.Eventually(t, "the topology controller restores an annotation", func() error {
			if ns.Get(infrastructure.GetName(), infrastructure); infrastructure.GetAnnotations()[clusterv1.TemplateClonedFromNameAnnotation] == "" {
				return errors.New("it is missing")
			}
			return nil
		})
	}
	cluster = ns.WaitReconciled(name)
	generations := map[string]int64{"Cluster": cluster.Generation}
	owned := readOwned(t, ns, cluster)
	for _, object := range owned {
		generations[object.GetKind()+" "+object.GetName()] = object.GetGeneration()
	}
	for _, pool := range cluster.Spec.Topology.Workers.MachineDeployments {
		generations["MachineDeployment "+pool.Name] = ns.MachineDeployment(cluster, pool.Name).Generation
	}
	return generations
}
