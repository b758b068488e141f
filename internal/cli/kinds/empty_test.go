package kinds

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func TestEmptyValuesAndNestedSchemasAreTreatedAsInTheDefinitions(t *testing.T) {
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").Output()
	if err != nil {
		t.Fatal(err)
	}
	core, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(module)), "core/config/crd/bases/*.yaml"))
	kubeadm, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(module)), "*/kubeadm/config/crd/bases/*.yaml"))
	checked := 0
	for _, path := range append(core, kubeadm...) {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if data, err := os.ReadFile(path); err != nil || yaml.Unmarshal(data, crd) != nil {
			t.Fatalf("cannot read %s", path)
		}
		for _, version := range crd.Spec.Versions {
			gvk := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
			if typed, _ := Scheme().New(gvk); IsClusterAPI(gvk.GroupKind()) && version.Name == HubVersion {
				checked++
				compareWithSchema(t, JSONFields(reflect.TypeOf(typed).Elem())["spec"].Type, version.Schema.OpenAPIV3Schema.Properties["spec"])
			}
		}
	}
	if checked != len(converters) {
		t.Errorf("found the definitions of %d kinds, want %d", checked, len(converters))
	}
}

func compareWithSchema(t *testing.T, of reflect.Type, props apiextensionsv1.JSONSchemaProps) {
	switch of.Kind() {
	case reflect.Pointer:
		compareWithSchema(t, of.Elem(), props)
	case reflect.Slice:
		if props.Items != nil {
			compareWithSchema(t, of.Elem(), *props.Items.Schema)
		}
	case reflect.Struct:
		for name, field := range JSONFields(of) {
			child, described := props.Properties[name]
			refused := child.MinLength != nil || child.MinItems != nil || child.MinProperties != nil || len(child.Required)+len(child.Enum) > 0
			if described && refusesEmpty(of, field) && !refused {
				t.Errorf("%s.%s may be empty", of.Name(), field.Name)
			}
			if schemaless := child.Type == "" && child.XPreserveUnknownFields != nil && field.Type.String() != "*v1.JSON"; of.Name() == "JSONSchemaProps" && described && schemaless != isSchemaless(of, name) {
				t.Errorf("%s.%s: schemaless is %t in the definition", of.Name(), name, schemaless)
			}
			if described {
				compareWithSchema(t, field.Type, child)
			}
		}
	}
}
