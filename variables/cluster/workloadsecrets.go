package cluster

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// WorkloadSecrets copies Secrets into the workload cluster and keeps the copies current.
// The sources are never written to, so Vault or External Secrets can go on rotating them.
//
// +capivara:variable
// +kubebuilder:validation:MaxItems=32
type WorkloadSecrets []WorkloadSecret

// WorkloadSecret is one Secret to deliver.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.target) || !has(self.format) || self.format != 'Manifests'`,message="target must not be set with format Manifests, since each manifest names its own object"
type WorkloadSecret struct {
	// secretName is the source: a Secret in the Cluster's namespace with the label `capivara.dev/deliver: "true"`.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	SecretName string `json:"secretName" capivara:"secretName"`

	// target is the Secret to write in the workload cluster. Defaults to the source's name in kube-system.
	// +optional
	Target Target `json:"target,omitempty,omitzero"`

	// keys are the keys of the source to deliver. Defaults to all of them.
	// +optional
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^[-._a-zA-Z0-9]+$`
	Keys []string `json:"keys,omitempty"`

	// format is Secret to copy the source, or Manifests to apply the manifests that its values hold. Defaults to Secret.
	// +optional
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
	// namespace is created if it is missing. Defaults to kube-system.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`

	// name is the Secret's name. A Secret that already has it is overwritten.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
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

// ValidateTargets reports the entries of secrets that write what openStack's cloudConfig or an
// earlier entry already writes. No schema can see this. The paths are relative to secrets.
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
				targetOf+" has the same target: give one of them another"))
		default:
			targets[entry.Target] = fmt.Sprintf("entry %d", i)
		}
	}
	return errs
}
