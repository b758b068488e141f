package handlers_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/rollout"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// noClass is the name of the class in a request that names none.
const noClass = "/"

// history is a class under a policy, with each version of its settings stored.
type history struct {
	handlers.Hooks
	t         testing.TB
	installed *hook.Installed
	class     clusterv1.ClusterClass
	stored    map[string]*v1alpha1.SettingsRevision
	present   map[string]string
}

func newHistory(t testing.TB) *history {
	h := &history{t: t, installed: &hook.Installed{}, stored: map[string]*v1alpha1.SettingsRevision{}}
	h.Packs = variables.NewPacks(h.installed)
	h.Revisions = rollout.NewRevisions(func(_ context.Context, name string) (*v1alpha1.SettingsRevision, error) {
		if h.stored[name] == nil {
			return nil, errors.New("not found")
		}
		return h.stored[name], nil
	}, h.installed)
	return h
}

// edit makes these the present settings, and returns their revision.
func (h *history) edit(keysAndValues ...string) string {
	h.present = map[string]string{"rolloutPolicy": "fleet", "variables": "ntp"}
	for pair := range slices.Chunk(keysAndValues, 2) {
		h.present[pair[0]] = pair[1]
	}
	revision, err := h.Revisions.Of(h.t.Context(), &h.class, h.present)
	if err != nil {
		h.t.Fatal(err)
	}
	h.stored[revision.Name] = revision
	return revision.Name
}

func (h *history) request(cluster hook.Cluster, state rollout.State) *runtimehooksv1.GeneratePatchesRequest {
	state.Class = noClass
	cluster.Settings = h.present
	annotations := map[string]string{rollout.StateAnnotation: rollout.Encode(&state)}
	maps.Copy(annotations, cluster.Annotations)
	cluster.Annotations = annotations
	return cluster.Request()
}

func (h *history) patch(cluster hook.Cluster, state rollout.State) hook.Patched {
	h.t.Helper()
	patched, err := hook.CallHooks(h.Hooks, h.request(cluster, state))
	if err != nil {
		h.t.Fatal(err)
	}
	return patched
}

// refused also checks whether the message says that the present settings would do.
func (h *history) refused(request *runtimehooksv1.GeneratePatchesRequest, want string, waits bool) {
	h.t.Helper()
	_, err := hook.CallHooks(h.Hooks, request)
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), rollout.NeedsNewSettings) != waits {
		h.t.Errorf("the error is %v; want %q, and waiting for the rollout to be %t", err, want, waits)
	}
}

func (h *history) compare(cluster hook.Cluster, has, with string) rollout.Comparison {
	h.t.Helper()
	patched := h.patch(cluster, rollout.State{Revision: has, Comparison: &rollout.Comparison{Revision: with, ID: "asked"}})
	var answer rollout.Comparison
	text := patched.Field(hook.ControlPlane, "spec.template.metadata.annotations."+gjson.Escape(rollout.ComparisonAnnotation))
	if err := json.Unmarshal([]byte(text), &answer); err != nil || answer.ID != "asked" {
		h.t.Fatalf("the answer is %q: %v", text, err)
	}
	return answer
}

func servers(name string) string { return "{servers: [" + name + ".example.com]}" }

func TestEachTargetIsAnsweredFromItsOwnRevision(t *testing.T) {
	h := newHistory(t)
	revisions := map[string]string{}
	for _, name := range []string{"old", "new", "newest"} {
		revisions[name] = h.edit("values.ntp", servers(name))
	}
	cluster := hook.Cluster{Pools: []hook.Template{{Name: "a"}, {Name: "b"}, {Name: "c", MachinePool: true}}}
	patched := h.patch(cluster, rollout.State{Revision: revisions["old"], Targets: map[rollout.Target]string{
		rollout.ControlPlane: revisions["new"], "MachineDeployment/a": revisions["new"], "MachinePool/b": revisions["new"],
	}})

	for uid, want := range map[string]string{hook.ControlPlane: "new", "a": "new", "b": "old", "c": "old"} {
		cluster.Settings = map[string]string{"values.ntp": servers(want)}
		if got, unpaced := patched.Spec(uid), cluster.Patch(t).Spec(uid); got != unpaced {
			t.Errorf("%s has\n%s\nand without a policy the %s settings give\n%s", uid, got, want, unpaced)
		}
		path := "metadata.annotations." + gjson.Escape(rollout.RevisionAnnotation)
		if uid == hook.ControlPlane || uid == "c" {
			path = "spec.template." + path
		}
		if patched.Field(uid, path) != revisions[want] || uid != hook.ControlPlane && patched.Field(uid+"-machine", path) != revisions[want] {
			t.Errorf("a template of %s lacks the stamp of the %s settings", uid, want)
		}
	}
}

func TestWhenInDoubtTheHookFails(t *testing.T) {
	h := newHistory(t)
	h.installed.AddPack("fleet-v1", "{values: [{name: all, set: {ntp: "+servers("old")+"}}]}")
	withPack := h.edit("packs", "fleet-v1")
	forged := h.edit("values.ntp", servers("old"))
	h.stored[forged].Spec.Settings["values.ntp"] = servers("forged")
	present := h.edit()
	having := func(revision string) *runtimehooksv1.GeneratePatchesRequest {
		return h.request(hook.Cluster{}, rollout.State{Revision: revision})
	}
	annotated := func(text string) *runtimehooksv1.GeneratePatchesRequest {
		return hook.Cluster{Settings: h.present, Annotations: map[string]string{rollout.StateAnnotation: text}}.Request()
	}

	h.refused(hook.Cluster{Settings: h.present}.Request(), "has not yet recorded which settings", false)
	h.refused(annotated(`{"class": "default/other", "revision": "`+present+`"}`), "has not yet recorded which settings", false)
	h.refused(annotated("{"), "annotation capivara.dev/rollout cannot be read", false)
	h.refused(annotated("{}"), "annotation capivara.dev/rollout cannot be read", false)
	h.refused(having("gone"), "SettingsRevision gone cannot be read: not found", false)
	h.refused(having(forged), "its name is not the digest of its spec", false)
	h.refused(h.patch(hook.Cluster{}, rollout.State{Revision: present}).GeneratePatchesRequest, "in only one of the class's patches", false)
	h.installed.AddPack("fleet-v1", "{values: [{name: all, set: {ntp: "+servers("other")+"}}]}")
	h.refused(having(withPack), "VariablePack fleet-v1 was deleted, and created again with another spec", true)

	for _, h.Installation = range []variables.Installation{{WithoutControllers: true}, {Namespace: "default"}} {
		h.refused(having(present), "setting rolloutPolicy: it needs Capivara's controllers in all namespaces", false)
	}
}

func TestAComparisonSaysWhetherAnyTemplateWouldChange(t *testing.T) {
	h := newHistory(t)
	old := h.edit("values.ntp", servers("old"))
	own := hook.Cluster{Values: hook.Values{"ntp": servers("own")}}
	for _, test := range []struct {
		settings []string
		cluster  hook.Cluster
		want     rollout.Result
	}{
		{[]string{"values.ntp", servers("new")}, hook.Cluster{}, rollout.Different},
		{[]string{"values.ntp", servers("new")}, own, rollout.Same},
		{[]string{"values.ntp", servers("old") + " # a comment", "variables", "ntp,users"}, hook.Cluster{}, rollout.Same},
		{[]string{"values.ntp", servers("old"), "locked", "ntp"}, own, rollout.Refused},
	} {
		if got := h.compare(test.cluster, old, h.edit(test.settings...)); got.Result != test.want || (got.Refusal != "") != (test.want == rollout.Refused) {
			t.Errorf("%q with the values %v: got %+v, want %s", test.settings, test.cluster.Values, got, test.want)
		}
	}
}

func TestAValueThatOnlyNewSettingsOfferWaitsOrStopsTheCluster(t *testing.T) {
	const users = "[{name: alice}]"
	h := newHistory(t)
	old := h.edit("values.ntp", servers("old"))

	added := h.edit("values.ntp", servers("old"), "variables", "ntp,users,kubeconfig")
	cluster := hook.Cluster{Values: hook.Values{"kubeconfig": "{metadata: {labels: {a: b}}}"}, Pools: []hook.Template{{Name: hook.Worker, Overrides: hook.Values{"users": users}}}}
	if spec := h.patch(cluster, rollout.State{Revision: old}).Spec(hook.Worker); strings.Contains(spec, "alice") || !strings.Contains(spec, "old.example.com") {
		t.Errorf("the waiting pool has\n%s", spec)
	}
	if got := h.compare(cluster, old, added); got.Result != rollout.Different || !slices.Equal(got.Deferred, []string{"users"}) {
		t.Errorf("the comparison is %+v", got)
	}

	// Without these values the templates would lose what they have.
	h.edit("variablePrefix", "acme")
	h.refused(h.request(hook.Cluster{Values: hook.Values{"acmeNtp": servers("own")}}, rollout.State{Revision: old}), "acmeNtp: is not offered by the settings that the Cluster has", true)
	h.class.Spec.Variables = []clusterv1.ClusterClassVariable{{Name: "users"}}
	inline := h.edit()
	h.class.Spec.Variables = nil
	h.edit("variables", "ntp,users")
	h.refused(h.request(hook.Cluster{Values: hook.Values{"users": users}}, rollout.State{Revision: inline}), "users: is not offered", true)

	locked := h.edit("locked", "ntp")
	own := hook.Cluster{Values: hook.Values{"ntp": servers("own")}}
	h.refused(h.request(own, rollout.State{Revision: locked}), "is locked", false)
	unlocked := h.edit()
	h.refused(h.request(own, rollout.State{Revision: locked}), "is locked", true)
	h.patch(own, rollout.State{Revision: locked, Targets: map[rollout.Target]string{rollout.ControlPlane: unlocked, "MachineDeployment/" + hook.Worker: unlocked}})
}

func TestSecretNamesProtectsAWaitingClusterAtOnce(t *testing.T) {
	h := newHistory(t)
	old := h.edit("variables", "registries")
	if narrowed := h.edit("variables", "registries", "secretNames", "other"); narrowed != old {
		t.Errorf("the setting made a new revision")
	}
	h.refused(h.request(hook.Cluster{Values: hook.Values{"registries": "{pullSecretName: pull}"}}, rollout.State{Revision: old}), "secretNames", false)
}

func TestAPackCannotReadTheAnnotationsOfARollout(t *testing.T) {
	h := newHistory(t)
	revision := h.edit("pack", `{values: [{name: all, compute: {ntp.servers: "[builtin.cluster.metadata.annotations.map(key, 'n').join('') + '.example.com']"}}]}`)
	cluster := hook.Cluster{Annotations: map[string]string{"example.com/own": "", v1alpha1.AdmitAnnotation: revision}}
	if got := h.patch(cluster, rollout.State{Revision: revision}).Kubeadm(hook.Worker).NTP.Servers; !slices.Equal(got, []string{"n.example.com"}) {
		t.Errorf("the pack has seen more than the Cluster's own annotation: %v", got)
	}
}

// BenchmarkRolloutPolicy times the hook from bytes to bytes for a Cluster that waits for a change, and for one that is in
// the middle of it, each against the same Cluster with no policy.
func BenchmarkRolloutPolicy(b *testing.B) {
	h := newHistory(b)
	old := h.edit("variables", hook.AllVariables(), "values.ntp", servers("old"))
	present := h.edit("variables", hook.AllVariables(), "values.ntp", servers("new"))
	for _, pools := range []int{3, 30, 300} {
		cluster := hook.Cluster{Values: hook.Examples(variables.ScopeNode, variables.ScopeControlPlane), Settings: h.stored[old].Spec.Settings}
		delete(cluster.Values, "ntp")
		for i := range pools {
			cluster.Pools = append(cluster.Pools, hook.Template{Name: fmt.Sprint("md-", i)})
		}
		var bodies [3][]byte
		for i, request := range []*runtimehooksv1.GeneratePatchesRequest{
			cluster.Request(),
			h.request(cluster, rollout.State{Revision: old}),
			h.request(cluster, rollout.State{Revision: old, Targets: map[rollout.Target]string{rollout.ControlPlane: present}}),
		} {
			bodies[i] = []byte(hook.JSON(request))
		}
		b.Run(fmt.Sprint(pools, "-pools"), func(b *testing.B) {
			var times [3][]time.Duration
			for b.Loop() {
				for i, body := range bodies {
					_, answered := serve(b, body, h.GeneratePatches)
					times[i] = append(times[i], answered)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times[0]), "no-policy-ms")
			b.ReportMetric(median(times[1])/median(times[0]), "x-waiting")
			b.ReportMetric(median(times[2])/median(times[0]), "x-rolling")
		})
	}
}
