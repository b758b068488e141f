package cluster

import (
	"regexp"

	"capivara.dev/capivara/variables/internal/shared"
)

// Kubeconfig puts labels and annotations on the Cluster's kubeconfig Secret. That Secret is the admin credential of the
// workload cluster. If a label or annotation makes a tool copy it, whoever can read the copy is an admin too.
// +capivara:variable
type Kubeconfig struct {
	// metadata holds the labels and annotations to set. They take precedence over those that fromCluster copies.
	Metadata Metadata `json:"metadata,omitempty,omitzero"`

	// fromCluster selects labels and annotations to copy from the Cluster itself. It never copies the keys of Cluster API,
	// clusterctl or Capivara, or kubectl's last-applied annotation.
	FromCluster FromCluster `json:"fromCluster,omitempty,omitzero"`
}

// CEL visits a map's keys in random order. So that a message is the same on every call, it names a key only if there is one to name.

// Metadata is a set of labels and annotations.
type Metadata struct {
	// labels are the labels to set. Their keys must not belong to Cluster API, clusterctl or Capivara.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !format.qualifiedName().validate(k).hasValue())`,message="keys must be valid label keys",messageExpression=`self.exists_one(k, format.qualifiedName().validate(k).hasValue()) ? '%s is not a valid label key'.format([self.filter(k, format.qualifiedName().validate(k).hasValue())[0]]) : ''`
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !k.matches('^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'))`,message="keys must not belong to Cluster API, clusterctl or Capivara",messageExpression=`self.exists_one(k, k.matches('^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)')) ? '%s belongs to Cluster API, clusterctl or Capivara: choose another key'.format([self.filter(k, k.matches('^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'))[0]]) : ''`
	Labels map[string]LabelValue `json:"labels,omitempty" capivara:"metadataKeys"`

	// annotations are the annotations to set. Their keys must not belong to Cluster API, clusterctl or Capivara, or be
	// kubectl's last-applied annotation.
	// +kubebuilder:validation:MaxProperties=50
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())`,message="keys must be valid annotation keys",messageExpression=`self.exists_one(k, format.qualifiedName().validate(k.lowerAscii()).hasValue()) ? '%s is not a valid annotation key'.format([self.filter(k, format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]]) : ''`
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !k.matches('(?i)^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'))`,message="keys must not belong to Cluster API, clusterctl or Capivara",messageExpression=`self.exists_one(k, k.matches('(?i)^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)')) ? '%s belongs to Cluster API, clusterctl or Capivara: choose another key'.format([self.filter(k, k.matches('(?i)^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'))[0]]) : ''`
	// +kubebuilder:validation:XValidation:rule=`!('kubectl.kubernetes.io/last-applied-configuration' in self)`,message="kubectl.kubernetes.io/last-applied-configuration belongs to kubectl"
	Annotations map[string]AnnotationValue `json:"annotations,omitempty" capivara:"metadataKeys"`
}

// LabelValue is the value of a label.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:XValidation:rule=`self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')`,message="must be a label value; use letters, digits, hyphens, underscores and dots, and start and end with a letter or digit"
type LabelValue string

// AnnotationValue is the value of an annotation.
//
// +kubebuilder:validation:MaxLength=4096
type AnnotationValue string

// FromCluster selects keys of a Cluster's own metadata.
type FromCluster struct {
	// labels are the keys of the labels to copy. End one with `*` to copy all keys with that prefix.
	// +kubebuilder:validation:MaxItems=64
	Labels []KeyPattern `json:"labels,omitempty" capivara:"metadataKeys"`

	// annotations are the keys of the annotations to copy. End one with `*` to copy all keys with that prefix.
	// +kubebuilder:validation:MaxItems=64
	Annotations []KeyPattern `json:"annotations,omitempty" capivara:"metadataKeys"`
}

// KeyPattern is a key, or the start of one followed by `*`. No pattern matches the keys
// of Cluster API, clusterctl or Capivara, or kubectl's last-applied annotation.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=317
// +kubebuilder:validation:XValidation:rule=`self.matches('^(([A-Za-z0-9][-A-Za-z0-9.]*/)?([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]*)?[*]))$')`,message="must be a label or annotation key such as example.com/team, or the start of one followed by *; remove spaces and any other *"
// +kubebuilder:validation:XValidation:rule=`!self.matches('(?i)^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)') && self != 'kubectl.kubernetes.io/last-applied-configuration'`,message="must not be a key of Cluster API, clusterctl or Capivara, or kubectl's last-applied annotation"
type KeyPattern string

// reservedKey matches the keys that the rules above refuse. The rules cannot see the keys that a wildcard selects.
var reservedKey = regexp.MustCompile(`(?i)^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)|^kubectl[.]kubernetes[.]io/last-applied-configuration$`)

// IsEmpty reports whether k, which may be nil, asks for nothing. A Cluster opts out of its class's value in that way.
func (k *Kubeconfig) IsEmpty() bool {
	return k == nil || len(k.Metadata.Labels)+len(k.Metadata.Annotations)+len(k.FromCluster.Labels)+len(k.FromCluster.Annotations) == 0
}

// NeedsController reports whether the value asks a controller for anything, and in which field.
func (k *Kubeconfig) NeedsController() (field string, needed bool) { return "", !k.IsEmpty() }

// Labels returns the labels that k asks for, given the Cluster's own.
func (k Kubeconfig) Labels(clusterMetadata map[string]string) map[string]string {
	return mergeMetadata(k.Metadata.Labels, k.FromCluster.Labels, clusterMetadata)
}

// Annotations returns the annotations that k asks for, given the Cluster's own.
func (k Kubeconfig) Annotations(clusterMetadata map[string]string) map[string]string {
	return mergeMetadata(k.Metadata.Annotations, k.FromCluster.Annotations, clusterMetadata)
}

func mergeMetadata[V ~string](declared map[string]V, patterns []KeyPattern, clusterMetadata map[string]string) map[string]string {
	result := map[string]string{}
	for key, text := range clusterMetadata {
		if shared.MatchesAny(patterns, key) && !reservedKey.MatchString(key) {
			result[key] = text
		}
	}
	for key, text := range declared {
		result[key] = string(text)
	}
	return result
}

// Bypasses has only the keys that are copied, because a key that is set wins over them.
func (Kubeconfig) Bypasses() shared.Bypasses {
	return shared.Bypasses{
		"metadata.labels":         nil,
		"metadata.annotations":    nil,
		"fromCluster.labels":      shared.ByWhen(hidesCopiedKey, "kubeconfig.metadata.labels"),
		"fromCluster.annotations": shared.ByWhen(hidesCopiedKey, "kubeconfig.metadata.annotations"),
	}
}
