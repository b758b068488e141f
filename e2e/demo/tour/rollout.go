package tour

import (
	"context"
	"errors"
	"fmt"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/provider"
	"capivara.dev/capivara/internal/testutil/stack"
)

const (
	rolloutExample = "examples/rollout/"
	upToDate       = `.status.conditions[?(@.type=="` + v1alpha1.UpToDateCondition + `")]`
)

func (t *tour) haltRollout(ctx context.Context) error {
	if err := t.showFile(rolloutExample + "policy.yaml"); err != nil {
		return err
	}
	if err := t.show(ctx, "apply", "-f", rolloutExample); err != nil {
		return err
	}
	fmt.Fprintf(t.out, "\nCluster API creates the machines. With the NTP server %s, a simulated machine never becomes ready.\n", provider.NeverBoots)
	for _, name := range []string{"canary", "prod-1", "prod-2"} {
		if err := stack.Poll(ctx, func() error { return t.provider.Cluster(name).Available(ctx) }); err != nil {
			return err
		}
	}
	output, err := t.applyEdited(ctx, rolloutExample+"class.yaml", "time.example.com", provider.NeverBoots)
	if err != nil {
		return err
	}
	fmt.Fprint(t.out, output)
	return errors.Join(
		t.show(ctx, "wait", "rolloutpolicy", "fleet", "--for", "condition=Halted", "--timeout", "2m"),
		t.show(ctx, "get", "rolloutpolicy", "fleet", "-o", `jsonpath={.status.conditions[?(@.type=="Halted")].message}`),
		t.showFleet(ctx),
	)
}

func (t *tour) revertRollout(ctx context.Context) error {
	return errors.Join(
		t.show(ctx, "apply", "-f", rolloutExample+"class.yaml"),
		t.show(ctx, "wait", "clusters", "canary", "prod-1", "prod-2", "--for", "condition="+v1alpha1.UpToDateCondition, "--timeout", "2m"),
		t.showFleet(ctx),
	)
}

func (t *tour) showFleet(ctx context.Context) error {
	return t.show(ctx, "get", "clusters", "canary", "prod-1", "prod-2", "-o", "custom-columns=NAME:.metadata.name,MACHINES:.status.controlPlane.replicas,ROLLOUT:"+upToDate+".reason")
}
