package engine

import (
	"slices"
	"sync"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/values"
)

// Surroundings is what a mutator may ask about the rest of the Cluster, in order to refuse a value that cannot work there.
// It must not change a patch.
type Surroundings struct {
	run  *run
	item item
	doc  *document.Document
	// valueSecrets is computed on first use.
	valueSecrets sets.Set[string]
}

// ControlPlane is the control plane's own template.
type ControlPlane struct {
	Target
	// Document has the changes of all mutators. For that template's own mutators, it has those that are committed.
	Document *document.Document
	// Annotations are those of the object that Cluster API makes from the template, as a JSON object.
	Annotations gjson.Result
}

// Provided returns what the class's settings and its packs give a variable, whether or not it is in effect.
func (s *Surroundings) Provided(d *values.Definition) []*values.Value {
	return s.run.resolver.Provided(d, s.item.at)
}

// Templates is as in [values.Usage].
func (s *Surroundings) Templates() [][]byte { return templatesOf(s.run.selections) }

// ControlPlane returns nil if the Cluster has no valid template for one.
func (s *Surroundings) ControlPlane() *ControlPlane {
	if s.item.isControlPlane() {
		return s.item.asControlPlane(s.doc)
	}
	if s.run.controlPlane == nil {
		s.run.controlPlane = sync.OnceValue(s.run.patchedControlPlane)
	}
	return s.run.controlPlane()
}

// patchedControlPlane runs the mutators again, since a request keeps only patches.
func (r *run) patchedControlPlane() *ControlPlane {
	i := slices.IndexFunc(r.items, item.isControlPlane)
	if i < 0 {
		return nil
	}
	it := r.items[i]
	doc := document.New(document.Source(it.Object, it.selection.WholeSpec), it.selection.WholeSpec)
	if p := r.mutate(it, doc); p.err != nil || p.isRefused() {
		return nil
	}
	return it.asControlPlane(doc)
}

func (it item) isControlPlane() bool { return it.Role == RoleControlPlane && !it.Machine }

func (it item) asControlPlane(doc *document.Document) *ControlPlane {
	annotations := gjson.GetBytes(builtinsIn(it.Overrides), "controlPlane.metadata.annotations")
	return &ControlPlane{Target: it.selection.Target, Document: doc, Annotations: annotations}
}
