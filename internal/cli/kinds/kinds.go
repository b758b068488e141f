// Package kinds does to an object what an API server would: it decodes strictly, converts between API versions,
// applies defaults and runs admission. The conversions and webhooks are Cluster API's own; of other providers' kinds
// it knows only what their CustomResourceDefinitions say.
package kinds

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1" //nolint:staticcheck // Users still have it.
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1" //nolint:staticcheck // Users still have it.
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1" //nolint:staticcheck // Users still have it.
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1alpha1 "sigs.k8s.io/cluster-api/api/runtime/v1alpha1" //nolint:staticcheck // Users still have it.
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	bootstrapconversion "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	coreconversion "sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"capivara.dev/capivara/api/v1alpha1"
)

// The kinds that a preview handles specially.
var (
	Cluster               = clusterv1.GroupVersion.WithKind("Cluster").GroupKind()
	ClusterClass          = clusterv1.GroupVersion.WithKind("ClusterClass").GroupKind()
	Machine               = clusterv1.GroupVersion.WithKind("Machine").GroupKind()
	MachineDeployment     = clusterv1.GroupVersion.WithKind("MachineDeployment").GroupKind()
	MachinePool           = clusterv1.GroupVersion.WithKind("MachinePool").GroupKind()
	MachineHealthCheck    = clusterv1.GroupVersion.WithKind("MachineHealthCheck").GroupKind()
	ExtensionConfig       = runtimev1.GroupVersion.WithKind("ExtensionConfig").GroupKind()
	KubeadmConfig         = bootstrapv1.GroupVersion.WithKind("KubeadmConfig").GroupKind()
	KubeadmControlPlane   = controlplanev1.GroupVersion.WithKind("KubeadmControlPlane").GroupKind()
	VariablePack          = v1alpha1.GroupVersion.WithKind(v1alpha1.VariablePackKind).GroupKind()
	RolloutPolicy         = v1alpha1.GroupVersion.WithKind(v1alpha1.RolloutPolicyKind).GroupKind()
	SettingsRevision      = v1alpha1.GroupVersion.WithKind(v1alpha1.SettingsRevisionKind).GroupKind()
	Namespace             = schema.GroupKind{Kind: "Namespace"}
	Definition            = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	kubeadmConfigTemplate = bootstrapv1.GroupVersion.WithKind("KubeadmConfigTemplate").GroupKind()
	controlPlaneTemplate  = controlplanev1.GroupVersion.WithKind("KubeadmControlPlaneTemplate").GroupKind()
)

// HubVersion is the API version that Cluster API stores and that its code works on.
const HubVersion = "v1beta2"

var converters = map[schema.GroupKind]func(*runtime.Scheme) (conversion.Converter, error){
	Cluster:               coreconversion.Cluster,
	ClusterClass:          coreconversion.ClusterClass,
	Machine:               coreconversion.Machine,
	MachineDeployment:     coreconversion.MachineDeployment,
	MachinePool:           coreconversion.MachinePool,
	MachineHealthCheck:    coreconversion.MachineHealthCheck,
	ExtensionConfig:       coreconversion.ExtensionConfig,
	KubeadmConfig:         bootstrapconversion.KubeadmConfig,
	kubeadmConfigTemplate: bootstrapconversion.KubeadmConfigTemplate,
	KubeadmControlPlane:   controlplaneconversion.KubeadmControlPlane,
	controlPlaneTemplate:  controlplaneconversion.KubeadmControlPlaneTemplate,
}

// IsClusterAPI reports whether the kind is Cluster API's own, so that its type and its webhooks are in this binary.
func IsClusterAPI(kind schema.GroupKind) bool { return converters[kind] != nil }

// Scheme holds Cluster API's types and Capivara's. Its first call also sets Cluster API's globals, which is why nothing here runs
// from init: `capivara serve` shares the binary.
var Scheme = sync.OnceValue(func() *runtime.Scheme {
	// The management cluster's gates cannot be read, so whatever a class uses is assumed to be enabled.
	utilruntime.Must(feature.MutableGates.SetFromMap(map[string]bool{
		string(feature.ClusterTopology):                true,
		string(feature.RuntimeSDK):                     true,
		string(feature.KubeadmBootstrapFormatIgnition): true,
		string(feature.MachineTaintPropagation):        true,
	}))
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		clusterv1.AddToScheme, clusterv1beta1.AddToScheme,
		bootstrapv1.AddToScheme, bootstrapv1beta1.AddToScheme,
		controlplanev1.AddToScheme, controlplanev1beta1.AddToScheme,
		runtimev1.AddToScheme, runtimev1alpha1.AddToScheme,
		v1alpha1.AddToScheme,
	)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
})

func convert(from runtime.Object, version string) (runtime.Object, error) {
	kind := from.GetObjectKind().GroupVersionKind().GroupKind()
	to, err := Scheme().New(kind.WithVersion(version))
	if err != nil {
		return nil, err
	}
	converter, err := converters[kind](Scheme())
	if err != nil {
		return nil, err
	}
	to.GetObjectKind().SetGroupVersionKind(kind.WithVersion(version))
	err = converter.ConvertObject(context.Background(), from, to)
	to.GetObjectKind().SetGroupVersionKind(kind.WithVersion(version))
	return to, err
}
