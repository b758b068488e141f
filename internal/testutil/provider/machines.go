package provider

import (
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/cluster-api/util/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// startMachines starts an instance for each Machine that has got its user data. A MachinePool starts its own.
func (s scope) startMachines(ctx context.Context) error {
	return s.eachMachine(ctx, func(machine *clusterv1.Machine) error {
		name := machine.Spec.InfrastructureRef.Name
		if labels.IsMachinePoolOwned(machine) || machine.Spec.Bootstrap.DataSecretName == nil || s.find(name) != nil {
			return nil
		}
		if err := s.get(ctx, name, madeFrom(MachineTemplate)); err != nil {
			return err
		}
		userData, err := s.userData(ctx, *machine.Spec.Bootstrap.DataSecretName)
		if err != nil {
			return err
		}
		pool := machine.Labels[clusterv1.ClusterTopologyMachineDeploymentNameLabel]
		if util.IsControlPlaneMachine(machine) {
			pool = ControlPlane
			if err := s.declareCertificateExpiry(ctx, machine); err != nil {
				return err
			}
		}
		s.add(&instance{Machine: Machine{Name: name, Pool: pool, UserData: userData}, version: machine.Spec.Version, hasObject: true})
		return nil
	})
}

// declareCertificateExpiry keeps Cluster API from forwarding a port to the machine's API server to read that date.
func (s scope) declareCertificateExpiry(ctx context.Context, machine *clusterv1.Machine) error {
	config := &bootstrapv1.KubeadmConfig{}
	if err := s.get(ctx, machine.Spec.Bootstrap.ConfigRef.Name, config); err != nil {
		return err
	}
	return s.annotate(ctx, config, clusterv1.MachineCertificatesExpiryDateAnnotation, time.Now().AddDate(1, 0, 0).Format(time.RFC3339))
}

// runKubelets gives a Node to each instance that can boot, and keeps the Nodes' health current.
func (s scope) runKubelets(ctx context.Context) error {
	for _, i := range s.running() {
		if i.isManagedControlPlane() {
			continue
		}
		if s.canBoot(i) {
			if err := s.workload.join(ctx, i, s.unhealthy); err != nil {
				return err
			}
			i.Booted = time.Now()
			i.unhealthy = s.unhealthy
		}
		if i.booted() && i.unhealthy != s.unhealthy {
			if err := s.workload.reportHealth(ctx, i, s.unhealthy); client.IgnoreNotFound(err) != nil {
				return err
			}
			i.unhealthy = s.unhealthy
		}
	}
	return nil
}

func (s scope) canBoot(i *instance) bool {
	return !i.booted() && !s.held && !strings.Contains(i.UserData, NeverBoots)
}

// reportMachines reports each instance as provisioned. As in a cloud, that does not say that it has booted.
func (s scope) reportMachines(ctx context.Context) error {
	return s.eachMachine(ctx, func(machine *clusterv1.Machine) error {
		i := s.find(machine.Spec.InfrastructureRef.Name)
		if labels.IsMachinePoolOwned(machine) && (i == nil || i.retiring) {
			// Cluster API drains the Node, and then deletes the infrastructure machine.
			return s.cached.Delete(ctx, machine)
		}
		if i == nil {
			return nil
		}
		infrastructure := madeFrom(MachineTemplate)
		if err := s.get(ctx, i.Name, infrastructure); err != nil {
			return err
		}
		if err := s.update(ctx, infrastructure, "spec", fields{"providerID": s.workload.providerID(i)}); err != nil {
			return err
		}
		return s.update(ctx, infrastructure, "status", provisioned)
	})
}

// stopDeletedMachines stops each instance whose infrastructure machine is gone.
func (s scope) stopDeletedMachines(ctx context.Context) error {
	for _, i := range s.running() {
		if !i.hasObject || s.get(ctx, i.Name, madeFrom(MachineTemplate)) == nil {
			continue
		}
		// The cache also lacks one that a MachinePool has just created.
		err := s.server.Client.Get(ctx, client.ObjectKey{Namespace: s.Key.Namespace, Name: i.Name}, madeFrom(MachineTemplate))
		if apierrors.IsNotFound(err) {
			err = s.stop(ctx, i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s scope) stop(ctx context.Context, instances ...*instance) error {
	for _, i := range instances {
		if i.booted() && !i.isManagedControlPlane() {
			if err := s.workload.leave(ctx, i); err != nil {
				return err
			}
		}
		i.Deleted = time.Now()
	}
	return nil
}

// eachMachine visits the Cluster's Machines that are not being deleted.
func (s scope) eachMachine(ctx context.Context, visit func(*clusterv1.Machine) error) error {
	machines := &clusterv1.MachineList{}
	err := s.list(ctx, machines)
	for _, machine := range machines.Items {
		if machine.DeletionTimestamp.IsZero() {
			err = errors.Join(err, visit(&machine))
		}
	}
	return err
}
