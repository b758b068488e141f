package rollout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
)

// Change says how the settings that some Clusters have differ from the present ones of their classes. A Cluster whose
// control plane and pools have two earlier revisions is in two changes.
type Change struct {
	Classes []string `json:"classes"`
	// Clusters is the number of Clusters.
	Clusters int `json:"clusters"`
	// From and To are the names of the SettingsRevisions.
	From []string `json:"from"`
	To   []string `json:"to"`
	Differences
}

// Differences has names and no values, because a setting may hold a password.
type Differences struct {
	Settings       []Difference `json:"settings,omitempty"`
	Packs          []Difference `json:"packs,omitempty"`
	ClassVariables []Difference `json:"classVariables,omitempty"`
	// Unknown says why the revisions could not be compared.
	Unknown string `json:"unknown,omitempty"`
}

// Difference is a setting, a pack or a class's own variable.
type Difference struct {
	Name string `json:"name"`
	// Change is added, changed or removed.
	Change string `json:"change"`
}

// changesOf returns the largest change first. Classes whose revisions differ in the same way share one.
func (c *Client) changesOf(ctx context.Context, members []member) ([]Change, error) {
	type revisions struct{ from, to string }
	type gathered struct {
		Differences
		classes, clusters, from, to sets.Set[string]
	}
	byRevisions := map[revisions]*gathered{}
	byDifferences := map[string]*gathered{}
	for _, m := range members {
		if m.State == nil {
			continue
		}
		for _, from := range m.State.Revisions() {
			if from == m.wanted {
				continue
			}
			pair := revisions{from, m.wanted}
			if byRevisions[pair] == nil {
				differences, err := c.compare(ctx, from, m.wanted)
				if err != nil {
					return nil, err
				}
				key := fmt.Sprint(differences)
				byDifferences[key] = cmp.Or(byDifferences[key], &gathered{differences, sets.New[string](), sets.New[string](), sets.New[string](), sets.New[string]()})
				byRevisions[pair] = byDifferences[key]
			}
			change := byRevisions[pair]
			change.classes.Insert(m.Class)
			change.clusters.Insert(m.Name)
			change.from.Insert(escaped(from))
			change.to.Insert(m.wanted)
		}
	}

	changes := []Change{}
	for _, key := range slices.Sorted(maps.Keys(byDifferences)) {
		g := byDifferences[key]
		changes = append(changes, Change{Classes: sets.List(g.classes), Clusters: len(g.clusters), From: sets.List(g.from), To: sets.List(g.to), Differences: g.Differences})
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Clusters, a.Clusters) })
	return changes, nil
}

func (c *Client) compare(ctx context.Context, from, to string) (Differences, error) {
	for _, name := range []string{from, to} {
		if _, found := c.revisions[name]; found {
			continue
		}
		// A name comes from a Cluster's annotation, and the client refuses one that cannot be in a path.
		if len(rest.IsValidPathSegmentName(name)) > 0 || name == "" {
			return Differences{Unknown: missingRevision}, nil
		}
		revision := &v1alpha1.SettingsRevision{}
		err := c.api.Get(ctx, client.ObjectKey{Name: name}, revision)
		switch {
		case apierrors.IsForbidden(err):
			return Differences{Unknown: "you may not get SettingsRevisions"}, nil
		case apierrors.IsNotFound(err):
			return Differences{Unknown: missingRevision}, nil
		case err != nil:
			return Differences{}, fmt.Errorf("reading SettingsRevision %q: %w", name, err)
		}
		c.revisions[name] = revision.Spec
	}
	before := c.revisions[from]
	after := c.revisions[to]
	return Differences{
		Settings:       differences(before.Settings, after.Settings),
		Packs:          differences(packsOf(before), packsOf(after)),
		ClassVariables: differences(classVariablesOf(before), classVariablesOf(after)),
	}, nil
}

const missingRevision = "one of the SettingsRevisions does not exist"

func packsOf(revision v1alpha1.SettingsRevisionSpec) map[string]string {
	digests := map[string]string{}
	for _, pack := range revision.Packs {
		digests[pack.Name] = pack.Digest
	}
	return digests
}

func classVariablesOf(revision v1alpha1.SettingsRevisionSpec) map[string]string {
	names := map[string]string{}
	for _, name := range revision.ClassVariables {
		names[name] = ""
	}
	return names
}

func differences(before, after map[string]string) (found []Difference) {
	for _, name := range sets.List(sets.KeySet(before).Union(sets.KeySet(after))) {
		old, wasSet := before[name]
		present, isSet := after[name]
		switch {
		case !wasSet:
			found = append(found, Difference{escaped(name), "added"})
		case !isSet:
			found = append(found, Difference{escaped(name), "removed"})
		case old != present:
			found = append(found, Difference{escaped(name), "changed"})
		}
	}
	return found
}
