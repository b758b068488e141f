package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// RolloutPolicyKind is the kind of a RolloutPolicy.
const RolloutPolicyKind = "RolloutPolicy"

// The Halted condition of a RolloutPolicy, and its reasons. A policy also has the condition Ready, with the reason Valid or Invalid.
const (
	// HaltedCondition says whether a failure has stopped the rollout.
	HaltedCondition = "Halted"

	// ClusterFailedReason means that the message names the Cluster and the cause.
	ClusterFailedReason = "ClusterFailed"
	// NotHaltedReason means that nothing has failed.
	NotHaltedReason = "NotHalted"
)

// The condition of a Cluster whose class names a RolloutPolicy, and its reasons.
const (
	// UpToDateCondition says whether the Cluster has the present settings and packs of its class.
	UpToDateCondition = "CapivaraUpToDate"

	// UpToDateReason means that it has.
	UpToDateReason = "UpToDate"
	// WaitingReason means that the message says what the Cluster waits for.
	WaitingReason = "Waiting"
	// RollingOutReason means that the Cluster is taking a change.
	RollingOutReason = "RollingOut"
	// FailedReason means that the Cluster could not take a change, and the message says why.
	FailedReason = "Failed"
)

// The annotations with which an operator steers a rollout. `capivara rollout` writes them, and the controller removes them.
const (
	// ApprovalAnnotationPrefix and the name of a wave make an annotation of a RolloutPolicy. Its value has the
	// [ClassRevision.Approval] of each class whose settings may enter the wave, with commas between them.
	ApprovalAnnotationPrefix = "approval.capivara.dev/"
	// RetryAnnotation on a RolloutPolicy lifts its halt, whatever its value.
	RetryAnnotation = "capivara.dev/retry"
	// AdmitAnnotation on a Cluster has a SettingsRevision. If that is the present one of its class, the Cluster takes it now.
	AdmitAnnotation = "capivara.dev/admit"
)

// LastWave is the name of the wave of the Clusters that no wave of a policy selects.
const LastWave = "others"

// RolloutPolicy makes a change of Capivara's settings or packs reach Clusters in waves. A ClusterClass or an
// ExtensionConfig names it in the setting `rolloutPolicy`. Classes that name the same policy share its waves and limits.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=cluster-api
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move="
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Halted",type=string,JSONPath=`.status.conditions[?(@.type=="Halted")].status`
// +kubebuilder:printcolumn:name="Clusters",type=integer,JSONPath=`.status.clusters`
// +kubebuilder:printcolumn:name="Up-to-date",type=integer,JSONPath=`.status.upToDate`
// +kubebuilder:printcolumn:name="Rolling out",type=integer,JSONPath=`.status.rollingOut`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Halted")].message`
type RolloutPolicy struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec can be edited at any time. An edit rolls nothing, and applies to the work that has not started.
	// +optional
	Spec RolloutPolicySpec `json:"spec,omitempty,omitzero"`

	// status is written by Capivara's controller.
	// +optional
	Status RolloutPolicyStatus `json:"status,omitempty,omitzero"`
}

// The CRD has no defaults, because Argo CD reports a default inside a list as drift.

// RolloutPolicySpec says in which order, how fast and when Clusters take a change.
type RolloutPolicySpec struct {
	// waves take a change in this order. A Cluster is in the first wave that selects it. All other Clusters form a last
	// wave named others, and go one at a time.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=24
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.name == b.name))",message="each wave needs a name of its own"
	Waves []Wave `json:"waves,omitempty"`

	// maxConcurrentPools is how many pools of one Cluster take the change at a time, after its control plane. Defaults to 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxConcurrentPools int32 `json:"maxConcurrentPools,omitempty"`

	// deadline is how long a control plane or a pool may take. When it passes, the rollout halts. Defaults to 2h.
	// +optional
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 2h"
	Deadline Duration `json:"deadline,omitempty"`

	// paused keeps all new work from starting. A control plane or a pool that has started goes on.
	// +optional
	Paused bool `json:"paused,omitempty"`
}

// Duration is a length of time in hours, minutes and seconds, such as 1h30m.
//
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]+)?(h|m|s))+)$`
type Duration string

// Approval says whether a person must let a change into a wave.
//
// +kubebuilder:validation:Enum=Automatic;Manual
type Approval string

// The kinds of approval.
const (
	AutomaticApproval Approval = "Automatic"
	ManualApproval    Approval = "Manual"
)

// Wave is a group of Clusters that takes a change after the waves before it.
type Wave struct {
	// name identifies the wave in messages and approvals.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self != 'others'",message="others is the name of the last wave, which has the Clusters that no wave selects; choose another name"
	Name string `json:"name"`

	// clusterSelector selects Clusters by their labels. Defaults to all Clusters that no earlier wave selects.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// maxConcurrent is how many Clusters take the change at a time: a number, or a percentage of the wave, which is
	// rounded down but not to 0. Defaults to 1.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(100|[1-9][0-9]?)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || self >= 1 && self <= 100000",message="must be a number from 1 to 100000, or a percentage from 1% to 100%"
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// soak is how long the Clusters that have rolled must stay healthy before the next wave starts. Defaults to 0s.
	// +optional
	Soak Duration `json:"soak,omitempty"`

	// approval is Manual if each change must wait for `capivara rollout approve`. Defaults to Automatic.
	// +optional
	Approval Approval `json:"approval,omitempty"`

	// windows are the times in which a control plane or a pool may start to take the change. Defaults to always.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Windows []Window `json:"windows,omitempty"`
}

// Window is a recurring period.
type Window struct {
	// schedule says when the window opens, in the five fields of cron.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule"`

	// duration is how long it stays open.
	// +required
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 6h"
	Duration Duration `json:"duration"`

	// timeZone is that of the schedule, such as Europe/Berlin. Defaults to UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
}

// RolloutPolicyStatus says how far the present change has come.
type RolloutPolicyStatus struct {
	// conditions has the conditions Ready and Halted.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation of the policy that this status is for.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// classes are the ClusterClasses that name the policy, each with the settings that its Clusters should get.
	// +optional
	// +listType=atomic
	Classes []ClassRevision `json:"classes,omitempty"`

	// changeTime is when the settings of one of the classes last changed.
	// +optional
	ChangeTime metav1.Time `json:"changeTime,omitempty,omitzero"`

	// reachedWave is the last wave in which a Cluster has had its turn since then. The waves before it hold up no others.
	// +optional
	ReachedWave string `json:"reachedWave,omitempty"`

	// The counts are the sums over all waves.
	ClusterCounts `json:",inline"`

	// waves has the progress of each wave, in order.
	// +optional
	// +listType=atomic
	Waves []WaveStatus `json:"waves,omitempty"`
}

// ClassRevision names the present settings of a ClusterClass.
type ClassRevision struct {
	// class is the namespace and the name of the ClusterClass, with a slash between them.
	// +required
	Class string `json:"class"`

	// revision is the name of a SettingsRevision.
	// +required
	Revision string `json:"revision"`
}

// Approval returns the text that approves these settings of this class.
func (c ClassRevision) Approval() string { return c.Class + "=" + c.Revision }

// ClusterCounts counts Clusters. Each is in clusters, and in one of the other counts.
type ClusterCounts struct {
	// clusters is the number of all Clusters.
	// +optional
	Clusters int32 `json:"clusters"`

	// upToDate is the number of Clusters that have the present settings.
	// +optional
	UpToDate int32 `json:"upToDate"`

	// rollingOut is the number of Clusters that are taking a change.
	// +optional
	RollingOut int32 `json:"rollingOut"`

	// waiting is the number of Clusters that wait for their turn.
	// +optional
	Waiting int32 `json:"waiting"`

	// failed is the number of Clusters that could not take a change.
	// +optional
	Failed int32 `json:"failed"`

	// leftOut is the number of Clusters that cannot take the change now, because they are paused or not healthy.
	// +optional
	LeftOut int32 `json:"leftOut"`
}

// WaveStatus is the progress of one wave.
type WaveStatus struct {
	// name is the name of the wave.
	// +required
	Name string `json:"name"`

	ClusterCounts `json:",inline"`

	// waitingFor says what keeps the wave's Clusters from starting, other than maxConcurrent.
	// +optional
	WaitingFor string `json:"waitingFor,omitempty"`

	// soakEndTime is when the soak ends, if the Clusters stay healthy. It is set only during the soak.
	// +optional
	SoakEndTime metav1.Time `json:"soakEndTime,omitempty,omitzero"`

	// started has the namespace and the name of each Cluster whose turn it is.
	// +optional
	// +listType=atomic
	Started []string `json:"started,omitempty"`
}

// RolloutPolicyList is a list of RolloutPolicies.
//
// +kubebuilder:object:root=true
type RolloutPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RolloutPolicy `json:"items"`
}
