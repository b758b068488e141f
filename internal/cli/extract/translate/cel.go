package translate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Entry is the CEL of one entry of a pack. When is empty if the entry always applies, and Value if it copies the variable.
type Entry struct {
	When, Value string
	// OnlyIfNonEmpty is true if When asks only whether the entry's own value is empty.
	OnlyIfNonEmpty bool
	// SkipsNull is true if the template can make null. The entry then writes nothing, where the patch removes the field.
	SkipsNull bool

	// self, condition and value are what [Write] was given.
	self             Ref
	condition, value Expr
}

// Unless returns an entry that applies only where a later one does not. If that cannot be written, it returns e.
func (e Entry) Unless(later Entry) Entry {
	narrowed, err := Write(e.self, allOf{e.condition, not{allOf{isSet{later.self}, later.condition}}}, e.value)
	if err != nil || later.SkipsNull {
		return e
	}
	narrowed.OnlyIfNonEmpty = e.OnlyIfNonEmpty
	return narrowed
}

// IsSetWhen reports whether a variable or field is sure to be set where a condition is true.
func (r Ref) IsSetWhen(condition Expr) bool {
	return len(facts{}.given(facts{}.simplify(condition)).mayBeUnset(r)) == 0
}

// Write writes a patch's condition and value as the entry for self, which applies only if self is set.
func Write(self Ref, condition, value Expr) (Entry, error) {
	var errs []error
	entry := Entry{self: self, condition: condition, value: value}
	p := printer{self: self, facts: facts{}.given(isSet{self}), errs: &errs}
	condition = p.simplify(condition)
	present, value := p.given(condition).presence(value)
	condition = p.simplify(allOf{condition, present})
	entry.OnlyIfNonEmpty = Equal(condition, nonEmpty{self})
	entry.SkipsNull = !Equal(present, Always)
	if Equal(condition, never) {
		return entry, errors.New("never writes a value")
	} else if !Equal(condition, Always) {
		entry.When = p.condition(condition).text
	}
	if written := p.where(condition).value(value).text; written != "self" {
		entry.Value = written
	}
	if len(errs) > 0 {
		return entry, errs[0]
	}
	return entry, nil
}

// code is CEL, and how tightly its outermost operator binds.
type code struct {
	text       string
	precedence int
}

const (
	ternary = iota
	or
	and
	comparison
	sum
	unary
	primary
)

// within returns the text as the operand of an operator.
func (c code) within(precedence int) string {
	if c.precedence < precedence {
		return "(" + c.text + ")"
	}
	return c.text
}

func join(operands []code, operator string, precedence int) code {
	if len(operands) == 1 {
		return operands[0]
	}
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = operand.within(precedence)
	}
	return code{strings.Join(texts, operator), precedence}
}

type printer struct {
	facts
	self Ref
	// items are the variables of the loops around the place.
	items []string
	errs  *[]error
}

func (p printer) where(condition Expr) printer {
	p.facts = p.given(condition)
	return p
}

func (p printer) fail(format string, args ...any) code {
	*p.errs = append(*p.errs, fmt.Errorf(format, args...))
	return code{precedence: primary}
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// path writes a Ref. With optional, the result is an optional value from the first step that may be missing.
func (p printer) path(r Ref, optional bool) string {
	written := r.steps[0].name
	start := 1
	if own := len(p.self.steps); own <= len(r.steps) && r.prefix(own).key() == p.self.key() {
		written = "self"
		start = own
	} else if !slices.Contains(append([]string{varsName, "builtin", "version"}, p.items...), written) {
		p.fail("has a range whose items decide more than their own content")
	}
	for i := start; i < len(r.steps); i++ {
		mark := ""
		if optional && len(p.mayBeUnset(r.prefix(i+1))) == 1 && r.steps[i].optional && !p.set[r.prefix(i+1).key()] {
			mark = "?"
		}
		if name := r.steps[i].name; identifier.MatchString(name) {
			written += "." + mark + name
		} else {
			written += "[" + mark + quote(name) + "]"
		}
	}
	return written
}

func (p printer) condition(condition Expr) code {
	var operands []code
	switch condition := condition.(type) {
	case isSet:
		for _, r := range p.mayBeUnset(condition.Ref) {
			if last := len(r.steps) - 1; identifier.MatchString(r.steps[last].name) {
				operands = append(operands, code{"has(" + p.path(r, false) + ")", primary})
			} else {
				operands = append(operands, code{quote(r.steps[last].name) + " in " + p.path(r.prefix(last), false), comparison})
			}
		}
		return join(operands, " && ", and)
	case nonEmpty:
		return p.ifSet(condition.Expr, func(value code) code { return p.compareWithEmpty(condition.Expr, value, false) })
	case equal:
		return p.ifSet(condition.Ref, func(value code) code { return code{value.text + " == " + p.value(condition.to).text, comparison} })
	case not:
		if inner, isNonEmpty := condition.Expr.(nonEmpty); isNonEmpty && p.isSet(inner.Expr) {
			return p.compareWithEmpty(inner.Expr, p.value(inner.Expr), true)
		} else if inner, isEqual := condition.Expr.(equal); isEqual && p.isSet(inner.Ref) {
			return code{p.value(inner.Ref).text + " != " + p.value(inner.to).text, comparison}
		}
		return code{"!" + p.condition(condition.Expr).within(primary), unary}
	case allOf:
		for _, operand := range condition {
			operands = append(operands, p.condition(operand))
			p = p.where(operand)
		}
		return join(operands, " && ", and)
	case anyOf:
		for _, operand := range condition {
			operands = append(operands, p.condition(operand))
		}
		return join(operands, " || ", or)
	}
	return p.value(condition)
}

func (p printer) isSet(value Expr) bool {
	r, isRef := value.(Ref)
	return !isRef || len(p.mayBeUnset(r)) == 0
}

// ifSet guards a test of a value that may be unset.
func (p printer) ifSet(value Expr, test func(code) code) code {
	if p.isSet(value) {
		return test(p.value(value))
	}
	guard := isSet{value.(Ref)}
	return join([]code{p.condition(guard), test(p.where(guard).value(value))}, " && ", and)
}

func (p printer) compareWithEmpty(value Expr, written code, isEmpty bool) code {
	operator := map[bool]string{true: " == ", false: " != "}[isEmpty]
	switch typeOf(value) {
	case "boolean":
		if isEmpty {
			return code{"!" + written.within(primary), unary}
		}
		return written
	case "string":
		return code{written.within(sum) + operator + "''", comparison}
	case "integer", "number":
		return code{written.within(sum) + operator + "0", comparison}
	case "array":
		return code{written.within(sum) + operator + "[]", comparison}
	case "object":
		// CEL gives an object with named fields a type that has no size.
		return code{"size(dyn(" + written.text + "))" + operator + "0", comparison}
	}
	return p.fail("asks whether a value of no fixed type is empty")
}

// quote writes a string in single quotes, which need no escape within YAML's double quotes.
func quote(s string) string {
	escaped := strconv.Quote(s)
	return "'" + strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(escaped[1:len(escaped)-1]) + "'"
}
