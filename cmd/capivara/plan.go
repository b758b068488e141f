package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/cli/plan/report"
	"capivara.dev/capivara/internal/openapi"
	"capivara.dev/capivara/internal/suggest"
)

type planOptions struct {
	kubeconfigFlags
	input                              *cli.Input
	from, failOn                       []string
	allNamespaces, prune, failOnDanger bool
	output                             *choice
}

func newPlanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [-f PATH...] [--from PATH...]",
		Short: "Show what a change does, and which machines it rolls",
		Long: `Show what applying the files in -f would do to each Cluster, and which machines it would roll.

They are compared with the files in --from or, without it, with the live management cluster, which is only
read. Objects that are not in -f are taken from the other side, so one edited object is enough; with --prune they
are deleted. With no -f, the plan shows what this binary would change in the live fleet: run that before an
upgrade of Capivara.

Under a RolloutPolicy, the plan shows the waves that the change goes through. It marks a target as unpaced if a
change of its class gets past the policy.

The exit status is 0 for success, 1 for bad input or a failure, and 2 for anything listed in --fail-on or, with
--fail-on-danger, for a danger.`,
		Example: `  # An edited Cluster, against the files that it comes from
  capivara plan --from examples/quickstart -f examples/plan

  # An edited class, against the live management cluster
  capivara plan -f class.yaml --context management

  # In a pull request pipeline
  capivara plan --from base/fleet -f fleet --prune -o markdown --fail-on rollout,delete,blocked,unknown --fail-on-danger

  # Before an upgrade, with the new binary
  capivara plan -A`,
	}
	o := &planOptions{input: addInputFlags(cmd, "The change: a file, a folder or - for standard input; repeat it for more")}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.from, "from", nil, "Files or folders to compare with, in place of the live management cluster; repeat it for more")
	flags.StringSliceVar(&o.failOn, "fail-on", []string{string(plan.Blocked)}, "Exit with status 2 on any of these verdicts: "+strings.Join(verdictNames(), ", ")+"; or on "+unpaced+", a change of a class that gets past its RolloutPolicy")
	flags.BoolVar(&o.failOnDanger, "fail-on-danger", false, "Exit with status 2 on a danger, such as the removal of encryption at rest")
	flags.BoolVar(&o.prune, "prune", false, "Treat what --from has and -f lacks as deleted")
	o.addTo(flags)
	flags.StringVarP(&o.input.Namespace, "namespace", "n", "", "Plan this namespace alone; also the namespace of objects that name none")
	flags.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "Plan the Clusters of all namespaces")
	o.output = addOutputFlag(cmd, "text", "json", "markdown")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(failOnNames(), cobra.ShellCompDirectiveNoFileComp)))
	cmd.RunE = o.run
	return cmd
}

// unpaced is the value of --fail-on that is not a verdict.
const unpaced = "unpaced"

func failOnNames() []string { return append(verdictNames(), unpaced) }

func verdictNames() []string {
	var names []string
	for _, verdict := range plan.Verdicts() {
		names = append(names, string(verdict))
	}
	return names
}

func (o *planOptions) run(cmd *cobra.Command, args []string) error {
	if err := o.complete(args); err != nil {
		return err
	}
	// Cluster API's patch engine allocates a lot and a plan keeps little, so collecting less often saves much time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	openapi.RememberAcceptedValues()
	done := attachStreams(cmd, o.input, "Planning")
	result, err := o.plan(cmd)
	done()
	if err != nil {
		return err
	}
	warn(cmd, result.Warnings)
	switch out := cmd.OutOrStdout(); o.output.value {
	case "json":
		err = cli.PrintJSON(out, result)
	case "markdown":
		err = report.Markdown(out, result)
	default:
		err = report.Text(out, result, wantsColour(out))
	}
	if err != nil {
		return err
	}
	failed := slices.DeleteFunc(verdictNames(), func(name string) bool {
		return !slices.Contains(o.failOn, name) || result.Summary.Verdicts[plan.Verdict(name)] == 0
	})
	if len(failed) > 0 {
		return failedPlanError("the plan has a verdict that --fail-on lists: " + strings.Join(failed, ", "))
	}
	if slices.Contains(o.failOn, unpaced) && result.Summary.Unpaced > 0 {
		return failedPlanError("a change of a class gets past its RolloutPolicy, and --fail-on lists " + unpaced)
	}
	if o.failOnDanger && len(result.Dangers) > 0 {
		return failedPlanError("the plan has a danger, and --fail-on-danger is set")
	}
	return nil
}

func (o *planOptions) complete(args []string) error {
	for i, name := range o.failOn {
		if o.failOn[i] = strings.TrimSpace(name); !slices.Contains(failOnNames(), o.failOn[i]) {
			return fmt.Errorf("--fail-on: there is no verdict %q; did you mean %q?", name, suggest.Nearest(name, failOnNames()))
		}
	}
	switch {
	case len(o.from) > 0 && len(o.input.Files) == 0:
		return errors.New("--from needs -f, the files to compare with it")
	case o.prune && len(o.from) == 0:
		return errors.New("--prune needs --from, because a live cluster does not show which of its objects the files once held")
	case len(o.from) > 0 && (o.kubeconfig != "" || o.context != ""):
		return errors.New("--from compares with files, so --kubeconfig and --context do not apply")
	case len(args) > 0 && (len(o.from) > 0 || len(o.input.Files) == 0):
		// A wrong guess about which side a path belongs to would reverse the plan.
		return fmt.Errorf("put -f or --from before %s; every path needs its own flag", args[0])
	}
	o.input.Files = append(o.input.Files, args...)
	return nil
}

func (o *planOptions) plan(cmd *cobra.Command) (*plan.Plan, error) {
	input := *o.input
	scope := cli.Affected
	if o.allNamespaces {
		scope = cli.AllNamespaces
	} else if input.Namespace != "" {
		scope = cli.OneNamespace
	}
	if len(o.from) > 0 {
		input.Namespace = cmp.Or(input.Namespace, metav1.NamespaceDefault)
		if o.prune {
			return plan.Pruned(cmd.Context(), input, o.from)
		}
		return plan.Files(cmd.Context(), input, o.from, scope)
	}

	config, namespace, err := o.load(input.Namespace, "files to compare with in --from")
	if err != nil {
		return nil, err
	}
	input.Namespace = namespace
	return plan.Live(cmd.Context(), input, config, scope)
}

// failedPlanError says that a plan was made, and has something that a flag asks to fail on.
type failedPlanError string

func (e failedPlanError) Error() string { return string(e) }

func (failedPlanError) ExitCode() int { return 2 }
