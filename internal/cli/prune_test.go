package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/cli/plan"
)

func mustPrune(t *testing.T, before, after text) *plan.Plan {
	t.Helper()
	result, err := plan.Pruned(t.Context(), after.input(), []string{before.file(t)})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func secret(name, content string) text {
	return text(fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\n%s", name, content))
}

func TestPruneDeletesWhatOnlyFromHas(t *testing.T) {
	const (
		deleted   = "Cluster delete, Infrastructure delete, ControlPlane delete 1, md-0 delete 2, md-1 delete 4, mp-0 delete 5"
		namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: default}}"
	)
	class, prod, whole := fixture(t, "class"), fixture(t, "cluster"), wholeFleet(t)
	withoutPooledTemplate := class[:strings.LastIndex(string(class), "---\n")].and(prod)
	withPack := whole.with(settings, "settings: {packs: shop-v1}")
	delivering := whole.with(moreVariables, variable("workloadSecrets", "[{secretName: pull}]"))

	for name, test := range map[string]struct {
		// removed is in --from, beside what is kept.
		kept, removed   text
		want            map[string]string
		reason, deleted string
	}{
		"nothing": {kept: whole, want: map[string]string{"prod": ""}},
		"Cluster": {
			kept: whole, removed: prod.with("name: prod", "name: stage"),
			want: map[string]string{"prod": "", "stage": deleted}, deleted: "Cluster default/stage",
		},
		"Cluster in Argo CD": {
			kept: class.with(settings, `settings: {variables: "default,argoCD"}`), removed: prod.with(moreVariables, variable("argoCD", "{enabled: true}")),
			want: map[string]string{"prod": deleted + ", ArgoCD delete"}, deleted: "Cluster default/prod",
		},
		"everything": {
			kept: "# Nothing is left.", removed: whole,
			want: map[string]string{"prod": deleted}, deleted: "Cluster default/prod ClusterClass default/shop",
		},
		"Cluster without a topology": {
			kept: whole, removed: "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: plain}, spec: {paused: true}}",
			want: map[string]string{"plain": "Cluster delete", "prod": ""}, deleted: "Cluster default/plain",
		},
		"Cluster whose class is missing": {
			kept: whole, removed: prod.with("name: prod", "name: lost", "shop", "gone"),
			want: map[string]string{"lost": "Cluster delete, md-0 delete 2, md-1 delete 4, mp-0 delete 5", "prod": ""}, deleted: "Cluster default/lost",
		},
		"Namespace": {
			kept: whole, removed: namespace,
			want: map[string]string{"prod": deleted}, reason: "its Namespace", deleted: "Namespace default",
		},
		"ExtensionConfig": {
			kept: whole, removed: extensionConfig(`{settings: {values.users: "[{name: ops}]"}}`),
			want: map[string]string{"prod": "Cluster blocked"}, reason: "ExtensionConfig capivara is deleted", deleted: "ExtensionConfig capivara",
		},
		"class in use": {
			kept: prod, removed: class,
			want: map[string]string{"prod": "Cluster blocked"}, reason: "refuses while a Cluster uses it", deleted: "ClusterClass default/shop",
		},
		"unused class": {
			kept: whole, removed: class.with("shop", "spare"),
			want: map[string]string{"prod": ""}, deleted: "ClusterClass default/spare",
		},
		"template": {
			kept: withoutPooledTemplate, removed: class[strings.LastIndex(string(class), "---\n"):],
			want: map[string]string{"prod": "Cluster blocked"}, reason: "DemoMachinePoolTemplate default/shop-pooled is deleted", deleted: "DemoMachinePoolTemplate",
		},
		"VariablePack": {
			kept: withPack, removed: pack("shop-v1", workerFlavor),
			want: map[string]string{"prod": "Cluster blocked"}, reason: "VariablePack shop-v1 is deleted", deleted: "VariablePack shop-v1",
		},
		"CustomResourceDefinition": {
			kept: whole, removed: flavorsCRD,
			want: map[string]string{"prod": "Cluster blocked"}, reason: "CustomResourceDefinition of DemoMachineTemplate", deleted: "CustomResourceDefinition demomachinetemplates",
		},
		"source of a delivery": {
			kept: delivering, removed: secret("pull", "stringData: {a: b}"),
			want: map[string]string{"prod": "kube-system/pull delete"}, reason: "the copy in the workload cluster stays", deleted: "Secret default/pull",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := mustPrune(t, test.kept.and(test.removed), test.kept)
			got := map[string]string{}
			for _, cluster := range result.Clusters {
				got[cluster.Name] = verdicts(cluster)
			}
			if diff := cmp.Diff(test.want, got); diff != "" || !strings.Contains(reasons(result), test.reason) || len(result.Classes) > 0 {
				t.Error(diff, reasons(result), result.Classes)
			}
			if got := fmt.Sprint(result.Deleted); !strings.Contains(got, test.deleted) || (got == "[]") != (test.deleted == "") {
				t.Errorf("the deleted objects are %s", got)
			}
		})
	}
}

func TestAClassCanBeDeletedWithItsLastUse(t *testing.T) {
	before := wholeFleet(t)
	result := mustPrune(t, before, before.with("name: shop\nspec:\n  infra", "name: store\nspec:\n  infra", "{name: shop}", "{name: store}"))
	if got := verdicts(result.Clusters[0]); got != "Cluster in-place" || fmt.Sprint(result.Deleted) != "[ClusterClass default/shop]" {
		t.Errorf("got %s, and %v is deleted: %s", got, result.Deleted, reasons(result))
	}
}

func TestWithoutPruneAWholeTreeThatLacksObjectsIsWarnedOf(t *testing.T) {
	class, prod := fixture(t, "class"), fixture(t, "cluster")
	stage, config := prod.with("name: prod", "name: stage"), extensionConfig("{}")
	before, scaled := class.and(prod).and(stage).and(config), prod.with("replicas: 2", "replicas: 3")
	for name, test := range map[string]struct {
		changes text
		missing string
	}{
		"all of it":                   {changes: before},
		"one edited Cluster":          {changes: scaled},
		"an edited class":             {changes: class.with("echo worker", "echo hello")},
		"a Cluster is gone":           {changes: class.and(scaled).and(config), missing: "Cluster default/stage"},
		"the Clusters are gone":       {changes: class.and(config), missing: "Cluster default/prod, Cluster default/stage"},
		"the ExtensionConfig is gone": {changes: class.and(prod).and(stage), missing: "ExtensionConfig capivara"},
		"a tree of Clusters alone":    {changes: prod, missing: "Cluster default/stage"},
	} {
		_, missing, _ := strings.Cut(reasons(mustPlan(t, before, test.changes)), "add --prune if they are deleted: ")
		if missing, _, _ = strings.Cut(missing, "\n"); missing != test.missing {
			t.Errorf("%s: got a warning of %q, want %q", name, missing, test.missing)
		}
	}
}
