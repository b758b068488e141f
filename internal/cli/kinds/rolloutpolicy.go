package kinds

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/config/crd"
)

var policyDefinition = sync.OnceValue(func() *definition {
	object := &unstructured.Unstructured{}
	definitions := Definitions{}
	utilruntime.Must(yaml.Unmarshal([]byte(crd.RolloutPolicy), object)) // It is generated.
	utilruntime.Must(definitions.Add(object))
	return definitions.lookup(RolloutPolicy.WithVersion(v1alpha1.GroupVersion.Version))
})

// AdmitRolloutPolicy returns why the API server would refuse a RolloutPolicy.
func AdmitRolloutPolicy(object *unstructured.Unstructured) []error {
	definition := policyDefinition()
	content := object.DeepCopy().Object
	definition.applyDefaults(content)
	return Causes(definition.check(context.Background(), content, nil).ToAggregate())
}
