package controllers

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// CacheOptions returns the cache that the controllers need, for one namespace or, given "", for all.
func CacheOptions(namespace string) cache.Options {
	options := cache.Options{
		// Otherwise one careless Get of a Secret would start caching the data of them all.
		ReaderFailOnMissingInformer: true,
		DefaultTransform:            trim(func(client.Object) {}),
		ByObject: map[client.Object]cache.ByObject{
			&corev1.Secret{}:     {Transform: trimSecret},
			&clusterv1.Cluster{}: {Transform: trim(trimCluster)},
			&addonsv1.ClusterResourceSet{}: {Transform: trim(func(set *addonsv1.ClusterResourceSet) {
				set.Status = addonsv1.ClusterResourceSetStatus{}
			})},
		},
	}
	if namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	return options
}

// trim drops the two copies of itself that an object's metadata holds, and whatever more does.
func trim[T client.Object](more func(T)) toolscache.TransformFunc {
	return func(in any) (any, error) {
		if object, ok := in.(T); ok {
			object.SetManagedFields(nil)
			delete(object.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
			more(object)
		}
		return in, nil
	}
}

func trimCluster(cluster *clusterv1.Cluster) {
	var kept []metav1.Condition
	for _, condition := range cluster.Status.Conditions {
		if slices.Contains([]string{kubeconfigCondition, deliveryCondition, clusterv1.ClusterRemoteConnectionProbeCondition}, condition.Type) {
			kept = append(kept, condition)
		}
	}
	cluster.Status = clusterv1.ClusterStatus{Conditions: kept}
}

// trimSecret keeps a list of keys, not all but a few: kubectl and other tools put a whole
// Secret, data included, into an annotation.
func trimSecret(in any) (any, error) {
	secret, ok := in.(*metav1.PartialObjectMetadata)
	if !ok {
		return in, nil
	}
	trimmed := secretMetadata()
	trimmed.ObjectMeta = metav1.ObjectMeta{
		Namespace: secret.Namespace, Name: secret.Name, UID: secret.UID, ResourceVersion: secret.ResourceVersion,
	}
	labels, annotations := []string{deliverLabel, clusterLabel}, []string{deliversAnnotation}
	if strings.HasSuffix(secret.Name, kubeconfigSuffix) {
		if i := slices.IndexFunc(secret.ManagedFields, isOurApply); i >= 0 {
			trimmed.ManagedFields = []metav1.ManagedFieldsEntry{secret.ManagedFields[i]}
		}
		ownedLabels, ownedAnnotations := ownedKeys(secret)
		labels = append(labels, ownedLabels...)
		annotations = slices.Concat(annotations, ownedAnnotations, reflectorKeys)
	}
	trimmed.Labels, trimmed.Annotations = pick(secret.Labels, labels), pick(secret.Annotations, annotations)
	return trimmed, nil
}

// pick returns the entries of all that have one of the keys, or nil if there are none.
func pick(all map[string]string, keys []string) map[string]string {
	var picked map[string]string
	for _, key := range keys {
		if value, found := all[key]; found {
			if picked == nil {
				picked = map[string]string{}
			}
			picked[key] = value
		}
	}
	return picked
}

func secretMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
}
