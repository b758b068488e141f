// Package manifest reads Kubernetes objects from files as people have them: folders, several documents, Lists,
// JSON, and the encodings that Windows tools write. It knows nothing of Cluster API.
//
// Values are read as kubectl reads them, so that a preview and an apply see the same object.
package manifest

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
)

// Source is where an object begins. The zero value stands for an object that an API server returned.
type Source struct {
	File string
	Line int
}

func (s Source) String() string {
	if s.Line == 0 {
		return s.File
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// Object is one Kubernetes object and the place that it came from.
type Object struct {
	*unstructured.Unstructured
	Source Source
	// Document is the object's text, if it is a whole YAML document. It keeps all of its file in memory.
	Document []byte
	// DuplicateKeys has an error for each repeated key. As in kubectl, the last value counts. It is up to the caller to
	// report them, since they do no harm in an object that it ignores.
	DuplicateKeys []error
}

// FromFile reports whether the user can fix the object by editing a file.
func (o Object) FromFile() bool { return o.Source.File != "" }

// String names the object as kubectl's messages do.
func (o Object) String() string {
	if o.GetName() == "" {
		return cmp.Or(o.GetKind(), "object")
	}
	return cmp.Or(o.GetKind(), "object") + " " + klog.KObj(o).String()
}

// Errorf returns an error that begins with the file and the object.
func (o Object) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if !o.FromFile() {
		return fmt.Errorf("%s: %w", o, err)
	}
	return fmt.Errorf("%s: %s: %w", o.Source, o, err)
}
