package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const (
	fieldManager = "capivara-register"
	pollInterval = time.Second
)

// RegisterOptions say what Register applies.
type RegisterOptions struct {
	// List is a v1 List in JSON with one ExtensionConfig, which names a Service. The Deployment has that name too.
	// The other items are applied first.
	List []byte
	// Owner is the ClusterRole whose deletion also deletes the ExtensionConfig.
	Owner string
	// DiscoveryTimeout is how long Cluster API has to discover the ExtensionConfig.
	DiscoveryTimeout time.Duration
	// Out gets a line for each step.
	Out io.Writer
}

type registration struct {
	RegisterOptions
	client client.Client
}

// Register is what the chart's Job runs. It waits for the rollout until ctx ends, applies the packs and the
// ExtensionConfig, and returns nil once Cluster API has discovered that.
//
// Cluster API's core manager exits if it cannot discover an ExtensionConfig within a minute of its start. So the
// ExtensionConfig must not come before the replicas, stay if it leads nowhere, or outlive the installation.
func Register(ctx context.Context, config *rest.Config, o RegisterOptions) error {
	extension, others, err := decode(o.List)
	if err != nil {
		return err
	}
	want := &runtimev1.ExtensionConfig{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(extension.Object, want); err != nil {
		return fmt.Errorf("reading the ExtensionConfig: %w", err)
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(appsv1.AddToScheme(scheme), corev1.AddToScheme(scheme), rbacv1.AddToScheme(scheme), runtimev1.AddToScheme(scheme)); err != nil {
		return err
	}
	r := registration{RegisterOptions: o}
	if r.client, err = client.New(config, client.Options{Scheme: scheme}); err != nil {
		return err
	}

	if err := r.waitForRollout(ctx, serviceOf(want)); err != nil {
		return err
	}
	exists, err := r.checkExisting(ctx, want)
	if err != nil {
		return err
	}
	if err := r.setOwner(ctx, extension); err != nil {
		return err
	}
	for _, object := range append(others, extension) {
		if err := r.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(fieldManager), client.ForceOwnership); err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
		fmt.Fprintf(r.Out, "Applied %s %s\n", object.GetKind(), object.GetName())
	}
	// An ExtensionConfig that was there before stays, because it may have settings that are nowhere else.
	if err = r.waitForDiscovery(ctx, want.Name); err == nil || exists {
		return err
	}
	if deleteErr := r.client.Delete(context.WithoutCancel(ctx), extension); client.IgnoreNotFound(deleteErr) != nil {
		return fmt.Errorf("%w. Delete it, or the core manager will fail at its next start: %w", err, deleteErr)
	}
	return fmt.Errorf("%w. It was deleted again. Check the core manager, the certificate and the network policy", err)
}

func decode(text []byte) (extension *unstructured.Unstructured, others []*unstructured.Unstructured, err error) {
	var list unstructured.UnstructuredList
	if err := list.UnmarshalJSON(text); err != nil {
		return nil, nil, fmt.Errorf("the file is not a List in JSON: %w", err)
	}
	for i := range list.Items {
		others = append(others, &list.Items[i])
	}
	i := slices.IndexFunc(others, func(o *unstructured.Unstructured) bool { return o.GetKind() == "ExtensionConfig" })
	if i < 0 {
		return nil, nil, errors.New("the file has no ExtensionConfig")
	}
	extension = others[i]
	return extension, slices.Delete(others, i, i+1), nil
}

// waitForRollout also waits for the old replicas to go, since they may not know a new setting, and have the old schemas.
func (r registration) waitForRollout(ctx context.Context, key client.ObjectKey) error {
	fmt.Fprintf(r.Out, "Waiting for Deployment %s to roll out\n", key)
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		return hasRolledOut(ctx, r.client, key)
	})
	if err != nil {
		return fmt.Errorf("waiting for Deployment %s to roll out: %w", key, err)
	}
	return nil
}

func serviceOf(config *runtimev1.ExtensionConfig) client.ObjectKey {
	return client.ObjectKey{Namespace: config.Spec.ClientConfig.Service.Namespace, Name: config.Spec.ClientConfig.Service.Name}
}

// checkExisting refuses to take over the ExtensionConfig of another installation.
func (r registration) checkExisting(ctx context.Context, want *runtimev1.ExtensionConfig) (exists bool, err error) {
	have := &runtimev1.ExtensionConfig{}
	if err := r.client.Get(ctx, client.ObjectKeyFromObject(want), have); apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("reading ExtensionConfig %s, whose CRD comes with Cluster API: %w", want.Name, err)
	}
	if serviceOf(have) != serviceOf(want) {
		return true, fmt.Errorf("ExtensionConfig %s exists and does not lead to Service %s: "+
			"remove the other installation, or set the chart's value extensionConfig.name", want.Name, serviceOf(want))
	}
	return true, nil
}

func (r registration) setOwner(ctx context.Context, object client.Object) error {
	owner := &rbacv1.ClusterRole{}
	if err := r.client.Get(ctx, client.ObjectKey{Name: r.Owner}, owner); err != nil {
		return fmt.Errorf("reading ClusterRole %s: %w", r.Owner, err)
	}
	return controllerutil.SetOwnerReference(owner, object, r.client.Scheme())
}

func (r registration) waitForDiscovery(ctx context.Context, name string) error {
	cause := "the core manager has not looked at it"
	wasRead := false
	err := wait.PollUntilContextTimeout(ctx, pollInterval, r.DiscoveryTimeout, true, func(ctx context.Context) (bool, error) {
		config := &runtimev1.ExtensionConfig{}
		err := r.client.Get(ctx, client.ObjectKey{Name: name}, config)
		discovered := conditions.Get(config, runtimev1.ExtensionConfigDiscoveredCondition)
		wasRead = wasRead || err == nil
		switch {
		// The last request may fail only because the time is up, which must not hide what an earlier one saw.
		case !wasRead:
			cause = err.Error()
		case discovered != nil && discovered.Status != metav1.ConditionTrue:
			cause = discovered.Message
		case discovered != nil:
			return discovered.ObservedGeneration == config.Generation, nil
		case len(config.Spec.ClientConfig.CABundle) == 0 && err == nil:
			cause = "it has no CA: either the certificate's Secret has no ca.crt, or the core manager is not running with RuntimeSDK=true"
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("ExtensionConfig %s was not discovered by Cluster API: %s", name, cause)
	}
	fmt.Fprintf(r.Out, "Cluster API has discovered ExtensionConfig %s\n", name)
	return nil
}
