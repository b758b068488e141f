package topology

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	coreadmission "sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/util/contract"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
)

// AdmitClass returns why the server would refuse a class or one of its templates, in the fleet after a change. What
// the change leaves alone is not checked again. With no fleet before it, empty fields are left to the caller.
func AdmitClass(ctx context.Context, key types.NamespacedName, before, after *fleet.Fleet) []error {
	isUpdate := before != nil
	if !isUpdate {
		before = fleet.New()
	}
	var errs []error
	class := after.Classes[key]
	old := before.Classes[key]
	if class != old {
		fake := &fakeClient{}
		for _, name := range fleet.Sorted(after.Clusters) {
			if cluster := after.Clusters[name].Value; cluster != nil && cluster.GetClassKey() == key {
				fake.clusters = append(fake.clusters, *cluster)
			}
		}
		var oldClass client.Object
		if old != nil {
			oldClass = old.Value
		}
		refusals := checkDefinition(ctx, after.Definitions, class.Value, oldClass)
		if len(refusals) == 0 {
			refusals = kinds.Causes(kinds.Validate(ctx, &coreadmission.ClusterClass{Client: fake}, class.Value, oldClass))
		}
		if isUpdate {
			refusals = append(refusals, class.NewEmptyFields(old)...)
		}
		for _, err := range refusals {
			errs = append(errs, &ClassError{class.Origin.Errorf("%w", err)})
		}
	}
	for _, name := range after.PackNames(class.Value) {
		if err := admitPack(name, before, after); err != nil {
			errs = append(errs, &ClassError{err})
		}
	}
	for _, ref := range fleet.References(class.Value) {
		if template, old := after.Templates[ref.TemplateKey], before.Templates[ref.TemplateKey]; template != nil && template != old {
			var oldObject *unstructured.Unstructured
			if old != nil {
				oldObject = old.Unstructured
			}
			refusals := after.Definitions.Admit(ctx, template.Unstructured, oldObject)
			if isUpdate && len(refusals) == 0 {
				refusals = kinds.NewErrors(kinds.EmptyFields(template.Unstructured), kinds.EmptyFields(oldObject))
			}
			for _, err := range refusals {
				errs = append(errs, &ClassError{template.Errorf("%w", err)})
			}
		}
	}
	return errs
}

// checkDefinition applies the limits in the CustomResourceDefinition of a Cluster or a class, if there is one.
func checkDefinition(ctx context.Context, definitions kinds.Definitions, object, old client.Object) []error {
	encoded, err := kinds.Encode(object)
	if err != nil || definitions[encoded.GroupVersionKind().GroupKind()] == nil {
		return kinds.Causes(err)
	}
	var encodedOld *unstructured.Unstructured
	if old != nil {
		encodedOld, err = kinds.Encode(old)
	}
	return append(kinds.Causes(err), definitions.Admit(ctx, encoded, encodedOld)...)
}

// Previous is a Cluster before an update. Class and State may be nil.
type Previous struct {
	Cluster *clusterv1.Cluster
	Class   *clusterv1.ClusterClass
	State   *State
}

// Admit returns the Cluster with its defaults, and all the reasons for which the server would refuse it, as a new one
// if previous is nil.
func (c *Class) Admit(ctx context.Context, given *clusterv1.Cluster, previous *Previous) (*clusterv1.Cluster, []error) {
	var old *clusterv1.Cluster
	if previous != nil {
		old = previous.Cluster
	}
	cluster, errs := c.Default(ctx, given, old)
	if cluster == nil {
		cluster = withVersionPrefix(given)
	}
	return cluster, append(errs, c.validate(ctx, cluster, previous)...)
}

func (c *Class) validate(ctx context.Context, cluster *clusterv1.Cluster, previous *Previous) []error {
	fake := &fakeClient{classes: []*clusterv1.ClusterClass{c.ClusterClass}, contracts: map[string]map[string]string{}}
	var old client.Object
	if previous != nil {
		old = previous.Cluster
		if previous.Class != nil {
			fake.classes = append(fake.classes, previous.Class)
		}
		if previous.Cluster.Spec.Topology.Version != cluster.Spec.Topology.Version {
			running := fake.addRunning(previous)
			old = running
			cluster = cluster.DeepCopy()
			cluster.Spec.ControlPlaneRef = cmp.Or(cluster.Spec.ControlPlaneRef, running.Spec.ControlPlaneRef)
		}
	}
	if errs := checkDefinition(ctx, c.definitions, cluster, old); len(errs) > 0 {
		return errs
	}
	return kinds.Causes(kinds.Validate(ctx, &coreadmission.Cluster{Client: fake, ClusterCacheReader: fake}, cluster, old))
}

// addRunning gives the webhook what it reads before it accepts a new version, and returns the old Cluster with its
// references. Unless it was read live, the Cluster is assumed to have finished its last upgrade.
func (c *fakeClient) addRunning(previous *Previous) *clusterv1.Cluster {
	old := previous.Cluster.DeepCopy()
	if previous.State != nil && previous.State.Live {
		for _, part := range previous.State.Parts {
			c.objects = append(c.objects, part.Object)
			c.machines = append(c.machines, part.Machines...)
		}
	} else {
		if !old.Spec.ControlPlaneRef.IsDefined() {
			old.Spec.ControlPlaneRef = clusterv1.ContractVersionedObjectReference{APIGroup: kinds.KubeadmControlPlane.Group, Kind: kinds.KubeadmControlPlane.Kind, Name: old.Name}
		}
		ref := old.Spec.ControlPlaneRef
		c.objects = append(c.objects, stableControlPlane(ref.GroupKind().WithVersion(kinds.HubVersion), ref.Name, old.Spec.Topology.Version))
	}
	ref := old.Spec.ControlPlaneRef
	c.contracts[contract.CalculateCRDName(ref.APIGroup, ref.Kind)] = map[string]string{clusterv1.GroupVersion.String(): kinds.HubVersion}
	return old
}
