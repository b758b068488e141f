package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/rollout"
)

// conflictBackoff is long enough for a policy whose status is written several times a second.
var conflictBackoff = wait.Backoff{Steps: 20, Duration: 20 * time.Millisecond, Jitter: 2}

// Approve lets the change that the policy's status shows into a manual wave, and returns what to tell the user.
func (c *Client) Approve(ctx context.Context, name, waveName string) (string, error) {
	object, err := c.getPolicy(ctx, name)
	if err != nil {
		return "", err
	}
	policy := readPolicy(object)
	wave, outdated, err := waveToApprove(policy, waveName)
	if err != nil {
		return "", err
	}
	approvals := sets.New[string]()
	for _, class := range policy.Status.Classes {
		approvals.Insert(class.Approval())
	}
	key := v1alpha1.ApprovalAnnotationPrefix + waveName
	if sets.New(strings.Split(policy.Annotations[key], ",")...).IsSuperset(approvals) {
		return fmt.Sprintf("The present change is already approved for wave %s of RolloutPolicy %s.\n", waveName, name), nil
	}

	// The Clusters begin to change once the approval is written.
	approved := c.describeChange(ctx, policy, wave)
	err = c.annotatePolicy(ctx, object, key, strings.Join(sets.List(approvals), ","), func(now *v1alpha1.RolloutPolicy) bool {
		return now.Generation == object.Generation && slices.Equal(now.Status.Classes, object.Status.Classes)
	})
	if err != nil {
		return "", err
	}
	c.warnOfObstacles(describePolicy(policy))
	return fmt.Sprintf("Approved the present change for %s in wave %s of RolloutPolicy %s.\n%s", count(outdated, "Cluster"), waveName, name, approved), nil
}

// waveToApprove returns the index of a wave that can be approved, and how many of its Clusters are not up to date.
func waveToApprove(policy *rollout.Policy, name string) (wave, outdated int, err error) {
	var names []string
	for _, known := range policy.Waves {
		names = append(names, known.Name)
	}
	wave = slices.Index(names, name)
	switch {
	case wave < 0:
		return 0, 0, fmt.Errorf("RolloutPolicy %s has no wave %q%s", policy.Name, name, suggestion(name, names))
	case policy.Waves[wave].Approval != v1alpha1.ManualApproval:
		return 0, 0, fmt.Errorf("wave %s of RolloutPolicy %s needs no approval, because it does not have `approval: Manual`", name, policy.Name)
	case policy.Status.ObservedGeneration != policy.Generation:
		return 0, 0, fmt.Errorf("the status of RolloutPolicy %s is from before its last edit; try again, and if this lasts, see whether Capivara's controllers run", policy.Name)
	case len(policy.Status.Classes) == 0:
		return 0, 0, fmt.Errorf("there is nothing to approve, because no ClusterClass with usable settings names RolloutPolicy %s", policy.Name)
	}
	for _, status := range policy.Status.Waves {
		if status.Name == name && status.UpToDate < status.Clusters {
			return wave, int(status.Clusters - status.UpToDate), nil
		}
	}
	return 0, 0, fmt.Errorf("there is nothing to approve, because no Cluster in wave %s of RolloutPolicy %s waits for a change; a change cannot be approved before it is made", name, policy.Name)
}

// describeChange says what the Clusters of a wave have still to take. For someone who cannot read them, it names the revisions.
func (c *Client) describeChange(ctx context.Context, policy *rollout.Policy, wave int) string {
	var changes []Change
	clusters, err := c.listClusters(ctx, metav1.NamespaceAll)
	if err == nil {
		members := slices.DeleteFunc(outdatedMembers(policy, readClusters(clusters)), func(m member) bool { return m.wave != wave })
		changes, err = c.changesOf(ctx, members)
	}
	if err != nil {
		c.warn("what the change consists of is unknown: " + err.Error())
	}
	if len(changes) > 0 {
		return changesText(changes)
	}
	var text strings.Builder
	for _, class := range policy.Status.Classes {
		fmt.Fprintf(&text, "  ClusterClass %s has SettingsRevision %s\n", escaped(class.Class), escaped(class.Revision))
	}
	return text.String()
}

// Retry lifts the halts that the policy has now, and returns what to tell the user.
func (c *Client) Retry(ctx context.Context, name string) (string, error) {
	object, err := c.getPolicy(ctx, name)
	if err != nil {
		return "", err
	}
	policy := readPolicy(object)
	described := describePolicy(policy)
	halts := described.Halts
	described.Halts = nil
	if len(halts) == 0 {
		c.warnOfObstacles(described)
		return fmt.Sprintf("RolloutPolicy %s is not halted, so there is nothing to retry.\n", name), nil
	}
	err = c.annotatePolicy(ctx, object, v1alpha1.RetryAnnotation, "true", func(now *v1alpha1.RolloutPolicy) bool {
		return maps.Equal(readPolicy(now).Halts.Classes, policy.Halts.Classes)
	})
	if err != nil {
		return "", err
	}
	c.warnOfObstacles(described)
	var failed []string
	for _, halt := range halts {
		failed = append(failed, halt.Cluster)
	}
	return fmt.Sprintf("Asked RolloutPolicy %s to go on after the failure of %s. It halts again if the cause is still there.\n", name, namesText(failed, maxNames)), nil
}

// annotatePolicy writes an annotation that was decided on from the policy as it was seen. The controller keeps writing the
// status, so a newer version is annotated too, if isSame says that the decision holds for it.
func (c *Client) annotatePolicy(ctx context.Context, seen *v1alpha1.RolloutPolicy, key, value string, isSame func(now *v1alpha1.RolloutPolicy) bool) error {
	return retry.RetryOnConflict(conflictBackoff, func() error {
		now, err := c.getPolicy(ctx, seen.Name)
		if err != nil {
			return err
		}
		if now.UID != seen.UID || !isSame(now) {
			return fmt.Errorf("the rollout changed while this command ran, so nothing was written; read `capivara rollout status %s`, and try again", seen.Name)
		}
		return c.annotate(ctx, now, key, value, client.MergeFromWithOptimisticLock{})
	})
}

func (c *Client) annotate(ctx context.Context, object client.Object, key, value string, options ...client.MergeFromOption) error {
	patch := client.MergeFromWithOptions(object.DeepCopyObject().(client.Object), options...)
	annotations := map[string]string{}
	maps.Copy(annotations, object.GetAnnotations())
	annotations[key] = value
	object.SetAnnotations(annotations)
	err := c.api.Patch(ctx, object, patch)
	if err == nil || apierrors.IsConflict(err) {
		return err
	}
	// A webhook's refusal may quote a value.
	return errors.New(printable(fmt.Sprintf("writing the annotation %s failed: %s", key, err)))
}

// warnOfObstacles says what still keeps Clusters from starting.
func (c *Client) warnOfObstacles(policy Policy) {
	if policy.Problem != "" {
		c.warn(fmt.Sprintf("RolloutPolicy %s is not Ready: %s", policy.Name, policy.Problem))
	}
	if policy.Paused {
		c.warn(fmt.Sprintf("RolloutPolicy %s is paused, so no new work starts", policy.Name))
	}
	if len(policy.Halts) > 0 {
		c.warn(fmt.Sprintf("RolloutPolicy %s has halted, because Cluster %s failed, so no new work starts", policy.Name, policy.Halts[0].Cluster))
	}
}

// Admit gives one Cluster the present change now, and returns what to tell the user.
func (c *Client) Admit(ctx context.Context, key client.ObjectKey) (string, error) {
	object, err := c.getCluster(ctx, key)
	if err != nil {
		return "", err
	}
	cluster := readCluster(object)
	policy, err := c.policyOf(ctx, cluster)
	if err != nil {
		return "", err
	}
	wanted := policy.WantedBy(cluster.Class)
	if cluster.has(wanted) && !cluster.Deleting {
		c.warnOfClass(policy)
		return fmt.Sprintf("Cluster %s is up to date, so there is nothing to admit it to.\n", key), nil
	}
	if err := checkAdmission(cluster, wanted); err != nil {
		return "", err
	}
	if cluster.Admitted == wanted {
		return fmt.Sprintf("Cluster %s is already admitted to the present change.\n", key), nil
	}

	changes, err := c.changesOf(ctx, []member{{cluster: cluster, wanted: wanted}})
	if err != nil {
		return "", err
	}
	// The value names the revision, so it admits no later change, and the write needs no lock.
	if err := c.annotate(ctx, object, v1alpha1.AdmitAnnotation, wanted); err != nil {
		return "", err
	}
	c.warnOfClass(policy)
	if halt, found := policy.Halts.Classes[cluster.Class]; found {
		c.warn(fmt.Sprintf("this change has halted the rollout, because Cluster %s failed: %s", halt.Cluster, halt.Cause))
	}
	if cluster.IsLeftOut() {
		c.warn("the Cluster takes the change although " + cluster.Obstacle)
	}
	return fmt.Sprintf("Admitted Cluster %s to the present change of RolloutPolicy %s.\n%s", key, policy.Name, changesText(changes)), nil
}

// warnOfClass tells of settings that cannot be used. The status then still has the last revision that could.
func (c *Client) warnOfClass(policy *rollout.Policy) {
	c.warnOfObstacles(Policy{Name: policy.Name, Problem: describePolicy(policy).Problem})
}

func (c *Client) getCluster(ctx context.Context, key client.ObjectKey) (*clusterv1.Cluster, error) {
	object := &clusterv1.Cluster{}
	err := c.api.Get(ctx, key, object)
	if apierrors.IsNotFound(err) {
		others, _ := c.listClusters(ctx, key.Namespace) // They are only for the suggestion.
		var names []string
		for i := range others {
			names = append(names, others[i].Name)
		}
		return nil, fmt.Errorf("there is no Cluster %q in the namespace %q%s", key.Name, key.Namespace, suggestion(key.Name, names))
	} else if err != nil {
		return nil, fmt.Errorf("reading Cluster %s: %w", key, err)
	}
	if !object.Spec.Topology.IsDefined() {
		return nil, fmt.Errorf("the Cluster %s has no ClusterClass, and so no RolloutPolicy", key)
	}
	return object, nil
}

// policyOf returns the policy whose status has the Cluster's class.
func (c *Client) policyOf(ctx context.Context, cluster cluster) (*rollout.Policy, error) {
	policies, err := listPolicies(ctx, c.api)
	if err != nil {
		return nil, err
	}
	for i := range policies {
		if policy := readPolicy(&policies[i]); policy.WantedBy(cluster.Class) != "" {
			return policy, nil
		}
	}
	if cluster.condition != nil && cluster.condition.Message != "" {
		return nil, fmt.Errorf("no RolloutPolicy has ClusterClass %s in its status: %s", cluster.Class, printable(cluster.condition.Message))
	}
	return nil, fmt.Errorf("no RolloutPolicy has ClusterClass %s in its status; without the setting rolloutPolicy, Cluster %s takes each change at once", cluster.Class, cluster.Name)
}

func checkAdmission(cluster cluster, wanted string) error {
	switch {
	case cluster.Deleting:
		return fmt.Errorf("the Cluster %s is being deleted", cluster.Name)
	case cluster.Paused:
		return fmt.Errorf("the Cluster %s is paused, so it cannot take a change; unpause it first", cluster.Name)
	case cluster.State == nil || cluster.State.Comparison == nil:
		return nil
	}
	if compared := cluster.State.Comparison; compared.Revision == wanted && compared.Result == rollout.Refused {
		return fmt.Errorf("the new settings refuse Cluster %s, and admitting it would halt the rollout: %s", cluster.Name, printable(compared.Refusal))
	}
	return nil
}
