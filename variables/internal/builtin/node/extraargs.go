package node

import (
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// ExtraArgs passes command-line flags to Kubernetes' components. Write each flag's name without the leading dashes, and its
// value as a string on one line. A flag replaces the class's flag of the same name, and is refused if another variable sets
// it. Workers use only `kubelet`, so an override on a pool may contain nothing else.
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
}

func (e ExtraArgs) controlPlane() []componentFlags {
	return []componentFlags{
		{"apiServer", kubeadm.APIServer, e.APIServer},
		{"controllerManager", kubeadm.ControllerManager, e.ControllerManager},
		{"scheduler", kubeadm.Scheduler, e.Scheduler},
		{"etcd", kubeadm.Etcd, e.Etcd},
	}
}

// ControlPlaneFields returns the fields that are set and that apply only to a control plane.
func (e ExtraArgs) ControlPlaneFields() []string {
	var fields []string
	for _, c := range e.controlPlane() {
		if len(c.flags) > 0 {
			fields = append(fields, c.field)
		}
	}
	return fields
}

// Declare sets the flags.
func (e ExtraArgs) Declare(node *kubeadm.Node) {
	for name, setting := range e.Kubelet {
		node.At("kubelet[%s]", name).KubeletArgument(name, string(setting))
	}
	if controlPlane := node.ControlPlane(); controlPlane != nil {
		for _, c := range e.controlPlane() {
			for name, setting := range c.flags {
				controlPlane.At("%s[%s]", c.field, name).Argument(c.component, name, string(setting))
			}
		}
	}
}

// AboutExtraArgs holds the documentation that does not come from the schema.
var AboutExtraArgs = value.About{
	Rollout:  "Yes: the control plane for any change, and workers when `kubelet` changes. For a MachinePool, its provider decides.",
	Verified: "The flags are in the manifests and the kubelet flags that kubeadm 1.34 writes.",
	Example: `
apiServer: {event-ttl: 2h}
kubelet: {v: "2"}`,
}
