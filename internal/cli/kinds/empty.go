package kinds

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
)

// EmptyFields returns an error for each empty string, list or object that v1beta2 refuses. Decoding would drop them
// silently, and the CustomResourceDefinition that refuses them may not be among the input.
func EmptyFields(object *unstructured.Unstructured) []error {
	if object == nil {
		return nil
	}
	gvk := object.GroupVersionKind()
	typed, err := Scheme().New(gvk)
	if err != nil || !IsClusterAPI(gvk.GroupKind()) || gvk.Version != HubVersion {
		return nil
	}
	specType := JSONFields(reflect.TypeOf(typed).Elem())["spec"].Type
	return typedValue{value: object.Object["spec"], path: fieldpath.New("spec"), goType: specType}.checkLeaves(checkNotEmpty)
}

// NewErrors returns the errors that are not among the old ones. The server lets an object keep a mistake that it has.
func NewErrors[E error](errs, old []E) []E {
	return slices.DeleteFunc(slices.Clone(errs), func(err E) bool {
		return slices.ContainsFunc(old, func(old E) bool { return old.Error() == err.Error() })
	})
}

func checkNotEmpty(v typedValue) error {
	if v.parent == nil || v.goType == nil || v.schemaless {
		return nil
	}
	object, _ := v.value.(map[string]any)
	if (v.value == "" || len(object) == 0 && jsonvalue.IsEmpty(v.value)) && refusesEmpty(v.parent, JSONFields(v.parent)[v.key]) {
		return fmt.Errorf("%s refuses an empty value here; leave the field out", HubVersion)
	}
	return nil
}

// allowsEmpty lists the exceptions to the convention in refusesEmpty. A test compares both with Cluster API's definitions.
var allowsEmpty = map[string]bool{
	"ClusterClassPatch.Definitions": true, "PatchSelectorMatchMachineDeploymentClass.Names": true, "PatchSelectorMatchMachinePoolClass.Names": true,
	"JSONSchemaProps.AllOf": true, "JSONSchemaProps.AnyOf": true, "JSONSchemaProps.OneOf": true, "JSONSchemaProps.Enum": true,
	"MachinePoolClass.FailureDomains": true, "MachinePoolSpec.FailureDomains": true, "MachinePoolSpec.ProviderIDList": true, "MachineSpec.Bootstrap": true,
	"DiskSetup.Partitions": true, "DiskSetup.Filesystems": true, "Filesystem.ExtraOpts": true,
	"User.SSHAuthorizedKeys": true, "NTP.Servers": true, "EnvVar.Value": true, "HostPathMount.PathType": true,
}

// refusesEmpty follows Cluster API's convention: a field that cannot tell empty from unset must not be empty.
func refusesEmpty(parent reflect.Type, field reflect.StructField) bool {
	ofClusterAPI := func(t reflect.Type) bool { return strings.HasPrefix(t.PkgPath(), "sigs.k8s.io/cluster-api/") }
	if !ofClusterAPI(parent) || allowsEmpty[parent.Name()+"."+field.Name] {
		return false
	}
	switch tag := field.Tag.Get("json"); field.Type.Kind() {
	case reflect.String, reflect.Slice:
		return strings.Contains(tag, ",omitempty")
	case reflect.Struct:
		return strings.Contains(tag, ",omitzero") && ofClusterAPI(field.Type)
	default:
		return false
	}
}
