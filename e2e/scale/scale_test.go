//go:build scale

// Package scale measures the controllers of a real `capivara serve` on a real API server, without
// Cluster API's managers. It is timed and slow, so only `make scale` runs it.
package scale

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

const unrelated = 5000

func TestMain(m *testing.M) { os.Exit(fixture.Main(m)) }

func TestControllersAtScale(t *testing.T) {
	f := newFleet(t)
	f.putUnrelated(unrelated, 10)
	f.grow(100)
	// Without a lease to renew, every write that the process makes is a controller's.
	r := replica{t, fixture.StartCapivara(t, f.APIServer, "--leader-elect=false")}
	f.bind(r)
	r.restart(f.size)
	amongSmall := r.memory("VmHWM")
	f.putUnrelated(unrelated, 10_000)
	r.restart(f.size)
	amongLarge := r.memory("VmHWM")
	t.Logf("peak after a start with 100 Clusters: %.0f MiB among Secrets of 10 bytes, %.0f MiB among Secrets of 10 KB", amongSmall, amongLarge)
	if amongLarge-amongSmall > 15 {
		t.Error("memory grows with the size of unrelated Secrets, which hold 95 MiB")
	}

	for _, size := range []int{100, 1000} {
		f.grow(size)
		f.bind(r)
		r.settle()
		peak := r.memory("VmHWM")
		t.Logf("%d Clusters: a restart reconciles all of them in %s", size, r.restart(size).Round(100*time.Millisecond))
		t.Logf("%d Clusters: %.0f MiB resident at rest", size, r.memory("VmRSS"))

		reconciles := r.reconciles()
		f.each(0, size, func(i int) error { return f.setStatus(i, "Provisioning") })
		time.Sleep(10 * time.Second)
		if more, writes := r.reconciles()-reconciles, r.writes(); more != 0 || writes != 0 {
			t.Errorf("%d Clusters: unrelated status changes and rest gave %v reconciles and %v writes", size, more, writes)
		}

		delays := f.changeVariables(300)
		median, p99 := delays[len(delays)/2], delays[len(delays)*99/100]
		t.Logf("%d Clusters: a variable reaches the Secret in %s (median), %s (99th percentile)", size, median.Round(time.Millisecond), p99.Round(time.Millisecond))
		if p99 >= time.Second {
			t.Error("the 99th percentile is not under a second")
		}
		r.settle()

		t.Logf("%d Clusters: a rotated source reaches every payload in %s", size, f.rotate().Round(100*time.Millisecond))
		r.settle()
		peak = max(peak, r.memory("VmHWM"))
		t.Logf("%d Clusters: %.0f MiB resident at the peak", size, peak)
		if peak >= 150 {
			t.Error("the peak is not under 150 MiB")
		}
		// The bindings describe the payloads before the rotation, and the next iteration writes them again.
		fixture.Must(t, f.Client.DeleteAllOf(t.Context(), &addonsv1.ClusterResourceSetBinding{}, client.InNamespace(namespace)))
	}
}

// changeVariables edits one Cluster after another, and returns the sorted times from sending each
// edit to seeing it on the kubeconfig Secret.
func (f *fleet) changeVariables(count int) []time.Duration {
	secrets := f.watchSecrets(clusterv1.ClusterNameLabel)
	defer secrets.Stop()
	delays := make([]time.Duration, count)
	for n := range delays {
		team := fmt.Sprintf("team-%d-%d", f.size, n)
		patch := fmt.Sprintf(`[{"op": "replace", "path": "/spec/topology/variables/0/value/metadata/labels/team", "value": %q}]`, team)
		start := time.Now()
		fixture.Must(f.t, f.Client.Patch(f.t.Context(), &clusterv1.Cluster{ObjectMeta: named(clusterName(n * 7 % f.size))}, client.RawPatch(types.JSONPatchType, []byte(patch))))
		for seen := ""; seen != team; {
			seen = f.next(secrets).GetLabels()["team"]
		}
		delays[n] = time.Since(start)
	}
	slices.Sort(delays)
	return delays
}

func (f *fleet) rotate() time.Duration {
	payloads := f.watchSecrets("capivara.dev/cluster")
	defer payloads.Stop()
	start := time.Now()
	patch := fmt.Sprintf(`{"stringData": {"token": "%02000d"}}`, f.size)
	fixture.Must(f.t, f.Client.Patch(f.t.Context(), &corev1.Secret{ObjectMeta: named("source")}, client.RawPatch(types.MergePatchType, []byte(patch))))
	for changed := map[string]bool{}; len(changed) < f.size; {
		changed[f.next(payloads).GetName()] = true
	}
	return time.Since(start)
}

// watchSecrets reports the changes from now on to Secrets with a label.
func (f *fleet) watchSecrets(label string) watch.Interface {
	var list corev1.SecretList
	fixture.Must(f.t, f.Client.List(f.t.Context(), &list, client.Limit(1)))
	changes, err := f.Client.Watch(f.t.Context(), &list, client.HasLabels{label},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	fixture.Must(f.t, err)
	return changes
}

func (f *fleet) next(changes watch.Interface) client.Object {
	select {
	case event := <-changes.ResultChan():
		if object, ok := event.Object.(client.Object); ok {
			return object
		}
		f.t.Fatalf("the watch ended with %+v", event)
	case <-time.After(time.Minute):
		f.t.Fatal("no Secret changed for a minute")
	}
	return nil
}

// replica observes Capivara from outside, through its metrics and /proc.
type replica struct {
	t *testing.T
	*stack.Capivara
}

// restart fails the test if the new process writes anything. It returns how long that took to reconcile every Cluster.
func (r replica) restart(clusters int) time.Duration {
	r.settle()
	r.Kill()
	start := time.Now()
	fixture.Must(r.t, r.Start(r.t.Context()))
	pollSlowly(r.t, "every Cluster is reconciled", func() bool { return r.reconciles() >= float64(2*clusters) && r.busy() == 0 })
	took := time.Since(start)
	r.settle()
	if writes := r.writes(); writes != 0 {
		r.t.Errorf("%d Clusters: %v writes after a restart", clusters, writes)
	}
	return took
}

func (r replica) settle() {
	for before := -1.0; before != r.reconciles() || r.busy() > 0; time.Sleep(3 * time.Second) {
		before = r.reconciles()
	}
}

// reconciles leaves out the controller that looks for unused SettingsRevisions, which runs on a timer.
func (r replica) reconciles() float64 {
	const total = "controller_runtime_reconcile_total"
	return r.sum(total, "") - r.sum(total, "settingsrevision")
}

func (r replica) busy() float64 {
	return r.sum("workqueue_depth", "") + r.sum("controller_runtime_active_workers", "")
}

func (r replica) writes() float64 {
	const requests = "rest_client_requests_total"
	reads := r.sum(requests, "GET")
	if reads == 0 {
		r.t.Fatalf("%s counts nothing", requests)
	}
	return r.sum(requests, "POST") + r.sum(requests, "PUT") + r.sum(requests, "PATCH") + r.sum(requests, "DELETE")
}

// sum adds up a metric's samples, or those with a label of the given value.
func (r replica) sum(name, labelValue string) (total float64) {
	families, err := r.Metrics(r.t.Context())
	fixture.Must(r.t, err)
	for _, sample := range families[name].GetMetric() {
		matches := labelValue == ""
		for _, label := range sample.GetLabel() {
			matches = matches || label.GetValue() == labelValue
		}
		if matches {
			total += sample.GetCounter().GetValue() + sample.GetGauge().GetValue()
		}
	}
	return total
}

// memory returns a field of the process's status in MiB.
func (r replica) memory(field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.PID()))
	fixture.Must(r.t, err)
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)[1]), 64)
	fixture.Must(r.t, err)
	return kibibytes / 1024
}

// pollSlowly checks seldom and waits long, because the checks are costly and the work is large.
func pollSlowly(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Minute); !done(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
