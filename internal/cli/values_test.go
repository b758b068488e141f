package cli_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/cli/values"
	"capivara.dev/capivara/internal/testutil/testhook"
)

func valuesPack(name, entries string) text {
	return pack(name, "{name: flavor, sets: [workers.flavor], default: m1}, {name: adminPassword, sets: [machines.image]}") + text("  values: "+entries+"\n")
}

func mustExplain(t *testing.T, files text) (result *values.Report, asText string) {
	t.Helper()
	result, err := values.Explain(t.Context(), files.input(), nil, "prod", cli.AllNamespaces)
	var out bytes.Buffer
	if err == nil {
		err = values.Text(&out, result)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result, out.String()
}

func TestValuesShowsEachPartWithItsOrigins(t *testing.T) {
	files := wholeFleet(t).with(
		settings, `settings: {packs: shop-v1, skipWorkerClasses: pooled, values.ntp: "{servers: [class]}", values.kubeconfig: "{fromCluster: {labels: [env]}}"}`,
		"name: md-1, replicas: 4", "name: md-1, replicas: 4, variables: {overrides: [{name: ntp, value: {servers: [pool]}}, {name: flavor, value: m2}]}",
	).and(flavorsCRD).and(valuesPack("shop-v1", `
  - {name: all, enforce: true, set: {extraArgs: {scheduler: {v: "2"}}, openstack: {credentials: {secretName: a}}}, compute: {node.labels.a: builtin.cluster.name}}
  - {name: dev, clusterSelector: {matchLabels: {env: dev}}, set: {ntp: {servers: [dev]}}}`))
	result, got := mustExplain(t, files)
	const classValue = "  - ntp.servers[0] from the setting values.ntp is dropped, because the Cluster replaces that whole value\n"
	want := `Cluster default/prod, of ClusterClass default/shop

The whole Cluster
  FIELD                             FROM               VALUE
  kubeconfig.fromCluster.labels[0]  values.kubeconfig  "env"

Control plane
  FIELD                           FROM                             VALUE
  ntp.servers[0]                  Cluster                          "time.example.com"
  node.labels.a                   shop-v1/all, computed, enforced  "prod"
  extraArgs.scheduler.v           shop-v1/all, enforced            "2"
  controlPlaneImages.coreDNS.tag  Cluster                          "v1.12.1"
` + classValue + `
MachineDeployment md-0
  FIELD           FROM                             VALUE
  ntp.servers[0]  Cluster                          "time.example.com"
  node.labels.a   shop-v1/all, computed, enforced  "prod"
  flavor          default                          "m1"
` + classValue + `
MachineDeployment md-1
  FIELD           FROM                             VALUE
  ntp.servers[0]  override                         "pool"
  node.labels.a   shop-v1/all, computed, enforced  "prod"
  flavor          override                         "m2"
` + classValue + `  - ntp.servers[0] from the Cluster is dropped, because the override replaces that whole value

MachinePool mp-0
  No values.
  - ntp is skipped: the pool's class is in skipWorkerClasses
  - node is skipped: the pool's class is in skipWorkerClasses
  - extraArgs is skipped: the pool's class is in skipWorkerClasses

Skipped
  - openstack (from entry all of VariablePack shop-v1) is skipped: it needs an OpenStackClusterTemplate for its credentials, and this Cluster has none
  - entry dev of VariablePack shop-v1 is skipped: the Cluster's labels do not match env=dev
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	const wantJSON = `{"name":"node","value":{"labels":{"a":"prod"}},"fields":[{"path":"node.labels.a","value":"prod",` +
		`"origin":{"kind":"Pack","pack":"shop-v1","entry":"all","enforced":true,"computed":true}}]}`
	if got := testhook.JSON(result.Clusters[0].Parts[2].Variables[1]); got != wantJSON {
		t.Errorf("the JSON is %s", got)
	}

	// The same override is a warning in the other commands.
	const warning = "Cluster default/prod: [MachineDeployment md-1] ntp: the override replaces the value from the Cluster, and so drops ntp.servers[0];"
	for command, warnings := range map[string][]string{"render": mustRender(t, files).Warnings, "plan": mustPlan(t, wholeFleet(t), files).Warnings} {
		if !strings.Contains(strings.Join(warnings, "\n"), warning) {
			t.Errorf("%s warns of %q", command, warnings)
		}
	}
}

func TestValuesMasksCredentials(t *testing.T) {
	files := wholeFleet(t).with(settings, `settings: {packs: shop-v1, variables: "default,nodeSetup"}`,
		moreVariables, variable("adminPassword", "SEKRIT"),
		moreVariables, variable("proxy", `{http: "http://ops:SEKRIT@proxy.example.com"}`),
		moreVariables, variable("nodeSetup", `{files: [{path: /etc/token, content: SEKRIT}], postKubeadmCommands: ["login --password SEKRIT"]}`),
		"name: md-1, replicas: 4", "name: md-1, replicas: 4, variables: {overrides: [{name: nodeSetup, value: {preKubeadmCommands: [a]}}]}",
	).and(valuesPack("shop-v1", `[{name: all, set: {extraArgs: {apiServer: {client-secret: SEKRIT}}}}]`))
	result, asText := mustExplain(t, files)
	var asJSON bytes.Buffer
	if err := cli.PrintJSON(&asJSON, result); err != nil {
		t.Fatal(err)
	}
	for _, out := range []string{asText, asJSON.String()} {
		if leaks(out) || !strings.Contains(out, "@proxy.example.com") || !strings.Contains(out, "/etc/token") {
			t.Errorf("a credential is shown, or too much is hidden:\n%s", out)
		}
	}
}

func TestValuesSaysWhatIsWrongAndShowsTheOtherClusters(t *testing.T) {
	files := wholeFleet(t).with(settings, "settings: {packs: shop-v1}").
		and(fixture(t, "cluster").with("name: prod", "name: other", moreVariables, variable("kubelet", "{maxPods: 1}"))).
		and(valuesPack("shop-v1", "[{name: all, enforce: true, set: {kubelet: {maxPods: 110}}}]"))
	result, err := values.Explain(t.Context(), files.input(), nil, "", cli.AllNamespaces)
	if len(result.Clusters) != 1 || !strings.Contains(fmt.Sprint(err), "Cluster default/other: ") || !strings.Contains(fmt.Sprint(err), "kubelet.maxPods: is enforced by entry all") {
		t.Errorf("got %d Clusters and %v", len(result.Clusters), err)
	}
	_, misspelt := values.Explain(t.Context(), files.input(), nil, "prd", cli.AllNamespaces)
	_, elsewhere := values.Explain(t.Context(), files.input(), nil, "team/prod", cli.AllNamespaces)
	_, noClass := values.Explain(t.Context(), fixture(t, "cluster").input(), nil, "prod", cli.AllNamespaces)
	for _, want := range []string{`there is no Cluster prd; did you mean "default/prod"?`, "there is no Cluster prod in namespace team", "ClusterClass default/shop"} {
		if got := errors.Join(misspelt, elsewhere, noClass); !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%q is not in:\n%v", want, got)
		}
	}
}

func TestPlanFollowsLabelsAndNewEnforcedValues(t *testing.T) {
	const stages = `
  - {name: prod, clusterSelector: {matchLabels: {env: prod}}, set: {flavor: m2, kubeconfig: {metadata: {labels: {audited: "true"}}}}}`
	dev := fixture(t, "cluster").with("name: prod", "name: dev", "env: prod", "env: dev", moreVariables, variable("kubelet", "{maxPods: 200}"))
	class := fixture(t, "class").with(settings, "settings: {packs: shop-v1}")
	before := class.and(fixture(t, "cluster")).and(dev).and(valuesPack("shop-v1", stages))

	moved := map[string]plan.Verdict{}
	for _, target := range mustPlan(t, before, dev.with("env: dev", "env: prod")).Clusters[0].Targets {
		moved[target.Kind+" "+target.Name] = target.Verdict
	}
	if moved["MachineDeployment md-0"] != plan.Rollout || moved["ControlPlane dev"] != plan.Unchanged || moved["Kubeconfig dev"] != plan.InPlace {
		t.Errorf("moving the Cluster to prod gives %v", moved)
	}

	for _, selector := range []string{"", "clusterSelector: {matchExpressions: [{key: env, operator: Exists}]},"} {
		result := mustPlan(t, before, class.with("shop-v1", "shop-v2").and(valuesPack("shop-v2", stages+"\n  - {name: limit, "+selector+" enforce: true, set: {kubelet: {maxPods: 110}}}")))
		if len(result.Clusters) != 2 || !strings.Contains(verdicts(result.Clusters[0]), "blocked") || strings.Contains(verdicts(result.Clusters[1]), "blocked") ||
			!strings.Contains(reasons(result), "is enforced by entry limit of VariablePack shop-v2") {
			t.Errorf("with the selector %q, only dev should be blocked: %+v", selector, result.Clusters)
		}
	}
}
