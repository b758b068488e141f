package engine

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
)

// Surroundings is what a mutator may ask about the rest of the Cluster, in order to refuse a value that cannot work there.
// It must not change a patch.
type Surroundings struct {
	// Provided returns what the class's settings and its packs give a variable, whether or not it is in effect.
	Provided func(*definition.Definition) []*definition.Value
	// ProvidesSecret says whether the class's templates, its settings or its packs name a Secret.
	ProvidesSecret func(name string) bool
	// ControlPlane returns nil if the Cluster has no valid template for one.
	ControlPlane func() *ControlPlane
	// Templates is as in [definition.Usage].
	Templates func() [][]byte
}

// ControlPlane is the control plane's own template.
type ControlPlane struct {
	schema.GroupVersionKind
	// Document has the changes of all mutators. For that template's own mutators, it has those that are committed.
	Document *document.Document
	// Annotations are those of the object that Cluster API makes from the template, as a JSON object.
	Annotations gjson.Result
}

func (r *run) surroundingsOf(ctx context.Context, it item, doc *document.Document) Surroundings {
	provided := func(d *definition.Definition) []*definition.Value {
		if r.merger == nil {
			return r.resolver.Provided(d)
		}
		return r.merger.Provided(ctx, d, it.given)
	}
	return Surroundings{
		Provided: provided,
		ProvidesSecret: func(name string) bool {
			return secretsInValues(r.catalogue, provided).Has(name) || r.templateSecrets().Has(name)
		},
		ControlPlane: func() *ControlPlane {
			if it.isControlPlane() {
				return it.asControlPlane(doc)
			}
			return r.controlPlane()
		},
		Templates: func() [][]byte { return templatesOf(r.selections) },
	}
}

// patchedControlPlane runs the mutators again, since a request keeps only patches.
func (r *run) patchedControlPlane(ctx context.Context) *ControlPlane {
	i := slices.IndexFunc(r.items, item.isControlPlane)
	if i < 0 {
		return nil
	}
	it := r.items[i]
	doc := document.New(document.Source(it.Object, it.selection.WholeSpec), it.selection.WholeSpec)
	if p := r.mutate(ctx, it, doc); p.err != nil || len(p.problems) > 0 {
		return nil
	}
	return it.asControlPlane(doc)
}

func (it item) isControlPlane() bool { return it.Role == RoleControlPlane && !it.Machine }

func (it item) asControlPlane(doc *document.Document) *ControlPlane {
	annotations := gjson.GetBytes(builtinsIn(it.Overrides), "controlPlane.metadata.annotations")
	return &ControlPlane{GroupVersionKind: it.selection.GroupVersionKind, Document: doc, Annotations: annotations}
}

func templatesOf(selections []*Selection) [][]byte {
	templates := make([][]byte, len(selections))
	for i, s := range selections {
		templates[i] = s.firstTemplate
	}
	return templates
}
