package gotemplate

import (
	"slices"
	"text/template/parse"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/variables/internal/pack/expression"
)

// AddRead records a read of a path that starts with a variable's name. The empty path reads everything.
func AddRead(reads *expression.Reads, path []string) {
	switch {
	case len(path) == 0:
		reads.Add(expression.Reads{AllVariables: true, Builtins: [][]string{nil}})
	case path[0] == runtimehooksv1.BuiltinsName:
		reads.Builtins = append(reads.Builtins, path[1:])
	default:
		reads.Variables = append(reads.Variables, path[0])
	}
}

// addNodeReads walks a template. Inside with and range, the dot is a part of something that was already counted.
func addNodeReads(reads *expression.Reads, node parse.Node, dotIsRoot bool) {
	walk := func(nodes ...parse.Node) {
		for _, child := range nodes {
			addNodeReads(reads, child, dotIsRoot)
		}
	}
	branch := func(b *parse.BranchNode, keepsDot bool) {
		walk(b.Pipe)
		addNodeReads(reads, b.List, dotIsRoot && keepsDot)
		if b.ElseList != nil {
			walk(b.ElseList)
		}
	}
	switch node := node.(type) {
	case *parse.ListNode:
		walk(node.Nodes...)
	case *parse.ActionNode:
		walk(node.Pipe)
	case *parse.IfNode:
		branch(&node.BranchNode, true)
	case *parse.WithNode:
		branch(&node.BranchNode, false)
	case *parse.RangeNode:
		branch(&node.BranchNode, false)
	case *parse.TemplateNode:
		if node.Pipe != nil {
			walk(node.Pipe)
		}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			walk(command.Args...)
		}
	case *parse.ChainNode:
		walk(node.Node)
	case *parse.DotNode:
		if dotIsRoot {
			AddRead(reads, nil)
		}
	case *parse.FieldNode:
		if dotIsRoot {
			AddRead(reads, slices.Clone(node.Ident))
		}
	case *parse.VariableNode:
		if node.Ident[0] == "$" {
			AddRead(reads, node.Ident[1:])
		}
	}
}
