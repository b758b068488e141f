package e2e

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/programs"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/internal/testutil/traffic"
)

// capivaraVersion is a binary with its own manifests.
type capivaraVersion struct {
	binary    string
	manifests []*unstructured.Unstructured
}

// runningPod is a pod of Capivara's Deployment, and its process.
type runningPod struct {
	*stack.Capivara
	pod *corev1.Pod
}

// rollouts has Kubernetes' real controllers roll out Capivara's Deployment. It does the work of the scheduler, the
// kubelet and the Service itself, one step at a time.
type rollouts struct {
	*stack.Management
	service *traffic.Service
	// current are the pods of the latest rollout.
	current []runningPod
}

func newRollouts(t *testing.T) *rollouts {
	t.Helper()
	r := &rollouts{Management: &stack.Management{APIServer: fixture.NewAPIServer(t)}}
	fixture.Must(t, r.StartClusterAPI(t.Context()))
	if r.GarbageCollector == nil {
		testprogram.Missing(t, "kube-controller-manager")
	}
	controllers, err := r.Add(process.Spec{
		Name: "deployment-controller",
		Path: r.GarbageCollector.Path,
		Args: []string{"--kubeconfig=" + r.Kubeconfig, "--controllers=deployment,replicaset", "--leader-elect=false", "--secure-port=0"},
	})
	fixture.Must(t, err)
	fixture.Must(t, controllers.Launch())
	r.service, err = traffic.NewService(t.Context(), process.FreePort())
	fixture.Must(t, err)
	return r
}

// latestRelease builds the latest release from Git's history.
func latestRelease(t *testing.T) capivaraVersion {
	t.Helper()
	dir := t.TempDir()
	if err := programs.ExtractRelease(dir); err != nil {
		testprogram.Missing(t, err.Error())
	}
	binary, err := programs.BuildRelease(dir)
	fixture.Must(t, err)
	return capivaraVersion{binary, kustomize(t, filepath.Join(dir, "config", "default"))}
}

// rollOut applies a version's manifests and starts its pods. It returns the earlier pods, which have had SIGTERM but
// answer until they are removed.
func (r *rollouts) rollOut(t *testing.T, version capivaraVersion) (terminating []runningPod) {
	t.Helper()
	r.apply(t, version)
	earlier := r.current
	r.current = nil
	for range 2 {
		r.current = append(r.current, r.startPod(t, version))
		if len(earlier) == 0 {
			continue
		}
		var i int
		fixture.Eventually(t, "an earlier pod is deleted", func() error {
			i = slices.IndexFunc(earlier, func(p runningPod) bool {
				return r.Client.Get(t.Context(), client.ObjectKeyFromObject(p.pod), p.pod) == nil && p.pod.DeletionTimestamp != nil
			})
			if i < 0 {
				return errors.New("none is")
			}
			return nil
		})
		fixture.Must(t, earlier[i].Signal(syscall.SIGTERM))
		terminating = append(terminating, earlier[i])
		earlier = slices.Delete(earlier, i, i+1)
	}
	return terminating
}

// apply leaves out what needs cert-manager or a real Service.
func (r *rollouts) apply(t *testing.T, version capivaraVersion) {
	t.Helper()
	for _, object := range version.manifests {
		switch object.GetKind() {
		case "Issuer", "Certificate", "ExtensionConfig":
			continue
		case "Deployment":
			pod := object.Object["spec"].(map[string]any)["template"].(map[string]any)["spec"].(map[string]any)
			pod["containers"].([]any)[0].(map[string]any)["image"] = filepath.Base(version.binary)
			// The test decides when a pod ends.
			pod["terminationGracePeriodSeconds"] = int64(3600)
		}
		fixture.Must(t, r.Apply(t.Context(), object))
	}
}

func (r *rollouts) startPod(t *testing.T, version capivaraVersion) runningPod {
	t.Helper()
	var pending corev1.PodList
	fixture.Eventually(t, "the Deployment has a new pod", func() error {
		if err := r.Client.List(t.Context(), &pending, client.MatchingFields{"spec.nodeName": ""}); err != nil || len(pending.Items) > 0 {
			return err
		}
		return errors.New("it has none")
	})
	pod := &pending.Items[0]
	binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: "node"}}
	fixture.Must(t, r.Client.SubResource("binding").Create(t.Context(), pod, binding))

	replica, err := r.NewCapivaraFrom(t.Context(), version.manifests, "--shutdown-delay=1h", "--leader-elect-retry-period=500ms")
	fixture.Must(t, err)
	replica.Path = version.binary
	replica.RunIn(pod)
	fixture.Must(t, replica.Start(t.Context()))
	r.service.Route(replica.HookPort)
	fixture.Must(t, r.Client.Status().Patch(t.Context(), pod, client.RawPatch(types.MergePatchType, []byte(`{"status": {
	  "phase": "Running", "conditions": [{"type": "Ready", "status": "True"}],
	  "containerStatuses": [{"name": "manager", "ready": true, "state": {"running": {}}}]}}`))))
	return runningPod{replica, pod}
}

// remove ends terminating pods.
func (r *rollouts) remove(t *testing.T, pods ...runningPod) {
	t.Helper()
	for _, p := range pods {
		p.Kill()
		fixture.Must(t, r.Client.Delete(t.Context(), p.pod, client.GracePeriodSeconds(0)))
	}
}

// waitLog waits until one of the current pods has logged a line with all the parts.
func (r *rollouts) waitLog(t *testing.T, parts ...string) {
	t.Helper()
	fixture.Eventually(t, "a replica logs "+strings.Join(parts, " and "), func() error {
		log := r.current[0].Log() + r.current[1].Log()
		for line := range strings.Lines(log) {
			if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
				return nil
			}
		}
		return errors.New(log)
	})
}
