package engine

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/variables/internal/document"
)

// ProvidesSecret says whether the class's templates, its settings or its packs name a Secret.
func (s *Surroundings) ProvidesSecret(name string) bool {
	if s.valueSecrets == nil {
		s.valueSecrets = s.secretsInValues()
	}
	if s.valueSecrets.Has(name) {
		return true
	}
	if s.run.templateSecrets == nil {
		s.run.templateSecrets = s.run.secretsInTemplates()
	}
	return s.run.templateSecrets.Has(name)
}

// secretsInValues returns the Secrets that the class's settings and its packs name in any variable.
func (s *Surroundings) secretsInValues() sets.Set[string] {
	names := sets.New[string]()
	for _, d := range s.run.settings.Catalogue {
		if !d.FromPack && len(d.SecretNames) == 0 {
			continue
		}
		for _, v := range s.Provided(d) {
			addSecretReferences(names, v.Plain)
			for _, path := range d.SecretNames {
				for _, name := range path.All(v.Plain) {
					addName(names, name.Value)
				}
			}
		}
	}
	return names
}

// secretsInTemplates returns the Secrets that the Cluster's templates name once the packs have changed them.
func (r *run) secretsInTemplates() sets.Set[string] {
	names := sets.New[string]()
	seen := sets.New[patchKey]()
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
		r.mutate(it, doc) // A failure is reported with the template's own patch.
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
