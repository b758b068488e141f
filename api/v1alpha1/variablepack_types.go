package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// VariablePackKind is the kind of a VariablePack.
const VariablePackKind = "VariablePack"

// The Ready condition of a VariablePack, and its reasons.
const (
	// ReadyCondition says whether a class could use the pack with the CRDs that are installed.
	ReadyCondition = "Ready"

	// ValidReason means that nothing is wrong with the pack.
	ValidReason = "Valid"
	// InvalidReason means that the message lists what is wrong with the pack.
	InvalidReason = "Invalid"
	// CRDsUnreadableReason means that the pack could not be checked, because Capivara cannot read the CRDs.
	CRDsUnreadableReason = "CRDsUnreadable"
)

// The InUse condition of a VariablePack, and its reasons.
const (
	// InUseCondition says which ClusterClasses and ExtensionConfigs use the pack.
	InUseCondition = "InUse"

	// UsedReason means that the message lists the users.
	UsedReason = "Used"
	// DeletionBlockedReason means that the pack is being deleted, and waits for the users in the message.
	DeletionBlockedReason = "DeletionBlocked"
	// NotUsedReason means that nothing uses the pack.
	NotUsedReason = "NotUsed"
)

// InUseFinalizer is on a VariablePack or a SettingsRevision while it is used.
const InUseFinalizer = "capivara.dev/in-use"

// VariablePack declares variables for ClusterClasses by naming the fields that they set. The variables' schemas come
// from the CRDs of the templates. A class uses a pack by naming it in Capivara's setting `packs`.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=cluster-api
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move="
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Variables",type=integer,JSONPath=`.status.variables`
// +kubebuilder:printcolumn:name="Classes",type=integer,JSONPath=`.status.classes`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type VariablePack struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec cannot be changed. If one replica of Capivara had seen an edit and the other had not, machines would roll
	// back and forth. Give a new version a new name.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec of a VariablePack cannot be changed; create a pack with a new name, and name that in the class"
	Spec VariablePackSpec `json:"spec"`

	// status is written by Capivara's controller.
	// +optional
	Status VariablePackStatus `json:"status,omitempty,omitzero"`
}

// VariablePackSpec is the content of a pack.
type VariablePackSpec struct {
	// targets give short names to the templates that variables set fields in.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Targets []Target `json:"targets,omitempty"`

	// variables are applied in order. Where two set one field, the hook fails, unless the later one is meant to take the
	// place of the earlier, as a Cluster's value takes that of a default.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Variables []Variable `json:"variables,omitempty"`

	// patches are written like a ClusterClass's inline patches. They run before the variables are applied.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Patches []clusterv1.ClusterClassPatch `json:"patches,omitempty"`

	// values give values to variables, built in or from any pack. They are merged in order with what the class and each
	// Cluster set, and are never written into a Cluster.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	Values []ValuesEntry `json:"values,omitempty"`
}

// ValuesEntry gives values to some or all Clusters of the classes that use the pack.
type ValuesEntry struct {
	// name identifies the entry in messages. It is made of letters, digits, hyphens and underscores.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// clusterSelector selects Clusters by their labels. Defaults to all Clusters.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// enforce refuses a Cluster or an override that contradicts one of the entry's fields. They may still add others.
	// Without it, the Cluster's own fields win.
	// +optional
	Enforce bool `json:"enforce,omitempty"`

	// set has values by the names of their variables, without the class's prefix.
	// +optional
	// +kubebuilder:validation:MaxProperties=128
	Set map[string]apiextensionsv1.JSON `json:"set,omitempty"`

	// compute has CEL expressions by the paths of the fields that get their results. A path is a variable's name, then
	// keys with dots between them, and ["a.b/c"] for a key with dots. An expression can read self, vars, builtin and version.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	Compute map[string]Expression `json:"compute,omitempty"`
}

// Expression is CEL.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=4096
type Expression string

// Target selects templates of a class.
type Target struct {
	// name starts the paths in a variable's sets. It is made of letters, digits, hyphens and underscores.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// apiVersion is the group and version in which the class names the template.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`

	// kind is the kind of the template, such as OpenStackMachineTemplate.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// role selects only the templates of the control plane, or only those of the workers. Defaults to all templates of the kind.
	// +optional
	Role TargetRole `json:"role,omitempty"`

	// classes selects only the workers of these MachineDeployment or MachinePool classes. A * at the start or the end
	// of a name matches anything.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	Classes []string `json:"classes,omitempty"`
}

// TargetRole is the control plane or the workers.
//
// +kubebuilder:validation:Enum=ControlPlane;Workers
type TargetRole string

// The roles of a target.
const (
	RoleControlPlane TargetRole = "ControlPlane"
	RoleWorkers      TargetRole = "Workers"
)

// Variable declares a variable, or one field of an object variable.
type Variable struct {
	// name is the variable's name on a Cluster. With dots, as in network.tags, it is a field of an object variable.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=200
	Name string `json:"name"`

	// description replaces the description from the CRD.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Description string `json:"description,omitempty"`

	// sets are the fields that the value replaces. A path is a target's name, then fields below the template's
	// spec.template.spec. [0] is an item of a list, and ["a.b/c"] is a key with dots. The schema comes from the first path.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=512
	Sets []string `json:"sets,omitempty"`

	// fields makes the variable an object with one optional entry for each of these fields below the path. Each entry
	// that a Cluster gives replaces only its own field. ["*"] offers all fields.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=512
	Fields []string `json:"fields,omitempty"`

	// append adds the value's items after those of the template's list, and leaves out the items that the template has already.
	// +optional
	Append bool `json:"append,omitempty"`

	// required makes every Cluster set the variable.
	// +optional
	Required bool `json:"required,omitempty"`

	// default is written by Cluster API into each Cluster that does not set the variable, and stays there.
	// +optional
	Default *apiextensionsv1.JSON `json:"default,omitempty"`

	// schema is laid over the schema from the CRD, and has the keywords of a ClusterClass variable's openAPIV3Schema.
	// If it has a type, or the variable has no sets, it is the whole schema.
	// +optional
	Schema *apiextensionsv1.JSON `json:"schema,omitempty"`

	// when is a CEL expression. The variable is applied only to the templates for which it is true. It can read self,
	// vars, builtin and version.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	When string `json:"when,omitempty"`

	// value is a CEL expression whose result is written in place of the variable's value. It can read the same as when.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Value string `json:"value,omitempty"`
}

// VariablePackStatus is what Capivara has observed of a pack.
type VariablePackStatus struct {
	// conditions has the conditions Ready and InUse.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// variables is the number of variables that the pack offers.
	// +optional
	Variables *int32 `json:"variables,omitempty"`

	// classes is the number of ClusterClasses that use the pack.
	// +optional
	Classes *int32 `json:"classes,omitempty"`
}

// VariablePackList is a list of VariablePacks.
//
// +kubebuilder:object:root=true
type VariablePackList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []VariablePack `json:"items"`
}
