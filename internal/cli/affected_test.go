package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/plan"
)

func TestOneEditedObjectPlansEveryAffectedCluster(t *testing.T) {
	class, prod := fixture(t, "class"), fixture(t, "cluster")
	documents := strings.Split(string(class), "---\n")
	tenant := prod.with("name: prod", "name: tenant\n  namespace: team", "{name: shop}", "{name: shop, namespace: default}")
	unrelated := class.with("shop", "other", ".capivara", ".elsewhere").and(prod.with("shop", "other", "name: prod", "name: unrelated"))
	before := class.and(prod).and(tenant).and(unrelated).file(t)
	const workers = "md-0 rollout 2, md-1 rollout 4"

	for name, test := range map[string]struct {
		changes text
		scope   cli.Scope
		want    map[string]string
		warning string
	}{
		"Cluster": {
			changes: prod.with("      - {class: worker, name: md-1, replicas: 4}\n", ""),
			want:    map[string]string{"prod": "Cluster in-place, md-1 delete 4"},
		},
		"class": {
			changes: text(documents[0]).with("Seconds: 900", "Seconds: 600"),
			want:    map[string]string{"prod": "md-0 in-place, md-1 in-place", "tenant": "md-0 in-place, md-1 in-place"},
		},
		"template": {
			changes: text(documents[4]).with("echo worker", "echo hello"),
			want:    map[string]string{"prod": workers, "tenant": workers},
		},
		"template, in one namespace": {
			changes: text(documents[4]).with("echo worker", "echo hello"), scope: cli.OneNamespace,
			want: map[string]string{"prod": workers}, warning: "that are left out: 1",
		},
		"template that nothing uses": {
			changes: text(documents[4]).with("shop-worker", "spare"),
			want:    map[string]string{}, warning: "no Cluster uses what -f holds",
		},
		"ExtensionConfig": {
			changes: extensionConfig(`{settings: {values.apiServer: "{certSANs: [api.example.com]}"}}`),
			want:    map[string]string{"prod": "ControlPlane rollout 1", "tenant": "ControlPlane rollout 1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, err := plan.Files(t.Context(), test.changes.input(), []string{before}, test.scope)
			if err != nil {
				t.Fatal(err)
			}
			got := map[string]string{}
			for _, cluster := range result.Clusters {
				got[cluster.Name] = verdicts(cluster)
			}
			if diff := cmp.Diff(test.want, got); diff != "" || !strings.Contains(reasons(result), test.warning) {
				t.Error(diff, reasons(result))
			}
		})
	}
}

func TestABrokenClassIsBlockedWithNoCluster(t *testing.T) {
	class := fixture(t, "class")
	result := mustPlan(t, class, class.with(settings, "settings: {lockd: ntp}"))
	if result.Summary.Verdicts[plan.Blocked] != 1 || !strings.Contains(fmt.Sprint(result.Classes), "lockd") {
		t.Errorf("got %+v", result)
	}
}

func TestAValueThatPassedOneSchemaIsCheckedAgainstAnother(t *testing.T) {
	before := wholeFleet(t).with(moreVariables, variable("size", "large"))
	for cause, after := range map[string]text{
		"Unsupported value": before.with("[small, large]", "[small]"),
		"more than 4":       before.with("enum: [small, large], default: small", "maxLength: 4"),
	} {
		if got := reasons(mustPlan(t, before, after)); !strings.Contains(got, cause) || !strings.HasPrefix(got, "spec.topology.variables[") {
			t.Errorf("want %q at admission, got %s", cause, got)
		}
	}
}

func TestAnInvalidOverrideIsRefusedBesideAValidValue(t *testing.T) {
	files := wholeFleet(t)
	for i := range 8 {
		files = files.and(fixture(t, "cluster").with("name: prod", fmt.Sprint("name: z", i), "replicas: 4", "variables: {overrides: [{name: ntp, value: {servers: [not a host]}}]}"))
	}
	result := mustPlan(t, fixture(t, "class"), files)
	if got := result.Summary.Verdicts[plan.Blocked]; got != 8 || strings.Contains(reasons(result), "generate-patches") {
		t.Errorf("%d Clusters are blocked, want 8 and at admission: %s", got, reasons(result))
	}
}
