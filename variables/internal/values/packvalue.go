package values

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

// PackValueSpec is the source of a [PackValue]. The controllers read it from a class's status, so it is a stored format.
type PackValueSpec struct {
	// Pack is empty for the setting pack.
	Pack     string                `json:"pack,omitempty"`
	Entry    string                `json:"entry"`
	Variable string                `json:"variable"`
	Enforce  bool                  `json:"enforce,omitempty"`
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	Set      json.RawMessage       `json:"set,omitempty"`
	Compute  []Computed            `json:"compute,omitempty"`
}

// Computed is a field whose value is the result of a CEL expression.
type Computed struct {
	// Keys lead from the variable to the field. With none, the expression gives the whole value.
	Keys       []string `json:"keys,omitempty"`
	Expression string   `json:"expression"`
}

func (c Computed) path() fieldpath.Path { return fieldpath.New(c.Keys...) }

// PackValue is what one entry of a pack's values gives to one variable, compiled. It is safe for concurrent use.
type PackValue struct {
	PackValueSpec
	// Reads is what the expressions read.
	Reads expression.Reads

	// fixed is Set, decoded, or nil.
	fixed       any
	selector    labels.Selector
	expressions []*expression.Expression
	// parsed saves validating Set again for each call.
	parsed atomic.Pointer[Value]
}

// CompilePackValue compiles a pack's value. It needs no definition of the variable.
func CompilePackValue(spec PackValueSpec) (*PackValue, error) {
	p := &PackValue{PackValueSpec: spec, selector: labels.Everything()}
	var errs []error
	if spec.Selector != nil {
		var err error
		if p.selector, err = metav1.LabelSelectorAsSelector(spec.Selector); err != nil {
			errs = append(errs, fmt.Errorf("clusterSelector: %w", err))
		}
	}
	if spec.Set != nil && (utiljson.Unmarshal(spec.Set, &p.fixed) != nil || p.fixed == nil) {
		errs = append(errs, fmt.Errorf("set: %s has no value; give it one, or remove it", spec.Variable))
	}
	// taken has a value in each field that is set, or computed by an earlier expression.
	taken := p.fixed
	for _, computed := range spec.Compute {
		compiled, err := expression.Compile(computed.Expression)
		switch {
		case err != nil:
		case compiled.Reads.AllVariables:
			err = errors.New("must name each variable that it reads, as in vars.name")
		case isTaken(taken, computed.Keys):
			err = errors.New("overlaps a field that this entry sets or computes already; keep one of them")
		default:
			taken, err = computed.path().Set(taken, true)
			p.expressions = append(p.expressions, compiled)
			p.Reads.Add(compiled.Reads)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("compute %s%s: %w", spec.Variable, computed.path().Suffix(), err))
		}
	}
	return p, errors.Join(errs...)
}

// isTaken reports whether writing a field would replace something in a value.
func isTaken(value any, keys []string) bool {
	if object, isObject := value.(map[string]any); isObject && len(keys) > 0 {
		return isTaken(object[keys[0]], keys[1:])
	}
	return value != nil
}

// String names the entry and its pack in a message.
func (p *PackValue) String() string { return p.source().String() }

func (p *PackValue) source() Source {
	return Source{Kind: FromPack, Pack: p.Pack, Entry: p.Entry, Enforced: p.Enforce}
}

// computes reports whether the field with a name is computed, in whole or in part.
func (p *PackValue) computes(field string) bool {
	return slices.ContainsFunc(p.Compute, func(c Computed) bool {
		computed := c.path().Suffix()
		return Field{Name: field}.IsAt(computed) || Field{Name: computed}.IsAt(field)
	})
}

// maxComputedBytes is as much as a whole pack could set.
const maxComputedBytes = 256 << 10

// value returns what the entry gives to a variable, valid or not. in is needed only if the entry computes something.
// in.Self is the variable's value without its computed fields, of which each expression gets its own field.
func (p *PackValue) value(ctx context.Context, d *Definition, in expression.Input) *Value {
	if len(p.Compute) == 0 {
		return p.fixedValue(ctx, d)
	}
	plain := p.fixed
	self := in.Self
	var size int
	for i, computed := range p.Compute {
		in.Self = computed.path().Get(self)
		result, err := p.expressions[i].Evaluate(ctx, in)
		size += len(jsonvalue.Encode(result))
		if size > maxComputedBytes {
			err = fmt.Errorf("the entry's results for this variable have more than %d KiB", maxComputedBytes>>10)
		}
		if err == nil {
			plain, err = computed.path().Set(plain, result)
		}
		if err != nil {
			return d.refused(p.origin(d).WithField(computed.path().Suffix()), "cannot be computed: "+err.Error())
		}
	}
	return d.parse(ctx, p.origin(d), jsonvalue.Encode(plain), partial)
}

// fixedValue returns the value without its computed fields. Set must not be nil.
func (p *PackValue) fixedValue(ctx context.Context, d *Definition) *Value {
	v := p.parsed.Load()
	if v == nil || v.Definition != d {
		v = d.parse(ctx, p.origin(d), p.Set, partial)
		// A result that was cut short must not reach the next caller.
		if ctx.Err() == nil {
			p.parsed.Store(v)
		}
	}
	return v
}

func (p *PackValue) origin(d *Definition) Origin {
	origin := d.originOf(d.Name)
	origin.From = "from " + p.String()
	origin.HasPackLayer = true
	return origin
}

// PackValues holds the packs' values by their variable's name, each in the order of the packs and their entries.
type PackValues map[string][]*PackValue

// ByVariable groups the packs' values.
func ByVariable(list []*PackValue) PackValues {
	grouped := PackValues{}
	for _, p := range list {
		grouped[p.Variable] = append(grouped[p.Variable], p)
	}
	return grouped
}

// Inputs returns the other variables that a variable is computed from, directly or not, in order. It has the variable
// itself only if that is computed from one of those.
func (s PackValues) Inputs(variable string) []string {
	found := sets.New[string]()
	for queue := []string{variable}; len(queue) > 0; queue = queue[1:] {
		for _, p := range s[queue[0]] {
			for _, name := range p.Reads.Variables {
				if name != queue[0] && !found.Has(name) {
					found.Insert(name)
					queue = append(queue, name)
				}
			}
		}
	}
	return sets.List(found)
}
