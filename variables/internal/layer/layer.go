// Package layer holds what the entries of a pack's `values` give to variables. It selects the Clusters of an entry,
// computes its fields and checks them. The package resolve decides how layers rank.
package layer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/merge"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

// Spec is what one entry gives to one variable. The controllers read it from a class's status, so it is a stored format.
type Spec struct {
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

// Name continues the variable's name, as in ".configFrom.name".
func (c Computed) Name() string {
	var name strings.Builder
	for _, key := range c.Keys {
		name.WriteString(merge.KeyName(key))
	}
	return name.String()
}

// Layer is a compiled [Spec]. It is safe for concurrent use.
type Layer struct {
	Spec
	// Fixed is Set, decoded, or nil.
	Fixed any
	// Reads is what the expressions read.
	Reads expression.Reads

	selector    labels.Selector
	expressions []*expression.Expression
	// parsed saves validating Set again for each call.
	parsed atomic.Pointer[definition.Value]
}

// Compile compiles a layer. It needs no definition of the variable.
func Compile(spec Spec) (*Layer, error) {
	l := &Layer{Spec: spec, selector: labels.Everything()}
	var errs []error
	if spec.Selector != nil {
		var err error
		if l.selector, err = metav1.LabelSelectorAsSelector(spec.Selector); err != nil {
			errs = append(errs, fmt.Errorf("clusterSelector: %w", err))
		}
	}
	if spec.Set != nil && (utiljson.Unmarshal(spec.Set, &l.Fixed) != nil || l.Fixed == nil) {
		errs = append(errs, fmt.Errorf("set: %s has no value; give it one, or remove it", spec.Variable))
	}
	// taken has a value in each field that is set, or computed by an earlier expression.
	taken := l.Fixed
	for _, computed := range spec.Compute {
		compiled, err := expression.Compile(computed.Expression)
		switch {
		case err != nil:
		case compiled.Reads.AllVariables:
			err = errors.New("must name each variable that it reads, as in vars.name")
		case isTaken(taken, computed.Keys):
			err = errors.New("overlaps a field that this entry sets or computes already; keep one of them")
		default:
			l.expressions, taken = append(l.expressions, compiled), withField(taken, computed.Keys, true)
			l.Reads.Add(compiled.Reads)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("compute %s%s: %w", spec.Variable, computed.Name(), err))
		}
	}
	return l, errors.Join(errs...)
}

// isTaken reports whether writing a field would replace something in a value.
func isTaken(value any, keys []string) bool {
	if object, isObject := value.(map[string]any); isObject && len(keys) > 0 {
		return isTaken(object[keys[0]], keys[1:])
	}
	return value != nil
}

// withField returns a copy of a value with one more field. It shares all but that field's parents.
func withField(value any, keys []string, field any) any {
	if len(keys) == 0 {
		return field
	}
	object, _ := value.(map[string]any)
	copied := make(map[string]any, len(object)+1)
	maps.Copy(copied, object)
	copied[keys[0]] = withField(object[keys[0]], keys[1:], field)
	return copied
}

// String names the entry and its pack in a message.
func (l *Layer) String() string {
	if l.Pack == "" {
		return "entry " + l.Entry + " of the setting pack"
	}
	return "entry " + l.Entry + " of " + v1alpha1.VariablePackKind + " " + l.Pack
}

// Selects reports whether the entry applies to a Cluster with these labels.
func (l *Layer) Selects(clusterLabels map[string]string) bool {
	return l.selector.Matches(labels.Set(clusterLabels))
}

// SelectsAll reports whether the entry applies to every Cluster.
func (l *Layer) SelectsAll() bool { return l.selector.Empty() }

// SelectorText returns the selector as kubectl takes it.
func (l *Layer) SelectorText() string { return l.selector.String() }

// Computes reports whether a field of the layer's value is computed, in whole or in part.
func (l *Layer) Computes(f merge.Field) bool {
	return slices.ContainsFunc(l.Compute, func(c Computed) bool { return f.IsAt(c.Name()) || merge.Field{Name: c.Name()}.IsAt(f.Name) })
}

// maxComputedBytes is as much as a whole pack could set.
const maxComputedBytes = 256 << 10

// Value returns what the layer gives to a variable, valid or not. in is needed only if the layer computes something.
// in.Self is the variable's value without its computed fields, of which each expression gets its own field.
func (l *Layer) Value(ctx context.Context, d *definition.Definition, in expression.Input) *definition.Value {
	if len(l.Compute) == 0 {
		return l.setValue(ctx, d)
	}
	plain, whole, size := l.Fixed, in.Self, 0
	for i, computed := range l.Compute {
		in.Self = whole
		for _, key := range computed.Keys {
			object, _ := in.Self.(map[string]any)
			in.Self = object[key]
		}
		result, err := l.expressions[i].Evaluate(ctx, in)
		size += len(merge.Encode(result))
		if size > maxComputedBytes {
			err = fmt.Errorf("the entry's results for this variable have more than %d KiB", maxComputedBytes>>10)
		}
		if err != nil {
			v := &definition.Value{Definition: d, Origin: l.origin(d), FromSettings: true}
			v.Problems = []definition.Problem{{Origin: v.Origin.At(strings.TrimPrefix(computed.Name(), ".")), Detail: "cannot be computed: " + err.Error()}}
			return v
		}
		plain = withField(plain, computed.Keys, result)
	}
	return l.parse(ctx, d, merge.Encode(plain))
}

// SetValue returns the layer's value without its computed fields. Set must not be nil.
// It takes no context, since [Layer.CheckSet] has done the work under the caller's.
func (l *Layer) SetValue(d *definition.Definition) *definition.Value {
	return l.setValue(context.Background(), d)
}

func (l *Layer) setValue(ctx context.Context, d *definition.Definition) *definition.Value {
	v := l.parsed.Load()
	if v == nil || v.Definition != d {
		v = l.parse(ctx, d, l.Set)
		// A result that was cut short must not reach the next caller.
		if ctx.Err() == nil {
			l.parsed.Store(v)
		}
	}
	return v
}

func (l *Layer) parse(ctx context.Context, d *definition.Definition, raw []byte) *definition.Value {
	v := d.ParsePartial(ctx, l.origin(d), raw)
	v.FromSettings = true
	return v
}

func (l *Layer) origin(d *definition.Definition) definition.Origin {
	origin := d.OriginOf(d.Name)
	origin.From, origin.HasPackLayer = "from "+l.String(), true
	return origin
}
