// Command reference writes the variables' reference pages from the catalogue. It also rewrites the table of variables in
// testing.md, which is beside the output folder.
//
// Usage: reference OUTPUT-FOLDER
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables"
)

//go:embed pages.tmpl
var source string

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"fields": func(schema clusterv1.JSONSchemaProps) []field { return fieldsOf("", schema) },
	"limits": variables.Limits,
	"join":   strings.Join,
	"indent": func(yaml string) string { return "    " + strings.ReplaceAll(strings.TrimSpace(yaml), "\n", "\n    ") },
}).Parse(source))

func main() {
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(dir string) error {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o750)); err != nil {
		return err
	}
	catalogue := variables.Catalogue()
	errs := []error{writePage(filepath.Join(dir, "README.md"), "index", catalogue, "", "")}
	for _, variable := range catalogue {
		errs = append(errs, writePage(filepath.Join(dir, variable.Name+".md"), "variable", variable, "", ""))
	}
	return errors.Join(append(errs, updateTestingPage(filepath.Join(dir, "..", "testing.md"), catalogue))...)
}

// updateTestingPage replaces the text between two comments. People edit the rest of the page.
func updateTestingPage(path string, catalogue []variables.Variable) error {
	const start, end = "<!-- Start of the table that `make generate` writes. -->\n", "<!-- End of the generated table. -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s must have these two lines, in this order:\n%s%s", path, start, end)
	}
	return writePage(path, "tested", catalogue, before+start, end+after)
}

func writePage[T variables.Variable | []variables.Variable](path, name string, data T, before, after string) error {
	var text strings.Builder
	if err := pages.ExecuteTemplate(&text, name, data); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(before+text.String()+after), 0o600)
}

// field is a section of a variable's page.
type field struct {
	Path, Type, Description string
	Required                bool
	Limits                  []string
}

func fieldsOf(prefix string, schema clusterv1.JSONSchemaProps) []field {
	if schema.Items != nil {
		return fieldsOf(prefix+"[]", *schema.Items)
	}
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		property, path := schema.Properties[name], strings.TrimPrefix(prefix+"."+name, ".")
		fields = append(fields, field{
			Path: path, Type: variables.TypeName(property), Description: "`" + name + "`" + strings.TrimPrefix(property.Description, name),
			Required: slices.Contains(schema.Required, name), Limits: variables.Limits(property),
		})
		fields = append(fields, fieldsOf(path, property)...)
	}
	return fields
}
