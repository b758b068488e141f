//go:build scale

package scale

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/internal/testutil/traffic"
)

// teamsPack computes a value for the controllers and one for each pool, so no two Clusters have the same merged values.
const teamsPack = `
variables: [{name: team, schema: {type: string}, default: nobody}]
values:
- name: teams
  compute:
    kubeconfig.metadata.labels.owner: vars.team + '.' + builtin.cluster.name
    encryptionAtRest.configFrom: "{'name': builtin.cluster.name + '-encryption', 'key': 'config.yaml'}"
    node.labels.pool: "has(builtin.machineDeployment) ? builtin.machineDeployment.topologyName : 'none'"
`

func TestPacksAtScale(t *testing.T) {
	const size = 1000
	ctx, f := t.Context(), newFleet(t)
	fixture.Must(t, f.InstallOwnCRDs(ctx))
	for _, file := range []string{"examples/pack/provider.yaml", "examples/pack/pack.yaml", "examples/baseline/pack.yaml"} {
		objects, err := stack.ReadFiles(filepath.Join(testprogram.Root(), file))
		fixture.Must(t, err)
		fixture.Must(t, f.Apply(ctx, objects...))
	}
	fixture.CreatePack(t, f.APIServer, "teams-v1", teamsPack)
	f.putUnrelated(unrelated, 10_000)

	r := replica{t, fixture.StartCapivara(t, f.APIServer, "--leader-elect=false")}
	fixture.WaitPack(t, f.APIServer, "acme-v1", v1alpha1.ReadyCondition, v1alpha1.ValidReason, "")
	settings := map[string]string{"fleetPacks": "baseline-v1,teams-v1", "packs": "acme-v1", "overrides": "Merge"}
	discover := func() (response runtimehooksv1.DiscoverVariablesResponse) {
		request := runtimehooksv1.DiscoverVariablesRequest{CommonRequest: runtimehooksv1.CommonRequest{Settings: settings}}
		fixture.Must(t, fixture.Caller(r.Capivara).Call(ctx, traffic.DiscoverVariablesPath, []byte(testhook.JSON(request)), &response))
		return response
	}
	f.setVariables(discover())
	f.grow(size)
	f.bind(r)
	peak := r.memory("VmHWM")
	var secrets corev1.SecretList
	fixture.Must(t, f.Client.List(ctx, &secrets, client.MatchingLabels{"audited": "true"}, client.HasLabels{"owner", clusterv1.ClusterNameLabel}))
	if len(secrets.Items) != size {
		t.Errorf("%d kubeconfig Secrets have the enforced and the computed label", len(secrets.Items))
	}
	t.Logf("%d Clusters with packs: a restart reconciles all of them in %s", size, r.restart(size).Round(100*time.Millisecond))
	t.Logf("%d Clusters with packs: %.0f MiB resident at rest", size, r.memory("VmRSS"))

	// A new pack makes Cluster API call the hook for every Cluster, while the controllers may have work too.
	discover()
	start := time.Now()
	var calls errgroup.Group
	calls.Go(func() error { return patchAll(ctx, fixture.Caller(r.Capivara), settings, size) })
	f.rotate()
	fixture.Must(t, calls.Wait())
	t.Logf("%d Clusters with packs: a hook call and a new payload for each take %s", size, time.Since(start).Round(100*time.Millisecond))
	r.settle()

	peak, requested := max(peak, r.memory("VmHWM")), requestedMiB(t)
	t.Logf("%d Clusters with packs: %.0f MiB resident at the peak, of %.0f MiB requested", size, peak, requested)
	if peak > requested {
		t.Error("the peak is above the memory that the Deployment requests")
	}
}

// patchAll calls GeneratePatches for each Cluster, ten at a time as Cluster API does by default.
func patchAll(ctx context.Context, caller traffic.Caller, settings map[string]string, size int) error {
	var group errgroup.Group
	group.SetLimit(10)
	for i := range size {
		group.Go(func() error {
			c := testhook.Cluster{
				Settings: settings, Labels: map[string]string{"env": "prod"}, Machine: testhook.Template{Kind: "AcmeMachineTemplate", Spec: "{size: small}"},
				Values: testhook.Values{"team": fmt.Sprint("team-", i), "users": fmt.Sprintf("[{name: user%d}]", i), "kubelet": "{maxPods: 200}", "diskGiB": fmt.Sprint(20 + i)},
				Pools:  []testhook.Template{{Name: "md-0"}, {Name: "md-1"}, {Name: "md-2", Overrides: testhook.Values{"size": "large", "kubelet": "{registryBurst: 5}"}}},
			}
			return caller.Patch(ctx, []byte(testhook.JSON(c.Request())))
		})
	}
	return group.Wait()
}

func requestedMiB(t *testing.T) float64 {
	manifests, err := stack.ReadFiles(filepath.Join(testprogram.Root(), "config/manager/deployment.yaml"))
	fixture.Must(t, err)
	deployment, err := stack.Find[appsv1.Deployment](manifests, "Deployment")
	fixture.Must(t, err)
	return deployment.Spec.Template.Spec.Containers[0].Resources.Requests.Memory().AsApproximateFloat64() / (1 << 20)
}
