// Package install has the steps of an installation or upgrade that must wait until Capivara's Deployment has rolled out.
// The chart's Job registers the extension only then, and the leader only then brings new schemas to the classes.
//
// Both read the pods. A Deployment reports a rollout as complete while the last old pod is still terminating and
// answering. Leases cannot take their place: a replica of an earlier release holds none unless it leads, and the
// Lease of a replica that was killed would hold up the upgrade until it expires.
package install

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=list,namespace=capivara-system,roleName=capivara-leader-election

// revisionLabel has one value for all pods of one revision of a Deployment.
const revisionLabel = appsv1.DefaultDeploymentUniqueLabelKey

// Replica is this process. Outside a Deployment, it takes itself for the only replica.
type Replica struct {
	pods            client.Reader
	namespace, name string
}

// ReplicaFromEnvironment returns the replica in the pod that POD_NAMESPACE and POD_NAME name.
func ReplicaFromEnvironment(pods client.Reader) Replica {
	return Replica{pods: pods, namespace: os.Getenv("POD_NAMESPACE"), name: os.Getenv("POD_NAME")}
}

// IsOtherInstallation reports whether a Service is in another namespace, so that it cannot lead to this replica.
func (r Replica) IsOtherInstallation(service runtimev1.ServiceReference) bool {
	return r.namespace != "" && service.Namespace != "" && service.Namespace != r.namespace
}

// OtherRevisions returns the names of the Deployment's pods that have another revision, older or newer, and can answer a hook.
func (r Replica) OtherRevisions(ctx context.Context) ([]string, error) {
	if r.namespace == "" || r.name == "" {
		return nil, nil
	}
	var pods corev1.PodList
	if err := r.pods.List(ctx, &pods, client.InNamespace(r.namespace), client.HasLabels{revisionLabel}); err != nil {
		return nil, fmt.Errorf("listing the pods in %s, to see whether Capivara is being rolled out: %w", r.namespace, err)
	}
	i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Name == r.name })
	if i < 0 {
		return nil, nil
	}
	own := pods.Items[i]
	var names []string
	for _, pod := range pods.Items {
		if deploymentOf(pod) == deploymentOf(own) && pod.Labels[revisionLabel] != own.Labels[revisionLabel] && canAnswer(pod) {
			names = append(names, pod.Name)
		}
	}
	return names, nil
}

// deploymentOf relies on the name of a ReplicaSet, which is that of its Deployment followed by the revision's label.
func deploymentOf(pod corev1.Pod) string {
	owner := metav1.GetControllerOf(&pod)
	if owner == nil {
		return ""
	}
	return strings.TrimSuffix(owner.Name, "-"+pod.Labels[revisionLabel])
}

// canAnswer does not ask whether the pod is ready, because Cluster API keeps its connections to one that is not.
func canAnswer(pod corev1.Pod) bool {
	if pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil && !isInGracePeriod(pod) {
		return false
	}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool { return status.State.Running != nil })
}

// isInGracePeriod is false for a pod on a lost node, which stays after the period's end, with its last status.
func isInGracePeriod(pod corev1.Pod) bool {
	return pod.DeletionTimestamp != nil && pod.DeletionTimestamp.After(time.Now())
}

// hasRolledOut reports whether a Deployment has all its new replicas, and no old one that may still answer.
func hasRolledOut(ctx context.Context, reader client.Reader, key client.ObjectKey) (bool, error) {
	deployment := &appsv1.Deployment{}
	if err := reader.Get(ctx, key, deployment); err != nil || !reportsRolledOut(deployment) {
		return false, err
	}
	var pods corev1.PodList
	err := reader.List(ctx, &pods, client.InNamespace(key.Namespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels))
	return err == nil && !slices.ContainsFunc(pods.Items, isInGracePeriod), err
}

func reportsRolledOut(deployment *appsv1.Deployment) bool {
	want := *deployment.Spec.Replicas
	status := deployment.Status
	return want > 0 && status.ObservedGeneration >= deployment.Generation &&
		status.Replicas == want && status.UpdatedReplicas == want && status.AvailableReplicas == want
}
