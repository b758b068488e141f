package provider

import (
	"context"
	"errors"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"capivara.dev/capivara/internal/testutil/stack"
)

// wokenAnnotation is set only to make Cluster API reconcile an object.
const wokenAnnotation = "provider.capivara.test/woken"

type fields = map[string]any

// reconciler reconciles a whole Cluster at a time, in one management cluster.
type reconciler struct {
	clusterNamed func(string) *Cluster
	server       *stack.APIServer
	cached       client.Client
}

// scope is one reconcile of a Cluster, whose lock it holds.
type scope struct {
	*reconciler
	*Cluster

	object *clusterv1.Cluster
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	c := r.clusterNamed(request.Name)
	c.mu.Lock()
	defer c.mu.Unlock()
	s := scope{reconciler: r, Cluster: c, object: &clusterv1.Cluster{}}
	c.lastError = s.reconcile(ctx)
	return reconcile.Result{}, c.lastError
}

func (s scope) reconcile(ctx context.Context) error {
	if err := s.get(ctx, s.Key.Name, s.object); apierrors.IsNotFound(err) {
		return s.tearDown(ctx)
	} else if err != nil {
		return err
	}
	s.paused = ptr.Deref(s.object.Spec.Paused, false)
	if s.paused || s.object.Spec.InfrastructureRef.Kind != madeFrom(ClusterTemplate).GetKind() {
		return nil
	}
	s.management = s.server

	// A step that fails, mostly because the cache lacks a new object, does not hold up the others.
	return errors.Join(
		s.provisionCluster(ctx),
		s.stopDeletedMachines(ctx),
		s.startMachines(ctx),
		s.runKubelets(ctx),
		s.reportMachines(ctx),
		s.reconcilePools(ctx),
		s.reconcileManagedControlPlane(ctx),
		s.wakeWorkers(ctx),
	)
}

// tearDown stops what is left of a Cluster that is gone, unless it was moved.
func (s scope) tearDown(ctx context.Context) error {
	if s.paused || s.management != s.server {
		return nil
	}
	s.workersWoken = false
	s.workload.initialized.Store(false)
	return s.stop(ctx, s.running()...)
}

func (s scope) provisionCluster(ctx context.Context) error {
	if ptr.Deref(s.object.Status.Initialization.InfrastructureProvisioned, false) {
		return nil
	}
	infrastructure := madeFrom(ClusterTemplate)
	if err := s.get(ctx, s.object.Spec.InfrastructureRef.Name, infrastructure); err != nil {
		return err
	}
	if err := s.workload.serve(s.provider.closed); err != nil {
		return err
	}
	// Cluster API would make the kubeconfig too late for its own first connection, and the next is 30 s away.
	secrets, err := s.workload.secrets(s.Key)
	if err != nil {
		return err
	}
	for _, secret := range secrets {
		if s.get(ctx, secret.Name, &corev1.Secret{}) == nil {
			continue
		}
		if err := s.cached.Create(ctx, secret); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	if err := s.update(ctx, infrastructure, "spec", fields{"controlPlaneEndpoint": s.workload.endpoint()}); err != nil {
		return err
	}
	return s.update(ctx, infrastructure, "status", provisioned)
}

var provisioned = fields{"initialization": fields{"provisioned": true}}

// wakeWorkers spares the first workers a wait. No event tells a MachineSet or a KubeadmConfig that the control plane
// has come up, so they would look again only after 15 s and 30 s.
func (s scope) wakeWorkers(ctx context.Context) error {
	if s.workersWoken || !meta.IsStatusConditionTrue(s.object.Status.Conditions, clusterv1.ClusterControlPlaneInitializedCondition) {
		return nil
	}
	for _, list := range []client.ObjectList{&clusterv1.MachineSetList{}, &bootstrapv1.KubeadmConfigList{}} {
		if err := s.list(ctx, list); err != nil {
			return err
		}
		err := meta.EachListItem(list, func(item runtime.Object) error {
			return s.annotate(ctx, item.(client.Object), wokenAnnotation, time.Now().Format(time.RFC3339))
		})
		if err != nil {
			return err
		}
	}
	s.workersWoken = true
	return nil
}

func (s scope) get(ctx context.Context, name string, into client.Object) error {
	return s.cached.Get(ctx, client.ObjectKey{Namespace: s.Key.Namespace, Name: name}, into)
}

func (s scope) list(ctx context.Context, into client.ObjectList) error {
	return s.cached.List(ctx, into, client.InNamespace(s.Key.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: s.Key.Name})
}

func (s scope) userData(ctx context.Context, secretName string) (string, error) {
	secret := &corev1.Secret{}
	err := s.get(ctx, secretName, secret)
	return string(secret.Data["value"]), err
}

func (s scope) annotate(ctx context.Context, object client.Object, key, value string) error {
	before := object.DeepCopyObject().(client.Object)
	metadata := metav1.ObjectMeta{Annotations: object.GetAnnotations()}
	metav1.SetMetaDataAnnotation(&metadata, key, value)
	object.SetAnnotations(metadata.Annotations)
	return s.cached.Patch(ctx, object, client.MergeFrom(before))
}

// update sets fields of an object's "spec" or "status", and writes only if that changes it.
func (s scope) update(ctx context.Context, object *unstructured.Unstructured, section string, values fields) error {
	plain, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&values)
	if err != nil {
		return err
	}
	before := object.DeepCopy()
	merged := fields{}
	current, _ := object.Object[section].(fields)
	maps.Copy(merged, current)
	maps.Copy(merged, plain)
	if equality.Semantic.DeepEqual(merged, current) {
		return nil
	}
	object.Object[section] = merged
	if section == "status" {
		return s.cached.Status().Patch(ctx, object, client.MergeFrom(before))
	}
	return s.cached.Patch(ctx, object, client.MergeFrom(before))
}
