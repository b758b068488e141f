package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
)

// compareWithLive pairs the objects by what they are for, and compares them in two ways: every rendered value is
// live, and every field that the topology controller manages is rendered.
func compareWithLive(t *testing.T, ns *fixture.Namespace, cluster string, rendered []unstructured.Unstructured) error {
	live, listed := map[string]*unstructured.Unstructured{}, map[string]bool{}
	for _, object := range rendered {
		if !listed[object.GetKind()] {
			listed[object.GetKind()] = true
			list := &unstructured.UnstructuredList{}
			list.SetGroupVersionKind(object.GroupVersionKind())
			fixture.Must(t, ns.Client.List(t.Context(), list, client.InNamespace(ns.Name), client.HasLabels{clusterv1.ClusterTopologyOwnedLabel}))
			for _, item := range list.Items {
				live[purposeOf(&item)] = &item
			}
		}
	}
	var renames []string
	for _, object := range rendered {
		liveObject := live[purposeOf(&object)]
		if liveObject == nil || len(live) != len(rendered) {
			return fmt.Errorf("%d objects are live and %d rendered, among them %s", len(live), len(rendered), purposeOf(&object))
		}
		if name := object.GetName(); name != cluster {
			if len(name) != len(liveObject.GetName()) || name[:len(name)-5] != liveObject.GetName()[:len(name)-5] {
				return fmt.Errorf("the names %s and %s differ in more than their random end", name, liveObject.GetName())
			}
			renames = append(renames, name, liveObject.GetName())
		}
	}
	for _, object := range rendered {
		liveObject := live[purposeOf(&object)]
		data, err := object.MarshalJSON()
		fixture.Must(t, err)
		fixture.Must(t, object.UnmarshalJSON([]byte(strings.NewReplacer(renames...).Replace(string(data)))))
		// The server does not store this, but fills in the provider's newest version on each read.
		for _, side := range []*unstructured.Unstructured{&object, liveObject} {
			unstructured.RemoveNestedField(side.Object, "spec", "machineTemplate", "infrastructureRef", "apiVersion")
		}
		// Cluster API 1.13 leaves this note of its own empty where later versions leave it out.
		if liveObject.GetAnnotations()[clusterv1.ClusterTopologyUpgradeStepAnnotation] == "" {
			unstructured.RemoveNestedField(liveObject.Object, "metadata", "annotations", clusterv1.ClusterTopologyUpgradeStepAnnotation)
		}
		if diff := cmp.Diff(object.Object, comparablePart(liveObject.Object, object.Object, topologyFields(t, liveObject))); diff != "" {
			return fmt.Errorf("%s (-rendered +live): %s", purposeOf(liveObject), diff)
		}
	}
	return nil
}

func purposeOf(object *unstructured.Unstructured) string {
	labels := object.GetLabels()
	if object.GetKind() == "MachineHealthCheck" {
		labels, _, _ = unstructured.NestedStringMap(object.Object, "spec", "selector", "matchLabels")
	}
	return fmt.Sprintf("%s %s/%s", object.GetKind(), labels[clusterv1.ClusterTopologyMachineDeploymentNameLabel], labels[clusterv1.ClusterTopologyMachinePoolNameLabel])
}

func topologyFields(t *testing.T, object *unstructured.Unstructured) map[string]any {
	fields := map[string]any{}
	for _, entry := range object.GetManagedFields() {
		if entry.Manager == "capi-topology" && entry.Subresource == "" {
			fixture.Must(t, json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields))
			unstructured.RemoveNestedField(fields, "f:metadata", "f:ownerReferences")
			unstructured.RemoveNestedField(fields, "f:metadata", "f:annotations", "f:cluster.x-k8s.io/conversion-data")
		}
	}
	return fields
}

// comparablePart keeps the fields of a live object that are rendered or managed. Lists are kept whole. Conversion adds
// and drops empty objects, so those count as rendered.
func comparablePart(live, rendered, managed map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range live {
		fields, isManaged := managed["f:"+key].(map[string]any)
		inner, isObject := value.(map[string]any)
		wanted, isRendered := rendered[key]
		if isObject && (len(fields) > 0 || !isManaged) {
			wanted, _ := wanted.(map[string]any)
			value = comparablePart(inner, wanted, fields)
		}
		if isRendered || isManaged && !hasOnlyEmptyObjects(value) {
			kept[key] = value
		}
	}
	for key, value := range rendered {
		if _, found := kept[key]; !found && hasOnlyEmptyObjects(value) {
			kept[key] = value
		}
	}
	return kept
}

func hasOnlyEmptyObjects(value any) bool {
	object, ok := value.(map[string]any)
	for _, item := range object {
		ok = ok && hasOnlyEmptyObjects(item)
	}
	return ok
}

func TestRenderReadsWhatKubectlGets(t *testing.T) {
	t.Parallel()
	ns, files := fixture.NewNamespace(t), leanShopFiles(t)
	cluster := startShop(ns, files)
	dump, err := ns.Kubectl("", "get", "-o", "yaml", "--show-managed-fields",
		"clusters,clusterclasses,machinedeployments,kubeadmcontrolplanetemplates,kubeadmconfigtemplates,democlustertemplates,demomachinetemplates,demomachinepooltemplates")
	fixture.Must(t, err)

	rendered := &unstructured.UnstructuredList{}
	fixture.Must(t, rendered.UnmarshalJSON(runCapivara(t, dump, "render", "-f", "-", "-o", "json")))
	fixture.Must(t, compareWithLive(t, ns, cluster.Name, rendered.Items))

	if result := runPlan(t, files, "-n", ns.Name, "--from", writeManifests(t, dump), "-f", "-"); len(changedTargets(result)) > 0 {
		t.Errorf("the manifests plan against their own dump as %+v", result)
	}
}
