// Package fieldpath names a field in decoded JSON, and reads and writes it. Packs and messages write a path like this:
//
//	disks[0].labels["example.com/tier"]
//
// [Parse] turns that text into the path below, and [Path.String] turns the path into that text.
//
//	Path{{Key: "disks"}, {IsItem: true, Index: 0}, {Key: "labels"}, {Key: "example.com/tier"}}
package fieldpath

import "slices"

// Path leads from the root of a value to one of its fields. The empty path is the root. No method changes a path.
type Path []Step

// Step goes into an object by its Key, or into a list by its Index if IsItem is true.
type Step struct {
	// Key may also name an item, and is then printed in place of the index, as in users[alice].
	Key    string
	Index  int
	IsItem bool
}

// EachItem is the step to all items of a list. It is printed as [], and [Path.All] follows it.
var EachItem = Step{IsItem: true, Index: -1}

// New returns a path that leads through objects only.
func New(keys ...string) Path { return Path(nil).Child(keys...) }

// Child returns the path of a field further down.
func (p Path) Child(keys ...string) Path {
	child := make(Path, len(p), len(p)+len(keys))
	copy(child, p)
	for _, key := range keys {
		child = append(child, Step{Key: key})
	}
	return child
}

// Item returns the path of an item in the list at p.
func (p Path) Item(index int) Path { return p.NamedItem(index, "") }

// NamedItem is like [Path.Item] for an item that people know by its name.
func (p Path) NamedItem(index int, name string) Path {
	return p.Join(Path{{Key: name, Index: index, IsItem: true}})
}

// Join returns p followed by another path.
func (p Path) Join(below Path) Path { return slices.Concat(p, below) }

// Parent returns the path without its last step. The path must not be empty.
func (p Path) Parent() Path { return slices.Clip(p[:len(p)-1]) }

// HasPrefix reports whether p is another path, or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// HasItem reports whether the path goes into a list.
func (p Path) HasItem() bool {
	return slices.ContainsFunc(p, func(step Step) bool { return step.IsItem })
}

// Keys returns the keys of the steps that go into objects.
func (p Path) Keys() []string {
	var keys []string
	for _, step := range p {
		if !step.IsItem {
			keys = append(keys, step.Key)
		}
	}
	return keys
}
