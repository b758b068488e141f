package kubeadm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/values"
)

// Component is a program that takes flags.
type Component string

// The components. All but the kubelet belong to the control plane.
const (
	Kubelet           Component = "the kubelet"
	APIServer         Component = "the API server"
	ControllerManager Component = "the controller manager"
	Scheduler         Component = "the scheduler"
	Etcd              Component = "etcd"
)

var components = []Component{Kubelet, APIServer, ControllerManager, Scheduler, Etcd}

type declaredArgument struct {
	origin    values.Origin
	component Component
	name      string
	// value computes the flag's value from the class's value, which is empty if the class does not set the flag.
	value func(class string) string
	// merges is true if value takes the class's value into account, and false if it replaces that.
	merges bool
}

type argumentRefusal struct {
	origin    values.Origin
	component Component
	matches   func(name, value string) bool
	reason    string
}

// KubeletArgument declares a flag of the kubelet. It replaces the class's flag of the same name.
func (n *Node) KubeletArgument(name, value string) {
	n.checkKubeletText(value)
	n.declareArgument(Kubelet, name, value)
}

// SoleKubeletArgument is like [Node.KubeletArgument], but refuses to replace another value of the class. The remedy
// continues "cannot be used with the kubelet's --flag from the class, ...".
func (n *Node) SoleKubeletArgument(name, value, remedy string) {
	n.mergeArgument(Kubelet, name, func(class string) string {
		if class != "" && class != value {
			n.Refuse("cannot be used with the kubelet's --%s from the class, %s", name, remedy)
		}
		return value
	})
}

func (n *Node) checkKubeletText(value string) {
	n.checkKubeadmText(value)
	if strings.ContainsAny(value, " \t\"'\\") {
		n.Refuse("holds a space, a quote or a backslash, which systemd would not pass to the kubelet whole; write it without them")
	}
}

// Argument declares a flag of a control plane component. It replaces the class's flag of the same name.
func (c *ControlPlane) Argument(component Component, name, value string) {
	c.checkPodText(value)
	if component != Etcd || c.requireLocalEtcd() {
		c.declareArgument(component, name, value)
	}
}

// MergedAPIServerArgument is like Argument, for a value that the variable has merged with [ControlPlane.ClassArgument].
func (c *ControlPlane) MergedAPIServerArgument(name, value string) {
	c.checkPodText(value)
	c.mergeArgument(APIServer, name, func(string) string { return value })
}

func (n *Node) declareArgument(component Component, name, value string) {
	n.editor.arguments = append(n.editor.arguments, declaredArgument{n.origin, component, name, func(string) string { return value }, false})
}

func (n *Node) mergeArgument(component Component, name string, value func(class string) string) {
	n.editor.arguments = append(n.editor.arguments, declaredArgument{n.origin, component, name, value, true})
}

// RefuseArguments reports every matching flag, whether the class or another variable sets it. The reason continues
// "cannot be used with the kubelet's --max-pods from the class, ...".
func (n *Node) RefuseArguments(component Component, matches func(name, value string) bool, reason string) {
	n.editor.refusals = append(n.editor.refusals, argumentRefusal{n.origin, component, matches, reason})
}

// Named matches flags by name, for RefuseArguments.
func Named(name string) func(name, value string) bool {
	return func(candidate, _ string) bool { return candidate == name }
}

// ClassArgument returns the value that the class gives a flag, or "".
func (c *ControlPlane) ClassArgument(component Component, name string) string {
	return c.editor.classArguments(c.editor.argumentLists(component)[0])[name]
}

func (e *Editor) argumentLists(component Component) []fieldpath.Path {
	cluster := e.kubeadm.Child("clusterConfiguration")
	switch component {
	case APIServer:
		return []fieldpath.Path{cluster.Child("apiServer", "extraArgs")}
	case ControllerManager:
		return []fieldpath.Path{cluster.Child("controllerManager", "extraArgs")}
	case Scheduler:
		return []fieldpath.Path{cluster.Child("scheduler", "extraArgs")}
	case Etcd:
		return []fieldpath.Path{cluster.Child("etcd", "local", "extraArgs")}
	default:
		var lists []fieldpath.Path
		for _, run := range e.kubeadmRuns() {
			lists = append(lists, run.Child("nodeRegistration", "kubeletExtraArgs"))
		}
		return lists
	}
}

// classArguments reads extraArgs, which are a map in v1beta1 and a list in v1beta2.
func (e *Editor) classArguments(at fieldpath.Path) map[string]string {
	arguments := map[string]string{}
	if e.isV1Beta1() {
		for name, value := range document.Read[object](e.doc, at) {
			arguments[name] = document.As[string](e.doc, value, at)
		}
		return arguments
	}
	for _, entry := range document.ReadList[object](e.doc, at) {
		arguments[text(entry, "name")] = text(entry, "value")
	}
	return arguments
}

func (e *Editor) mergeArguments() {
	// Variables declare flags from maps, and a message must not depend on that order.
	slices.SortStableFunc(e.arguments, func(a, b declaredArgument) int {
		return cmp.Or(cmp.Compare(a.origin.Variable, b.origin.Variable), cmp.Compare(a.name, b.name))
	})
	for _, component := range components {
		if slices.ContainsFunc(e.arguments, func(a declaredArgument) bool { return a.component == component }) ||
			slices.ContainsFunc(e.refusals, func(r argumentRefusal) bool { return r.component == component }) {
			for _, at := range e.argumentLists(component) {
				e.mergeArgumentList(component, at)
			}
		}
	}
}

func (e *Editor) mergeArgumentList(component Component, at fieldpath.Path) {
	class := e.classArguments(at)
	ours := map[string]string{}
	declared := map[string]declaredArgument{}
	var last values.Origin
	for _, argument := range e.arguments {
		if argument.component != component {
			continue
		}
		value := argument.value(class[argument.name])
		if other, taken := ours[argument.name]; taken && other != value {
			e.conflict(declared[argument.name].origin, argument.origin, string(component)+"'s --"+argument.name)
			continue
		}
		e.Node(argument.origin).checkLength(value, 1024)
		ours[argument.name] = value
		declared[argument.name] = argument
		last = argument.origin
		e.Node(argument.origin).checkReplacedFlag(component, argument, value, class)
	}

	merged := maps.Clone(class)
	maps.Copy(merged, ours)
	e.applyRefusals(component, merged, class, declared)
	if len(ours) > 0 {
		e.checkCount(last, "argument", len(merged), 100)
		e.writeArguments(at, ours)
	}
}

func (e *Editor) applyRefusals(component Component, arguments, class map[string]string, declared map[string]declaredArgument) {
	for _, refusal := range e.refusals {
		for name, value := range arguments {
			if refusal.component != component || !refusal.matches(name, value) {
				continue
			}
			source := "the class"
			ours, isDeclared := declared[name]
			keptFromClass := ours.merges && class[name] != "" && refusal.matches(name, class[name])
			if isDeclared && !keptFromClass {
				source = ours.origin.String()
			}
			e.Node(refusal.origin).Refuse("cannot be used with %s's --%s from %s, %s; remove one of them", component, name, source, refusal.reason)
		}
	}
}

func (e *Editor) writeArguments(at fieldpath.Path, arguments map[string]string) {
	if e.isV1Beta1() {
		for name, value := range arguments {
			e.doc.Set(at.Child(name), value)
		}
		return
	}
	list := document.ReadList[object](e.doc, at)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		entry := object{"name": name, "value": arguments[name]}
		if i := slices.IndexFunc(list, func(other object) bool { return text(other, "name") == name }); i >= 0 {
			list[i] = entry
			continue
		}
		// Conversion from v1beta1 sorts by name. Any other place would roll machines when a class migrates.
		i := slices.IndexFunc(list, func(other object) bool { return text(other, "name") > name })
		if i < 0 {
			i = len(list)
		}
		list = slices.Insert(list, i, entry)
	}
	e.doc.Set(at, jsonList(list))
}
