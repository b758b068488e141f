//go:build corpus

package extract_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/inline"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/manifest"
	"capivara.dev/capivara/internal/cli/render"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/variables"
)

const benchmarkPools = 300

// largeClass is the longest public class, before and after it is extracted.
type largeClass struct {
	original, extracted string
	crds                string
}

func readLargeClass(b *testing.B) largeClass {
	folder := filepath.Join(testprogram.Corpus(b), "scs-openstack-scs2")
	c := largeClass{original: readFile(b, folder, "class.yaml"), crds: filepath.Join(testprogram.CorpusCRDs(b), "openstack")}
	c.extracted = withResult(c.original, mustExtract(b, c.original, c.crds, filepath.Join(folder, "cluster.yaml")))
	return c
}

func loadFleet(b *testing.B, in cli.Input) *fleet.Fleet {
	objects, err := manifest.Read(in.Files, in.Stdin)
	must(b, err)
	f, err := fleet.Load(objects, in.Namespace)
	must(b, err)
	return f
}

// BenchmarkExtractedHook times the hook from bytes to bytes. Cluster API's inline engine gets the same request, already
// decoded, and only generates the class's patches.
func BenchmarkExtractedHook(b *testing.B) {
	body, err := os.ReadFile(filepath.Join(os.Getenv("CAPIVARA_REQUESTS"), "extracted", "request.json"))
	if err != nil {
		b.Skip("make bench records the request")
	}
	class := readLargeClass(b)
	before := loadFleet(b, inputOf(class.original))
	patches := before.Classes[fleet.Sorted(before.Classes)[0]].Value.Spec.Patches
	hooks := handlers.Hooks{Packs: variables.NewPacks(loadFleet(b, inputOf(class.extracted, class.crds)).PackSource())}
	ctx := logr.NewContext(b.Context(), logr.Discard())

	var decoding, ours, theirs []time.Duration
	for b.Loop() {
		var request runtimehooksv1.GeneratePatchesRequest
		var response runtimehooksv1.GeneratePatchesResponse
		start := time.Now()
		must(b, json.Unmarshal(body, &request))
		decoding = append(decoding, time.Since(start))
		hooks.GeneratePatches(ctx, &request, &response)
		if _, err := json.Marshal(&response); err != nil || len(response.Items) < benchmarkPools {
			b.Fatalf("%v: %s, with %d patches", err, response.Message, len(response.Items))
		}
		ours = append(ours, time.Since(start))

		for i, item := range request.Items {
			request.Items[i].Object.Object, err = runtime.Decode(unstructured.UnstructuredJSONScheme, item.Object.Raw)
			must(b, err)
		}
		start = time.Now()
		generated := 0
		for _, patch := range patches {
			response, err := inline.NewGenerator(&patch).Generate(ctx, &clusterv1.Cluster{}, &request)
			must(b, err)
			generated += len(response.Items)
		}
		if theirs = append(theirs, time.Since(start)); generated < benchmarkPools {
			b.Fatalf("the inline engine made %d patches", generated)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(decoding), "decode-ms")
	b.ReportMetric(median(ours), "capivara-ms")
	b.ReportMetric(median(theirs), "inline-ms")
	b.ReportMetric(median(theirs)/median(ours), "x-faster-than-inline")
}

// BenchmarkExtractedRender times all of `render`, for the two classes in turn.
func BenchmarkExtractedRender(b *testing.B) {
	class := readLargeClass(b)
	clusters := loadFleet(b, inputOf(readFile(b, testprogram.Corpus(b), "scs-openstack-scs2", "cluster.yaml"))).Clusters
	cluster := clusters[fleet.Sorted(clusters)[0]].Value
	cluster.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind))
	workers := &cluster.Spec.Topology.Workers
	workers.MachineDeployments = slices.Repeat(workers.MachineDeployments[:1], benchmarkPools)
	for i := range workers.MachineDeployments {
		workers.MachineDeployments[i].Name = fmt.Sprint("md-", i)
	}
	text, err := yaml.Marshal(cluster)
	must(b, err)

	render := func(class string) time.Duration {
		start := time.Now()
		_, err := render.Render(b.Context(), inputOf(class+"\n---\n"+string(text)))
		must(b, err)
		return time.Since(start)
	}
	var before, after []time.Duration
	for b.Loop() {
		before, after = append(before, render(class.original)), append(after, render(class.extracted))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(before), "inline-ms")
	b.ReportMetric(median(after), "extracted-ms")
	b.ReportMetric(median(before)/median(after), "x-faster")
}

func median(times []time.Duration) (milliseconds float64) {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}
