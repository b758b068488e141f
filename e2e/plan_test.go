package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

// Places in shopFiles where a test can add something.
const (
	shopVariables = "    # More variables.\n"
	shopPatches   = "  # More patches.\n"
	shopSettings  = "# Settings."
)

func shopVariable(name, value string) []string {
	return []string{shopVariables, fmt.Sprintf("    - {name: %s, value: %s}\n%s", name, value, shopVariables)}
}

func shopControlPlanePatch(name, field, value string) []string {
	return []string{shopPatches, fmt.Sprintf(`  - name: %s
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches: [{op: add, path: /spec/template/spec/kubeadmConfigSpec/%s, value: %s}]
%s`, name, field, value, shopPatches)}
}

// plannedChange is one kind of change, as an edit of shopFiles. want leaves out the Cluster unless it is blocked.
type plannedChange struct {
	name string
	edit []string
	want verdictsByTarget
	// cause is what both the plan and Cluster API must say of a blocked change.
	cause string
	// fromFiles is set where files cannot tell what the live Machine does.
	fromFiles verdictsByTarget
}

// Each scenario changes one Cluster several times. A change that was refused is undone before the next.
// A control plane with no node never replaces its Machine, so a scenario can roll it only once.
func planScenarios() map[string][]plannedChange {
	const inPlace, rollout, blocked = plan.InPlace, plan.Rollout, plan.Blocked
	const md0, md1 = "name: md-0, replicas: 2", "name: md-1, replicas: 4"
	refused := verdictsByTarget{"Cluster": blocked}
	workers := verdictsByTarget{"md-0": rollout, "md-1": rollout}
	everyNode := verdictsByTarget{"ControlPlane": rollout, "md-0": rollout, "md-1": rollout, "mp-0": plan.Unknown}
	return map[string][]plannedChange{
		"in place": {
			{name: "replicas", edit: []string{md0, "name: md-0, replicas: 3", "replicas: 5", "replicas: 6"}, want: verdictsByTarget{"md-0": inPlace, "mp-0": inPlace}},
			{name: "labels", edit: []string{md1, md1 + ", metadata: {labels: {a: b}}", "{replicas: 1}", "{replicas: 1, metadata: {labels: {a: b}}}"}, want: verdictsByTarget{"ControlPlane": inPlace, "md-1": inPlace}},
			{name: "removed label", edit: []string{md1 + ", metadata: {labels: {a: b}}", md1}, want: verdictsByTarget{"md-1": inPlace}},
			{name: "kubeconfig metadata", edit: shopVariable("kubeconfig", "{metadata: {labels: {team: a}}}"), want: verdictsByTarget{"Kubeconfig": inPlace}},
			{name: "certificate renewal", edit: shopVariable("certificateRenewal", "{daysBeforeExpiry: 30}"), want: verdictsByTarget{"ControlPlane": inPlace}},
			{name: "newer CoreDNS", edit: []string{"v1.12.1", "v1.12.2"}, want: verdictsByTarget{"ControlPlane": inPlace}},
			{name: "certificate SAN", edit: shopVariable("apiServer", "{certSANs: [api.example.com]}"), want: verdictsByTarget{"ControlPlane": rollout}},
			{
				name: "back to the Machine's SANs", edit: []string{"    - {name: apiServer, value: {certSANs: [api.example.com]}}\n", ""},
				want: verdictsByTarget{"ControlPlane": inPlace}, fromFiles: verdictsByTarget{"ControlPlane": rollout},
			},
		},
		"class": {
			{name: "new default", edit: []string{"default: small", "default: large"}, want: verdictsByTarget{}},
			{name: "edit under the new default", edit: []string{md0, "name: md-0, replicas: 3"}, want: verdictsByTarget{"md-0": inPlace}},
			{name: "kubeadm's default written out", edit: []string{"[echo worker]", "[echo worker]\n      format: cloud-config"}, want: verdictsByTarget{}},
			{name: "health check", edit: []string{"Seconds: 900", "Seconds: 600"}, want: verdictsByTarget{"md-0": inPlace, "md-1": inPlace}},
			{name: "infrastructure", edit: []string{"region: north", "region: south"}, want: verdictsByTarget{"Infrastructure": inPlace}},
			{name: "bootstrap template", edit: []string{"echo worker", "echo hello"}, want: workers},
			{name: "class's value", edit: []string{shopSettings, "values.users: '[{name: ops}]'"}, want: everyNode},
		},
		"pools": {
			{name: "override", edit: []string{md0, md0 + ", variables: {overrides: [{name: ntp, value: {servers: [other.example.com]}}]}"}, want: verdictsByTarget{"md-0": rollout}},
			{name: "failure domain", edit: []string{md1, md1 + ", failureDomain: b"}, want: verdictsByTarget{"md-1": rollout}},
			{name: "MachinePool's bootstrap", edit: []string{"echo pooled", "echo hello"}, want: verdictsByTarget{"mp-0": plan.Unknown}},
			{name: "removed pool", edit: []string{"      - {class: worker, " + md1 + ", failureDomain: b}\n", ""}, want: verdictsByTarget{"md-1": plan.Delete}},
			{name: "machine template", edit: shopVariable("size", "large"), want: verdictsByTarget{"ControlPlane": rollout, "md-0": rollout}},
		},
		"refused": {
			{name: "invalid value", edit: []string{"[time.example.com]", "['not a host']"}, want: refused, cause: "must be a host name"},
			{name: "misspelt field", edit: []string{"servers:", "server:"}, want: refused, cause: "not specified in the variable schema"},
			{name: "empty object", edit: []string{"{replicas: 1}", "{replicas: 1, metadata: {}}"}, want: refused, cause: "controlPlane.metadata"},
			{name: "older version", edit: []string{"v1.34.1", "v1.33.0"}, want: refused, cause: "cannot be decreased"},
			{name: "worker class in use", edit: []string{"- class: pooled\n", "- class: renamed\n"}, want: refused, cause: "cannot be deleted"},
			{name: "immutable template", edit: []string{"echo control plane", "echo hello"}, want: refused, cause: "is immutable"},
			{name: "removed variable", edit: []string{"    - name: ntp\n      value: {servers: [time.example.com]}\n", ""}, want: everyNode},
		},
		"stuck": {
			{name: "dropped variable", edit: []string{"variables: ntp,", "variables: "}, want: refused, cause: "variable is not defined"},
			{name: "locked variable", edit: []string{shopSettings, "locked: ntp"}, want: refused, cause: "is locked"},
			{name: "redefined variable", edit: []string{"[small, large], default: small", "[large]"}, want: refused, cause: "Unsupported value"},
			{name: "colliding name", edit: []string{"  - name: size\n    required", "  - {name: users, required: false, schema: {openAPIV3Schema: {type: string}}}\n  - name: size\n    required"}, want: refused, cause: "conflicting schemas"},
		},
		"stuck later": {
			{name: "hook failure", edit: []string{md0, md0 + ", variables: {overrides: [{name: apiServer, value: {certSANs: [a.example.com]}}]}"}, want: refused, cause: "apiServer"},
			{name: "empty list", edit: shopControlPlanePatch("empty", "files", "[]"), want: verdictsByTarget{"ControlPlane": blocked}, cause: "files"},
			{name: "older CoreDNS", edit: []string{"v1.12.1", "v1.11.1"}, want: verdictsByTarget{"ControlPlane": blocked}, cause: "cannot migrate CoreDNS"},
			{name: "immutable field", edit: shopControlPlanePatch("directory", "clusterConfiguration", "{certificatesDir: /pki}"), want: verdictsByTarget{"ControlPlane": blocked}, cause: "cannot be modified"},
		},
		"first machine": {
			{name: "field removed from a list", edit: []string{", encrypted: true", ""}, want: workers},
			{
				name: "joinConfiguration alone", edit: shopControlPlanePatch("join", "joinConfiguration", "{skipPhases: [preflight]}"),
				want: verdictsByTarget{"ControlPlane": inPlace}, fromFiles: verdictsByTarget{"ControlPlane": plan.Unknown},
			},
			{
				name: "renewal inside the window", edit: shopVariable("certificateRenewal", "{daysBeforeExpiry: 90}"),
				want: verdictsByTarget{"ControlPlane": rollout}, fromFiles: verdictsByTarget{"ControlPlane": inPlace},
			},
		},
	}
}

func TestPlanEqualsWhatTheControllersDo(t *testing.T) {
	t.Parallel()
	for name, scenario := range planScenarios() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns, files := fixture.NewNamespace(t), leanShopFiles(t)
			cluster := startShop(ns, files)
			ns.Provision(cluster)
			ns.UserData(cluster)
			expireCertificates(t, ns, ns.FirstMachine(cluster), 60*24*time.Hour)
			s := &shop{kubeconfig: plannerKubeconfig(t, ns), files: files, running: observeShop(t, ns)}
			for _, change := range scenario {
				if !t.Run(change.name, func(t *testing.T) { s.planAndApply(t, ns.For(t), change) }) {
					return
				}
			}
		})
	}
}

// shop is a live Cluster with the files that were last applied.
type shop struct {
	kubeconfig, files string
	running           shopState
}

func (s *shop) planAndApply(t *testing.T, ns *fixture.Namespace, change plannedChange) {
	before, after := s.files, edited(t, s.files, change.edit...)
	changes := editedDocuments(before, after)

	check := func(mode string, want verdictsByTarget, result *plan.Plan) {
		got := changedTargets(result)
		maps.DeleteFunc(got, func(target string, verdict plan.Verdict) bool { return target == "Cluster" && verdict == plan.InPlace })
		if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(fmt.Sprint(result), change.cause) {
			t.Errorf("against %s: %s\n%+v", mode, diff, result)
		}
	}
	check("the live cluster", change.want, planLive(t, ns, s.kubeconfig, changes))
	if change.fromFiles == nil {
		change.fromFiles = change.want
	}
	check("files", change.fromFiles, planFiles(t, ns, before, changes))

	objects, err := stack.Decode([]byte(changes))
	fixture.Must(t, err)
	if err := ns.TryApply(objects...); err != nil {
		if change.cause == "" || !strings.Contains(err.Error(), change.cause) {
			t.Fatal(err)
		}
		return
	}
	if change.cause != "" {
		waitNotReconciled(t, ns, change.cause)
		ns.ApplyYAML(editedDocuments(after, before))
		ns.WaitClassReady("shop")
		return
	}
	s.files = after
	s.waitUntilDone(t, ns, change.want)
}

func (s *shop) waitUntilDone(t *testing.T, ns *fixture.Namespace, planned verdictsByTarget) {
	t.Helper()
	fixture.Eventually(t, "the controllers have done as planned", func() error {
		now := observeShop(t, ns)
		if diff := cmp.Diff(planned, now.since(s.running)); diff != "" {
			return fmt.Errorf("(-planned +done) %s", diff)
		}
		s.running = now
		return nil
	})
}

// waitNotReconciled waits until the Cluster does not reconcile, and it or its class gives the cause.
func waitNotReconciled(t *testing.T, ns *fixture.Namespace, cause string) {
	fixture.Eventually(t, "the Cluster stops reconciling because of: "+cause, func() error {
		cluster, class := &clusterv1.Cluster{}, &clusterv1.ClusterClass{}
		ns.Get("prod", cluster)
		ns.Get("shop", class)
		messages := ns.Message(cluster, clusterv1.ClusterTopologyReconciledCondition) + ns.Message(class, clusterv1.ClusterClassVariablesReadyCondition)
		if !conditions.IsFalse(cluster, clusterv1.ClusterTopologyReconciledCondition) || !strings.Contains(messages, cause) {
			return fmt.Errorf("the conditions say %q", messages)
		}
		return nil
	})
}

func expireCertificates(t *testing.T, ns *fixture.Namespace, machine *clusterv1.Machine, in time.Duration) {
	ns.Update(machine, func() {
		machine.Annotations[clusterv1.MachineCertificatesExpiryDateAnnotation] = time.Now().Add(in).Format(time.RFC3339)
	})
	fixture.Eventually(t, "the Machine shows when its certificates expire", func() error {
		if ns.Get(machine.Name, machine); machine.Status.CertificatesExpiryDate.IsZero() {
			return fmt.Errorf("its status is %+v", machine.Status)
		}
		return nil
	})
}
