// Package delivery is the controller that delivers Secrets to workload clusters. For each entry of workloadSecrets,
// and for openstack.cloudConfig, it writes a payload Secret and a ClusterResourceSet, which Cluster API then applies.
package delivery

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=addons.cluster.x-k8s.io,resources=clusterresourcesets,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups=addons.cluster.x-k8s.io,resources=clusterresourcesetbindings,verbs=list;watch

type reconciler struct {
	percluster.Base
	watched watchedSecrets
}

// reconcileState holds what one reconcile of one Cluster has read and done so far.
type reconcileState struct {
	percluster.Base
	cluster *clusterv1.Cluster
	values  variables.ClusterValues
	entries []*entry

	binding addonsv1.ClusterResourceSetBinding
	// deleting is the name of a ClusterResourceSet of this Cluster that is being deleted, if there is one.
	deleting string
	// namespaces holds the status of each target namespace that is already reconciled.
	namespaces map[string]percluster.Status
}

// entry is one thing to deliver, with its line of the condition.
type entry struct {
	desired.Delivery
	status percluster.Status
}

func (r reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cluster, values, err := r.Load(ctx, req.NamespacedName)
	if cluster == nil {
		r.watched.set(req.NamespacedName, nil)
		return ctrl.Result{}, err
	}
	s := &reconcileState{Base: r.Base, cluster: cluster, values: values, namespaces: map[string]percluster.Status{}}
	var sources []string
	for _, delivery := range desired.Deliveries(values) {
		s.entries, sources = append(s.entries, &entry{Delivery: delivery}), append(sources, delivery.Source)
	}
	// The Secrets are watched before they are read, so that no change is missed in between.
	r.watched.set(req.NamespacedName, append(sources, s.payloadNames()...))

	var statuses statusList
	errs := s.reconcileEntries(ctx, &statuses)
	return r.Finish(ctx, cluster, statuses.summarize(), errs...)
}

// reconcileEntries reconciles every entry, even if some of them fail.
func (s *reconcileState) reconcileEntries(ctx context.Context, statuses *statusList) (errs []error) {
	for _, err := range []error{s.values.OpenStack.Err, s.values.WorkloadSecrets.Err} {
		if err != nil {
			statuses.add(percluster.InvalidVariable, "%v", err)
		}
	}
	if err := s.prune(ctx); err != nil {
		statuses.add(percluster.WriteFailed, "%v", err)
		errs = append(errs, err)
	}
	if err := s.Client.Get(ctx, client.ObjectKeyFromObject(s.cluster), &s.binding); client.IgnoreNotFound(err) != nil {
		errs = append(errs, err)
	}
	for _, e := range s.entries {
		if err := s.reconcileEntry(ctx, e); ignoreMarked(err) != nil {
			e.status.Mark(percluster.WriteFailed, "%v", err)
			errs = append(errs, fmt.Errorf("%s: %w", e.Field, err))
		}
		statuses.add(e.status.Reason, "%s: %s", e.Field, e.status.Message)
	}
	return errs
}

func (s *reconcileState) reconcileEntry(ctx context.Context, e *entry) error {
	if e.Err != nil {
		return e.fail(reasonDuplicateTarget, "%v", e.Err)
	}
	// If the source is unusable, the data is nil and the last good payload is reconciled instead.
	data, err := s.loadData(ctx, e)
	if ignoreMarked(err) != nil {
		return err
	}
	p := entryPayload(s.cluster.Name, e.Delivery)
	p.data = data
	err = s.reconcilePayload(ctx, p)
	e.status = cmp.Or(e.status, p.status)
	return err
}

// reconcilePayload updates the payload's Secret and set, and marks how far Cluster API has come with them.
func (s *reconcileState) reconcilePayload(ctx context.Context, p *payload) error {
	// The set is checked first, because someone else's set could send our Secret to any Cluster.
	set := &addonsv1.ClusterResourceSet{}
	if err := s.Client.Get(ctx, s.key(p.name), set); apierrors.IsNotFound(err) {
		set = nil
	} else if err != nil {
		return err
	} else if !s.owns(set) {
		return p.failNameConflict("ClusterResourceSet")
	}
	if err := s.storeSecret(ctx, p); err != nil || p.data == nil {
		return err
	}

	if needsCreating(p.namespace) {
		if err := s.reconcileNamespace(ctx, p.namespace); err != nil {
			return err
		}
		// Cluster API retries a failed apply more and more slowly, so the set is created only once the namespace exists.
		if namespace := s.namespaces[p.namespace]; set == nil && namespace.Reason != reasonDelivered {
			p.status = namespace
			return nil
		}
	}
	existed, err := s.storeSet(ctx, p, set)
	if err == nil {
		s.markProgress(p, existed)
	}
	return err
}

func (s *reconcileState) reconcileNamespace(ctx context.Context, name string) error {
	if _, done := s.namespaces[name]; done {
		return nil
	}
	p := namespacePayload(s.cluster.Name, name)
	err := ignoreMarked(s.reconcilePayload(ctx, p))
	if err == nil {
		s.namespaces[name] = p.status
	}
	return err
}

func (s *reconcileState) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: s.cluster.Namespace, Name: name}
}

func (s *reconcileState) payloadNames() (names []string) {
	for _, e := range s.entries {
		names = append(names, entryPayload(s.cluster.Name, e.Delivery).name)
		if needsCreating(e.Target.Namespace) {
			names = append(names, namespacePayload(s.cluster.Name, e.Target.Namespace).name)
		}
	}
	return names
}
