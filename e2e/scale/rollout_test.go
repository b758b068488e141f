//go:build scale

package scale

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/provider"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// One Cluster proves the change, the next few go one at a time, and all others fifty at a time. The short deadline lets the
// first one settle soon.
const (
	timedClusters = 10
	scalePolicy   = `
deadline: 20s
waves:
- {name: canary, clusterSelector: {matchLabels: {wave: canary}}}
- {name: timed, clusterSelector: {matchLabels: {wave: timed}}, approval: Manual}
- {name: rest, maxConcurrent: 50}
`
)

func TestARolloutAtScale(t *testing.T) {
	seconds := map[int]float64{}
	for _, size := range []int{500, 5000} {
		t.Run(fmt.Sprint(size), func(t *testing.T) { seconds[size] = rollOut(t, size) })
	}
	if ratio := seconds[5000] / seconds[500]; len(seconds) == 2 && ratio > 12 {
		t.Errorf("ten times the Clusters cost %.1f times the CPU", ratio)
	}
}

// rollOut returns the CPU seconds that Capivara needs to take a change through a fleet.
func rollOut(t *testing.T, size int) float64 {
	ctx := t.Context()
	f := newPacedFleet(t, size)
	r := replica{t, fixture.StartCapivara(t, f.APIServer, "--leader-elect=false")}
	count := func(state string, want int) {
		pollSlowly(t, fmt.Sprint(want, " Clusters are ", state), func() bool { return r.sum("capivara_rollout_clusters", state) == float64(want) })
	}
	wantRest := func(when string) {
		r.settle()
		before := r.writes()
		time.Sleep(10 * time.Second)
		if writes := r.writes() - before; writes != 0 {
			t.Errorf("%v writes %s", writes, when)
		}
	}
	count("UpToDate", size)
	wantRest("while all are up to date")

	cpu := r.cpuSeconds()
	f.patch(&runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{Name: stack.ExtensionName}}, `{"spec": {"settings": {"values.ntp": "{servers: [new.example.com]}"}}}`)
	count("UpToDate", 1)
	pollSlowly(t, "all are compared", func() bool { return f.count(&f.compared) == size })
	wantRest("while all wait for an approval")

	policy := &v1alpha1.RolloutPolicy{}
	fixture.Must(t, f.Client.Get(ctx, client.ObjectKey{Name: "fleet"}, policy))
	f.patch(policy, fmt.Sprintf(`{"metadata": {"annotations": {"%stimed": %q}}, "spec": {"deadline": "2h"}}`, v1alpha1.ApprovalAnnotationPrefix, policy.Status.Classes[0].Approval()))
	count("UpToDate", size)
	r.settle()
	cpu = r.cpuSeconds() - cpu

	peak := r.memory("VmHWM")
	slices.Sort(f.delays)
	longest := f.delays[len(f.delays)-1]
	t.Logf("%d Clusters: %.1f s of CPU, %.0f MiB at the peak; the next Cluster starts after %s (median), %s (longest)",
		size, cpu, peak, f.delays[len(f.delays)/2].Round(time.Millisecond), longest.Round(time.Millisecond))
	if peak >= 400 || longest > 2*time.Second {
		t.Error("the peak is not under 400 MiB, or a Cluster did not start within 2 s")
	}
	return cpu
}

// pacedFleet does what Cluster API and the hook would for Clusters that have only a control plane without Machines.
type pacedFleet struct {
	*fleet

	mu       sync.Mutex
	compared int
	// lastEnd is when a timed Cluster last ended. delays are the times from there to the next one's start.
	lastEnd time.Time
	delays  []time.Duration
}

func newPacedFleet(t *testing.T, size int) *pacedFleet {
	ctx := t.Context()
	f := &pacedFleet{fleet: &fleet{t: t, APIServer: fixture.NewAPIServer(t)}}
	fixture.Must(t, f.InstallCoreCRDs(ctx))
	fixture.Must(t, f.InstallOwnCRDs(ctx))
	fixture.Must(t, f.InstallStandIns(ctx, provider.ControlPlaneTemplate))

	policy := &v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: "fleet"}}
	fixture.Must(t, yaml.UnmarshalStrict([]byte(scalePolicy), &policy.Spec))
	config := &runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{Name: stack.ExtensionName}}
	config.Spec.ClientConfig.URL = "https://127.0.0.1"
	config.Spec.Settings = map[string]string{"rolloutPolicy": policy.Name}
	class := &clusterv1.ClusterClass{ObjectMeta: named(fixture.ClassName)}
	class.Spec.ControlPlane.TemplateRef = clusterv1.ClusterClassTemplateReference{APIVersion: "example.com/v1", Kind: "UnusedTemplate", Name: "unused"}
	class.Spec.Infrastructure.TemplateRef = class.Spec.ControlPlane.TemplateRef
	class.Spec.Patches = []clusterv1.ClusterClassPatch{fixture.CapivaraPatch(config.Name, nil)}
	for _, object := range []client.Object{policy, config, class} {
		fixture.Must(t, f.Client.Create(ctx, object))
	}
	revision, err := rollout.NewRevisions(nil, nil).Of(ctx, class, config.Spec.Settings)
	fixture.Must(t, err)
	f.each(0, size, func(i int) error { return f.addCluster(i, revision.Name) })
	f.watchClusters()
	return f
}

func controlPlaneOf(cluster string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(provider.ControlPlaneTemplate.GroupVersion().WithKind("SimulatedControlPlane"))
	object.SetNamespace(namespace)
	object.SetName(cluster)
	return object
}

func (f *pacedFleet) addCluster(i int, revision string) error {
	ctx := f.t.Context()
	cluster := fixture.Cluster{Name: clusterName(i)}.Object()
	cluster.Namespace = namespace
	if i <= timedClusters {
		cluster.Labels = map[string]string{"wave": map[bool]string{true: "canary", false: "timed"}[i == 0]}
	}
	cluster.Annotations = map[string]string{rollout.StateAnnotation: rollout.Encode(&rollout.State{Class: namespace + "/" + fixture.ClassName, Revision: revision})}
	controlPlane := controlPlaneOf(cluster.Name)
	cluster.Spec.ControlPlaneRef = clusterv1.ContractVersionedObjectReference{APIGroup: provider.ControlPlaneTemplate.Group, Kind: controlPlane.GetKind(), Name: cluster.Name}
	if err := errors.Join(f.Client.Create(ctx, controlPlane), f.Client.Create(ctx, cluster)); err != nil {
		return err
	}
	for _, conditionType := range rollout.Conditions {
		isBad := slices.Contains([]string{clusterv1.PausedCondition, clusterv1.RemediatingCondition, clusterv1.RollingOutCondition}, conditionType)
		status := map[bool]metav1.ConditionStatus{true: metav1.ConditionFalse, false: metav1.ConditionTrue}[isBad]
		meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{Type: conditionType, Status: status, Reason: "AsUsual"})
	}
	return f.Client.Status().Update(ctx, cluster)
}

func (f *pacedFleet) watchClusters() {
	names, err := metadata.NewForConfig(f.Config)
	fixture.Must(f.t, err)
	informer := metadatainformer.NewFilteredMetadataInformer(names, clusterv1.GroupVersion.WithResource("clusters"), namespace, 0, nil, nil).Informer()
	slots := make(chan struct{}, 10)
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		slots <- struct{}{}
		go func() {
			defer func() { <-slots }()
			f.reconcile(before.(*metav1.PartialObjectMetadata), after.(*metav1.PartialObjectMetadata))
		}()
	}})
	fixture.Must(f.t, err)
	go informer.RunWithContext(f.t.Context())
	toolscache.WaitForCacheSync(f.t.Context().Done(), informer.HasSynced)
}

func (f *pacedFleet) reconcile(before, after *metav1.PartialObjectMetadata) {
	was, _ := rollout.ReadState(before.Annotations)
	state, _ := rollout.ReadState(after.Annotations)
	controlPlane := controlPlaneOf(after.Name)
	annotation := func(key, value string) string {
		return `"metadata": {"annotations": ` + testhook.JSON(map[string]string{key: value}) + `}`
	}
	stamp := annotation(rollout.RevisionAnnotation, state.Taking)
	switch asked := state.Comparison; {
	case asked != nil && was.Comparison == nil:
		asked.Result = rollout.Different
		f.patch(controlPlane, "{"+annotation(rollout.ComparisonAnnotation, rollout.Encode(asked))+"}")
	case asked != nil && asked.Result != was.Comparison.Result && asked.Result != "":
		f.locked(func() { f.compared++ })
	case state.Taking == "" || was.Taking != "":
	case after.Labels["wave"] == "canary":
		f.patch(controlPlane, "{"+stamp+`, "spec": {"changed": true}}`)
	case after.Labels["wave"] == "timed":
		f.rollSlowly(after.Name, "{"+stamp+"}")
	default:
		f.patch(controlPlane, "{"+stamp+"}")
	}
}

// rollSlowly ends as a real rollout does: the provider reports it, and then the Cluster's status changes.
func (f *pacedFleet) rollSlowly(cluster, stamp string) {
	f.locked(func() {
		if !f.lastEnd.IsZero() {
			f.delays = append(f.delays, time.Since(f.lastEnd))
		}
	})
	setStatus := func(object client.Object, status string) {
		f.check(f.Client.Status().Patch(f.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`))))
	}
	setStatus(controlPlaneOf(cluster), `{"ready": false}`)
	f.patch(controlPlaneOf(cluster), stamp)
	time.Sleep(2 * time.Second)
	f.locked(func() { f.lastEnd = time.Now() })
	setStatus(controlPlaneOf(cluster), `{"ready": true}`)
	setStatus(&clusterv1.Cluster{ObjectMeta: named(cluster)}, `{"phase": "Provisioned"}`)
}

func (f *pacedFleet) patch(object client.Object, patch string) {
	f.check(f.Client.Patch(f.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (f *pacedFleet) check(err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		f.t.Error(err)
	}
}

func (f *pacedFleet) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *pacedFleet) count(counter *int) (count int) {
	f.locked(func() { count = *counter })
	return count
}

func (r replica) cpuSeconds() float64 { return r.sum("process_cpu_seconds_total", "") }
