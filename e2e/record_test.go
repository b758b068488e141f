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
	if testprogram.WithCorpus {
		example = fixture.LoadCorpus(t, "capv-govmomi")
	}
	t.Logf("recording the class %s", example.Class.GetName())

	_, err := ns.Register(t.Context(), ns.Name, startRecorder(t, ns, folder), nil)
	fixture.Must(t, err)
	class := ns.ApplyClass(example)
	ns.Update(class, func() {
		class.Spec.Patches = append(class.Spec.Patches, fixture.CapivaraPatch(ns.Name, map[string]string{"variables": testhook.AllVariables()}))
	})
	ns.WaitClassReady(class.Name)

	every := testhook.Examples(variables.ScopeCluster, variables.ScopeNode, variables.ScopeControlPlane)
	every["openstack"] = "{cloudConfig: {credentials: {secretName: openstack}}}"
	delete(every, "argoCD") // This Capivara has no namespace for it.
	three := fixture.Variables{"ntp": every["ntp"], "users": every["users"], "proxy": every["proxy"]}
	record := func(kind string, values fixture.Variables, overrides func(pool int) fixture.Variables) {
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
				pool.Name = fmt.Sprint("md-", i)
				if overrides != nil {
					pool.Variables.Overrides = overrides(i).List()
				}
				topology.Workers.MachineDeployments = append(topology.Workers.MachineDeployments, pool)
			}
			ns.Create(cluster)
			fixture.Eventually(t, name+" is recorded", func() error { _, err := os.Stat(filepath.Join(folder, name+".json")); return err })
			fixture.Must(t, ns.Client.Delete(t.Context(), cluster))
		}
	}
	record("three", three, nil)
	record("every", fixture.Variables(every), nil)
	record("overrides", three, func(pool int) fixture.Variables {
		return fixture.Variables{"ntp": fmt.Sprintf("{servers: [time-%d.example.com]}", pool)}
	})

	pack, values := twentyVariables(class.Spec.Workers.MachineDeployments[0].Infrastructure.TemplateRef)
	ns.Update(class, func() {
		class.Spec.Patches[len(class.Spec.Patches)-1].External.Settings = map[string]string{"variables": "none", "pack": pack}
	})
	ns.WaitClassReady(class.Name)
	record("pack", values, nil)
	record("pack-overrides", values, func(pool int) fixture.Variables { return fixture.Variables{"text0": fmt.Sprint("pool-", pool)} })
}

// twentyVariables returns a pack for a machine template, and a value for each of its variables. They are four each of
// strings, numbers, objects, lists that are appended, and strings that an expression joins with the Kubernetes version.
func twentyVariables(machines clusterv1.ClusterClassTemplateReference) (pack string, values fixture.Variables) {
	pack = fmt.Sprintf("targets: [{name: machines, apiVersion: %s, kind: %s}]\nvariables:\n", machines.APIVersion, machines.Kind)
	values = fixture.Variables{}
	for _, variable := range []struct{ name, keys, value string }{
		{"text", "schema: {type: string}", "large"},
		{"number", "schema: {type: integer}", "8192"},
		{"object", "schema: {type: object, additionalProperties: {type: string}}", "{team: payments, stage: prod}"},
		{"list", "schema: {type: array, items: {type: string}}, append: true", "[a, b, c]"},
		{"image", `schema: {type: string}, when: "self != ''", value: "self + '-' + version"`, "ubuntu"},
	} {
		for i := range 4 {
			name := fmt.Sprint(variable.name, i)
			pack += fmt.Sprintf("- {name: %s, sets: [machines.%s], %s}\n", name, name, variable.keys)
			values[name] = variable.value
		}
	}
	return pack, values
}

// startRecorder stands in front of Capivara. It fails GeneratePatches, so that Cluster API does not create a thousand pools.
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
