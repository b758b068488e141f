package kubeadm

import (
	"fmt"

	"capivara.dev/capivara/variables/internal/definition"
)

// RevisionAtLeast says whether the class has taken an output revision, or a later one.
func (n *Node) RevisionAtLeast(revision int) bool { return n.editor.revision >= revision }

// Warn reports something about a value that is applied all the same. The message is like that of [Node.Refuse].
func (n *Node) Warn(format string, args ...any) {
	n.editor.problems = append(n.editor.problems, definition.Problem{Origin: n.origin, Detail: fmt.Sprintf(format, args...), Warning: true})
}

// RefuseFrom reports a mistake that the revisions before the given one accept. Under those it is only a warning.
func (n *Node) RefuseFrom(revision int, format string, args ...any) {
	if n.RevisionAtLeast(revision) {
		n.Refuse(format, args...)
	} else {
		n.Warn("%s (outputRevision %d refuses this)", fmt.Sprintf(format, args...), revision)
	}
}

// CorrectedIn says whether the class has taken the revision that corrects a fault. If not, it warns of that fault.
func (n *Node) CorrectedIn(revision int, format string, args ...any) bool {
	if !n.RevisionAtLeast(revision) {
		n.Warn("%s; outputRevision %d corrects this", fmt.Sprintf(format, args...), revision)
	}
	return n.RevisionAtLeast(revision)
}
