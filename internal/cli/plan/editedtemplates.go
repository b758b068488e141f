package plan

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/topology"
)

// Cluster API does not watch a class's templates. One that is edited or created again under the same name reaches a
// Cluster at its next reconcile, and until then no condition shows that anything is pending.

// sourceOf returns the template of the live class that a live object was made from, or nil.
func (c *comparison) sourceOf(live *unstructured.Unstructured) *fleet.Template {
	annotations := live.GetAnnotations()
	return c.Before.Templates[fleet.TemplateKey{
		GroupKind:      schema.ParseGroupKind(annotations[clusterv1.TemplateClonedFromGroupKindAnnotation]),
		NamespacedName: types.NamespacedName{Namespace: c.before.cluster.GetClassKey().Namespace, Name: annotations[clusterv1.TemplateClonedFromNameAnnotation]},
	}]
}

// editedSpec returns the spec that a live object gets from its template, or nil if that is certain not to have changed
// since the object was made. It does not go by the time of an edit, because the removal of a field records none.
func (c *comparison) editedSpec(live *unstructured.Unstructured) any {
	source := c.sourceOf(live)
	if source == nil || source.Edited.IsZero() && !source.Created.After(appliedAt(live).Time) {
		return nil
	}
	path := []string{"spec", "template", "spec"}
	if strings.HasSuffix(live.GetKind(), clusterv1.TemplateSuffix) {
		path = []string{"spec"}
	}
	if spec, _, _ := unstructured.NestedFieldNoCopy(source.Object.Object, path...); spec != nil {
		return spec
	}
	return map[string]any{}
}

// appliedAt returns when the topology controller last wrote a live object.
func appliedAt(live *unstructured.Unstructured) metav1.Time {
	for _, entry := range live.GetManagedFields() {
		if entry.Manager == topology.FieldManager && entry.Time != nil {
			return *entry.Time
		}
	}
	return live.GetCreationTimestamp()
}

// explainEditedTemplates names the templates that are newer than what was made from them.
func (c *comparison) explainEditedTemplates(target *Target, live *topology.Part) {
	for _, object := range live.Objects() {
		source := c.sourceOf(object)
		if source == nil {
			continue
		}
		// Times are in whole seconds, so an edit in the same second may have come later.
		applied := appliedAt(object)
		switch {
		case !source.Created.After(applied.Time) && source.Edited.Before(&applied):
		case c.hasOtherExtension():
			target.addReason(Unknown, "%s was changed under the same name, and another extension's patch hides whether Cluster API has applied that yet", source)
		case target.Verdict != Unchanged:
			target.addReason(Unchanged, "%s was changed under the same name; what Cluster API has not applied of that comes with its next reconcile", source)
		}
	}
}

func (c *comparison) hasOtherExtension() bool {
	return c.before.class != nil && len(c.before.class.OtherExtensionPatches) > 0
}
