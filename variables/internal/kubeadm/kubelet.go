package kubeadm

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/document"
)

// Labels adds labels to those that the class has the kubelet register. They replace the class's labels of the same key.
func (n *Node) Labels(labels map[string]string) {
	if len(labels) == 0 {
		return
	}
	n.mergeArgument(Kubelet, "node-labels", func(class string) string {
		pairs := strings.FieldsFunc(class, func(r rune) bool { return r == ',' })
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			pair := key + "=" + labels[key]
			found := false
			for i := range pairs {
				if classKey, _, _ := strings.Cut(pairs[i], "="); strings.TrimSpace(classKey) == key {
					pairs[i] = pair
					found = true
				}
			}
			if !found {
				pairs = append(pairs, pair)
			}
		}
		return strings.Join(pairs, ",")
	})
}

// KubeletArguments returns the distinct values that a flag of the kubelet has on init and on join.
func (n *Node) KubeletArguments(name string) []string {
	var values []string
	for _, at := range n.editor.argumentLists(Kubelet) {
		if value := n.editor.classArguments(at)[name]; value != "" {
			values = append(values, value)
		}
	}
	return slices.Compact(values)
}

// KubeletPatches returns those of [Node.Files] with which kubeadm patches the kubelet's configuration, apart from that of [Node.KubeletPatch].
func (n *Node) KubeletPatches() []File {
	return slices.DeleteFunc(n.Files(), func(file File) bool { return !n.editor.isOtherKubeletPatch(file.Path) })
}

// kubeadm ignores a file with any other name.
var kubeletPatchFile = regexp.MustCompile(`^kubeletconfiguration.*\.(json|yaml)$`)

func (e *Editor) isOtherKubeletPatch(file string) bool {
	name := path.Base(file)
	return slices.Contains(e.patchFolders(), path.Dir(file)) && kubeletPatchFile.MatchString(name) && name != kubeletPatchName
}

// patchFolders returns the folders from which kubeadm takes patches.
func (e *Editor) patchFolders() []string {
	var folders []string
	for _, run := range e.kubeadmRuns() {
		if folder := document.Read[string](e.doc, run.Child("patches", "directory")); folder != "" {
			folders = append(folders, path.Clean(folder))
		}
	}
	return folders
}

const ownPatchFolder = "/etc/capivara/kubeadm-patches"

// kubeadm applies patches in the order of their names. These sort before and after any that a class would choose.
const (
	kubeletDefaultsName = "kubeletconfiguration!capivara-defaults+strategic.json"
	kubeletPatchName    = "kubeletconfigurationzz-capivara+strategic.json"
)

// KubeletPatch has kubeadm apply a strategic merge patch to the kubelet's configuration, after the class's own.
func (n *Node) KubeletPatch(content string) {
	n.checkKubeletPatch(content)
	n.kubeadmPatch(kubeletPatchName, content)
}

// KubeletDefaults is like KubeletPatch, but the class's patches come after it and so win.
func (n *Node) KubeletDefaults(content string) { n.kubeadmPatch(kubeletDefaultsName, content) }

func (n *Node) kubeadmPatch(name, content string) {
	e := n.editor
	for _, run := range e.kubeadmRuns() {
		at := run.Child("patches", "directory")
		directory := cmp.Or(document.Read[string](e.doc, at), ownPatchFolder)
		e.declareField(n.origin, at, directory)
		n.File(File{Path: path.Join(directory, name), Permissions: "0600", Content: content})
	}
}
