package testhook

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	bootstrapconversion "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/variables"
)

// T is what this package needs of a test, so that property tests can use it too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Patched is a request after its patches.
type Patched struct {
	*runtimehooksv1.GeneratePatchesRequest
	// Changed lists the UIDs that got a patch.
	Changed []string
	Outcome handlers.Outcome
}

// Call calls GeneratePatches and applies its patches to a copy of the request. The error is a failure's message.
func Call(request *runtimehooksv1.GeneratePatchesRequest) (Patched, error) {
	return CallWith(nil, request)
}

// CallWith is like Call, for settings that name packs.
func CallWith(packs *variables.Packs, request *runtimehooksv1.GeneratePatchesRequest) (Patched, error) {
	return CallHooks(handlers.Hooks{Packs: packs}, request)
}

// CallHooks is like Call, for hooks that the test has set up.
func CallHooks(hooks handlers.Hooks, request *runtimehooksv1.GeneratePatchesRequest) (Patched, error) {
	patched := Patched{GeneratePatchesRequest: request.DeepCopy()}
	var response runtimehooksv1.GeneratePatchesResponse
	hooks.Observe = func(_ context.Context, outcome handlers.Outcome) { patched.Outcome = outcome }
	hooks.GeneratePatches(context.Background(), request, &response)
	if patched.Outcome.Panic != "" {
		panic(patched.Outcome.Panic)
	}
	if response.Status != runtimehooksv1.ResponseStatusSuccess {
		return patched, errors.New(response.Message)
	}
	for _, patch := range response.Items {
		item := patched.item(string(patch.UID))
		item.Object.Raw = apply(item.Object.Raw, patch)
		patched.Changed = append(patched.Changed, string(patch.UID))
	}
	return patched, nil
}

func apply(object []byte, patch runtimehooksv1.GeneratePatchesResponseItem) (patched []byte) {
	var err error
	if patch.PatchType == runtimehooksv1.JSONMergePatchType {
		patched, err = jsonpatch.MergePatch(object, patch.Patch)
	} else {
		var operations jsonpatch.Patch
		operations, err = jsonpatch.DecodePatch(patch.Patch)
		must(err)
		patched, err = operations.Apply(object)
	}
	must(err)
	return patched
}

// Patch is Call for a Cluster that must be accepted.
func (c Cluster) Patch(t T) Patched {
	t.Helper()
	patched, err := CallWith(c.Packs, c.Request())
	if err != nil {
		t.Fatalf("the hook failed: %v", err)
	}
	return patched
}

// Refused fails the test unless the hook fails with all of the fragments in its message, which it returns.
func (c Cluster) Refused(t T, fragments ...string) string {
	t.Helper()
	_, err := CallWith(c.Packs, c.Request())
	if err == nil {
		t.Fatalf("the hook accepted %v; want a failure with %q", c.Values, fragments)
		return ""
	}
	for _, fragment := range fragments {
		if !strings.Contains(err.Error(), fragment) {
			t.Fatalf("the message lacks %q:\n%v", fragment, err)
		}
	}
	return err.Error()
}

func (p Patched) item(uid string) *runtimehooksv1.GeneratePatchesRequestItem {
	for i := range p.Items {
		if string(p.Items[i].UID) == uid {
			return &p.Items[i]
		}
	}
	panic("the request has no item " + uid)
}

// Field returns the text at a path of gjson in a template.
func (p Patched) Field(uid, path string) string {
	return gjson.GetBytes(p.item(uid).Object.Raw, path).Str
}

// Spec returns a template's spec.template.spec in YAML.
func (p Patched) Spec(uid string) string {
	var object struct {
		Spec struct {
			Template struct{ Spec json.RawMessage }
		}
	}
	must(json.Unmarshal(p.item(uid).Object.Raw, &object))
	text, err := yaml.JSONToYAML(object.Spec.Template.Spec)
	must(err)
	return string(text)
}

// Kubeadm returns a template's KubeadmConfigSpec in v1beta2, by Cluster API's own conversion.
func (p Patched) Kubeadm(uid string) bootstrapv1.KubeadmConfigSpec {
	if uid == ControlPlane {
		return p.ControlPlane().KubeadmConfigSpec
	}
	return decode(p.item(uid), bootstrapconversion.ConvertKubeadmConfigTemplateV1Beta1ToHub).Spec.Template.Spec
}

// ControlPlane returns the whole spec of the control plane's template, likewise.
func (p Patched) ControlPlane() controlplanev1.KubeadmControlPlaneTemplateResourceSpec {
	return decode(p.item(ControlPlane), controlplaneconversion.ConvertKubeadmControlPlaneTemplateV1Beta1ToHub).Spec.Template.Spec
}

// decode is strict, so a field that its API version lacks ends the test.
func decode[Old, New any](item *runtimehooksv1.GeneratePatchesRequestItem, convert func(context.Context, *Old, *New) error) *New {
	var header struct{ APIVersion string }
	must(json.Unmarshal(item.Object.Raw, &header))
	strictly := func(into any) {
		decoder := json.NewDecoder(strings.NewReader(string(item.Object.Raw)))
		decoder.DisallowUnknownFields()
		must(decoder.Decode(into))
	}
	converted := new(New)
	if !strings.HasSuffix(header.APIVersion, "/v1beta1") {
		strictly(converted)
		return converted
	}
	var old Old
	strictly(&old)
	must(convert(context.Background(), &old, converted))
	return converted
}

// Refusals checks that each value of a variable is refused, with the given text after the variable's name.
func Refusals(t *testing.T, variable string, messages map[string]string) {
	t.Helper()
	for value, message := range messages {
		t.Run(message, func(t *testing.T) {
			t.Helper()
			Cluster{Values: Values{variable: value}}.Refused(t, variable, message)
		})
	}
}
