package translate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxLine is the length past which an object or a list gets a line for each item.
const maxLine = 110

// noValue is what a Go template prints for a variable that is not set. It is kept, since machines may run with it.
const noValue = "<no value>"

func (p printer) value(e Expr) code {
	switch e := e.(type) {
	case literal:
		return p.literal(e)
	case Ref:
		if !p.isSet(e) {
			return p.fail("prints %s where %s is not set", noValue, e.Name())
		}
		return code{p.path(e, false), primary}
	case text:
		return p.text(e)
	case call:
		if e.method == "" && p.isSet(e.receiver) {
			return p.printed(e.receiver)
		}
		return code{p.value(e.receiver).within(primary) + "." + e.method + "(" + strings.Join(e.arguments, ", ") + ")", primary}
	case conditional:
		return p.conditional(e, printer.value)
	case object:
		return p.object(e)
	case list:
		return p.list(e)
	}
	return p.condition(p.simplify(e))
}

func (p printer) literal(e literal) code {
	switch value := e.value.(type) {
	case nil:
		return p.fail("makes an item that is null")
	case string:
		return code{quote(value), primary}
	case float64:
		return code{strconv.FormatFloat(value, 'e', -1, 64), unary}
	}
	return code{fmt.Sprint(e.value), unary}
}

func (p printer) conditional(e conditional, write func(printer, Expr) code) code {
	when := p.simplify(e.when)
	if Equal(when, Always) {
		return write(p, e.then)
	} else if Equal(when, never) {
		return write(p, e.otherwise)
	}
	then := write(p.where(when), e.then)
	otherwise := write(p.where(negate(when)), e.otherwise)
	return code{p.condition(when).within(or) + " ? " + then.within(or) + " : " + otherwise.text, ternary}
}

func (p printer) text(e text) code {
	if len(e.parts) == 0 {
		return code{"''", primary}
	}
	if e.needsValues && !p.printsEveryValue(e) {
		return p.fail("pastes a value without quotes, where YAML reads an empty one differently")
	}
	parts := make([]code, len(e.parts))
	for i, part := range e.parts {
		parts[i] = p.printed(part)
	}
	return join(parts, " + ", sum)
}

// printed writes the string that a Go template prints for a value.
func (p printer) printed(e Expr) code {
	r, isRef := e.(Ref)
	if branches, isConditional := e.(conditional); isConditional {
		return p.conditional(branches, printer.printed)
	}
	switch valueType := typeOf(e); {
	case valueType == "string" && !p.isSet(e):
		return code{p.path(r, true) + ".orValue(" + quote(noValue) + ")", primary}
	case valueType == "string":
		return p.value(e)
	case valueType != "boolean" && valueType != "integer" && valueType != "number":
		return p.fail("prints a list, an object or a value of no fixed type into text")
	case isRef && valueType != "boolean" && !isBelowAMillion(r):
		// Cluster API hands every number to the template as a float, so that a million is printed as 1e+06.
		return code{"string(double(" + p.value(e).text + "))", primary}
	}
	return code{"string(" + p.value(e).text + ")", primary}
}

func isBelowAMillion(r Ref) bool {
	s := r.Schema()
	return s.Type == "integer" && s.Minimum != nil && *s.Minimum > -1e6 && s.Maximum != nil && *s.Maximum < 1e6
}

func (p printer) object(e object) code {
	var fields []string
	for _, f := range e.fields {
		key := p.value(f.key)
		when, value := p.presence(f.value)
		if Equal(when, never) {
			continue
		}
		written := p.where(when).value(value).text
		switch {
		case Equal(when, Always):
			fields = append(fields, key.within(or)+": "+written)
		case p.isEmptyUnless(when, value):
			fields = append(fields, "?"+key.within(or)+": optional.ofNonZeroValue("+p.value(value).text+")")
		default:
			fields = append(fields, "?"+key.within(or)+": "+p.condition(when).within(or)+" ? optional.of("+written+") : optional.none()")
		}
	}
	return enclose("{", fields, "}")
}

// isEmptyUnless reports whether a condition asks just whether a value is empty.
func (p printer) isEmptyUnless(when, value Expr) bool {
	test, isNonEmpty := when.(nonEmpty)
	if !isNonEmpty || !p.isSet(test.Expr) {
		return false
	}
	if operands := value.operands(); len(operands) == 1 {
		only, isLoop := operands[0].(loop)
		_, isText := value.(text)
		if isLoop && Equal(only.over, test.Expr) || isText && typeOf(test.Expr) == "string" && Equal(operands[0], test.Expr) {
			return true
		}
	}
	return Equal(value, test.Expr)
}

func (p printer) list(e list) code {
	var parts []code
	var items []string
	endItems := func() {
		if len(items) > 0 {
			parts = append(parts, enclose("[", items, "]"))
			items = nil
		}
	}
	for _, item := range e.items {
		switch item := item.(type) {
		case loop:
			endItems()
			parts = append(parts, p.loop(item))
		case optionalItems:
			endItems()
			parts = append(parts, p.value(conditional{item.when, item.items, list{}}))
		default:
			items = append(items, p.value(item).text)
		}
	}
	endItems()
	if len(parts) == 0 {
		return code{"[]", primary}
	}
	return join(parts, " + ", sum)
}

func (p printer) loop(e loop) code {
	over := p.path(e.over, true)
	if !p.isSet(e.over) {
		over += ".orValue([])"
	}
	if slices.Contains(p.items, e.name) {
		return p.fail("has a range over one variable within a range over another")
	}
	p.items = append(slices.Clip(p.items), e.name)
	if item := p.value(e.item).text; item != e.name {
		over += ".map(" + e.name + ", " + item + ")"
	}
	return code{over, primary}
}

func enclose(open string, items []string, end string) code {
	if line := strings.Join(items, ", "); len(line) <= maxLine && !strings.Contains(line, "\n") || len(items) == 1 {
		return code{open + line + end, primary}
	}
	return code{open + "\n  " + strings.ReplaceAll(strings.Join(items, ",\n"), "\n", "\n  ") + "\n" + end, primary}
}
