package kubeadm

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/values"
)

// Node is one variable's view of a kubeadm template, of the control plane or of workers.
type Node struct {
	editor *Editor
	origin values.Origin
}

// Node returns the view on which a variable declares what it wants.
func (e *Editor) Node(origin values.Origin) *Node { return &Node{editor: e, origin: origin} }

// At returns a view whose messages name a field of the variable, such as "files[2]".
func (n *Node) At(format string, args ...any) *Node {
	return n.editor.Node(n.origin.At(fmt.Sprintf(format, args...)))
}

// Refuse reports that the value cannot work in this template. The message gives the remedy, and quotes no value that
// could be secret.
func (n *Node) Refuse(format string, args ...any) { n.editor.refuse(n.origin, format, args...) }

// WhenMerged calls check once the template has the files, flags and commands of all variables, as if they were the class's.
func (n *Node) WhenMerged(check func()) { n.editor.checks = append(n.editor.checks, check) }

// KubernetesAtLeast says whether the machines run version 1.minor or later, pre-releases included.
func (n *Node) KubernetesAtLeast(minor uint) bool {
	running, err := version.ParseGeneric(n.editor.in.KubernetesVersion)
	if err != nil {
		n.Refuse("depends on the machines' Kubernetes version, which the request does not give; set spec.topology.version")
		return true
	}
	return running.AtLeast(version.MajorMinor(1, minor))
}

// Warn reports something about a value that is applied all the same, because it can be right. The message is like that
// of [Node.Refuse].
func (n *Node) Warn(format string, args ...any) {
	n.editor.problems = append(n.editor.problems, values.Problem{Origin: n.origin, Detail: fmt.Sprintf(format, args...), Warning: true})
}

// UsesIgnition says whether Ignition sets up the machines, and not cloud-init.
func (n *Node) UsesIgnition() bool { return n.editor.usesIgnition() }

// RuntimeSockets returns the container runtime sockets that the class names.
func (n *Node) RuntimeSockets() []string {
	var sockets []string
	for _, run := range n.editor.kubeadmRuns() {
		if socket := document.Read[string](n.editor.doc, run.Child("nodeRegistration", "criSocket")); socket != "" {
			sockets = append(sockets, socket)
		}
	}
	return slices.Compact(sockets)
}

var ntpServers = listShape{noun: "time server", limit: 100, nameOf: namedByItself}

// NTPServers turns time synchronisation on, and adds servers to those of the class.
func (n *Node) NTPServers(servers []string) {
	e := n.editor
	for _, server := range servers {
		// Ignition puts servers into a file's text; cloud-init puts them into its YAML.
		if !e.usesIgnition() {
			server = yamlScalar(server)
		}
		e.declareEntry(n.origin, e.kubeadm.Child("ntp", "servers"), ntpServers, server)
	}
	e.declareField(n.origin, e.kubeadm.Child("ntp", "enabled"), true)
	if e.usesIgnition() {
		e.impliedFiles["/etc/ntp.conf"] = n.origin
	}
}
