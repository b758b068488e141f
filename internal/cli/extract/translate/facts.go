package translate

import (
	"maps"
	"slices"
)

// facts are what is known about the values at one place in an expression, from the conditions around it.
type facts struct {
	// set and nonEmpty are by a Ref's key. An object is not empty if one of its fields is set.
	set, nonEmpty map[string]bool
}

// given returns the facts that hold where a simplified condition is true.
func (f facts) given(condition Expr) facts {
	switch condition := condition.(type) {
	case isSet:
		f = facts{cloneSet(f.set), cloneSet(f.nonEmpty)}
		for length := range condition.steps {
			f.set[condition.prefix(length+1).key()] = true
			f.nonEmpty[condition.prefix(length).key()] = true
		}
	case nonEmpty:
		if r, isRef := condition.Expr.(Ref); isRef {
			f = f.given(isSet{r})
			f.nonEmpty[r.key()] = true
		}
	case equal:
		f = f.given(nonEmpty{condition.Ref})
	case allOf:
		for _, operand := range condition {
			f = f.given(operand)
		}
	}
	return f
}

func cloneSet(set map[string]bool) map[string]bool {
	cloned := map[string]bool{}
	maps.Copy(cloned, set)
	return cloned
}

// mayBeUnset returns the steps of a Ref that could be missing, each with the steps before it.
func (f facts) mayBeUnset(r Ref) []Ref {
	var unknown []Ref
	for i, s := range r.steps {
		if s.optional && !f.set[r.prefix(i+1).key()] {
			unknown = append(unknown, r.prefix(i+1))
		}
	}
	return unknown
}

// neverEmpty reports whether a value that is set cannot be empty.
func (f facts) neverEmpty(r Ref) bool {
	schema := r.Schema()
	for name, property := range schema.Properties {
		if property.Default != nil || slices.Contains(schema.Required, name) {
			return true
		}
	}
	atLeastOne := func(limit *int64) bool { return limit != nil && *limit > 0 }
	return f.nonEmpty[r.key()] || atLeastOne(schema.MinLength) || atLeastOne(schema.MinItems)
}

// simplify drops from a condition what the facts already say.
func (f facts) simplify(condition Expr) Expr {
	switch condition := condition.(type) {
	case isSet:
		if len(f.mayBeUnset(condition.Ref)) == 0 {
			return Always
		}
	case nonEmpty:
		if r, isRef := condition.Expr.(Ref); isRef && f.neverEmpty(r) {
			return f.simplify(isSet{r})
		}
	case not:
		return negate(f.simplify(condition.Expr))
	case allOf:
		var kept allOf
		for _, operand := range condition {
			operand = f.simplify(operand)
			if Equal(operand, never) {
				return never
			} else if several, isAll := operand.(allOf); isAll {
				kept = append(kept, several...)
			} else if !Equal(operand, Always) {
				kept = append(kept, operand)
			}
			f = f.given(operand)
		}
		return oneOr(withoutImplied(kept), Always)
	case anyOf:
		var kept anyOf
		for _, operand := range condition {
			operand = f.simplify(operand)
			if Equal(operand, Always) || slices.ContainsFunc(kept, func(other Expr) bool { return Equal(other, negate(operand)) }) {
				return Always
			} else if !Equal(operand, never) {
				kept = append(kept, operand)
			}
		}
		return oneOr(kept, never)
	}
	return condition
}

// withoutImplied drops the test of whether an object is empty, where a later one asks for a field of it.
func withoutImplied(conditions allOf) allOf {
	var kept allOf
	for i, condition := range conditions {
		test, _ := condition.(nonEmpty)
		if r, isRef := test.Expr.(Ref); !isRef || !(facts{}).given(conditions[i+1:]).nonEmpty[r.key()] {
			kept = append(kept, condition)
		}
	}
	return kept
}

func negate(condition Expr) Expr {
	switch condition := condition.(type) {
	case literal:
		return literal{condition.value != true}
	case not:
		return condition.Expr
	}
	return not{condition}
}

// oneOr leaves out an allOf or an anyOf that has fewer than two operands.
func oneOr(joined, none Expr) Expr {
	switch operands := joined.operands(); len(operands) {
	case 0:
		return none
	case 1:
		return operands[0]
	}
	return joined
}

// presence returns the condition under which a value is not null, and the value in that case.
func (f facts) presence(value Expr) (when, present Expr) {
	switch value := value.(type) {
	case literal:
		return literal{value.value != nil}, value
	case conditional:
		condition := f.simplify(value.when)
		thenWhen, then := f.given(condition).presence(value.then)
		otherwiseWhen, otherwise := f.given(negate(condition)).presence(value.otherwise)
		when = f.simplify(either(condition, thenWhen, otherwiseWhen))
		if Equal(otherwiseWhen, never) {
			return when, then
		} else if Equal(thenWhen, never) {
			return when, otherwise
		}
		return when, conditional{condition, then, otherwise}
	case text:
		if !value.unquoted || slices.ContainsFunc(value.parts, f.alwaysPrints) {
			break
		}
		value.unquoted = false
		if r, isRef := value.parts[0].(Ref); isRef && len(value.parts) == 1 && len(f.mayBeUnset(r)) == 0 {
			return nonEmpty{r}, value
		}
		return nonEmpty{value}, value
	}
	return Always, value
}

func (f facts) alwaysPrints(part Expr) bool {
	switch part := part.(type) {
	case literal:
		return part.value != ""
	case Ref:
		return typeOf(part) != "string" || f.neverEmpty(part)
	case call:
		// These methods cannot empty a version, and only a version is known well enough to say so.
		r, isRef := part.receiver.(Ref)
		return isRef && r.key() == "version" && !slices.Contains(part.arguments, "''")
	case text:
		return slices.ContainsFunc(part.parts, f.alwaysPrints)
	case conditional:
		condition := f.simplify(part.when)
		return f.given(condition).alwaysPrints(part.then) && f.given(negate(condition)).alwaysPrints(part.otherwise)
	}
	return typeOf(part) != "string"
}

// printsEveryValue reports whether no value in some text can be empty.
func (f facts) printsEveryValue(part Expr) bool {
	switch part := part.(type) {
	case text:
		return !slices.ContainsFunc(part.parts, func(part Expr) bool { return !f.printsEveryValue(part) })
	case conditional:
		condition := f.simplify(part.when)
		return f.given(condition).printsEveryValue(part.then) && f.given(negate(condition)).printsEveryValue(part.otherwise)
	}
	return f.alwaysPrints(part)
}
