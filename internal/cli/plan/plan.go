// Package plan is `capivara plan`. It says what Cluster API and Capivara's controllers would do about a change: for each
// part of each Cluster a verdict, and the fields that cause it. Package report prints the result.
package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/live"
	"capivara.dev/capivara/internal/cli/manifest"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/truncate"
)

// checkNotEmpty returns an error if the files hold nothing to plan, because an empty plan would look like success.
func (c change) checkNotEmpty(in cli.Input) error {
	if len(in.Files) == 0 || !c.Empty() {
		return nil
	}
	return cmp.Or(c.err, errors.New("-f holds no Cluster, ClusterClass, template, VariablePack, RolloutPolicy, CRD or ExtensionConfig"))
}

// Files compares the input with the files in from. What the input lacks stays.
func Files(ctx context.Context, in cli.Input, from []string, scope cli.Scope) (*Plan, error) {
	return planFiles(ctx, in, from, scope, false)
}

// Pruned compares the input with the files in from. What the input lacks is deleted.
func Pruned(ctx context.Context, in cli.Input, from []string) (*Plan, error) {
	return planFiles(ctx, in, from, cli.Affected, true)
}

func planFiles(ctx context.Context, in cli.Input, from []string, scope cli.Scope, prune bool) (_ *Plan, err error) {
	defer cli.MaskError(&err)
	if slices.Contains(in.Files, manifest.Stdin) && slices.Contains(from, manifest.Stdin) {
		return nil, errors.New("only one of -f and --from can read standard input")
	}
	before, beforeErr := in.Load(from)
	changes := loadChange(in)
	if prune {
		changes.deleted = before.PrunedBy(changes.Fleet)
	}
	hasSomethingElse := !changes.deleted.Empty() || len(before.BesideChangedSecrets(changes.Fleet)) > 0
	if err := changes.checkNotEmpty(in); err != nil && !hasSomethingElse {
		return nil, errors.Join(beforeErr, err)
	}
	changes.err = errors.Join(beforeErr, changes.err)
	result, err := planChange(ctx, in, before, changes, scope, nil)
	if err == nil && !prune && (repeatsFolder(in.Files, from) || changes.LooksLikeWholeTree(before)) {
		// Right after the dangers, because a long list of warnings is cut short in Markdown.
		result.Warnings = slices.Insert(result.Warnings, len(result.Dangers), warnOfUnpruned(before, changes.Fleet)...)
	}
	return result, err
}

// repeatsFolder reports whether both sides name a folder of the same name, as two checkouts of a repository do.
func repeatsFolder(files, from []string) bool {
	return slices.ContainsFunc(files, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir() && slices.ContainsFunc(from, func(old string) bool { return filepath.Base(old) == filepath.Base(path) })
	})
}

// warnOfUnpruned names what was removed from a whole tree.
func warnOfUnpruned(before, changes *fleet.Fleet) []string {
	const maxNamed = 5
	var names []string
	for _, name := range before.Without(changes).Names() {
		// A tree without classes takes them, and all that goes with them, from elsewhere.
		if len(changes.Classes) > 0 || name.Kind == kinds.Cluster.Kind {
			names = append(names, name.String())
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"-f looks like a whole tree, and lacks objects that --from has. The plan keeps them; add --prune if they are deleted: " + strings.Join(truncate.List(names, maxNamed), ", ")}
}

// Live compares the input with a management cluster. With no files, it compares what this binary generates with
// what is running.
func Live(ctx context.Context, in cli.Input, config *rest.Config, scope cli.Scope) (_ *Plan, err error) {
	defer cli.MaskError(&err)
	changes := loadChange(in)
	if err := changes.checkNotEmpty(in); err != nil {
		return nil, err
	}
	client, err := live.NewClient(config)
	if err != nil {
		return nil, err
	}

	// A class, a template or an ExtensionConfig can serve Clusters in any namespace.
	namespace := in.Namespace
	if scope == cli.AllNamespaces || scope == cli.Affected && changes.HasShared() {
		namespace = ""
	}
	before, err := client.Fleet(ctx, namespace, changes.Fleet)
	if apierrors.IsForbidden(err) && namespace == "" && scope == cli.Affected {
		before, err = client.Fleet(ctx, in.Namespace, changes.Fleet)
		scope = cli.OneNamespace
	}
	if err != nil {
		return nil, errors.Join(changes.err, err)
	}
	var kept []string
	changes.Fleet, kept = keepOtherManagersFields(before, changes.Fleet)
	result, err := planChange(ctx, in, before, changes, scope, client)
	if err != nil {
		return nil, err
	}
	result.Warnings = append(result.Warnings, kept...)
	if scope == cli.OneNamespace && changes.HasShared() {
		result.Warnings = append(result.Warnings, fmt.Sprintf("only namespace %s was searched for Clusters that these files change", in.Namespace))
	}
	return result, nil
}

// change is what is applied, and what is deleted.
type change struct {
	*fleet.Fleet
	deleted *fleet.Fleet
	// err lists the mistakes in the files.
	err error
}

func loadChange(in cli.Input) change {
	applied, err := in.Load(in.Files)
	return change{Fleet: applied, deleted: fleet.New(), err: errors.Join(err, applied.CheckPolicies())}
}

// affected returns the Clusters and the classes to plan. It takes the deleted Clusters out of the fleet after the change.
func (c change) affected(before, after *fleet.Fleet) (clusters, classes []types.NamespacedName) {
	clusters, classes = after.AffectedBy(c.Fleet)
	affected := sets.New(slices.Concat(clusters, before.BesideChangedSecrets(c.Fleet), fleet.Sorted(c.deleted.Clusters))...)
	maps.DeleteFunc(after.Clusters, func(key types.NamespacedName, _ *fleet.Entry[*clusterv1.Cluster]) bool {
		return c.deleted.Clusters[key] != nil
	})

	// A deleted class matters only if a Cluster still names it.
	checked := sets.New(classes...).Delete(fleet.Sorted(c.deleted.Classes)...)
	for _, cluster := range after.Clusters {
		if cluster.Value != nil && c.deleted.Classes[cluster.Value.GetClassKey()] != nil {
			checked.Insert(cluster.Value.GetClassKey())
		}
	}
	return fleet.Sorted(affected), fleet.Sorted(checked)
}

func planChange(ctx context.Context, in cli.Input, before *fleet.Fleet, changes change, scope cli.Scope, client *live.Client) (*Plan, error) {
	after := before.With(changes.Fleet)
	clusters, classes := changes.affected(before, after)
	if len(in.Files) == 0 {
		clusters = fleet.Sorted(after.Clusters)
	}
	affected := len(clusters)
	if scope == cli.OneNamespace {
		clusters = slices.DeleteFunc(clusters, func(key types.NamespacedName) bool {
			return key.Namespace != in.Namespace && changes.Clusters[key] == nil
		})
	}
	staying := slices.DeleteFunc(slices.Clone(clusters), func(key types.NamespacedName) bool { return after.Clusters[key] == nil })
	known := mask.NewKnown(cli.CredentialsOf(clusters, before, changes.Fleet))
	if err := errors.Join(changes.err, after.Check(staying, classes, changes.err)); err != nil {
		return nil, known.Error(err)
	}

	p := &planner{
		Engine: &topology.Engine{ExtensionConfigs: in.ExtensionConfigs},
		Before: before, After: after, Deleted: changes.deleted, NewBinary: len(in.Files) == 0, Now: time.Now(), Progress: in.Progress,
	}
	if client != nil {
		p.Live = client.States(slices.DeleteFunc(slices.Clone(clusters), func(key types.NamespacedName) bool {
			return before.Clusters[key] == nil
		}))
	}
	result, err := p.Plan(ctx, clusters, classes)
	if err != nil {
		return nil, known.Error(err)
	}
	result.Warnings = append(result.Warnings, p.Engine.CheckUnusedPacks(ctx, changes.Fleet, before, after)...)
	hideInPlan(known, result)
	if left := affected - len(clusters); left > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("Clusters outside namespace %s that these files could change, and that are left out: %d", in.Namespace, left))
	} else if affected == 0 {
		result.Warnings = append(result.Warnings, noClustersWarning(in, scope))
	}
	return result, nil
}

func noClustersWarning(in cli.Input, scope cli.Scope) string {
	switch {
	case len(in.Files) > 0:
		return "no Cluster uses what -f holds; objects that name no namespace are assumed to be in " + in.Namespace
	case scope == cli.AllNamespaces:
		return "the management cluster has no Clusters"
	}
	return fmt.Sprintf("namespace %s has no Clusters; use -n or -A", in.Namespace)
}

// hideInPlan leaves the names of Clusters and targets, and the dangers, which are made of names alone.
func hideInPlan(known *mask.Known, result *Plan) {
	if known == nil {
		return
	}
	known.Texts(result.Warnings[len(result.Dangers):])
	for _, class := range result.Classes {
		known.Texts(class.Reasons)
	}
	for _, cluster := range result.Clusters {
		for _, target := range cluster.Targets {
			known.Texts(target.Reasons)
			for _, effect := range target.Pacing.Effects() {
				known.Texts(effect.Fields)
			}
			for i := range target.Changes {
				target.Changes[i].Hide(known)
			}
		}
	}
}
