package e2e

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// chartCluster is a management cluster without nodes, in which the test does what their programs would do for the chart.
// It runs the Deployment's and the Job's containers as processes, and leads the Service's name to the replica.
type chartCluster struct {
	*stack.Management
	// endpoints has a replica's address for each Service's.
	endpoints *sync.Map
}

func newChartCluster(t *testing.T) chartCluster {
	t.Helper()
	testprogram.Find(t, "helm")
	paths, _ := filepath.Glob(filepath.Join(testprogram.Root(), "bin", "crds", "*.yaml"))
	if len(paths) == 0 {
		testprogram.Missing(t, "the CRDs of cert-manager and the Prometheus Operator, from make bin/crds")
	}
	c := chartCluster{&stack.Management{APIServer: fixture.NewAPIServer(t)}, &sync.Map{}}
	installCRDFiles(t, c.APIServer, paths)
	fixture.Must(t, c.StartClusterAPI(t.Context()))

	proxy := httptest.NewServer(http.HandlerFunc(c.connectToService))
	t.Cleanup(proxy.Close)
	c.Core.Env = append(c.Core.Env, "HTTPS_PROXY="+proxy.URL, "NO_PROXY=127.0.0.1")
	c.restartCoreManager(t)
	return c
}

func installCRDFiles(t *testing.T, s *stack.APIServer, paths []string) {
	t.Helper()
	crds, err := stack.ReadCRDs(paths...)
	fixture.Must(t, err)
	fixture.Must(t, s.InstallCRDs(t.Context(), crds...))
}

// connectToService is the core manager's proxy, so that it can call a Service by its name and check its certificate.
func (c chartCluster) connectToService(w http.ResponseWriter, r *http.Request) {
	address, found := c.endpoints.Load(r.Host)
	if !found {
		http.Error(w, "the Service has no endpoint", http.StatusBadGateway)
		return
	}
	replica, err := net.Dial("tcp", address.(string))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer replica.Close()
	caller, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer caller.Close()
	fmt.Fprint(caller, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(replica, caller) }()
	_, _ = io.Copy(caller, replica)
}

// restartCoreManager returns once the manager is past the point at which an ExtensionConfig can stop it.
func (c chartCluster) restartCoreManager(t *testing.T) {
	t.Helper()
	const warmedUp = "The extension registry is warmed up"
	c.Core.Kill()
	before := strings.Count(c.Core.Log(), warmedUp)
	fixture.Must(t, c.Core.Start(t.Context()))
	fixture.Eventually(t, "the core manager has started", func() error { return sameAs(before+1, strings.Count(c.Core.Log(), warmedUp)) })
}

// kubeconfigOf is what a pod gets from its ServiceAccount. It also checks that the namespace admits the pod.
func (c chartCluster) kubeconfigOf(t *testing.T, namespace string, template corev1.PodTemplateSpec) string {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "test", Labels: template.Labels}, Spec: *template.Spec.DeepCopy()}
	fixture.Must(t, c.Client.Create(t.Context(), pod, client.DryRunAll))
	token, err := c.Token(t.Context(), namespace, template.Spec.ServiceAccountName)
	fixture.Must(t, err)
	path, err := c.WriteKubeconfig(&clientcmdapi.AuthInfo{Token: token}, namespace)
	fixture.Must(t, err)
	return path
}

// writeCertificate writes a Secret as cert-manager or a user would.
func (c chartCluster) writeCertificate(t *testing.T, namespace, name, dnsName string) {
	t.Helper()
	pair := c.CA.Serving(dnsName)
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Data:       map[string][]byte{"ca.crt": c.CA.Cert, "tls.crt": pair.Cert, "tls.key": pair.Key},
	}
	fixture.Must(t, client.IgnoreNotFound(c.Client.Delete(t.Context(), secret)))
	fixture.Must(t, c.Client.Create(t.Context(), secret))
}

// rollOut replaces the namespace's replica with one of its Deployment as that is now, and reports the rollout as done.
func (c chartCluster) rollOut(t *testing.T, namespace string) {
	t.Helper()
	deployment, secret := &appsv1.Deployment{}, &corev1.Secret{}
	fixture.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "capivara"}, deployment))
	pod := deployment.Spec.Template.Spec
	fixture.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: pod.Volumes[0].Secret.SecretName}, secret))
	replica, err := stack.NewServer(c.Group, c.CA, pod.Containers[0].Args...)
	fixture.Must(t, err)
	replica.Args = append(replica.Args, "--shutdown-delay=0", "--kubeconfig="+c.kubeconfigOf(t, namespace, deployment.Spec.Template))
	replica.RunIn(&corev1.Pod{ObjectMeta: deployment.ObjectMeta, Spec: pod})
	for name, content := range secret.Data {
		fixture.Must(t, os.WriteFile(filepath.Join(replica.CertDir, name), content, 0o600))
	}
	fixture.Must(t, replica.Start(t.Context()))
	c.endpoints.Store("capivara."+namespace+".svc:443", replica.HookPort.Address())
	c.stopReplica(t)
	c.Capivara = replica

	n := *deployment.Spec.Replicas
	deployment.Status = appsv1.DeploymentStatus{ObservedGeneration: deployment.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n}
	fixture.Must(t, c.Client.Status().Update(t.Context(), deployment))
}

func (c chartCluster) stopReplica(t *testing.T) {
	t.Helper()
	if c.Capivara != nil {
		fixture.Must(t, c.Capivara.Stop())
		c.Capivara = nil
	}
}

// helmWithJob runs helm and the Job that it creates, and calls meanwhile while the Job waits for the rollout.
// It returns helm's error, with the Job's output. JobArgs are added to the Job's own.
func (c chartCluster) helmWithJob(t *testing.T, namespace, values string, args []string, meanwhile func(), jobArgs ...string) error {
	t.Helper()
	helmOutput, helmDone := &strings.Builder{}, make(chan error, 1)
	cmd := helmCommand(t, c.APIServer, values, append(args, "--namespace", namespace)...)
	cmd.Stdout, cmd.Stderr = helmOutput, helmOutput
	go func() { helmDone <- cmd.Run() }()
	job := &batchv1.Job{}
	fixture.Eventually(t, "helm has created the Job", func() error {
		if len(helmDone) > 0 {
			t.Fatalf("helm %v ended before its Job: %v\n%s", args, <-helmDone, helmOutput)
		}
		job = &batchv1.Job{}
		err := c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: registerName}, job)
		return errors.Join(err, sameAs(nil, job.Status.Conditions))
	})

	log, jobErr := c.runJob(t, job, meanwhile, jobArgs...)
	if err := <-helmDone; err != nil {
		return fmt.Errorf("helm %v: %w\n%s\nThe Job's log:\n%s", args, err, helmOutput, log)
	}
	fixture.Must(t, jobErr)
	return nil
}

// runJob runs the Job's container, calls meanwhile, and writes the result into the Job's status.
func (c chartCluster) runJob(t *testing.T, job *batchv1.Job, meanwhile func(), jobArgs ...string) (fmt.Stringer, error) {
	t.Helper()
	container, log := c.startJob(t, job, jobArgs)
	meanwhile()
	jobErr := container.Wait()
	now, conditionTypes := metav1.Now(), []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	job.Status = batchv1.JobStatus{StartTime: &now, Failed: 1}
	if jobErr == nil {
		conditionTypes = []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
		job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1}
	}
	for _, conditionType := range conditionTypes {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: conditionType, Status: corev1.ConditionTrue})
	}
	fixture.Must(t, c.Client.Status().Update(t.Context(), job))
	return log, jobErr
}

// startJob starts the Job's container with its ServiceAccount, and with a folder in place of its volume.
func (c chartCluster) startJob(t *testing.T, job *batchv1.Job, moreArgs []string) (*exec.Cmd, fmt.Stringer) {
	t.Helper()
	pod, volume, configMap := job.Spec.Template.Spec, t.TempDir(), &corev1.ConfigMap{}
	fixture.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: job.Namespace, Name: pod.Volumes[0].ConfigMap.Name}, configMap))
	for name, content := range configMap.Data {
		fixture.Must(t, os.WriteFile(filepath.Join(volume, name), []byte(content), 0o600))
	}
	// The timeout suits a busy machine.
	args := slices.Concat(pod.Containers[0].Args, []string{"--discovery-timeout=2m"}, moreArgs)
	for i := range args {
		args[i] = strings.Replace(args[i], pod.Containers[0].VolumeMounts[0].MountPath, volume, 1)
	}
	cmd, log := exec.CommandContext(t.Context(), fixture.CapivaraBinary(t), args...), &strings.Builder{}
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"KUBECONFIG=" + c.kubeconfigOf(t, job.Namespace, job.Spec.Template)}, log, log
	fixture.Must(t, cmd.Start())
	return cmd, log
}
