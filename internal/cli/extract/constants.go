package extract

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"capivara.dev/capivara/internal/cli/extract/translate"
)

var errNoVariable = errors.New("writes a value that depends on no variable")

// constant is a fixed value that a patch writes under its condition. Several operations that fill one object are one constant.
type constant struct {
	place
	operations []*operation
	// fields has the object's values, if there are several operations.
	fields map[string]any
}

func constantsOf(operations []*operation) []constant {
	var constants []constant
	for len(operations) > 0 {
		first := operations[0]
		parent := first.path.Parent()
		count := 0
		for ; count < len(operations); count++ {
			o := operations[count]
			if o.patch != first.patch || o.definitionIndex != first.definitionIndex || o.appends() || isIndex(o.lastKey()) ||
				len(parent) <= len(templateSpec) || !slices.Equal(o.path.Parent(), parent) {
				break
			}
		}
		next := constant{place: first.place, operations: operations[:max(count, 1)]}
		if count > 1 {
			next.path = parent
			next.fields = map[string]any{}
			for _, o := range next.operations {
				next.fields[o.lastKey()] = o.constant()
			}
		}
		constants = append(constants, next)
		operations = operations[len(next.operations):]
	}
	return constants
}

// replaces reports whether one constant leaves nothing of another.
func (c constant) replaces(other constant) bool {
	return !c.appends() && slices.Equal(c.path, other.path) && slices.Equal(c.templates, other.templates) && c.operations[0].run == other.operations[0].run &&
		slices.Equal(slices.Sorted(maps.Keys(c.fields)), slices.Sorted(maps.Keys(other.fields)))
}

// addConstants converts fixed values into the `value` of the variable that switches them on. Those for one field become
// a choice. It returns the first operation for which that fails.
func (c *conversion) addConstants(operations []*operation) (*operation, error) {
	for _, o := range operations {
		// Half of a patch would read worse than all of it.
		if slices.ContainsFunc(c.operations, func(other *operation) bool { return other.patch == o.patch && c.isKept(other) }) {
			return o, errNoVariable
		}
	}
	for rest := constantsOf(operations); len(rest) > 0; {
		choice := []constant{rest[0]}
		rest = slices.DeleteFunc(rest[1:], func(other constant) bool {
			if other.replaces(choice[0]) {
				choice = append(choice, other)
			}
			return other.replaces(choice[0])
		})
		if err := c.addChoice(choice); err != nil {
			return choice[0].operations[0], err
		}
	}
	return nil, nil
}

func (c *conversion) addChoice(choice []constant) error {
	first := choice[0]
	if first.fields != nil {
		var fields [][]string
		for name := range first.fields {
			fields = append(fields, []string{name})
		}
		isShared := slices.ContainsFunc(c.operations, func(o *operation) bool { return c.isKept(o) && o.overlaps(first.place) })
		if isShared || !c.replacesOnly(write{first.operations[0], first.place}, fields) {
			return errors.New("writes fixed values to some fields of an object, and a variable has only one `value`")
		}
	}
	byPart := map[int][]translated{}
	var writes []write
	for _, one := range choice {
		parts, err := c.translate(one.operations[0])
		for i := 0; i < len(parts) && err == nil; i++ {
			if one.fields != nil {
				object, _ := json.Marshal(one.fields) // It came from JSON.
				parts[i].value, err = translate.Constant(object)
			}
			byPart[i] = append(byPart[i], parts[i])
		}
		if err != nil {
			return err
		}
		for _, o := range one.operations {
			writes = append(writes, write{o, one.place})
		}
	}

	var entries []*entry
	for part := range len(byPart) {
		e, err := entryForChoice(byPart[part])
		if err != nil {
			return err
		}
		e.writes = writes
		entries = append(entries, e)
	}
	return c.add(entries)
}

func entryForChoice(options []translated) (*entry, error) {
	condition := options[0].condition
	value := options[0].value
	for _, later := range options[1:] {
		condition, value = translate.Overlay(condition, value, later.condition, later.value)
	}
	var failure error
	for _, self := range translate.Variables(condition) {
		if slices.ContainsFunc(options, func(option translated) bool { return !self.IsSetWhen(option.condition) }) {
			failure = cmp.Or(failure, fmt.Errorf("also applies while %s is not set", self.Name()))
			continue
		}
		written, err := writeEntry(self, condition, value)
		if err == nil && written.SkipsNull {
			err = errors.New("removes a field")
		}
		return &entry{self: self, Entry: written}, err
	}
	return nil, cmp.Or(failure, errNoVariable)
}
