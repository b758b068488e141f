package install

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

func runningPod(name, deployment, revision string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "ours", Name: name, Labels: map[string]string{revisionLabel: revision}, Finalizers: []string{"example.com/keep"},
			OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: deployment + "-" + revision, Controller: new(true)}},
		},
		Status: corev1.PodStatus{
			Phase:             corev1.PodRunning,
			ContainerStatuses: []corev1.ContainerStatus{{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}},
		},
	}
}

func TestWhichPodsAreWaitedFor(t *testing.T) {
	t.Setenv("POD_NAMESPACE", "ours")
	t.Setenv("POD_NAME", "self")
	deleteIn := func(d time.Duration) func(*corev1.Pod) {
		return func(pod *corev1.Pod) { pod.DeletionTimestamp = &metav1.Time{Time: time.Now().Add(d)} }
	}
	for name, test := range map[string]struct {
		edit func(*corev1.Pod)
		want []string
	}{
		"it runs":                    {func(*corev1.Pod) {}, []string{"other"}},
		"it is terminating":          {deleteIn(time.Hour), []string{"other"}},
		"its grace period is over":   {edit: deleteIn(-time.Minute)},
		"it cannot pull its image":   {edit: func(pod *corev1.Pod) { pod.Status = corev1.PodStatus{Phase: corev1.PodPending} }},
		"it keeps crashing":          {edit: func(pod *corev1.Pod) { pod.Status.ContainerStatuses[0].State.Running = nil }},
		"it was evicted":             {edit: func(pod *corev1.Pod) { pod.Status.Phase = corev1.PodFailed }},
		"it has the same revision":   {edit: func(pod *corev1.Pod) { *pod = *runningPod("other", "capivara", "b") }},
		"it is another Deployment's": {edit: func(pod *corev1.Pod) { *pod = *runningPod("other", "capivara-test", "a") }},
		"it has no owner":            {edit: func(pod *corev1.Pod) { pod.OwnerReferences = nil }},
		"it is in another namespace": {edit: func(pod *corev1.Pod) { pod.Namespace = "theirs" }},
	} {
		other := runningPod("other", "capivara", "a")
		test.edit(other)
		got, err := ReplicaFromEnvironment(fake.NewFakeClient(runningPod("self", "capivara", "b"), other)).OtherRevisions(t.Context())
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestOnlyAReplicaInAPodNeedsToListPods(t *testing.T) {
	forbidden := errors.New("forbidden")
	pods := interceptor.NewClient(fake.NewFakeClient(), interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
			return forbidden
		},
	})
	if _, err := (Replica{pods: pods}).OtherRevisions(t.Context()); err != nil {
		t.Errorf("outside a pod: %v", err)
	}
	if _, err := (Replica{pods: pods, namespace: "ours", name: "self"}).OtherRevisions(t.Context()); !errors.Is(err, forbidden) {
		t.Errorf("in a pod: %v", err)
	}
}

func TestOnlyAServiceInAnotherNamespaceIsAnotherInstallation(t *testing.T) {
	for namespaces, want := range map[[2]string]bool{{"ours", "theirs"}: true, {"ours", "ours"}: false, {"ours", ""}: false, {"", "theirs"}: false} {
		if got := (Replica{namespace: namespaces[0]}).IsOtherInstallation(runtimev1.ServiceReference{Namespace: namespaces[1]}); got != want {
			t.Errorf("a replica in %q and a Service in %q: got %t", namespaces[0], namespaces[1], got)
		}
	}
}

func TestARolloutEndsWhenOnlyNewReplicasAreAvailable(t *testing.T) {
	type status = appsv1.DeploymentStatus
	for name, tc := range map[string]struct {
		replicas int32
		status   status
		want     bool
	}{
		"done":                 {2, status{ObservedGeneration: 2, Replicas: 2, UpdatedReplicas: 2, AvailableReplicas: 2}, true},
		"not seen yet":         {2, status{ObservedGeneration: 1, Replicas: 2, UpdatedReplicas: 2, AvailableReplicas: 2}, false},
		"only old replicas":    {2, status{ObservedGeneration: 2, Replicas: 2, AvailableReplicas: 2}, false},
		"an old one is left":   {2, status{ObservedGeneration: 2, Replicas: 3, UpdatedReplicas: 2, AvailableReplicas: 2}, false},
		"a new one is unready": {2, status{ObservedGeneration: 2, Replicas: 2, UpdatedReplicas: 2, AvailableReplicas: 1}, false},
		"scaled to zero":       {0, status{ObservedGeneration: 2}, false},
	} {
		deployment := &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: &tc.replicas}, Status: tc.status}
		deployment.Generation = 2
		if got := reportsRolledOut(deployment); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
