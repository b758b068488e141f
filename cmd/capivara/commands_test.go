package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/cli/variables"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

type outcome struct {
	stdout, stderr string
	status         int
}

// runLine runs a command line from the repository's root.
func runLine(t *testing.T, line string) outcome {
	t.Helper()
	t.Chdir(testprogram.Root())
	var stdout, stderr strings.Builder
	root := newRootCommand()
	root.SetArgs(strings.Split(line, " "))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	status := 0
	if err := root.ExecuteContext(t.Context()); err != nil {
		fmt.Fprintln(&stderr, err)
		status = exitStatus(err)
	}
	return outcome{stdout.String(), stderr.String(), status}
}

const examplePlan = "plan --from examples/quickstart -f examples/plan"

func TestDocsShowWhatTheCommandsPrint(t *testing.T) {
	block := regexp.MustCompile("(?s)```console\n\\$ capivara ((?:plan|variables)[^\n]*)\n(.*?)```")
	for _, page := range []string{"docs/plan.md", "docs/cli.md"} {
		text, err := os.ReadFile(testprogram.Root() + "/" + page)
		if err != nil {
			t.Fatal(err)
		}
		blocks := block.FindAllStringSubmatch(string(text), -1)
		if len(blocks) == 0 {
			t.Errorf("%s shows no command", page)
		}
		for _, shown := range blocks {
			if got := runLine(t, shown[1]); got != (outcome{stdout: shown[2]}) {
				t.Errorf("%s is out of date: capivara %s prints\n%s%s", page, shown[1], got.stdout, got.stderr)
			}
		}
	}
}

func TestExitStatusAndMessages(t *testing.T) {
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for line, want := range map[string]outcome{
		examplePlan + " --fail-on rollout,delete":                {stdout: "1 machine rolls", stderr: "--fail-on lists: rollout\n", status: 2},
		examplePlan + " --fail-on=":                              {stdout: "1 machine rolls"},
		examplePlan + " -o markdown":                             {stdout: "| **rollout** | 1 |"},
		examplePlan + " --fail-on rolout":                        {stderr: `did you mean "rollout"`, status: 1},
		examplePlan + " -o yaml":                                 {stderr: "must be one of text, json, markdown", status: 1},
		examplePlan + " --context a":                             {stderr: "do not apply", status: 1},
		examplePlan + " examples/vault":                          {stderr: "put -f or --from before examples/vault", status: 1},
		"plan --from examples/quickstart":                        {stderr: "--from needs -f", status: 1},
		"plan --from - -f -":                                     {stderr: "only one of", status: 1},
		"plan":                                                   {stderr: "there is no kubeconfig", status: 1},
		"render":                                                 {stderr: "with -f", status: 1},
		"render -f examples/plan":                                {stderr: "ClusterClass default/quickstart is missing", status: 1},
		"render -n team -f examples/quickstart":                  {stdout: "namespace: team"},
		"render -f examples/quickstart -o json":                  {stdout: `"kind": "List"`},
		"rollout status":                                         {stderr: "there is no kubeconfig", status: 1},
		"rollout stats":                                          {stderr: `unknown command "stats"`, status: 1},
		"rollout approve fleet":                                  {stderr: "accepts 2 arg(s)", status: 1},
		"rollout admit a/shop -n b":                              {stderr: "a/shop is not in the namespace b", status: 1},
		"variables npt":                                          {stderr: `did you mean "ntp"`, status: 1},
		"variables users[0].shel":                                {stderr: `did you mean "users.shell"`, status: 1},
		"variables ntp.servers.x":                                {stderr: "has no fields", status: 1},
		"variables proxy.apiServer":                              {stdout: "DEFAULT:  false\n"},
		"variables ntp -o yaml":                                  {stdout: "openAPIV3Schema:"},
		"__complete variables re":                                {stdout: "registries\t", stderr: "Completion ended"},
		"__complete variables registries.hosts.mirr":             {stdout: "registries.hosts.mirrors\t", stderr: "Completion ended"},
		"render -f examples/quickstart/class.yaml examples/plan": {stdout: "k8s.example.com"},
		"render -f examples/quickstart --extension-config other": {stdout: "kind: Cluster", stderr: "Warning: "},
	} {
		got := runLine(t, line)
		matches := func(got, want string) bool { return strings.Contains(got, want) && (want != "" || got == "") }
		if got.status != want.status || !matches(got.stdout, want.stdout) || !matches(got.stderr, want.stderr) || strings.Contains(got.stdout, "\x1b") {
			t.Errorf("capivara %s: got %+v, want %+v", line, got, want)
		}
	}
}

func TestPlanAsJSONHasThePromisedShape(t *testing.T) {
	type change struct {
		Path     string
		From, To any
	}
	type target struct {
		Kind, Name, Verdict string
		Changes             []change
	}
	var got struct {
		Clusters []struct {
			Namespace, Name string
			Targets         []target
		}
	}
	if err := json.Unmarshal([]byte(runLine(t, examplePlan+" -o json").stdout), &got); err != nil {
		t.Fatal(err)
	}
	want := []target{
		{"MachineDeployment", "md-0", "in-place", []change{{"spec.replicas", 2.0, 3.0}}},
		{"Kubeconfig", "demo", "unchanged", []change{}},
		{"WorkloadSecret", "kube-system/image-credentials", "unchanged", []change{}},
	}
	if cluster := got.Clusters[0]; cluster.Namespace != "default" || cluster.Name != "demo" || !cmp.Equal(want, cluster.Targets[3:]) {
		t.Errorf("got %+v", got)
	}
}

func TestEveryVariableIsListedAndEveryFieldExplained(t *testing.T) {
	list := runLine(t, "variables").stdout
	var documents []variables.Document
	if err := json.Unmarshal([]byte(runLine(t, "variables -o json").stdout), &documents); err != nil {
		t.Fatal(err)
	}
	for i, variable := range variables.BuiltIn() {
		row := regexp.MustCompile("(?m)^" + variable.Name + " +" + string(variable.Scope) + " .*" + regexp.QuoteMeta(variable.Summary) + "$")
		if !row.MatchString(list) || documents[i].Name != variable.Name || documents[i].Schema.OpenAPIV3Schema.Type != variable.Schema.Type {
			t.Errorf("%s is not listed, or has no schema", variable.Name)
		}
	}
	builtin := variables.BuiltIn()
	for fields := builtin.Fields(); len(fields) > 0; fields = append(fields[1:], builtin.Complete(fields[0].Name()+".")...) {
		text := runLine(t, "variables "+fields[0].Name()).stdout
		for _, fact := range []string{`TYPE: +\w`, `DEFAULT: +\S`, `ROLLOUT: +\w`, `DESCRIPTION:\n +\S`, `EXAMPLE:\n +- name: \w+\n +value:\n +\S`} {
			if !regexp.MustCompile(fact).MatchString(text) {
				t.Errorf("%s has no %s:\n%s", fields[0].Name(), fact, text)
			}
		}
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, command := range newRootCommand().Commands() {
		if help := runLine(t, command.Name()+" --help").stdout; !regexp.MustCompile(`(?s)Examples:.*capivara ` + command.Name()).MatchString(help) {
			t.Errorf("got %s", help)
		}
	}
}
