package cli_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/cli/plan/report"
	"capivara.dev/capivara/internal/cli/schema"
	"capivara.dev/capivara/internal/cli/values"
	"capivara.dev/capivara/internal/cli/variables"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/internal/testutil/testhook"
)

const fleetPolicy text = `apiVersion: capivara.dev/v1alpha1
kind: RolloutPolicy
metadata: {name: fleet}
spec:
  waves:
  - {name: canary, clusterSelector: {matchLabels: {env: dev}}, soak: 1h}
  - name: production
    clusterSelector: {matchLabels: {env: prod}}
    maxConcurrent: 25%
    approval: Manual
    windows: [{schedule: "0 22 * * MON-THU", duration: 6h, timeZone: Europe/Berlin}]
`

// withoutSizePatch leaves the class's inline patch with no effect, since the pack overwrites what it then writes.
var withoutSizePatch = []string{"path: /spec/template/spec/size, valueFrom: {variable: size}", "path: /spec/template/spec/flavor, value: none"}

// classSettings are the settings of the class in testdata/fleet.
type classSettings map[string]string

// flavored gives every machine but a MachinePool's a flavor, under the policy.
func flavored(flavor string) classSettings {
	return classSettings{"rolloutPolicy": "fleet", "values.flavor": flavor}.withVariables("{name: flavor, sets: [machines.flavor]}")
}

func (s classSettings) with(key, value string) classSettings {
	edited := maps.Clone(s)
	edited[key] = value
	return edited
}

func (s classSettings) withVariables(entries string) classSettings {
	return s.with("pack", "{targets: [{name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}], variables: ["+entries+"]}")
}

func (s classSettings) class(t *testing.T) text {
	return fixture(t, "class").with(settings, "settings: "+testhook.JSON(s))
}

// revision returns the name and the manifest of the SettingsRevision that the controller would store.
func (s classSettings) revision(t *testing.T) (string, text) {
	t.Helper()
	class := &clusterv1.ClusterClass{Spec: clusterv1.ClusterClassSpec{Variables: []clusterv1.ClusterClassVariable{{Name: "size"}}}}
	revision, err := rollout.NewRevisions(nil, nil).Of(t.Context(), class, s)
	if err != nil {
		t.Fatal(err)
	}
	revision.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.SettingsRevisionKind))
	return revision.Name, text(testhook.JSON(revision))
}

// clusterIn returns a Cluster with a control plane of one machine and a pool of two. Its name is its environment.
func clusterIn(t *testing.T, env string) text {
	return fixture(t, "cluster").with("prod", env, "      - {class: worker, name: md-1, replicas: 4}\n", "")
}

func withState(cluster text, state rollout.State) text {
	state.Class = "default/shop"
	return cluster.with("  labels:", fmt.Sprintf("  annotations: {%s: %q}\n  labels:", rollout.StateAnnotation, rollout.Encode(&state)))
}

// timing lists the targets of all Clusters that change or wait, each with its verdict and its effects.
func timing(p *plan.Plan) string {
	var lines []string
	for _, cluster := range p.Clusters {
		for _, target := range cluster.Targets {
			if target.Verdict == plan.Unchanged && target.Pacing == nil {
				continue
			}
			words := []string{cluster.Name, target.Kind, string(target.Verdict)}
			add := func(label string, effect *plan.Effect) {
				if effect != nil {
					words = append(words, strings.TrimSuffix(fmt.Sprintf("%s:%d", label, effect.Machines), ":0"))
				}
			}
			if pacing := target.Pacing; pacing != nil {
				add("unpaced", pacing.Unpaced)
				add("own", pacing.OwnEdit)
				add("wave="+pacing.Wave, pacing.InWave)
				add("waiting", pacing.Waiting)
				add("added", pacing.Added)
			}
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

func wantTiming(t *testing.T, p *plan.Plan, want ...string) {
	t.Helper()
	if got := timing(p); got != strings.Join(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s\nreasons:\n%s", got, strings.Join(want, "\n"), reasons(p))
	}
}

// wantInReports checks that the text and the Markdown together have each part.
func wantInReports(t *testing.T, p *plan.Plan, parts ...string) {
	t.Helper()
	var out strings.Builder
	if err := errors.Join(report.Text(&out, p, false), report.Markdown(&out, p)); err != nil {
		t.Fatal(err)
	}
	for _, part := range parts {
		if !strings.Contains(out.String(), part) {
			t.Errorf("want %q in:\n%s", part, &out)
		}
	}
}

func TestAPlanShowsTheWavesInOrder(t *testing.T) {
	t.Parallel()
	clusters := clusterIn(t, "a").and(clusterIn(t, "prod")).and(clusterIn(t, "dev")).and(clusterIn(t, "b"))
	unaffected := clusterIn(t, "own").with(moreVariables, variable("flavor", "mine"))
	result := mustPlan(t, flavored("m1").class(t).and(fleetPolicy).and(clusters).and(unaffected), flavored("m2").class(t))
	wantInReports(t, result, `Plan: 12 machines roll. Targets in 5 Clusters: 8 rollout, 17 unchanged.

Waves of RolloutPolicy fleet:
  WAVE        MACHINES  RULES                                                                           CLUSTERS
  canary      3         1 at a time, soak 1h                                                            default/dev
  production  3         25% at a time, manual approval, window "0 22 * * MON-THU" Europe/Berlin for 6h  default/prod
  others      6         1 at a time                                                                     default/a, default/b

CLUSTER       TARGET                  VERDICT    MACHINES  WHEN
default/a     ControlPlane            rollout    1         wave others
`, "| `canary` | 3 | `1 at a time, soak 1h` | `default/dev` |\n", "| `default/a` | `ControlPlane` | **rollout** | 1 | `wave others` |\n")
	const canary = `{"name":"canary","maxConcurrent":1,"soak":"1h","approval":"Automatic","machines":3,"clusters":[{"namespace":"default","name":"dev","machines":3}]}`
	if got := testhook.JSON(result); !strings.Contains(got, `"rolloutPolicies":[{"name":"fleet","waves":[`+canary) {
		t.Errorf("got %s", got)
	}
}

func TestAPlanMarksWhatGetsPastThePolicy(t *testing.T) {
	t.Parallel()
	class := flavored("m1").class(t)
	withoutPolicy := flavored("m1").with("rolloutPolicy", "").class(t)
	prod := clusterIn(t, "prod")
	newImage := []string{"worker-1", "worker-2"}
	moved := flavored("m1").withVariables("{name: flavor, sets: [machines.flavor]}, {name: moved, sets: [machines.size]}").with("values.moved", "small").class(t).
		with(withoutSizePatch...)
	for name, test := range map[string]struct {
		before, change text
		want           []string
	}{
		"only the setting is added":   {before: withoutPolicy, change: class},
		"only the setting is removed": {change: withoutPolicy},
		"the policy is edited":        {change: fleetPolicy.with("1h", "2h")},
		"the annotation is added":     {change: withState(prod, rollout.State{Revision: "any"})},
		"a template":                  {change: class.with(newImage...), want: []string{"prod MachineDeployment rollout unpaced:2"}},
		"a health check":              {change: class.with("900", "800"), want: []string{"prod MachineDeployment in-place unpaced"}},
		"a template and the settings": {
			change: flavored("m2").class(t).with(newImage...),
			want:   []string{"prod ControlPlane rollout wave=production:1", "prod MachineDeployment rollout unpaced:2 wave=production:2"},
		},
		"the setting is added with a change": {
			before: withoutPolicy, change: flavored("m2").class(t),
			want: []string{"prod ControlPlane rollout unpaced:1", "prod MachineDeployment rollout unpaced:2"},
		},
		"the setting is removed with a change": {
			change: flavored("m2").with("rolloutPolicy", "").class(t),
			want:   []string{"prod ControlPlane rollout unpaced:1", "prod MachineDeployment rollout unpaced:2"},
		},
		"a patch moves into a pack": {
			change: moved,
			want:   []string{"prod ControlPlane rollout unpaced:1 wave=production:1", "prod MachineDeployment rollout unpaced:2 wave=production:2"},
		},
		"the Cluster": {
			change: class.and(prod.with(moreVariables, variable("flavor", "mine"))),
			want:   []string{"prod Cluster in-place", "prod ControlPlane rollout own:1", "prod MachineDeployment rollout own:2"},
		},
		"the Cluster and a template": {
			change: class.with("control-plane-1", "control-plane-2").and(prod.with("replicas: 2", "replicas: 3")),
			want:   []string{"prod Cluster in-place", "prod ControlPlane rollout unpaced:1", "prod MachineDeployment in-place own"},
		},
		"the Cluster's wave and the settings": {
			change: flavored("m2").class(t).and(prod.with("env: prod", "env: dev")),
			want:   []string{"prod Cluster in-place", "prod ControlPlane rollout wave=canary:1", "prod MachineDeployment rollout wave=canary:2"},
		},
		"a value that only the new settings offer": {
			change: flavored("m1").withVariables("{name: flavor, sets: [machines.flavor]}, {name: zone, sets: [machines.zone]}").class(t).and(prod.with(moreVariables, variable("zone", "a"))),
			want:   []string{"prod Cluster in-place", "prod ControlPlane rollout wave=production:1", "prod MachineDeployment rollout wave=production:2"},
		},
		"a new Cluster and the settings": {
			change: flavored("m2").class(t).and(clusterIn(t, "dev")),
			want: []string{
				"dev Cluster create", "dev Infrastructure create", "dev ControlPlane create wave=canary:1", "dev MachineDeployment create wave=canary:2", "dev MachinePool create",
				"prod ControlPlane rollout wave=production:1", "prod MachineDeployment rollout wave=production:2",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if test.before == "" {
				test.before = class
			}
			result := mustPlan(t, test.before.and(fleetPolicy).and(prod), test.change)
			wantTiming(t, result, test.want...)
			all := strings.Join(test.want, "\n")
			if len(result.Clusters) == 0 || result.Summary.Unpaced != strings.Count(all, "unpaced") || (len(result.Policies) > 0) != strings.Contains(all, "wave=") {
				t.Errorf("the summary is %+v, and the policies are %+v", result.Summary, result.Policies)
			}
		})
	}
}

func TestAPlanSaysWhereAWaitingClusterStopsReconciling(t *testing.T) {
	t.Parallel()
	prod := clusterIn(t, "prod").with(moreVariables, variable("size", "large"))
	// The variable size moves from the class into the pack.
	moved := flavored("m1").withVariables("{name: flavor, sets: [machines.flavor]}, {name: size, sets: [machines.size]}").class(t).
		with("- name: size\n    required", "- name: unused\n    required", ", default: small", "").with(withoutSizePatch...)
	result := mustPlan(t, flavored("m1").class(t).and(fleetPolicy).and(prod), moved)
	wantTiming(t, result, "prod Cluster unchanged unpaced wave=production")
	wantInReports(t, result, "DANGER in default/prod: Cluster API stops reconciling", "1 target is unpaced", rollout.NeedsNewSettings)

	// The Cluster would go on with the new class alone, so its own edit is the cause.
	limited := func(choices string) text {
		return flavored("m1").withVariables("{name: flavor, sets: [machines.flavor], schema: {type: string, enum: [" + choices + "]}}").class(t)
	}
	result = mustPlan(t, limited("m1").and(fleetPolicy).and(prod), limited("m1, m2").and(prod.with(moreVariables, variable("flavor", "m2"))))
	wantTiming(t, result, "prod Cluster in-place wave=production", "prod ControlPlane rollout wave=production:1", "prod MachineDeployment rollout wave=production:2")
	wantInReports(t, result, "DANGER in default/prod: Cluster API stops reconciling")
}

// inMidRollout is a dump of a change from one flavor to another. dev has taken it, prod waits, and half has given it to its control plane.
func inMidRollout(t *testing.T, from, to classSettings) (dump, oldRevision text) {
	old, oldRevision := from.revision(t)
	present, presentRevision := to.revision(t)
	half := rollout.State{Revision: old, Previous: old, Taking: present, Targets: map[rollout.Target]string{rollout.ControlPlane: present}}
	return to.class(t).and(fleetPolicy).and(presentRevision).
		and(withState(clusterIn(t, "dev"), rollout.State{Revision: present})).
		and(withState(clusterIn(t, "half"), half)).
		and(withState(clusterIn(t, "prod"), rollout.State{Revision: old})), oldRevision
}

func TestAPlanTellsWhatWaitsFromWhatItAdds(t *testing.T) {
	t.Parallel()
	dump, oldRevision := inMidRollout(t, flavored("m1"), flavored("m2"))
	whole := dump.and(oldRevision)

	edit := mustPlan(t, whole, fleetPolicy+"  paused: true")
	wantTiming(t, edit,
		"half MachineDeployment unchanged wave=others:2 waiting:2",
		"prod ControlPlane unchanged wave=production:1 waiting:1", "prod MachineDeployment unchanged wave=production:2 waiting:2")
	wantInReports(t, edit, "No changes in 3 Clusters. 5 machines already wait for an earlier change.", "3 (3 already waiting)", "The policy is paused",
		"already waiting in wave production", "waiting before this change: DemoMachineTemplate spec.template.spec.flavor")

	scale := mustPlan(t, whole, clusterIn(t, "prod").with("replicas: 2", "replicas: 3"))
	wantTiming(t, scale, "prod Cluster in-place", "prod ControlPlane unchanged wave=production:1 waiting:1", "prod MachineDeployment in-place own wave=production:3 waiting:2")

	second := mustPlan(t, whole, flavored("m2").with("values.apiServer", "{certSANs: [a.example.com]}").class(t))
	wantTiming(t, second,
		"dev ControlPlane rollout wave=canary:1",
		"half ControlPlane rollout wave=others:1", "half MachineDeployment unchanged wave=others:2 waiting:2",
		"prod ControlPlane rollout wave=production:1 waiting:1 added:1", "prod MachineDeployment unchanged wave=production:2 waiting:2")
	wantInReports(t, second, "added by this change: KubeadmControlPlane spec.kubeadmConfigSpec.clusterConfiguration")

	revert := mustPlan(t, whole, flavored("m1").class(t))
	wantTiming(t, revert,
		"dev ControlPlane rollout wave=canary:1", "dev MachineDeployment rollout wave=canary:2",
		"half ControlPlane rollout wave=others:1", "half MachineDeployment unchanged waiting:2",
		"prod ControlPlane unchanged waiting:1", "prod MachineDeployment unchanged waiting:2")
	wantInReports(t, revert, "4 machines roll.", "no longer waits", "default/half Cluster: unchanged\n  ! it has not finished the change that this one undoes")

	wantTiming(t, mustPlan(t, whole, flavored("m2").with("rolloutPolicy", "").class(t)),
		"half MachineDeployment rollout unpaced:2 waiting:2",
		"prod ControlPlane rollout unpaced:1 waiting:1", "prod MachineDeployment rollout unpaced:2 waiting:2")

	unknown := mustPlan(t, dump, flavored("m1").class(t))
	if got := verdicts(unknown.Clusters[0]) + "; " + verdicts(unknown.Clusters[2]); got != "ControlPlane rollout 1, md-0 rollout 2; Infrastructure unknown, ControlPlane unknown, md-0 unknown, mp-0 unknown" {
		t.Errorf("without the old revision, got %s", got)
	}
	wantInReports(t, unknown, "cannot be read: it is not among the files", "0 or more")
}

func TestAPlanSaysWhetherItLiftsAHalt(t *testing.T) {
	t.Parallel()
	dump, oldRevision := inMidRollout(t, flavored("m1"), flavored("m2"))
	failed, _ := flavored("m2").revision(t)
	halts := rollout.Encode(&rollout.Halts{Classes: map[string]rollout.Halt{"default/shop": {Cluster: "default/half", Failure: rollout.Failure{Revision: failed}}}})
	halted := dump.and(oldRevision).with("{name: fleet}", fmt.Sprintf("{name: fleet, annotations: {%s: %q}}", rollout.HaltsAnnotation, halts))
	wantInReports(t, mustPlan(t, halted, fleetPolicy), "has halted at Cluster default/half")
	if note := mustPlan(t, halted, flavored("m3").class(t)).Policies[0].Note; note != "" {
		t.Errorf("a correction has the note %q", note)
	}
}

func TestAPlanMasksTheCredentialsOfEarlierSettings(t *testing.T) {
	t.Parallel()
	withPassword := func(password string) classSettings {
		return classSettings{"rolloutPolicy": "fleet", "values.adminPassword": password}.withVariables("{name: adminPassword, sets: [machines.flavor]}")
	}
	dump, oldRevision := inMidRollout(t, withPassword("SEKRIT-old"), withPassword("SEKRIT-present"))
	result := mustPlan(t, dump.and(oldRevision), withPassword("SEKRIT-new").class(t))
	wantMasked(t, result, "***")
	if got := verdicts(result.Clusters[2]); got != "ControlPlane rollout 1, md-0 rollout 2" {
		t.Errorf("another password for a waiting Cluster gives %q", got)
	}
}

func TestAPlanChecksThePolicy(t *testing.T) {
	t.Parallel()
	before := flavored("m1").class(t).and(clusterIn(t, "prod"))
	change := flavored("m2").class(t)
	wantInReports(t, mustPlan(t, before, change), "ClusterClass default/shop names RolloutPolicy fleet, which is not among the files", "wave (unknown)")
	wantInReports(t, mustPrune(t, before.and(fleetPolicy), change.and(clusterIn(t, "prod"))), "Deleted: RolloutPolicy fleet", "which is deleted, so no change")
	wantInReports(t, mustPlan(t, before, fleetPolicy.with("Berlin", "Bern")), "which is invalid, so no change of the settings or packs would start: spec.waves[1].windows[0].timeZone")

	twice := change.with(morePatches, "  - {name: second, external: {generatePatchesExtension: generate-patches.capivara, settings: {rolloutPolicy: fleet}}}\n")
	wantInReports(t, mustPlan(t, before, twice), "1 blocked", "the patches second and capivara both have the setting rolloutPolicy")

	for want, mistake := range map[string][]string{
		"spec.waves[1].maxConcurrent":         {"25%", "0"},
		"spec.waves[0].name: Required":        {"name: canary, ", ""},
		"each wave needs a name of its own":   {"name: canary", "name: production"},
		"spec.waves[0].soke":                  {"soak", "soke"},
		"apiVersion: must be capivara.dev/v1": {"capivara.dev/v1alpha1", "capivara.io/v1alpha1"},
	} {
		_, err := plan.Files(t.Context(), fleetPolicy.with(mistake...).input(), []string{before.file(t)}, cli.Affected)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	// A change must be able to correct the policy.
	wantTiming(t, mustPlan(t, before.and(fleetPolicy.with("25%", "0")), fleetPolicy))
}

func TestRenderAndValuesSayThatAClusterWaits(t *testing.T) {
	t.Parallel()
	dump, oldRevision := inMidRollout(t, flavored("m1"), flavored("m2"))
	rendering := mustRender(t, dump.and(oldRevision))
	explained, err := values.Explain(t.Context(), dump.and(oldRevision).input(), nil, "", cli.AllNamespaces)
	if err != nil {
		t.Fatal(err)
	}
	for _, warnings := range [][]string{rendering.Warnings, explained.Warnings} {
		all := strings.Join(warnings, "\n")
		if strings.Count(all, "still has earlier settings") != 2 || strings.Contains(all, "default/dev still") {
			t.Errorf("the warnings are:\n%s", all)
		}
	}
	withoutPolicy := flavored("m2").with("rolloutPolicy", "").class(t).and(clusterIn(t, "dev")).and(clusterIn(t, "half")).and(clusterIn(t, "prod"))
	if got, want := printed(t, rendering), printed(t, mustRender(t, withoutPolicy)); got != want {
		t.Errorf("under the policy:\n%s\nwithout it:\n%s", got, want)
	}
}

func TestAPolicyHidesNothingFromSchemaAndVariables(t *testing.T) {
	t.Parallel()
	paced := flavored("m1").with("locked", "flavor").with("overrides", "Merge").withVariables(`{name: flavor, sets: [machines.flavor]},
		{name: zone, sets: [machines.zone], required: true, schema: {type: string}}, {name: tier, sets: [machines.tier], default: gold, schema: {type: string}}`)
	describe := func(s classSettings) string {
		document, _, err := schema.OfClass(t.Context(), s.class(t).and(fleetPolicy).input(), nil, "shop")
		offer, otherErr := variables.OfClass(t.Context(), s.class(t).and(fleetPolicy).input(), nil, "shop")
		if err := errors.Join(err, otherErr); err != nil {
			t.Fatal(err)
		}
		var documents []variables.Document
		for _, field := range offer.Variables.Fields() {
			documents = append(documents, field.Document())
		}
		return testhook.JSON([]any{document, documents})
	}
	got := describe(paced)
	if got != describe(paced.with("rolloutPolicy", "")) {
		t.Error("the policy changes the output")
	}
	for _, part := range []string{`"required":true`, `"locked":true`, `"default":"gold"`} {
		if !strings.Contains(got, part) {
			t.Errorf("the output lacks %s", part)
		}
	}
}
