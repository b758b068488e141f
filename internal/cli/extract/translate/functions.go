package translate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"
)

// printedValue is the result of a pipeline, and how a template would print it.
type printedValue struct {
	Expr
	quoted, asJSON bool
	// onlyTruth marks the result of `and` and `or`. Go returns one of their arguments, and Expr has only its truth.
	// notBoolean is true if that argument can be something true that is not a boolean.
	onlyTruth, notBoolean bool
	// isLength marks the result of `len`, and Expr is then its argument.
	isLength bool
}

func (v printedValue) onlyPlain() error {
	if v.quoted || v.asJSON || v.onlyTruth || v.isLength {
		return errors.New("computes with the result of a function")
	}
	return nil
}

var errAllVariables = errors.New("reads all variables at once")

func isAllVariables(value Expr) bool {
	r, isRef := value.(Ref)
	return isRef && r.key() == varsName
}

func (r *runner) evaluate(pipe *parse.PipeNode, visible names) (printedValue, error) {
	value, err := r.evaluatePipe(pipe, visible)
	if value.isLength {
		return value, errors.New("uses the length of a value")
	} else if isAllVariables(value.Expr) {
		return value, errAllVariables
	}
	return value, err
}

func (r *runner) evaluatePipe(pipe *parse.PipeNode, visible names) (printedValue, error) {
	var piped []printedValue
	for _, command := range pipe.Cmds {
		function, isCall := command.Args[0].(*parse.IdentifierNode)
		nodes := command.Args
		if isCall {
			nodes = nodes[1:]
		}
		var arguments []printedValue
		for _, node := range nodes {
			argument, err := r.argument(node, visible)
			if err != nil {
				return printedValue{}, err
			}
			arguments = append(arguments, argument)
		}
		piped = slices.Concat(arguments, piped)
		if !isCall && len(piped) != 1 {
			return printedValue{}, fmt.Errorf("calls %s", command.Args[0])
		} else if isCall {
			result, err := r.apply(function.Ident, piped)
			if err != nil {
				return printedValue{}, err
			}
			piped = []printedValue{result}
		}
	}
	return piped[0], nil
}

func (r *runner) argument(node parse.Node, visible names) (printedValue, error) {
	var value Expr
	var err error
	switch node := node.(type) {
	case *parse.PipeNode:
		if len(node.Decl) == 0 {
			return r.evaluatePipe(node, visible)
		}
	case *parse.StringNode:
		value = literal{node.Text}
	case *parse.BoolNode:
		value = literal{node.True}
	case *parse.NumberNode:
		if node.IsInt && !strings.ContainsAny(node.Text, ".eE") {
			value = literal{node.Int64}
		}
	case *parse.DotNode:
		value = visible["."]
	case *parse.FieldNode:
		value, err = r.lookUp(visible["."], node.Ident)
	case *parse.VariableNode:
		if declared := visible[node.Ident[0]]; declared != nil {
			value, err = r.lookUp(declared, node.Ident[1:])
		}
	}
	if err == nil && value == nil {
		err = fmt.Errorf("uses %s", node)
	}
	return printedValue{Expr: value}, err
}

// apply calls one of the functions that have a plain equivalent in CEL.
func (r *runner) apply(function string, arguments []printedValue) (printedValue, error) {
	unsupported := fmt.Errorf("calls %s", function)
	if len(arguments) == 0 {
		return printedValue{}, unsupported
	}
	if function == "index" || function == "hasKey" && len(arguments) == 2 {
		return r.applyKeys(function, arguments)
	} else if slices.ContainsFunc(arguments, func(argument printedValue) bool { return isAllVariables(argument.Expr) }) {
		return printedValue{}, errAllVariables
	}
	// Sprig's functions take the value last, so that it can be piped in.
	first := arguments[0]
	last := arguments[len(arguments)-1]
	if len(arguments) == 2 && first.isLength && Equal(last.Expr, literal{int64(0)}) && last.onlyPlain() == nil {
		switch function {
		case "gt", "ne":
			return printedValue{Expr: truthOf(first.Expr)}, nil
		case "eq":
			return printedValue{Expr: not{truthOf(first.Expr)}}, nil
		}
	}
	isLogic := slices.Contains([]string{"and", "or", "not", "empty"}, function)
	var truths []Expr
	for _, argument := range arguments {
		argument.onlyTruth = argument.onlyTruth && !isLogic
		if argument.onlyPlain() != nil {
			return printedValue{}, unsupported
		}
		truths = append(truths, truthOf(argument.Expr))
	}
	notBoolean := func(v printedValue) bool { return v.notBoolean || typeOf(v.Expr) != "boolean" }

	var result Expr
	switch fmt.Sprint(function, "/", len(arguments)) {
	case fmt.Sprint("and/", len(arguments)):
		return printedValue{Expr: allOf(truths), onlyTruth: true, notBoolean: notBoolean(last)}, nil
	case fmt.Sprint("or/", len(arguments)):
		return printedValue{Expr: anyOf(truths), onlyTruth: true, notBoolean: slices.ContainsFunc(arguments, notBoolean)}, nil
	case fmt.Sprint("printf/", len(arguments)):
		result = formatted(arguments)
	case "len/1":
		return printedValue{Expr: last.Expr, isLength: true}, nil
	case "toJson/1":
		return printedValue{Expr: last.Expr, asJSON: true}, nil
	case "quote/1":
		return printedValue{Expr: call{receiver: last.Expr}, quoted: true}, nil
	case "not/1", "empty/1":
		result = not{truths[0]}
	case "eq/2":
		result = compare(first.Expr, last.Expr)
	case "ne/2":
		if same := compare(first.Expr, last.Expr); same != nil {
			result = not{same}
		}
	case "default/2":
		if _, isLiteral := first.Expr.(literal); isLiteral || typeOf(first.Expr) == "string" {
			result = conditional{truths[1], last.Expr, first.Expr}
		}
	case "replace/3", "join/2", "trimPrefix/2":
		result = stringMethod(function, arguments[:len(arguments)-1], last.Expr)
	}
	if result == nil {
		return printedValue{}, unsupported
	}
	return printedValue{Expr: result}, nil
}

// applyKeys reads a field by a fixed name, as a template must where the name has a hyphen.
func (r *runner) applyKeys(function string, arguments []printedValue) (printedValue, error) {
	var keys []string
	for i, argument := range arguments {
		key, _ := argument.Expr.(literal)
		name, isName := key.value.(string)
		if argument.onlyPlain() != nil || i > 0 && !isName {
			return printedValue{}, fmt.Errorf("calls %s with something other than a fixed name", function)
		} else if i > 0 {
			keys = append(keys, name)
		}
	}
	field, err := r.lookUp(arguments[0].Expr, keys)
	if ref, isRef := field.(Ref); isRef && function == "hasKey" {
		field = isSet{ref}
	}
	return printedValue{Expr: field}, err
}

// formatted translates a printf that only joins strings. It returns nil for any other.
func formatted(arguments []printedValue) Expr {
	constant, _ := arguments[0].Expr.(literal)
	format, isText := constant.value.(string)
	between := strings.Split(format, "%s")
	if !isText || len(between) != len(arguments) || strings.Count(format, "%") >= len(arguments) {
		return nil
	}
	parts := []Expr{literal{between[0]}}
	for i, argument := range arguments[1:] {
		if typeOf(argument.Expr) != "string" {
			return nil
		}
		// As a call, the value must be set. printf has another text than a template for one that is not.
		parts = append(parts, call{receiver: argument.Expr}, literal{between[i+1]})
	}
	return text{parts: slices.DeleteFunc(parts, func(part Expr) bool { return Equal(part, literal{""}) })}
}

// compare takes only a variable and a string or a boolean. Cluster API makes floats of all numbers, so Go's eq refuses them.
func compare(a, b Expr) Expr {
	if _, isLiteral := a.(literal); isLiteral {
		a, b = b, a
	}
	r, isRef := a.(Ref)
	to, isLiteral := b.(literal)
	if !isRef || !isLiteral || typeOf(r) != typeOf(to) || typeOf(r) != "string" && typeOf(r) != "boolean" {
		return nil
	}
	switch to.value {
	case "", false:
		return allOf{isSet{r}, not{nonEmpty{r}}}
	case true:
		return nonEmpty{r}
	}
	return equal{r, to}
}

func stringMethod(function string, arguments []printedValue, receiver Expr) Expr {
	var constants []string
	for _, argument := range arguments {
		constant, _ := argument.Expr.(literal)
		if typeOf(constant) != "string" {
			return nil
		}
		constants = append(constants, quote(constant.value.(string)))
	}
	r, isRef := receiver.(Ref)
	switch {
	case function == "replace" && typeOf(receiver) == "string",
		function == "join" && isRef && r.Schema().Items != nil && r.Schema().Items.Type == "string":
		return call{receiver, function, constants}
	case function == "trimPrefix" && isRef && r.key() == "version" && constants[0] == "'v'":
		// Cluster API's webhook makes every version start with v.
		return call{receiver, "substring", []string{"1"}}
	}
	return nil
}
