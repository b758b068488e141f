package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/issuer"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
)

const classWithAdmissionConfiguration = `
clusterConfiguration:
  apiServer:
    extraArgs: [{name: admission-control-config-file, value: /in-pod/admission.yaml}]
    extraVolumes: [{name: admission, hostPath: /etc/class, mountPath: /in-pod}]
files:
- path: /etc/class/admission.yaml
  permissions: "0600"
  content: |
    apiVersion: apiserver.config.k8s.io/v1
    kind: AdmissionConfiguration
    plugins: [{name: PodSecurity, configuration: {exemptions: {namespaces: [kube-public]}}}]`

func TestAPIServerObeysTheGeneratedFiles(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ version, class, exempt string }{
		"alone":                      {version: "v1.34.1", exempt: "kube-system"},
		"merged, with older formats": {version: "v1.33.1", class: classWithAdmissionConfiguration, exempt: "kube-public"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			people, robots := issuer.Start(t), issuer.Start(t)
			machine := testnode.Machine{
				Spec: testhook.Cluster{Class: tc.class, ControlPlane: testhook.Template{Version: tc.version}, Values: testhook.Values{
					"oidc": fmt.Sprintf(`{issuers: [
                      {url: %q, ca: %q, audiences: [other, kubernetes], username: {claim: sub, prefix: "oidc:"}, groups: {claim: groups, prefix: "oidc:"}},
                      {url: %q, caFrom: {name: robots, key: ca}, audiences: [kubernetes], username: {claim: sub, prefix: ""}}]}`, people.URL, people.CA, robots.URL),
					"audit":            "{preset: RequestResponse}",
					"podSecurity":      "{enforce: baseline, version: v1.30}",
					"encryptionAtRest": "{configFrom: {name: encryption, key: config}}",
				}}.Patch(t).Kubeadm(testhook.ControlPlane),
				Secrets: map[string]string{"robots/ca": robots.CA, "encryption/config": `apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources: [{resources: [secrets], providers: [{aescbc: {keys: [{name: one, secret: "` + base64.StdEncoding.EncodeToString(make([]byte, 32)) + `"}]}}]}]`},
			}
			node := machine.Read(t)
			if mode := node.Files["/etc/kubernetes/capivara/encryption.yaml"].Mode; mode != 0o600 {
				t.Errorf("the keys are in a file with the mode %o", mode)
			}
			root := testnode.NewRoot(t).Install(node).MustBoot()
			server := fixture.NewAPIServer(t, flagsWithHostPaths(t, root, machine)...)

			checkTokens(t, server, people, robots)
			checkPodSecurity(t, server, tc.exempt)
			checkSecretStaysSecret(t, server, root)
		})
	}
}

func TestPodSecurityVersionAloneAppliesToLabelledNamespaces(t *testing.T) {
	t.Parallel()
	cluster := testhook.Cluster{Values: testhook.Values{"podSecurity": "{version: v1.30}"}}
	machine := testnode.Machine{Spec: cluster.Patch(t).Kubeadm(testhook.ControlPlane)}
	server := fixture.NewAPIServer(t, flagsWithHostPaths(t, testnode.NewRoot(t).Install(machine.Read(t)), machine)...)
	fixture.Eventually(t, "the namespace default is labelled", func() error {
		return server.Client.Update(t.Context(), &corev1.Namespace{
			ObjectMeta: metav1.ObjectMeta{Name: "default", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "baseline"}},
		})
	})
	checkPodSecurity(t, server, "kube-public")
}

// flagsWithHostPaths returns the template's flags as kubeadm wrote them, with each path taken through the
// pod's volumes into the root. A path that no volume provides fails the test.
func flagsWithHostPaths(t *testing.T, root *testnode.Root, machine testnode.Machine) []string {
	pod := root.StaticPods()["kube-apiserver"].Spec
	var args []string
	for _, argument := range machine.Spec.ClusterConfiguration.APIServer.ExtraArgs {
		flag, value := "--"+argument.Name+"=", *argument.Value
		if !slices.Contains(pod.Containers[0].Command, flag+value) {
			t.Fatalf("kubeadm left out %s%s", flag, value)
		}
		if strings.HasPrefix(value, "/") {
			i := slices.IndexFunc(pod.Containers[0].VolumeMounts, func(m corev1.VolumeMount) bool { return strings.HasPrefix(value+"/", m.MountPath+"/") })
			if i < 0 || pod.Containers[0].VolumeMounts[i].ReadOnly && argument.Name == "audit-log-path" {
				t.Fatalf("the pod cannot use %s", value)
			}
			mount := pod.Containers[0].VolumeMounts[i]
			volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
			value = root.Path(volume.HostPath.Path + strings.TrimPrefix(value, mount.MountPath))
		}
		args = append(args, flag+value)
	}
	return args
}

func checkTokens(t *testing.T, server *stack.APIServer, people, robots *issuer.Issuer) {
	for token, want := range map[string]string{
		people.Token("ana", "kubernetes"):  "oidc:ana [oidc:staff system:authenticated]",
		robots.Token("ci", "kubernetes"):   "ci [system:authenticated]",
		people.Token("ana", "another-app"): " []",
	} {
		fixture.Eventually(t, "a token authenticates as "+want, func() error {
			review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
			fixture.Must(t, server.Client.Create(t.Context(), review))
			if got := fmt.Sprint(review.Status.User.Username, " ", review.Status.User.Groups); got != want {
				return fmt.Errorf("it is %q: %s", got, review.Status.Error)
			}
			return nil
		})
	}
}

func checkPodSecurity(t *testing.T, server *stack.APIServer, exempt string) {
	create := func(namespace string) error {
		return server.Client.Create(t.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "privileged-"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "a", SecurityContext: &corev1.SecurityContext{Privileged: new(true)}}}},
		})
	}
	fixture.Eventually(t, "an exempt namespace takes a privileged pod", func() error { return create(exempt) })
	fixture.Eventually(t, "another refuses it", func() error {
		if err := create("default"); !strings.Contains(fmt.Sprint(err), `violates PodSecurity "baseline:v1.30"`) {
			return fmt.Errorf("the answer is: %w", err)
		}
		return nil
	})
}

func checkSecretStaysSecret(t *testing.T, server *stack.APIServer, root *testnode.Root) {
	const secret, public = "content-of-the-secret", "label-of-a-service-account"
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "robot", Labels: map[string]string{"a": public}}}
	request := &authenticationv1.TokenRequest{}
	fixture.Must(t, server.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "password"}, Data: map[string][]byte{"a": []byte(secret)}}))
	fixture.Must(t, server.Client.Create(t.Context(), account))
	fixture.Must(t, server.Client.SubResource("token").Create(t.Context(), account, request))

	fixture.Eventually(t, "the audit log has the requests", func() error {
		log := root.Text("/var/log/kubernetes/audit/audit.log")
		if strings.Contains(log, base64.StdEncoding.EncodeToString([]byte(secret))) || strings.Contains(log, request.Status.Token) || strings.Contains(log, `"token":"ey`) {
			t.Fatal("the audit log holds a Secret or a token")
		}
		if !strings.Contains(log, `"name":"password"`) || !strings.Contains(log, public) || !strings.Contains(log, `"subresource":"token"`) {
			return fmt.Errorf("its %d bytes lack some", len(log))
		}
		return nil
	})

	logs, _ := filepath.Glob(filepath.Join(server.Dir, "etcd", "member", "wal", "*.wal"))
	if len(logs) != 1 {
		t.Fatalf("etcd's logs are %v", logs)
	}
	stored, err := os.ReadFile(logs[0])
	fixture.Must(t, err)
	if bytes.Contains(stored, []byte(secret)) || !bytes.Contains(stored, []byte("k8s:enc:aescbc:v1:one:")) || !bytes.Contains(stored, []byte(public)) {
		t.Error("etcd should hold the Secret as ciphertext, and the ServiceAccount in the clear")
	}
}
