package fleet

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/suggest"
)

// ParseKey reads NAME or NAMESPACE/NAME.
func ParseKey(name, defaultNamespace string) types.NamespacedName {
	if namespace, rest, found := strings.Cut(name, "/"); found {
		return types.NamespacedName{Namespace: namespace, Name: rest}
	}
	return types.NamespacedName{Namespace: defaultNamespace, Name: name}
}

// FindClass returns the class that a user has named. A name without a namespace may also be that of the only such class
// in another namespace.
func (f *Fleet) FindClass(name, defaultNamespace string) (*Entry[*clusterv1.ClusterClass], error) {
	key := ParseKey(name, defaultNamespace)
	if class := f.Classes[key]; class != nil {
		return class, nil
	}
	var names []string
	var sameName []*Entry[*clusterv1.ClusterClass]
	for _, other := range Sorted(f.Classes) {
		names = append(names, other.String())
		if other.Name == name {
			sameName = append(sameName, f.Classes[other])
		}
	}
	if len(sameName) == 1 {
		return sameName[0], nil
	}
	message := "there is no ClusterClass " + key.String()
	if len(names) > 0 {
		message += fmt.Sprintf("; did you mean %q?", suggest.Nearest(key.String(), names))
	}
	return nil, errors.New(message)
}
