package gotemplate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/testutil/testwork"
)

func render(ctx context.Context, text string, values object) (string, error) {
	parsed, err := Parse(text)
	if err != nil {
		return "", err
	}
	result, err := parsed.Render(ctx, values)
	return string(result), err
}

func sampleValues() object {
	team := object{}
	for key := range strings.SplitSeq("abcdefghij", "") {
		team[key] = strings.ToUpper(key)
	}
	return object{"team": team, "text": "hunter2", "count": int64(3), "list": []any{"b", "a", int64(1)}, "nothing": nil}
}

func TestEveryFunctionHasADecision(t *testing.T) {
	for name := range sprig.HermeticTxtFuncMap() {
		if _, found := decisions[name]; !found {
			t.Errorf("Sprig has the function %s; read its source, and add it to decisions", name)
		}
	}
	for name := range decisions {
		if implementations[name] == nil {
			t.Errorf("there is no function %s", name)
		}
	}
}

func TestFunctionsThatVaryAreRefused(t *testing.T) {
	for _, text := range []string{
		"{{ randInt 1 9 }}", `{{ "a" | bcrypt }}`, `{{ if false }}{{ else }}{{ (genCA "a" 1).Cert }}{{ end }}`, `{{ define "t" }}{{ shuffle . }}{{ end }}`,
		`{{ range list (ago 1) }}{{ end }}`, `{{ with 1 }}{{ template "t" htpasswd "a" "b" }}{{ end }}`, `{{ $a := encryptAES "a" "b" }}`,
	} {
		if _, err := Parse(text); !strings.Contains(fmt.Sprint(err), "whose result differs from call to call") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestResultsAreStable(t *testing.T) {
	for text, want := range map[string]string{
		`{{ keys .team (dict "0" 0) | join "" }}`:                              `"abcdefghij0"`,
		`{{ values .team | join "" }}`:                                         `"ABCDEFGHIJ"`,
		`{{ toDate "2006-01-02" "2020-01-01" | unixEpoch }}`:                   "1577836800",
		`{{ printf "%s-%d" (semver "1.2.3") 4 }}`:                              `"1.2.3-4"`,
		`{{ printf "%d" (toDate "Z07" "+01") | contains "string=0000" }}`:      "true",
		`{{ merge (dict "a" (dict "b" 1)) (dict "a" (dict "c" 2)) | toJson }}`: `{"a":{"b":1,"c":2}}`,
		`{1: a, "1": b}`:                             "two keys that are the same",
		`[{a: {1: a, 1.0: b}}]`:                      "two keys that are the same",
		`{yes: a, "true": b}`:                        "two keys that are the same",
		`{1: a, b: c, b: d}`:                         `{"1":"a","b":"d"}`,
		`9223372036854775809`:                        "2^63 or more",
		`{{ toJson "a\u0085b" }}`:                    "\"a\u0085b\"",
		`{{ printf "%p" .team }}`:                    "would print an address",
		`{{ printf (print "%" "[1]p") .team }}`:      "would print an address",
		`{{ printf "%#v" (list (semver "1.2.3")) }}`: "would print an address",
		`{{ durationRound (toDate "2006" "2020") }}`: "differs from call to call",
		`{{ $m := dict }}{{ merge (dict "a" $m "b" $m) (dict "a" .team) }}`: "hold one map twice",
	} {
		if got, err := render(t.Context(), text, sampleValues()); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %s and %v, want %s", text, got, err, want)
		}
	}
}

func TestALargeIntegerIsNotRounded(t *testing.T) {
	got, err := render(t.Context(), "[{{ .n }}, {{ toJson .n }}, {{ add1 .n }}]", object{"n": int64(9007199254740993)})
	if got != "[9007199254740993,9007199254740993,9007199254740994]" {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestErrorsQuoteNoValue(t *testing.T) {
	for _, text := range []string{
		"{{ range .text }}{{ end }}", "{{ eq (list .text) (list .text) }}", `{{ mustRegexMatch (print .text "(") "" }}`, `{{ regexFind (print .text "(") "" }}`,
		`{{ mustToDate "2006" .text }}`, `{{ semverCompare .text "1.0.0" }}`, `{{ urlParse (print ":" .text) }}`, `{{ index .list .text }}`,
	} {
		if _, err := render(t.Context(), text, sampleValues()); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

// costly are templates that would take hours, fill the memory, or overflow the stack.
var costly = []string{
	"{{ range 99999999999 }}{{ end }}",
	"{{ range until 9999 }}{{ range 9999 }}{{ range 9999 }}{{ end }}{{ end }}{{ end }}",
	"{{ range 99999 }}" + strings.Repeat("a", 99) + "{{ end }}",
	"{{ until 99999999999 }}", "{{ untilStep 9223372036854775800 9223372036854775807 100 }}", "{{ seq 99999999999 }}", "{{ seq 1 1 99999999999 }}",
	`{{ repeat 99999999999 "a" }}`, `{{ indent 99999999999 "a" }}`, `{{ nindent 99999 (repeat 99999 "\n") }}`,
	`{{ $s := repeat 99999 "a" }}{{ replace "" $s $s }}`, `{{ $s := repeat 99999 "a" }}{{ wrapWith 1 $s $s }}`, `{{ until 99999 | join (repeat 99999 "a") }}`,
	`{{ $s := repeat 99999 "a" }}{{ regexReplaceAll ".+" $s (repeat 99999 "$0") }}`, `{{ regexFindAll "a*b|a" (repeat 999999 "a") -1 }}`,
	`{{ regexMatch (repeat 500 "a{1000}") (repeat 999999 "a") }}`, `{{ regexMatch (repeat 99999 "(?i:[B-𞤂])") "" }}`,
	"{{ range 100000 }}{{ $_ := regexMatch `[\\pL\\pN]` `a` }}{{ end }}", "{{ regexFindAll `\\Ba*b|a` (repeat 999999 `a`) -1 }}",
	`{{ printf "%999999d" (until 99999) }}`, `{{ printf "%*d" 999999 (until 99999) }}`, `{{ printf (repeat 99999 "%[1]s") (repeat 99999 "a") }}`,
	"{{ until 99999 | uniq }}", `{{ trimAll (print (repeat 499999 "é") "ü") (repeat 499999 "ü") }}`, `{{ semverCompare (repeat 99999 "1 - 2 ") "1.0.0" }}`,
	`{{ range 999 }}{{ $_ := derivePassword 1 "long" "a" "b" "c" }}{{ end }}`,
	`{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`, `{{ $s := "\\" }}{{ range 99 }}{{ $s = js $s }}{{ end }}`,
	`{{ $s := "2" }}{{ $t := toDate "2" "22" }}{{ range 99 }}{{ $s = $t.Format $s }}{{ end }}`,
	`{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}`,
	`{{ $d := dict }}{{ $_ := set $d "a" $d }}{{ $d }}`, `{{ $d := dict }}{{ $_ := merge $d (dict "a" (list $d)) }}{{ $d }}`,
	`{{ $top := dict }}{{ $d := $top }}{{ range 60 }}{{ $n := dict }}{{ $_ := set (set $d "a" $n) "b" $n }}{{ $d = $n }}{{ end }}{{ $top }}`,
	`{{ $top := dict }}{{ $d := $top }}{{ range 60 }}{{ $n := dict }}{{ $_ := set (set $d "a" $n) "b" $n }}{{ $d = $n }}{{ end }}{{ $top | eq $top }}`,
	`{{ $d := split "" (repeat 99999 "a") }}{{ range 999999 }}{{ range $d }}{{ break }}{{ end }}{{ end }}`,
	`{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}`,
	`{{ define "t" }}` + strings.Repeat("{{if 1}}", 500) + `{{ template "t" }}` + strings.Repeat("{{end}}", 500) + `{{ end }}{{ template "t" }}`,
	`{{ define "t" }}{{ if lt . 60 }}{{ template "t" add1 . }}{{ template "t" add1 . }}{{ end }}{{ end }}{{ template "t" 0 }}`,
	`[&a {{ repeat 299999 "a" }}{{ repeat 99999 ", *a" }}]`,
}

func TestCostlyTemplatesAreStopped(t *testing.T) {
	for _, text := range costly {
		t.Run(fmt.Sprintf("%.60s", text), func(t *testing.T) {
			var err error
			work := func() { _, err = render(t.Context(), text, sampleValues()) }
			if strings.Contains(text, "derivePassword") {
				// Each call frees its 32 MiB again.
				work()
			} else {
				testwork.Bounded(t, work)
			}
			if message := fmt.Sprint(err); !errors.Is(err, errTooCostly) && !strings.Contains(message, " MiB") && !strings.Contains(message, "one map twice") {
				t.Errorf("got %.300s", message)
			}
		})
	}
}

func TestOrdinaryWorkOnLargeValuesIsWithinTheLimit(t *testing.T) {
	items, labels := make([]any, 500), object{}
	for i := range items {
		items[i] = fmt.Sprintf("a-name-of-ordinary-length-%d", i)
		labels[items[i].(string)] = "value"
	}
	for _, text := range []string{
		`{{ $l := list }}{{ range .items }}{{ $l = append $l (dict "name" .) }}{{ end }}{{ toJson $l }}`,
		`{{ $d := dict }}{{ range .items }}{{ if hasKey $.labels . }}{{ $_ := set $d . (get $.labels .) }}{{ end }}{{ end }}{{ toJson $d }}`,
		`{{ range .items }}- {{ regexReplaceAll "[^a-z0-9]+" . "_" | printf "%-40s" | quote }}{{ "\n" }}{{ end }}`,
		`{{ .items | uniq | sortAlpha | join "\n" | nindent 4 | b64enc }}`, `{{ regexReplaceAll "\n" (join "\n" .items) "," }}`,
		`{{ regexSplit "\r?\n" (repeat 1500 (printf "%64d\n" 1)) -1 | toJson }}`, `{{ regexReplaceAll "\\s+" (repeat 9000 "some words\n") "" }}`,
		`{{ range .items }}{{ regexReplaceAll "(?i)[^\\pL0-9а-я]" . "" }}{{ end }}`,
	} {
		if _, err := render(t.Context(), text, object{"items": items, "labels": labels}); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestATemplateStopsWhenItsCallerLeaves(t *testing.T) {
	ctx := testwork.LeaveAfter(t, 100)
	if _, err := render(ctx, "{{ range 99999999999 }}{{ end }}", object{}); !errors.Is(err, context.Canceled) || ctx.Looks != 0 {
		t.Errorf("got %v, %d turns after the caller left", err, -ctx.Looks)
	}
}

// arguments are written for parameters of each kind. The last of each list is extreme.
var arguments = map[reflect.Kind][]string{
	reflect.String:    {".text", `"a"`, `""`, `"1.2.3"`, `"%v-%3d"`, `"[a-z]"`, `"{\"b\":1,\"a\":[2]}"`, `(repeat 99999 "a")`},
	reflect.Int:       {"0", "1", "3", "-2", "99999999999"},
	reflect.Map:       {"(deepCopy .team)", "(dict)", `(dict "a" (dict "b" 1))`, `(split "" (repeat 9999 "a") | toJson | fromJson)`},
	reflect.Bool:      {"true", "false"},
	reflect.Struct:    {`(toDate "2006" "2020")`},
	reflect.Interface: {".text", ".count", ".list", ".team", ".nothing", ".missing", "1.5", `(semver "1.2.3")`, "(until 4999)"},
}

// randomCall returns a template that calls a function with arguments of the right types.
func randomCall(random *rand.Rand, name string) string {
	function := reflect.TypeOf(implementations[name])
	text := name
	for i := range function.NumIn() {
		parameter, count := function.In(i), 1
		if function.IsVariadic() && i == function.NumIn()-1 {
			parameter, count = parameter.Elem(), random.IntN(4)
		}
		choices := arguments[parameter.Kind()]
		if choices == nil {
			choices = arguments[reflect.Int]
		}
		for range count {
			text += " " + choices[random.IntN(len(choices))]
		}
	}
	return "{{ " + text + " | toJson }}"
}

// unbounded renders a template as Cluster API does.
func unbounded(text string) (string, error) {
	var out bytes.Buffer
	if err := template.Must(template.New("").Funcs(sprig.HermeticTxtFuncMap()).Parse(text)).Execute(&out, asData(sampleValues())); err != nil {
		return "", err
	}
	result, err := yaml.YAMLToJSON(out.Bytes())
	return string(result), err
}

func TestEachFunctionIsBoundedAndStableAndGivesWhatSprigDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range slices.Sorted(maps.Keys(decisions)) {
		if decisions[name].varies || name == "derivePassword" {
			continue
		}
		for range 6 {
			text := randomCall(random, name)
			got, err := checkBoundedAndStable(t, text)
			// These differ on purpose.
			if err != nil || slices.Contains([]string{"keys", "values", "printf", "toDate", "mustToDate"}, name) || strings.Contains(text, "toDate") {
				continue
			}
			if want, err := unbounded(text); got != want {
				t.Errorf("%s gives %.200s, and in Cluster API %.200s and %v", text, got, want, err)
			}
		}
	}
}

func checkBoundedAndStable(t *testing.T, text string) (got string, err error) {
	t.Helper()
	values := sampleValues()
	testwork.Bounded(t, func() { got, err = render(t.Context(), text, values) })
	if !reflect.DeepEqual(values, sampleValues()) {
		t.Errorf("%s changed its input", text)
	}
	if again, againErr := render(t.Context(), text, sampleValues()); again != got || fmt.Sprint(err) != fmt.Sprint(againErr) {
		t.Errorf("%s gives %.200s and %v, and then %.200s and %v", text, got, err, again, againErr)
	}
	if err == nil && utiljson.Unmarshal([]byte(got), new(any)) != nil {
		t.Errorf("%s gives %.200s, which is not JSON", text, got)
	}
	return got, err
}

func FuzzTemplate(f *testing.F) {
	f.Add(`{{ range $k, $v := .team }}{{ $k }}: {{ printf "%3s" $v | quote }}{{ "\n" }}{{ end }}`, uint64(1))
	f.Add(`{{ define "t" }}{{ range until 3 }}{{ repeat . "a" }}{{ end }}{{ end }}{{ template "t" . }}`, uint64(2))
	f.Add(`{{ $d := dict }}{{ range 3 }}{{ $_ := set $d (print .) (keys $d) }}{{ end }}{{ toJson $d }}`, uint64(3))
	names := slices.Sorted(maps.Keys(decisions))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		// A pack's CRD allows no longer text.
		_, _ = checkBoundedAndStable(t, text[:min(len(text), 10240)])
		_, _ = checkBoundedAndStable(t, randomCall(random, names[random.IntN(len(names))]))
	})
}
