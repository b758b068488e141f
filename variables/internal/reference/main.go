// Command reference writes the variables' reference pages from the catalogue.
//
// Usage: reference OUTPUT-FOLDER
package main

import (
	_ "embed"
	"errors"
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
	errs := []error{writePage(filepath.Join(dir, "README.md"), "index", catalogue)}
	for _, variable := range catalogue {
		errs = append(errs, writePage(filepath.Join(dir, variable.Name+".md"), "variable", variable))
	}
	return errors.Join(errs...)
}

func writePage[T variables.Variable | []variables.Variable](path, name string, data T) error {
	var text strings.Builder
	if err := pages.ExecuteTemplate(&text, name, data); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text.String()), 0o600)
}

// inCell keeps paragraphs and pipes from ending a table's cell.
var inCell = strings.NewReplacer("\n\n", "<br><br>", "\n", " ", "|", `\|`)

// field is a row of a variable's page. Its description continues the sentence that its path starts.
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
			Path: path, Type: variables.TypeName(property), Description: inCell.Replace(strings.TrimPrefix(property.Description, name+" ")),
			Required: slices.Contains(schema.Required, name), Limits: variables.Limits(property),
		})
		fields = append(fields, fieldsOf(path, property)...)
	}
	return fields
}
