package kubeadm

import (
	"fmt"
	"slices"
)

// Facts is all that a variable may know of the machines beyond their template. A pool's name and size are not among
// them, so renaming or scaling a pool cannot change its patch.
type Facts struct {
	// KubernetesVersion is the version of this template's machines, which lags the topology's during an upgrade.
	KubernetesVersion string
	Network           Network
}

// Origin is the variable, and the field in it, that a declaration comes from.
type Origin struct {
	// Variable is the plain name. It orders declarations and may appear in the output.
	Variable string
	// Label is the name as the user wrote it, such as acmeNtp or values.ntp. It appears in messages only.
	Label string
	// Field continues the label, as in ".files[2]".
	Field string
}

// At returns the origin of a field further down, such as "files[2]" or "[0].name".
func (o Origin) At(field string) Origin {
	if field != "" && field[0] != '[' {
		o.Field += "."
	}
	o.Field += field
	return o
}

func (o Origin) String() string { return o.Label + o.Field }

// Problem is a reason why a value cannot work in a template.
type Problem struct {
	Origin
	// Detail says what is wrong and what to do, and quotes no value.
	Detail string
}

// Editor collects the declarations for one template and turns them into a patch.
type Editor struct {
	template Template
	facts    Facts
	doc      *document
	// kubeadm is where this kind keeps its KubeadmConfigSpec.
	kubeadm location

	lists     map[string]*list
	fields    []declaredField
	arguments []declaredArgument
	refusals  []argumentRefusal
	steps     []step
	// impliedFiles are those that the bootstrap provider will write for a declaration, by path.
	impliedFiles map[string]Origin
	problems     []Problem
}

// NewEditor starts to edit a template that is not Foreign.
func NewEditor(t Template, facts Facts) (*Editor, error) {
	if t.version != "v1beta1" && t.version != "v1beta2" {
		return nil, fmt.Errorf("the template's API version is %q, and Capivara patches v1beta1 and v1beta2; name one of those in the class", t.version)
	}
	doc, err := newDocument(t.spec)
	if err != nil {
		return nil, err
	}
	e := &Editor{template: t, facts: facts, doc: doc, lists: map[string]*list{}, impliedFiles: map[string]Origin{}}
	if t.Kind == KubeadmControlPlane {
		e.kubeadm = location{"kubeadmConfigSpec"}
	}
	return e, nil
}

// Patch returns a JSON merge patch, or nil when the template already has all that was declared. Problems are the
// values' fault and the error is the template's; with either there is no patch.
func (e *Editor) Patch() ([]byte, []Problem, error) {
	e.mergeFields()
	e.mergeArguments()
	e.checkImpliedFiles()
	e.mergeLists()
	e.mergeSteps()
	if len(e.problems) > 0 && e.doc.err == nil {
		return nil, e.problems, nil
	}
	patch, err := e.doc.patch()
	return patch, nil, err
}

func (e *Editor) refuse(origin Origin, format string, args ...any) {
	e.problems = append(e.problems, Problem{Origin: origin, Detail: fmt.Sprintf(format, args...)})
}

// disagree reports two declarations of one thing under both names, in the same words whichever came first.
func (e *Editor) disagree(a, b Origin, thing string) {
	if a.String() > b.String() {
		a, b = b, a
	}
	e.refuse(a, "sets %s, and %s sets it differently; keep one of them", thing, b)
}

func (e *Editor) isV1Beta1() bool { return e.template.version == "v1beta1" }

func (e *Editor) usesIgnition() bool {
	return read[string](e.doc, e.kubeadm.child("format")) == "ignition"
}

// kubeadmRuns returns the configurations that a machine of this template may run kubeadm with.
func (e *Editor) kubeadmRuns() []location {
	if e.template.Kind == KubeadmControlPlane {
		return []location{e.kubeadm.child("initConfiguration"), e.kubeadm.child("joinConfiguration")}
	}
	return []location{e.kubeadm.child("joinConfiguration")}
}

type declaredField struct {
	origin Origin
	at     location
	value  any
}

// declareField sets a scalar, whatever the class has there.
func (e *Editor) declareField(origin Origin, at location, value any) {
	e.fields = append(e.fields, declaredField{origin, at, value})
}

func (e *Editor) mergeFields() {
	for i, field := range e.fields {
		for _, earlier := range e.fields[:i] {
			if slices.Equal(earlier.at, field.at) && earlier.value != field.value {
				e.disagree(earlier.origin, field.origin, field.at.String())
			}
		}
		e.doc.set(field.at, field.value)
	}
}
