package provider

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const controlPlaneRole = "node-role.kubernetes.io/control-plane"

func (w *workload) nodeName(i *instance) string { return i.Name + "." + w.id }

func (w *workload) providerID(i *instance) string { return "simulated://" + w.nodeName(i) }

// join does what kubeadm and a kubelet would. The Node comes last, because it alone starts a reconcile in Cluster API.
func (w *workload) join(ctx context.Context, i *instance, unhealthy bool) error {
	node := w.node(i, unhealthy)
	if i.Pool == ControlPlane {
		node.Labels[controlPlaneRole] = ""
		node.Spec.Taints = []corev1.Taint{{Key: controlPlaneRole, Effect: corev1.TaintEffectNoSchedule}}
		if err := w.startControlPlane(ctx, i); err != nil {
			return err
		}
	}
	return client.IgnoreAlreadyExists(w.storage.Client.Create(ctx, node))
}

func (w *workload) startControlPlane(ctx context.Context, i *instance) error {
	for _, pod := range w.staticPods(i) {
		if err := w.storage.Client.Create(ctx, pod); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
		before := pod.DeepCopy()
		pod.Status.Phase = corev1.PodRunning
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		if err := w.storage.Client.Status().Patch(ctx, pod, client.MergeFrom(before)); err != nil {
			return err
		}
	}
	err := w.storage.Client.Create(ctx, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: kubeadmConfig},
		Data:       map[string]string{"ClusterConfiguration": "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"},
	})
	if client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	w.initialized.Store(true)
	return nil
}

func (w *workload) reportHealth(ctx context.Context, i *instance, unhealthy bool) error {
	return w.storage.Client.Status().Patch(ctx, w.node(i, unhealthy), client.MergeFrom(w.node(i, !unhealthy)))
}

// leave removes what is left of a stopped instance, as a cloud's controller manager would.
func (w *workload) leave(ctx context.Context, i *instance) error {
	for _, pod := range w.staticPods(i) {
		if err := w.storage.Client.Delete(ctx, pod, client.GracePeriodSeconds(0)); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return client.IgnoreNotFound(w.storage.Client.Delete(ctx, w.node(i, i.unhealthy)))
}

func (w *workload) deleteToken(ctx context.Context, token string) error {
	id, _, _ := strings.Cut(token, ".")
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "bootstrap-token-" + id}}
	return client.IgnoreNotFound(w.storage.Client.Delete(ctx, secret))
}

func (w *workload) node(i *instance, unhealthy bool) *corev1.Node {
	ready := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
	if unhealthy {
		ready.Status = corev1.ConditionUnknown
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: w.nodeName(i), Labels: map[string]string{workloadLabel: w.id}},
		Spec:       corev1.NodeSpec{ProviderID: w.providerID(i)},
		Status: corev1.NodeStatus{
			NodeInfo: corev1.NodeSystemInfo{KubeletVersion: i.version},
			Conditions: []corev1.NodeCondition{
				ready,
				{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionFalse},
				{Type: corev1.NodeDiskPressure, Status: corev1.ConditionFalse},
				{Type: corev1.NodePIDPressure, Status: corev1.ConditionFalse},
			},
		},
	}
}

// staticPods returns none for a worker. A drain leaves them, because they are marked as mirrors.
func (w *workload) staticPods(i *instance) []*corev1.Pod {
	if i.Pool != ControlPlane {
		return nil
	}
	var pods []*corev1.Pod
	for _, component := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		pods = append(pods, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace:   metav1.NamespaceSystem,
				Name:        component + "-" + w.nodeName(i),
				Labels:      map[string]string{"tier": "control-plane", "component": component},
				Annotations: map[string]string{corev1.MirrorPodAnnotationKey: component},
			},
			Spec: corev1.PodSpec{NodeName: w.nodeName(i), Containers: []corev1.Container{{Name: component, Image: component}}},
		})
	}
	return pods
}
