// Demo is `make demo`: it starts a local management cluster, takes the tour of the examples, and cleans up.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"capivara.dev/capivara/e2e/demo/tour"
	"capivara.dev/capivara/internal/testutil/programs"
	"capivara.dev/capivara/internal/testutil/provider"
	"capivara.dev/capivara/internal/testutil/stack"
)

func main() {
	keep := flag.Bool("keep", false, "Keep the clusters running after the tour, until Ctrl-C.")
	flag.Parse()
	ctrllog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *keep)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
	}
	if err != nil {
		os.Exit(1)
	}
}

func run(ctx context.Context, keep bool) error {
	management, err := stack.StartManagement(ctx)
	if err != nil {
		return err
	}
	defer management.Close()
	fmt.Fprintln(os.Stderr, "Starting a second API server as the workload cluster")
	workload, err := stack.StartAPIServer(ctx)
	if err != nil {
		return err
	}
	defer workload.Close()
	machines, err := provider.Start(ctx, management.APIServer, "default")
	if err != nil {
		return err
	}
	defer machines.Close()

	if err := tour.Take(ctx, os.Stdout, management, workload, machines, "default"); err != nil {
		return err
	}
	if !keep {
		fmt.Println("\nThat is all. To explore these clusters yourself: make demo KEEP=1")
		return nil
	}
	bin, err := programs.Kubernetes()
	if err != nil {
		return err
	}
	fmt.Printf(`
The clusters keep running until Ctrl-C. In another terminal:

  export KUBECONFIG=%s PATH=%s:$PATH
  kubectl edit cluster shop   # its variables are from the pack
  kubectl edit cluster demo   # its variables are built in
  kubectl --kubeconfig %s get secrets -A   # the workload cluster
`, management.Kubeconfig, bin, workload.Kubeconfig)
	<-ctx.Done()
	return nil
}
