package cluster

import (
	"maps"
	"regexp"
	"slices"

	"capivara.dev/capivara/variables/internal/shared"

	"k8s.io/utils/ptr"
)

// ArgoCD registers the Cluster with Argo CD, which then has the admin credential of the workload cluster.
// Capivara must run with `--argocd-namespace`. The cluster's name in Argo CD is `<namespace>.<name>`.
// +capivara:variable
type ArgoCD struct {
	// enabled says whether to register the Cluster. Defaults to true if another field is set, so `{}` registers nothing.
	Enabled *bool `json:"enabled,omitempty"`

	// project is the Argo CD project that the cluster is scoped to. That keeps no other project from deploying there. The
	// setting `argoCDProjects` limits it.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="must be the name of an AppProject; use lower-case letters, digits, hyphens and dots, and start and end each part with a letter or digit"
	Project string `json:"project,omitempty" capivara:"argoCDProject"`

	// labels are put on Argo CD's Secret, where ApplicationSets select by them. The setting `kubeconfigMetadataKeys` limits
	// their keys. The keys of Argo CD, Cluster API, clusterctl and Capivara are reserved, and so are
	// `app.kubernetes.io/instance` and `app.kubernetes.io/part-of`, which Argo CD reads.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !format.qualifiedName().validate(k).hasValue())`,message="keys must be valid label keys",messageExpression=`self.exists_one(k, format.qualifiedName().validate(k).hasValue()) ? '%s is not a valid label key'.format([self.filter(k, format.qualifiedName().validate(k).hasValue())[0]]) : ''`
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !k.matches('^([^/]*[.])?(argoproj[.]io|cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'))`,message="keys must not belong to Argo CD, Cluster API, clusterctl or Capivara"
	// +kubebuilder:validation:XValidation:rule=`!('app.kubernetes.io/instance' in self) && !('app.kubernetes.io/part-of' in self)`,message="keys must not be app.kubernetes.io/instance or app.kubernetes.io/part-of, which Argo CD reads"
	Labels map[string]LabelValue `json:"labels,omitempty" capivara:"metadataKeys"`

	// annotations are put on Argo CD's Secret, where the templates of ApplicationSets can read them. Their keys are
	// limited like those of labels.
	// +kubebuilder:validation:MaxProperties=50
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())`,message="keys must be valid annotation keys",messageExpression=`self.exists_one(k, format.qualifiedName().validate(k.lowerAscii()).hasValue()) ? '%s is not a valid annotation key'.format([self.filter(k, format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]]) : ''`
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !k.matches('(?i)^([^/]*[.])?(argoproj[.]io|cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'))`,message="keys must not belong to Argo CD, Cluster API, clusterctl or Capivara"
	// +kubebuilder:validation:XValidation:rule=`!('app.kubernetes.io/instance' in self) && !('app.kubernetes.io/part-of' in self)`,message="keys must not be app.kubernetes.io/instance or app.kubernetes.io/part-of, which Argo CD reads"
	// +kubebuilder:validation:XValidation:rule=`!('kubectl.kubernetes.io/last-applied-configuration' in self)`,message="kubectl.kubernetes.io/last-applied-configuration belongs to kubectl"
	Annotations map[string]AnnotationValue `json:"annotations,omitempty" capivara:"metadataKeys"`

	// fromCluster selects labels and annotations to copy from the Cluster itself. It never copies a reserved key. The
	// fields labels and annotations take precedence.
	// +kubebuilder:validation:XValidation:rule=`!has(self.labels) || self.labels.all(k, !k.matches('(?i)^([^/]*[.])?argoproj[.]io(/|$)|^app[.]kubernetes[.]io/(instance|part-of)$'))`,message="labels must not name a key of Argo CD, app.kubernetes.io/instance or app.kubernetes.io/part-of"
	// +kubebuilder:validation:XValidation:rule=`!has(self.annotations) || self.annotations.all(k, !k.matches('(?i)^([^/]*[.])?argoproj[.]io(/|$)|^app[.]kubernetes[.]io/(instance|part-of)$'))`,message="annotations must not name a key of Argo CD, app.kubernetes.io/instance or app.kubernetes.io/part-of"
	FromCluster FromCluster `json:"fromCluster,omitempty,omitzero"`
}

// argoCDKey matches the keys that mean something to Argo CD. A Cluster that Argo CD manages has some of them, and with
// a copy Argo CD could take the Secret for a part of that Application, and prune it.
var argoCDKey = regexp.MustCompile(`(?i)^([^/]*[.])?argoproj[.]io(/|$)|^app[.]kubernetes[.]io/(instance|part-of)$`)

// IsEnabled reports whether a, which may be nil, asks for the Cluster to be registered.
func (a *ArgoCD) IsEnabled() bool {
	return a != nil && ptr.Deref(a.Enabled,
		a.Project != "" || len(a.Labels)+len(a.Annotations)+len(a.FromCluster.Labels)+len(a.FromCluster.Annotations) > 0)
}

// NeedsController reports whether the value asks a controller for anything, and in which field.
func (a *ArgoCD) NeedsController() (field string, needed bool) { return "", a.IsEnabled() }

// SecretLabels returns the labels that a asks for, given those of the Cluster that it may copy.
func (a *ArgoCD) SecretLabels(clusterMetadata map[string]string) map[string]string {
	return mergeMetadata(a.Labels, a.FromCluster.Labels, withoutArgoCDKeys(clusterMetadata))
}

// SecretAnnotations returns the annotations that a asks for, given those of the Cluster that it may copy.
func (a *ArgoCD) SecretAnnotations(clusterMetadata map[string]string) map[string]string {
	return mergeMetadata(a.Annotations, a.FromCluster.Annotations, withoutArgoCDKeys(clusterMetadata))
}

func withoutArgoCDKeys(metadata map[string]string) map[string]string {
	kept := maps.Clone(metadata)
	maps.DeleteFunc(kept, func(key, _ string) bool { return argoCDKey.MatchString(key) })
	return kept
}

// Bypasses keeps a Cluster registered while anything about its registration is enforced.
func (ArgoCD) Bypasses() shared.Bypasses {
	disabled := shared.ByWhen(shared.Is("false"), "argoCD.enabled")
	return shared.Bypasses{
		"enabled":                 nil,
		"project":                 disabled,
		"labels":                  disabled,
		"annotations":             disabled,
		"fromCluster.labels":      slices.Concat(disabled, shared.ByWhen(hidesCopiedKey, "argoCD.labels")),
		"fromCluster.annotations": slices.Concat(disabled, shared.ByWhen(hidesCopiedKey, "argoCD.annotations")),
	}
}

func hidesCopiedKey(pattern, entry shared.Field) bool {
	return shared.MatchesAny([]string{pattern.Str}, entry.Key)
}
