// Package delivery is the controller that delivers Secrets to workload clusters. For each entry of workloadSecrets,
// and for openstack.cloudConfig, it writes a payload Secret and a ClusterResourceSet, which Cluster API then applies.
package delivery

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	// allEntriesKnown is false while a variable is invalid or the class is not ready.
	allEntriesKnown bool

	// secrets are the Cluster's payload Secrets, as the cache had them at the start.
	secrets metav1.PartialObjectMetadataList
	binding addonsv1.ClusterResourceSetBinding
	// deleting is the name of a ClusterResourceSet of this Cluster that is being deleted, if there is one.
	deleting string
	// namespaces holds the status of each target namespace that is already reconciled.
	namespaces map[string]percluster.Status
	// writers holds the first entry that writes each object of the workload cluster.
	writers map[objectID]writer

	// lines are those of the condition, and errs the failures after which the reconcile is tried again.
	lines []percluster.Status
	errs  []error
}

// entry is one thing to deliver, with its line of the condition.
type entry struct {
	desired.Delivery
	status percluster.Status
	// payload is nil if the entry is stopped, repeats another entry's target, or could not be read.
	payload *payload
	// stopped is set if the entry has no data that may be delivered. Its payload is then deleted.
	stopped bool
}

func (r reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cluster, values, err := r.Load(ctx, req.NamespacedName)
	if cluster == nil {
		r.watched.set(req.NamespacedName, nil)
		return ctrl.Result{}, err
	}
	s := newReconcileState(r.Base, cluster, values)
	if err := s.Client.List(ctx, &s.secrets, s.ofCluster()...); err != nil {
		return ctrl.Result{}, err
	}
	if err := s.Client.Get(ctx, req.NamespacedName, &s.binding); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	// The sources are watched before they are read, so that no change is missed in between.
	r.watched.set(req.NamespacedName, s.namesToWatch())

	if values == nil {
		// Consent can be withdrawn even while the class is not ready.
		return r.WaitForClass(ctx, cluster, s.prune(ctx))
	}
	s.reportInvalidVariables()
	s.choosePayloads(ctx)
	// Pruning comes before the writes, so that no set is created at the moment when another is deleted.
	if err := s.prune(ctx); err != nil {
		s.lines = append(s.lines, percluster.WriteFailed.Because("%v", err))
		s.errs = append(s.errs, err)
	}
	s.writePayloads(ctx)
	return r.Finish(ctx, cluster, summarize(s.lines), s.errs...)
}

func newReconcileState(base percluster.Base, cluster *clusterv1.Cluster, values *variables.ClusterValues) *reconcileState {
	s := &reconcileState{Base: base, cluster: cluster, namespaces: map[string]percluster.Status{}, writers: map[objectID]writer{}}
	s.secrets.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	if values != nil {
		s.values = *values
		s.allEntriesKnown = values.OpenStack.Err == nil && values.WorkloadSecrets.Err == nil
	}
	for _, delivery := range desired.Deliveries(s.values) {
		s.entries = append(s.entries, &entry{Delivery: delivery})
	}
	return s
}

func (s *reconcileState) reportInvalidVariables() {
	for _, err := range []error{s.values.OpenStack.Err, s.values.WorkloadSecrets.Err} {
		if err != nil {
			s.lines = append(s.lines, percluster.InvalidVariable.Because("%v", err))
		}
	}
}

// choosePayloads lets the enforced entries claim their objects first. If one of them cannot be read, the others wait,
// because they could overwrite it.
func (s *reconcileState) choosePayloads(ctx context.Context) {
	for _, enforced := range []bool{true, false} {
		entries := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return e.Enforced != enforced })
		s.claimTargets(entries)
		mustWait := len(s.errs) > 0
		for _, e := range entries {
			if mustWait {
				e.status.Mark(reasonApplying, "it waits until the enforced entries can be read")
			} else {
				s.recordError(e, s.choosePayload(ctx, e))
			}
		}
	}
}

// writePayloads goes through all entries, even if some of them fail, and gives each its line of the condition.
func (s *reconcileState) writePayloads(ctx context.Context) {
	for _, e := range s.entries {
		if e.payload != nil {
			err := s.reconcilePayload(ctx, e.payload)
			e.status = cmp.Or(e.status, e.payload.status)
			s.recordError(e, err)
		}
		s.lines = append(s.lines, e.status.Reason.Because("%s: %s", e.Field, e.status.Message))
	}
}

func (s *reconcileState) recordError(e *entry, err error) {
	if ignoreMarked(err) != nil {
		e.status.Mark(percluster.WriteFailed, "%v", err)
		s.errs = append(s.errs, fmt.Errorf("%s: %w", e.Field, err))
	}
}

// choosePayload gives the entry the data of its source, or else its last good payload, or else stops it.
func (s *reconcileState) choosePayload(ctx context.Context, e *entry) (err error) {
	if e.Err != nil {
		return e.fail(reasonDuplicateTarget, "%v", e.Err)
	}
	p := entryPayload(s.cluster.Name, e.Delivery)
	p.origin = s.origin(e)
	p.data, err = s.loadData(ctx, e)
	if ignoreMarked(err) != nil {
		return err
	}
	if err != nil || !s.claimObjects(e, p.data) {
		if err := s.readStored(ctx, p); err != nil {
			return err
		}
		p.data = p.stored.Data
		e.stopped = len(p.data) == 0 || !s.mayKeep(e, p) || !s.claimObjects(e, p.data)
	}
	if !e.stopped {
		e.payload = p
	}
	return nil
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
	if err := s.storeSecret(ctx, p); err != nil {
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

// payloadNames returns the names of the payloads that the entries need.
func (s *reconcileState) payloadNames() (names []string) {
	for _, e := range s.entries {
		if e.stopped || e.Err != nil {
			continue
		}
		names = append(names, entryPayload(s.cluster.Name, e.Delivery).name)
		if needsCreating(e.Target.Namespace) {
			names = append(names, namespacePayload(s.cluster.Name, e.Target.Namespace).name)
		}
	}
	return names
}
