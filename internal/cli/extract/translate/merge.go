package translate

import (
	"reflect"
	"slices"
)

// Overlay returns the condition and the value for two patches of one field, of which the later wins.
func Overlay(condition, value, laterCondition, laterValue Expr) (eitherCondition, chosen Expr) {
	operands, isAny := condition.(anyOf)
	if !isAny {
		operands = anyOf{condition}
	}
	return append(slices.Clip(operands), laterCondition), choose(laterCondition, laterValue, value)
}

// choose merges the results of a template's two branches. The condition goes as far down as it can, so that what the
// two have in common is written once.
func choose(when, then, otherwise Expr) Expr {
	if Equal(then, otherwise) {
		return then
	}
	switch then := then.(type) {
	case object:
		if otherwise, isObject := otherwise.(object); isObject {
			return chooseObject(when, then, otherwise)
		}
	case list:
		if otherwise, isList := otherwise.(list); isList {
			return chooseList(when, then, otherwise)
		}
	case text:
		if otherwise, isText := otherwise.(text); isText && then.unquoted == otherwise.unquoted {
			return chooseText(when, then, otherwise)
		}
	}
	return conditional{when, then, otherwise}
}

func chooseObject(when Expr, then, otherwise object) Expr {
	if !then.hasFixedKeys() || !otherwise.hasFixedKeys() {
		return conditional{when, then, otherwise}
	}
	if a, b := then.fields, otherwise.fields; len(a) == 1 && len(b) == 1 && Equal(a[0].value, b[0].value) {
		return object{[]field{{conditional{when, a[0].key, b[0].key}, a[0].value}}}
	}
	var merged object
	for _, f := range slices.Concat(then.fields, otherwise.fields) {
		if merged.get(f.name()) == nil {
			merged.fields = append(merged.fields, field{f.key, choose(when, orMissing(then.get(f.name())), orMissing(otherwise.get(f.name())))})
		}
	}
	return merged
}

func (e object) get(name string) Expr {
	if i := slices.IndexFunc(e.fields, func(f field) bool { return f.name() == name }); i >= 0 {
		return e.fields[i].value
	}
	return nil
}

func orMissing(value Expr) Expr {
	if value == nil {
		return null
	}
	return value
}

func chooseList(when Expr, then, otherwise list) Expr {
	before, a, b, after := differingMiddle(then.items, otherwise.items)
	var middle []Expr
	if len(a) == len(b) && !slices.ContainsFunc(slices.Concat(a, b), isSeveralItems) {
		for i := range a {
			middle = append(middle, choose(when, a[i], b[i]))
		}
	} else {
		middle = slices.Concat(onlyIf(when, a), onlyIf(not{when}, b))
	}
	return list{slices.Concat(before, middle, after)}
}

func isSeveralItems(item Expr) bool {
	switch item.(type) {
	case loop, optionalItems:
		return true
	}
	return false
}

func onlyIf(when Expr, items []Expr) []Expr {
	if len(items) == 0 {
		return nil
	}
	// A loop over an empty list makes no items by itself.
	if only, isLoop := items[0].(loop); isLoop && len(items) == 1 && Equal(when, nonEmpty{only.over}) {
		return items
	}
	return []Expr{optionalItems{when, list{items}}}
}

func chooseText(when Expr, then, otherwise text) Expr {
	before, a, b, after := differingMiddle(then.parts, otherwise.parts)
	middle := []Expr{conditional{when, text{parts: a}, text{parts: b}}}
	return text{slices.Concat(before, middle, after), then.unquoted, then.ambiguous || otherwise.ambiguous, then.needsValues || otherwise.needsValues}
}

// differingMiddle cuts off what two lists start and end with alike.
func differingMiddle(a, b []Expr) (before, middleOfA, middleOfB, after []Expr) {
	var start, end int
	for start < min(len(a), len(b)) && Equal(a[start], b[start]) {
		start++
	}
	for start+end < min(len(a), len(b)) && Equal(a[len(a)-1-end], b[len(b)-1-end]) {
		end++
	}
	return a[:start], a[start : len(a)-end], b[start : len(b)-end], a[len(a)-end:]
}

// withLoop compares the results of running a range once and twice. If the second only repeats one item of a list, it
// returns the first with a loop in place of that item. Otherwise it returns nil.
func withLoop(once, twice Expr, l loop) Expr {
	if reflect.TypeOf(once) != reflect.TypeOf(twice) {
		return nil
	}
	a, b := once.operands(), twice.operands()
	before, changed, repeated, _ := differingMiddle(a, b)
	i := len(before)
	replaced := slices.Clone(a)
	if _, isList := once.(list); isList && len(changed) == 0 && len(repeated) == 1 && i > 0 && Equal(a[i-1], repeated[0]) && !isSeveralItems(a[i-1]) {
		l.item = a[i-1]
		replaced[i-1] = l
		return list{replaced}
	}
	if len(changed) != 1 || len(repeated) != 1 {
		return nil
	}
	below := withLoop(changed[0], repeated[0], l)
	if below == nil {
		return nil
	}
	replaced[i] = below
	switch once := once.(type) {
	case list:
		return list{replaced}
	case optionalItems:
		return optionalItems{once.when, below.(list)}
	case conditional:
		return conditional{once.when, replaced[0], replaced[1]}
	case object:
		fields := slices.Clone(once.fields)
		fields[i].value = below
		return object{fields}
	}
	return nil
}
