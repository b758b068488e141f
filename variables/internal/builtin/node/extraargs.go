package node

import (
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// ExtraArgs passes arguments to Kubernetes' components. One replaces the class's of the same name, and is refused
// where another variable sets it. Workers take only `kubelet`, and an override on a pool may hold nothing else.
//
// Capivara does not know which arguments a component has. With one that does not exist, the component does not start.
// +capivara:variable
type ExtraArgs struct {
	// apiServer are the arguments of kube-apiserver.
	APIServer Arguments `json:"apiServer,omitempty"`

	// controllerManager are the arguments of kube-controller-manager.
	ControllerManager Arguments `json:"controllerManager,omitempty"`

	// scheduler are the arguments of kube-scheduler.
	Scheduler Arguments `json:"scheduler,omitempty"`

	// etcd are the arguments of the etcd that kubeadm runs.
	Etcd Arguments `json:"etcd,omitempty"`

	// kubelet are the arguments of the kubelet.
	Kubelet Arguments `json:"kubelet,omitempty"`
}

// Arguments are values by the argument's name.
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[a-z0-9][-a-z0-9]{0,127}$'))`,message="keys must be argument names without the leading dashes, such as event-ttl"
type Arguments map[string]ArgumentValue

// ArgumentValue is one line of text, in quotes if it is a number or a boolean.
// +kubebuilder:validation:MaxLength=1024
// +kubebuilder:validation:Pattern=`^[^\x00-\x1f\x7f]*$`
type ArgumentValue string

type componentArguments struct {
	field     string
	component kubeadm.Component
	arguments Arguments
}

func (e ExtraArgs) controlPlane() []componentArguments {
	return []componentArguments{
		{"apiServer", kubeadm.APIServer, e.APIServer},
		{"controllerManager", kubeadm.ControllerManager, e.ControllerManager},
		{"scheduler", kubeadm.Scheduler, e.Scheduler},
		{"etcd", kubeadm.Etcd, e.Etcd},
	}
}

// ControlPlaneFields names what a pool cannot take.
func (e ExtraArgs) ControlPlaneFields() []string {
	var fields []string
	for _, c := range e.controlPlane() {
		if len(c.arguments) > 0 {
			fields = append(fields, c.field)
		}
	}
	return fields
}

// Declare passes the arguments on.
func (e ExtraArgs) Declare(node *kubeadm.Node) {
	for name, argument := range e.Kubelet {
		node.At("kubelet[%s]", name).KubeletArgument(name, string(argument))
	}
	if controlPlane := node.ControlPlane(); controlPlane != nil {
		for _, c := range e.controlPlane() {
			for name, argument := range c.arguments {
				controlPlane.At("%s[%s]", c.field, name).Argument(c.component, name, string(argument))
			}
		}
	}
}

// AboutExtraArgs completes the reference.
var AboutExtraArgs = value.About{
	Rollout:  "Yes: the control plane for any change, and workers when `kubelet` changes. For a MachinePool, its provider decides.",
	Verified: "The arguments are in the manifests and the kubelet flags that kubeadm 1.34 writes.",
	Example: `
apiServer: {event-ttl: 2h}
kubelet: {v: "2"}`,
}
