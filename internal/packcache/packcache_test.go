package packcache_test

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/packcache"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

const (
	targetCRD = "k0templates.example.com"
	packSpec  = "{targets: [{name: machines, apiVersion: example.com/v1, kind: K0Template}]}"
)

func replicaNamed(identity string) packcache.Replica {
	return packcache.Replica{Lease: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "packs"}, Identity: identity}
}

// environment is a cache of a real API server. It records the CRDs that the cache reads whole.
type environment struct {
	*stack.APIServer
	cache     *packcache.Cache
	failReads atomic.Bool

	next  http.RoundTripper
	mu    sync.Mutex
	reads []string
}

func (e *environment) RoundTrip(request *http.Request) (*http.Response, error) {
	if resource, name := path.Split(request.URL.Path); strings.HasSuffix(resource, "/customresourcedefinitions/") {
		e.mu.Lock()
		e.reads = append(e.reads, name)
		e.mu.Unlock()
		if e.failReads.Load() {
			return nil, errors.New("the connection broke")
		}
	}
	return e.next.RoundTrip(request)
}

func (e *environment) takeReads() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	reads := e.reads
	e.reads = nil
	return reads
}

// TestCache has steps that share the API server, so they run in order.
func TestCache(t *testing.T) {
	e := &environment{APIServer: fixture.NewAPIServer(t)}
	var err error
	e.next, err = rest.TransportFor(e.Config)
	fixture.Must(t, err)
	e.cache, err = packcache.New(&rest.Config{Host: e.Config.Host, Transport: e, QPS: -1}, replicaNamed("only"))
	fixture.Must(t, err)
	go e.cache.Run(t.Context())

	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"it says why it has no packs, and fills when their CRD comes", e.startWithoutCRD},
		{"it reads only the targeted CRD, once for each generation", e.readTargetedCRD},
		{"it holds a limited number of other CRDs", e.readOtherCRDs},
		{"it recovers after a pause", e.recoverAfterPause},
		{"a pack keeps its pointer until it is gone", e.deletePack},
		{"replicas never have two specs of one pack", e.replacePack},
		{"a replica that is gone holds a pack only for a while", e.outliveReplica},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func (e *environment) waitPack(t *testing.T, name string, want bool) (pack *v1alpha1.VariablePack) {
	t.Helper()
	fixture.Eventually(t, fmt.Sprintf("having pack %s is %t", name, want), func() error {
		packs, err := e.cache.Packs(t.Context())
		if pack = packs[name]; err == nil && (pack != nil) != want {
			return errors.New("it is not")
		}
		return err
	})
	return pack
}

func (e *environment) kubectl(t *testing.T, args ...string) {
	t.Helper()
	_, err := e.Kubectl(t.Context(), "", args...)
	fixture.Must(t, err)
}

func (e *environment) gauge(t *testing.T, name string) float64 {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(e.cache)
	families, err := registry.Gather()
	fixture.Must(t, err)
	for _, family := range families {
		if family.GetName() == name {
			return family.GetMetric()[0].GetGauge().GetValue()
		}
	}
	t.Fatalf("there is no metric %s", name)
	return 0
}

func (e *environment) startWithoutCRD(t *testing.T) {
	fixture.Eventually(t, "the error names the CRD", func() error {
		packs, err := e.cache.Packs(t.Context())
		if err == nil {
			t.Fatalf("it answers %v", packs)
		} else if err.Error() != "the CRD variablepacks.capivara.dev is not installed" {
			return err
		}
		return nil
	})
	if synced := e.gauge(t, "capivara_pack_cache_synced"); synced != 0 {
		t.Errorf("synced is %v", synced)
	}
	var kinds []schema.GroupVersionKind
	for i := range 35 {
		kinds = append(kinds, schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: fmt.Sprintf("K%dTemplate", i)})
	}
	fixture.Must(t, e.InstallOwnCRDs(t.Context()))
	fixture.Must(t, e.InstallSchemaless(t.Context(), kinds...))
	fixture.CreatePack(t, e.APIServer, "first", packSpec)
	e.waitPack(t, "first", true)
	own := []string{v1alpha1.VariablePackKind, v1alpha1.RolloutPolicyKind, v1alpha1.SettingsRevisionKind}
	fixture.Eventually(t, "it has all names", func() error {
		if names, _, err := e.cache.CRDNames(t.Context()); len(names) != len(kinds)+len(own) {
			return fmt.Errorf("it has %v: %w", names, err)
		}
		return nil
	})
	if synced := e.gauge(t, "capivara_pack_cache_synced"); synced != 1 {
		t.Errorf("synced is %v", synced)
	}
}

// waitCategory waits until the cache has the targeted CRD with that category, which stands for any change of its spec.
func (e *environment) waitCategory(t *testing.T, want ...string) {
	t.Helper()
	fixture.Eventually(t, fmt.Sprint("the CRD has the categories ", want), func() error {
		crd, err := e.cache.CRD(t.Context(), targetCRD)
		if err == nil && !slices.Equal(crd.Spec.Names.Categories, want) {
			return fmt.Errorf("it has %v", crd.Spec.Names.Categories)
		}
		return err
	})
}

func (e *environment) setCategory(t *testing.T, category string) {
	t.Helper()
	e.kubectl(t, "patch", "crd", targetCRD, "--type=merge", "-p", fmt.Sprintf(`{"spec": {"names": {"categories": [%q]}}}`, category))
}

func (e *environment) readTargetedCRD(t *testing.T) {
	e.waitCategory(t)
	revision := e.cache.Revision()
	e.kubectl(t, "label", "crd", targetCRD, "only=metadata")
	e.setCategory(t, "upgraded")
	e.waitCategory(t, "upgraded")
	if crd, err := e.cache.CRD(t.Context(), "absenttemplates.example.com"); crd != nil || err != nil {
		t.Errorf("a CRD that is not installed gives %v, %v", crd, err)
	}
	if diff := cmp.Diff([]string{targetCRD, targetCRD}, e.takeReads()); diff != "" {
		t.Errorf("reads (-want +got):\n%s", diff)
	}
	if changes := e.cache.Revision() - revision; changes != 1 {
		t.Errorf("the revision changed %d times", changes)
	}
}

func (e *environment) readOtherCRDs(t *testing.T) {
	for i := 1; i < 35; i++ {
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				crd, err := e.cache.CRD(t.Context(), fmt.Sprintf("k%dtemplates.example.com", i))
				if err != nil || crd.Spec.Names.Kind != fmt.Sprintf("K%dTemplate", i) {
					t.Errorf("CRD %d is %v, %v", i, crd, err)
				}
			})
		}
		callers.Wait()
	}
	e.waitCategory(t, "upgraded")
	if reads := e.takeReads(); len(reads) != 34 || slices.Contains(reads, targetCRD) {
		t.Errorf("want each of the others once, got %v", reads)
	}
	if held := e.gauge(t, "capivara_pack_cache_crds"); held != 1+32 {
		t.Errorf("it holds %v CRDs", held)
	}
}

// recoverAfterPause runs two steps at once, because each waits some seconds for the cache to read again.
func (e *environment) recoverAfterPause(t *testing.T) {
	var steps sync.WaitGroup
	steps.Go(func() { t.Run("a read that failed is tried again", e.failRead) })
	steps.Go(func() { t.Run("a pack of a later version is withheld", e.withholdLaterPack) })
	steps.Wait()
}

func (e *environment) failRead(t *testing.T) {
	e.failReads.Store(true)
	e.setCategory(t, "again")
	fixture.Eventually(t, "the old CRD is no longer given out", func() error {
		if _, err := e.cache.CRD(t.Context(), targetCRD); !strings.Contains(fmt.Sprint(err), "the connection broke") {
			return fmt.Errorf("the error is %w", err)
		}
		return nil
	})
	e.failReads.Store(false)
	e.waitCategory(t, "again")
}

func (e *environment) deletePack(t *testing.T) {
	before := e.waitPack(t, "first", true)
	revision := e.cache.Revision()
	e.kubectl(t, "patch", "variablepack", "first", "--type=merge", "-p", `{"metadata": {"finalizers": ["example.com/hold"]}}`)
	e.kubectl(t, "delete", "variablepack", "first", "--wait=false")
	fixture.Eventually(t, "the cache has seen the deletion", func() error {
		if objects, _ := e.cache.Objects(t.Context()); objects["first"].DeletionTimestamp.IsZero() {
			return errors.New("it has not")
		}
		return nil
	})
	if e.waitPack(t, "first", true) != before || e.cache.Revision() != revision {
		t.Error("a change of metadata made it another pack")
	}

	e.kubectl(t, "patch", "variablepack", "first", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	e.waitPack(t, "first", false)
	if held := e.gauge(t, "capivara_pack_cache_crds"); held != 32 {
		t.Errorf("it holds %v CRDs, so it has not dropped the targeted one", held)
	}
	fixture.CreatePack(t, e.APIServer, "first", "{variables: [{name: other, schema: {type: string}}]}")
	if again := e.waitPack(t, "first", true); len(again.Spec.Variables) != 1 {
		t.Errorf("the new pack with the old name has %+v", again.Spec)
	}
}

func (e *environment) withholdLaterPack(t *testing.T) {
	e.kubectl(t, "patch", "crd", "variablepacks.capivara.dev", "--type=json", "-p",
		`[{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/later", "value": {"type": "string"}}]`)
	fixture.Eventually(t, "the API server takes the new field", func() error {
		_, err := e.Kubectl(t.Context(), "apiVersion: capivara.dev/v1alpha1\nkind: VariablePack\nmetadata: {name: later}\nspec: {later: x}", "create", "-f", "-")
		return err
	})
	fixture.Eventually(t, "the cache says what it cannot read", func() error {
		if objects, _ := e.cache.Objects(t.Context()); !strings.Contains(fmt.Sprint(objects["later"].Err), `unknown field "later"`) {
			return fmt.Errorf("it has %+v", objects["later"])
		}
		return nil
	})
	e.waitPack(t, "later", false)
	e.waitPack(t, "first", true)
}
