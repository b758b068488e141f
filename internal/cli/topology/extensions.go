package topology

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimecatalog "sigs.k8s.io/cluster-api/api/runtime/catalog"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	runtimeclient "sigs.k8s.io/cluster-api/exp/runtime/client"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/classsettings"
	"capivara.dev/capivara/variables"
)

// extension is a registered Runtime Extension, as its ExtensionConfig describes it.
type extension struct {
	isCapivara bool
	settings   map[string]string
}

// extensionClient is the Runtime Extension client that Cluster API uses for one class or one Cluster. It calls
// Capivara's hooks directly. For any other extension, it only records the request.
type extensionClient struct {
	runtimeclient.Client
	extensions map[string]extension
	packs      *variables.Packs
	held       *heldSettings

	// failure is the message of Capivara's hook, without what Cluster API wraps it in.
	failure           error
	skipped, warnings []string
	patched           map[string]bool
	stubs             stubs
	// With onlyRecord, the request for Capivara's patches gets an empty answer, and is kept in recorded.
	onlyRecord bool
	recorded   *runtimehooksv1.GeneratePatchesRequest
	// otherExtensionInputs are digests of the items in the requests to other extensions, by holderOf.
	otherExtensionInputs map[string][]string
}

func (c *Class) newExtensionClient() *extensionClient {
	return &extensionClient{
		extensions: c.extensions, packs: c.packs, held: c.held,
		patched: map[string]bool{}, stubs: stubs{}, otherExtensionInputs: map[string][]string{},
	}
}

// GetAllExtensions finds no lifecycle hooks: they delay a change, but do not alter its result.
func (c *extensionClient) GetAllExtensions(context.Context, runtimecatalog.Hook, client.Object) ([]string, error) {
	return nil, nil
}

func (c *extensionClient) CallExtension(ctx context.Context, _ runtimecatalog.Hook, _ client.Object, name string,
	request runtimehooksv1.RequestObject, response runtimehooksv1.ResponseObject, _ ...runtimeclient.CallExtensionOption,
) error {
	handler, extensionName, _ := strings.Cut(name, ".")
	extension := c.extensions[extensionName]
	request.SetSettings(classsettings.Merge(extension.settings, request.GetSettings()))

	if !extension.isCapivara {
		response.SetStatus(runtimehooksv1.ResponseStatusSuccess)
		c.recordOtherExtensionInput(name, request)
		return nil
	}
	if patches, ok := request.(*runtimehooksv1.GeneratePatchesRequest); ok && c.onlyRecord {
		response.SetStatus(runtimehooksv1.ResponseStatusSuccess)
		c.recorded = patches
		return nil
	}
	if err := c.callCapivara(ctx, handler, request, response); err != nil {
		c.failure = fmt.Errorf("%s: %w", name, err)
	} else if response.GetStatus() != runtimehooksv1.ResponseStatusSuccess {
		c.failure = fmt.Errorf("%s: %s", name, response.GetMessage())
	}
	return c.failure
}

func (c *extensionClient) callCapivara(ctx context.Context, handler string, request runtimehooksv1.RequestObject, response runtimehooksv1.ResponseObject) error {
	hooks := handlers.Hooks{Packs: c.packs, WarnOfOverrides: true, Explain: explainerOf(ctx), Observe: func(_ context.Context, outcome handlers.Outcome) {
		c.skipped = append(c.skipped, outcome.Skipped...)
		c.warnings = append(c.warnings, outcome.Warnings...)
	}}
	switch request := request.(type) {
	case *runtimehooksv1.DiscoverVariablesRequest:
		if handler != handlers.DiscoverVariablesName {
			return errors.New("Capivara's handler for discoverVariablesExtension is " + handlers.DiscoverVariablesName) //nolint:staticcheck // A name.
		}
		discovered := response.(*runtimehooksv1.DiscoverVariablesResponse)
		hooks.DiscoverVariables(ctx, request, discovered)
		c.stubs.replace(discovered.Variables)
	case *runtimehooksv1.GeneratePatchesRequest:
		if handler != handlers.GeneratePatchesName {
			return errors.New("Capivara's handler for generatePatchesExtension is " + handlers.GeneratePatchesName) //nolint:staticcheck // A name.
		}
		patches := response.(*runtimehooksv1.GeneratePatchesResponse)
		if c.held == nil {
			hooks.GeneratePatches(ctx, request, patches)
		} else if err := c.held.generatePatches(ctx, hooks, *request, patches); err != nil {
			return err
		}
		c.recordPatchedKinds(request, patches)
	default:
		return errors.New("remove validateTopologyExtension: Capivara has no such handler")
	}
	return nil
}

func (c *extensionClient) recordPatchedKinds(request *runtimehooksv1.GeneratePatchesRequest, response *runtimehooksv1.GeneratePatchesResponse) {
	answered := map[string]bool{}
	for _, item := range response.Items {
		answered[string(item.UID)] = true
	}
	for _, item := range request.Items {
		if answered[string(item.UID)] {
			kind := item.Object.Object.GetObjectKind().GroupVersionKind().Kind
			c.patched[strings.TrimSuffix(kind, clusterv1.TemplateSuffix)] = true
		}
	}
}

func (c *extensionClient) recordOtherExtensionInput(name string, request runtimehooksv1.RequestObject) {
	patches, ok := request.(*runtimehooksv1.GeneratePatchesRequest)
	if !ok {
		return
	}
	// The order of a Cluster's variables means nothing, and defaulting changes it.
	values := slices.SortedFunc(slices.Values(patches.Variables), func(a, b runtimehooksv1.Variable) int {
		return strings.Compare(a.Name, b.Name)
	})
	for _, item := range patches.Items {
		holder := holderOf(item.HolderReference)
		c.otherExtensionInputs[holder] = append(c.otherExtensionInputs[holder], digest(name, patches.Settings, values, item.Variables, item.Object))
	}
}

func digest(values ...any) string { return fmt.Sprintf("%x", sha256.Sum256(mustMarshal(values))) }

func mustMarshal(value any) []byte {
	data, err := json.Marshal(value)
	utilruntime.Must(err) // The values are API types that came from JSON.
	return data
}

// These fields of a Cluster hold templates.
const (
	infrastructureField = "spec.infrastructureRef"
	controlPlaneField   = "spec.controlPlaneRef"
)

func isPool(holder runtimehooksv1.HolderReference) bool {
	return holder.Kind == string(MachineDeployment) || holder.Kind == string(MachinePool)
}

// holderOf names the part that a template belongs to: a pool by its object's name, the others by their role.
func holderOf(holder runtimehooksv1.HolderReference) string {
	switch {
	case isPool(holder):
		return holder.Kind + "/" + holder.Name
	case holder.FieldPath == infrastructureField:
		return string(Infrastructure)
	}
	return string(ControlPlane)
}

// holder is what holderOf gives for the part's templates.
func (p *Part) holder() string {
	if p.Name == "" {
		return string(p.Role)
	}
	return string(p.Role) + "/" + p.Object.GetName()
}
