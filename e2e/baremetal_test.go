package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

const excludedFromLoadBalancers = "node.kubernetes.io/exclude-from-external-load-balancers"

// The real controllers replace the only control plane machine. Each machine's real user data runs in a temporary folder,
// with the real kubectl, and the real kubeadm installs kube-proxy from the first one's.
func TestBareMetalClusterThroughAnUpgrade(t *testing.T) {
	t.Parallel()
	for apiVersion, mode := range map[string]string{"v1beta2": "Disabled", "v1beta1": "IPVS"} {
		t.Run(apiVersion+" "+mode, func(t *testing.T) {
			t.Parallel()
			s := startBareMetal(t, apiVersion, mode)
			first := s.ns.FirstMachine(s.cluster)
			s.kubeadmInit(s.boot(first))
			s.ns.WaitCondition(s.cluster, clusterv1.ClusterControlPlaneInitializedCondition, metav1.ConditionTrue)

			fixture.Must(t, wantError(s.ns.TryUpdate(s.cluster, func() {
				s.cluster.Spec.Topology.Variables = fixture.Variables{"kubeProxy": "{mode: NFTables}"}.List()
			}), "only kubeadm init reads it"))
			fixture.Eventually(t, "the Cluster takes an upgrade", func() error {
				return s.ns.TryUpdate(s.cluster, func() { s.cluster.Spec.Topology.Version = "v1.34.2" })
			})
			second := s.waitForMachines("v1.34.1", "v1.34.2")[1]
			s.boot(&second)
			s.waitForMachines("v1.34.2")

			daemonSet, configMap := &appsv1.DaemonSet{}, &corev1.ConfigMap{}
			key := client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "kube-proxy"}
			if mode == "Disabled" {
				fixture.Consistently(t, 3*time.Second, "there is no kube-proxy", func() error {
					if err := s.workload.Client.Get(t.Context(), key, daemonSet); !apierrors.IsNotFound(err) {
						return errors.Join(errors.New("it exists"), err)
					}
					return nil
				})
				return
			}
			fixture.Eventually(t, "kube-proxy is upgraded", func() error {
				fixture.Must(t, s.workload.Client.Get(t.Context(), key, daemonSet))
				if image := daemonSet.Spec.Template.Spec.Containers[0].Image; !strings.HasSuffix(image, ":v1.34.2") {
					return errors.New("its image is " + image)
				}
				return nil
			})
			if fixture.Must(t, s.workload.Client.Get(t.Context(), key, configMap)); !strings.Contains(configMap.Data["config.conf"], "mode: ipvs") {
				t.Errorf("kube-proxy has:\n%s", configMap.Data["config.conf"])
			}
		})
	}
}

type bareMetal struct {
	t        *testing.T
	ns       *fixture.Namespace
	cluster  *clusterv1.Cluster
	workload *stack.APIServer
}

// With an external etcd, the controller judges a machine by its Node and pods alone. It connects to none of these addresses.
const bareMetalKubeadm = `
clusterConfiguration:
  etcd: {external: {endpoints: ["https://127.0.0.1:1"], caFile: /ca.crt, certFile: /tls.crt, keyFile: /tls.key}}
initConfiguration:
  localAPIEndpoint: {advertiseAddress: 192.0.2.11}
  nodeRegistration: {criSocket: "unix:///nonexistent.sock"}`

// startBareMetal creates the Cluster of examples/cilium/README.md, with one machine and its endpoint on loopback.
func startBareMetal(t *testing.T, apiVersion, mode string) *bareMetal {
	s := &bareMetal{t: t, ns: fixture.NewNamespace(t)}
	s.workload = fixture.NewAPIServer(t, "--authorization-mode=Node", "--enable-admission-plugins=NodeRestriction")
	example := fixture.LoadExample(t, "../examples/cilium").SetVariables(fixture.Variables{
		"kubeProxy": "{mode: " + mode + "}", "node": "{schedulableControlPlane: true, controlPlaneInLoadBalancers: true}",
	})
	var kubeadm map[string]any
	fixture.Must(t, yaml.Unmarshal([]byte(bareMetalKubeadm), &kubeadm))
	template := example.Templates[slices.IndexFunc(example.Templates, func(o *unstructured.Unstructured) bool { return o.GetKind() == "KubeadmControlPlaneTemplate" })]
	template.SetAPIVersion("controlplane.cluster.x-k8s.io/" + apiVersion)
	unstructured.RemoveNestedField(example.Cluster.Object, "spec", "controlPlaneEndpoint")
	fixture.Must(t, errors.Join(
		unstructured.SetNestedMap(template.Object, kubeadm, "spec", "template", "spec", "kubeadmConfigSpec"),
		unstructured.SetNestedField(example.Class.Object, template.GetAPIVersion(), "spec", "controlPlane", "templateRef", "apiVersion"),
		unstructured.SetNestedField(example.Cluster.Object, int64(1), "spec", "topology", "controlPlane", "replicas"),
	))
	s.cluster = s.ns.ApplyExample(example)
	for suffix, data := range map[string]map[string][]byte{
		"-etcd":                  {corev1.TLSCertKey: s.workload.CA.Cert},
		"-apiserver-etcd-client": {corev1.TLSCertKey: s.workload.CA.Cert, corev1.TLSPrivateKeyKey: s.workload.CA.Key},
	} {
		s.ns.Create(&corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: s.cluster.Name + suffix, Labels: map[string]string{clusterv1.ClusterNameLabel: s.cluster.Name}},
			Data:       data,
		})
	}
	s.ns.ProvisionAt(s.cluster, s.workload)
	return s
}

// boot gives a machine a Node and ready pods, runs its boot commands, and checks what they and kubeadm are left with.
func (s *bareMetal) boot(machine *clusterv1.Machine) *testnode.Root {
	t, ctx := s.t, s.t.Context()
	userData := &corev1.Secret{}
	fixture.Eventually(t, "the machine has user data", func() error { return s.ns.Client.Get(ctx, s.ns.Key(machine.Name), userData) })
	root := testnode.NewRoot(t).Install(testnode.Read(t, userData.Data["value"]))
	if config := root.Text("/run/kubeadm/kubeadm.yaml") + root.Text("/run/kubeadm/kubeadm-join-config.yaml"); !strings.Contains(config, "taints: []") {
		t.Errorf("kubeadm would taint the node:\n%s", config)
	}

	fixture.Must(t, s.ns.Boot(ctx, machine, s.workload))
	_, err := s.workload.Kubectl(ctx, "", "label", "node", machine.Name, excludedFromLoadBalancers+"=")
	fixture.Must(t, err)
	certificate := s.workload.CA.Client("system:node:"+machine.Name, "system:nodes")
	kubeconfig, err := s.workload.WriteKubeconfig(&clientcmdapi.AuthInfo{ClientCertificateData: certificate.Cert, ClientKeyData: certificate.Key}, "default")
	fixture.Must(t, errors.Join(err, os.Symlink(kubeconfig, root.Path("/etc/kubernetes/kubelet.conf"))))
	root.Program("kubectl", "exec "+testprogram.Find(t, "kubectl")+` "$@"`)
	root.MustBoot()
	node := &corev1.Node{}
	fixture.Must(t, s.workload.Client.Get(ctx, client.ObjectKey{Name: machine.Name}, node))
	if _, excluded := node.Labels[excludedFromLoadBalancers]; excluded {
		t.Errorf("the Node still has %v", node.Labels)
	}
	_, err = s.workload.Kubectl(ctx, root.Text("/etc/kubernetes/manifests/kube-vip.yaml"), "create", "--dry-run=server", "--validate=strict", "-f", "-")
	fixture.Must(t, err)

	for _, component := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: metav1.NamespaceSystem, Name: component + "-" + machine.Name,
				Labels: map[string]string{"tier": "control-plane", "component": component},
			},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: component, Image: component}}},
		}
		fixture.Must(t, s.workload.Client.Create(ctx, pod))
		pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
		fixture.Must(t, s.workload.Client.Status().Update(ctx, pod))
	}
	return root
}

// kubeadmInit runs the phases of kubeadm init that store its configuration and, unless that skips it, install kube-proxy.
func (s *bareMetal) kubeadmInit(root *testnode.Root) {
	const config = "/run/kubeadm/kubeadm.yaml"
	// Boot has left an empty ConfigMap, which kubeadm cannot fill.
	fixture.Must(s.t, s.workload.Client.Delete(s.t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "kubeadm-config"}}))
	phases := [][]string{{"upload-config", "kubeadm"}}
	if !strings.Contains(root.Text(config), "- addon/kube-proxy") {
		phases = append(phases, []string{"addon", "kube-proxy"})
	}
	for _, phase := range phases {
		cmd := exec.CommandContext(s.t.Context(), testprogram.Find(s.t, "kubeadm"), "init", "phase", phase[0], phase[1], "--config", root.Path(config), "--kubeconfig", s.workload.Kubeconfig)
		if output, err := cmd.CombinedOutput(); err != nil {
			s.t.Fatalf("kubeadm %v: %v\n%s", phase, err, output)
		}
	}
}

// waitForMachines waits until the Cluster has one Machine of each version, and returns them in that order.
func (s *bareMetal) waitForMachines(versions ...string) []clusterv1.Machine {
	machines := &clusterv1.MachineList{}
	fixture.Eventually(s.t, fmt.Sprint("the Machines have the versions ", versions), func() error {
		fixture.Must(s.t, s.ns.Client.List(s.t.Context(), machines, client.InNamespace(s.ns.Name)))
		slices.SortFunc(machines.Items, func(a, b clusterv1.Machine) int { return strings.Compare(a.Spec.Version, b.Spec.Version) })
		if !slices.EqualFunc(machines.Items, versions, func(m clusterv1.Machine, version string) bool { return m.Spec.Version == version }) {
			return fmt.Errorf("the control plane says %+v", s.ns.KubeadmControlPlane(s.cluster).Status.Conditions)
		}
		return nil
	})
	return machines.Items
}

func TestTheGuideToCilium(t *testing.T) {
	t.Parallel()
	followGuide(t, "examples/cilium/README.md", "examples/cilium/class.yaml", "examples/cilium/cluster.yaml")
}

func TestTheGuideToAnEtcdDisk(t *testing.T) {
	t.Parallel()
	followGuide(t, "examples/etcd-disk/README.md", "examples/etcd-disk/pack.yaml", "examples/etcd-disk/class.yaml", "examples/etcd-disk/cluster.yaml")

	// The guide has installed the pack.
	ns, example := fixture.NewNamespace(t), fixture.LoadExample(t, "../examples/etcd-disk")
	cluster := ns.ApplyExample(example)
	if commands := ns.BootstrapTemplate(cluster, "md-0").Spec.Template.Spec.PreKubeadmCommands; commands != nil {
		t.Errorf("the workers run %q", commands)
	}
	ns.Provision(cluster)
	// A test's root has only a few of the node's folders.
	const disk = "/run/etcd"
	node := testnode.Read(t, ns.UserData(cluster))
	node.Script = strings.ReplaceAll(node.Script, "/var/lib/etcd", disk)
	root := testnode.NewRoot(t).Install(node)
	root.Mkdir(disk + "/lost+found")

	root.BootFails("is not a mountpoint")
	root.Program("mountpoint", "")
	root.MustBoot()
	if left, err := os.ReadDir(root.Path(disk)); err != nil || len(left) > 0 {
		t.Errorf("kubeadm would refuse the folder, which has %v: %v", left, err)
	}

	ns.SetVariables(cluster, fixture.Variables{"etcdDisk": ""})
	if spec := ns.KubeadmControlPlane(ns.WaitReconciled(cluster.Name)).Spec.KubeadmConfigSpec; spec.DiskSetup.IsDefined() || spec.Mounts != nil || spec.PreKubeadmCommands != nil {
		t.Errorf("without the variable, the control plane has %+v", spec)
	}
}
