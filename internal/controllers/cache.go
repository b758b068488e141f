package controllers

import (
	"context"
	"slices"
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

	"capivara.dev/capivara/internal/controllers/argocd"
	"capivara.dev/capivara/internal/controllers/delivery"
	"capivara.dev/capivara/internal/controllers/kubeconfig"
	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/internal/rollout"
)

// CacheOptions returns the cache that the controllers need, for one namespace or, given "", for all.
func CacheOptions(namespace string) cache.Options {
	options := cache.Options{
		// Without this, a single Get of a whole Secret would start caching the data of all Secrets.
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
// stream a list, an informer would otherwise load all objects before it trims the first one.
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
		// The informer's own options ask for resource version 0, for which the API server ignores the page size.
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, _, err := pages.List(ctx, metav1.ListOptions{})
			return list, err
		},
		WatchFuncWithContext: from.WatchWithContext,
	}
}

// trim drops what the controllers do not read. It is safe to call twice on one object.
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
		if slices.Contains(conditionTypes, condition.Type) || condition.Type == clusterv1.ClusterRemoteConnectionProbeCondition {
			kept = append(kept, condition)
		} else if slices.Contains(rollout.Conditions, condition.Type) {
			if !slices.Contains(rollout.ConditionsWithMessages, condition.Type) {
				condition.Message = ""
			}
			kept = append(kept, condition)
		}
	}
	cluster.Status = clusterv1.ClusterStatus{Conditions: kept}
}

// trimSecret lists the keys to keep, because the keys to drop are not known: kubectl and other tools copy a whole
// Secret, data included, into an annotation.
func trimSecret(secret *metav1.PartialObjectMetadata) {
	trimmed := metav1.ObjectMeta{Namespace: secret.Namespace, Name: secret.Name, UID: secret.UID, ResourceVersion: secret.ResourceVersion}
	labels, annotations, managedFields := kubeconfig.CachedMetadata(secret)
	trimmed.ManagedFields = managedFields
	trimmed.Labels = percluster.Pick(secret.Labels, slices.Concat(labels, delivery.CachedLabels, []string{argocd.MarkerLabel}))
	trimmed.Annotations = percluster.Pick(secret.Annotations, append(annotations, delivery.CachedAnnotations...))
	if delivery.IsPayload(secret) {
		trimmed.OwnerReferences = secret.OwnerReferences
	}
	secret.ObjectMeta = trimmed
}
