package controllers

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// CacheOptions returns the cache that the controllers need, for one namespace or, given "", for all.
func CacheOptions(namespace string) cache.Options {
	options := cache.Options{
		// Otherwise one careless Get of a Secret would start caching the data of them all.
		ReaderFailOnMissingInformer: true,
		DefaultTransform: func(in any) (any, error) {
			if object, ok := in.(runtime.Object); ok {
				trim(object)
			}
			return in, nil
		},
		NewInformer: func(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			return toolscache.NewSharedIndexInformer(listInPages(source), kind, resync, indexers)
		},
	}
	if namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	return options
}

// listInPages trims each page of a list before it asks for the next. Where the API server cannot
// stream a list, an informer would hold all objects whole before it transforms the first.
func listInPages(source toolscache.ListerWatcher) *toolscache.ListWatch {
	from := toolscache.ToListerWatcherWithContext(source)
	pages := pager.ListPager{PageSize: 100, PageFn: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := from.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		return page, meta.EachListItem(page, func(item runtime.Object) error { trim(item); return nil })
	}}
	return &toolscache.ListWatch{
		// The informer's options ask for any cached version, which API servers send in one piece.
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, _, err := pages.List(ctx, metav1.ListOptions{})
			return list, err
		},
		WatchFuncWithContext: from.WatchWithContext,
	}
}

// trim drops what the controllers do not read. It may see an object twice.
func trim(object runtime.Object) {
	switch object := object.(type) {
	case *metav1.PartialObjectMetadata:
		trimSecret(object)
		return
	case *clusterv1.Cluster:
		trimCluster(object)
	case *addonsv1.ClusterResourceSet:
		object.Status = addonsv1.ClusterResourceSetStatus{}
	}
	if object, ok := object.(metav1.Object); ok {
		object.SetManagedFields(nil)
		delete(object.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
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
func trimSecret(secret *metav1.PartialObjectMetadata) {
	trimmed := metav1.ObjectMeta{Namespace: secret.Namespace, Name: secret.Name, UID: secret.UID, ResourceVersion: secret.ResourceVersion}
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
	secret.ObjectMeta = trimmed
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
