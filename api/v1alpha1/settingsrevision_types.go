package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SettingsRevisionKind is the kind of a SettingsRevision.
const SettingsRevisionKind = "SettingsRevision"

// SettingsRevision records what the settings of a ClusterClass were, so that a Cluster can keep them until its
// RolloutPolicy gives it newer ones. Capivara creates these objects, and deletes each when no Cluster has it any longer.
// The name is a digest of the spec.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=cluster-api
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move="
// +kubebuilder:printcolumn:name="Packs",type=string,JSONPath=`.spec.packs[*].name`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type SettingsRevision struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec cannot be changed.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec of a SettingsRevision cannot be changed; edit the settings of the ClusterClass or the ExtensionConfig"
	Spec SettingsRevisionSpec `json:"spec"`
}

// SettingsRevisionSpec is all that Capivara needs to give a Cluster the same patches again.
type SettingsRevisionSpec struct {
	// settings are those of the class, over those of the ExtensionConfig. The ones that take effect at once are left out.
	// +optional
	Settings map[string]string `json:"settings,omitempty"`

	// packs are the VariablePacks that the settings name.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Packs []PackDigest `json:"packs,omitempty"`

	// classVariables are the names of the variables that the class declared itself.
	// +optional
	// +listType=atomic
	ClassVariables []string `json:"classVariables,omitempty"`
}

// PackDigest identifies the content of a VariablePack, whose name could be used again for another.
type PackDigest struct {
	// name is the name of the VariablePack.
	// +required
	Name string `json:"name"`

	// digest is that of its spec.
	// +required
	Digest string `json:"digest"`
}

// SettingsRevisionList is a list of SettingsRevisions.
//
// +kubebuilder:object:root=true
type SettingsRevisionList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SettingsRevision `json:"items"`
}
