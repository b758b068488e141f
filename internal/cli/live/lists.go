package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/rollout"
)

// maxNamesInSelector keeps a request's URL short. For more Clusters, the objects of all are listed.
const maxNamesInSelector = 50

// States reads what the topology controller keeps for a set of Clusters, with one list per kind however many they
// are. It is safe for concurrent use.
type States struct {
	client   *Client
	clusters sets.Set[types.NamespacedName]

	mu sync.Mutex
	// lists hold each Cluster's objects as JSON, which takes a fraction of the memory of maps.
	lists map[listKey]map[types.NamespacedName][][]byte
}

type listKey struct {
	schema.GroupVersionKind
	label string
}

// States returns a reader for these Clusters.
func (c *Client) States(clusters []types.NamespacedName) *States {
	return &States{client: c, clusters: sets.New(clusters...), lists: map[listKey]map[types.NamespacedName][][]byte{}}
}

// objectsOf returns a Cluster's objects of one kind that have the label.
func (s *States) objectsOf(ctx context.Context, cluster types.NamespacedName, key listKey) ([]*unstructured.Unstructured, error) {
	s.mu.Lock()
	var err error
	if s.lists[key] == nil {
		s.lists[key], err = s.list(ctx, key)
	}
	encoded := s.lists[key][cluster]
	s.mu.Unlock()

	objects := make([]*unstructured.Unstructured, len(encoded))
	for i, data := range encoded {
		objects[i] = &unstructured.Unstructured{}
		err = errors.Join(err, objects[i].UnmarshalJSON(data))
	}
	return objects, err
}

func (s *States) list(ctx context.Context, key listKey) (map[types.NamespacedName][][]byte, error) {
	names := map[string]bool{}
	namespaces := map[string]bool{}
	for cluster := range s.clusters {
		names[cluster.Name] = true
		namespaces[cluster.Namespace] = true
	}
	selector := key.label
	if len(names) <= maxNamesInSelector {
		selector += fmt.Sprintf(",%s in (%s)", clusterv1.ClusterNameLabel, strings.Join(slices.Sorted(maps.Keys(names)), ","))
	}
	found := map[types.NamespacedName][][]byte{}
	keep := func(object *unstructured.Unstructured) error {
		cluster := types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetLabels()[clusterv1.ClusterNameLabel]}
		if !s.clusters.Has(cluster) {
			return nil
		}
		data, err := dropUnusedFields(object).MarshalJSON()
		found[cluster] = append(found[cluster], data)
		return err
	}
	// A kind that is not served has no objects, as with MachinePools switched off.
	if len(namespaces) > 1 {
		if err := client.IgnoreNotFound(s.client.list(ctx, key.GroupVersionKind, "", selector, keep)); err == nil {
			return found, nil
		} else if !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	for namespace := range namespaces {
		if err := client.IgnoreNotFound(s.client.list(ctx, key.GroupVersionKind, namespace, selector, keep)); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// dropUnusedFields removes the large fields that a plan does not read, and the stamps of a rollout, which roll nothing.
func dropUnusedFields(object *unstructured.Unstructured) *unstructured.Unstructured {
	for _, name := range []string{"conditions", "deprecated", "v1beta2"} {
		unstructured.RemoveNestedField(object.Object, "status", name)
	}
	for _, stamp := range []string{rollout.RevisionAnnotation, rollout.ComparisonAnnotation} {
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", stamp)
	}
	managed, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "managedFields")
	if entries, ok := managed.([]any); ok {
		metadata, _ := object.Object["metadata"].(map[string]any)
		metadata["managedFields"] = slices.DeleteFunc(entries, func(entry any) bool {
			fields, _ := entry.(map[string]any)
			return fields["manager"] != topology.FieldManager
		})
	}
	return object
}
