package topology

import (
	"context"
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/kinds"
)

// fakeClient answers the few calls that Cluster API's topology code makes. controller-runtime's fake copies through
// JSON on every read, and a class with its schemas is too large for that, several times per Cluster.
type fakeClient struct {
	client.Client

	// contracts are the labels of CustomResourceDefinitions, by their names.
	contracts map[string]map[string]string
	classes   []*clusterv1.ClusterClass
	clusters  []clusterv1.Cluster
	objects   []*unstructured.Unstructured
	machines  []Machine
}

func (c *fakeClient) Scheme() *runtime.Scheme { return kinds.Scheme() }

func (c *fakeClient) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	switch into := into.(type) {
	case *metav1.PartialObjectMetadata:
		into.Labels = c.contracts[key.Name]
		if into.Labels != nil {
			return nil
		}
	case *clusterv1.ClusterClass:
		for _, class := range c.classes {
			if client.ObjectKeyFromObject(class) == key {
				*into = *class
				return nil
			}
		}
	case *unstructured.Unstructured:
		for _, object := range c.objects {
			if object.GetName() == key.Name && object.GroupVersionKind().GroupKind() == into.GroupVersionKind().GroupKind() {
				object.DeepCopyInto(into)
				return nil
			}
		}
	}
	return apierrors.NewNotFound(schema.GroupResource{Resource: into.GetObjectKind().GroupVersionKind().Kind}, key.Name)
}

func (c *fakeClient) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	switch into := into.(type) {
	case *clusterv1.ClusterList:
		into.Items = c.clusters
	case *clusterv1.MachineDeploymentList:
		into.Items = typedItems[clusterv1.MachineDeployment](c.objects, kinds.MachineDeployment)
	case *clusterv1.MachinePoolList:
		into.Items = typedItems[clusterv1.MachinePool](c.objects, kinds.MachinePool)
		for i := range into.Items {
			// The webhook would look these up in the workload cluster, and would need its kubeconfig Secret.
			into.Items[i].Status.NodeRefs = nil
		}
	case *clusterv1.MachineList:
		selector := (&client.ListOptions{}).ApplyOptions(options).LabelSelector
		for _, machine := range c.machines {
			if selector == nil || selector.Matches(labels.Set(machine.Labels)) {
				into.Items = append(into.Items, *machine.Machine)
			}
		}
	default:
		return fmt.Errorf("a preview cannot list %T", into)
	}
	return nil
}

func typedItems[T any](objects []*unstructured.Unstructured, kind schema.GroupKind) []T {
	var items []T
	for _, object := range objects {
		if object.GroupVersionKind().GroupKind() == kind {
			typed, _ := kinds.Decode(object)
			if item, ok := any(typed).(*T); ok {
				items = append(items, *item)
			}
		}
	}
	return items
}

// GetReader stands in for the workload cluster, which is never read.
func (c *fakeClient) GetReader(context.Context, client.ObjectKey) (client.Reader, error) {
	return c, nil
}

// Patch drops the owner references that the class reconciler puts on templates.
func (c *fakeClient) Patch(context.Context, client.Object, client.Patch, ...client.PatchOption) error {
	return nil
}

// Status records what the class reconciler finds.
func (c *fakeClient) Status() client.SubResourceWriter { return classStatus{fake: c} }

type classStatus struct {
	client.SubResourceWriter
	fake *fakeClient
}

func (s classStatus) Patch(_ context.Context, object client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
	changes, err := patch.Data(object)
	if err != nil {
		return err
	}
	stored, err := json.Marshal(s.fake.classes[0])
	if err == nil {
		stored, err = jsonpatch.MergePatch(stored, changes)
	}
	if err != nil {
		return err
	}
	s.fake.classes[0] = &clusterv1.ClusterClass{}
	return json.Unmarshal(stored, s.fake.classes[0])
}
