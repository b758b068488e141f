package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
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
			Hook: runtimehooksv1.GeneratePatches, Name: handlers.GeneratePatchesName, HandlerFunc: hooks.GeneratePatches,
		}),
	)
	if err != nil {
		return nil, err
	}
	return routes.mux, sdk.Start(ctx)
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
