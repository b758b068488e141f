package controllers

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestDeliveryConvergesWhereverItIsKilled(t *testing.T) {
	const (
		first  = `[{secretName: source, target: {namespace: a}}, {secretName: source}]`
		second = `[{secretName: source, target: {namespace: b}}, {secretName: source, keys: [a]}]`
	)
	// The variable may change again while no controller runs.
	for _, last := range []string{first, second, `[]`} {
		undisturbed := newWorld(t, last)
		undisturbed.run(noLimit)
		want := undisturbed.state()

		for limit := 0; ; limit++ {
			w := newWorld(t, first)
			w.run(noLimit)
			w.setEntries(second)
			finished := w.run(limit) < limit
			w.setEntries(last)
			w.run(noLimit)
			if diff := cmp.Diff(want, w.state()); diff != "" {
				t.Fatalf("killed after %d writes, then given %s (-want +got):\n%s", limit, last, diff)
			}
			if writes := w.run(noLimit); writes != 0 {
				t.Fatalf("a restart made %d writes", writes)
			}
			if finished {
				if limit < 10 {
					t.Fatalf("the change took only %d writes, too few to have replaced two parcels", limit-1)
				}
				break
			}
		}
	}
}

func TestNothingIsRemovedWhileTheEntriesAreUnknown(t *testing.T) {
	for reason, disturb := range map[string]func(*world){
		"InvalidVariable": func(w *world) { w.setEntries(`[{secretName: Not_A_Name}]`) },
		"WaitingForClass": func(w *world) {
			// As after a move, between Cluster API's write of the condition and of the variables.
			w.class.Status = clusterv1.ClusterClassStatus{}
			must(t, w.Update(t.Context(), w.class))
		},
	} {
		w := newWorld(t, `[{secretName: source}]`)
		w.run(noLimit)
		want := w.state()
		want.Reason = reason
		disturb(w)
		w.run(noLimit)
		if diff := cmp.Diff(want, w.state()); diff != "" || len(want.Sets) != 1 {
			t.Errorf("%s (-want +got):\n%s", reason, diff)
		}
	}
}

func TestSetThatCannotBeMendedIsReplaced(t *testing.T) {
	for name, damage := range map[string]func(*addonsv1.ClusterResourceSet){
		"another selector": func(set *addonsv1.ClusterResourceSet) {
			set.Spec.ClusterSelector.MatchLabels = map[string]string{"a": "b"}
		},
		"another strategy":           func(set *addonsv1.ClusterResourceSet) { set.Spec.Strategy = "ApplyOnce" },
		"an earlier Cluster's owner": func(set *addonsv1.ClusterResourceSet) { set.OwnerReferences[0].UID = "earlier" },
	} {
		w := newWorld(t, `[{secretName: source}]`)
		w.run(noLimit)
		want := w.state()
		for _, stored := range want.Sets {
			set := &addonsv1.ClusterResourceSet{}
			must(t, w.Get(t.Context(), client.ObjectKeyFromObject(&stored), set))
			damage(set)
			set.Annotations["survives"] = "a patch"
			must(t, w.Update(t.Context(), set))
		}
		w.run(noLimit)
		if diff := cmp.Diff(want, w.state()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestUsersCopyOfAPayloadIsNotPruned(t *testing.T) {
	w := newWorld(t, `[{secretName: source}]`)
	w.run(noLimit)
	for _, secret := range w.state().Payloads {
		secret.Name = "backup"
		must(t, w.Create(t.Context(), &secret))
	}
	w.setEntries(`[]`)
	w.run(noLimit)
	if left := w.state().Payloads; len(left) != 1 || left["backup"].Name == "" {
		t.Errorf("these are left: %v", left)
	}
}
