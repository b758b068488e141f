package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/variables"
)

// TestRecordRequests saves what the real topology controller sends, for the benchmark in the package handlers.
func TestRecordRequests(t *testing.T) {
	folder := os.Getenv("CAPIVARA_REQUESTS")
	if folder == "" {
		t.Skip("make bench runs this")
	}
	fixture.Must(t, os.MkdirAll(folder, 0o750))
	ns := fixture.NewNamespace(t)
	example := fixture.LoadExample(t, filepath.Join(testprogram.Root(), "examples", "quickstart"))
	unstructured.RemoveNestedField(example.Class.Object, "spec", "patches")
	unstructured.RemoveNestedField(example.Cluster.Object, "spec", "topology", "variables")
	if testprogram.HasCorpus() {
		example = fixture.LoadCorpus(t, "capv-govmomi")
	}
	t.Logf("recording the class %s", example.Class.GetName())

	_, err := ns.Register(t.Context(), ns.Name, startRecorder(t, ns, folder), nil)
	fixture.Must(t, err)
	class := ns.ApplyClass(example)
	ns.Update(class, func() {
		class.Spec.Patches = append(class.Spec.Patches, fixture.CapivaraPatch(ns.Name, map[string]string{"variables": "default,nodeSetup,extraArgs"}))
	})
	ns.WaitClassReady(class.Name)

	every := testhook.Examples(variables.ScopeCluster, variables.ScopeNode, variables.ScopeControlPlane)
	every["openstack"] = "{cloudConfig: {credentials: {secretName: openstack}}}"
	three := fixture.Variables{"ntp": every["ntp"], "users": every["users"], "proxy": every["proxy"]}
	for kind, values := range map[string]fixture.Variables{"three": three, "every": fixture.Variables(every), "overrides": three} {
		for _, pools := range []int{3, 30, 300} {
			name := fmt.Sprintf("%s-%03d", kind, pools)
			cluster := &clusterv1.Cluster{}
			fixture.Must(t, stack.Scheme.Convert(example.Cluster, cluster, nil))
			cluster.Name = name
			topology := &cluster.Spec.Topology
			topology.Variables = append(topology.Variables, values.List()...)
			pool := topology.Workers.MachineDeployments[0]
			topology.Workers.MachineDeployments = nil
			for i := range pools {
				if pool.Name = fmt.Sprint("md-", i); kind == "overrides" {
					pool.Variables.Overrides = fixture.Variables{"ntp": fmt.Sprintf("{servers: [time-%d.example.com]}", i)}.List()
				}
				topology.Workers.MachineDeployments = append(topology.Workers.MachineDeployments, pool)
			}
			ns.Create(cluster)
			fixture.Eventually(t, name+" is recorded", func() error { _, err := os.Stat(filepath.Join(folder, name+".json")); return err })
			fixture.Must(t, ns.Client.Delete(t.Context(), cluster))
		}
	}
}

// startRecorder stands in front of Capivara. It fails GeneratePatches, which spares the creation of a thousand pools.
func startRecorder(t *testing.T, ns *fixture.Namespace, folder string) string {
	target, err := url.Parse(ns.Capivara.HookURL())
	fixture.Must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = ns.CA.HTTPClient().Transport
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, handlers.GeneratePatchesName) {
			proxy.ServeHTTP(w, r)
			return
		}
		var request runtimehooksv1.GeneratePatchesRequest
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = json.Unmarshal(body, &request)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, request.Items[0].HolderReference.Name+".json"), body, 0o600)
		}
		if err != nil {
			t.Error(err)
		}
		fmt.Fprint(w, `{"status": "Failure", "message": "recorded"}`)
	}))
	server.TLS = ns.CA.TLSConfig(ns.CA.Serving())
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}
