package diff

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func describe(t *testing.T, from, to string) []string {
	t.Helper()
	var values [2]any
	for i, text := range []string{from, to} {
		if err := yaml.Unmarshal([]byte(text), &values[i]); err != nil {
			t.Fatal(err)
		}
	}
	var out []string
	for _, change := range Values("Thing", nil, values[0], values[1]) {
		if change.Lines == nil {
			out = append(out, fmt.Sprintf("%s: %s -> %s", change.Path, Inline(change.From), Inline(change.To)))
			continue
		}
		out = append(out, change.Path)
		for _, line := range change.Lines {
			out = append(out, string(line.Mark)+line.Text)
		}
	}
	return out
}

func file(content, encoding string) string {
	data := []byte(content)
	if strings.Contains(encoding, "gzip") {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(data)
		_ = writer.Close()
		data = packed.Bytes()
	}
	return fmt.Sprintf("files: [{path: /a, encoding: %s, content: %s}]", encoding, base64.StdEncoding.EncodeToString(data))
}

func TestChangesNameTheField(t *testing.T) {
	for name, test := range map[string]struct {
		from, to string
		want     []string
	}{
		"nothing":        {"{a: 1, b: null}", "{a: 1}", nil},
		"nested":         {"{}", "{a: {b: 1}}", []string{"a.b: null -> 1"}},
		"empty object":   {"{}", "{a: {}}", []string{"a: null -> {}"}},
		"dotted key":     {"{a: {x.io/y: b}}", "{a: {x.io/y: c}}", []string{`a["x.io/y"]: "b" -> "c"`}},
		"inserted item":  {"a: [{name: z, value: b}]", "a: [{name: m, value: c}, {name: z, value: b}]", []string{`a[m].value: null -> "c"`}},
		"reordered":      {"a: [{name: b}, {name: c}]", "a: [{name: c}, {name: b}]", []string{`a[*].name: ["b","c"] -> ["c","b"]`}},
		"unnamed items":  {"a: [{b: 1}, {b: 2}]", "a: [{b: 1}, {b: 3}]", []string{"a[1].b: 2 -> 3"}},
		"repeated names": {"a: [{name: b}, {name: b}]", "a: [{name: b}]", []string{`a: [{"name":"b"},{"name":"b"}] -> [{"name":"b"}]`}},
		"last line end":  {`a: "b\nc\n"`, `a: "b\nc"`, []string{"a", `-"b\nc\n"`, `+"b\nc"`}},
		"base64": {file("1\n2\n3\n4\n5\n", "base64"), file("1\n2\n3\n4\nfive\n", "base64"),
			[]string{"files[/a].content", ".", " 3", " 4", "-5", "+five"}},
		"distant changes": {`a: "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n"`, `a: "0\n1\n2\n3\n4\n5\n6\n8\n9\n10\n11\n"`,
			[]string{"a", "+0", " 1", " 2", ".", " 5", " 6", "-7", " 8", " 9", "."}},
		"gzip": {"{}", file("{{ a }}\n", "gzip+base64"),
			[]string{"files[/a].content", "+{{ a }}", `files[/a].encoding: null -> "gzip+base64"`}},
		"changed password": {file("A=http://u:one@p\nB=1\n", "base64"), file("A=http://u:two@p\nB=1\n", "base64"),
			[]string{"files[/a].content", "-A=http://***@p", "+A=http://***@p", " B=1"}},
		"encoding alone":   {`files: [{path: /a, content: "1\n2\n"}]`, file("1\n2\n", "base64"), []string{`files[/a].encoding: null -> "base64"`}},
		"another encoding": {file("1\n", "base64"), file("1\n", "gzip+base64"), []string{`files[/a].encoding: "base64" -> "gzip+base64"`}},
		"base64 wrapped anew": {file("abcdef", "base64"), `files: [{path: /a, encoding: base64, content: "YWJj\nZGVm"}]`,
			[]string{`files[/a].content: "(some text)" -> "(the same text, encoded in another way)"`}},
		"same bytes, now decoded": {"files: [{path: /a, content: YWJj}]", file("abc", "base64"),
			[]string{`files[/a].content: "YWJj" -> "abc"`, `files[/a].encoding: null -> "base64"`}},
		"file named like a password": {"{}", "files: [{path: /etc/agent/token, content: abc}]", []string{`files[/etc/agent/token].content: null -> "***"`}},
		"token as a proxy's user":    {"{}", "https: abc@proxy", []string{`https: null -> "***@proxy"`}},
		"password as a number":       {"{}", "adminPassword: 1234", []string{`adminPassword: null -> "***"`}},
		"password in the next item":  {"{}", "args: [--token, abc, -v]", []string{`args: null -> ["--token","***","-v"]`}},
		"password in an item's key":  {"a: [{name: a}]", "a: [{name: a}, {name: b, 'u:one@p': 1}]", []string{`a[b]: null -> {"***@p":1,"name":"b"}`}},
		"password in a key":          {"{}", "a: {'http://u:one@p': 1}", []string{`a["http://***@p"]: null -> 1`}},
		"password field":             {"users: [{name: a}]", "users: [{name: a}, {name: b, passwd: plain}]", []string{`users[b]: null -> {"name":"b","passwd":"***"}`}},
		"under credentials":          {"{}", "v: [{name: credentials, value: {bob: a}}]", []string{`v[credentials].value.bob: null -> "***"`}},
		"deep under passwords":       {"passwords: [{a: {b: c}}]", "passwords: [{a: {b: d}}]", []string{`passwords[0].a.b: "***" -> "***"`}},
		"new item of tokens":         {"{}", "tokens: [{name: a, b: c}]", []string{`tokens[a]: null -> {"b":"***","name":"a"}`}},
		"reference to a Secret":      {"{}", "credentials: {secretName: a, cloud: b}", []string{`credentials.cloud: null -> "b"`, `credentials.secretName: null -> "a"`}},
		"password argument":          {"{}", "args: [{name: client-secret, value: plain}]", []string{`args[client-secret].value: null -> "***"`}},
	} {
		if diff := cmp.Diff(test.want, describe(t, test.from, test.to)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFilesThatAreNotTextAreDescribed(t *testing.T) {
	for _, to := range []string{file("\x00\xff", "base64"), file(strings.Repeat("a", 2<<20), "gzip+base64"), "files: [{path: /a, encoding: base64, content: '?'}]"} {
		if got := strings.Join(describe(t, "{}", to), "\n"); !strings.Contains(got, "that are not text") || len(got) > 200 {
			t.Errorf("got %.300s", got)
		}
	}
}
