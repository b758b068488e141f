package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

type alertRules struct {
	Groups []struct {
		Rules []struct{ Alert, Expr string }
	}
}

// writeAlertRules puts the shipped PrometheusRule's spec into dir as alerts.yaml, which is how the operator loads it.
func writeAlertRules(t *testing.T, dir string) alertRules {
	t.Helper()
	objects, err := stack.ReadFiles("../config/prometheus/alerts.yaml")
	fixture.Must(t, err)
	text, err := yaml.Marshal(objects[0].Object["spec"])
	fixture.Must(t, err)
	fixture.Must(t, os.WriteFile(filepath.Join(dir, "alerts.yaml"), text, 0o600))
	var rules alertRules
	fixture.Must(t, yaml.Unmarshal(text, &rules))
	return rules
}

func runPromtool(t *testing.T, dir, stdin string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testprogram.Find(t, "promtool"), args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, output)
	}
}

func TestAlertsFireWhenTheyShouldAndOnlyThen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rules := writeAlertRules(t, dir)
	runPromtool(t, dir, "", "check", "rules", "--lint-fatal", "alerts.yaml")

	cases, err := os.ReadFile("testdata/alert-cases.yaml")
	fixture.Must(t, err)
	fixture.Must(t, os.WriteFile(filepath.Join(dir, "cases.yaml"), cases, 0o600))
	runPromtool(t, dir, "", "test", "rules", "cases.yaml")
	for _, rule := range rules.Groups[0].Rules {
		if !strings.Contains(string(cases), `alertname="`+rule.Alert+`"`) {
			t.Errorf("testdata/alert-cases.yaml has no case for %s", rule.Alert)
		}
	}
}

func TestDashboardAndAlertsQueryMetricsThatExist(t *testing.T) {
	t.Parallel()
	m := fixture.Management(t)
	server := m.Capivara
	policy := &v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{GenerateName: "monitored-"}}
	policy.Spec.Waves = []v1alpha1.Wave{{Name: "all"}}
	fixture.Must(t, m.Client.Create(t.Context(), policy))
	var scrape string
	fixture.Eventually(t, "the controllers report", func() error {
		text, err := process.Get(t.Context(), http.DefaultClient, "http://"+server.DiagnosticsPort.Address()+"/metrics")
		scrape = string(text)
		for _, name := range []string{"capivara_clusters", "capivara_rollout_clusters", "controller_runtime_reconcile_total"} {
			if err == nil && !strings.Contains(scrape, "\n"+name) {
				err = fmt.Errorf("no %s yet", name)
			}
		}
		return err
	})

	// Prometheus's own engine runs each query over the series of a real scrape, all of them rising.
	type object = map[string]any
	const target = `job="capivara",instance="a"`
	series := []object{{"series": "up{" + target + "}", "values": "1x30"}}
	var ours strings.Builder
	for line := range strings.Lines(scrape) {
		if strings.Contains(line, "capivara_") {
			ours.WriteString(line)
		}
		if match := regexp.MustCompile(`^(\w+)(?:\{(.*)\})? \S+\n$`).FindStringSubmatch(line); match != nil {
			series = append(series, object{"series": fmt.Sprintf("%s{%s,%s}", match[1], target, match[2]), "values": "1+1x30"})
		}
	}
	dir := t.TempDir()
	runPromtool(t, dir, ours.String(), "check", "metrics")

	var checks []object
	wantData := func(query string) {
		checks = append(checks, object{"expr": "count(" + query + ") > bool 0", "eval_time": "25m", "exp_samples": []object{{"labels": "{}", "value": 1}}})
	}
	var dashboard struct {
		Panels []struct {
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	text, err := os.ReadFile("../config/grafana/dashboard.json")
	fixture.Must(t, err)
	fixture.Must(t, json.Unmarshal(text, &dashboard))
	for _, panel := range dashboard.Panels {
		for _, query := range panel.Targets {
			expr := strings.ReplaceAll(query.Expr, "$__rate_interval", "5m")
			wantData(expr)
			for _, label := range regexp.MustCompile(`\{\{(\w+)\}\}`).FindAllStringSubmatch(query.LegendFormat, -1) {
				wantData(fmt.Sprintf("(%s) unless on (%s) vector(1)", expr, label[1]))
			}
		}
	}
	if len(checks) == 0 {
		t.Fatal("the dashboard has no queries")
	}
	for _, rule := range writeAlertRules(t, dir).Groups[0].Rules {
		for _, selector := range regexp.MustCompile(`\b(capivara_\w+|up)(\{[^}]*\})?`).FindAllString(rule.Expr, -1) {
			wantData(selector)
		}
	}
	cases, err := yaml.Marshal(object{"tests": []object{{"interval": "1m", "input_series": series, "promql_expr_test": checks}}})
	fixture.Must(t, err)
	fixture.Must(t, os.WriteFile(filepath.Join(dir, "cases.yaml"), cases, 0o600))
	runPromtool(t, dir, "", "test", "rules", "cases.yaml")
}
