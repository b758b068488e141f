package desired

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables"
	"capivara.dev/capivara/variables/cluster"
)

// Metadata is a set of labels and annotations on a Secret.
type Metadata struct {
	Labels, Annotations map[string]string
}

// Equal reports whether m and other hold the same keys and values.
func (m Metadata) Equal(other Metadata) bool {
	return maps.Equal(m.Labels, other.Labels) && maps.Equal(m.Annotations, other.Annotations)
}

// KubeconfigMetadata returns what c wants on its kubeconfig Secret, which now has current from the variable.
func KubeconfigMetadata(values variables.ClusterValues, c *clusterv1.Cluster, current Metadata) Metadata {
	metadataOf := func(k *cluster.Kubeconfig) Metadata {
		if k == nil {
			return Metadata{}
		}
		from := copyable(values, c, k.FromCluster)
		return Metadata{Labels: k.Labels(from.Labels), Annotations: k.Annotations(from.Annotations)}
	}
	kubeconfig := values.Kubeconfig
	if kubeconfig.Err == nil {
		return metadataOf(kubeconfig.Value)
	}
	return current.allowed(values, metadataOf(kubeconfig.Class)).with(metadataOf(kubeconfig.Enforced))
}

// copyable returns the labels and annotations of a Cluster that a valid value may copy. A key that the value names
// itself is allowed, or else comes from the class, so the class's limit is needed only for wildcards.
func copyable(values variables.ClusterValues, c *clusterv1.Cluster, from cluster.FromCluster) Metadata {
	filter := func(all map[string]string, named []cluster.KeyPattern) map[string]string {
		kept := maps.Clone(all)
		maps.DeleteFunc(kept, func(key, _ string) bool {
			return !values.AllowsKubeconfigKey(key) && !slices.Contains(named, cluster.KeyPattern(key))
		})
		return kept
	}
	return Metadata{Labels: filter(c.Labels, from.Labels), Annotations: filter(c.Annotations, from.Annotations)}
}

// allowed returns what may stay of m while the Cluster's value is not valid. A key that Clusters may not set stays only
// if the class gives it, and then with the class's value.
func (m Metadata) allowed(values variables.ClusterValues, class Metadata) Metadata {
	filter := func(all, fromClass map[string]string) map[string]string {
		kept := map[string]string{}
		for key, value := range all {
			if values.AllowsKubeconfigKey(key) {
				kept[key] = value
			} else if given, found := fromClass[key]; found {
				kept[key] = given
			}
		}
		return kept
	}
	return Metadata{Labels: filter(m.Labels, class.Labels), Annotations: filter(m.Annotations, class.Annotations)}
}

func (m Metadata) with(stronger Metadata) Metadata {
	return Metadata{Labels: labels.Merge(m.Labels, stronger.Labels), Annotations: labels.Merge(m.Annotations, stronger.Annotations)}
}
