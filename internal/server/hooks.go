package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"

	runtimecatalog "sigs.k8s.io/cluster-api/api/runtime/catalog"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	runtimeserver "sigs.k8s.io/cluster-api/exp/runtime/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"capivara.dev/capivara/handlers"
)

// discoveryName is the last part of the path where the SDK answers Discovery.
const discoveryName = "discovery"

// newHookHandler has Cluster API's SDK route, decode and encode the calls. Once ctx ends, callers are asked to reconnect.
func newHookHandler(ctx context.Context, metrics *metrics) (http.Handler, error) {
	catalog := runtimecatalog.New()
	if err := runtimehooksv1.AddToCatalog(catalog); err != nil {
		return nil, err
	}
	sdk, err := runtimeserver.New(runtimeserver.Options{Catalog: catalog})
	if err != nil {
		return nil, err
	}
	routes := &routes{Server: sdk.Server, mux: http.NewServeMux(), calls: &calls{draining: ctx.Done(), limits: newLimits(), metrics: metrics}}
	sdk.Server = routes

	hooks := handlers.Hooks{Observe: noteOutcome}
	err = errors.Join(
		sdk.AddExtensionHandler(runtimeserver.ExtensionHandler{
			Hook: runtimehooksv1.DiscoverVariables, Name: handlers.DiscoverVariablesName, HandlerFunc: hooks.DiscoverVariables,
		}),
		sdk.AddExtensionHandler(runtimeserver.ExtensionHandler{
			Hook: runtimehooksv1.GeneratePatches, Name: handlers.GeneratePatchesName, HandlerFunc: limitPatches(hooks),
		}),
	)
	if err != nil {
		return nil, err
	}
	return routes.mux, sdk.Start(ctx)
}

// limitPatches fails an answer that is too large to encode. A value is repeated in the patch of every pool, so a small
// request can ask for gigabytes.
func limitPatches(hooks handlers.Hooks) func(context.Context, *runtimehooksv1.GeneratePatchesRequest, *runtimehooksv1.GeneratePatchesResponse) {
	return func(ctx context.Context, request *runtimehooksv1.GeneratePatchesRequest, response *runtimehooksv1.GeneratePatchesResponse) {
		hooks.GeneratePatches(ctx, request, response)
		var size int
		for _, item := range response.Items {
			size += len(item.Patch)
		}
		if size > maxPatchBytes {
			response.Items = nil
			response.SetStatus(runtimehooksv1.ResponseStatusFailure)
			response.SetMessage(fmt.Sprintf("the patches of all pools come to %d MiB, and %d is the most: "+
				"move large values into Secrets, with the ...From fields", size>>20, maxPatchBytes>>20))
			outcomeIn(ctx).Failed = true
		}
	}
}

// routes takes the place of the SDK's HTTP server, which would wait for a slow client for ever and cannot drain.
// It collects the SDK's handlers for an endpoint of ours.
type routes struct {
	webhook.Server

	mux   *http.ServeMux
	calls *calls
}

func (r *routes) Register(route string, handler http.Handler) {
	name := path.Base(route)
	if name == discoveryName {
		handler = sortDiscovery(handler)
	}
	r.mux.Handle("POST "+route, r.calls.wrap(name, handler))
}

func (*routes) Start(context.Context) error { return nil }

// sortDiscovery makes all replicas list the handlers alike. The SDK's order is random, and each change of it would
// rewrite the ExtensionConfig's status and reconcile every class.
func sortDiscovery(sdk http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var response runtimehooksv1.DiscoveryResponse
		if err := json.Unmarshal(capture(sdk, r).body, &response); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		slices.SortFunc(response.Handlers, func(a, b runtimehooksv1.ExtensionHandler) int { return cmp.Compare(a.Name, b.Name) })
		_ = json.NewEncoder(w).Encode(response) // w is a captured answer, which cannot fail
	})
}
