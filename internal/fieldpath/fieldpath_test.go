package fieldpath

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestParseAndPrint(t *testing.T) {
	for text, want := range map[string]Path{
		`disks[0].labels["example.com/tier"]`: New("disks").Item(0).Child("labels", "example.com/tier"),
		`[2].max-pods`:                        Path{}.Item(2).Child("max-pods"),
		`["-a"]["b\"c"].0`:                    New("-a", `b"c`, "0"),
	} {
		if got, err := Parse(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("Parse(%q) = %#v, %v", text, got, err)
		}
		if got := want.String(); got != text {
			t.Errorf("got %s, want %s", got, text)
		}
	}
	for _, text := range []string{"", "a.", "a..b", "a[", "a[-1]", "a[b]", `a[""]`, `a["\q"]`, "a b", "a[0]b"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %#v", text, got)
		}
	}
	path := New("users").NamedItem(1, "alice").Child("keys").Join(Path{EachItem})
	if got := path.Suffix(); got != ".users[alice].keys[]" {
		t.Errorf("got %s", got)
	}
}

func TestPointer(t *testing.T) {
	const pointer = "/spec/a~1b/~01/0"
	if got := New("spec", "a/b", "~1").Item(0).Pointer(); got != pointer {
		t.Errorf("got %s", got)
	}
	if got := FromPointer(pointer); !slices.Equal(got, New("spec", "a/b", "~1", "0")) {
		t.Errorf("got %#v", got)
	}
}

func TestChildrenShareNoSteps(t *testing.T) {
	parent := New("a", "b")[:1]
	first := parent.Child("c")
	parent.Child("d")
	parent.Item(0)
	if first.String() != "a.c" || !first.HasPrefix(parent) || parent.HasPrefix(first) {
		t.Errorf("got %s below %s", first, parent)
	}
}

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestSetAndGet(t *testing.T) {
	const before = `{"a":[{"b":1}],"c":"text"}`
	for text, want := range map[string]string{
		"a[0].b": `{"a":[{"b":true}],"c":"text"}`,
		"a[1].b": `{"a":[{"b":1},{"b":true}],"c":"text"}`,
		"d.e[0]": `{"a":[{"b":1}],"c":"text","d":{"e":[true]}}`,
		"a[2]":   "a has 1 items, so item 2 would leave a gap",
		"a.b":    "a is not an object",
		"c[0]":   "c is not a list",
	} {
		root := decode(t, before)
		path, _ := Parse(text)
		got, err := path.Set(root, true)
		if !strings.HasPrefix(want, "{") {
			if err == nil || err.Error() != want || path.Get(root) != nil {
				t.Errorf("%s: got the error %v, and the field %v", text, err, path.Get(root))
			}
		} else if err != nil || !reflect.DeepEqual(got, decode(t, want)) || path.Get(got) != true {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
		if !reflect.DeepEqual(root, decode(t, before)) {
			t.Errorf("%s: the root has changed to %v", text, root)
		}
	}
}

func TestAll(t *testing.T) {
	path := Path{{Key: "a"}, EachItem, {Key: "b"}, EachItem}
	got := path.All(decode(t, `{"a":[{"b":["x"]},{},{"b":[null,"y"]}]}`))
	want := []Field{{New("a").Item(0).Child("b").Item(0), "x"}, {New("a").Item(2).Child("b").Item(1), "y"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
