package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=addons.cluster.x-k8s.io,resources=clusterresourcesets,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups=addons.cluster.x-k8s.io,resources=clusterresourcesetbindings,verbs=list;watch

// deliveryReconciler wraps each source in a parcel, which Cluster API applies to the workload cluster.
type deliveryReconciler struct {
	clients
	interests interests
}

// round is one reconcile of one Cluster's deliveries.
type round struct {
	clients
	cluster *clusterv1.Cluster
	values  variables.ClusterValues
	entries []desired.Delivery

	binding addonsv1.ClusterResourceSetBinding
	// leaving names a ClusterResourceSet of this Cluster that is being deleted, if there is one.
	leaving string
	// namespaces holds the outcome for each target namespace that was already seen to.
	namespaces map[string]*outcome
}

func (r deliveryReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cluster, values, err := r.load(ctx, req.NamespacedName, deliveryCondition)
	if cluster == nil {
		r.interests.set(req.NamespacedName, nil)
		return ctrl.Result{}, err
	}
	current := &round{
		clients: r.clients, cluster: cluster, values: values,
		entries: desired.Deliveries(values), namespaces: map[string]*outcome{},
	}
	// Before anything is read, so that no change falls between the read and the watch.
	r.interests.set(req.NamespacedName, append(current.sourceNames(), current.parcelNames()...))

	outcomes, errs := current.run(ctx)
	if slices.ContainsFunc(errs, isStale) {
		return retrySoon()
	}
	return ctrl.Result{}, errors.Join(append(errs, r.report(ctx, cluster, deliveryCondition, summarize(outcomes)))...)
}

// run sees to every entry, whatever becomes of the others.
func (r *round) run(ctx context.Context) (outcomes []*outcome, errs []error) {
	for _, err := range []error{r.values.OpenStack.Err, r.values.WorkloadSecrets.Err} {
		if err != nil {
			outcomes = append(outcomes, outcomef(reasonInvalidVariable, "%v", err))
		}
	}
	if err := r.prune(ctx); err != nil {
		outcomes, errs = append(outcomes, outcomef(reasonWriteFailed, "%v", err)), append(errs, err)
	}
	if err := r.client.Get(ctx, client.ObjectKeyFromObject(r.cluster), &r.binding); client.IgnoreNotFound(err) != nil {
		errs = append(errs, err)
	}

	for _, entry := range r.entries {
		result, err := r.deliver(ctx, entry)
		if err != nil {
			result, errs = outcomef(reasonWriteFailed, "%v", err), append(errs, fmt.Errorf("%s: %w", entry.Field, err))
		}
		outcomes = append(outcomes, outcomef(result.reason, "%s: %s", entry.Field, result.message))
	}
	return outcomes, errs
}

func (r *round) deliver(ctx context.Context, entry desired.Delivery) (*outcome, error) {
	if entry.Err != nil {
		return outcomef(reasonDuplicateTarget, "%v", entry.Err), nil //nolint:nilerr // No retry mends it.
	}
	content, problem, err := r.content(ctx, entry)
	if err != nil {
		return nil, err
	}
	// With no content the last good payload stays, and is still kept in order.
	result, err := r.send(ctx, entryParcel(r.cluster.Name, entry), content)
	if err == nil && problem != nil {
		return problem, nil
	}
	return result, err
}

// send brings a parcel up to date and tells how far it has come. With nil content it keeps the
// payload that is there, and returns nil if there is none.
func (r *round) send(ctx context.Context, p parcel, content payload) (*outcome, error) {
	// Someone else's set could send our payload to any Cluster, so look before writing either.
	set := &addonsv1.ClusterResourceSet{}
	if err := r.client.Get(ctx, r.key(p.name), set); apierrors.IsNotFound(err) {
		set = nil
	} else if err != nil {
		return nil, err
	} else if !r.owns(set) {
		return nameConflict("ClusterResourceSet", p), nil
	}

	content, err := r.storePayload(ctx, p, content)
	switch {
	case errors.Is(err, errNotOurs):
		return nameConflict("Secret", p), nil
	case err != nil || content == nil:
		return nil, err
	}

	namespace, err := r.sendNamespace(ctx, p.namespace)
	if err != nil {
		return nil, err
	}
	// Cluster API retries a failed apply ever more slowly, so a set waits for its namespace.
	if set == nil && namespace != nil && namespace.reason != reasonDelivered {
		return namespace, nil
	}
	if settled, err := r.storeSet(ctx, p, set); err != nil {
		return nil, err
	} else if !settled {
		return r.pending(p), nil
	}
	return r.progress(p, content), nil
}

// sendNamespace returns nil if the namespace needs no creating.
func (r *round) sendNamespace(ctx context.Context, name string) (*outcome, error) {
	if !needsCreating(name) {
		return nil, nil
	}
	if result, seen := r.namespaces[name]; seen {
		return result, nil
	}
	result, err := r.send(ctx, namespaceParcel(r.cluster.Name, name), namespacePayload(name))
	if err == nil {
		r.namespaces[name] = result
	}
	return result, err
}

func nameConflict(kind string, p parcel) *outcome {
	return outcomef(reasonNameConflict, "%s %s exists and is not Capivara's: rename or delete it", kind, p.name)
}

func (r *round) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: r.cluster.Namespace, Name: name}
}

func (r *round) sourceNames() (names []string) {
	for _, entry := range r.entries {
		names = append(names, entry.Source)
	}
	return names
}

func (r *round) parcelNames() (names []string) {
	for _, entry := range r.entries {
		names = append(names, entryParcel(r.cluster.Name, entry).name)
		if needsCreating(entry.Target.Namespace) {
			names = append(names, namespaceParcel(r.cluster.Name, entry.Target.Namespace).name)
		}
	}
	return names
}

// summarize makes one condition of all entries. Failures come before waiting, and give the reason.
func summarize(outcomes []*outcome) *outcome {
	if len(outcomes) == 0 {
		return nil
	}
	var failed, waiting []*outcome
	for _, o := range outcomes {
		if o.reason.event == corev1.EventTypeWarning {
			failed = append(failed, o)
		} else if o.reason.status != metav1.ConditionTrue {
			waiting = append(waiting, o)
		}
	}
	open := slices.Concat(failed, waiting)
	switch len(open) {
	case 0:
		return outcomef(reasonDelivered, "Cluster API has applied the current payload of every entry")
	case 1:
		return open[0]
	}
	lines := make([]string, len(open))
	for i, o := range open {
		lines[i] = "* " + o.message
	}
	return &outcome{reason: open[0].reason, message: strings.Join(lines, "\n")}
}
