package engine

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
)

// secretsInValues returns the Secrets that the class's settings and its packs name in any variable.
func secretsInValues(catalogue definition.Catalogue, provided func(*definition.Definition) []*definition.Value) sets.Set[string] {
	names := sets.New[string]()
	for _, d := range catalogue {
		if !d.FromPack && len(d.SecretNames) == 0 {
			continue
		}
		for _, v := range provided(d) {
			addSecretReferences(names, v.Plain)
			for _, path := range d.SecretNames {
				path.Visit(v.Plain, nil, func(name any, _ *field.Path) { addName(names, name) })
			}
		}
	}
	return names
}

// secretsInTemplates returns the Secrets that the Cluster's templates name once the packs have changed them.
func (r *run) secretsInTemplates(ctx context.Context) sets.Set[string] {
	names, seen := sets.New[string](), sets.New[patchKey]()
	for _, it := range r.items {
		key := r.keyOf(it)
		if seen.Has(key) {
			continue
		}
		seen.Insert(key)
		onlyPacks := *it.selection
		onlyPacks.mutators = slices.DeleteFunc(slices.Clone(onlyPacks.mutators), func(m Mutator) bool { return m.Name == "" })
		it.selection = &onlyPacks
		doc := document.New(key.spec, onlyPacks.WholeSpec)
		r.mutate(ctx, it, doc) // A failure is reported with the template's own patch.
		addSecretReferences(names, document.Read[map[string]any](doc, nil))
	}
	return names
}

// addSecretReferences finds the fields with which Cluster API and its providers usually name a Secret.
func addSecretReferences(names sets.Set[string], value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			addSecretReferences(names, item)
		}
	case map[string]any:
		// The built-in variables write these files, so a template that is patched twice has the Cluster's own Secrets there.
		if path, _ := value["path"].(string); strings.HasPrefix(path, "/etc/capivara/") {
			return
		}
		addName(names, value["secretName"])
		for key, below := range value {
			if reference, isObject := below.(map[string]any); isObject && slices.Contains([]string{"secret", "secretRef", "identityRef"}, key) {
				addName(names, reference["name"])
			}
			addSecretReferences(names, below)
		}
	}
}

func addName(names sets.Set[string], value any) {
	if name, _ := value.(string); name != "" {
		names.Insert(name)
	}
}
