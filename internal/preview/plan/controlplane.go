package plan

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kubeadm "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
	"sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg/desiredstate"

	"capivara.dev/capivara/internal/preview/kinds"
	"capivara.dev/capivara/internal/preview/topology"
)

func (c *comparison) judgeControlPlane(ctx context.Context, target *Target, object, machineTemplate edit, existing *topology.Part) {
	before, after, changed := typed[*controlplanev1.KubeadmControlPlane](object)
	switch {
	case machineTemplate.spec:
		target.raise(Rollout)
	case target.Verdict == Blocked:
	case changed:
		update := &controlPlaneUpdate{cluster: c.after.cluster, before: before, after: after, now: c.Now}
		if len(existing.Machines) > 0 {
			update.judgeLive(ctx, target, existing.Machines)
		} else {
			update.judgeAssumed(ctx, target, c.live == nil)
		}
		if update.err != nil {
			target.because(Unknown, "%v", update.err)
		}
		if target.Verdict == Rollout && after.Spec.Rollout.After.After(before.Spec.Rollout.After.Time) {
			target.because(Rollout, rolloutAfterReason, after.Spec.Rollout.After.UTC().Format(timeFormat))
		}
	case existing.Object.GroupVersionKind().GroupKind() == kinds.KubeadmControlPlane:
	case !object.touchesOnly("metadata.", "spec.replicas", "spec.version", "spec.machineTemplate.metadata."):
		target.because(Unknown, "the provider of %s decides whether this replaces machines", existing.Object.GetKind())
	}
}

// controlPlaneUpdate puts Machines to the kubeadm control plane's own test of whether they are up to date.
type controlPlaneUpdate struct {
	cluster       *clusterv1.Cluster
	before, after *controlplanev1.KubeadmControlPlane
	now           time.Time
	err           error
}

func (u *controlPlaneUpdate) judgeLive(ctx context.Context, target *Target, machines []topology.Machine) {
	target.Machines = 0
	for _, machine := range machines {
		if !machine.DeletionTimestamp.IsZero() {
			continue
		}
		if machine.Config == nil || !u.upToDate(ctx, machine, u.before) {
			// Its configuration is outdated already, or has another extension's patch, and so cannot show the change.
			machine.Config = u.machine(true).Config
		}
		if !u.upToDate(ctx, machine, u.before) {
			// It is on its way out whatever the change, so ask about the Machine that takes its place.
			machine = u.machine(true)
		}
		if !u.upToDate(ctx, machine, u.after) {
			target.raise(Rollout)
			target.Machines++
			window := time.Duration(u.after.Spec.Rollout.Before.CertificatesExpiryDays) * 24 * time.Hour
			if expiry := machine.Status.CertificatesExpiryDate; !expiry.IsZero() && window > 0 && expiry.Sub(u.now) < window {
				target.because(Rollout, "the certificates of Machine %s expire on %s, inside the renewal window", machine.Name, expiry.UTC().Format(time.DateOnly))
			}
		}
	}
}

// judgeAssumed has no Machines to go by. The one that initialised the cluster and those that joined it are made from
// different parts of the configuration, and files do not say whether the first is still there.
func (u *controlPlaneUpdate) judgeAssumed(ctx context.Context, target *Target, running bool) {
	firstRolls, joinedRoll := !u.upToDate(ctx, u.machine(false), u.after), !u.upToDate(ctx, u.machine(true), u.after)
	switch {
	case joinedRoll && (firstRolls || target.Machines > 1):
		target.raise(Rollout)
	case joinedRoll || firstRolls:
		target.because(Unknown, "the change is to only one of initConfiguration and joinConfiguration, and only the live Machines show which they were made from")
	case running && u.after.Spec.Rollout.Before.CertificatesExpiryDays > u.before.Spec.Rollout.Before.CertificatesExpiryDays:
		target.because(InPlace, "a machine whose certificates already expire within the window would roll; plan against the live cluster to see")
	}
}

// machine returns a Machine that is up to date before the change.
func (u *controlPlaneUpdate) machine(joined bool) topology.Machine {
	machine := &clusterv1.Machine{}
	machine.Name, machine.CreationTimestamp = "assumed", u.before.Spec.Rollout.After
	if machine.CreationTimestamp.IsZero() {
		machine.CreationTimestamp = metav1.Unix(0, 0)
	}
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
	// A rollout that is scheduled counts as one that happens.
	at := metav1.NewTime(u.now)
	if deadline := controlPlane.Spec.Rollout.After; deadline.After(u.now) && !deadline.Equal(&u.before.Spec.Rollout.After) {
		at = metav1.NewTime(deadline.Add(time.Second))
	}
	configs := map[string]*bootstrapv1.KubeadmConfig{machine.Name: machine.Config}
	var upToDate bool
	upToDate, _, u.err = kubeadm.UpToDate(ctx, nil, u.cluster, machine.Machine, controlPlane, &at, nil, configs)
	return upToDate || u.err != nil
}
