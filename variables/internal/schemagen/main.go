// Command schemagen writes the schema of every type marked +capivara:variable, from its kubebuilder markers.
//
// Usage: schemagen OUTPUT-FOLDER PACKAGE...
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/tools/go/packages"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-tools/pkg/crd"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/markers"
)

const variableMarker = "capivara:variable"

func main() {
	schemas, err := generate(os.Args[2:])
	if err == nil {
		err = replaceFolder(os.Args[1], schemas)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// generate returns the schemas by file name.
func generate(patterns []string) (map[string][]byte, error) {
	roots, err := loader.LoadRoots(patterns...)
	if err != nil {
		return nil, err
	}
	registry := &markers.Registry{}
	if err := errors.Join(crdmarkers.Register(registry), registry.Define(variableMarker, markers.DescribesType, struct{}{})); err != nil {
		return nil, err
	}
	parser := &crd.Parser{
		Collector: &markers.Collector{Registry: registry},
		Checker:   &loader.TypeChecker{NodeFilters: []loader.NodeFilter{crd.Generator{}.CheckFilter()}},
	}
	crd.AddKnownTypes(parser)
	for _, root := range roots {
		parser.NeedPackage(root)
	}

	var variables []crd.TypeIdent
	for ident, info := range parser.Types {
		if info.Markers.Get(variableMarker) != nil {
			variables = append(variables, ident)
		}
	}
	schemas := map[string][]byte{}
	for _, ident := range variables {
		parser.NeedFlattenedSchemaFor(ident)
		flattened := parser.FlattenedSchemata[ident]
		name := ident.Package.Name + "." + ident.Name
		if schemas[name+".json"], err = encode(crd.FlattenEmbedded(&flattened, ident.Package)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	// The loader checks only the types that schemas need, so type errors elsewhere mean nothing.
	if loader.PrintErrors(roots, packages.TypeError) {
		return nil, errors.New("the markers above are wrong")
	}
	return schemas, nil
}

// encode writes a schema as Cluster API's type, and refuses the keywords that this type lacks.
func encode(schema *apiextensionsv1.JSONSchemaProps) ([]byte, error) {
	editor := &schemaEditor{}
	crd.EditSchema(schema, editor)
	if editor.hasDefault {
		return nil, errors.New("a schema default would be written into every Cluster permanently; apply it in code")
	}
	raw, err := json.Marshal(schema)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	var converted clusterv1.JSONSchemaProps
	if err := decoder.Decode(&converted); err != nil {
		return nil, fmt.Errorf("not supported in a ClusterClass variable: %w", err)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(converted)
	return out.Bytes(), err
}

// schemaEditor joins the lines of each paragraph of a description, and notices defaults.
type schemaEditor struct{ hasDefault bool }

var lineBreak = regexp.MustCompile(`([^\n])\n([^\n])`)

func (e *schemaEditor) Visit(schema *apiextensionsv1.JSONSchemaProps) crd.SchemaVisitor {
	if schema != nil {
		schema.Description = lineBreak.ReplaceAllString(schema.Description, "$1 $2")
		e.hasDefault = e.hasDefault || schema.Default != nil
	}
	return e
}

func replaceFolder(dir string, files map[string][]byte) error {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o750)); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
