package extract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"capivara.dev/capivara/internal/cli/extract/proof"
	"capivara.dev/capivara/internal/cli/extract/samples"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/topology"
)

// decider converts less and less of a class, until the proof finds no difference.
type decider struct {
	*source
	prover *proof.Prover
}

func newDecider(ctx context.Context, s *source) (*decider, error) {
	prover, err := proof.New(ctx, &topology.Engine{ExtensionConfigs: s.ExtensionConfigs}, s.fleet, s.key)
	return &decider{s, prover}, err
}

func (d *decider) decide(ctx context.Context) (*conversion, error) {
	c := convert(d.source, decisions{map[*operation]string{}, map[string]string{}})
	attempt, err := c.asChange()
	if err != nil {
		return nil, err
	}
	d.prover.Generate(ctx, attempt, samples.Generator{Words: d.comparedWords()})

	for cases := d.prover.Cases; ; {
		difference, err := d.compare(ctx, c, cases, d.Progress)
		if err != nil {
			return nil, err
		}
		if difference != nil {
			if c, err = d.giveUpCause(ctx, c, difference); err != nil {
				return nil, err
			}
			// The cases that have passed come last, since the next difference is likelier among the others.
			i := max(0, slices.Index(cases, difference.Case))
			cases = slices.Concat(cases[i:], cases[:i])
			continue
		}
		i := slices.IndexFunc(c.entries, func(e *entry) bool { return !d.prover.Exercises(ctx, e.self.Path()) })
		if i < 0 {
			return c, nil
		}
		for _, w := range c.entries[i].writes {
			c.kept[w.operation] = "could not be compared, since no Cluster that sets " + c.entries[i].name() + " reconciled"
		}
		c = convert(d.source, c.decisions)
	}
}

func (d *decider) compare(ctx context.Context, c *conversion, cases []*proof.Case, progress func(done, total int)) (*proof.Difference, error) {
	change, err := c.asChange()
	if err != nil {
		return nil, err
	}
	return d.prover.Compare(ctx, change, cases, progress)
}

// giveUpCause finds by bisection one conversion that a difference needs, and returns the result without it.
func (d *decider) giveUpCause(ctx context.Context, c *conversion, difference *proof.Difference) (*conversion, error) {
	var steps []func(d decisions, reason string)
	for _, e := range c.entries {
		if c.takesSchemaFromCRD(e) {
			steps = append(steps, func(d decisions, reason string) { d.ownSchema[e.name()] = "the CRD's schema " + reason })
		}
	}
	for _, o := range c.operations {
		if !c.isKept(o) {
			steps = append(steps, func(d decisions, reason string) { d.kept[o] = "has no equal in a pack: the nearest " + reason })
		}
	}
	without := func(steps []func(decisions, string)) *conversion {
		fewer := c.clone()
		for _, step := range steps {
			step(fewer, difference.String())
		}
		return convert(d.source, fewer)
	}

	var cases []*proof.Case
	if difference.Case != nil {
		cases = append(cases, difference.Case)
	}
	var failure error
	remaining := difference
	last := sort.Search(len(steps), func(i int) bool {
		found, err := d.compare(ctx, without(steps[:i+1]), cases, nil)
		if failure = errors.Join(failure, err); i == len(steps)-1 {
			remaining = found
		}
		return found == nil
	})
	if failure != nil {
		return nil, failure
	} else if last == len(steps) {
		return nil, fmt.Errorf("even with every patch kept as it is, the result %s", remaining)
	}
	return without(steps[last : last+1]), nil
}

// text is the output: the packs, and then the class.
func (c *conversion) text() []byte {
	var documents []*yaml.Node
	for run := range c.runs {
		documents = append(documents, c.packNode(run))
	}
	return encode(append(documents, c.classNode())...)
}

// asChange reads the output back, so that the proof sees just what is printed.
func (c *conversion) asChange() (proof.Change, error) {
	objects, err := parse(c.placeholders.fill(c.text()))
	if err != nil {
		return proof.Change{}, err
	}
	changes, err := fleet.Load(objects, c.key.Namespace)
	if err != nil {
		return proof.Change{}, err
	}
	change := proof.Change{Fleet: c.fleet.With(changes), CheckedAt: map[string][]string{}}
	for _, e := range c.entries {
		if c.takesSchemaFromCRD(e) {
			variable, _, _ := strings.Cut(e.name(), ".")
			change.CheckedAt[variable] = append(change.CheckedAt[variable], e.writes[0].inMessages())
		}
	}
	return change, nil
}

// inMessages is how the API server's messages start to name a place, in a template and in the object made from it.
func (p place) inMessages() string {
	below := p.path[len(templateSpec)-1:].Keys()
	if i := slices.IndexFunc(below, func(name string) bool { return name == "-" || isIndex(name) }); i >= 0 {
		below = below[:i]
	}
	return strings.Join(below, ".")
}
