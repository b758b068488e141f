package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/traffic"
	"capivara.dev/capivara/variables"
)

func kustomize(t *testing.T, dir string) []*unstructured.Unstructured {
	t.Helper()
	objects, err := stack.Kustomize(dir)
	fixture.Must(t, err)
	return objects
}

func shipped[T any](t *testing.T, manifests []*unstructured.Unstructured, kind string) *T {
	t.Helper()
	object, err := stack.Find[T](manifests, kind)
	fixture.Must(t, err)
	return object
}

// No kubelet, kube-proxy or cert-manager runs here, so this test checks the references that they would follow.
func TestManifestsLeadFromTheExtensionConfigToTheProcess(t *testing.T) {
	t.Parallel()
	wantExtensionConfigLeadsToTheProcess(t, kustomize(t, "config/default"))
}

func wantExtensionConfigLeadsToTheProcess(t *testing.T, manifests []*unstructured.Unstructured) {
	t.Helper()
	config := shipped[runtimev1.ExtensionConfig](t, manifests, "ExtensionConfig")
	service := shipped[corev1.Service](t, manifests, "Service")
	deployment := shipped[appsv1.Deployment](t, manifests, "Deployment")
	pod := deployment.Spec.Template
	if *deployment.Spec.Replicas != 2 || len(pod.Spec.Containers) != 1 {
		t.Fatalf("want two replicas of one container, got %d of %d", *deployment.Spec.Replicas, len(pod.Spec.Containers))
	}
	container := pod.Spec.Containers[0]

	wantService := runtimev1.ServiceReference{Namespace: service.Namespace, Name: service.Name, Port: &service.Spec.Ports[0].Port}
	if diff := cmp.Diff(wantService, config.Spec.ClientConfig.Service); diff != "" {
		t.Errorf("the ExtensionConfig's Service (-want +got):\n%s", diff)
	}
	if !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) {
		t.Error("the Service does not select the pods")
	}
	ports := map[string]int32{}
	for _, port := range container.Ports {
		ports[port.Name] = port.ContainerPort
	}
	got := []int32{ports[service.Spec.Ports[0].TargetPort.StrVal], ports[container.ReadinessProbe.HTTPGet.Port.StrVal], ports[container.LivenessProbe.HTTPGet.Port.StrVal]}
	if diff := cmp.Diff([]int32{9443, 9440, 9440}, got); diff != "" {
		t.Errorf("the Service and the probes miss serve's default ports (-want +got):\n%s", diff)
	}

	secret := pod.Spec.Volumes[0].Secret.SecretName
	if got := config.Annotations[runtimev1.InjectCAFromSecretAnnotation]; got != deployment.Namespace+"/"+secret {
		t.Errorf("the CA comes from %s, but the pods mount %s", got, secret)
	}
	if !slices.Contains(container.Args, "--webhook-cert-dir="+container.VolumeMounts[0].MountPath) {
		t.Errorf("%v does not name the mounted certificate", container.Args)
	}
	if !slices.ContainsFunc(manifests, func(o *unstructured.Unstructured) bool {
		written, _, _ := unstructured.NestedString(o.Object, "spec", "secretName")
		names, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "dnsNames")
		return written == secret && slices.Contains(names, service.Name+"."+service.Namespace+".svc")
	}) {
		t.Errorf("no Certificate writes %s for the Service's name", secret)
	}
	if !*container.SecurityContext.ReadOnlyRootFilesystem {
		t.Error("the root is writable")
	}
}

// A rollout reads the objects of whichever providers a class uses, so it cannot name their kinds.
func TestTheOnlyWildcardIsToGetProvidersObjects(t *testing.T) {
	t.Parallel()
	var wildcards []rbacv1.PolicyRule
	for _, object := range kustomize(t, "config/overlays/prometheus") {
		if !strings.HasSuffix(object.GetKind(), "Role") {
			continue
		}
		for _, rule := range shipped[rbacv1.ClusterRole](t, []*unstructured.Unstructured{object}, object.GetKind()).Rules {
			if strings.Contains(fmt.Sprint(rule.APIGroups, rule.Resources, rule.ResourceNames, rule.NonResourceURLs, rule.Verbs), "*") {
				wildcards = append(wildcards, rule)
			}
		}
	}
	fixture.Must(t, sameAs([]rbacv1.PolicyRule{{
		APIGroups: []string{"bootstrap.cluster.x-k8s.io", "controlplane.cluster.x-k8s.io", "infrastructure.cluster.x-k8s.io"},
		Resources: []string{"*"},
		Verbs:     []string{"get"},
	}}, wildcards))
}

// TestInstallation has no Cluster API manager, which would try to reach the ExtensionConfig's Service.
// Its steps share the API server, so they run in order.
func TestInstallation(t *testing.T) {
	t.Parallel()
	s := fixture.NewAPIServer(t)
	fixture.Must(t, s.InstallCoreCRDs(t.Context()))
	certManager, prometheus := schema.GroupVersion{Group: "cert-manager.io", Version: "v1"}, schema.GroupVersion{Group: "monitoring.coreos.com", Version: "v1"}
	fixture.Must(t, s.InstallSchemaless(t.Context(), certManager.WithKind("Issuer"), certManager.WithKind("Certificate"),
		prometheus.WithKind("ServiceMonitor"), prometheus.WithKind("PrometheusRule")))

	t.Run("hooks only runs with no rights", func(t *testing.T) { testHooksOnly(t, s) })
	t.Run("one namespace needs rights only there", func(t *testing.T) { testOneNamespace(t, s) })
	t.Run("clusterctl installs and deletes the release", func(t *testing.T) { testRelease(t, s) })
	t.Run("the API server accepts each overlay and its pod", func(t *testing.T) { testOverlaysAreAccepted(t, s) })
	t.Run("exposed metrics need the reader role", func(t *testing.T) { testExposedMetrics(t, s) })
}

func testHooksOnly(t *testing.T, s *stack.APIServer) {
	manifests := kustomize(t, "config/overlays/hooks-only")
	server, err := s.NewCapivaraFrom(t.Context(), manifests)
	fixture.Must(t, err)
	t.Cleanup(server.Kill)
	fixture.Must(t, server.Start(t.Context()))

	for _, verb := range []string{"get", "list", "watch", "create", "patch", "delete"} {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               capivaraUser,
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Resource: "secrets", Namespace: stack.SystemNamespace},
		}}
		if fixture.Must(t, s.Client.Create(t.Context(), review)); review.Status.Allowed {
			t.Errorf("it may %s Secrets: %s", verb, review.Status.Reason)
		}
	}
	offered := discoverVariables(t, fixture.Caller(server), shipped[runtimev1.ExtensionConfig](t, manifests, "ExtensionConfig").Spec.Settings)
	for _, v := range variables.Catalogue() {
		if want := !v.OptIn && v.Scope != variables.ScopeCluster; slices.Contains(offered, v.Name) != want {
			t.Errorf("%s: want offered to be %t, got %v", v.Name, want, offered)
		}
	}
	// A class can still offer them with a setting of its own.
	err = fixture.Caller(server).Patch(t.Context(), traffic.PatchRequest(1, map[string]string{"workloadSecrets": `[{"secretName": "a"}]`}))
	fixture.Must(t, wantError(err, "workloadSecrets: would have no effect, because Capivara runs without its controllers"))

	for _, object := range manifests {
		if kind := object.GetKind(); kind == "CustomResourceDefinition" || strings.HasPrefix(kind, "ValidatingAdmissionPolicy") {
			t.Errorf("it installs the %s %s, which only the controllers need", kind, object.GetName())
		}
	}
	ownSchema := edited(t, commandsPack, "name: commands,", "name: commands, schema: {type: array, items: {type: string}},")
	if offered := discoverVariables(t, fixture.Caller(server), map[string]string{"pack": ownSchema, "variables": "none"}); !slices.Equal(offered, []string{"commands"}) {
		t.Errorf("a pack with its own schema offers %v", offered)
	}
	for _, settings := range []map[string]string{{"packs": "any"}, {"pack": commandsPack}} {
		_, err := discover(t, server, settings)
		fixture.Must(t, wantError(err, "not connected to an API server"))
	}
}

func testOneNamespace(t *testing.T, s *stack.APIServer) {
	manifests := kustomize(t, "config/default")
	for _, object := range manifests {
		if object.GetKind() == "ClusterRoleBinding" {
			object.SetKind("RoleBinding")
			object.SetNamespace("default")
		}
	}
	server, err := s.NewCapivaraFrom(t.Context(), manifests, "--namespace=default")
	fixture.Must(t, err)
	t.Cleanup(server.Kill)
	fixture.Must(t, server.Start(t.Context()))

	// A controller starts its workers only when all its watches have synced.
	fixture.Eventually(t, "the three controllers have started", func() error {
		if strings.Count(server.Log(), "Starting workers") < 3 {
			return errors.New(server.LogTail(5))
		}
		return nil
	})
	_, err = s.Kubectl(t.Context(), "", "-n", stack.SystemNamespace, "get", "lease", "capivara-default")
	fixture.Must(t, err)
}

func testOverlaysAreAccepted(t *testing.T, s *stack.APIServer) {
	fixture.Must(t, s.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: argoCDNamespace}}))
	for _, dir := range []string{"config/default", "config/overlays/argocd", "config/overlays/hooks-only", "config/overlays/network-policy", "config/overlays/prometheus", "e2e/testdata/all-components"} {
		_, err := s.Kubectl(t.Context(), "", "apply", "--server-side", "--force-conflicts", "--validate=strict", "--warnings-as-errors", "-k", "../"+dir)
		fixture.Must(t, err)

		template := shipped[appsv1.Deployment](t, kustomize(t, dir), "Deployment").Spec.Template
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: stack.SystemNamespace, Name: "capivara", Labels: template.Labels}, Spec: template.Spec}
		fixture.Must(t, s.Client.Create(t.Context(), pod.DeepCopy(), client.DryRunAll))
		pod.Spec.SecurityContext.SeccompProfile = nil
		if err := s.Client.Create(t.Context(), pod, client.DryRunAll); err == nil || !strings.Contains(err.Error(), `violates PodSecurity "restricted`) {
			t.Errorf("%s: the namespace does not enforce the restricted level: %v", dir, err)
		}
	}
}

func testExposedMetrics(t *testing.T, s *stack.APIServer) {
	server, err := s.NewCapivaraFrom(t.Context(), kustomize(t, "config/overlays/prometheus"))
	fixture.Must(t, err)
	server.Args = append(server.Args, "--diagnostics-address=:"+server.DiagnosticsPort.String())
	t.Cleanup(server.Kill)
	fixture.Must(t, server.Start(t.Context()))

	tokens := map[string]string{"nobody": "not-a-token"}
	for _, name := range []string{"stranger", "prometheus"} {
		fixture.Must(t, s.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}))
		tokens[name], err = s.Token(t.Context(), "default", name)
		fixture.Must(t, err)
	}
	fixture.Must(t, s.Client.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "prometheus"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "capivara-system-metrics-reader"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: "default", Name: "prometheus"}},
	}))

	status := func(url, user string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		fixture.Must(t, err)
		if user != "" {
			request.Header.Set("Authorization", "Bearer "+tokens[user])
		}
		response, err := s.CA.HTTPClient().Do(request)
		fixture.Must(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	address := server.DiagnosticsPort.Address()
	got := map[string]int{
		"no token":             status("https://"+address+"/metrics", ""),
		"a bad token":          status("https://"+address+"/metrics", "nobody"),
		"an unauthorised one":  status("https://"+address+"/metrics", "stranger"),
		"the reader":           status("https://"+address+"/metrics", "prometheus"),
		"the reader, profiles": status("https://"+address+"/debug/pprof/heap", "prometheus"),
		"plain HTTP":           status("http://"+address+"/metrics", ""),
	}
	want := map[string]int{"no token": 401, "a bad token": 401, "an unauthorised one": 403, "the reader": 200, "the reader, profiles": 403, "plain HTTP": 400}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("statuses (-want +got):\n%s", diff)
	}
}
