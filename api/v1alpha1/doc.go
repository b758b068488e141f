// Package v1alpha1 holds the types of the API group capivara.dev.
//
// +groupName=capivara.dev
// +kubebuilder:object:generate=true
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:generate go tool controller-gen object crd paths=. output:crd:dir=../../config/crd

// GroupVersion is the API group and version of this package's types.
var GroupVersion = schema.GroupVersion{Group: "capivara.dev", Version: "v1alpha1"}

// AddToScheme adds this package's types to a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&VariablePack{}, &VariablePackList{},
		&RolloutPolicy{}, &RolloutPolicyList{},
		&SettingsRevision{}, &SettingsRevisionList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
