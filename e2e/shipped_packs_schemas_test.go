package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/variables"
)

// forEachProviderPack leaves out the packs that need the build tag corpus if that is not set, and those that have only
// values, which have tests of their own.
func forEachProviderPack(t *testing.T, test func(t *testing.T, provider string, pack *v1alpha1.VariablePack)) {
	forEachShippedPack(t, func(t *testing.T, name string, pack *v1alpha1.VariablePack) {
		if len(pack.Spec.Targets)+len(pack.Spec.Variables)+len(pack.Spec.Patches) > 0 && testprogram.HasCRDs(name) {
			test(t, name, pack)
		}
	})
}

// forEachShippedPack runs a subtest for each file in packs, with the file's name without its extension.
func forEachShippedPack(t *testing.T, test func(t *testing.T, provider string, pack *v1alpha1.VariablePack)) {
	for _, path := range mustGlob(t, "../packs/*.yaml") {
		provider := strings.TrimSuffix(filepath.Base(path), ".yaml")
		t.Run(provider, func(t *testing.T) { test(t, provider, readYAML[v1alpha1.VariablePack](t, path)) })
	}
}

// discoverPack returns a pack's variables, and fails the test unless the pack is Ready with the CRDs that match a glob.
func discoverPack(t *testing.T, crds string, spec v1alpha1.VariablePackSpec) []clusterv1.ClusterClassVariable {
	t.Helper()
	installed := &testhook.Installed{}
	for _, crd := range testhook.ReadCRDs(crds) {
		installed.AddCRD(crd)
	}
	packs := variables.NewPacks(installed)
	_, _, err := packs.Check(t.Context(), installed.AddPack("tested", testhook.JSON(spec)))
	fixture.Must(t, err)
	request, response := &runtimehooksv1.DiscoverVariablesRequest{}, &runtimehooksv1.DiscoverVariablesResponse{}
	request.Settings = map[string]string{"packs": "tested", "variables": "none"}
	handlers.Hooks{Packs: packs}.DiscoverVariables(t.Context(), request, response)
	if response.Status != runtimehooksv1.ResponseStatusSuccess {
		t.Fatal(response.Message)
	}
	return response.Variables
}

func TestEachVariableOfAShippedPackIsTriedAndDocumented(t *testing.T) {
	t.Parallel()
	reference, err := os.ReadFile("../docs/pack-reference.md")
	fixture.Must(t, err)
	forEachProviderPack(t, func(t *testing.T, provider string, pack *v1alpha1.VariablePack) {
		var names []string
		for _, variable := range discoverPack(t, filepath.Join(testprogram.CRDs(t, provider), "*.yaml"), pack.Spec) {
			names = append(names, variable.Name)
			if variable.Schema.OpenAPIV3Schema.Description == "" {
				t.Errorf("%s has no description", variable.Name)
			}
			if slices.ContainsFunc(variables.Catalogue(), func(builtin variables.Variable) bool { return builtin.Name == variable.Name }) {
				t.Errorf("%s has the name of a built-in variable", variable.Name)
			}
		}
		for _, path := range mustGlob(t, "testdata/packs/*/"+provider+"*.yaml") {
			accepted := readYAML[providerCases](t, path).Accepted
			for _, name := range names {
				if !slices.ContainsFunc(accepted, func(value acceptedValue) bool { return value.Name == name }) {
					t.Errorf("%s has no value for %s", path, name)
				}
			}
		}
		row := regexp.QuoteMeta("[`"+pack.Name+"`](../packs/"+provider+".yaml)") + ".* `" + strings.Join(names, "`, `") + "` \\|\n"
		if !regexp.MustCompile(row).Match(reference) {
			t.Errorf("docs/pack-reference.md has no row that matches %s", row)
		}
	})
}

// sensitiveField matches the path of a credential, an identity, a key, a place to which credentials are sent, and a file of the host.
var sensitiveField = regexp.MustCompile(`(?i)identit|credential|secret|password|token|serviceaccount|iaminstance|encryption|crypto|` +
	`protectedsettings|\.s3\b|mounts|\.\*$|^\w+\.(server|thumbprint|project|subscriptionID|serviceEndpoints)\b`)

// reachableFields returns the path of each field that a pack's variables can set. It ends in * where any field is accepted.
func reachableFields(t *testing.T, provider string, spec v1alpha1.VariablePackSpec) []string {
	var paths []string
	var walk func(path string, s clusterv1.JSONSchemaProps)
	walk = func(path string, s clusterv1.JSONSchemaProps) {
		paths = append(paths, path)
		if ptr.Deref(s.XPreserveUnknownFields, false) {
			paths = append(paths, path+".*")
		}
		for name, property := range s.Properties {
			walk(path+"."+name, property)
		}
		for _, below := range []*clusterv1.JSONSchemaProps{s.Items, s.AdditionalProperties} {
			if below != nil {
				walk(path, *below)
			}
		}
	}
	for _, variable := range discoverPack(t, filepath.Join(testprogram.CRDs(t, provider), "*.yaml"), spec) {
		for _, entry := range spec.Variables {
			if name, _, _ := strings.Cut(entry.Name, "."); name == variable.Name {
				for _, path := range entry.Sets {
					walk(path, variable.Schema.OpenAPIV3Schema)
				}
			}
		}
	}
	return paths
}

func TestShippedPacksReachNoCredentialOrIdentity(t *testing.T) {
	t.Parallel()
	forEachProviderPack(t, func(t *testing.T, provider string, pack *v1alpha1.VariablePack) {
		for _, path := range reachableFields(t, provider, pack.Spec) {
			if sensitiveField.MatchString(path) {
				t.Errorf("a Cluster can set %s", path)
			}
		}
		everything := v1alpha1.VariablePackSpec{Targets: pack.Spec.Targets}
		for _, target := range everything.Targets {
			everything.Variables = append(everything.Variables, v1alpha1.Variable{Name: target.Name, Sets: []string{target.Name}, Fields: []string{"*"}})
		}
		if !slices.ContainsFunc(reachableFields(t, provider, everything), sensitiveField.MatchString) {
			t.Error("the test finds nothing even in a pack that offers every field")
		}
	})
}

// An API server refuses an edit of a pack, so a user could not apply a file whose spec had changed under the same name.
func TestShippedPacksChangeOnlyWithTheirNames(t *testing.T) {
	t.Parallel()
	digests := map[string]string{
		"aws-v1":       "bb766a5e0dd25a9a",
		"azure-v1":     "90e103c8791a8da1",
		"docker-v1":    "8bba53b7ab1bfb07",
		"gcp-v1":       "a36ba1de81dbe7ce",
		"hardening-v1": "9bbe21117493a43f",
		"openstack-v1": "09477fbb83ced19a",
		"rke2-v1":      "eab18060b5984ff0",
		"vsphere-v1":   "e3111945c044a7f8",
	}
	forEachShippedPack(t, func(t *testing.T, file string, pack *v1alpha1.VariablePack) {
		if !regexp.MustCompile(`^` + file + `-v\d+$`).MatchString(pack.Name) {
			t.Errorf("the name %s is not that of the file with a version", pack.Name)
		}
		if got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(testhook.JSON(pack.Spec)))); got != digests[pack.Name] {
			t.Errorf("the spec of %s has the digest %s; give the pack its next version, and add that here", pack.Name, got)
		}
	})
}
