package topology

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	kjson "sigs.k8s.io/json"
)

// lastPatch returns the class's last patch if it is Capivara's, and the only one that is. Nothing else reads what that
// patch writes, so it can be merged into the generated objects after Cluster API's patch engine has finished. That is
// much faster, because the engine encodes and decodes each patched template about ten times.
func (c *Class) lastPatch() *clusterv1.ExternalPatchDefinition {
	for i, patch := range c.Spec.Patches {
		external := ptr.Deref(patch.External, clusterv1.ExternalPatchDefinition{})
		if _, name, _ := strings.Cut(external.GeneratePatchesExtension, "."); !c.extensions[name].isCapivara {
			continue
		}
		if i == len(c.Spec.Patches)-1 && len(patch.Definitions) == 0 {
			return patch.External
		}
		break
	}
	return nil
}

// withLastPatch calls Capivara's hook, and returns a patched copy of the state. It returns no state if the answer has a
// patch that only Cluster API's engine can apply.
func (u *unpatched) withLastPatch(ctx context.Context, patch *clusterv1.ExternalPatchDefinition, extensions *extensionClient) (*State, error) {
	request := *u.request
	response := &runtimehooksv1.GeneratePatchesResponse{}
	request.Settings = patch.Settings
	if err := extensions.CallExtension(ctx, runtimehooksv1.GeneratePatches, u.cluster, patch.GeneratePatchesExtension, &request, response); err != nil {
		return nil, err
	}

	state := &State{Cluster: u.state.Cluster, unpatched: u}
	parts := map[string]*Part{}
	for _, original := range u.state.Parts {
		part := *original
		part.Object = part.Object.DeepCopy()
		part.Bootstrap = part.Bootstrap.DeepCopy()
		part.Infrastructure = part.Infrastructure.DeepCopy()
		part.HealthCheck = part.HealthCheck.DeepCopy()
		state.Parts = append(state.Parts, &part)
		parts[part.holder()] = &part
	}
	holders := map[types.UID]runtimehooksv1.HolderReference{}
	for _, item := range request.Items {
		holders[item.UID] = item.HolderReference
	}
	specs := map[string]map[string]any{}
	for _, item := range response.Items {
		if specs[string(item.Patch)] == nil {
			specs[string(item.Patch)] = specOfPatch(item)
		}
		spec := specs[string(item.Patch)]
		holder := holders[item.UID]
		if spec == nil || holder.FieldPath == controlPlaneField && mayBePreserved(spec) {
			return nil, nil
		}
		object, isTemplate := parts[holderOf(holder)].madeFrom(holder.FieldPath)
		if isTemplate {
			spec = map[string]any{"template": map[string]any{"spec": spec}}
		}
		mergeInto(object.Object, map[string]any{"spec": spec})
	}
	return state, nil
}

// specOfPatch returns what a merge patch sets in spec.template.spec. It returns nil for a patch that does anything else.
func specOfPatch(item runtimehooksv1.GeneratePatchesResponseItem) map[string]any {
	var patch map[string]any
	if item.PatchType != runtimehooksv1.JSONMergePatchType || bytes.Contains(item.Patch, []byte(":null")) ||
		kjson.UnmarshalCaseSensitivePreserveInts(item.Patch, &patch) != nil {
		return nil
	}
	for _, key := range []string{"spec", "template", "spec"} {
		if len(patch) != 1 {
			return nil
		}
		patch, _ = patch[key].(map[string]any)
	}
	return patch
}

// mayBePreserved reports whether a patch of a control plane's spec reaches a field in which the engine keeps the
// topology's value.
func mayBePreserved(spec map[string]any) bool {
	rollout, _ := spec["rollout"].(map[string]any)
	return rollout["after"] != nil || slices.ContainsFunc(slices.Collect(maps.Keys(spec)), func(key string) bool {
		return key == "machineTemplate" || key == "replicas" || key == "version" || key == "rolloutAfter"
	})
}

// madeFrom returns the object that is made from the template at a holder's field, and whether it is a template too.
func (p *Part) madeFrom(field string) (object *unstructured.Unstructured, isTemplate bool) {
	switch {
	case field == infrastructureField || field == controlPlaneField:
		return p.Object, false
	case strings.HasSuffix(field, ".bootstrap.configRef"):
		return p.Bootstrap, p.Role != MachinePool
	}
	return p.Infrastructure, p.Role != MachinePool
}

// mergeInto applies a merge patch that has no null.
func mergeInto(object, patch map[string]any) {
	for key, value := range patch {
		fields, _ := value.(map[string]any)
		if existing, _ := object[key].(map[string]any); existing != nil && fields != nil {
			mergeInto(existing, fields)
		} else {
			object[key] = runtime.DeepCopyJSONValue(value)
		}
	}
}
