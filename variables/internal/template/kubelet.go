package template

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// Labels adds labels to those that the class has the kubelet register. Ours replace the class's of the same key.
func (n *Node) Labels(labels map[string]string) {
	if len(labels) == 0 {
		return
	}
	n.declareArgument(Kubelet, "node-labels", func(class string) string {
		pairs := strings.FieldsFunc(class, func(r rune) bool { return r == ',' })
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			pair, found := key+"="+labels[key], false
			for i := range pairs {
				if classKey, _, _ := strings.Cut(pairs[i], "="); strings.TrimSpace(classKey) == key {
					pairs[i], found = pair, true
				}
			}
			if !found {
				pairs = append(pairs, pair)
			}
		}
		return strings.Join(pairs, ",")
	})
}

var taints = listShape{noun: "taint", limit: 100, nameOf: func(entry any) string {
	return namedBy("key")(entry) + ":" + namedBy("effect")(entry)
}}

// Taint adds a taint to those that the node registers with. It replaces the class's of the same key and effect.
func (n *Node) Taint(key, value, effect string) {
	e := n.editor
	for _, run := range e.kubeadmRuns() {
		at := run.child("nodeRegistration", "taints")
		// kubeadm taints a control plane node only while there is no list. A class's list, even an empty one, is a choice.
		const controlPlaneKey = "node-role.kubernetes.io/control-plane"
		if e.template.Kind == KubeadmControlPlane && read[[]any](e.doc, at) == nil {
			e.declareEntry(n.origin, at, taints, object{"key": controlPlaneKey, "effect": "NoSchedule"})
		}
		e.declareEntry(n.origin, at, taints, withoutEmpty(object{"key": key, "value": value, "effect": effect}))
	}
}

const (
	ownPatchDirectory  = "/etc/capivara/kubeadm-patches"
	kubeletPatchTarget = "kubeletconfiguration"
	// kubeadm applies patches in the order of their names, and ours comes last.
	kubeletPatchName = kubeletPatchTarget + "zz-capivara+strategic.json"
)

// KubeletPatch has kubeadm apply a strategic merge patch to the kubelet's configuration, on init and on join. content
// makes it from those of the class's patches, in the same folder, that can be read here.
func (n *Node) KubeletPatch(content func(classPatches []string) string) {
	e := n.editor
	for _, run := range e.kubeadmRuns() {
		at := run.child("patches", "directory")
		directory := cmp.Or(read[string](e.doc, at), ownPatchDirectory)
		e.declareField(n.origin, at, directory)

		var classPatches []string
		for _, entry := range n.classFiles() {
			folder, name := path.Split(text(entry, "path"))
			if path.Clean(folder) == path.Clean(directory) && strings.HasPrefix(name, kubeletPatchTarget) && name != kubeletPatchName {
				if file, err := n.decode(entry); err == nil {
					classPatches = append(classPatches, file.Content)
				}
			}
		}
		n.File(File{Path: path.Join(directory, kubeletPatchName), Permissions: "0600", Content: content(classPatches)})
	}
}
