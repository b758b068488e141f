package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	runtimecatalog "sigs.k8s.io/cluster-api/api/runtime/catalog"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
)

// discoveryName stands for the Discovery hook in metrics and logs. Its handler has no name in Cluster API.
const discoveryName = "discovery"

// hookFunc decodes a request and answers it. If the body cannot be decoded, it returns a Failure response and the error.
type hookFunc func(ctx context.Context, hooks handlers.Hooks, body []byte) (runtimehooksv1.ResponseObject, error)

// newHookHandler routes the hook calls. Once ctx ends, callers are asked to reconnect.
//
// It does not use the server of Cluster API's SDK, which waits for a slow client without limit, cannot drain, and lists
// the handlers in random order. Each change of that order rewrites the ExtensionConfig's status and reconciles every class.
func newHookHandler(ctx context.Context, metrics *metrics, hooks handlers.Hooks) http.Handler {
	mux := http.NewServeMux()
	calls := &calls{draining: ctx.Done(), limits: newLimits(), metrics: metrics, hooks: hooks}
	route := func(hook runtimecatalog.Hook, name string, call hookFunc) runtimehooksv1.ExtensionHandler {
		version := runtimehooksv1.GroupVersion
		gvh := runtimecatalog.GroupVersionHook{Group: version.Group, Version: version.Version, Hook: runtimecatalog.HookName(hook)}
		mux.Handle("POST "+runtimecatalog.GVHToPath(gvh, name), calls.handler(cmp.Or(name, discoveryName), call))
		return runtimehooksv1.ExtensionHandler{Name: name, RequestHook: runtimehooksv1.GroupVersionHook{APIVersion: version.String(), Hook: gvh.Hook}}
	}
	registered := []runtimehooksv1.ExtensionHandler{
		route(runtimehooksv1.DiscoverVariables, handlers.DiscoverVariablesName, decodeFor(handlers.Hooks.DiscoverVariables)),
		route(runtimehooksv1.GeneratePatches, handlers.GeneratePatchesName, decodeFor(handlers.Hooks.GeneratePatches)),
	}
	discover := func(_ handlers.Hooks, _ context.Context, _ *runtimehooksv1.DiscoveryRequest, response *runtimehooksv1.DiscoveryResponse) {
		response.Status = runtimehooksv1.ResponseStatusSuccess
		response.Handlers = registered
	}
	route(runtimehooksv1.Discovery, "", decodeFor(discover))
	return mux
}

// responsePointer is a pointer to a hook's response type.
type responsePointer[Response any] interface {
	*Response
	runtimehooksv1.ResponseObject
}

// decodeFor makes a hookFunc from a method of handlers.Hooks.
func decodeFor[Request, Response any, P responsePointer[Response]](method func(handlers.Hooks, context.Context, *Request, P)) hookFunc {
	return func(ctx context.Context, hooks handlers.Hooks, body []byte) (runtimehooksv1.ResponseObject, error) {
		request := new(Request)
		response := P(new(Response))
		if err := json.Unmarshal(body, request); err != nil {
			response.SetStatus(runtimehooksv1.ResponseStatusFailure)
			response.SetMessage(fmt.Sprintf("error unmarshalling request: %v", err))
			return response, err
		}
		method(hooks, ctx, request, response)
		return response, nil
	}
}
