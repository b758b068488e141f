package plan

import (
	"context"
	"errors"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/rollout"
)

// heldSettings says which settings a Cluster has under a RolloutPolicy.
type heldSettings struct {
	// state is nil if the Cluster is under no policy, and so always has the present settings of its class.
	state *rollout.State
	// unknown says why the Cluster's settings cannot be read. The state then has the present ones.
	unknown error
}

// settingsOf returns what a Cluster has before the change. Without an annotation, that is the present settings of its class.
func (p *planner) settingsOf(ctx context.Context, cluster *clusterv1.Cluster, class *topology.Class) heldSettings {
	if class == nil || class.RolloutPolicy == "" {
		return heldSettings{}
	}
	state, err := p.Before.RolloutState(cluster)
	if state != nil {
		if err = p.checkReadable(ctx, state); err == nil {
			return heldSettings{state: state}
		}
	}
	if state == nil && len(class.Errors) > 0 {
		err = errors.New("its class has a mistake before the change")
	}
	if class.Revision == "" {
		return heldSettings{unknown: err}
	}
	return heldSettings{state: &rollout.State{Class: cluster.GetClassKey().String(), Revision: class.Revision}, unknown: err}
}

func (p *planner) checkReadable(ctx context.Context, state *rollout.State) error {
	for _, name := range state.Revisions() {
		if _, err := p.revisions.Load(ctx, name, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) keepsClass() bool {
	return c.before != nil && c.before.cluster.GetClassKey() == c.after.cluster.GetClassKey()
}

// settingsRightAfter returns what the Cluster has once the change is applied, and before its turn.
func (c *comparison) settingsRightAfter(ctx context.Context) heldSettings {
	class := c.after.class
	if class.RolloutPolicy == "" || c.keepsClass() {
		return c.held
	}
	// A Cluster that moves between classes with the same settings keeps its place in the rollout.
	if c.held.state != nil {
		if left, _ := c.Engine.ClassOf(ctx, c.After, c.before.cluster); left != nil && left.Revision == class.Revision {
			return c.held
		}
	}
	key := c.after.cluster.GetClassKey()
	policy := c.policy(class.RolloutPolicy)
	members, _ := c.members.LoadOrStore(key, sync.OnceValue(func() []rollout.Member { return c.membersOf(ctx, key, policy.Policy) }))
	newcomer := rollout.Member{
		Cluster: &rollout.Cluster{Name: client.ObjectKeyFromObject(c.after.cluster).String(), Class: key.String()},
		Wave:    policy.WaveOf(c.after.cluster.Labels),
		Wanted:  class.Revision,
	}
	state := &rollout.State{Class: key.String(), Revision: policy.RevisionForNewCluster(newcomer, members.(func() []rollout.Member)())}
	if state.Revision != class.Revision {
		if err := c.checkReadable(ctx, state); err != nil {
			return heldSettings{unknown: err}
		}
	}
	return heldSettings{state: state, unknown: c.held.unknown}
}

// membersOf returns the Clusters that a class has before the change.
func (p *planner) membersOf(ctx context.Context, classKey types.NamespacedName, policy *rollout.Policy) []rollout.Member {
	var members []rollout.Member
	for _, key := range fleet.Sorted(p.Before.Clusters) {
		cluster := p.Before.Clusters[key].Value
		if cluster == nil || cluster.GetClassKey() != classKey {
			continue
		}
		state, _ := p.Before.RolloutState(cluster)
		if state == nil {
			class, _ := p.Engine.ClassOf(ctx, p.Before, cluster)
			state = p.settingsOf(ctx, cluster, class).state
		}
		members = append(members, rollout.Member{Cluster: &rollout.Cluster{Name: key.String(), State: state}, Wave: policy.WaveOf(cluster.Labels)})
	}
	return members
}
