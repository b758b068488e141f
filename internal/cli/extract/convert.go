package extract

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/extract/translate"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
)

// decisions are what the proof and the order of patches have ruled out so far.
type decisions struct {
	// kept has the reason why each of these operations stays a patch.
	kept map[*operation]string
	// ownSchema has the reason why each of these entries keeps the class's schema.
	ownSchema map[string]string
}

func (d decisions) clone() decisions { return decisions{maps.Clone(d.kept), maps.Clone(d.ownSchema)} }

// conversion says what becomes of each operation: it is kept, or dropped, or some entries do its work.
type conversion struct {
	*source
	decisions
	// dropped has the reason why each of these operations is not needed.
	dropped map[*operation]string
	// entries are in the order in which the pack must apply them.
	entries []*entry
}

// convert converts all that it can, given some earlier decisions. To keep one operation can force it to keep others, so
// it starts again after each.
func convert(s *source, earlier decisions) *conversion {
	c := &conversion{source: s, decisions: earlier.clone()}
	for {
		c.dropped = map[*operation]string{}
		c.entries = nil
		o, reason := c.tryAll()
		if o == nil {
			c.spellOutPrecedence()
			return c
		}
		c.kept[o] = reason.Error()
	}
}

// spellOutPrecedence gives an entry a `when` for each later one that replaces all its fields. The class lets the later
// patch win, and the hook would refuse a Cluster that sets both.
func (c *conversion) spellOutPrecedence() {
	for i, e := range c.entries {
		for _, later := range c.entries[i+1:] {
			if later.replaces(e) {
				e.Entry = e.Unless(later.Entry)
			}
		}
	}
}

func (c *conversion) isKept(o *operation) bool { return c.kept[o] != "" }

// tryAll returns the first operation that turns out to need keeping.
func (c *conversion) tryAll() (*operation, error) {
	var computed, constants []*operation
	for _, o := range c.operations {
		if c.isKept(o) {
			continue
		}
		if reason := c.whyUnneeded(o); reason != "" {
			c.dropped[o] = reason
		} else if err := c.checkForm(o); err != nil {
			return o, err
		} else if o.isConstant() {
			constants = append(constants, o)
		} else if c.addCopies(o) != nil {
			computed = append(computed, o)
		}
	}
	// A variable has one entry, and copies have the first right to it.
	for _, o := range computed {
		if err := c.addComputed(o); err != nil {
			return o, err
		}
	}
	if o, err := c.addConstants(constants); err != nil {
		return o, err
	}
	for _, e := range c.entries {
		slices.SortStableFunc(e.writes, func(a, b write) int { return cmp.Compare(c.indexOf(a.operation), c.indexOf(b.operation)) })
		if err := c.checkTargets(e); err != nil {
			return e.writes[0].operation, err
		}
	}
	// A pack's patches run before its variables.
	for i, o := range c.operations {
		for _, later := range c.operations[i+1:] {
			if !c.isKept(o) && c.isKept(later) && later.run == o.run && later.overlaps(o.place) {
				return o, fmt.Errorf("must run before the patch %s, which changes %s", later.patch.Name, later)
			}
		}
	}
	return c.sortEntries()
}

func (c *conversion) indexOf(o *operation) int { return slices.Index(c.operations, o) }

// isUntouched reports whether a place still holds what the templates have there, when an operation comes to it.
func (c *conversion) isUntouched(o *operation, at place) bool {
	isUnknown := slices.ContainsFunc(at.templates, func(t *template) bool { return t.hasPlaceholderAt(at.path) })
	return !o.followsExtension && !isUnknown && !slices.ContainsFunc(c.operations[:c.indexOf(o)], func(earlier *operation) bool {
		return c.dropped[earlier] == "" && earlier.overlaps(at)
	})
}

// whyUnneeded returns "" unless the operation can go without anything in its place.
func (c *conversion) whyUnneeded(o *operation) string {
	if o.isOfControlPlane("version") {
		return "Cluster API takes that field from the Cluster, and ignores a patch of it"
	}
	if !o.makesEmptyParent() || !c.isUntouched(o, o.place) {
		return ""
	}
	value := o.constant()
	for _, t := range o.templates {
		isFilled := slices.ContainsFunc(c.operations[c.indexOf(o)+1:], func(later *operation) bool {
			appliesToo := later.patch.EnabledIf == "" || later.patch.EnabledIf == o.patch.EnabledIf
			return appliesToo && len(later.path) > len(o.path) && later.overlaps(place{[]*template{t}, o.path})
		})
		if old := t.valueAt(o.path); !diff.Equal(old, value) && (!isFilled || old != nil && !jsonvalue.IsEmpty(old)) {
			return ""
		}
	}
	return "it only makes an empty parent, which a pack makes by itself"
}

func (c *conversion) checkForm(o *operation) error {
	given := o.jsonPatches()[0]
	switch {
	case given.Op == "remove":
		return errors.New("removes a field")
	case o.isOfControlPlane("replicas"):
		return errors.New("counts for a Cluster that gives no replicas, and a variable may not set that field")
	case !o.path.HasPrefix(templateSpec):
		return errors.New("changes more than spec.template.spec")
	case given.Op == "add" && isIndex(o.lastKey()):
		return errors.New("inserts an item into a list")
	case len(o.templates) == 0:
		return errors.New("selects no template")
	case c.hasPlaceholder(o):
		return errors.New("holds a ${...} placeholder")
	}
	return nil
}

func (c *conversion) checkTargets(e *entry) error {
	for _, to := range e.destinations() {
		targets, err := c.targetsFor(to.templates)
		if err != nil {
			return err
		}
		for _, target := range targets {
			if len(target.Classes) > 0 && c.hasPlaceholderInWorkerClass() {
				return errors.New("selects a worker class whose name holds a ${...} placeholder")
			}
		}
	}
	return nil
}

// sortEntries puts each entry after those whose fields it overwrites, and otherwise in the order of the class's variables.
func (c *conversion) sortEntries() (*operation, error) {
	rest := slices.SortedStableFunc(slices.Values(c.entries), func(a, b *entry) int { return cmp.Compare(c.variableIndex(a.name()), c.variableIndex(b.name())) })
	for c.entries = nil; len(rest) > 0; {
		i := slices.IndexFunc(rest, func(e *entry) bool {
			return !slices.ContainsFunc(rest, func(other *entry) bool { return c.mustPrecede(other, e) })
		})
		if i < 0 {
			first := slices.MinFunc(rest, func(a, b *entry) int {
				return cmp.Compare(c.indexOf(a.writes[0].operation), c.indexOf(b.writes[0].operation))
			})
			return first.writes[0].operation, errors.New("takes turns with another variable's patches at one field, and a variable is applied only once")
		}
		c.entries = append(c.entries, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	return nil, nil
}

func (c *conversion) mustPrecede(a, b *entry) bool {
	return a != b && slices.ContainsFunc(a.writes, func(first write) bool {
		return slices.ContainsFunc(b.writes, func(second write) bool {
			return c.indexOf(first.operation) < c.indexOf(second.operation) && first.overlaps(second.place)
		})
	})
}

// entry is an item of a pack's variables that sets fields.
type entry struct {
	self translate.Ref
	translate.Entry
	writes []write
}

// write is the work of an operation, or a part of it, for the templates of one part of a Cluster.
type write struct {
	operation *operation
	place
}

func (e *entry) name() string { return e.self.Name() }

// destinations merges the writes to one path.
func (e *entry) destinations() []place {
	var places []place
	for _, w := range e.writes {
		i := slices.IndexFunc(places, func(p place) bool { return slices.Equal(p.path, w.path) })
		if i < 0 {
			i = len(places)
			places = append(places, place{path: w.path})
		}
		places[i].templates = append(places[i].templates, w.templates...)
	}
	return places
}

// replaces reports whether an entry sets each field that another sets, in each of its templates.
func (e *entry) replaces(other *entry) bool {
	own := e.destinations()
	for _, theirs := range other.destinations() {
		i := slices.IndexFunc(own, func(p place) bool { return slices.Equal(p.path, theirs.path) })
		if i < 0 || theirs.appends() || slices.ContainsFunc(theirs.templates, func(t *template) bool { return !slices.Contains(own[i].templates, t) }) {
			return false
		}
	}
	return true
}

func (c *conversion) findEntry(name string) *entry {
	if i := slices.IndexFunc(c.entries, func(e *entry) bool { return e.name() == name }); i >= 0 {
		return c.entries[i]
	}
	return nil
}

// add adds all of some entries, or none. One that exists already must do the same as before, to more fields.
func (c *conversion) add(entries []*entry) error {
	for i, e := range entries {
		if slices.ContainsFunc(e.self.Path().Keys(), func(name string) bool { return !fieldpath.IsPlain(name) }) {
			return fmt.Errorf("reads %s, which cannot be the name of an entry", e.name())
		}
		for _, other := range slices.Concat(c.entries, entries[:i]) {
			if other.name() == e.name() && (other.When != e.When || other.Value != e.Value || other.writes[0].appends() != e.writes[0].appends()) {
				return fmt.Errorf("uses %s in another way than the patch %s does, and a variable has only one `when` and one `value`", e.name(), other.writes[0].operation.patch.Name)
			}
		}
	}
	for _, e := range entries {
		if other := c.findEntry(e.name()); other != nil {
			other.writes = append(other.writes, e.writes...)
		} else {
			c.entries = append(c.entries, e)
		}
	}
	return nil
}
