package handlers_test

import (
	"context"
	"fmt"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
)

func ExampleHooks_DiscoverVariables() {
	var request runtimehooksv1.DiscoverVariablesRequest
	request.Settings = map[string]string{"variables": "ntp,users", "variablePrefix": "acme"}

	var response runtimehooksv1.DiscoverVariablesResponse
	handlers.Hooks{}.DiscoverVariables(context.Background(), &request, &response)
	for _, variable := range response.Variables {
		fmt.Println(variable.Name, variable.Schema.OpenAPIV3Schema.Type)
	}
	// Output:
	// acmeNtp object
	// acmeUsers array
}
