package manifest

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	plainYAML = "apiVersion: v1\nkind: Thing\nmetadata:\n  name: a\nspec:\n  count: 3\n  text: |\n    café\n    ---\n"
	plainJSON = `{"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": {"count": 3, "text": "caf\u00e9\n---\n"}}`
)

func readText(text string) ([]Object, error) { return Read([]string{Stdin}, strings.NewReader(text)) }

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

var sameObject = map[string]string{
	"YAML":                     plainYAML,
	"JSON":                     plainJSON,
	"JSON with tabs":           strings.ReplaceAll(plainJSON, ", ", ",\n\t"),
	"JSON array":               "[" + plainJSON + "]",
	"JSON List":                `{"kind": "List", "items": [` + plainJSON + `]}`,
	"JSON between separators":  plainJSON + "\n---\n",
	"flow style":               `{apiVersion: v1, kind: Thing, metadata: {name: a}, spec: {count: 3, text: "café\n---\n"}}`,
	"byte order mark":          "\uFEFF" + plainYAML,
	"marks of joined files":    "\uFEFF# first\n\uFEFF---\n# second\n---\n\uFEFF" + plainYAML,
	"CRLF":                     strings.ReplaceAll(plainYAML, "\n", "\r\n"),
	"UTF-16 from PowerShell":   utf16(strings.ReplaceAll(plainYAML, "\n", "\r\n"), unicode.LittleEndian, unicode.UseBOM),
	"UTF-16 big-endian":        utf16(plainJSON, unicode.BigEndian, unicode.UseBOM),
	"CR alone":                 strings.ReplaceAll("---\n"+plainYAML+"---\n", "\n", "\r"),
	"JSON and a comment":       plainJSON + " # the end\n",
	"JSON with other escapes":  strings.Replace("["+plainJSON+"]", "{", `{"a\/b": "\ud83d\ude00"}, {`, 1),
	"JSON stream":              "null {}\n[]" + plainJSON,
	"value after a separator":  "--- " + plainJSON,
	"quoted first key":         strings.Replace(plainYAML, "apiVersion", `"apiVersion"`, 1),
	"empty documents":          "---\n---\n# nothing\n--- # a comment\n" + plainYAML + "...\n---\nnull\n---",
	"directive":                "%YAML 1.1\n---\n" + plainYAML,
	"another tool's documents": "replicas: 2\n---\n- op: add\n---\n- a\n---\n" + plainYAML,
	"nested Lists":             "kind: List\nitems:\n- kind: List\n  items:\n  - " + plainJSON,
	"typed list":               "apiVersion: v1\nkind: ThingList\nitems:\n- metadata: {name: a}\n  spec: {count: 3, text: \"café\\n---\\n\"}",
	"anchors and a merge key":  strings.Replace(plainYAML, "  count: 3", "  <<: &base {count: 1}\n  count: 3", 1),
}

func TestEveryFormGivesTheSameObject(t *testing.T) {
	want := map[string]any{
		"apiVersion": "v1", "kind": "Thing", "metadata": map[string]any{"name": "a"},
		"spec": map[string]any{"count": int64(3), "text": "café\n---\n"},
	}
	for name, text := range sameObject {
		t.Run(name, func(t *testing.T) {
			objects, err := readText(text)
			if err != nil || len(objects) != 1 {
				t.Fatalf("got %d objects and error %v", len(objects), err)
			}
			if diff := cmp.Diff(want, objects[0].Object); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestScalarsAreReadAsKubectlReadsThem(t *testing.T) {
	objects, err := readText("kind: Thing\nspec: [yes, 0644, 2024-01-02, 9007199254740993]")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]any{true, int64(420), "2024-01-02", int64(9007199254740993)}, objects[0].Object["spec"]); diff != "" {
		t.Error(diff)
	}
}

func TestObjectsKnowTheirLines(t *testing.T) {
	for text, want := range map[string][]int{
		"# a\nkind: A\n---\n\nkind: List\nitems:\n- kind: B\n- kind: C\n":                                       {2, 7, 8},
		"{\"kind\": \"A\"}\n\n{\"kind\":\n\"B\"}\n{\"kind\": \"C\"}":                                            {1, 3, 5},
		"\n{\"kind\": \"List\", \"items\": [{\"kind\": \"A\"},\n\n {\"kind\":\n\"B\"}]}\n[\n{\"kind\": \"C\"}]": {2, 4, 7},
	} {
		objects, err := readText(text)
		var got []int
		for _, object := range objects {
			got = append(got, object.Source.Line)
		}
		if err != nil || !cmp.Equal(want, got) {
			t.Errorf("%q: got lines %v and error %v, want %v", text, got, err, want)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	return text
}

var mistakes = map[string]struct{ text, want string }{
	"forgotten separator":          {plainYAML + plainYAML, ":10: Thing a: apiVersion: duplicate key"},
	"second kind in JSON":          {`{"kind": "List", "items": [{"kind": "A", "kind": "B"}]}`, ":1: B: kind: duplicate key"},
	"second list of items":         {"kind: List\nitems: [{kind: A}]\nitems: []\n", ":3: items: duplicate key, first set on line 2"},
	"too many values":              {"kind: A\n---\na: [" + strings.Repeat("1,", maxYAMLValues) + "]", ":2: over the limit of 1000000 values for one YAML document"},
	"too many values in all":       {strings.Repeat("a\r", maxTotalValues+1), ": the input is over the limit of 3000000 values in all"},
	"too many objects":             {"[" + strings.Repeat(`{"kind":"A"},`, maxTotalValues/3) + "1]", ": the input is over the limit of 3000000 values in all"},
	"too many duplicate keys":      {"[" + strings.Repeat(`{"kind": "A", "b": 1, "b": 2},`, 200) + "{}]", ":1: [0].b: duplicate key; the document has 100 or more"},
	"bad YAML":                     {"kind: A\n---\nkind: B\nspec: a: b\n", ":4: not valid YAML"},
	"tab":                          {"kind: A\nspec:\n\tb: 1\n", ":3: not valid YAML: found character that cannot start any token; indent with spaces"},
	"Markdown fence":               {"```yaml\nkind: A\n```\n", "remove the Markdown fence"},
	"no-break space":               {"kind:\u00a0A\nspec: 1\n", "has a no-break space"},
	"bad JSON":                     {"{\"kind\": \"A\"}\n{\"kind\": \"B\",\n\"b\" 1}", ":3: not valid JSON"},
	"JSON cut short":               {"{\"kind\":\n\"A\"", ":2: not valid JSON"},
	"text after a value":           {"{kind: A}\n{kind: B}\n", "not valid YAML"},
	"placeholder in a list":        {"kind: A\nspec:\n  cidrs: [${POD_CIDR}]\n", ":3: ${POD_CIDR} is not filled in"},
	"placeholder in JSON":          {"{\"kind\": \"A\",\n\"replicas\": ${COUNT}}", ":2: ${COUNT} is not filled in"},
	"Helm template":                {"kind: A\nname: {{ .Values.name }}\n", ":2: a key must be text"},
	"plain text":                   {"hello", ":1: found plain text"},
	"Latin-1":                      {"kind: A\nname: caf\xe9\n", ":2: the file is neither UTF-8 nor UTF-16"},
	"UTF-16 with no mark":          {utf16(plainYAML, unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16 with a byte order mark; save it as UTF-8"},
	"ASCII in UTF-16 with no mark": {utf16("# a\n---\nkind: A\n", unicode.BigEndian, unicode.IgnoreBOM), "UTF-16 with a byte order mark; save it as UTF-8"},
	"JSON in UTF-16 with no mark":  {utf16(plainJSON, unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16 with a byte order mark; save it as UTF-8"},
	"Latin-1 after a mark":         {"\uFEFF" + strings.Repeat("# a comment\r\n", 1000) + "name: caf\xe9\r\n", ":1001: the file is neither UTF-8 nor UTF-16"},
	"deep YAML":                    {"a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200), "limit of 100 levels"},
	"very deep YAML":               {"a: " + strings.Repeat("[", 20_000), "limit of 100 levels"},
	"deep JSON":                    {strings.Repeat(`{"a":`, 200) + "1" + strings.Repeat("}", 200), "limit of 100 levels"},
	"very deep JSON":               {strings.Repeat(`{"a":`, 20_000), "limit of 100 levels"},
	"alias of itself":              {"a: &a [*a]", "limit of 100 levels"},
	"alias bomb":                   {aliasBomb(), "aliases expand to more than the limit of 16 MiB"},
	"endless mistakes":             {strings.Repeat("hello\n---\n", 500), "more errors follow"},
}

func TestMistakesNameTheirPlaceAndCause(t *testing.T) {
	for name, test := range mistakes {
		t.Run(name, func(t *testing.T) {
			_, err := readText(test.text)
			if err == nil || !strings.HasPrefix(err.Error(), "standard input") || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %s", err, test.want)
			}
		})
	}
}

func TestADuplicateKeyBelongsToItsObject(t *testing.T) {
	const a, b = "{kind: A, metadata: {name: a}}", "kind: B\n  metadata: {name: b}\n  "
	for text, want := range map[string]string{
		a + "\n---\n  " + b + "spec:\n  - c: 1\n    c: 2\n":                                     ":7: B b: spec[0].c: duplicate key, first set on line 6",
		"kind: List\nitems:\n- " + a + "\n- " + b + "c: 1\n  c: 2\n":                            ":7: B b: c: duplicate key, first set on line 6",
		"- " + a + "\n- " + b + "items: [{kind: C, kind: D}]\n":                                 ":4: B b: items[0].kind: duplicate key, first set on line 4",
		"- &c {d: 1, d: 2}\n- " + a + "\n- " + b + "spec: *c\n":                                 ":1: B b: spec.d: duplicate key, first set on line 1",
		`[{"kind": "A"}, {"kind": "List", "items": [{"kind": "B", "spec": {"c": 1, "c": 2}}]}]`: ":1: B: spec.c: duplicate key",
	} {
		objects, err := readText(text)
		if err != nil || len(objects) != 2 {
			t.Fatalf("%q: got %d objects and error %v", text, len(objects), err)
		}
		if got := fmt.Sprint(objects[0].DuplicateKeys, objects[1].DuplicateKeys); got != "[] [standard input"+want+"]" {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFoldersAreReadWholeAndEachFileOnce(t *testing.T) {
	writeFiles(t, map[string]string{
		"d/b.yaml": "kind: B", "d/a.YML": "kind: A", "d/sub/c.json": `{"kind": "C"}`,
		"d/README.md": "text", "d/.github/ci.yaml": "kind: Hidden", "named.txt": "kind: D",
	})
	if err := os.Symlink("..", "d/sub/loop"); err != nil {
		t.Fatal(err)
	}
	objects, err := Read([]string{"d", "./d/b.yaml", "d/sub", "named.txt"}, nil)
	var got string
	for _, object := range objects {
		got += object.GetKind()
	}
	if err != nil || got != "ABCD" {
		t.Errorf("got kinds %s and error %v", got, err)
	}
}

func TestAllMistakesAreReportedAtOnce(t *testing.T) {
	writeFiles(t, map[string]string{"a.yaml": "a: b: c\n---\nkind: Good\n---\nkind: A\nkind: B", "b.json": `{"a": `, "docs/README.md": ""})
	objects, err := Read([]string{"a.yaml", "missing.yaml", "b.json", "docs"}, nil)
	want := []string{
		"a.yaml:1: not valid YAML: mapping values are not allowed in this context",
		"a.yaml:6: B: kind: duplicate key, first set on line 5",
		"missing.yaml: no such file or directory",
		"b.json:1: not valid JSON: unexpected EOF",
		"docs: the folder holds no .yaml, .yml or .json file",
	}
	if diff := cmp.Diff(want, strings.Split(fmt.Sprint(err), "\n")); diff != "" || len(objects) != 2 {
		t.Errorf("got %d objects and %s", len(objects), diff)
	}
}

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestOversizedInputIsRefused(t *testing.T) {
	writeFiles(t, map[string]string{"big.yaml": ""})
	if err := os.Truncate("big.yaml", maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err := Read([]string{"big.yaml", Stdin}, endless{})
	if got := strings.Count(fmt.Sprint(err), "over the limit of 64 MiB"); got != 2 {
		t.Errorf("got %v", err)
	}

	r := reader{bytes: maxTotalBytes}
	r.readStream("last", io.LimitReader(endless{}, 1))
	r.readStream("unread", nil)
	if got := fmt.Sprint(r.errs); got != "[last: the input is over the limit of 256 MiB in all]" {
		t.Errorf("got %s", got)
	}
}
