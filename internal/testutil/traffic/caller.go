// Package traffic calls the hooks as Cluster API does, once or repeatedly. It also imitates the Service in front of the replicas.
package traffic

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
)

// The hooks' paths, written out so that a test fails if they change.
const (
	DiscoverVariablesPath = "/hooks.runtime.cluster.x-k8s.io/v1alpha1/discovervariables/discover-variables"
	GeneratePatchesPath   = "/hooks.runtime.cluster.x-k8s.io/v1alpha1/generatepatches/generate-patches"
)

// Caller calls the hooks at URL.
type Caller struct {
	Client *http.Client
	URL    string
}

// Post returns the status and body of the answer.
func (c Caller) Post(ctx context.Context, path string, body io.Reader) (int, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+path, body)
	if err != nil {
		return 0, nil, err
	}
	response, err := c.Client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// Call decodes the answer into response. Anything but a Success response is an error.
func (c Caller) Call(ctx context.Context, path string, request []byte, response runtimehooksv1.ResponseObject) error {
	status, answer, err := c.Post(ctx, path, bytes.NewReader(request))
	if err != nil {
		return err
	}
	if status != http.StatusOK {
		return fmt.Errorf("status %d: %s", status, answer)
	}
	if err := json.Unmarshal(answer, response); err != nil {
		return err
	}
	if response.GetStatus() != runtimehooksv1.ResponseStatusSuccess {
		return fmt.Errorf("%s: %s", response.GetStatus(), response.GetMessage())
	}
	return nil
}

// Patch calls GeneratePatches, and fails unless the answer has patches.
func (c Caller) Patch(ctx context.Context, request []byte) error {
	var response runtimehooksv1.GeneratePatchesResponse
	if err := c.Call(ctx, GeneratePatchesPath, request, &response); err != nil || len(response.Items) > 0 {
		return err
	}
	return fmt.Errorf("no patches in %+v", response)
}

// PatchRequest returns a GeneratePatches request for Cluster fleet/loaded, with that many pools and values in JSON.
func PatchRequest(pools int, values map[string]string) []byte {
	return PatchRequestWithOverrides(pools, values, func(int) map[string]string { return nil })
}

// PatchRequestWithOverrides is like PatchRequest, and gives each pool the values that overrides returns for its index.
func PatchRequestWithOverrides(pools int, values map[string]string, overrides func(pool int) map[string]string) []byte {
	variable := func(name, value string) runtimehooksv1.Variable {
		return runtimehooksv1.Variable{Name: name, Value: apiextensionsv1.JSON{Raw: []byte(value)}}
	}
	request := runtimehooksv1.GeneratePatchesRequest{Variables: []runtimehooksv1.Variable{
		variable(runtimehooksv1.BuiltinsName, `{"cluster": {"namespace": "fleet", "name": "loaded"}}`),
	}}
	for name, value := range values {
		request.Variables = append(request.Variables, variable(name, value))
	}
	for i := range pools {
		name := fmt.Sprint("md-", i)
		request.Items = append(request.Items, runtimehooksv1.GeneratePatchesRequestItem{
			UID: types.UID(name),
			HolderReference: runtimehooksv1.HolderReference{
				APIVersion: "cluster.x-k8s.io/v1beta2", Kind: "MachineDeployment", Namespace: "fleet", Name: name,
				FieldPath: "spec.template.spec.bootstrap.configRef",
			},
			Object: runtime.RawExtension{Raw: fmt.Appendf(nil, `{"apiVersion": "bootstrap.cluster.x-k8s.io/v1beta2", "kind": "KubeadmConfigTemplate",
				"metadata": {"name": %[1]q}, "spec": {"template": {"spec": {"preKubeadmCommands": [%[1]q]}}}}`, name)},
			Variables: []runtimehooksv1.Variable{variable(runtimehooksv1.BuiltinsName,
				fmt.Sprintf(`{"machineDeployment": {"class": "worker", "topologyName": %q, "version": "v1.34.1"}}`, name))},
		})
		for name, value := range overrides(i) {
			request.Items[i].Variables = append(request.Items[i].Variables, variable(name, value))
		}
	}
	body, err := json.Marshal(request)
	if err != nil {
		panic(err)
	}
	return body
}

// SmallRequest returns a valid PatchRequest with one pool.
func SmallRequest() []byte {
	return PatchRequest(1, map[string]string{"ntp": `{"servers": ["time.example.com"]}`})
}
