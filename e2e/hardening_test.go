package e2e

import (
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/variables"
)

func blockAs[T any](t *testing.T, block string) (into T) {
	t.Helper()
	fixture.Must(t, yaml.UnmarshalStrict([]byte(block), &into))
	return into
}

// apiServerFor starts the real API server with the flags and files that a Cluster's control plane gets.
func apiServerFor(t *testing.T, cluster testhook.Cluster) (*stack.APIServer, *testnode.Root) {
	t.Helper()
	machine := testnode.Machine{Spec: cluster.Unwarned(t).Kubeadm(testhook.ControlPlane)}
	root := testnode.NewRoot(t).Install(machine.Read(t)).MustBoot()
	return fixture.NewAPIServer(t, flagsWithHostPaths(t, root, machine)...), root
}

// checkPlugins reads which plugins run from the API server's log.
func checkPlugins(t *testing.T, server *stack.APIServer, want map[string]bool) {
	t.Helper()
	var loaded []string
	for line := range strings.Lines(server.KubeAPIServer.Log()) {
		if _, list, found := strings.Cut(line, "admission controller(s) successfully in the following order: "); found {
			loaded = append(loaded, strings.Split(strings.TrimRight(list, ".\n"), ",")...)
		}
	}
	for plugin, on := range want {
		if slices.Contains(loaded, plugin) != on {
			t.Errorf("%s should be on: %v, and the plugins are %v", plugin, on, loaded)
		}
	}
}

// eventsUntilRefused returns how many Events the API server takes before it answers that there are too many.
func eventsUntilRefused(t *testing.T, server *stack.APIServer) int {
	t.Helper()
	for count := range 10000 {
		err := server.Client.Create(t.Context(), &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "event-"}, InvolvedObject: corev1.ObjectReference{Namespace: "default"},
		})
		if apierrors.IsTooManyRequests(err) {
			return count
		}
		fixture.Must(t, err)
	}
	t.Fatal("the API server refuses no Event")
	return 0
}

func TestAPIServerRunsTheAdmissionPluginsAndAuditsToStandardOutput(t *testing.T) {
	t.Parallel()
	withFlag := strings.Replace(classWithAdmissionConfiguration, "extraArgs: [", "extraArgs: [{name: enable-admission-plugins, value: PodNodeSelector}, ", 1)
	for name, tc := range map[string]struct{ class, exempt string }{"alone": {"", "kube-system"}, "merged": {withFlag, "kube-public"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, _ := apiServerFor(t, testhook.Cluster{Class: tc.class, Values: testhook.Values{
				"admission":   "{enable: [AlwaysPullImages], disable: [Priority], eventRateLimit: {limits: [{type: Namespace, qps: 1, burst: 3, cacheSize: 9}]}}",
				"podSecurity": "{enforce: baseline, version: v1.30}",
				"audit":       "{preset: Metadata, log: {stdout: true}}",
			}})
			checkPlugins(t, server, map[string]bool{"AlwaysPullImages": true, "NodeRestriction": true, "Priority": false, "PodNodeSelector": tc.class != ""})
			checkPodSecurity(t, server, tc.exempt)
			if count := eventsUntilRefused(t, server); count == 0 {
				t.Error("the API server takes no Event at all")
			}
			fixture.Eventually(t, "the API server prints the refused request", func() error {
				for line := range strings.Lines(server.KubeAPIServer.Log()) {
					if strings.Contains(line, `"apiVersion":"audit.k8s.io/v1"`) && strings.Contains(line, `"code":429`) {
						return nil
					}
				}
				return fmt.Errorf("its output ends in:\n%s", server.KubeAPIServer.LogTail(3))
			})
		})
	}
}

// hardened returns a Cluster whose class has the settings of docs/hardening.md, and so offers only the default variables.
func hardened(t *testing.T) testhook.Cluster {
	t.Helper()
	installed := &testhook.Installed{}
	pack := readYAML[v1alpha1.VariablePack](t, "../packs/hardening.yaml")
	cluster := testhook.Cluster{Packs: variables.NewPacks(installed)}
	_, _, err := cluster.Packs.Check(t.Context(), installed.AddPack(pack.Name, testhook.JSON(pack.Spec)))
	fixture.Must(t, err)
	cluster.Settings = blockAs[struct{ Settings map[string]string }](t, codeBlocks(t, "docs/hardening.md", "yaml")[0]).Settings
	return cluster
}

func TestShippedPackForHardeningConfiguresEachComponent(t *testing.T) {
	t.Parallel()
	server, root := apiServerFor(t, hardened(t))
	checkPlugins(t, server, map[string]bool{"AlwaysPullImages": true, "DenyServiceExternalIPs": true, "EventRateLimit": true, "NodeRestriction": true})
	if _, err := server.Kubectl(t.Context(), "", "get", "--raw", "/debug/pprof/"); !strings.Contains(fmt.Sprint(err), "NotFound") {
		t.Errorf("the answer for the profiles is %v", err)
	}
	fixture.Eventually(t, "the audit log has that request", func() error {
		if log := root.Text("/var/log/kubernetes/audit/audit.log"); !strings.Contains(log, "/debug/pprof/") {
			return fmt.Errorf("its %d bytes lack it", len(log))
		}
		return nil
	})
	for suite, accepted := range map[uint16]bool{tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384: true, tls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA: false} {
		config := server.CA.TLSConfig()
		config.MaxVersion, config.CipherSuites = tls.VersionTLS12, []uint16{suite}
		connection, err := tls.Dial("tcp", server.Port.Address(), config)
		if err == nil {
			connection.Close()
		}
		if (err == nil) != accepted {
			t.Errorf("%s: %v", tls.CipherSuiteName(suite), err)
		}
	}

	pods := root.StaticPods()
	for _, component := range []string{"kube-controller-manager", "kube-scheduler"} {
		if command := pods[component].Spec.Containers[0].Command; !slices.Contains(command, "--profiling=false") || !slices.Contains(command, "--bind-address=127.0.0.1") {
			t.Errorf("%s runs as %v", component, command)
		}
	}
	root.Kubeadm("init", "phase", "kubelet-start")
	for _, line := range []string{"readOnlyPort: 0", "protectKernelDefaults: true", "seccompDefault: true", "podPidsLimit: 4096", "tlsMinVersion: VersionTLS12"} {
		if !strings.Contains(root.Text(testnode.DryRunFolder+"config.yaml"), "\n"+line+"\n") {
			t.Errorf("the kubelet's configuration lacks %s", line)
		}
	}
}

func TestShippedPackForHardeningFitsAsItsPageSays(t *testing.T) {
	t.Parallel()
	cluster := hardened(t)
	worker := cluster.Unwarned(t).Spec(testhook.Worker)

	hosted := cluster
	hosted.ControlPlane = testhook.Template{Kind: "HostedControlPlaneTemplate", Spec: "{}"}
	if got := hosted.Patch(t).Spec(testhook.Worker); got != worker || !strings.Contains(got, "seccompDefault") {
		t.Errorf("beside a hosted control plane, the workers get:\n%s", got)
	}

	lax := cluster
	lax.Class = "{clusterConfiguration: {apiServer: {extraArgs: [{name: disable-admission-plugins, value: 'NodeRestriction,Priority'}]}}}"
	if got := lax.Patch(t).Spec(testhook.ControlPlane); !strings.Contains(got, "value: NodeRestriction,AlwaysPullImages") || !strings.Contains(got, "value: Priority\n") {
		t.Errorf("with a class that turns NodeRestriction off, the control plane gets:\n%s", got)
	}

	cluster.Values = testhook.Values{"audit": "{policyFrom: {name: a, key: b}}"}
	cluster.Refused(t, "set only one of preset, policy and policyFrom")

	cluster.Settings["variables"] = "default,admission"
	cluster.Values = testhook.Values{"admission": "{enable: []}", "kubelet": "{podPidsLimit: 9999}", "audit": "{log: {stdout: true}}", "podSecurity": "{warn: baseline}"}
	if got := cluster.Unwarned(t).Spec(testhook.ControlPlane); !strings.Contains(got, "value: NodeRestriction,EventRateLimit\n") || !strings.Contains(got, `"podPidsLimit": 9999`) {
		t.Errorf("the control plane gets:\n%s", got)
	}
}

func TestShippedPackForHardeningReachesTheUserDataAndCanBeEnforced(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	spec := readYAML[v1alpha1.VariablePack](t, "../packs/hardening.yaml").Spec
	for i := range spec.Values {
		spec.Values[i].Enforce = true
	}
	fixture.CreatePack(t, ns.APIServer, ns.Name, testhook.JSON(spec))
	fixture.WaitPack(t, ns.APIServer, ns.Name, v1alpha1.ReadyCondition, v1alpha1.ValidReason, "")
	ns.CreateClass(fixture.Class{Variables: "kubelet,podSecurity,admission", Settings: map[string]string{"packs": ns.Name}})

	open := fixture.Cluster{Name: "open", Variables: fixture.Variables{"kubelet": "{readOnlyPort: 10255}"}}.Object()
	ns.Create(open)
	waitFailure(t, ns, open, clusterv1.ClusterTopologyReconciledCondition, "kubelet.readOnlyPort: is enforced")

	cluster := ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{"admission": "{enable: [PodNodeSelector]}", "podSecurity": "{warn: baseline}"}})
	ns.Provision(cluster)
	node := testnode.Read(t, ns.UserData(cluster))
	for path, want := range map[string]string{
		"/etc/sysctl.d/zz-capivara-kubelet.conf":  "vm.overcommit_memory = 1",
		"/etc/kubernetes/capivara/admission.yaml": "  name: EventRateLimit\n- configuration:\n    apiVersion: pod-security",
		"/run/kubeadm/kubeadm.yaml":               "NodeRestriction,AlwaysPullImages,DenyServiceExternalIPs,EventRateLimit,PodNodeSelector",
	} {
		if got := node.Text(path); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", path, want, got)
		}
	}

	ns.Update(cluster, func() {
		cluster.Spec.Topology.Variables = fixture.Variables{"admission": "{disable: [AlwaysPullImages]}"}.List()
	})
	waitFailure(t, ns, cluster, clusterv1.ClusterTopologyReconciledCondition, "turns off AlwaysPullImages")
}
