package plan

import (
	"context"
	"errors"
	"time"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kubeadm "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
	"sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg/desiredstate"

	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/topology"
)

func (c *comparison) compareControlPlane(ctx context.Context, target *Target, object, machineTemplate objectChange, existing *topology.Part) {
	before, after, changed := typedChange[*controlplanev1.KubeadmControlPlane](object)
	switch {
	case machineTemplate.specChanged:
		target.raise(Rollout)
	case target.Verdict == Blocked:
	case changed:
		update := &controlPlaneUpdate{cluster: c.after.cluster, before: before, after: after, now: c.Now}
		if len(existing.Machines) > 0 {
			update.checkLiveMachines(ctx, target, existing.Machines)
		} else {
			update.checkWithoutMachines(ctx, target, c.live == nil)
		}
		if update.err != nil {
			target.addReason(Unknown, "%v", update.err)
		}
		if target.Verdict == Rollout && isNewDeadline(before.Spec.Rollout.After, after.Spec.Rollout.After, c.Now) {
			target.addReason(Rollout, rolloutAfterReason, after.Spec.Rollout.After.UTC().Format(timeFormat))
		}
		explainRemovedImages(target, before, after)
	case existing.Object.GroupVersionKind().GroupKind() == kinds.KubeadmControlPlane:
	case !object.changesOnly("metadata.", "spec.replicas", "spec.version", "spec.machineTemplate.metadata."):
		target.addReason(Unknown, "the provider of %s decides whether this replaces machines", existing.Object.GetKind())
	}
	if changed && before != nil && target.Verdict != Blocked {
		explainKubeProxy(target, &before.Spec.KubeadmConfigSpec, &after.Spec.KubeadmConfigSpec)
		checkKubeVIP(target, &before.Spec.KubeadmConfigSpec, &after.Spec.KubeadmConfigSpec, c.endpoint())
	}
}

// controlPlaneUpdate runs the kubeadm control plane's own check of whether Machines are up to date.
type controlPlaneUpdate struct {
	cluster       *clusterv1.Cluster
	before, after *controlplanev1.KubeadmControlPlane
	now           time.Time
	err           error
}

func (u *controlPlaneUpdate) checkLiveMachines(ctx context.Context, target *Target, machines []topology.Machine) {
	target.Machines = 0
	for _, machine := range machines {
		if !machine.DeletionTimestamp.IsZero() {
			continue
		}
		if machine.Config != nil && u.upToDate(ctx, machine, u.after) {
			if !u.upToDate(ctx, machine, u.before) {
				target.addReason(InPlace, "the change undoes an earlier one, which never reached Machine %s", machine.Name)
			}
			continue
		}
		if machine.Config == nil || !u.upToDate(ctx, machine, u.before) {
			// Its configuration is outdated already, or has another extension's patch, and so cannot show the change.
			machine.Config = u.upToDateMachine(true).Config
		}
		if !u.upToDate(ctx, machine, u.before) {
			// The Machine is replaced even without the change, so check its replacement.
			machine = u.upToDateMachine(true)
		}
		if !u.upToDate(ctx, machine, u.after) {
			target.raise(Rollout)
			target.Machines++
			window := time.Duration(u.after.Spec.Rollout.Before.CertificatesExpiryDays) * 24 * time.Hour
			if expiry := machine.Status.CertificatesExpiryDate; !expiry.IsZero() && window > 0 && expiry.Sub(u.now) < window {
				target.addReason(Rollout, "the certificates of Machine %s expire on %s, inside the renewal window", machine.Name, expiry.UTC().Format(time.DateOnly))
			}
		}
	}
}

// checkWithoutMachines is used when there are no live Machines. The first Machine is made from initConfiguration and
// the others from joinConfiguration, and files do not say whether the first one still exists.
func (u *controlPlaneUpdate) checkWithoutMachines(ctx context.Context, target *Target, fromFiles bool) {
	firstRolls := !u.upToDate(ctx, u.upToDateMachine(false), u.after)
	joinedRoll := !u.upToDate(ctx, u.upToDateMachine(true), u.after)
	switch {
	case joinedRoll && (firstRolls || target.Machines > 1):
		target.raise(Rollout)
	case joinedRoll || firstRolls:
		target.addReason(Unknown, "the change is to only one of initConfiguration and joinConfiguration, and only the live Machines show which they were made from")
	case fromFiles && u.after.Spec.Rollout.Before.CertificatesExpiryDays > u.before.Spec.Rollout.Before.CertificatesExpiryDays:
		target.addReason(InPlace, "a machine whose certificates already expire within the window would roll; plan against the live cluster to see")
	}
}

// upToDateMachine returns a Machine that is up to date before the change.
func (u *controlPlaneUpdate) upToDateMachine(joined bool) topology.Machine {
	machine := &clusterv1.Machine{}
	machine.Name = "assumed"
	machine.CreationTimestamp = earliestCreation(u.before.Spec.Rollout.After, u.now)
	machine.Spec.Version = u.before.Spec.Version
	machine.Spec.Bootstrap.ConfigRef = clusterv1.ContractVersionedObjectReference{APIGroup: kinds.KubeadmConfig.Group, Kind: kinds.KubeadmConfig.Kind, Name: machine.Name}
	config, err := desiredstate.ComputeDesiredKubeadmConfig(u.before, u.cluster, joined, machine.Name, nil)
	u.err = errors.Join(u.err, err)
	return topology.Machine{Machine: machine, Config: config}
}

// upToDate passes no infrastructure machines, and so needs no client: whether their template rotates is known already.
func (u *controlPlaneUpdate) upToDate(ctx context.Context, machine topology.Machine, controlPlane *controlplanev1.KubeadmControlPlane) bool {
	if u.err != nil {
		return true
	}
	if matchesNeitherForm(machine.Config, controlPlane, u.cluster) {
		return false
	}
	at := timeOfCheck(u.before.Spec.Rollout.After, controlPlane.Spec.Rollout.After, u.now)
	configs := map[string]*bootstrapv1.KubeadmConfig{machine.Name: machine.Config}
	var upToDate bool
	upToDate, _, u.err = kubeadm.UpToDate(ctx, nil, u.cluster, machine.Machine, controlPlane, &at, nil, configs)
	return upToDate || u.err != nil
}
