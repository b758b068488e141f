package variables_test

import (
	"strings"
	"testing"

	utilfeature "k8s.io/component-base/featuregate/testing"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/feature"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// Cluster API checks the structure, rules and cost of a discovered schema like those of a class's own. One error stops the class.
func TestClusterAPIAcceptsTheSchemas(t *testing.T) {
	utilfeature.SetFeatureGateDuringTest(t, feature.Gates, feature.ClusterTopology, true)
	all := ""
	for _, v := range variables.Catalogue() {
		all += v.Name + ","
	}
	checked := map[string]bool{}
	for name, given := range map[string]settings{
		"plain":                {"variables": all},
		"locked":               {"variables": all, "locked": all, "secretNames": "", "kubeconfigMetadataKeys": "", "argoCDProjects": "", "variablePrefix": "acme"},
		"many limits":          {"variables": all, "secretNames": strings.Repeat("name,team-*,", 60), "kubeconfigMetadataKeys": strings.Repeat("key,example.com/*,", 60), "argoCDProjects": strings.Repeat("name,team-*,", 60)},
		"a rollout policy":     {"variables": all, "rolloutPolicy": "a", "secretNames": "a,b*", "kubeconfigMetadataKeys": "a,b*", "argoCDProjects": "a,b*"},
		"past a rule's length": {"secretNames": strings.Repeat("some-secret-name,", 400)},
	} {
		reference := clusterv1.ClusterClassTemplateReference{APIVersion: "example.com/v1", Kind: "SomeTemplate", Name: "some"}
		class := &clusterv1.ClusterClass{}
		class.Spec.Infrastructure.TemplateRef, class.Spec.ControlPlane.TemplateRef = reference, reference
		for _, d := range definitions(t, given) {
			// Cluster API checks each schema on its own, and most differ between the cases only in the settings' digest.
			digest := d.Schema.OpenAPIV3Schema.XMetadata.Annotations["capivara.dev/settings-digest"]
			if key := strings.ReplaceAll(hook.JSON(d), digest, ""); !checked[key] {
				checked[key] = true
				class.Spec.Variables = append(class.Spec.Variables, d)
			}
		}
		if _, err := (&admission.ClusterClass{}).ValidateCreate(t.Context(), class); err != nil {
			t.Fatalf("%s: %s", name, strings.ReplaceAll(err.Error(), ", spec.variables", "\nspec.variables"))
		}
	}
}
