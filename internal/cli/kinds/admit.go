package kinds

import (
	"context"
	"errors"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	bootstrapadmission "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/admission"
	controlplaneadmission "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/admission"
	coreadmission "sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// Stored is an object as the server would keep it: converted and defaulted. Two of them can be compared.
type Stored struct {
	*unstructured.Unstructured
	// Typed is the same object as its hub type, or nil for another provider's kind.
	Typed client.Object
	// UnknownFields are those that Typed lacks.
	UnknownFields []error

	// given is what the server validates, in its own API version and before conversion drops anything.
	given      *unstructured.Unstructured
	definition *definition
}

// Store converts and defaults a copy of the object.
func (d Definitions) Store(ctx context.Context, object *unstructured.Unstructured) (*Stored, error) {
	stored := &Stored{given: object, definition: d.lookup(object.GroupVersionKind())}
	if IsClusterAPI(object.GroupVersionKind().GroupKind()) {
		stored.Typed, stored.UnknownFields = Decode(object)
		if stored.Typed == nil {
			return nil, errors.Join(stored.UnknownFields...)
		}
		err := runDefaulter(ctx, stored.Typed)
		if err == nil {
			stored.Unstructured, err = Encode(stored.Typed)
		}
		if err != nil {
			return nil, err
		}
	} else {
		stored.Unstructured = object.DeepCopy()
	}
	d.lookup(stored.GroupVersionKind()).applyDefaults(stored.Object)
	return stored, nil
}

func runDefaulter(ctx context.Context, object client.Object) error {
	ctx = admission.NewContextWithRequest(WithoutLogs(ctx), admission.Request{
		AdmissionRequest: admissionv1.AdmissionRequest{Operation: admissionv1.Create},
	})
	switch object := object.(type) {
	case *controlplanev1.KubeadmControlPlane:
		return (&controlplaneadmission.KubeadmControlPlane{}).Default(ctx, object)
	case *bootstrapv1.KubeadmConfigTemplate:
		// The webhook does this in the dry run by which Cluster API decides whether to rotate a template.
		bootstrapadmission.ApplyPreviousKubeadmConfigDefaults(&object.Spec.Template.Spec)
	case *clusterv1.MachineDeployment:
		return (&coreadmission.MachineDeployment{}).Default(ctx, object)
	case *clusterv1.MachinePool:
		return (&coreadmission.MachinePool{}).Default(ctx, object)
	case *clusterv1.MachineHealthCheck:
		return (&coreadmission.MachineHealthCheck{}).Default(ctx, object)
	}
	return nil
}

// Admit returns why the server would refuse the object, as a new one or in place of old. The webhooks of Clusters and
// ClusterClasses read other objects, and are left to the caller.
func (s *Stored) Admit(ctx context.Context, old *Stored) []error {
	var oldTyped client.Object
	var oldContent map[string]any
	if old != nil {
		oldTyped = old.Typed
		if old.given.GroupVersionKind() == s.given.GroupVersionKind() {
			oldContent = old.given.Object
		}
	}
	if errs := s.definition.validate(ctx, s.given.Object, oldContent); len(errs) > 0 {
		return Causes(errs.ToAggregate())
	}
	return Causes(runValidator(ctx, s.Typed, oldTyped))
}

// Admit stores the object and admits it, in place of old if that is not nil.
func (d Definitions) Admit(ctx context.Context, object, old *unstructured.Unstructured) []error {
	stored, err := d.Store(ctx, object)
	if err != nil {
		return Causes(err)
	}
	if len(stored.UnknownFields) > 0 {
		return stored.UnknownFields
	}
	var storedOld *Stored
	if old != nil {
		// If the old object cannot be stored, it does not exist, and this is a creation.
		storedOld, _ = d.Store(ctx, old)
	}
	return stored.Admit(ctx, storedOld)
}

func runValidator(ctx context.Context, object, old client.Object) error {
	switch object := object.(type) {
	case *controlplanev1.KubeadmControlPlane:
		// Cluster API reaches a distant version in steps, each of which the webhook accepts. The Cluster's webhook
		// checks whether the new version is allowed.
		if previous, ok := old.(*controlplanev1.KubeadmControlPlane); ok {
			previous = previous.DeepCopy()
			previous.Spec.Version = object.Spec.Version
			old = previous
		}
		return Validate(ctx, &controlplaneadmission.KubeadmControlPlane{}, object, old)
	case *controlplanev1.KubeadmControlPlaneTemplate:
		return Validate(ctx, &controlplaneadmission.KubeadmControlPlaneTemplate{}, object, old)
	case *bootstrapv1.KubeadmConfig:
		return Validate(ctx, &bootstrapadmission.KubeadmConfig{}, object, old)
	case *bootstrapv1.KubeadmConfigTemplate:
		return Validate(ctx, &bootstrapadmission.KubeadmConfigTemplate{}, object, old)
	case *clusterv1.MachineDeployment:
		return Validate(ctx, &coreadmission.MachineDeployment{}, object, old)
	case *clusterv1.MachinePool:
		return Validate(ctx, &coreadmission.MachinePool{}, object, old)
	case *clusterv1.MachineHealthCheck:
		return Validate(ctx, &coreadmission.MachineHealthCheck{}, object, old)
	}
	return nil
}

// Validate calls a validating webhook, for an update if there is an old object.
func Validate[T interface {
	comparable
	client.Object
}](ctx context.Context, webhook admission.Validator[T], object T, old client.Object) error {
	ctx = WithoutLogs(ctx)
	var none T
	var err error
	if previous, ok := old.(T); ok && previous != none {
		_, err = webhook.ValidateUpdate(ctx, previous, object)
	} else {
		_, err = webhook.ValidateCreate(ctx, object)
	}
	return err
}

// WithoutLogs keeps the logs of Cluster API's code out of a command's output. With no logger at all, controller-runtime
// would print a stack trace once the command has run for half a minute.
func WithoutLogs(ctx context.Context) context.Context { return logr.NewContext(ctx, logr.Discard()) }
