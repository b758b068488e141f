package live

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
)

// ClassInUse is a class with its templates, their CRDs, and its Clusters.
type ClassInUse struct {
	Fleet *fleet.Fleet
	// AsWritten is the class in the API version in which its author last wrote it.
	AsWritten *unstructured.Unstructured
	// OwnNamespaceOnly is true if the user may not list the Clusters of other namespaces.
	OwnNamespaceOnly bool
}

// ClassInUse also reads an ExtensionConfig and a pack that the class does not name yet, if they exist.
func (c *Client) ClassInUse(ctx context.Context, key types.NamespacedName, extensionName, packName string) (*ClassInUse, error) {
	object, err := c.get(ctx, hub(kinds.ClusterClass), key)
	if err == nil && object != nil {
		object, err = c.get(ctx, versionLastWritten(object), key)
	}
	if err != nil {
		return nil, err
	} else if object == nil {
		return nil, fmt.Errorf("there is no ClusterClass %s", key)
	}
	r := &fleetReader{Client: c, fleet: fleet.New(), requested: map[string]bool{}}
	inUse := &ClassInUse{Fleet: r.fleet, AsWritten: object.DeepCopy()}
	if err := r.add(object); err != nil {
		return nil, err
	}
	r.readReferences(ctx, r.fleet.Classes[key].Value)
	r.read(ctx, hub(kinds.ExtensionConfig), types.NamespacedName{Name: extensionName})
	r.read(ctx, v1alpha1.GroupVersion.WithKind(v1alpha1.VariablePackKind), types.NamespacedName{Name: packName})
	r.readPacks(ctx, fleet.New())
	if r.err != nil {
		return nil, r.err
	}
	err = c.list(ctx, hub(kinds.Cluster), "", "", r.add)
	if inUse.OwnNamespaceOnly = apierrors.IsForbidden(err); inUse.OwnNamespaceOnly {
		err = c.list(ctx, hub(kinds.Cluster), key.Namespace, "", r.add)
	}
	return inUse, err
}

// versionLastWritten looks at who owns the variables and patches. Cluster API's controller owns other fields.
func versionLastWritten(class *unstructured.Unstructured) schema.GroupVersionKind {
	authors := slices.DeleteFunc(class.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource != "" || entry.FieldsV1 == nil || entry.Time == nil ||
			!bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:patches"`)) && !bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:variables"`))
	})
	if len(authors) == 0 {
		return class.GroupVersionKind()
	}
	last := slices.MaxFunc(authors, func(a, b metav1.ManagedFieldsEntry) int { return a.Time.Compare(b.Time.Time) })
	return schema.FromAPIVersionAndKind(last.APIVersion, class.GetKind())
}
