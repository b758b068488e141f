package translate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/Masterminds/sprig/v3"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// maxRuns bounds the ways through a template's branches. The CEL for more would not be readable.
const maxRuns = 64

var templateFunctions = sprig.HermeticTxtFuncMap()

// runner runs one template.
type runner struct {
	Scope
	root *parse.ListNode
	// isCondition is true for an enabledIf, where it matters only whether the output is true.
	isCondition bool
	// printed has the values that the template prints. A marker in the output is an index of it.
	printed []printedValue
	runs    int
}

// choices say, for each if, with and range, how many times its body runs.
type choices map[parse.Node]int

func (c choices) with(node parse.Node, times int) choices {
	more := maps.Clone(c)
	more[node] = times
	return more
}

// branch stops a run at an if, with or range that has no choice yet.
type branch struct {
	node     parse.Node
	value    Expr
	itemName string
}

// names are the template's dot and its variables.
type names map[string]Expr

func (s Scope) run(source string, isCondition bool) (Expr, error) {
	parsed, err := template.New("template").Funcs(templateFunctions).Parse(source)
	if err != nil {
		return nil, fmt.Errorf("is not a Go template: %w", err)
	}
	r := &runner{Scope: s, root: parsed.Root, isCondition: isCondition}
	return r.result(choices{})
}

// result runs the template with some choices made, and merges the results of all the ways to go on from there.
func (r *runner) result(made choices) (Expr, error) {
	r.runs++
	if r.runs > maxRuns {
		return nil, errors.New("has too many branches")
	}
	var out strings.Builder
	root := r.Scope.root()
	open, err := r.write(&out, r.root, names{".": root, "$": root}, made)
	if err != nil {
		return nil, err
	} else if open == nil {
		return r.readYAML(out.String())
	}

	skipped, err := r.result(made.with(open.node, 0))
	if err != nil {
		return nil, err
	}
	taken, err := r.result(made.with(open.node, 1))
	if err != nil {
		return nil, err
	}
	if open.node.Type() == parse.NodeRange {
		twice, err := r.result(made.with(open.node, 2))
		if err != nil {
			return nil, err
		}
		taken = withLoop(taken, twice, loop{over: open.value.(Ref), name: open.itemName})
		if taken == nil {
			return nil, errors.New("has a range that does not make one item of a list for each value")
		}
	}
	return choose(truthOf(open.value), taken, skipped), nil
}

func (r *runner) write(out *strings.Builder, nodes *parse.ListNode, outer names, made choices) (open *branch, err error) {
	if nodes == nil {
		return nil, nil
	}
	visible := maps.Clone(outer)
	for _, node := range nodes.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			out.Write(node.Text)
			if marker.Match(node.Text) {
				err = errors.New("holds text that cannot be told from a value")
			}
		case *parse.ActionNode:
			err = r.writeAction(out, node.Pipe, visible)
		case *parse.IfNode:
			open, err = r.writeBranch(out, &node.BranchNode, visible, made)
		case *parse.WithNode:
			open, err = r.writeBranch(out, &node.BranchNode, visible, made)
		case *parse.RangeNode:
			open, err = r.writeBranch(out, &node.BranchNode, visible, made)
		default:
			err = fmt.Errorf("uses %s", node)
		}
		if open != nil || err != nil {
			return open, err
		}
	}
	return nil, nil
}

func (r *runner) writeAction(out *strings.Builder, pipe *parse.PipeNode, visible names) error {
	if pipe.IsAssign {
		return fmt.Errorf("changes the variable %s", pipe.Decl[0])
	}
	value, err := r.evaluate(pipe, visible)
	switch {
	case err != nil:
		return err
	case len(pipe.Decl) > 0:
		visible[pipe.Decl[0].Ident[0]] = value.Expr
		return value.onlyPlain()
	case value.onlyTruth && !r.isCondition, value.notBoolean:
		return errors.New("prints the result of `and` or `or`")
	}
	i := slices.IndexFunc(r.printed, func(other printedValue) bool { return other.asJSON == value.asJSON && Equal(other.Expr, value.Expr) })
	if i < 0 {
		i = len(r.printed)
		r.printed = append(r.printed, value)
	}
	if value.quoted {
		fmt.Fprintf(out, `"`+markerFormat+`"`, i)
	} else {
		fmt.Fprintf(out, markerFormat, i)
	}
	return nil
}

func (r *runner) writeBranch(out *strings.Builder, node *parse.BranchNode, outer names, made choices) (*branch, error) {
	value, err := r.evaluate(node.Pipe, outer)
	if err != nil {
		return nil, err
	}
	if node.NodeType != parse.NodeIf || value.quoted || value.asJSON || len(node.Pipe.Decl) > 0 {
		if err := value.onlyPlain(); err != nil {
			return nil, err
		}
	}
	open := &branch{node: node, value: value.Expr}
	visible := maps.Clone(outer)
	inside := value.Expr
	if node.NodeType == parse.NodeRange {
		over, isRef := value.Expr.(Ref)
		if !isRef || over.Schema().Type != "array" {
			return nil, errors.New("has a range over something that is not a list")
		}
		open.itemName = "item"
		if !over.isVariable() {
			open.itemName = "inner" + strings.ToUpper(over.steps[0].name[:1]) + over.steps[0].name[1:]
		}
		inside = Ref{[]step{{name: open.itemName, schema: ptr.Deref(over.Schema().Items, clusterv1.JSONSchemaProps{})}}}
	}
	if node.NodeType != parse.NodeIf {
		visible["."] = inside
	}
	// Of two variables, the first is the index, which is left undefined.
	for i, declared := range slices.Backward(node.Pipe.Decl) {
		delete(visible, declared.Ident[0])
		if i == len(node.Pipe.Decl)-1 {
			visible[declared.Ident[0]] = inside
		}
	}

	times, chosen := made[node]
	if !chosen {
		return open, nil
	} else if times == 0 {
		return r.write(out, node.ElseList, outer, made)
	}
	for range times {
		open, err = r.write(out, node.List, visible, made)
		if open != nil || err != nil {
			return open, err
		}
	}
	return nil, nil
}
