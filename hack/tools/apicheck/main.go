// Command apicheck fails if the exported API of some packages has changed incompatibly between two checkouts.
//
// Usage: apicheck OLD-FOLDER NEW-FOLDER PACKAGE...
package main

import (
	"errors"
	"fmt"
	"go/types"
	"log"
	"os"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if err := compare(os.Args[1], os.Args[2], os.Args[3:]...); err != nil {
		log.Fatalf("The Go API is not compatible with the release:\n%v", err)
	}
}

// compare returns an error with one line for each incompatible change.
func compare(oldDir, newDir string, patterns ...string) error {
	before, oldErr := load(oldDir, patterns)
	after, newErr := load(newDir, patterns)
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	var errs []error
	for _, change := range apidiff.ModuleChanges(before, after).Changes {
		if !change.Compatible {
			errs = append(errs, errors.New(change.Message))
		}
	}
	return errors.Join(errs...)
}

func load(dir string, patterns []string) (*apidiff.Module, error) {
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, patterns...)
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 || len(loaded) == 0 {
		return nil, fmt.Errorf("%v cannot be loaded in %s", patterns, dir)
	}
	module := &apidiff.Module{Path: loaded[0].Module.Path}
	for _, p := range loaded {
		moveAliasedTypes(p.Types)
		module.Packages = append(module.Packages, p.Types)
	}
	return module, nil
}

// moveAliasedTypes makes each internal type that pkg exports through an alias look as if pkg declared it. Otherwise
// apidiff would report a type that moved to an internal package as changed, and would not compare its fields and methods.
func moveAliasedTypes(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		alias, isType := pkg.Scope().Lookup(name).(*types.TypeName)
		if !isType || !alias.Exported() {
			continue
		}
		named, isNamed := types.Unalias(alias.Type()).(*types.Named)
		if isNamed && named.Obj().Pkg() != nil && strings.Contains(named.Obj().Pkg().Path(), "/internal/") {
			*named.Obj() = *types.NewTypeName(alias.Pos(), pkg, name, named)
		}
	}
}
