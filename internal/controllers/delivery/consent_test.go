package delivery

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (env *environment) editSecret(name string, edit func(*corev1.Secret)) {
	secret := &corev1.Secret{}
	must(env.t, env.Get(env.t.Context(), client.ObjectKey{Namespace: "ns", Name: name}, secret))
	edit(secret)
	must(env.t, env.Update(env.t.Context(), secret))
}

func (env *environment) editPayloads(edit func(*corev1.Secret)) {
	for name := range env.state().Payloads {
		env.editSecret(name, edit)
	}
}

func (env *environment) editCluster(edit func(*clusterv1.Cluster)) {
	must(env.t, env.Get(env.t.Context(), client.ObjectKeyFromObject(env.cluster), env.cluster))
	edit(env.cluster)
	must(env.t, env.Update(env.t.Context(), env.cluster))
}

func (env *environment) createSource(name, key, value string) {
	must(env.t, env.Create(env.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, Labels: map[string]string{deliverLabel: "true"}},
		Data:       map[string][]byte{key: []byte(value)},
	}))
}

// step is one change that a test makes while no controller runs.
type step func(*environment)

func deleteSource(env *environment) {
	must(env.t, env.Delete(env.t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "source"}}))
}

func removeLabel(env *environment) {
	env.editSecret("source", func(source *corev1.Secret) { source.Labels = nil })
}

func invalidateVariable(env *environment) { env.setEntries(`[{secretName: Not_A_Name}]`) }

// loseClassStatus is the state after a move, until Cluster API has discovered the class's variables.
func loseClassStatus(env *environment) {
	env.class.Status = clusterv1.ClusterClassStatus{}
	must(env.t, env.Update(env.t.Context(), env.class))
}

func narrowSecretNames(env *environment) {
	env.class.Status = discoveredStatus(env.t, map[string]string{"secretNames": "other"})
	must(env.t, env.Update(env.t.Context(), env.class))
}

func dropOwners(env *environment) {
	env.editPayloads(func(payload *corev1.Secret) { payload.OwnerReferences = nil })
}

func changeOwnerUID(env *environment) {
	env.editPayloads(func(payload *corev1.Secret) { payload.OwnerReferences[0].UID = "earlier" })
}

func changeRefs(env *environment) {
	env.editCluster(func(c *clusterv1.Cluster) { c.Spec.InfrastructureRef.Name = "prod-other" })
}

// asFirstRelease removes the annotations that the first release did not write.
func asFirstRelease(env *environment) {
	env.editPayloads(func(payload *corev1.Secret) {
		payload.Annotations = map[string]string{deliversAnnotation: payload.Annotations[deliversAnnotation]}
	})
}

func notApplied(env *environment) { env.applied = false }

func entries(value string) step { return func(env *environment) { env.setEntries(value) } }

func TestWhenAPayloadIsKept(t *testing.T) {
	for name, tc := range map[string]struct {
		steps []step
		kept  bool
	}{
		"the source is deleted":          {[]step{deleteSource}, true},
		"the source loses a key":         {[]step{func(env *environment) { env.editSecret("source", func(s *corev1.Secret) { delete(s.Data, "a") }) }}, true},
		"the keys are reordered":         {[]step{deleteSource, entries(`[{secretName: source, target: {name: copy}, keys: [b, a]}]`)}, true},
		"a restore":                      {[]step{deleteSource, dropOwners}, true},
		"the Cluster's refs change":      {[]step{deleteSource, changeRefs}, true},
		"the first release's, applied":   {[]step{deleteSource, asFirstRelease}, true},
		"the first release's, restored":  {[]step{deleteSource, asFirstRelease, dropOwners}, true},
		"the first release's, unapplied": {[]step{deleteSource, asFirstRelease, notApplied}, false},
		"the first release's, no label":  {[]step{removeLabel, asFirstRelease}, false},

		"the label is removed":                   {[]step{removeLabel}, false},
		"no label, and the variable is invalid":  {[]step{removeLabel, invalidateVariable}, false},
		"no label, and the class has no status":  {[]step{removeLabel, loseClassStatus}, false},
		"secretNames is narrowed":                {[]step{narrowSecretNames}, false},
		"narrowed, and the source is deleted":    {[]step{narrowSecretNames, deleteSource}, false},
		"narrowed, and the variable is invalid":  {[]step{narrowSecretNames, invalidateVariable}, false},
		"another source that is missing":         {[]step{entries(`[{secretName: missing, target: {name: copy}, keys: [a, b]}]`)}, false},
		"another key that is missing":            {[]step{entries(`[{secretName: source, target: {name: copy}, keys: [c]}]`)}, false},
		"fewer keys of a deleted source":         {[]step{deleteSource, entries(`[{secretName: source, target: {name: copy}, keys: [a]}]`)}, false},
		"an earlier Cluster owns it":             {[]step{deleteSource, changeOwnerUID}, false},
		"orphaned by an earlier Cluster":         {[]step{deleteSource, dropOwners, changeRefs}, false},
		"orphaned, and the variable is invalid":  {[]step{dropOwners, changeRefs, invalidateVariable}, false},
		"orphaned, and the class has no status":  {[]step{dropOwners, changeRefs, loseClassStatus}, false},
		"the first release's, an earlier owner ": {[]step{deleteSource, asFirstRelease, changeOwnerUID}, false},
	} {
		t.Run(name, func(t *testing.T) {
			env := newEnvironment(t, `[{secretName: source, target: {name: copy}, keys: [a, b]}]`)
			env.run(noLimit)
			before := env.state()
			for _, step := range tc.steps {
				step(env)
			}
			// The controller is killed after each write, and must finish all the same.
			for writes := 1; writes > 0; {
				writes = env.run(1)
			}

			after := env.state()
			want := 0
			if tc.kept {
				want = 1
			}
			if len(before.Payloads) != 1 || len(after.Payloads) != want || len(after.Sets) != want {
				t.Fatalf("want %d payloads and sets, got %d and %d", want, len(after.Payloads), len(after.Sets))
			}
			for name, payload := range after.Payloads {
				if diff := cmp.Diff(before.Payloads[name].Data, payload.Data); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			}
		})
	}
}

func TestNamespaceIsNotCreatedForAStoppedEntry(t *testing.T) {
	env := newEnvironment(t, `[{secretName: source, target: {namespace: apps}}]`)
	env.run(noLimit)
	removeLabel(env)
	env.run(noLimit)
	if state := env.state(); len(state.Payloads)+len(state.Sets) > 0 || state.Reason != "LabelMissing" {
		t.Errorf("got %+v", state)
	}
}

func TestKeptCloudConfigDoesNotPassToAnotherCloudOrRegion(t *testing.T) {
	for config, want := range map[string]int{
		`{"credentials": {"secretName": "clouds"}, "mountPath": "/etc/openstack"}`: 1,
		`{"credentials": {"secretName": "clouds", "cloud": "restricted"}}`:         0,
		`{"credentials": {"secretName": "clouds"}, "region": "other"}`:             0,
	} {
		env := newEnvironment(t, `[]`)
		setConfig := func(config string) {
			env.editCluster(func(c *clusterv1.Cluster) {
				c.Spec.Topology.Variables = []clusterv1.ClusterVariable{{Name: "openstack", Value: apiextensionsv1.JSON{Raw: []byte(`{"cloudConfig": ` + config + `}`)}}}
			})
			env.run(noLimit)
		}
		env.createSource("clouds", "clouds.yaml", `clouds: {openstack: {auth: {auth_url: "https://keystone.example.com", user_id: a, password: b}}}`)
		setConfig(`{"credentials": {"secretName": "clouds"}}`)
		env.editSecret("clouds", func(source *corev1.Secret) { source.Data = nil })
		setConfig(config)
		if state := env.state(); len(state.Payloads) != want || state.Reason != "KeyMissing" {
			t.Errorf("%s: want %d payloads, got %+v", config, want, state)
		}
	}
}

func TestTwoEntriesNeverWriteAnObjectDifferently(t *testing.T) {
	const (
		shared = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {namespace: a, name: b}"
		both   = `[{secretName: first, format: Manifests}, {secretName: second, format: Manifests}]`
	)
	for second, want := range map[string]struct {
		reason   string
		payloads int
	}{
		shared + " # equal, so the order does not matter":                                 {"DuplicateTarget", 2},
		shared + "\nspec: {replicas: 2}":                                                  {"DuplicateTarget", 1},
		"apiVersion: apps/v1beta2\nkind: Deployment\nmetadata: {namespace: a, name: b}":   {"DuplicateTarget", 1},
		"apiVersion: example.com/v1\nkind: Deployment\nmetadata: {namespace: a, name: b}": {"Delivered", 2},
		"apiVersion: apps/v1\nkind: DaemonSet\nmetadata: {namespace: a, name: b}":         {"Delivered", 2},
		"apiVersion: apps/v1\nkind: Deployment\nmetadata: {namespace: other, name: b}":    {"Delivered", 2},
	} {
		// The second entry is delivered first, so that it has a payload that it could keep.
		env := newEnvironment(t, `[{secretName: second, format: Manifests}]`)
		env.createSource("first", "m", shared)
		env.createSource("second", "m", second)
		env.run(noLimit)
		env.setEntries(both)
		env.run(noLimit)
		if state := env.state(); state.Reason != want.reason || len(state.Payloads) != want.payloads {
			t.Errorf("%q: got %s with %d payloads", second, state.Reason, len(state.Payloads))
		}

		// The first entry's kept payload still writes the object.
		env.editSecret("first", func(source *corev1.Secret) { source.Data = nil })
		env.run(noLimit)
		if got := len(env.state().Payloads); got != want.payloads {
			t.Errorf("%q: with the first source empty, there are %d payloads", second, got)
		}
	}
}

func TestManifestsMayNotHoldTheTargetOfALaterEntry(t *testing.T) {
	env := newEnvironment(t, `[{secretName: manifests, format: Manifests}, {secretName: source, target: {name: copy}}]`)
	env.createSource("manifests", "m", "apiVersion: v1\nkind: Secret\nmetadata: {namespace: kube-system, name: copy}")
	env.run(noLimit)
	if state := env.state(); state.Reason != "DuplicateTarget" || len(state.Payloads) != 1 {
		t.Errorf("got %s with %d payloads", state.Reason, len(state.Payloads))
	}
}

// Cluster API can lose its record of one set if another is deleted at the same moment.
func TestAStoppedEntryIsRemovedBeforeAnotherIsAdded(t *testing.T) {
	env := newEnvironment(t, `[{secretName: source}]`)
	env.run(noLimit)
	env.createSource("new", "a", "b")
	env.setEntries(`[{secretName: new}, {secretName: source}]`)
	removeLabel(env)
	for env.run(1) > 0 {
		if len(env.state().Sets) > 1 {
			t.Fatal("the new set was created while the old one existed")
		}
	}
	if state := env.state(); len(state.Sets) != 1 {
		t.Errorf("got %d sets", len(state.Sets))
	}
}
