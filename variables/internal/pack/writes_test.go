package pack_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testwork"
	"capivara.dev/capivara/variables"
)

func TestNoValueIsLostUnderAnother(t *testing.T) {
	const (
		size   = "sets: [machines.rootVolume.sizeGiB]"
		volume = "sets: [machines.rootVolume]"
		tags   = "sets: [machines.tags]"
		lost   = "first: would be lost, because the variable second of "
	)
	// want is the workers' spec, or the start of a refusal.
	for _, tc := range []struct {
		name, first, second string
		values, overrides   hook.Values
		class, want         string
	}{
		{"a default of the parent", size, volume + ", default: {type: hdd}", hook.Values{"first": "500"}, nil, "", lost},
		{"a default that Cluster API has written", size, volume + ", default: {type: hdd}", hook.Values{"first": "500", "second": "{type: hdd}"}, nil, "", lost},
		{"a default of the same field", size, size + ", default: 50", hook.Values{"first": "500"}, nil, "", lost},
		{"a default for the workers over their override", size, "sets: [workers.rootVolume.sizeGiB], default: 50", nil, hook.Values{"first": "500"}, "", lost},
		{"a result that the expression's text holds", volume + `, schema: {type: integer}, value: "{'sizeGiB': self > 500 ? 500 : self}"`, size + ", default: 30", hook.Values{"first": "50"}, nil, "", lost},
		{"a literal that the value chooses", volume + `, schema: {type: boolean}, value: "{'sizeGiB': self ? 500 : 50}"`, size + ", default: 30", hook.Values{"first": "true"}, nil, "", lost},
		{"literals that the value turns on", volume + `, schema: {type: boolean}, when: self, value: "{'sizeGiB': 500}"`, size + ", default: 30", hook.Values{"first": "true"}, nil, "", lost},
		{"a default over the class's value", size, size + ", default: 50", nil, nil, "500", "values." + lost},
		{"the parent", size, volume, hook.Values{"first": "500", "second": "{type: hdd}"}, nil, "", lost},
		{"the workers' parent", size, "sets: [workers.rootVolume]", hook.Values{"first": "500", "second": "{type: hdd}"}, nil, "", lost},
		{"the same field", size, size, hook.Values{"first": "500", "second": "50"}, nil, "", lost},
		{"a child", volume, size, hook.Values{"first": "{sizeGiB: 500}", "second": "50"}, nil, "", "first.sizeGiB: would be lost"},
		{"appended items", tags + ", append: true", tags, hook.Values{"first": "[a]", "second": "[b]"}, nil, "", lost},
		{"a computed value", size + ", value: self * 2", size, hook.Values{"first": "250", "second": "50"}, nil, "", lost},
		{"an override under the Cluster's value", size, size, hook.Values{"second": "50"}, hook.Values{"first": "500"}, "", lost},

		{"equal values", size, volume, hook.Values{"first": "500", "second": "{sizeGiB: 500, type: hdd}"}, nil, "", "rootVolume: {sizeGiB: 500, type: hdd}"},
		{"a value over a default", volume + ", default: {sizeGiB: 40, type: hdd}", size, hook.Values{"first": "{sizeGiB: 40, type: hdd}", "second": "500"}, nil, "", "rootVolume: {sizeGiB: 500, type: hdd}"},
		{"a value over a field's default", volume + ", schema: {properties: {sizeGiB: {default: 40}}}", size, hook.Values{"first": "{sizeGiB: 40, type: ssd}", "second": "500"}, nil, "", "rootVolume: {sizeGiB: 500, type: ssd}"},
		{"a value over the class's", size, size, hook.Values{"second": "50"}, nil, "500", "rootVolume: {sizeGiB: 50}"},
		{"an override over a value", size, size, hook.Values{"first": "500"}, hook.Values{"second": "50"}, "", "rootVolume: {sizeGiB: 50}"},
		{"a value for the workers", size, "sets: [workers.rootVolume.sizeGiB]", hook.Values{"first": "500", "second": "50"}, nil, "", "rootVolume: {sizeGiB: 50}"},
		{"a default for the workers", size, "sets: [workers.rootVolume.sizeGiB], default: 50", hook.Values{"first": "500", "second": "50"}, nil, "", "rootVolume: {sizeGiB: 50}"},
		{"a value under a condition", size, size + `, when: "version.startsWith('v1')"`, hook.Values{"first": "500", "second": "50"}, nil, "", "rootVolume: {sizeGiB: 50}"},
		{"a value that is made from the other", size, size + ", value: vars.first + self", hook.Values{"first": "500", "second": "50"}, nil, "", "rootVolume: {sizeGiB: 550}"},
		{"more items", tags, tags + ", append: true", hook.Values{"first": "[a]", "second": "[b]"}, nil, "", "tags: [a, b]"},
		{"a literal of an expression", volume + `, schema: {type: integer}, value: "{'sizeGiB': self, 'type': 'hdd'}"`, "sets: [machines.rootVolume.type]", hook.Values{"first": "500", "second": "ssd"}, nil, "", "rootVolume: {sizeGiB: 500, type: ssd}"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			first, second := "{name: first, "+tc.first+"}", "{name: second, "+tc.second+"}"
			onePack := withPack("["+first+", "+second+"]", settings{"values.first": tc.class})
			twoPacks := withPack("["+first+"]", settings{"values.first": tc.class, "pack": targets + "variables: [" + second + "]"})
			for _, c := range []hook.Cluster{onePack, twoPacks} {
				c = withOverride(c, tc.overrides)
				c.Values = tc.values
				if strings.Contains(tc.want, "would be lost") {
					c.Refused(t, tc.want)
				} else {
					expectSpecs(t, c.Patch(t), map[string]string{workerMachine: tc.want})
				}
			}
		})
	}
}

func TestNoValueIsLostBetweenAPatchAndAVariable(t *testing.T) {
	for _, operation := range []string{
		"{op: add, path: /spec/template/spec/image, valueFrom: {template: '{id: {{ .text }}}'}}",
		"{op: add, path: /spec/template/spec/image, valueFrom: {template: 'id: {{ if .text }}mine{{ end }}'}}",
		"{op: add, path: /spec/template/spec/image/id, valueFrom: {variable: text}}",
		"{op: add, path: /spec/template/spec/image/more/-, valueFrom: {variable: text}}",
	} {
		c := withSpec(targets+patchVariables+"- {name: image, sets: [machines.image], default: {filter: {name: a}}}\n"+patchOf(everyMachine, "true", operation), nil)
		c.Values, c.Machine.Spec = hook.Values{"text": "mine"}, "{image: {more: []}}"
		c.Refused(t, "text: would be lost, because the variable image of VariablePack acme overwrites it in image.")
	}

	installed := demoProvider()
	installed.AddPack("acme", targets+machineVariables)
	installed.AddPack("team", patchOf(everyMachine, "true", "{op: add, path: /spec/template/spec/flavor, value: large}"))
	c := hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"packs": "acme,team"}, Machine: hook.Template{Spec: "{}"}, Values: hook.Values{"flavor": "small"}}
	c.Refused(t, "flavor: would be lost, because the patch p of VariablePack team overwrites it in machines.flavor;")
}

func TestNoDefaultUndoesAPatchThatAValueTurnsOn(t *testing.T) {
	const flavor = "- {name: flavor, sets: [machines.flavor], default: small}\n"
	c := withSpec(targets+patchVariables+flavor+patchOf(everyMachine, `{{ eq .text "big" }}`, "{op: add, path: /spec/template/spec/flavor, value: large}"), nil)
	c.Values = hook.Values{"text": "big"}
	c.Refused(t, "text: would be lost, because the variable flavor")
	c.Values["flavor"] = "medium"
	expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "flavor: medium"})
}

func TestADefaultMayOverwriteALiteralOfAGoTemplate(t *testing.T) {
	const kind = "- {name: kind, sets: [machines.rootVolume.type], default: ssd}\n"
	c := withSpec(targets+patchVariables+kind+patchOf(everyMachine, "true", "{op: add, path: /spec/template/spec/rootVolume, valueFrom: {template: '{sizeGiB: {{ len .text }}, type: hdd}'}}"), nil)
	c.Values = hook.Values{"text": "big"}
	expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "rootVolume: {sizeGiB: 3, type: ssd}"})
}

func TestDefaultsForFewerTemplatesMustLeaveAValueSomeTemplate(t *testing.T) {
	const entries = "[{name: flavor, sets: [machines.flavor]}, {name: workerFlavor, sets: [workers.flavor], default: medium}"
	c := withPack(entries+"]", nil)
	c.Values = hook.Values{"flavor": "large"}
	expectSpecs(t, c.Patch(t), map[string]string{controlPlaneMachine: "flavor: large", workerMachine: "flavor: medium"})
	c.ControlPlane.Overrides = hook.Values{"flavor": "small"}
	c.Refused(t, "flavor: would be lost, because the variable workerFlavor")

	c = withPack(entries+", {name: controlPlaneFlavor, sets: [controlPlane.flavor], default: small}]", nil)
	c.Values = hook.Values{"flavor": "large"}
	c.Refused(t, "flavor: would be lost, because the variable workerFlavor")
}

func TestManyOverwrittenFieldsAreCheckedWithLittleWork(t *testing.T) {
	const entry = `{name: %s, schema: {type: string}, sets: [workers.labels], value: "lists.range(9000).transformMapEntry(i, v, {self + string(v): self})"}`
	c := withPack("["+fmt.Sprintf(entry, "a")+", "+fmt.Sprintf(entry, "b")+"]", nil)
	c.Values = hook.Values{"a": "one", "b": "two"}
	testwork.Bounded(t, func() { c.Refused(t, "a: would be lost") })
}

func TestAnExplanationLeavesOutWhatIsOverwritten(t *testing.T) {
	c := withPack("[{name: flavor, sets: [machines.flavor]}, {name: workerFlavor, sets: [workers.flavor]}]", nil)
	c.Values = hook.Values{"flavor": "small", "workerFlavor": "large"}
	explanation, _, err := explain(c)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, part := range explanation.Parts {
		for _, v := range part.Variables {
			got = append(got, fmt.Sprint(part.Role, " ", v.Name))
		}
		got = append(got, part.Skipped...)
	}
	want := []string{"ControlPlane flavor", "MachineDeployment workerFlavor", "flavor is overwritten in machines.flavor by the variable workerFlavor of VariablePack acme"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPacksCannotFillTheMemoryWithCopiesOfAValue(t *testing.T) {
	var sets []string
	for i := range 16 {
		sets = append(sets, fmt.Sprintf("machines.labels.l%d", i))
	}
	c := withPack("[{name: v, sets: ["+strings.Join(sets, ", ")+"]}]", nil)
	c.Values = hook.Values{"v": hook.JSON(strings.Repeat("a", 1<<20))}
	c.Refused(t, "the packs write more than 8 MiB to one template")
}

func TestALargeIntegerArrivesExactlyOrIsRefused(t *testing.T) {
	const large, entry = "9007199254740993", "{name: v, sets: [machines.extra]"
	for _, c := range []hook.Cluster{
		withPack("["+entry+"}]", settings{"values.v": large}),
		withPack("["+entry+"}]\nvalues: [{name: a, set: {v: "+large+"}}]", nil),
		withPack("["+entry+"}]\nvalues: [{name: a, compute: {v: '"+large+"'}}]", nil),
		withPack("[]", settings{"pack": targets + "variables: [" + entry + "}]\nvalues: [{name: a, set: {v: " + large + "}}]"}),
		withSpec(patchOf(everyMachine, "true", "{op: add, path: /spec/template/spec/extra, value: "+large+"}"), nil),
		withSpec("variables: [{name: v, schema: {type: integer}}]\n"+patchOf(everyMachine, "true", "{op: add, path: /spec/template/spec/extra, valueFrom: {template: '{{ .v }}'}}"), settings{"values.v": large}),
	} {
		if got := c.Patch(t).Spec(workerMachine); got != "extra: "+large+"\n" {
			t.Errorf("%v gives %s", c.Settings, got)
		}
	}

	c := withPack("["+entry+"}]", nil)
	for _, value := range []string{large, "-" + large, `{"a": [18446744073709551615]}`} {
		admitted, err := admit(t, mustDiscover(t, c), hook.Values{"v": value})
		if err != nil || strings.Contains(admitted["v"], large) {
			t.Fatalf("Cluster API no longer rounds: it gives %v and %v", admitted, err)
		}
		c.Values = admitted
		c.Refused(t, "v: has a number of 2^53 or more")
	}
	withPack("["+entry+", default: "+large+"}]", nil).Refused(t, "Cluster API rounds a number of 2^53 or more")
	withPack("["+entry+", schema: {type: number}, value: self * 1e19}]", settings{"values.v": "1"}).Refused(t, "a number of 2^63 or more")
	withPack("["+entry+"}]", settings{"values.v": "18446744073709551615"}).Refused(t, "values.v: has a number of 2^63 or more")
	withPack("["+entry+"}]\nvalues: [{name: a, set: {v: 18446744073709551615}}]", nil).Refused(t, "has a number of 2^63 or more")
}

func TestAValueThatCanNeverReachATemplateIsRefused(t *testing.T) {
	c := withSpec(targets+`- {name: other, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: OtherClusterTemplate}
variables:
- {name: zone, sets: [other.zone]}
- {name: region, sets: [cluster.region]}
- {name: note, schema: {type: string}}`, nil)
	withOverride(c, hook.Values{"region": "south"}).Refused(t, "[MachineDeployment md-0] region: reaches no template here", "remove the override")
	c.Values = hook.Values{"region": "south"}
	withOverride(c, hook.Values{"region": "south", "note": "a"}).Patch(t)
	c.Values = hook.Values{"zone": "a"}
	c.Refused(t, "zone: reaches no template here; VariablePack acme writes it to each OtherClusterTemplate; remove it from the Cluster")
}

func TestAPatchForAnotherAPIVersionIsAnError(t *testing.T) {
	c := withSpec(patchOf(everyMachine, "true", "{op: add, path: /spec/template/spec/a, value: 1}"), nil)
	c.APIVersion = "v1beta1"
	c.Refused(t, "patch p is for DemoMachineTemplate in infrastructure.cluster.x-k8s.io/v1beta2, and the class names that kind in infrastructure.cluster.x-k8s.io/v1beta1")
}

func TestABuiltinVariableDoesNotReplaceAClustersValueInSilence(t *testing.T) {
	const spec = `
targets: [{name: controlPlane, apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate}]
variables:
- {name: repository, sets: [controlPlane.kubeadmConfigSpec.clusterConfiguration.imageRepository]}
- {name: labels, sets: [controlPlane.kubeadmConfigSpec.joinConfiguration.nodeRegistration.kubeletExtraArgs.node-labels]}`
	const lost = "repository: would be lost, because the variable "
	builtin := hook.Values{"controlPlaneImages": "{repository: other.example.com}"}
	c := hook.Cluster{APIVersion: "v1beta1", Settings: settings{"pack": spec}}

	c.Values = hook.Values{"repository": "own.example.com", "labels": "a=b", "node": "{labels: {c: d}}"}
	c.Patch(t)
	c.ControlPlane.Overrides = builtin
	c.Patch(t)
	c.ControlPlane.Overrides, c.Settings["values.controlPlaneImages"] = nil, builtin["controlPlaneImages"]
	c.Refused(t, lost+"values.controlPlaneImages overwrites it")
	c.Values["controlPlaneImages"] = builtin["controlPlaneImages"]
	c.Refused(t, lost+"controlPlaneImages overwrites it")

	delete(c.Values, "repository")
	c.Settings["values.repository"] = "class.example.com"
	c.Patch(t)

	c.Settings = settings{"pack": spec + `
- {name: mirror, schema: {type: boolean}, when: self, value: "{'imageRepository': 'mirror.example.com'}", sets: [controlPlane.kubeadmConfigSpec.clusterConfiguration]}`}
	c.Values["mirror"] = "true"
	c.Patch(t)
}

func TestASettingWhoseKeysCollideInJSONIsRefused(t *testing.T) {
	withPack("[{name: v, sets: [machines.extra]}]", settings{"values.v": "{1: a, 1.0: b}"}).Refused(t, "two keys that are the same in JSON")
}
