package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// ownership divides the fields of a stored object between whoever applies its manifest and all other field managers.
// Defaults belong to neither.
type ownership struct {
	applier, others *smdpath.Set
	// clientSide is set if the applier sends whole lists, as kubectl apply does without --server-side.
	clientSide bool
}

// ownedBy is the ownership of an object that has only one manager, which applies it server-side.
func ownedBy(applier *smdpath.Set) ownership {
	return ownership{applier: applier, others: smdpath.NewSet()}
}

type manager struct {
	metav1.ManagedFieldsEntry
	fields *smdpath.Set
	// share is how much of the manifest it owns.
	share int
}

func (m manager) isServerSide() bool { return m.Operation == metav1.ManagedFieldsOperationApply }

// isClientSideApply reports whether the manager records what it applied in an annotation, as kubectl does.
func (m manager) isClientSideApply() bool {
	return !m.isServerSide() && owns(below(below(m.fields, "metadata"), "annotations"), corev1.LastAppliedConfigAnnotation)
}

// divideManagers returns the ownership under the way of applying that was last used, and under server-side apply. The server
// is told who applies a manifest, but a plan is not. It takes the manager with the largest share of the manifest, or all such
// managers in a tie.
func divideManagers(entries []metav1.ManagedFieldsEntry, shareOf func(*smdpath.Set) int) (assumed, serverSide ownership) {
	var managers []manager
	largest := 0
	for _, entry := range entries {
		if entry.Subresource == "" {
			fields := fieldsOf(entry)
			managers = append(managers, manager{entry, fields, shareOf(fields)})
			largest = max(largest, managers[len(managers)-1].share)
		}
	}
	serverSide = divide(managers, func(m manager) bool { return m.share == largest })

	var lastClientSide *metav1.Time
	if i := slices.IndexFunc(managers, manager.isClientSideApply); i >= 0 {
		lastClientSide = managers[i].Time
	}
	if slices.ContainsFunc(managers, func(m manager) bool {
		return m.share == largest && m.isServerSide() && (lastClientSide == nil || lastClientSide.Before(m.Time))
	}) {
		return serverSide, serverSide
	}
	// A client-side tool owns only the fields that it has changed, which are few after a move or a restore. Without the
	// annotation, as under Helm, any manager that has changed the spec that way may be the tool.
	assumed = divide(managers, func(m manager) bool {
		return m.share == largest || m.isClientSideApply() || lastClientSide == nil && !m.isServerSide() && owns(m.fields, "spec")
	})
	assumed.clientSide = true
	return assumed, serverSide
}

func divide(managers []manager, isApplier func(manager) bool) ownership {
	o := ownedBy(smdpath.NewSet())
	for _, m := range managers {
		if isApplier(m) {
			o.applier = o.applier.Union(m.fields)
		} else {
			o.others = o.others.Union(m.fields)
		}
	}
	return o
}
