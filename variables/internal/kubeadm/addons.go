package kubeadm

import (
	"slices"
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
)

var skippedPhases = listShape{noun: "skipped phase", limit: 50, nameOf: namedByItself}

func (c *ControlPlane) skippedInitPhases() fieldpath.Path {
	return c.editor.kubeadm.Child("initConfiguration", "skipPhases")
}

// SkipInitPhase has kubeadm init leave out a phase, such as addon/kube-proxy.
func (c *ControlPlane) SkipInitPhase(phase string) {
	c.editor.declareEntry(c.origin, c.skippedInitPhases(), skippedPhases, phase)
}

// ClassSkipsInitPhase says whether the class leaves out a phase, or the phase that it is part of.
func (c *ControlPlane) ClassSkipsInitPhase(phase string) bool {
	return slices.ContainsFunc(document.ReadList[string](c.editor.doc, c.skippedInitPhases()), func(skipped string) bool {
		return strings.HasPrefix(phase+"/", skipped+"/")
	})
}

// ClassFilesWith returns the paths of the class's files that have some text in their path or their inline content.
// Capivara's own files, which an earlier pass may have left in /etc/capivara, are not among them.
func (n *Node) ClassFilesWith(part string) []string {
	var paths []string
	for _, entry := range document.ReadList[object](n.editor.doc, n.editor.kubeadm.Child("files")) {
		path := text(entry, "path")
		content := text(entry, "content")
		if decoded, err := n.decode(entry); err == nil {
			content = decoded.Content
		}
		if !isBelow(path, "/etc/capivara") && (strings.Contains(path, part) || strings.Contains(content, part)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// ClassCommands returns the commands that run before and after kubeadm.
func (n *Node) ClassCommands() []string {
	read := func(name string) []string {
		return document.ReadList[string](n.editor.doc, n.editor.kubeadm.Child(name))
	}
	return slices.Concat(read("preKubeadmCommands"), read("postKubeadmCommands"))
}
