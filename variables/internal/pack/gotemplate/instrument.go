package gotemplate

import (
	"slices"
	"strconv"
	"text/template/parse"
)

// An author cannot call these functions, since the parser does not know them.
const (
	spendName   = "_spend"
	measureName = "_measure"
	countName   = "_count"
)

// The costs of each byte of a loop's body and of a named template. A call also takes stack for as long as it runs.
const (
	loopCost = 2
	callCost = 64
)

// comparisons are built into text/template, which reads all of a string, and prints a list or a map in its error.
var comparisons = []string{"eq", "ne", "lt", "le", "gt", "ge"}

// instrument makes the body of a loop or a template charge for each time that it runs, and for the values that it uses.
func (t *Template) instrument(body *parse.ListNode, costPerByte int) {
	cost := int64(costPerByte * (valueSize + len(body.String())))
	t.walk(body)
	spend := command(spendName, &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: cost, Text: strconv.FormatInt(cost, 10)})
	body.Nodes = slices.Insert(body.Nodes, 0, parse.Node(&parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipe(spend)}))
}

func (t *Template) walk(node parse.Node) {
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			for _, child := range node.Nodes {
				t.walk(child)
			}
		}
	case *parse.ActionNode:
		t.walk(node.Pipe)
		if len(node.Pipe.Decl) == 0 {
			// The value is printed, and it may hold one map many times over.
			node.Pipe.Cmds = append(node.Pipe.Cmds, command(measureName))
		}
	case *parse.IfNode:
		t.walkAll(node.Pipe, node.List, node.ElseList)
	case *parse.WithNode:
		t.walkAll(node.Pipe, node.List, node.ElseList)
	case *parse.RangeNode:
		t.walkAll(node.Pipe, node.ElseList)
		// A loop sorts all keys of a map, even if it then breaks off.
		node.Pipe.Cmds = append(node.Pipe.Cmds, command(countName))
		t.instrument(node.List, loopCost)
	case *parse.TemplateNode:
		t.walk(node.Pipe)
	case *parse.ChainNode:
		t.walk(node.Node)
	case *parse.IdentifierNode:
		t.calls[node.Ident] = true
	case *parse.PipeNode:
		if node != nil {
			t.walkPipe(node)
		}
	}
}

func (t *Template) walkAll(nodes ...parse.Node) {
	for _, node := range nodes {
		t.walk(node)
	}
}

func (t *Template) walkPipe(p *parse.PipeNode) {
	var commands []*parse.CommandNode
	for i, c := range p.Cmds {
		t.walkAll(c.Args...)
		function, isFunction := c.Args[0].(*parse.IdentifierNode)
		if isFunction && slices.Contains(comparisons, function.Ident) {
			measureArguments(c)
			if i > 0 {
				commands = append(commands, command(measureName))
			}
		}
		commands = append(commands, c)
		// That is a method with arguments, such as a time's Format.
		if !isFunction && (i > 0 || len(c.Args) > 1) {
			commands = append(commands, command(measureName))
		}
	}
	p.Cmds = commands
}

func measureArguments(c *parse.CommandNode) {
	for i, arg := range c.Args[1:] {
		switch arg.(type) {
		case *parse.StringNode, *parse.NumberNode, *parse.BoolNode, *parse.NilNode:
		default:
			c.Args[i+1] = pipe(command(measureName, arg))
		}
	}
}

func command(function string, args ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: append([]parse.Node{parse.NewIdentifier(function)}, args...)}
}

func pipe(c *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{c}}
}
