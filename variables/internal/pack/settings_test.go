package pack_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

const threeVariables = `
- {name: flavor, sets: [machines.flavor], default: small}
- {name: key, sets: [machines.sshKeyName]}
- {name: tags, sets: [machines.tags]}`

func namesOf(discovered []clusterv1.ClusterClassVariable) string {
	var names []string
	for _, d := range discovered {
		names = append(names, d.Name)
	}
	return strings.Join(names, " ")
}

func TestWhatAClassOffers(t *testing.T) {
	for _, tc := range []struct {
		settings       settings
		ends, excludes string
		err            string
	}{
		{settings: settings{"variables": "none"}, ends: "flavor key tags", excludes: "ntp"},
		{settings: settings{"variables": "default"}, ends: "certificateRenewal flavor key tags"},
		{settings: settings{"variables": "ntp,-key"}, ends: "ntp flavor tags", excludes: "users"},
		{settings: settings{"variables": "none,-key"}, ends: "flavor tags", excludes: "ntp"},
		{settings: settings{"variables": "-key"}, ends: "certificateRenewal flavor tags"},
		{settings: settings{"variablePrefix": "acme"}, ends: "acmeFlavor acmeKey acmeTags"},
		{settings: settings{"variables": "none", "packs": ""}, excludes: "flavor"},
		{settings: settings{"variables": "none,ntp"}, err: "has none together with built-in variables"},
		{settings: settings{"variables": "non"}, err: `did you mean "none"`},
		{settings: settings{"variables": "none,-flavr"}, err: `did you mean "flavor"`},
		{settings: settings{"values.flavor": "huge"}, err: `values.flavor: supported values: "small", "large"`},
		{settings: settings{"packs": "acne"}, err: `VariablePack acne: was not found; apply it, or did you mean "acme"?`},
		{settings: settings{"pack": "variables: [{name: key, schema: {type: string}}]"}, err: "the variable key is defined twice, by VariablePack acme and by the setting pack"},
		{settings: settings{"pack": "variables: [{name: Key, schema: {type: string}}]", "variablePrefix": "a"}, err: "would both be named aKey"},
		{settings: settings{"pack": "variabels: []"}, err: `setting pack: spec.variabels: is not a field; did you mean "variables"?`},
		{settings: settings{"pack": "a: [b"}, err: "setting pack: must be one valid YAML document"},
		{settings: settings{"pack": "patches: [{name: a}]"}, err: "setting pack: patches: are allowed only in a VariablePack"},
		{settings: settings{"pack": "variables: [{name: a, required: true, schema: {type: string}}]", "locked": "a"}, err: "give it a value with the setting values.a"},
	} {
		t.Run(hook.JSON(tc.settings), func(t *testing.T) {
			discovered, err := discover(t, withPack(threeVariables, tc.settings))
			expectError(t, err, tc.err)
			if names := namesOf(discovered); !strings.HasSuffix(names, tc.ends) || tc.excludes != "" && strings.Contains(names, tc.excludes) {
				t.Errorf("the class offers %s", names)
			}
		})
	}
}

func TestClassValuesLocksAndPrefixWorkOnAPacksVariables(t *testing.T) {
	c := withPack(threeVariables, settings{"variablePrefix": "acme", "values.flavor": "large", "values.tags": "[class]", "locked": "tags,key"})
	discovered := mustDiscover(t, c)
	// If the default were written into the Cluster, it would hide the class's value.
	admitted, err := admit(t, discovered, nil)
	if err != nil || len(admitted) > 0 {
		t.Fatalf("the Cluster got %v: %v", admitted, err)
	}
	expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "{flavor: large, tags: [class]}"})
	c.Values = hook.Values{"acmeFlavor": "small"}
	expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "{flavor: small, tags: [class]}"})

	for name, value := range (hook.Values{"acmeTags": "[own]", "acmeKey": "own"}) {
		c.Values = hook.Values{name: value}
		_, err := admitUpdate(t, discovered, c.Values, c.Values)
		expectError(t, err, "")
		c.Refused(t, name+": is locked by the class")
	}

	lockedDefault := withPack(threeVariables, settings{"locked": "flavor"})
	_, err = admitUpdate(t, mustDiscover(t, lockedDefault), hook.Values{"flavor": "small"}, hook.Values{"flavor": "large"})
	expectError(t, err, "is locked")
	expectSpecs(t, lockedDefault.Patch(t), map[string]string{workerMachine: "{flavor: small}"})
}

func TestPackMayUseTheNameOfABuiltinVariableThatIsNotOffered(t *testing.T) {
	const entries = "[{name: ntp, sets: [machines.sshKeyName]}, {name: openstack, sets: [machines.flavor]}, {name: nodeSetup, sets: [machines.spot]}]"
	_, err := discover(t, withPack(entries, settings{"variables": "default"}))
	expectError(t, err, `the variable ntp is defined twice, as a built-in variable and by VariablePack acme; leave the built-in one out with the setting variables: "default,-ntp"`)

	for _, offered := range []string{"none", "users", "default,-ntp,-openstack"} {
		c := withPack(entries, settings{"variables": offered})
		c.Values, c.Infrastructure.Kind = hook.Values{"ntp": "key", "openstack": "small", "nodeSetup": "true"}, "OpenStackClusterTemplate"
		expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "{sshKeyName: key, flavor: small, spot: true}", hook.Worker: "{}", hook.Infrastructure: "{}"})

		class := &clusterv1.ClusterClass{}
		for _, d := range mustDiscover(t, c) {
			class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
				Name: d.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "capivara", Schema: d.Schema}},
			})
		}
		if name := variables.ResolveCluster(class, &clusterv1.Cluster{}).OpenStack.Name; name != "" {
			t.Errorf("the controllers take %s for the built-in variable", name)
		}
		if packs := variables.DiscoveredPacks(class, "capivara"); !slices.Equal(packs, []string{"acme"}) {
			t.Errorf("the status names the packs %v", packs)
		}
	}
}

// Between an edit of the ExtensionConfig and the next discovery, Cluster API sends the old variables with the new settings.
func TestChangeOfSettingsNeverDropsAPatchInSilence(t *testing.T) {
	for message, change := range map[string]settings{
		"key: is in none of the packs that the settings name": {"packs": ""},
		"key: is not offered under the settings":              {"variables": "none,-key"},
		"key: is not offered under the settings variables":    {"variablePrefix": "acme"},
		"added: is required":                                  {"pack": "variables: [{name: added, required: true, schema: {type: string}}]"},
	} {
		c := withPack(threeVariables, change)
		c.Values = hook.Values{"key": `""`}
		c.Refused(t, message)
	}
	c := hook.Cluster{Settings: settings{"pack": "variables: [{name: kept, schema: {type: string}}]"}, Values: hook.Values{"removed": "a"}}
	c.Refused(t, "removed: is in none of the packs")
}

type coldCache struct{ *hook.Installed }

var errCold = errors.New("the cache has not synced")

func (coldCache) Packs(context.Context) (map[string]*v1alpha1.VariablePack, error) {
	return nil, errCold
}
func (coldCache) CRDNames(context.Context) ([]string, bool, error) { return nil, false, errCold }

func TestPackThatCannotBeReadFailsOnlyTheClassesThatNameIt(t *testing.T) {
	for name, packs := range map[string]*variables.Packs{"cold": variables.NewPacks(coldCache{}), "no source": nil} {
		t.Run(name, func(t *testing.T) {
			hook.Cluster{Packs: packs, Settings: settings{"fleetPacks": "acme"}}.Refused(t, "VariablePack acme cannot be read")
			if patched := (hook.Cluster{Packs: packs, Values: hook.Values{"ntp": "{servers: [a]}", "foreign": "1"}}).Patch(t); len(patched.Changed) != 2 {
				t.Errorf("a class without packs got patches for %v", patched.Changed)
			}

			own := hook.Cluster{Packs: packs, Settings: settings{"pack": targets + "variables: [{name: v, schema: {type: string}, sets: [machines.flavor]}]"}, Values: hook.Values{"v": "a"}}
			mustDiscover(t, own)
			expectSpecs(t, own.Patch(t), map[string]string{workerMachine: "{flavor: a}"})
			_, err := discover(t, hook.Cluster{Packs: packs, Settings: settings{"pack": targets + "variables: [{name: v, sets: [machines.flavor]}]"}})
			expectError(t, err, "setting pack takes schemas from CRDs, which cannot be read")
		})
	}
}

func TestNamesOfAPacksVariablesReachNoMetricLabel(t *testing.T) {
	patched, _ := hook.Call(hook.Cluster{Settings: settings{"pack": "variables: [{name: any, schema: {type: string}}]"}, Values: hook.Values{"any": "1"}}.Request())
	if got := patched.Outcome.FailedVariables; !slices.Equal(got, []string{"pack"}) {
		t.Errorf("the failed variables are %v", got)
	}
}
