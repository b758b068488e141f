package kubeadm

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/values"
)

// listShape describes a list of the template whose entries have names.
type listShape struct {
	// noun is what messages call an entry.
	noun string
	// limit is the most entries that Cluster API allows.
	limit int
	// nameOf identifies an entry.
	nameOf func(entry any) string
}

func namedBy(field string) func(any) string {
	return func(entry any) string {
		fields, _ := entry.(object)
		return text(fields, field)
	}
}

func namedByItself(entry any) string {
	s, _ := entry.(string)
	return s
}

// list is what variables want in one list of the template.
type list struct {
	listShape
	at      fieldpath.Path
	entries []declaredEntry
}

type declaredEntry struct {
	origin values.Origin
	value  any
	// yields is true if another declared entry of the same name may take this one's place.
	yields bool
	// removes is true if the list must not have an entry of this name.
	removes bool
}

// declareEntry adds an entry to the class's list, or replaces the entry of the same name where it stands.
func (e *Editor) declareEntry(origin values.Origin, at fieldpath.Path, shape listShape, value any) {
	e.declare(at, shape, declaredEntry{origin: origin, value: value})
}

func (e *Editor) declare(at fieldpath.Path, shape listShape, entry declaredEntry) {
	key := at.String()
	if e.lists[key] == nil {
		e.lists[key] = &list{listShape: shape, at: at}
	}
	e.lists[key].entries = append(e.lists[key].entries, entry)
}

func (e *Editor) mergeLists() {
	for _, l := range e.lists {
		// Each variable's entries keep their order, and variables follow each other by name.
		slices.SortStableFunc(l.entries, func(a, b declaredEntry) int { return cmp.Compare(a.origin.Variable, b.origin.Variable) })

		merged := document.ReadList[any](e.doc, l.at)
		ours := make(map[string]declaredEntry, len(l.entries))
		for _, entry := range l.entries {
			name := l.nameOf(entry.value)
			if other, taken := ours[name]; taken && !other.yields {
				if !entry.yields && (other.removes != entry.removes || !reflect.DeepEqual(other.value, entry.value)) {
					e.conflict(other.origin, entry.origin, "the "+l.noun+" "+name)
				}
				continue
			}
			ours[name] = entry
			sameName := func(class any) bool { return l.nameOf(class) == name }
			if entry.removes {
				merged = slices.DeleteFunc(merged, sameName)
			} else if i := slices.IndexFunc(merged, sameName); i >= 0 {
				merged[i] = entry.value
			} else {
				merged = append(merged, entry.value)
			}
		}
		e.checkCount(l.entries[len(l.entries)-1].origin, l.noun, len(merged), l.limit)
		e.doc.Set(l.at, merged)
	}
}

func (e *Editor) checkCount(origin values.Origin, noun string, count, limit int) {
	if count > limit {
		e.refuse(origin, "makes %d %ss with the class's and other variables', and Cluster API allows %d; remove some", count, noun, limit)
	}
}

type object = document.Object

func jsonList[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// withoutEmpty drops empty strings, which v1beta2 refuses.
func withoutEmpty(entry object) object {
	maps.DeleteFunc(entry, func(_ string, value any) bool { return value == "" })
	return entry
}

func text(entry object, name string) string {
	s, _ := entry[name].(string)
	return s
}
