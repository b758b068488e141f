package rolloutpolicy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/rollout"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machines;machinesets;machinedeployments;machinepools,verbs=list
// +kubebuilder:rbac:groups=bootstrap.cluster.x-k8s.io;controlplane.cluster.x-k8s.io;infrastructure.cluster.x-k8s.io,resources=*,verbs=get

// How long a provider may take to show that it has work to do.
const (
	// A control plane with Machines reports the generation that it has seen.
	controlPlaneLag = 10 * time.Second
	// A managed control plane first has to ask its cloud.
	managedControlPlaneLag = 2 * time.Minute
	// The kubeadm provider renews the bootstrap data of a MachinePool only together with its token.
	machinePoolLag = 10 * time.Minute
)

// errMissing is about an object that Cluster API has not made yet.
var errMissing = errors.New("does not exist yet")

// observer reads the objects of one Cluster from the API server. Only the few Clusters that are taking a change are
// looked at, so these kinds need no cache.
type observer struct {
	reader  client.Reader
	mapper  meta.RESTMapper
	cluster *clusterv1.Cluster
}

func (s shared) observe(ctx context.Context, cluster *clusterv1.Cluster, target rollout.Target) (seen rollout.Observation, err error) {
	o := observer{reader: s.APIReader, mapper: s.Client.RESTMapper(), cluster: cluster}
	switch kind, name := target.Split(); kind {
	case rollout.MachineDeployment:
		seen, err = o.machineDeployment(ctx, name)
	case rollout.MachinePool:
		seen, err = o.machinePool(ctx, name)
	default:
		seen, err = o.controlPlane(ctx)
	}
	if errors.Is(err, errMissing) {
		return rollout.Observation{Unsettled: target.Label() + " " + err.Error()}, nil
	}
	return seen, err
}

// providerObject has the fields of the contracts that say whether a provider has done its work, in v1beta2 and v1beta1.
type providerObject struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas *int32 `json:"replicas"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration *int64 `json:"observedGeneration"`
		Ready              *bool  `json:"ready"`
		Replicas           *int32 `json:"replicas"`
		UpToDateReplicas   *int32 `json:"upToDateReplicas"`
		UpdatedReplicas    *int32 `json:"updatedReplicas"`
		AvailableReplicas  *int32 `json:"availableReplicas"`
		ReadyReplicas      *int32 `json:"readyReplicas"`
		Conditions         []struct {
			Type   string                 `json:"type"`
			Status metav1.ConditionStatus `json:"status"`
		} `json:"conditions"`
	} `json:"status"`
}

func (o observer) get(ctx context.Context, ref clusterv1.ContractVersionedObjectReference) (*providerObject, error) {
	mapping, err := o.mapper.RESTMapping(ref.GroupKind())
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(mapping.GroupVersionKind)
	if err := o.reader.Get(ctx, client.ObjectKey{Namespace: o.cluster.Namespace, Name: ref.Name}, object); err != nil {
		return nil, err
	}
	read := &providerObject{}
	return read, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, read)
}

// unsettled says what a provider's object is still busy with, or returns "".
func (p *providerObject) unsettled() string {
	if ptr.Deref(p.Status.ObservedGeneration, p.Generation) != p.Generation {
		return "its provider has not seen the change"
	}
	if !ptr.Deref(p.Status.Ready, true) {
		return "its provider reports that it is not ready"
	}
	for _, condition := range p.Status.Conditions {
		isBad := condition.Status == metav1.ConditionFalse && (condition.Type == clusterv1.AvailableCondition || condition.Type == clusterv1.ReadyCondition)
		if isBad || condition.Status == metav1.ConditionTrue && condition.Type == clusterv1.RollingOutCondition {
			return fmt.Sprintf("its condition %s is %s", condition.Type, condition.Status)
		}
	}
	return ""
}

func (o observer) controlPlane(ctx context.Context) (rollout.Observation, error) {
	if !o.cluster.Spec.ControlPlaneRef.IsDefined() {
		return rollout.Observation{}, errMissing
	}
	object, err := o.get(ctx, o.cluster.Spec.ControlPlaneRef)
	if err != nil {
		return rollout.Observation{}, err
	}
	machines, err := o.machines(ctx, client.HasLabels{clusterv1.MachineControlPlaneLabel})
	if err != nil {
		return rollout.Observation{}, err
	}
	status := object.Status
	seen := rollout.Observation{
		Revision: object.Annotations[rollout.RevisionAnnotation],
		Spec:     strconv.FormatInt(object.Generation, 10),
		Machines: identify(machines),
		Lag:      controlPlaneLag,
		Unsettled: cmp.Or(unsettledMachine(machines, isUpToDate), object.unsettled(),
			unequalCounts(object.Spec.Replicas, status.Replicas, cmp.Or(status.UpToDateReplicas, status.UpdatedReplicas), cmp.Or(status.AvailableReplicas, status.ReadyReplicas))),
	}
	if len(machines) == 0 {
		seen.Lag = managedControlPlaneLag
	}
	if text, found := object.Annotations[rollout.ComparisonAnnotation]; found && json.Unmarshal([]byte(text), &seen.Comparison) != nil {
		seen.Comparison = nil // Cluster API writes it again.
	}
	return seen, nil
}

func (o observer) machineDeployment(ctx context.Context, name string) (rollout.Observation, error) {
	ofPool := client.MatchingLabels{clusterv1.ClusterTopologyMachineDeploymentNameLabel: name}
	var pools clusterv1.MachineDeploymentList
	var machineSets clusterv1.MachineSetList
	if err := errors.Join(o.list(ctx, &pools, ofPool), o.list(ctx, &machineSets, ofPool)); err != nil {
		return rollout.Observation{}, err
	}
	if len(pools.Items) != 1 {
		return rollout.Observation{}, errMissing
	}
	pool := &pools.Items[0]
	spec := pool.Spec.Template.Spec
	seen, _, err := o.stamps(ctx, spec)
	if err != nil {
		return seen, err
	}
	machines, err := o.machines(ctx, ofPool)
	seen.Spec = spec.Bootstrap.ConfigRef.Name + " " + spec.InfrastructureRef.Name
	seen.Machines = identify(machines)

	// A Machine's own condition UpToDate stays true for a while after the pool has changed. Its MachineSet cannot mislead.
	hasTemplates := func(machine *clusterv1.Machine) bool {
		return slices.ContainsFunc(machineSets.Items, func(set clusterv1.MachineSet) bool {
			has := set.Spec.Template.Spec
			return metav1.IsControlledBy(machine, &set) && has.Bootstrap.ConfigRef == spec.Bootstrap.ConfigRef && has.InfrastructureRef == spec.InfrastructureRef
		})
	}
	seen.Unsettled = cmp.Or(
		unsettledMachine(machines, func(machine *clusterv1.Machine) bool { return hasTemplates(machine) && isUpToDate(machine) }),
		unequalCounts(pool.Spec.Replicas, new(int32(len(machines))), nil, nil))
	return seen, err
}

func (o observer) machinePool(ctx context.Context, name string) (rollout.Observation, error) {
	var pools clusterv1.MachinePoolList
	if err := o.list(ctx, &pools, client.MatchingLabels{clusterv1.ClusterTopologyMachinePoolNameLabel: name}); err != nil {
		return rollout.Observation{}, err
	}
	if len(pools.Items) != 1 {
		return rollout.Observation{}, errMissing
	}
	pool := &pools.Items[0]
	seen, objects, err := o.stamps(ctx, pool.Spec.Template.Spec)
	if err != nil {
		return seen, err
	}
	// Its objects are changed in place, and only the provider knows which instances have the change.
	seen.Spec = fmt.Sprint(objects[0].Generation, objects[1].Generation)
	seen.Lag = machinePoolLag
	for _, id := range pool.Spec.ProviderIDList {
		seen.Machines = append(seen.Machines, shortID(id))
	}
	// Without MachinePool Machines, only the count of v1beta1 looks at the Nodes.
	status := pool.Status
	ready := ptr.Deref(status.AvailableReplicas, 0)
	if status.Deprecated != nil && status.Deprecated.V1Beta1 != nil {
		ready = min(ready, status.Deprecated.V1Beta1.ReadyReplicas) //nolint:staticcheck // See above.
	}
	seen.Unsettled = cmp.Or(objects[1].unsettled(),
		unequalCounts(pool.Spec.Replicas, new(int32(len(pool.Spec.ProviderIDList))), status.UpToDateReplicas, new(min(ready, int32(len(status.NodeRefs))))))
	return seen, nil
}

// stamps reads the bootstrap and the infrastructure object of a pool. Cluster API writes them one after the other, so
// the pool has a revision only if both have.
func (o observer) stamps(ctx context.Context, spec clusterv1.MachineSpec) (seen rollout.Observation, objects [2]*providerObject, err error) {
	for i, ref := range []clusterv1.ContractVersionedObjectReference{spec.Bootstrap.ConfigRef, spec.InfrastructureRef} {
		objects[i], err = o.get(ctx, ref)
		if apierrors.IsNotFound(err) {
			return seen, objects, errMissing
		} else if err != nil {
			return seen, objects, err
		}
	}
	if revision := objects[0].Annotations[rollout.RevisionAnnotation]; revision == objects[1].Annotations[rollout.RevisionAnnotation] {
		seen.Revision = revision
	}
	return seen, objects, nil
}

func (o observer) list(ctx context.Context, list client.ObjectList, selector client.ListOption) error {
	return o.reader.List(ctx, list, client.InNamespace(o.cluster.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: o.cluster.Name}, selector)
}

func (o observer) machines(ctx context.Context, selector client.ListOption) ([]clusterv1.Machine, error) {
	var machines clusterv1.MachineList
	err := o.list(ctx, &machines, selector)
	return machines.Items, err
}

func isUpToDate(machine *clusterv1.Machine) bool {
	return !conditions.IsFalse(machine, clusterv1.MachineUpToDateCondition)
}

// unsettledMachine says what is wrong with one of some machines, or returns "". A new machine that does not become available
// comes first, because it is why the old ones stay.
func unsettledMachine(machines []clusterv1.Machine, isCurrent func(*clusterv1.Machine) bool) string {
	var unavailable, deleting, inTheWay, old string
	for i := range machines {
		machine := &machines[i]
		switch {
		case !machine.DeletionTimestamp.IsZero():
			deleting = fmt.Sprintf("Machine %s is still being deleted", machine.Name)
		// A KubeadmControlPlane replaces no other machine while it has such a one, which a bad change can leave behind.
		case !isCurrent(machine) && !machine.Status.NodeRef.IsDefined():
			inTheWay = fmt.Sprintf("Machine %s has never had a Node, and Cluster API has not replaced it; delete that Machine", machine.Name)
		case !isCurrent(machine):
			old = fmt.Sprintf("Machine %s has not been replaced", machine.Name)
		case !conditions.IsTrue(machine, clusterv1.MachineAvailableCondition):
			unavailable = fmt.Sprintf("Machine %s is not Available", machine.Name)
		}
	}
	return cmp.Or(unavailable, deleting, inTheWay, old)
}

// unequalCounts says which count is not the wanted one, or returns "". A count that is nil is not reported by this kind.
func unequalCounts(wanted, all, upToDate, available *int32) string {
	for i, count := range []*int32{all, upToDate, available} {
		if wanted != nil && count != nil && *count != *wanted {
			return fmt.Sprintf("it should have %d machines, and %d %s", *wanted, *count, []string{"exist", "are up to date", "are available"}[i])
		}
	}
	return ""
}

func identify(machines []clusterv1.Machine) (ids []string) {
	for i := range machines {
		ids = append(ids, shortID(machines[i].Name))
	}
	return ids
}

// shortID keeps the annotation of a large pool small. A collision only makes a new machine look like an old one.
func shortID(name string) string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(name))), 36)
}
