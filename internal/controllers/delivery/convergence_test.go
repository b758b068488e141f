package delivery

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestDeliveryConvergesWhereverItIsKilled(t *testing.T) {
	const (
		first  = `[{secretName: source, target: {namespace: a}}, {secretName: source}]`
		second = `[{secretName: source, target: {namespace: b}}, {secretName: source, keys: [a]}]`
	)
	// The variable may change again while no controller runs.
	for _, last := range []string{first, second, `[]`} {
		undisturbed := newEnvironment(t, last)
		undisturbed.run(noLimit)
		want := undisturbed.state()

		for limit := 0; ; limit++ {
			env := newEnvironment(t, first)
			env.run(noLimit)
			env.setEntries(second)
			finished := env.run(limit) < limit
			env.setEntries(last)
			env.run(noLimit)
			if diff := cmp.Diff(want, env.state()); diff != "" {
				t.Fatalf("killed after %d writes, then given %s (-want +got):\n%s", limit, last, diff)
			}
			if writes := env.run(noLimit); writes != 0 {
				t.Fatalf("a restart made %d writes", writes)
			}
			if finished {
				if limit < 10 {
					t.Fatalf("the change took only %d writes, too few to have replaced two payloads", limit-1)
				}
				break
			}
		}
	}
}

func TestNothingIsRemovedWhileTheEntriesAreUnknown(t *testing.T) {
	for reason, disturb := range map[string]step{"InvalidVariable": invalidateVariable, "WaitingForClass": loseClassStatus} {
		env := newEnvironment(t, `[{secretName: source}]`)
		env.run(noLimit)
		want := env.state()
		want.Reason = reason
		disturb(env)
		env.run(noLimit)
		if diff := cmp.Diff(want, env.state()); diff != "" || len(want.Sets) != 1 {
			t.Errorf("%s (-want +got):\n%s", reason, diff)
		}
	}
}

func TestSetThatCannotBePatchedIsReplaced(t *testing.T) {
	for name, damage := range map[string]func(*addonsv1.ClusterResourceSet){
		"another selector": func(set *addonsv1.ClusterResourceSet) {
			set.Spec.ClusterSelector.MatchLabels = map[string]string{"a": "b"}
		},
		"another strategy":           func(set *addonsv1.ClusterResourceSet) { set.Spec.Strategy = "ApplyOnce" },
		"an earlier Cluster's owner": func(set *addonsv1.ClusterResourceSet) { set.OwnerReferences[0].UID = "earlier" },
	} {
		env := newEnvironment(t, `[{secretName: source}]`)
		env.run(noLimit)
		want := env.state()
		for _, stored := range want.Sets {
			set := &addonsv1.ClusterResourceSet{}
			must(t, env.Get(t.Context(), client.ObjectKeyFromObject(&stored), set))
			damage(set)
			set.Annotations["survives"] = "a patch"
			must(t, env.Update(t.Context(), set))
		}
		env.run(noLimit)
		if diff := cmp.Diff(want, env.state()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestUsersCopyOfAPayloadIsNotPruned(t *testing.T) {
	env := newEnvironment(t, `[{secretName: source}]`)
	env.run(noLimit)
	for _, secret := range env.state().Payloads {
		secret.Name = "backup"
		must(t, env.Create(t.Context(), &secret))
	}
	env.setEntries(`[]`)
	env.run(noLimit)
	if left := env.state().Payloads; len(left) != 1 || left["backup"].Name == "" {
		t.Errorf("these are left: %v", left)
	}
}
