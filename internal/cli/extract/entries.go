package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/cli/extract/translate"
)

// maxExpressionLines keeps long YAML in its Go template, where it is easier to read than as CEL.
const maxExpressionLines = 20

// translated is an operation for the templates of one part of a Cluster, since each part has its own builtins.
type translated struct {
	write
	condition, value translate.Expr
}

func (c *conversion) translate(o *operation) ([]translated, error) {
	var all []translated
	for _, part := range []string{infrastructure, controlPlane, machineDeployment, machinePool} {
		t := translated{write: write{o, place{slices.DeleteFunc(slices.Clone(o.templates), func(t *template) bool { return t.part != part }), o.path}}}
		if len(t.templates) == 0 {
			continue
		}
		scope := translate.Scope{Variables: c.class.Spec.Variables, Part: part}
		var err error
		t.condition, err = scope.Condition(o.patch.EnabledIf)
		if err != nil {
			return nil, fmt.Errorf("has an enabledIf that %w", err)
		}
		values := make([]translate.Expr, len(o.items))
		for i, given := range o.jsonPatches() {
			switch {
			case given.Value != nil:
				values[i], err = translate.Constant(given.Value.Raw)
			case given.ValueFrom.Variable != "":
				values[i], err = scope.Variable(given.ValueFrom.Variable)
			default:
				values[i], err = scope.Value(given.ValueFrom.Template)
			}
			if err != nil {
				return nil, err
			}
		}
		t.value = values[0]
		if o.appends() {
			t.value = translate.ListOf(values...)
		}
		if err := c.checkUnquotedText(t); err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	return all, nil
}

// checkUnquotedText refuses text that may be meant for a field that takes a number. YAML would make one of it, and CEL does not.
// The proof tries each example of a value, so an example is evidence too.
func (c *conversion) checkUnquotedText(t translated) error {
	for _, leaf := range translate.Ambiguous(t.value) {
		path := t.field().Child(leaf.Path...)
		refs := translate.Variables(leaf.Value)
		for _, template := range t.templates {
			onlyText, known := template.takesOnlyText(path)
			_, holdsText := template.valueAt(path).(string)
			if known && !onlyText {
				return errors.New("pastes text without quotes into a field that takes more than text")
			} else if !known && !holdsText && !slices.ContainsFunc(refs, c.hasExample) {
				return fmt.Errorf("pastes text without quotes, and only the CRD of %s can tell whether a number is meant", template.kind)
			}
		}
	}
	return nil
}

// needsValue reports whether Cluster API fails the operation while the variable that it copies is unset.
func (o *operation) needsValue() bool {
	given := o.jsonPatches()[0]
	return len(o.items) == 1 && given.ValueFrom != nil && given.ValueFrom.Variable != ""
}

// addCopies converts an operation whose value is a variable, or an object of nothing but variables.
func (c *conversion) addCopies(o *operation) error {
	parts, err := c.translate(o)
	if err != nil {
		return err
	}
	errNoCopy := errors.New("does more than copy")
	var entries []*entry
	for _, t := range parts {
		leaves := translate.Leaves(t.value)
		var paths [][]string
		for _, leaf := range leaves {
			refs := translate.Variables(leaf.Value)
			if len(refs) != 1 || slices.ContainsFunc(leaf.Path, isIndex) {
				return errNoCopy
			}
			field := t
			field.path = t.path.Child(leaf.Path...)
			field.value = leaf.Value
			paths = append(paths, leaf.Path)
			e, err := c.entryFor(refs[0], field)
			if err != nil || e.Value != "" || e.SkipsNull && len(leaf.Path) > 0 {
				return errNoCopy
			}
			entries = append(entries, e)
		}
		// The patch replaces the whole object, and the entries only their own fields.
		if len(paths[0]) > 0 && !c.replacesOnly(t.write, paths) {
			return errNoCopy
		}
	}
	return c.add(entries)
}

// replacesOnly reports whether the templates have nothing but some fields where an operation writes.
func (c *conversion) replacesOnly(w write, fields [][]string) bool {
	return c.isUntouched(w.operation, w.place) && !slices.ContainsFunc(w.templates, func(t *template) bool { return !holdsOnly(t.valueAt(w.path), fields) })
}

// addComputed converts an operation into the `value` of one of the variables that it reads.
func (c *conversion) addComputed(o *operation) error {
	parts, err := c.translate(o)
	if err != nil {
		return err
	}
	var first error
	for _, self := range candidates(parts[0]) {
		entries := make([]*entry, len(parts))
		var failure error
		for i, t := range parts {
			entries[i], err = c.entryFor(self, t)
			failure = cmp.Or(failure, err)
		}
		if failure == nil {
			failure = c.add(entries)
		}
		if failure == nil {
			return nil
		}
		first = cmp.Or(first, failure)
	}
	return cmp.Or(first, errNoVariable)
}

// candidates returns the variables and fields whose entry could do an operation's work, the most natural first.
func candidates(t translated) []translate.Ref {
	refs := translate.Variables(t.value)
	if len(refs) == 0 {
		return nil
	}
	var parents []translate.Ref
	for _, r := range refs {
		for parent, exists := r.Parent(); exists; parent, exists = parent.Parent() {
			parents = append(parents, parent)
		}
	}
	if len(refs) > 1 && len(parents) > 0 && strings.HasPrefix(refs[1].Name(), parents[0].Name()+".") {
		refs, parents = parents, refs
	}
	return slices.Concat(refs, parents, translate.Variables(t.condition))
}

func (c *conversion) entryFor(self translate.Ref, t translated) (*entry, error) {
	isCopied := t.operation.needsValue() && translate.Variables(t.value)[0].Name() == self.Name()
	if !isCopied && !self.IsSetWhen(t.condition) {
		return nil, fmt.Errorf("also applies while %s is not set", self.Name())
	}
	written, err := writeEntry(self, t.condition, t.value)
	switch {
	case err != nil:
		return nil, err
	case written.SkipsNull && !c.replacesOnly(t.write, nil):
		return nil, errors.New("removes the field where its result is empty")
	}
	return &entry{self: self, Entry: written, writes: []write{t.write}}, nil
}

func writeEntry(self translate.Ref, condition, value translate.Expr) (translate.Entry, error) {
	written, err := translate.Write(self, condition, value)
	if err == nil && strings.Count(written.Value, "\n") >= maxExpressionLines {
		err = errors.New("is long, and reads better as a patch")
	}
	return written, err
}
