package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// shopState is what the real controllers have made of the Cluster in shopFiles, by target. It uses no code of plan's.
type shopState map[string]targetState

// targetState holds three fingerprints. machines changes when machines are replaced, provider when the provider decides
// about that, and rest when anything else is written.
type targetState struct {
	machines, provider, rest string
	// outdated is set while the control plane's Machine waits to be replaced.
	outdated bool
}

func (s shopState) since(before shopState) verdictsByTarget {
	verdicts := verdictsByTarget{}
	for name := range before {
		verdicts[name] = plan.Delete
	}
	for name, now := range s {
		switch was, existed := before[name]; {
		case !existed:
			verdicts[name] = plan.Create
		case was.machines != now.machines || now.outdated && !was.outdated:
			verdicts[name] = plan.Rollout
		case was.provider != now.provider:
			verdicts[name] = plan.Unknown
		case was.rest != now.rest:
			verdicts[name] = plan.InPlace
		default:
			delete(verdicts, name)
		}
	}
	return verdicts
}

// observeShop first waits until every controller has seen the last change, so that an unchanged target is really unchanged.
func observeShop(t *testing.T, ns *fixture.Namespace) shopState {
	t.Helper()
	ns.WaitClassReady("shop")
	// A change to a class leaves no trace in the Cluster's status. A new generation of the Cluster does.
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "prod"}}
	ns.Update(cluster, func() {
		cluster.Spec.AvailabilityGates = []clusterv1.ClusterAvailabilityGate{{ConditionType: fmt.Sprint("Generation", cluster.Generation)}}
	})
	cluster = ns.WaitReconciled(cluster.Name)
	targets := shopState{}
	fingerprint := func(object client.Object) string { return fmt.Sprint(object.GetGeneration(), object.GetLabels()) }
	referent := func(ref clusterv1.ContractVersionedObjectReference) string {
		object, err := ns.Referent(t.Context(), ns.Name, ref)
		fixture.Must(t, err)
		return fingerprint(object)
	}

	targets["Infrastructure"] = targetState{rest: referent(cluster.Spec.InfrastructureRef)}
	secret := &corev1.Secret{}
	ns.Get("prod-kubeconfig", secret)
	targets["Kubeconfig"] = targetState{rest: fingerprint(secret)}

	fixture.Eventually(t, "the control plane has checked its Machine", func() error {
		controlPlane := ns.KubeadmControlPlane(cluster)
		checked := conditions.Get(controlPlane, clusterv1.MachinesUpToDateCondition)
		upToDate := conditions.Get(ns.FirstMachine(cluster), clusterv1.MachineUpToDateCondition)
		if checked == nil || checked.ObservedGeneration != controlPlane.Generation || upToDate == nil {
			return fmt.Errorf("generation %d has the conditions %+v", controlPlane.Generation, controlPlane.Status.Conditions)
		}
		targets["ControlPlane"] = targetState{outdated: upToDate.Status != metav1.ConditionTrue, rest: fingerprint(controlPlane)}
		return nil
	})

	deployments, pools := &clusterv1.MachineDeploymentList{}, &clusterv1.MachinePoolList{}
	fixture.Must(t, ns.Client.List(t.Context(), deployments, client.InNamespace(ns.Name)))
	fixture.Must(t, ns.Client.List(t.Context(), pools, client.InNamespace(ns.Name)))
	for _, deployment := range deployments.Items {
		if deployment.DeletionTimestamp != nil {
			continue
		}
		// The revision counts the MachineSets that it has needed.
		fixture.Eventually(t, deployment.Name+" has its MachineSet", func() error {
			ns.Get(deployment.Name, &deployment)
			if deployment.Status.ObservedGeneration != deployment.Generation || deployment.Annotations[clusterv1.RevisionAnnotation] == "" {
				return fmt.Errorf("generation %d of %d is observed", deployment.Status.ObservedGeneration, deployment.Generation)
			}
			return nil
		})
		healthCheck := &clusterv1.MachineHealthCheck{}
		ns.Get(deployment.Name, healthCheck)
		targets[deployment.Labels[clusterv1.ClusterTopologyMachineDeploymentNameLabel]] = targetState{
			machines: deployment.Annotations[clusterv1.RevisionAnnotation], rest: fingerprint(&deployment) + fingerprint(healthCheck),
		}
	}
	for _, pool := range pools.Items {
		name, spec := pool.Labels[clusterv1.ClusterTopologyMachinePoolNameLabel], pool.Spec.Template.Spec
		// The bootstrap provider writes its token into the spec at an unpredictable time.
		bootstrap := ns.MachinePoolBootstrap(cluster, name)
		bootstrap.Spec.JoinConfiguration.Discovery = bootstrapv1.Discovery{}
		targets[name] = targetState{
			machines: spec.Version, provider: testhook.JSON(bootstrap.Spec) + fmt.Sprint(bootstrap.Labels) + referent(spec.InfrastructureRef),
			rest: fmt.Sprint(*pool.Spec.Replicas, pool.Labels),
		}
	}
	return targets
}
