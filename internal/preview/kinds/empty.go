package kinds

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// EmptyFields returns an error for each empty string, list or object that v1beta2 refuses. Decoding would drop them
// unseen, and they are the commonest way to break a limit of a definition that may not be at hand.
func EmptyFields(object *unstructured.Unstructured) []error {
	if object == nil {
		return nil
	}
	gvk := object.GroupVersionKind()
	typed, err := Scheme().New(gvk)
	if err != nil || !Known(gvk.GroupKind()) || gvk.Version != HubVersion {
		return nil
	}
	return findEmpty(object.Object["spec"], jsonFields(reflect.TypeOf(typed).Elem())["spec"].Type, "spec")
}

// Beyond returns the errors that are not among the old ones: what an object was accepted with is no obstacle.
func Beyond(errs, old []error) []error {
	return slices.DeleteFunc(slices.Clone(errs), func(err error) bool {
		return slices.ContainsFunc(old, func(old error) bool { return old.Error() == err.Error() })
	})
}

func findEmpty(value any, of reflect.Type, path string) []error {
	for of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	var errs []error
	if list, ok := value.([]any); ok && of.Kind() == reflect.Slice {
		for i, item := range list {
			errs = append(errs, findEmpty(item, of.Elem(), fmt.Sprintf("%s[%d]", path, i))...)
		}
	} else if object, ok := value.(map[string]any); ok && of.Kind() == reflect.Struct {
		fields := jsonFields(of)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			field, known := fields[key]
			if known && isEmpty(object[key]) && refusesEmpty(of, field) {
				errs = append(errs, fmt.Errorf("%s: %s refuses an empty value here; leave the field out", Child(path, key), HubVersion))
			} else if known {
				errs = append(errs, findEmpty(object[key], field.Type, Child(path, key))...)
			}
		}
	}
	return errs
}

func isEmpty(value any) bool {
	list, isList := value.([]any)
	object, isObject := value.(map[string]any)
	return value == "" || isList && len(list) == 0 || isObject && len(object) == 0
}

// takesEmpty are the exceptions to the convention. A test holds both against Cluster API's definitions.
var takesEmpty = map[string]bool{
	"ClusterClassPatch.Definitions": true, "PatchSelectorMatchMachineDeploymentClass.Names": true, "PatchSelectorMatchMachinePoolClass.Names": true,
	"JSONSchemaProps.AllOf": true, "JSONSchemaProps.AnyOf": true, "JSONSchemaProps.OneOf": true, "JSONSchemaProps.Enum": true,
	"MachinePoolClass.FailureDomains": true, "MachinePoolSpec.FailureDomains": true, "MachinePoolSpec.ProviderIDList": true, "MachineSpec.Bootstrap": true,
	"DiskSetup.Partitions": true, "DiskSetup.Filesystems": true, "Filesystem.ExtraOpts": true,
	"User.SSHAuthorizedKeys": true, "NTP.Servers": true, "EnvVar.Value": true, "HostPathMount.PathType": true,
}

// refusesEmpty follows Cluster API's convention: a field that cannot tell empty from unset must not be empty.
func refusesEmpty(parent reflect.Type, field reflect.StructField) bool {
	ofClusterAPI := func(t reflect.Type) bool { return strings.HasPrefix(t.PkgPath(), "sigs.k8s.io/cluster-api/") }
	if !ofClusterAPI(parent) || takesEmpty[parent.Name()+"."+field.Name] {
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
