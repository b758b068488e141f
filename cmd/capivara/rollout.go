package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/rollout"
)

func newRolloutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollout",
		Short: "Show and steer how a change reaches the Clusters under a RolloutPolicy",
		Example: `  capivara rollout status
  capivara rollout approve fleet production`,
		// Without these, Cobra would answer a misspelt command with the help and the exit status 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	kubeconfig := &kubeconfigFlags{}
	kubeconfig.addTo(cmd.PersistentFlags())
	cmd.AddCommand(newRolloutStatusCommand(kubeconfig), newRolloutApproveCommand(kubeconfig), newRolloutAdmitCommand(kubeconfig), newRolloutRetryCommand(kubeconfig))
	return cmd
}

// newRolloutClient also returns the namespace that was given, or else the context's.
func newRolloutClient(cmd *cobra.Command, kubeconfig *kubeconfigFlags, givenNamespace string) (client *rollout.Client, namespace string, err error) {
	config, namespace, err := kubeconfig.load(givenNamespace, "set KUBECONFIG")
	if err != nil {
		return nil, "", err
	}
	// The informers would log each attempt to connect.
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	client, err = rollout.NewClient(config, func(message string) { warn(cmd, []string{message}) })
	return client, namespace, err
}

func newRolloutStatusCommand(kubeconfig *kubeconfigFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [POLICY]",
		Short: "Show the change, each wave's progress, and what each waiting or failed Cluster needs",
		Long: `Show the change, each wave's progress, and what each Cluster that is not up to date needs. Without POLICY, all
policies are shown.

A change is shown as the names of the settings and packs that differ, and never with their values. The text groups the
Clusters and shortens long lists; the JSON has them all. The exit status is 0 even if a rollout has halted.`,
		Example: `  capivara rollout status
  capivara rollout status fleet --watch
  capivara rollout status fleet -o json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	output := addOutputFlag(cmd, "text", "json")
	watch := cmd.Flags().BoolP("watch", "w", false, "Show the status again whenever it changes, until interrupted")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, _, err := newRolloutClient(cmd, kubeconfig, "")
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		show := func(status *rollout.Status) error {
			if output.value == "json" {
				return cli.PrintJSON(out, status)
			}
			if *watch {
				fmt.Fprintf(out, "\n--- %s\n", time.Now().Format(time.RFC3339))
			}
			return rollout.Text(out, status)
		}
		if *watch {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return client.Watch(ctx, cmp.Or(args...), show)
		}
		status, err := client.Status(cmd.Context(), cmp.Or(args...))
		if err != nil {
			return err
		}
		return show(status)
	}
	return cmd
}

// steer runs a command that writes an annotation, and prints what it says. do gets the namespace that applies.
func steer(cmd *cobra.Command, kubeconfig *kubeconfigFlags, givenNamespace string, do func(context.Context, *rollout.Client, string) (string, error)) error {
	client, namespace, err := newRolloutClient(cmd, kubeconfig, givenNamespace)
	if err != nil {
		return err
	}
	text, err := do(cmd.Context(), client, namespace)
	if err != nil {
		return err
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text)
	return err
}

func newRolloutApproveCommand(kubeconfig *kubeconfigFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "approve POLICY WAVE",
		Short: "Let the present change into a manual wave",
		Long: `Let the change that 'capivara rollout status' shows into a wave that has 'approval: Manual'. The wave still waits
for the waves before it, and for its windows. A later change needs its own approval.`,
		Example:           `  capivara rollout approve fleet production`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return steer(cmd, kubeconfig, "", func(ctx context.Context, client *rollout.Client, _ string) (string, error) {
				return client.Approve(ctx, args[0], args[1])
			})
		},
	}
}

func newRolloutAdmitCommand(kubeconfig *kubeconfigFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "admit CLUSTER",
		Short: "Give one Cluster the present change now, whatever its wave",
		Long: `Give one Cluster the present change now. It waits for no wave, window or approval, and starts even if the policy
is paused or has halted. Its control plane still goes first, and if it fails, the rollout halts.

CLUSTER is NAME or NAMESPACE/NAME.`,
		Example:           `  capivara rollout admit shop -n payments`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	given := cmd.Flags().StringP("namespace", "n", "", "The Cluster's namespace, if not that of the kubeconfig's context")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		namespace, name, isQualified := strings.Cut(args[0], "/")
		switch {
		case !isQualified:
			namespace = *given
			name = args[0]
		case *given != "" && *given != namespace:
			return fmt.Errorf("%s is not in the namespace %s; leave out one of the two namespaces", args[0], *given)
		}
		return steer(cmd, kubeconfig, namespace, func(ctx context.Context, client *rollout.Client, namespace string) (string, error) {
			return client.Admit(ctx, types.NamespacedName{Namespace: namespace, Name: name})
		})
	}
	return cmd
}

func newRolloutRetryCommand(kubeconfig *kubeconfigFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "retry POLICY",
		Short: "Go on after a halt",
		Long: `Go on after a halt whose cause was not the change, or has been removed. Each Cluster that failed gets a new deadline.
Reverting or correcting the change lifts a halt too, and needs no retry.`,
		Example:           `  capivara rollout retry fleet`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return steer(cmd, kubeconfig, "", func(ctx context.Context, client *rollout.Client, _ string) (string, error) {
				return client.Retry(ctx, args[0])
			})
		},
	}
}
