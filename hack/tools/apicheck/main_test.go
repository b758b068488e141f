package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

const declarations = `
type Role string
const Worker Role = "worker"
type Template struct{ Role Role; Name string }
func (Template) Kind() string { return "" }
`

const aliases = `
import "example.com/m/internal/engine"
type Role = engine.Role
const Worker = engine.Worker
type Template = engine.Template
`

const function = "\nfunc Patch([]Template) {}"

func writeModule(t *testing.T, public, internal string) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":                    {Data: []byte("module example.com/m\ngo 1.26\n")},
		"public/public.go":          {Data: []byte("package public\n" + public)},
		"caller/caller.go":          {Data: []byte("package caller\nimport \"example.com/m/public\"\nfunc Call(public.Template) {}")},
		"internal/engine/engine.go": {Data: []byte("package engine\n" + internal)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOnlyIncompatibleChangesFail(t *testing.T) {
	released := writeModule(t, declarations+function, "")
	edited := func(old, replacement string) string { return strings.Replace(declarations, old, replacement, 1) }
	for name, tc := range map[string]struct{ public, internal, want string }{
		"added name":                    {declarations + function + "\nfunc New() {}", "", "<nil>"},
		"removed name":                  {declarations, "", "Patch: removed"},
		"does not compile":              {function, "", "cannot be loaded"},
		"aliases of the same types":     {aliases + function, declarations, "<nil>"},
		"alias with a removed field":    {aliases + function, edited("; Name string", ""), "Template.Name: removed"},
		"alias with a removed method":   {aliases + function, edited("Kind()", "kind()"), "Template.Kind: removed"},
		"alias with a changed constant": {aliases + function, edited(`"worker"`, `"pool"`), "Worker: value changed"},
	} {
		if got := fmt.Sprint(compare(released, writeModule(t, tc.public, tc.internal), "./public", "./caller")); !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}
