package node

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// ExtraArgs passes command-line flags to Kubernetes' components. Write each flag's name without the leading dashes, and its
// value as a string on one line. A flag replaces the class's flag of the same name, and is refused if another variable sets
// it. Workers use only `kubelet` and `kubeletJinja`.
//
// Capivara does not know which flags a component has. If a flag does not exist, the component does not start.
// +capivara:variable
type ExtraArgs struct {
	// apiServer are the flags of kube-apiserver.
	APIServer Flags `json:"apiServer,omitempty"`

	// controllerManager are the flags of kube-controller-manager.
	ControllerManager Flags `json:"controllerManager,omitempty"`

	// scheduler are the flags of kube-scheduler.
	Scheduler Flags `json:"scheduler,omitempty"`

	// etcd are the flags of the etcd that kubeadm runs.
	Etcd Flags `json:"etcd,omitempty"`

	// kubelet are the flags of the kubelet.
	Kubelet Flags `json:"kubelet,omitempty"`

	// kubeletJinja are flags of the kubelet in which cloud-init replaces variables of its instance data, as in `provider-id:
	// "openstack:///{{ v1.instance_id }}"`. A tag holds one variable, which may have keys such as
	// `ds.meta_data["instance-id"]`, and the filter `lower` or `upper`. If the machine lacks the variable, cloud-init writes
	// `CI_MISSING_JINJA_VAR/` and its name; `cloud-init query --all` shows what it has. This is refused under Ignition. The
	// other components have no such field, because machines that join get those flags from the cluster.
	KubeletJinja Flags `json:"kubeletJinja,omitempty"`

	// mounts let a control plane pod see the files that its flags name, at the same path as on the node. The file can come
	// from the image, the class or `nodeSetup.files`. kubeadm has no such setting for etcd, and the kubelet needs none.
	Mounts Mounts `json:"mounts,omitempty"`
}

// Mounts holds the mounts of each component.
type Mounts struct {
	// apiServer are the mounts of kube-apiserver, such as `[{path: /etc/kubernetes/tracing.yaml}]`.
	// +kubebuilder:validation:MaxItems=16
	APIServer []Mount `json:"apiServer,omitempty"`

	// controllerManager are the mounts of kube-controller-manager.
	// +kubebuilder:validation:MaxItems=16
	ControllerManager []Mount `json:"controllerManager,omitempty"`

	// scheduler are the mounts of kube-scheduler.
	// +kubebuilder:validation:MaxItems=16
	Scheduler []Mount `json:"scheduler,omitempty"`
}

// Mount is a file, a folder or a socket of the node.
type Mount struct {
	// path is the absolute path, on the node and in the pod.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(/[.]?[-A-Za-z0-9_][-A-Za-z0-9_.]*)+$')`,message="must be an absolute path such as /etc/kubernetes/tracing.yaml; use letters, digits, dots, hyphens and underscores, and no trailing slash"
	Path string `json:"path" merge:"key"`

	// type is what the path is. The pod does not start until it exists, except with DirectoryOrCreate. Defaults to File.
	// +kubebuilder:validation:Enum=File;Directory;DirectoryOrCreate;Socket
	Type string `json:"type,omitempty"`

	// writable lets the component write there. Defaults to false.
	Writable bool `json:"writable,omitempty"`
}

// Flags holds the value of each flag, by its name.
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[a-z0-9][-a-z0-9]{0,127}$'))`,message="keys must be flag names without the leading dashes, such as event-ttl"
type Flags map[string]FlagValue

// FlagValue is one line of text, in quotes if it is a number or a boolean.
// +kubebuilder:validation:MaxLength=1024
// +kubebuilder:validation:XValidation:rule=`self.matches('^[^\x00-\x1f\x7f]*$')`,message="must be one line; remove line breaks, tabs and other control characters"
type FlagValue string

type componentFlags struct {
	field     string
	component kubeadm.Component
	flags     Flags
	mounts    []Mount
}

func (e ExtraArgs) controlPlane() []componentFlags {
	return []componentFlags{
		{"apiServer", kubeadm.APIServer, e.APIServer, e.Mounts.APIServer},
		{"controllerManager", kubeadm.ControllerManager, e.ControllerManager, e.Mounts.ControllerManager},
		{"scheduler", kubeadm.Scheduler, e.Scheduler, e.Mounts.Scheduler},
		{"etcd", kubeadm.Etcd, e.Etcd, nil},
	}
}

// ControlPlaneFields returns the fields that are set and that apply only to a control plane.
func (e ExtraArgs) ControlPlaneFields() []string {
	var fields []string
	for _, c := range e.controlPlane() {
		if len(c.flags) > 0 {
			fields = append(fields, c.field)
		}
		if len(c.mounts) > 0 {
			fields = append(fields, "mounts."+c.field)
		}
	}
	return fields
}

// Validate refuses a path that one component mounts twice.
func (e ExtraArgs) Validate() field.ErrorList {
	var errs field.ErrorList
	for _, c := range e.controlPlane() {
		errs = append(errs, shared.Duplicates(field.NewPath("mounts", c.field), c.mounts, "path", func(m Mount) string { return m.Path })...)
	}
	return errs
}

// Declare sets the flags, and mounts their files.
func (e ExtraArgs) Declare(node *kubeadm.Node) {
	for name, setting := range e.Kubelet {
		node.At("kubelet[%s]", name).KubeletArgument(name, string(setting))
	}
	for name, setting := range e.KubeletJinja {
		node.At("kubeletJinja[%s]", name).KubeletArgumentWithJinja(name, string(setting))
	}
	if controlPlane := node.ControlPlane(); controlPlane != nil {
		for _, c := range e.controlPlane() {
			for name, setting := range c.flags {
				flag := controlPlane.At("%s[%s]", c.field, name)
				flag.Argument(c.component, name, string(setting))
				flag.RequireMounted(c.component, string(setting), "add it to mounts."+c.field)
			}
			for i, mount := range c.mounts {
				controlPlane.At("mounts.%s[%d]", c.field, i).Mount(c.component, kubeadm.HostMount{Path: mount.Path, Type: cmp.Or(mount.Type, "File"), Writable: mount.Writable})
			}
		}
	}
}

// stopsPodCollection reads the controller manager's --controllers, where the collector has two names.
func stopsPodCollection(_, controllers shared.Field) bool {
	names := strings.Split(strings.ReplaceAll(controllers.Str, `"`, ""), ",")
	has := func(prefix string) bool {
		return slices.Contains(names, prefix+"podgc") || slices.Contains(names, prefix+"pod-garbage-collector-controller")
	}
	return has("-") || !has("") && !slices.Contains(names, "*")
}

// Bypasses has the flags that are known to undo others. Two values for one flag are refused in any case.
func (ExtraArgs) Bypasses() shared.Bypasses {
	admissionOff := slices.Concat(shared.By("admission.disable"), shared.ByFlags("apiServer", "admission-control", "disable-admission-plugins"))
	bypasses := shared.Bypasses{
		"apiServer": shared.ByWhen(func(enforced, given shared.Field) bool {
			return strings.HasPrefix(enforced.Key, "audit-") && strings.HasPrefix(given.Key, "audit-")
		}, "extraArgs.apiServer"),
		"apiServer.authorization-mode":                  shared.ByFlags("apiServer", "authorization-config"),
		"apiServer.admission-control-config-file":       admissionOff,
		"apiServer.enable-admission-plugins":            admissionOff,
		"controllerManager":                             nil,
		"controllerManager.terminated-pod-gc-threshold": shared.ByWhen(stopsPodCollection, "extraArgs.controllerManager.controllers"),
		// These two ignore flags if they are given a file.
		"scheduler":                shared.ByFlags("scheduler", "config"),
		"etcd":                     shared.ByFlags("etcd", "config-file"),
		"kubelet":                  nil,
		"kubeletJinja":             nil,
		"mounts.apiServer":         nil,
		"mounts.controllerManager": nil,
		"mounts.scheduler":         nil,
	}
	// What undoes a field of the kubelet undoes its flag too.
	for field, by := range kubeletBypasses() {
		if flag := flagOf(field); flag != "" {
			bypasses["kubelet."+flag] = append(bypasses["kubelet."+flag], by...)
			bypasses["kubeletJinja."+flag] = bypasses["kubelet."+flag]
		}
	}
	return bypasses
}

// AboutExtraArgs holds the documentation that does not come from the schema.
var AboutExtraArgs = shared.About{
	Rollout: "Yes: the control plane for any change, and workers when `kubelet` or `kubeletJinja` changes. For a MachinePool, its provider decides.",
	Verified: "The flags and mounts are in the manifests and the kubelet flags that kubeadm 1.34 writes. On guests, cloud-init expands `provider-id`, " +
		"and the API server reads a mounted file.",
	Example: `
apiServer: {event-ttl: 2h}
kubelet: {v: "2"}`,
}
