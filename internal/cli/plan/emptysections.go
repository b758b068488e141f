package plan

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/fieldpath"
)

// checkEmptiedSections finds a change that a KubeadmControlPlane cannot take in v1beta1. That version spells out empty
// sections, and server-side apply turns one that loses its last field into a null, which the schema then refuses.
func checkEmptiedSections(before, after *unstructured.Unstructured) []error {
	gvk := after.GroupVersionKind()
	if gvk.GroupKind() != kinds.KubeadmControlPlane || gvk.Version == kinds.HubVersion || gvk != before.GroupVersionKind() {
		return nil
	}
	return findEmptied(fieldpath.New("spec"), before.Object["spec"], after.Object["spec"])
}

func findEmptied(path fieldpath.Path, before, after any) []error {
	had, _ := before.(map[string]any)
	has, stays := after.(map[string]any)
	if stays && len(has) == 0 && len(had) > 0 {
		return []error{fmt.Errorf(`%s: loses its last field, which in v1beta1 fails with Invalid value: "null"; name the template as v1beta2 in the class first`, path)}
	}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(has)) {
		errs = append(errs, findEmptied(path.Child(key), had[key], has[key])...)
	}
	return errs
}
