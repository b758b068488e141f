package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/fieldpath"
)

func planOf(clusters int, pool string, content func(int) string) *plan.Plan {
	p := &plan.Plan{Summary: plan.Summary{MachinesRolled: 2 * clusters, Verdicts: map[plan.Verdict]int{plan.Rollout: clusters, plan.Unchanged: clusters}}}
	for i := range clusters {
		p.Clusters = append(p.Clusters, plan.Cluster{Namespace: "a", Name: fmt.Sprint("c", i), Targets: []plan.Target{
			{Kind: "ControlPlane", Verdict: plan.Unchanged},
			{Kind: "MachineDeployment", Name: pool, Verdict: plan.Rollout, Machines: 2, Changes: diff.Values("Config", fieldpath.New("content"), "kept\nold\n", content(i))},
		}})
	}
	return p
}

func text(t *testing.T, p *plan.Plan, colour bool) string {
	t.Helper()
	var out strings.Builder
	if err := Text(&out, p, colour); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func markdown(t *testing.T, p *plan.Plan) string {
	t.Helper()
	var out strings.Builder
	if err := Markdown(&out, p); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextShowsAFleetsChangeOnceAndNoControlCharacter(t *testing.T) {
	p := planOf(4, "md", func(int) string { return "kept\nnew\x1b[2J\r\u202e\n" })
	want := `Plan: 8 machines roll. Targets in 4 Clusters: 4 rollout, 4 unchanged.

CLUSTER  TARGET                VERDICT    MACHINES
a/c0     MachineDeployment md  rollout    2
a/c1     MachineDeployment md  rollout    2
a/c2     MachineDeployment md  rollout    2
a/c3     MachineDeployment md  rollout    2

a/c0 MachineDeployment md, a/c1 MachineDeployment md, a/c2 MachineDeployment md, and 1 more: rollout
  ~ Config content
      kept
    - old
    + new\x1b[2J\r\u202e
`
	if diff := cmp.Diff(want, text(t, p, false)); diff != "" {
		t.Error(diff)
	}
	if got := text(t, p, true); !strings.Contains(got, "\x1b[31m- old\x1b[0m") {
		t.Errorf("got %q", got)
	}
}

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	p := planOf(1, "<b>|`@all\n", func(int) string { return "kept\n```\n</details> @all\n" })
	p.Warnings = []string{"[a](b) `c`\n# d"}
	want := strings.ReplaceAll(`### Capivara plan

**2 machines roll. Targets in 1 Cluster: 1 rollout, 1 unchanged.**

Warning: '' [a](b) 'c'\n# d ''

| Cluster | Target | Verdict | Machines |
|---|---|---|--:|
| 'a/c0' | '' MachineDeployment <b>\|'@all\\n '' | **rollout** | 2 |

<details><summary><code>a/c0 MachineDeployment &lt;b&gt;|'@all\n</code>: rollout</summary>

''''diff
# Config content
  kept
- old
+ '''
+ </details> @all
''''

</details>
`, "'", "`")
	if diff := cmp.Diff(want, markdown(t, p)); diff != "" {
		t.Error(diff)
	}
}

func TestDangersAndDeletionsComeFirst(t *testing.T) {
	p := &plan.Plan{
		Clusters: make([]plan.Cluster, 1), Deleted: []fleet.Name{{Kind: "Secret", Namespace: "a", Name: "b"}},
		Dangers: []string{"DANGER in a/c: lost"}, Warnings: []string{"DANGER in a/c: lost", "unsure"},
	}
	const headline = "No machine rolls in 1 Cluster, but the change is dangerous."
	if diff := cmp.Diff("Plan: "+headline+"\n\nDANGER in a/c: lost\n\nDeleted: Secret a/b\n", text(t, p, false)); diff != "" {
		t.Error(diff)
	}
	want := "### Capivara plan\n\n**" + headline + "**\n\n> [!CAUTION]\n> `DANGER in a/c: lost`\n\nWarning: `unsure`\n\nDeleted: `Secret a/b`\n"
	if diff := cmp.Diff(want, markdown(t, p)); diff != "" {
		t.Error(diff)
	}
}

func TestMarkdownOfALargeFleetFitsACommentAndKeepsTheMostSevere(t *testing.T) {
	p := planOf(1000, "md", func(i int) string { return fmt.Sprintln("kept\nnew", i) })
	p.Clusters[999].Targets[0] = plan.Target{Kind: "ControlPlane", Verdict: plan.Blocked, Reasons: []string{"the cause"}}
	got := markdown(t, p)
	if len(got) > 65_536 || !strings.Contains(got, "! the cause") || !strings.Contains(got, "left out to fit a comment") {
		t.Errorf("got %d bytes, ending in %s", len(got), got[len(got)-200:])
	}
}
