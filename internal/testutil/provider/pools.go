package provider

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"
)

// PoolSpec is the spec of an infrastructure machine pool. A pool replaces its instances, one at a time, when its spec,
// its Kubernetes version or its user data changes.
type PoolSpec struct {
	// Machines gives each instance a Machine, so that Cluster API drains it.
	Machines bool `json:"machines"`
	// IgnoreUserData keeps the instances when only the user data changes, as the providers for AWS and Docker do.
	IgnoreUserData bool `json:"ignoreUserData"`
}

// renewedAnnotation holds the digest of the KubeadmConfig's spec for which new user data was last asked for.
const renewedAnnotation = "provider.capivara.test/renewed"

// joinToken matches the part of the user data that changes every few minutes.
var joinToken = regexp.MustCompile(`token: \S+`)

func (s scope) reconcilePools(ctx context.Context) error {
	pools := &clusterv1.MachinePoolList{}
	if err := s.list(ctx, pools); err != nil {
		return err
	}
	err := s.retire(ctx, filter(s.running(), func(i *instance) bool {
		exists := slices.ContainsFunc(pools.Items, func(pool clusterv1.MachinePool) bool { return pool.Name == i.owner })
		return i.revision != "" && !exists
	}))
	for _, pool := range pools.Items {
		if pool.DeletionTimestamp.IsZero() && pool.Spec.Template.Spec.Bootstrap.DataSecretName != nil {
			err = errors.Join(err, s.reconcilePool(ctx, &pool))
		}
	}
	return err
}

func (s scope) reconcilePool(ctx context.Context, pool *clusterv1.MachinePool) error {
	infrastructure := madeFrom(MachinePoolTemplate)
	if err := s.get(ctx, pool.Spec.Template.Spec.InfrastructureRef.Name, infrastructure); err != nil {
		return err
	}
	rawSpec, _ := infrastructure.Object["spec"].(fields)
	var spec PoolSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(rawSpec, &spec); err != nil {
		return err
	}
	userData, err := s.userData(ctx, *pool.Spec.Template.Spec.Bootstrap.DataSecretName)
	if err != nil {
		return err
	}

	inputs := maps.Clone(rawSpec)
	delete(inputs, "providerIDList")
	model := instance{
		Machine:   Machine{Pool: pool.Labels[clusterv1.ClusterTopologyMachinePoolNameLabel], UserData: userData},
		version:   pool.Spec.Template.Spec.Version,
		owner:     pool.Name,
		hasObject: spec.Machines,
	}
	model.revision = fmt.Sprint(model.version, inputs)
	if !spec.IgnoreUserData {
		model.revision += joinToken.ReplaceAllString(userData, "")
		if err := s.renewUserData(ctx, pool); err != nil {
			return err
		}
	}
	if err := s.scalePool(ctx, model, int(ptr.Deref(pool.Spec.Replicas, 1))); err != nil {
		return err
	}

	ids := []string{}
	for _, i := range s.ownedBy(pool.Name) {
		ids = append(ids, s.workload.providerID(i))
	}
	if err := s.update(ctx, infrastructure, "spec", fields{"providerIDList": ids}); err != nil {
		return err
	}
	// Cluster API still reads a pool's `ready`, and not what the contract has in its place.
	status := fields{"ready": true, "replicas": len(ids)}
	maps.Copy(status, provisioned)
	if spec.Machines {
		status["infrastructureMachineKind"] = madeFrom(MachineTemplate).GetKind()
	}
	return s.update(ctx, infrastructure, "status", status)
}

// scalePool takes a pool one step towards that many instances like model. It may have one more in the meantime.
func (s scope) scalePool(ctx context.Context, model instance, replicas int) error {
	active := filter(s.ownedBy(model.owner), func(i *instance) bool { return !i.retiring })
	current := filter(active, func(i *instance) bool { return i.revision == model.revision })
	current = current[:min(len(current), replicas)]
	// An outdated instance stays for as long as no current one has booted in its place.
	outdated := filter(active, func(i *instance) bool { return i.revision != model.revision && i.booted() })
	outdated = outdated[:min(len(outdated), replicas-len(filter(current, (*instance).booted)))]
	kept := slices.Concat(current, outdated)
	if err := s.retire(ctx, filter(active, func(i *instance) bool { return !slices.Contains(kept, i) })); err != nil {
		return err
	}

	for range min(replicas-len(current), replicas+1-len(s.ownedBy(model.owner))) {
		i := model
		i.Name = s.nextName(model.owner)
		if i.hasObject {
			infrastructure := madeFrom(MachineTemplate)
			infrastructure.Object["spec"] = fields{"providerID": s.workload.providerID(&i)}
			infrastructure.SetNamespace(s.Key.Namespace)
			infrastructure.SetName(i.Name)
			infrastructure.SetLabels(map[string]string{
				clusterv1.ClusterNameLabel:     s.Key.Name,
				clusterv1.MachinePoolNameLabel: format.MustFormatValue(i.owner),
			})
			if err := s.cached.Create(ctx, infrastructure); err != nil {
				return err
			}
		}
		s.add(&i)
	}
	return nil
}

// retire stops instances. One with a Machine is only marked, so that the next reconcile deletes the Machine.
func (s scope) retire(ctx context.Context, instances []*instance) error {
	for _, i := range instances {
		if !i.hasObject {
			if err := s.stop(ctx, i); err != nil {
				return err
			}
		} else if !i.retiring {
			i.retiring = true
			s.provider.enqueue(s.Key, 0)
		}
	}
	return nil
}

// renewUserData spares a pool up to ten minutes. Cluster API edits a pool's KubeadmConfig in place, and writes the user
// data again only when it replaces the join token. It does that at once if the token is gone.
func (s scope) renewUserData(ctx context.Context, pool *clusterv1.MachinePool) error {
	config := &bootstrapv1.KubeadmConfig{}
	if err := s.get(ctx, pool.Spec.Template.Spec.Bootstrap.ConfigRef.Name, config); err != nil {
		return err
	}
	if config.Status.ObservedGeneration != config.Generation {
		// The bootstrap provider could still write the data of the old spec.
		return nil
	}
	spec := config.Spec
	spec.JoinConfiguration.Discovery = bootstrapv1.Discovery{}
	text, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(text))
	if config.Annotations[renewedAnnotation] == digest {
		return nil
	}
	if err := s.workload.deleteToken(ctx, config.Spec.JoinConfiguration.Discovery.BootstrapToken.Token); err != nil {
		return err
	}
	return s.annotate(ctx, config, renewedAnnotation, digest)
}
