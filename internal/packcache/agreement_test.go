package packcache_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"capivara.dev/capivara/internal/packcache"
	"capivara.dev/capivara/internal/testutil/fixture"
)

// slowWatches is a connection to the API server whose watches deliver nothing while it is locked.
type slowWatches struct {
	sync.RWMutex
	next http.RoundTripper
}

type slowBody struct {
	io.ReadCloser
	lock *sync.RWMutex
}

func (s *slowWatches) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.next.RoundTrip(request)
	if err == nil && request.URL.Query().Has("watch") {
		response.Body = slowBody{response.Body, &s.RWMutex}
	}
	return response, err
}

func (b slowBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.lock.RLock()
	defer b.lock.RUnlock()
	return n, err
}

func (e *environment) startReplica(ctx context.Context, t *testing.T, identity string, transport http.RoundTripper) *packcache.Cache {
	t.Helper()
	cache, err := packcache.New(&rest.Config{Host: e.Config.Host, Transport: transport, QPS: -1}, replicaNamed(identity))
	fixture.Must(t, err)
	go cache.Run(ctx)
	return cache
}

// waitVariable waits until a replica gives the hooks the pack with this variable.
func waitVariable(t *testing.T, cache *packcache.Cache, pack, want string) {
	t.Helper()
	fixture.Eventually(t, "the pack has the variable "+want, func() error {
		if packs, err := cache.Packs(t.Context()); packs[pack] == nil || packs[pack].Spec.Variables[0].Name != want {
			return fmt.Errorf("it has %v: %w", packs[pack], err)
		}
		return nil
	})
}

// waitWithheld waits until a replica knows a pack, and keeps it from the hooks because of another replica.
func waitWithheld(t *testing.T, cache *packcache.Cache, pack, holder string) {
	t.Helper()
	fixture.Eventually(t, "the pack waits for "+holder, func() error {
		if objects, _ := cache.Objects(t.Context()); !strings.Contains(fmt.Sprint(objects[pack].Err), "the replica "+holder+" still answers") {
			return fmt.Errorf("it has %+v", objects[pack])
		}
		return nil
	})
	if packs, err := cache.Packs(t.Context()); err != nil || packs[pack] != nil || packs["first"] == nil {
		t.Fatalf("the hooks get %v and %v", packs, err)
	}
}

func specWith(variable string) string {
	return "{variables: [{name: " + variable + ", schema: {type: string}}]}"
}

func (e *environment) replacePack(t *testing.T) {
	watches := &slowWatches{next: e.next}
	behind := e.startReplica(t.Context(), t, "behind", watches)
	fixture.CreatePack(t, e.APIServer, "replaced", specWith("old"))
	waitVariable(t, behind, "replaced", "old")

	watches.Lock()
	catchUp := sync.OnceFunc(watches.Unlock)
	defer catchUp()
	e.kubectl(t, "delete", "variablepack", "replaced")
	fixture.CreatePack(t, e.APIServer, "replaced", specWith("new"))
	restarted := e.startReplica(t.Context(), t, "restarted", e.next)
	waitWithheld(t, e.cache, "replaced", "behind")
	waitWithheld(t, restarted, "replaced", "behind")
	waitVariable(t, behind, "replaced", "old")

	catchUp()
	for _, cache := range []*packcache.Cache{behind, restarted, e.cache} {
		waitVariable(t, cache, "replaced", "new")
	}
}

func (e *environment) outliveReplica(t *testing.T) {
	silentFor := func(duration time.Duration) {
		record := fmt.Sprintf(`{"gone": {"renewed": %q, "specs": {"held": "another"}}}`, time.Now().Add(-duration).UTC().Format(time.RFC3339))
		e.kubectl(t, "annotate", "--overwrite", "--namespace=default", "lease", "packs", "capivara.dev/packs="+record)
	}
	silentFor(12 * time.Minute)
	fixture.CreatePack(t, e.APIServer, "held", specWith("new"))
	waitWithheld(t, e.cache, "held", "gone")
	silentFor(16 * time.Minute)
	waitVariable(t, e.cache, "held", "new")
}
