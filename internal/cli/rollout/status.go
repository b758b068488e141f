package rollout

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/rollout"
)

// Status is what `capivara rollout status` prints.
type Status struct {
	Policies []Policy `json:"policies"`
	// WithoutPolicy has the Clusters that Capivara holds back and no policy lists, as when a class names one that does not
	// exist. It is empty if the status is that of one policy.
	WithoutPolicy []Group `json:"withoutPolicy"`
}

// Policy is the status of one RolloutPolicy.
type Policy struct {
	Name string `json:"name"`
	// Current is false until the controller has seen the last edit of the policy.
	Current bool `json:"current"`
	Ready   bool `json:"ready"`
	// Problem says why the policy is not Ready.
	Problem string `json:"problem,omitempty"`
	Paused  bool   `json:"paused"`
	// Halts has the failure of each class that halts the rollout.
	Halts      []Halt                   `json:"halts"`
	Classes    []v1alpha1.ClassRevision `json:"classes"`
	ChangeTime metav1.Time              `json:"changeTime,omitzero"`
	// Changes are what the Clusters have still to take.
	Changes []Change `json:"changes"`
	v1alpha1.ClusterCounts
	Waves []v1alpha1.WaveStatus `json:"waves"`
	// Groups has all Clusters that are not up to date.
	Groups []Group `json:"groups"`
}

// Halt is the failure of one Cluster.
type Halt struct {
	Cluster string      `json:"cluster"`
	Time    metav1.Time `json:"time"`
	Cause   string      `json:"cause"`
}

// State says why a Cluster is not up to date.
type State string

// The states have the names that they have in the metrics.
const (
	Failed     State = v1alpha1.FailedReason
	RollingOut State = v1alpha1.RollingOutReason
	LeftOut    State = "LeftOut"
	Waiting    State = v1alpha1.WaitingReason
)

// states has the most urgent first.
var states = []State{Failed, RollingOut, LeftOut, Waiting}

// Group is the Clusters of a wave that have the same state and the same message.
type Group struct {
	State   State  `json:"state"`
	Wave    string `json:"wave,omitempty"`
	Message string `json:"message"`
	// Clusters has a namespace, a slash and a name for each.
	Clusters []string `json:"clusters"`
}

// Status reads the status of a policy, or of all if name is "".
func (c *Client) Status(ctx context.Context, name string) (*Status, error) {
	policies, err := listPolicies(ctx, c.api)
	if err != nil {
		return nil, err
	}
	clusters, err := c.listClusters(ctx, metav1.NamespaceAll)
	if err != nil {
		return nil, err
	}
	return c.statusOf(ctx, name, policies, readClusters(clusters))
}

func (c *Client) statusOf(ctx context.Context, name string, policies []v1alpha1.RolloutPolicy, clusters []cluster) (*Status, error) {
	status := &Status{Policies: []Policy{}, WithoutPolicy: []Group{}}
	if name == "" {
		status.WithoutPolicy = groupsWithoutPolicy(policies, clusters)
	} else {
		named, err := findPolicy(policies, name)
		if err != nil {
			return nil, err
		}
		policies = []v1alpha1.RolloutPolicy{*named}
	}
	for i := range policies {
		policy := readPolicy(&policies[i])
		members := outdatedMembers(policy, clusters)
		changes, err := c.changesOf(ctx, members)
		if err != nil {
			return nil, err
		}
		described := describePolicy(policy)
		described.Changes = changes
		described.Groups = groupsOf(policy, members)
		status.Policies = append(status.Policies, described)
	}
	return status, nil
}

func readPolicy(object *v1alpha1.RolloutPolicy) *rollout.Policy {
	policy, _ := rollout.NewPolicy(object) // The condition Ready has the error.
	return policy
}

// describePolicy returns all that can be said without the Clusters.
func describePolicy(policy *rollout.Policy) Policy {
	described := Policy{
		Name:          policy.Name,
		Current:       policy.Status.ObservedGeneration == policy.Generation,
		Paused:        policy.Spec.Paused,
		Halts:         []Halt{},
		Classes:       append([]v1alpha1.ClassRevision{}, policy.Status.Classes...),
		ChangeTime:    policy.Status.ChangeTime,
		ClusterCounts: policy.Status.ClusterCounts,
		Waves:         append([]v1alpha1.WaveStatus{}, policy.Status.Waves...),
	}
	if ready := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ReadyCondition); ready != nil {
		described.Ready = ready.Status == metav1.ConditionTrue
		described.Problem = printable(ready.Message)
	}
	for _, class := range slices.Sorted(maps.Keys(policy.Halts.Classes)) {
		halt := policy.Halts.Classes[class]
		described.Halts = append(described.Halts, Halt{Cluster: escaped(halt.Cluster), Time: halt.Time, Cause: printable(halt.Cause)})
	}
	return described
}

// member is a Cluster of a policy.
type member struct {
	cluster
	// wave is an index of the policy's Waves, and wanted is the revision that its status has for the Cluster's class.
	wave   int
	wanted string
}

func outdatedMembers(policy *rollout.Policy, clusters []cluster) []member {
	var members []member
	for _, c := range clusters {
		if wanted := policy.WantedBy(c.Class); wanted != "" && !c.has(wanted) {
			members = append(members, member{cluster: c, wave: policy.WaveOf(c.Labels), wanted: wanted})
		}
	}
	return members
}

// need returns the state and the message of a Cluster that is not up to date.
func (c cluster) need() (State, string) {
	switch {
	case c.condition == nil || c.condition.Status == metav1.ConditionTrue:
		return Waiting, "Capivara's controller has not yet looked at the Cluster since the change"
	case c.condition.Reason == v1alpha1.FailedReason:
		return Failed, c.condition.Message
	case c.condition.Reason == v1alpha1.RollingOutReason:
		return RollingOut, c.condition.Message
	case c.IsLeftOut():
		return LeftOut, c.condition.Message
	}
	return Waiting, c.condition.Message
}

// groupsOf sorts the groups by state, and then by wave. Within a wave the largest comes first.
func groupsOf(policy *rollout.Policy, members []member) []Group {
	groups := []Group{}
	for i, wave := range policy.Waves {
		var clusters []cluster
		for _, m := range members {
			if m.wave == i {
				clusters = append(clusters, m.cluster)
			}
		}
		groups = append(groups, group(clusters, wave.Name)...)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return slices.Index(states, a.State) - slices.Index(states, b.State) })
	return groups
}

func groupsWithoutPolicy(policies []v1alpha1.RolloutPolicy, clusters []cluster) []Group {
	listed := map[string]bool{}
	for i := range policies {
		for _, class := range policies[i].Status.Classes {
			listed[class.Class] = true
		}
	}
	var held []cluster
	for _, c := range clusters {
		if !listed[c.Class] && c.condition != nil && c.condition.Status != metav1.ConditionTrue {
			held = append(held, c)
		}
	}
	return group(held, "")
}

// group returns the largest group first.
func group(clusters []cluster, wave string) []Group {
	type need struct {
		state   State
		message string
	}
	groups := []Group{}
	index := map[need]int{}
	for _, c := range clusters {
		state, message := c.need()
		i, found := index[need{state, message}]
		if !found {
			i = len(groups)
			index[need{state, message}] = i
			groups = append(groups, Group{State: state, Wave: wave, Message: printable(message)})
		}
		groups[i].Clusters = append(groups[i].Clusters, c.Name)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(len(b.Clusters), len(a.Clusters)) })
	return groups
}
