package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestDangers(t *testing.T) {
	const (
		removed = "encryption at rest is removed"
		edited  = "of Secret default/keys changes"
	)
	whole := wholeFleet(t)
	setting := func(name, value string) text { return whole.with(moreVariables, variable(name, value)) }
	encrypted := setting("encryptionAtRest", "{configFrom: {name: keys, key: config}}")
	v1beta1 := []string{"v1beta2, kind: KubeadmControlPlaneTemplate", "v1beta1, kind: KubeadmControlPlaneTemplate"}
	byClass := whole.with(morePatches, controlPlanePatch("clusterConfiguration", "{apiServer: {extraArgs: [{name: encryption-provider-config, value: /etc/keys}]}}"))
	keys, newKeys := secret("keys", "stringData: {config: SEKRIT-1}"), secret("keys", "stringData: {config: SEKRIT-2}")
	withUser := setting("users", "[{name: ops, passwordHashFrom: {name: keys, key: config}}]")
	inOnePool := whole.with(settings, "settings: {variables: 'ntp,controlPlaneImages,nodeSetup'}",
		"md-1, replicas: 4", "md-1, replicas: 4, variables: {overrides: [{name: nodeSetup, value: {files: [{path: /etc/a, contentFrom: {name: keys, key: config}}]}}]}")

	for name, test := range map[string]struct {
		before, after   text
		targets, danger string
	}{
		"encryption is removed":            {before: encrypted, after: whole, targets: "prod", danger: removed},
		"encryption is removed in v1beta1": {before: encrypted.with(v1beta1...), after: whole.with(v1beta1...), targets: "prod", danger: removed},
		"the class's value is removed": {
			before: whole.with(settings, `settings: {values.encryptionAtRest: "{configFrom: {name: keys, key: config}}"}`), after: whole,
			targets: "prod", danger: removed,
		},
		"the class's own flag is removed":   {before: byClass, after: whole, targets: "prod", danger: removed},
		"the variable takes the flag over":  {before: byClass, after: encrypted},
		"encryption is added":               {before: whole.and(keys), after: encrypted.and(newKeys)},
		"keys are rotated under a new name": {before: encrypted.and(keys), after: encrypted.and(newKeys).with("name: keys", "name: keys-2")},
		"keys are edited":                   {before: encrypted.and(keys), after: encrypted.and(newKeys), targets: "prod", danger: edited},
		"a password is edited":              {before: withUser.and(keys), after: withUser.and(newKeys), targets: "prod md-0 md-1 mp-0", danger: edited},
		"one pool's file is edited":         {before: inOnePool.and(keys), after: inOnePool.and(newKeys), targets: "md-1", danger: edited},
		"the same value in base64":          {before: encrypted.and(keys), after: encrypted.and(secret("keys", "data: {config: U0VLUklULTE=}"))},
		"another key is added":              {before: encrypted.and(keys), after: encrypted.and(keys.with("}\nstringData: {", "}\nstringData: {more: a, "))},
		"a Secret that nothing names":       {before: whole.and(keys), after: whole.and(newKeys)},
		"the key is removed": {
			before: encrypted.and(keys), after: encrypted.and(secret("keys", "stringData: {other: SEKRIT-1}")), targets: "prod", danger: "lacks the key config",
		},
		"the Secret is deleted": {before: encrypted.and(keys), after: encrypted, targets: "prod", danger: "Secret default/keys is deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := mustPrune(t, test.before, test.after)
			var targets []string
			for _, target := range result.Clusters[0].Targets {
				if len(target.Dangers) > 0 {
					targets = append(targets, target.Name)
				}
			}
			dangers := strings.Join(result.Dangers, "\n")
			if strings.Join(targets, " ") != test.targets || !strings.Contains(dangers, test.danger) || len(result.Dangers) != min(len(targets), 1) {
				t.Errorf("%v have the dangers %q: %s", targets, dangers, reasons(result))
			}
			if !strings.HasPrefix(reasons(result), dangers) || strings.Contains(fmt.Sprint(result), "SEKRIT") || len(result.Clusters[0].Targets) == 1 {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestOneEditedSecretPlansTheClustersThatUseIt(t *testing.T) {
	before := wholeFleet(t).with(moreVariables,
		variable("encryptionAtRest", "{configFrom: {name: keys, key: config}}")+"    - {name: workloadSecrets, value: [{secretName: keys, keys: [shared]}]}\n",
	).and(secret("keys", "stringData: {config: a, shared: b}"))

	result := mustPlan(t, before, secret("keys", "stringData: {config: c, shared: b}"))
	if got := verdicts(result.Clusters[0]); got != "" || len(result.Dangers) != 1 {
		t.Errorf("got %q and the dangers %q", got, result.Dangers)
	}
	result = mustPlan(t, before, secret("keys", "stringData: {config: a, shared: c}"))
	if got := verdicts(result.Clusters[0]); got != "kube-system/keys in-place" || len(result.Dangers) != 0 {
		t.Errorf("got %q and the dangers %q", got, result.Dangers)
	}
}

func TestAnotherEncryptionConfigurationMustReadWhatIsStored(t *testing.T) {
	const (
		one, two, identity = "{aescbc: {keys: [{name: one, secret: SEKRIT-1}]}}", "{aescbc: {keys: [{name: two, secret: SEKRIT-2}]}}", "{identity: {}}"
		off                = ""
	)
	rule := func(resources string, providers ...string) string {
		return fmt.Sprintf(`{resources: ["%s"], providers: [%s]}`, resources, strings.Join(providers, ", "))
	}
	fleetWith := func(name, rules string) text {
		if rules == off {
			return wholeFleet(t)
		}
		return wholeFleet(t).with(moreVariables, variable("encryptionAtRest", "{configFrom: {name: "+name+", key: config}}")).
			and(secret(name, "stringData: {config: '{kind: EncryptionConfiguration, resources: ["+rules+"]}'}"))
	}
	// These get one ordinary warning.
	skipsAStep := map[string]int{"turned on": 1, "a wildcard covers it": 1, "a key is added in first place": 1}
	for name, test := range map[string]struct {
		before, after string
		unreadable    bool
	}{
		"turned on":                     {off, rule("secrets", one, identity), false},
		"turned on without identity":    {off, rule("secrets", one), true},
		"a key is added in first place": {rule("secrets", one), rule("secrets", two, one), false},
		"turned on in second place":     {off, rule("secrets", identity, one), false},
		"a key is added":                {rule("secrets", one), rule("secrets", one, two), false},
		"it moves to first place":       {rule("secrets", one, two), rule("secrets", two, one), false},
		"the old key is removed":        {rule("secrets", two, one), rule("secrets", two), false},
		"the key is replaced":           {rule("secrets", one), rule("secrets", two, identity), true},
		"it has another value":          {rule("secrets", one), rule("secrets", strings.Replace(one, "SEKRIT-1", "SEKRIT-2", 1)), true},
		"it has another name":           {rule("secrets", one), rule("secrets", strings.Replace(one, "one", "first", 1)), true},
		"it has another provider":       {rule("secrets", one), rule("secrets", strings.Replace(one, "aescbc", "aesgcm", 1)), true},
		"a resource is dropped":         {rule("secrets", one) + "," + rule("configmaps", one), rule("secrets", one), true},
		"a wildcard covers it":          {rule("secrets", one), rule("*.", one, identity), false},
		"another group's wildcard":      {rule("secrets", one), rule("*.apps", one, identity), true},
		"a wildcard is narrowed":        {rule("*.*", one), rule("secrets", one), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := mustPrune(t, fleetWith("old", test.before), fleetWith("new", test.after))
			if strings.Contains(fmt.Sprint(result.Dangers), "Secret default/new lacks a key") != test.unreadable ||
				strings.Contains(fmt.Sprint(result.Warnings), "running API servers lack") != (skipsAStep[name] == 1) ||
				len(result.Warnings) != len(result.Dangers)+skipsAStep[name] || strings.Contains(fmt.Sprint(result), "SEKRIT") {
				t.Errorf("got %+v", result)
			}
		})
	}

	before := wholeFleet(t).with(moreVariables, variable("encryptionAtRest", "{configFrom: {name: old, key: config}}"))
	if got := reasons(mustPlan(t, before, before.with("name: old", "name: new"))); !strings.Contains(got, "the files do not show the keys of both") {
		t.Errorf("without the Secrets, got %s", got)
	}
}
