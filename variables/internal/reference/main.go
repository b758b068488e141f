// Command reference writes the variables' reference pages from the catalogue.
//
// Usage: reference OUTPUT-FOLDER
package main

import (
	_ "embed"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"capivara.dev/capivara/variables"
)

//go:embed pages.tmpl
var source string

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"fields": fieldsOf,
	"byType": byType,
	"join":   strings.Join,
	"repeat": strings.Repeat,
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
