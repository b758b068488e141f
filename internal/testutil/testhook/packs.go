package testhook

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
)

// Installed is a variables.PackSource that holds its packs and CRDs in memory. The zero value has none.
type Installed struct {
	packs map[string]*v1alpha1.VariablePack
	crds  map[string]*apiextensionsv1.CustomResourceDefinition
	// Partial says that more CRDs may be installed, as the CLI does for files.
	Partial bool
}

// AddPack adds a pack, whose spec is in YAML.
func (i *Installed) AddPack(name, spec string) *v1alpha1.VariablePack {
	pack := &v1alpha1.VariablePack{}
	pack.Name = name
	must(yaml.UnmarshalStrict([]byte(spec), &pack.Spec))
	if i.packs == nil {
		i.packs = map[string]*v1alpha1.VariablePack{}
	}
	i.packs[name] = pack
	return pack
}

// AddCRD adds or replaces a CRD.
func (i *Installed) AddCRD(crd *apiextensionsv1.CustomResourceDefinition) *Installed {
	if i.crds == nil {
		i.crds = map[string]*apiextensionsv1.CustomResourceDefinition{}
	}
	i.crds[crd.Name] = crd
	return i
}

// ReadCRDs reads the files that match the globs. Each holds one CRD.
func ReadCRDs(globs ...string) []*apiextensionsv1.CustomResourceDefinition {
	var paths []string
	for _, glob := range globs {
		matches, err := filepath.Glob(glob)
		must(err)
		paths = append(paths, matches...)
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(err)
		crd := &apiextensionsv1.CustomResourceDefinition{}
		must(yaml.Unmarshal(text, crd))
		crds = append(crds, crd)
	}
	return crds
}

// Packs implements variables.PackSource.
func (i *Installed) Packs(context.Context) (map[string]*v1alpha1.VariablePack, error) {
	return i.packs, nil
}

// CRDNames implements variables.PackSource.
func (i *Installed) CRDNames(context.Context) ([]string, bool, error) {
	return slices.Collect(maps.Keys(i.crds)), i.Partial, nil
}

// CRD implements variables.PackSource.
func (i *Installed) CRD(_ context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	return i.crds[name], nil
}
