package kubeadm

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/values"
)

// The kinds of template that the editor can change, in v1beta1 and v1beta2.
var (
	ControlPlaneTemplate = schema.GroupKind{Group: "controlplane.cluster.x-k8s.io", Kind: "KubeadmControlPlaneTemplate"}
	WorkerTemplate       = schema.GroupKind{Group: "bootstrap.cluster.x-k8s.io", Kind: "KubeadmConfigTemplate"}
)

// Editor collects the declarations for one template, and merges them into it.
type Editor struct {
	doc *document.Document
	in  engine.Input
	// kubeadm is where this kind keeps its KubeadmConfigSpec.
	kubeadm fieldpath.Path

	lists     map[string]*list
	fields    []declaredField
	arguments []declaredArgument
	refusals  []argumentRefusal
	steps     []step
	// admission holds the changes to the API server's admission configuration.
	admission []admissionChange
	// checks read the changed template, and so run after all declarations.
	checks []func()
	// impliedFiles are those that the bootstrap provider will write for a declaration, by path.
	impliedFiles map[string]values.Origin
	problems     []values.Problem
}

// NewEditor starts to edit a template. The input has the values that will declare something.
func NewEditor(doc *document.Document, in engine.Input) *Editor {
	e := &Editor{doc: doc, in: in, lists: map[string]*list{}, impliedFiles: map[string]values.Origin{}}
	if e.isControlPlane() {
		e.kubeadm = fieldpath.New("kubeadmConfigSpec")
	}
	return e
}

// Apply writes all that was declared into the document, and returns the problems of the values.
func (e *Editor) Apply() []values.Problem {
	e.mergeAdmission()
	e.mergeFields()
	e.mergeArguments()
	e.checkImpliedFiles()
	e.mergeLists()
	e.mergeSteps()
	e.doc.Commit()
	for _, check := range e.checks {
		check()
	}
	return e.problems
}

func (e *Editor) refuse(origin values.Origin, format string, args ...any) {
	e.problems = append(e.problems, values.Problem{Origin: origin, Detail: fmt.Sprintf(format, args...)})
}

// conflict reports that two declarations set one thing differently. The message does not depend on their order.
func (e *Editor) conflict(a, b values.Origin, thing string) {
	if a.String() > b.String() {
		a, b = b, a
	}
	e.refuse(a, "sets %s, and %s sets it differently; keep one of them", thing, b)
}

func (e *Editor) isV1Beta1() bool { return e.in.Version == "v1beta1" }

func (e *Editor) isControlPlane() bool { return e.in.Kind == ControlPlaneTemplate.Kind }

func (e *Editor) usesIgnition() bool {
	return document.Read[string](e.doc, e.kubeadm.Child("format")) == "ignition"
}

// kubeadmRuns returns the configurations that a machine of this template may run kubeadm with.
func (e *Editor) kubeadmRuns() []fieldpath.Path {
	if e.isControlPlane() {
		return []fieldpath.Path{e.kubeadm.Child("initConfiguration"), e.kubeadm.Child("joinConfiguration")}
	}
	return []fieldpath.Path{e.kubeadm.Child("joinConfiguration")}
}

type declaredField struct {
	origin values.Origin
	at     fieldpath.Path
	value  any
}

// declareField sets a field, whatever the class has there.
func (e *Editor) declareField(origin values.Origin, at fieldpath.Path, value any) {
	e.fields = append(e.fields, declaredField{origin, at, value})
}

func (e *Editor) mergeFields() {
	for i, field := range e.fields {
		for _, earlier := range e.fields[:i] {
			if slices.Equal(earlier.at, field.at) && !reflect.DeepEqual(earlier.value, field.value) {
				e.conflict(earlier.origin, field.origin, field.at.String())
			}
		}
		e.doc.Set(field.at, field.value)
	}
}
