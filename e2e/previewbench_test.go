package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"capivara.dev/capivara/internal/testutil/fixture"
)

// benchmarkFleet is the class of shopFiles with that many Clusters. Each has three pools and seven variables, three of
// them with values of its own.
func benchmarkFleet(b *testing.B, clusters int) (class string, all []string) {
	files := shopFiles(b)
	last := strings.LastIndex(files, "---\n")
	for i := range clusters {
		all = append(all, edited(b, files[last:], "name: prod", fmt.Sprint("name: prod-", i), shopVariables, fmt.Sprintf(`    - {name: apiServer, value: {certSANs: [api-%[1]d.example.com]}}
    - {name: users, value: [{name: ops, sudo: "ALL=(ALL) NOPASSWD: ALL", sshAuthorizedKeys: [ssh-ed25519 AAAAEXAMPLE%[1]d]}]}
    - {name: kubeconfig, value: {metadata: {labels: {team: team-%[1]d}}}}
    - {name: proxy, value: {https: "http://proxy.example.com:3128"}}
    - {name: kubelet, value: {maxPods: 200}}
`, i)))
	}
	return files[:last], all
}

// fleetWideChange rolls the control plane and both MachineDeployments of every Cluster: seven machines each.
func fleetWideChange(b *testing.B, class string) string {
	return writeManifests(b, editedDocuments(class, edited(b, class, shopSettings, `settings: {values.node: "{sysctls: {vm.max_map_count: '262144'}}"}`)))
}

func BenchmarkRender(b *testing.B) {
	class, clusters := benchmarkFleet(b, 1)
	measureCommand(b, "kind: MachinePool", "render", "-f", writeManifests(b, class+clusters[0]))
}

func BenchmarkPlanFiles(b *testing.B) {
	for _, size := range []int{250, 500, 1000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			class, clusters := benchmarkFleet(b, size)
			from := writeManifests(b, class+strings.Join(clusters, ""))
			measureCommand(b, fmt.Sprint(7*size, " machines roll"), "plan", "--from", from, "-f", fleetWideChange(b, class))
		})
	}
}

func BenchmarkPlanPools(b *testing.B) {
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			class, clusters := benchmarkFleet(b, 1)
			var more strings.Builder
			for i := 3; i < size; i++ {
				fmt.Fprintf(&more, "      - {class: worker, name: md-%d, replicas: 1}\n", i)
			}
			from := writeManifests(b, class+edited(b, clusters[0], "      machinePools:\n", more.String()+"      machinePools:\n"))
			measureCommand(b, fmt.Sprint(7+size-3, " machines roll"), "plan", "--from", from, "-f", fleetWideChange(b, class))
		})
	}
}

// BenchmarkLargeList reads a YAML List of 60 MiB that is just under the limit on values.
func BenchmarkLargeList(b *testing.B) {
	class, clusters := benchmarkFleet(b, 1)
	item := "- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: a\n  data:\n    a: " + strings.Repeat("a", 375) + "\n"
	list := "---\nkind: List\nitems:\n" + strings.Repeat(item, 140_000)
	measureCommand(b, "kind: MachinePool", "render", "-f", writeManifests(b, class+clusters[0]+list))
}

// BenchmarkPlanLive fills a real API server with what `render` gives, because the controllers would take far longer to create it.
func BenchmarkPlanLive(b *testing.B) {
	const size = 1000
	ns := fixture.NewNamespaceIn(b, fixture.NewManagement(b))
	for _, manager := range append(ns.Managers(), ns.Capivara.Process, ns.GarbageCollector) {
		if manager != nil {
			manager.Kill()
		}
	}
	fixture.Must(b, ns.Client.DeleteAllOf(b.Context(), &admissionv1.MutatingWebhookConfiguration{}))
	fixture.Must(b, ns.Client.DeleteAllOf(b.Context(), &admissionv1.ValidatingWebhookConfiguration{}))
	class, clusters := benchmarkFleet(b, size)
	rendered := &unstructured.UnstructuredList{}
	fixture.Must(b, rendered.UnmarshalJSON(runCapivara(b, class+strings.Join(clusters, ""), "render", "-n", ns.Name, "-f", "-", "-o", "json")))
	ns.ApplyYAML(class)
	for _, object := range rendered.Items {
		applyAsTopology(b, ns.APIServer, &object)
	}

	b.Run("upgrade", func(b *testing.B) {
		measureCommand(b, fmt.Sprint("No changes in ", size), "plan", "--kubeconfig", ns.Kubeconfig, "-A")
	})
	b.Run("class", func(b *testing.B) {
		measureCommand(b, fmt.Sprint(7*size, " machines roll"), "plan", "--kubeconfig", ns.Kubeconfig, "-n", ns.Name, "-f", fleetWideChange(b, class))
	})
}

// measureCommand runs the real binary, start-up included, and checks that it printed what it should.
func measureCommand(b *testing.B, want string, args ...string) {
	binary := fixture.CapivaraBinary(b)
	var cpu time.Duration
	var peakKiB int
	for b.Loop() {
		var out bytes.Buffer
		cmd := exec.CommandContext(b.Context(), binary, args...)
		cmd.Stdout, cmd.Stderr = &out, &out
		fixture.Must(b, cmd.Start())
		exited := make(chan error)
		go func() { exited <- cmd.Wait() }()
		for running := true; running; {
			select {
			case err := <-exited:
				if running = false; err != nil || !strings.Contains(out.String(), want) {
					b.Fatalf("got error %v and %.2000s", err, &out)
				}
			case <-time.After(20 * time.Millisecond):
				peakKiB = max(peakKiB, peakResidentKiB(cmd.Process.Pid))
			}
		}
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
	b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakResidentKiB reads Linux's /proc, because a child's resource usage counts its parent's memory too.
func peakResidentKiB(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if match := highWaterMark.FindSubmatch(status); match != nil {
		kiB, _ := strconv.Atoi(string(match[1]))
		return kiB
	}
	return 0
}
