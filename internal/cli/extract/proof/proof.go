// Package proof compares what Cluster API makes of a class before and after a change, for real and generated Clusters.
package proof

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/topology"
)

// Case is one Cluster to compare.
type Case struct {
	Cluster *clusterv1.Cluster
	// IsGiven is true for a Cluster of the user's, and false for a generated one.
	IsGiven bool
	// Description completes a sentence, as in "when flavor is empty". It holds no value.
	Description string
	// HasSameObjects is true if the last comparison generated objects on both sides, and found them equal.
	HasSameObjects bool

	once   sync.Once
	before outcome
}

// outcome is what Cluster API does with a Cluster: it refuses the variables, fails, or generates a state.
type outcome struct {
	refusals  []error
	defaulted *clusterv1.Cluster
	failure   error
	state     *topology.State
	// isIncomparable is true if a generated Cluster is refused for a field that had no effect in the class.
	isIncomparable bool
}

func run(ctx context.Context, class *topology.Class, cluster *clusterv1.Cluster) (result outcome) {
	if result.defaulted, result.refusals = class.Default(ctx, cluster, nil); len(result.refusals) == 0 {
		result.state, result.failure = class.Generate(ctx, result.defaulted, nil)
	}
	return result
}

// Prover holds the class as it was, and the cases.
type Prover struct {
	engine *topology.Engine
	fleet  *fleet.Fleet
	key    types.NamespacedName
	class  *topology.Class
	// Cases start with the given Clusters.
	Cases []*Case
}

// New returns a Prover for a class of the fleet, with a case for each of its Clusters.
func New(ctx context.Context, engine *topology.Engine, f *fleet.Fleet, key types.NamespacedName) (*Prover, error) {
	p := &Prover{engine: engine, fleet: f, key: key, class: engine.Class(ctx, f, f.Classes[key].Value)}
	for _, name := range fleet.Sorted(f.Clusters) {
		if cluster := f.Clusters[name].Value; cluster.GetClassKey() == key {
			p.Cases = append(p.Cases, &Case{Cluster: cluster, IsGiven: true, Description: "for Cluster " + name.String()})
		}
	}
	return p, errors.Join(p.class.Errors...)
}

func (p *Prover) before(ctx context.Context, c *Case) outcome {
	c.once.Do(func() { c.before = run(ctx, p.class, c.Cluster) })
	return c.before
}

// Failure returns why a case did not reconcile with the class as it was, or nil.
func (p *Prover) Failure(ctx context.Context, c *Case) error {
	before := p.before(ctx, c)
	return errors.Join(append(slices.Clip(before.refusals), before.failure)...)
}

// Change is a new version of the class, in a fleet with all that it needs.
type Change struct {
	Fleet *fleet.Fleet
	// CheckedAt has, by variable, the fields, as in spec.disk.size, whose schema in a CRD has become a part of the variable's.
	CheckedAt map[string][]string
}

// Difference is one way in which a change is not equal.
type Difference struct {
	// Case is nil if the classes themselves differ.
	Case *Case
	// What is the predicate of a sentence about the change, as in "changes spec.flavor".
	What string
}

func (d *Difference) String() string {
	if d.Case == nil {
		return d.What
	}
	return d.What + " " + d.Case.Description
}

// Compare returns the difference in the first of some cases that has one, or nil. progress may be nil.
func (p *Prover) Compare(ctx context.Context, change Change, cases []*Case, progress func(done, total int)) (*Difference, error) {
	after := p.engine.Class(ctx, change.Fleet, change.Fleet.Classes[p.key].Value)
	if len(after.Errors) > 0 {
		return &Difference{What: fmt.Sprintf("is refused (%s)", firstLine(after.Errors[0]))}, nil
	}
	if what := compareVariables(p.class.Status.Variables, after.Status.Variables); what != "" {
		return &Difference{What: what}, nil
	}
	found := make([]string, len(cases))
	var first atomic.Int64
	first.Store(int64(len(cases)))
	names := make([]types.NamespacedName, len(cases))
	for i, c := range cases {
		names[i] = types.NamespacedName{Namespace: c.Cluster.Namespace, Name: c.Cluster.Name}
	}
	err := fleet.Each(ctx, names, progress, func(ctx context.Context, i int) error {
		// Only the cases after a difference are skipped, so the result does not depend on timing.
		if int64(i) < first.Load() {
			found[i] = p.compareOutcomes(ctx, cases[i], change, runChanged(ctx, after, cases[i]))
		}
		if found[i] != "" {
			first.Store(int64(i))
		}
		return nil
	})
	i := slices.IndexFunc(found, func(what string) bool { return what != "" })
	if err != nil || i < 0 {
		return nil, err
	}
	return &Difference{Case: cases[i], What: found[i]}, nil
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Sprintf("%.300s", line)
}
