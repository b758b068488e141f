package cluster

import (
	"cmp"
	"fmt"

	"capivara.dev/capivara/variables/internal/shared"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// WorkloadSecrets copies Secrets into the workload cluster and keeps the copies current.
// Capivara never writes to the sources, so Vault or External Secrets can keep rotating them.
//
// +capivara:variable
// +kubebuilder:validation:MaxItems=32
type WorkloadSecrets []WorkloadSecret

// NeedsController reports whether the value asks a controller for anything, and in which field.
func (w WorkloadSecrets) NeedsController() (name string, needed bool) { return "", len(w) > 0 }

// WorkloadSecret is one Secret to deliver.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.target) || !has(self.format) || self.format != 'Manifests'`,message="target must not be set with format Manifests, since each manifest names its own object"
type WorkloadSecret struct {
	// secretName is the source: a Secret in the Cluster's namespace with the label `capivara.dev/deliver: "true"`.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="must be the name of a Secret; use lower-case letters, digits, hyphens and dots, and start and end each part with a letter or digit"
	SecretName string `json:"secretName" capivara:"secretName"`

	// target is the Secret to write in the workload cluster. It cannot be set with the format Manifests. Defaults to the
	// source's name in kube-system.
	Target Target `json:"target,omitempty,omitzero" merge:"key"`

	// keys are the keys of the source to deliver. Defaults to all of them.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[-._a-zA-Z0-9]+$')`,message="must be a key of a Secret; use one or more letters, digits, hyphens, underscores and dots"
	Keys []string `json:"keys,omitempty"`

	// format is Secret to copy the source, or Manifests to apply the manifests that its values hold. Defaults to Secret.
	Format SecretFormat `json:"format,omitempty"`
}

// SecretFormat says what the values of a source are.
//
// +kubebuilder:validation:Enum=Secret;Manifests
type SecretFormat string

// The formats of a source.
const (
	FormatSecret    SecretFormat = "Secret"
	FormatManifests SecretFormat = "Manifests"
)

// Target names a Secret in the workload cluster.
type Target struct {
	// namespace is the Secret's namespace, which is created if it is missing. Defaults to kube-system.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')`,message="must be the name of a namespace; use lower-case letters, digits and hyphens, and start and end with a letter or digit"
	Namespace string `json:"namespace,omitempty"`

	// name is the Secret's name. An existing Secret with that name is overwritten.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="must be the name of a Secret; use lower-case letters, digits, hyphens and dots, and start and end each part with a letter or digit"
	Name string `json:"name,omitempty"`
}

func (t Target) withDefaults(name string) Target {
	return Target{Namespace: cmp.Or(t.Namespace, metav1.NamespaceSystem), Name: cmp.Or(t.Name, name)}
}

// WithDefaults returns s with its format and, unless it holds manifests, its target filled in.
func (s WorkloadSecret) WithDefaults() WorkloadSecret {
	s.Format = cmp.Or(s.Format, FormatSecret)
	if s.Format == FormatSecret {
		s.Target = s.Target.withDefaults(s.SecretName)
	}
	return s
}

// MergeKey names the entry when lists are merged: by its target with the defaults, or by its source if it holds manifests.
func (s WorkloadSecret) MergeKey() string {
	if s = s.WithDefaults(); s.Format == FormatSecret {
		return s.Target.Namespace + "/" + s.Target.Name
	}
	return s.SecretName
}

// ValidateTargets reports the entries of secrets that write what openStack's cloudConfig or an
// earlier entry already writes. A schema cannot check this. The paths are relative to secrets.
func ValidateTargets(openStack *OpenStack, secrets WorkloadSecrets) field.ErrorList {
	targets := map[Target]string{}
	if config := openStack.CloudConfigWithDefaults(); config != nil {
		targets[config.Target] = "the OpenStack cloudConfig"
	}
	manifests := map[string]string{}

	var errs field.ErrorList
	var root *field.Path
	for i, entry := range secrets {
		entry = entry.WithDefaults()
		switch manifestsOf, targetOf := manifests[entry.SecretName], targets[entry.Target]; {
		case entry.Format == FormatManifests && manifestsOf != "":
			errs = append(errs, field.Forbidden(root.Index(i).Child("secretName"),
				manifestsOf+" already applies this Secret's manifests: list all its keys in one entry"))
		case entry.Format == FormatManifests:
			manifests[entry.SecretName] = fmt.Sprintf("entry %d", i)
		case targetOf != "":
			errs = append(errs, field.Forbidden(root.Index(i).Child("target"),
				targetOf+" has the same target: give one of them a different target"))
		default:
			targets[entry.Target] = fmt.Sprintf("entry %d", i)
		}
	}
	return errs
}

// Bypasses has nothing. Only the controller can read a Secret's manifests, so it keeps those from an enforced target.
func (WorkloadSecrets) Bypasses() shared.Bypasses { return shared.Bypasses{"": nil} }
