package variables_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

type settings = map[string]string

func definitions(t *testing.T, given settings) []clusterv1.ClusterClassVariable {
	t.Helper()
	parsed, err := variables.ParseSettings(given)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Definitions()
}

// offered returns the names that some settings offer, and fails the test if one is there twice.
func offered(t *testing.T, given settings) []string {
	t.Helper()
	var names []string
	for _, definition := range definitions(t, given) {
		if slices.Contains(names, definition.Name) {
			t.Errorf("%s is offered twice under the settings %q", definition.Name, given)
		}
		names = append(names, definition.Name)
	}
	return names
}

func TestVariablesSettingChoosesWhatIsOffered(t *testing.T) {
	for _, list := range []string{"default,-users,nodeSetup", " -users ,\n nodeSetup, default, ", "default,ntp,nodeSetup,nodeSetup,-users,default"} {
		got := offered(t, settings{"variables": list})
		if !slices.Contains(got, "nodeSetup") || !slices.Contains(got, "ntp") || slices.Contains(got, "users") || slices.Contains(got, "extraArgs") {
			t.Errorf("%q offers %v", list, got)
		}
	}
	if diff := cmp.Diff([]string{"acmeNtp", "acmeTrustedCAs"}, offered(t, settings{"variables": "trustedCAs,ntp", "variablePrefix": "acme"})); diff != "" {
		t.Error(diff)
	}
}

func TestNamesAreThoseOnACluster(t *testing.T) {
	parsed, err := variables.ParseSettings(settings{"variables": "kubeconfig,openstack,workloadSecrets,argoCD,ntp,audit", "variablePrefix": "x"})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"xKubeconfig", "xOpenstack", "xWorkloadSecrets", "xArgoCD", "xNtp", "xAudit"}, parsed.Names()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"xOpenstack", "xNtp", "xAudit"}, parsed.PatchedNames()); diff != "" {
		t.Error(diff)
	}
}

func TestABlankRolloutPolicyIsNone(t *testing.T) {
	for text, want := range map[string]string{" ": "", " fleet.example\n": "fleet.example"} {
		given := settings{variables.RolloutPolicyKey: text, "variables": "ntp", "locked": "ntp"}
		if got := variables.RolloutPolicyName(given); got != want {
			t.Errorf("%q names %q", text, got)
		}
		if hasLock := strings.Contains(hook.JSON(definitions(t, given)), "is locked"); hasLock != (want == "") {
			t.Errorf("with %q, the schema has the lock: %t", text, hasLock)
		}
	}
}

func TestBadSettingsAreNamedWithTheirRemedy(t *testing.T) {
	for _, tc := range []struct{ key, value, want string }{
		{"variable", "ntp", `setting variable: there is no such setting; did you mean "variables"?`},
		{"ntp", "{}", `did you mean "values.ntp"?`},
		{"value.ntp", "{}", `did you mean "values.ntp"?`},
		{"values.npt", "{}", `setting values.npt: there is no variable "npt"; did you mean "ntp"?`},
		{"variables", "default,-user", `there is no variable "user"; did you mean "users"?`},
		{"variables", "defaults", `did you mean "default"?`},
		{"variables", "-users", `write "default,-users"`},
		{"locked", "ntp,proxi", `setting locked: there is no variable "proxi"; did you mean "proxy"?`},
		{"variablePrefix", "a.b", "setting variablePrefix: must be"},
		{"rolloutPolicy", "a,b", "setting rolloutPolicy: must be the name of one RolloutPolicy"},
		{"outputRevision", "3", `no revision "3"`},
		{"outputRevision", "1", "no longer supported; remove the setting, after running capivara plan"},
		{"secretNames", "a b", "separate names with commas"},
		{"kubeconfigMetadataKeys", "*.example.com/a", "followed by *"},
		{"values.ntp", "{server: [a]}", `values.ntp.server: is not a field; did you mean "servers"?`},
		{"values.ntp", "{servers: [a], servers: [b]}", "no repeated key"},
		{"values.ntp", "servers: [a]\n---\nservers: [b]", "one valid YAML document"},
		{"values.ntp", "null", "values.ntp: has no value"},
		{"values.proxy", "http: 'http://user:hunter2@proxy", "one valid YAML document"},
		{"values.proxy", "http: 'user:hunter2@proxy'", "values.proxy.http: must be a URL"},
	} {
		_, err := variables.ParseSettings(settings{tc.key: tc.value})
		if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %q gave %v, want %q and no password", tc.key, tc.value, err, tc.want)
		}
	}
}

func TestClassValueAppliesUnlessTheClusterHasItsOwn(t *testing.T) {
	given := settings{"values.ntp": "servers:\r\n- fleet.example.com\r\n", "variablePrefix": "acme"}
	for own, want := range map[string][]string{"": {"fleet.example.com"}, "{servers: [own.example.com]}": {"own.example.com"}, "{}": nil} {
		cluster := hook.Cluster{Settings: given}
		if own != "" {
			cluster.Values = hook.Values{"acmeNtp": own}
		}
		if got := cluster.Patch(t).Kubeadm(hook.Worker).NTP.Servers; !slices.Equal(got, want) {
			t.Errorf("with the Cluster's value %q the servers are %v, want %v", own, got, want)
		}
	}
	if changed := (hook.Cluster{Settings: settings{"values.ntp": " "}}).Patch(t).Changed; changed != nil {
		t.Errorf("a blank setting patched %v", changed)
	}
}

func TestClassValueNeverStopsAnUnrelatedClass(t *testing.T) {
	patched := hook.Cluster{
		Settings: settings{
			"values.nodeSetup": "not even valid",
			"values.apiServer": "{certSANs: [a]}",
			"values.openstack": "{credentials: {secretName: not-allowed}}",
			"values.proxy":     "{http: 'http://proxy', apiServer: true}",
			"secretNames":      "other",
		},
		ControlPlane: hosted,
	}.Patch(t)
	want := []string{
		"values.apiServer is skipped: it needs a KubeadmControlPlaneTemplate, and this Cluster has none",
		"values.nodeSetup is skipped: the class does not offer that variable",
		"values.openstack is skipped: it needs an OpenStackClusterTemplate for its credentials, and this Cluster has none",
		"values.proxy.apiServer is skipped: it needs a KubeadmControlPlaneTemplate, and this Cluster has none",
	}
	if diff := cmp.Diff(want, patched.Outcome.Skipped); diff != "" {
		t.Error(diff)
	}
	if !slices.Equal(patched.Changed, []string{hook.Worker}) {
		t.Errorf("patched %v, want the proxy on the workers alone", patched.Changed)
	}
}

func TestLockedVariableIsRefusedEverywhere(t *testing.T) {
	given := settings{"locked": "ntp", "values.ntp": "{servers: [fleet]}"}
	hook.Cluster{Settings: given, Values: hook.Values{"ntp": "{}"}}.Refused(t, "ntp: is locked")
	hook.Cluster{Settings: given, Pools: []hook.Template{{Name: "gpu", Overrides: hook.Values{"ntp": "{}"}}}}.Refused(t, "[MachineDeployment gpu] ntp: is locked")
	if got := (hook.Cluster{Settings: given}).Patch(t).Kubeadm(hook.Worker).NTP.Servers; !slices.Equal(got, []string{"fleet"}) {
		t.Errorf("the servers are %v", got)
	}
}

func TestOriginOfAValueDoesNotChangeThePatch(t *testing.T) {
	plain := hook.Cluster{Values: hook.FullValues()}
	prefixed := hook.Cluster{Values: hook.Values{}, Settings: settings{"variables": hook.AllVariables(), "variablePrefix": "zz", "outputRevision": "2"}}
	fleet := hook.Cluster{Settings: settings{"variables": hook.AllVariables(), "schemaRevision": "7"}}
	for name, value := range plain.Values {
		prefixed.Values["zz"+strings.ToUpper(name[:1])+name[1:]] = value
		fleet.Settings["values."+name] = value
	}
	want := plain.Patch(t).Spec(hook.ControlPlane)
	for _, cluster := range []hook.Cluster{prefixed, fleet} {
		if diff := cmp.Diff(want, cluster.Patch(t).Spec(hook.ControlPlane)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEverySettingShowsInTheSchemasWithoutItsPassword(t *testing.T) {
	seen := map[string]bool{hook.JSON(definitions(t, nil)): true}
	for key, value := range (settings{
		"values.proxy": "{http: 'http://user:hunter2@proxy'}", "skipWorkerClasses": "windows", "outputRevision": "2", "schemaRevision": "2",
	}) {
		schemas := hook.JSON(definitions(t, settings{key: value}))
		if seen[schemas] || strings.Contains(schemas, "hunter2") {
			t.Errorf("%s leaves the schemas as they were, or shows its password", key)
		}
		seen[schemas] = true
	}
}

func TestOneClassCannotChangeAnothersSchemas(t *testing.T) {
	before := hook.JSON(definitions(t, nil))
	definitions(t, settings{"locked": "ntp,users,kubeconfig", "secretNames": "a", "kubeconfigMetadataKeys": "b"})
	if hook.JSON(definitions(t, nil)) != before {
		t.Error("settings leaked into the shared schemas")
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("variables", "default,-users,nodeSetup", "secretNames", "a,b*")
	f.Add("values.ntp", "{servers: [a]}", "locked", "ntp")
	f.Add("values.kubeconfig", "metadata: &a {labels: {a: b}}\n", "kubeconfigMetadataKeys", "a/*")
	for name, value := range hook.FullValues() {
		f.Add("values."+name, value, "variables", name)
	}
	f.Fuzz(func(t *testing.T, key1, value1, key2, value2 string) {
		given := settings{key1: value1, key2: value2}
		if _, err := variables.ParseSettings(given); err != nil {
			_, again := variables.ParseSettings(given)
			if _, typed := errors.AsType[*variables.Error](err); !typed || err.Error() == "" || again == nil || again.Error() != err.Error() {
				t.Fatalf("the error is untyped, empty or unstable: %v, then %v", err, again)
			}
			return
		}
		offered(t, given)
		// Call panics if the hook does.
		_, _ = hook.Call(hook.Cluster{Settings: given, Infrastructure: openStack}.Request())
	})
}

func TestASettingInJSONKeepsControlCharacters(t *testing.T) {
	value := hook.JSON(map[string]any{"files": []any{map[string]string{"path": "/a", "content": "a\u0085b\x7f\uffff"}}})
	inCluster := hook.Cluster{Values: hook.Values{"nodeSetup": value}}
	inSettings := hook.Cluster{Settings: map[string]string{"variables": "nodeSetup", "values.nodeSetup": value}}
	if got, want := inSettings.Patch(t).Spec(hook.Worker), inCluster.Patch(t).Spec(hook.Worker); got != want {
		t.Errorf("the setting gives:\n%s\nand the Cluster's value:\n%s", got, want)
	}
}
