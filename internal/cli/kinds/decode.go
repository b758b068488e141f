package kinds

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	conversionutil "sigs.k8s.io/cluster-api/util/conversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kjson "sigs.k8s.io/json"
)

// Decode returns an object of one of Cluster API's kinds as its hub type. A value of the wrong type gives no object.
// Unknown fields give both the object and errors, which a caller may ignore if a newer server wrote those fields.
func Decode(object *unstructured.Unstructured) (client.Object, []error) {
	gvk := object.GroupVersionKind()
	typed, err := Scheme().New(gvk)
	if err != nil {
		return nil, []error{fmt.Errorf("apiVersion: %s is not served; use %s", gvk.Version, versions(gvk.GroupKind()))}
	}
	data, err := json.Marshal(object.Object)
	if err != nil {
		return nil, []error{err}
	}
	unknown, err := kjson.UnmarshalStrict(data, typed, kjson.DisallowUnknownFields)
	if err != nil || len(unknown) > 0 {
		unknown = fieldErrors(object.Object, reflect.TypeOf(typed))
	}
	if err != nil && len(unknown) == 0 {
		return nil, []error{err}
	}
	if err != nil {
		return nil, unknown
	}
	if gvk.Version != HubVersion && IsClusterAPI(gvk.GroupKind()) {
		typed, err = convert(typed, HubVersion)
		if err != nil {
			return nil, []error{fmt.Errorf("cannot be converted to %s: %w", HubVersion, err)}
		}
	}
	return typed.(client.Object), unknown
}

func versions(kind schema.GroupKind) string {
	var names []string
	for _, version := range Scheme().VersionsForGroupKind(kind) {
		names = append(names, version.String())
	}
	slices.Sort(names)
	return strings.Join(names, " or ")
}

// Encode is the reverse of Decode. Status is left out.
func Encode(typed client.Object) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return nil, err
	}
	gvks, _, err := Scheme().ObjectKinds(typed)
	if err != nil {
		return nil, err
	}
	delete(content, "status")
	object := &unstructured.Unstructured{Object: content}
	object.SetGroupVersionKind(gvks[0])
	return object, nil
}

// AsServed returns a copy of a template as Cluster API would read it from the server in that version. An older version
// is converted from the stored hub, which adds and drops empty fields, and so decides whether a JSON patch finds its
// parent.
func (d Definitions) AsServed(template *unstructured.Unstructured, version string) (*unstructured.Unstructured, error) {
	gvk := template.GroupVersionKind()
	template = template.DeepCopy()
	d.lookup(gvk).applyDefaults(template.Object)
	if !IsClusterAPI(gvk.GroupKind()) || gvk.Version == HubVersion && version == HubVersion {
		return template, nil
	}
	hub, errs := Decode(template)
	if hub == nil {
		return nil, errors.Join(errs...)
	}
	if controlPlane, ok := hub.(*controlplanev1.KubeadmControlPlaneTemplate); ok && gvk.Version != HubVersion {
		// The default in v1beta1's definition, which may not be among the input.
		if strategy := &controlPlane.Spec.Template.Spec.Rollout.Strategy; *strategy == (controlplanev1.KubeadmControlPlaneRolloutStrategy{}) {
			strategy.Type = controlplanev1.RollingUpdateStrategyType
			strategy.RollingUpdate.MaxSurge = new(intstr.FromInt32(1))
		}
	}
	if version == HubVersion {
		return Encode(hub)
	}
	spoke, err := convert(hub, version)
	if err != nil {
		return nil, fmt.Errorf("%s has no version %s; use %s", gvk.Kind, version, versions(gvk.GroupKind()))
	}
	served, err := Encode(spoke.(client.Object))
	if err != nil {
		return nil, err
	}
	DropAnnotations(served, conversionutil.DataAnnotation)
	return served, nil
}

// DropAnnotations removes the keys, and the map if that leaves it empty.
func DropAnnotations(object client.Object, keys ...string) {
	annotations := maps.Clone(object.GetAnnotations())
	for _, key := range keys {
		delete(annotations, key)
	}
	if len(annotations) == 0 {
		annotations = nil
	}
	object.SetAnnotations(annotations)
}
