package plan

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/live"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/rollout"
)

// planner compares two fleets.
type planner struct {
	Engine        *topology.Engine
	Before, After *fleet.Fleet
	// Deleted is what the change deletes, and may be empty. After still holds all of it but the Clusters, so that the
	// plan can say what depends on it.
	Deleted *fleet.Fleet
	// Live is nil when Before comes from files. What is running is then assumed to be what those files generate.
	Live *live.States
	// NewBinary says that both fleets are the same. The plan then shows whether this binary's patches differ from those
	// that are running.
	NewBinary bool
	// Now decides whether certificates are due for renewal.
	Now time.Time
	// Progress, if set, is called after each Cluster, by one goroutine at a time.
	Progress func(done, total int)

	refusedClasses map[types.NamespacedName][]error
	// warnings has the messages as its keys.
	warnings sync.Map
	// revisions are the settings that the Clusters have before the change.
	revisions *rollout.Revisions
	// policies caches [planner.policy] by name, and members caches [planner.membersOf] by class.
	policies, members sync.Map
}

// Plan plans these Clusters, and checks these classes whether or not a Cluster uses them.
func (p *planner) Plan(ctx context.Context, clusters, classes []types.NamespacedName) (*Plan, error) {
	p.revisions = p.Before.NewRevisions(ctx)
	p.refusedClasses = map[types.NamespacedName][]error{}
	for _, key := range classes {
		p.refusedClasses[key] = append(p.deletedDependencies(key), topology.AdmitClass(ctx, key, p.Before, p.After)...)
		class := p.After.Classes[key].Value
		p.warnOfEditedTemplates(class)
		p.warnOfPolicy(class, p.After.PolicyName(class))
	}

	planned := make([]Cluster, len(clusters))
	err := fleet.Each(ctx, clusters, p.Progress, func(ctx context.Context, i int) error {
		targets, err := p.planCluster(ctx, clusters[i])
		planned[i] = Cluster{Namespace: clusters[i].Namespace, Name: clusters[i].Name}
		for _, target := range targets {
			planned[i].Targets = append(planned[i].Targets, *target)
		}
		return err
	})
	if err != nil {
		return nil, err
	}

	plan := &Plan{
		Clusters: slices.DeleteFunc(planned, func(cluster Cluster) bool { return len(cluster.Targets) == 0 }),
		Classes:  p.unusedBlockedClasses(ctx, clusters, classes),
		Deleted:  p.Deleted.Names(),
	}
	plan.Policies = p.policiesOf(ctx, plan.Clusters)
	for warning := range p.warnings.Range {
		plan.Warnings = append(plan.Warnings, mask.Text(warning.(string)))
	}
	slices.Sort(plan.Warnings)
	plan.Dangers = dangersOf(plan.Clusters)
	plan.Warnings = slices.Concat(plan.Dangers, plan.Warnings)
	plan.summarize()
	return plan, nil
}

func (p *planner) warn(warnings ...string) {
	for _, warning := range warnings {
		p.warnings.Store(warning, true)
	}
}

func (p *planner) warnOfEditedTemplates(class *clusterv1.ClusterClass) {
	for _, ref := range fleet.References(class) {
		before, after := p.Before.Templates[ref.TemplateKey], p.After.Templates[ref.TemplateKey]
		if before != nil && after != nil && !kinds.IsClusterAPI(ref.GroupKind) && !diff.Equal(before.Object.Object["spec"], after.Object.Object["spec"]) {
			p.warn(fmt.Sprintf("%s is edited under the same name, which most providers' webhooks refuse; they are not run here", after))
		}
	}
}

func (p *planner) unusedBlockedClasses(ctx context.Context, clusters, classes []types.NamespacedName) []Class {
	used := map[types.NamespacedName]bool{}
	for _, key := range clusters {
		if cluster := p.After.Clusters[key]; cluster != nil {
			used[cluster.Value.GetClassKey()] = true
		}
	}
	var blocked []Class
	for _, key := range classes {
		if used[key] || p.Deleted.Classes[key] != nil {
			continue
		}
		target := newTarget("", "")
		target.block(p.refusedClasses[key])
		if target.Verdict != Blocked {
			target.block(p.Engine.Class(ctx, p.After, p.After.Classes[key].Value).Errors)
		}
		if target.Verdict == Blocked {
			blocked = append(blocked, Class{Namespace: key.Namespace, Name: key.Name, Verdict: Blocked, Reasons: target.Reasons})
		}
	}
	return blocked
}
