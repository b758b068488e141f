package expression_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/testutil/testwork"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

func evaluate(t *testing.T, source string, self any) (string, error) {
	t.Helper()
	compiled, err := expression.Compile(source)
	if err == nil {
		_, err = compiled.Check(clusterv1.JSONSchemaProps{}, map[string]clusterv1.JSONSchemaProps{})
	}
	if err != nil {
		t.Fatal(err)
	}
	result, err := compiled.Evaluate(t.Context(), expression.Input{Self: self, Version: "v1.34.2"})
	raw, _ := json.Marshal(result)
	return string(raw), err
}

func TestKubernetesLibrariesAreThere(t *testing.T) {
	for source, want := range map[string]string{
		"semver(version, true).minor()":                                    "34",
		"quantity('2Gi').asInteger() / 1048576":                            "2048",
		"cidr('10.0.0.0/8').containsIP(ip('10.1.2.3'))":                    "true",
		"url('https://example.com:8443/a').getPort()":                      `"8443"`,
		"format.dns1123Label().validate('A').hasValue()":                   "true",
		"version.find('[0-9]+[.][0-9]+') + version.replace('.', '-')":      `"1.34v1-34-2"`,
		"version.matches('^v1') && version.indexOf('.') == 2":              "true",
		"[3, 1, 1].distinct().sort().map(n, string(n)).join(',')":          `"1,3"`,
		"sets.contains([1, 2], [2]) ? '%s:%d'.format(['a', 1]) : ''":       `"a:1"`,
		"base64.encode(bytes('a'))":                                        `"YQ=="`,
		"{?'unset': self.?b, ?'set': self.?a, 'list': [?self.?b, 1, 1.5]}": `{"list":[1,1.5],"set":"x"}`,
		"self.transformMap(k, v, v + k)":                                   `{"a":"xa"}`,
	} {
		if got, err := evaluate(t, source, map[string]any{"a": "x"}); got != want {
			t.Errorf("%s gives %s and %v, want %s", source, got, err, want)
		}
	}
}

// Go visits a map in a random order. If that reached a list, each call would roll the machines.
func TestLoopsOverMapsGoInOrder(t *testing.T) {
	self := map[string]any{}
	for key := range strings.SplitSeq("abcdefghij", "") {
		self[key] = key
	}
	for _, source := range []string{
		"self.map(k, k)", "self.filter(k, true)", "self.transformList(k, v, v)", "self.transformMap(k, v, 1).map(k, k)",
		"{'j': 0, 'i': 0, 'h': 0, 'g': 0, 'f': 0, 'e': 0, 'd': 0, 'c': 0, 'b': 0, 'a': 0}.map(k, k)", "[self].map(m, m.map(k, k))[0]",
	} {
		if got, err := evaluate(t, source, self); got != `["a","b","c","d","e","f","g","h","i","j"]` {
			t.Errorf("%s gives %s and %v", source, got, err)
		}
	}
}

func TestFormatRefusesAMapThatItCannotOrder(t *testing.T) {
	if got, err := evaluate(t, "'%s'.format([[{1: 'a', 1u: 'b'}]])", nil); !strings.Contains(fmt.Sprint(err), "cannot order") {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestCostLimitStopsAnExpressionBeforeItTakesMuchMemory(t *testing.T) {
	for _, source := range []string{
		"lists.range(10000).map(a, lists.range(10000).map(b, a))",
		"[self]" + strings.Repeat(".map(s, s + s)", 40),
		"[[self]]" + strings.Repeat(".map(l, l + l)", 40),
		"[self]" + strings.Repeat(".map(l, [l, l])", 40),
		"[self]" + strings.Repeat(".map(m, {'a': m, 'b': m})", 40),
		"[self]" + strings.Repeat(".map(m, lists.range(9).transformMap(i, n, m))", 20),
		"self.replace('a', self)", "self.split('').join(self)", "self.matches(self + 'b')", "self.indexOf(self + 'b')",
		"self.split('').distinct()", "self.findAll('a*b|a')", "self.matches('a{1000}a{1000}b')", "'a'.matches(self)",
		`lists.range(9000).all(i, !'1'.matches('(?i)[B-\\x{1E942}]'))`,
		"lists.range(10000).all(a, size(lists.range(10000)) > 0)", "lists.range(10000).all(a, size(self) > 0)",
	} {
		t.Run(fmt.Sprintf("%.50s", source), func(t *testing.T) {
			if _, err := evaluate(t, source, strings.Repeat("a", 100_000)); err == nil || !strings.Contains(err.Error(), "exceeds its cost limit") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOrdinaryWorkOnLargeValuesIsWithinTheCostLimit(t *testing.T) {
	items := make([]any, 500)
	for i := range items {
		items[i] = fmt.Sprintf("a-name-of-ordinary-length-%d", i)
	}
	for _, source := range []string{
		"self.map(name, {'filter': {'name': name.replace('-', '_') + version}})", "self.filter(name, name.matches('^[a-z-]+[0-9]+$')).join(', ')", "self.distinct()",
	} {
		if _, err := evaluate(t, source, items); err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestALargeQuantityIsRefusedBeforeItIsParsed(t *testing.T) {
	for _, source := range []string{"quantity(self).isGreaterThan(quantity('1Gi'))", "isQuantity(self)", "quantity('1').add(quantity(self + '')) == quantity('2')"} {
		for _, text := range []string{"1e99999999", "1e-99999999", "1.5E+1000", strings.Repeat("9", 1_000_000)} {
			var err error
			testwork.Bounded(t, func() { _, err = evaluate(t, source, text) })
			if !strings.Contains(fmt.Sprint(err), "a quantity may have at most") {
				t.Errorf("%s with %.20s gives %v", source, text, err)
			}
		}
	}
	for text, want := range map[string]string{"1e999": "true", "2Ei": "true", "1E": "true", "100m": "true", "medium": "false", "1e9x999": "false"} {
		if got, err := evaluate(t, "isQuantity(self)", text); got != want {
			t.Errorf("%s gives %s and %v", text, got, err)
		}
	}
}

func TestANumberMayBeWholeOrNot(t *testing.T) {
	for source, want := range map[string][2]string{
		"int(self * 1024.0)":            {"8192", "1536"},
		"int(self * 1024)":              {"8192", "1536"},
		"string(1024.0 * self - self)":  {`"8184"`, `"1534.5"`},
		"self / 16.0":                   {"0.5", "0.09375"},
		"12.0 / self":                   {"1.5", "8"},
		"int(self) / 2":                 {"4", "0"},
		"[self, 0.5].sum()":             {"8.5", "2"},
		"[self, 2.5].sort()":            {"[2.5,8]", "[1.5,2.5]"},
		"'%.1f'.format([self])":         {`"8.0"`, `"1.5"`},
		"'%d%% %.1f'.format([2, self])": {`"2% 8.0"`, `"2% 1.5"`},
		"[self, 2.5].sortBy(x, x)":      {"[2.5,8]", "[1.5,2.5]"},
		"self > 2.0 && self == 8.0":     {"true", "false"},
	} {
		for i, self := range []any{int64(8), 1.5} {
			if got, err := evaluate(t, source, self); got != want[i] {
				t.Errorf("%s with %v gives %s and %v, want %s", source, self, got, err, want[i])
			}
		}
	}
	if got, err := evaluate(t, "self * self", int64(1<<40)); !strings.Contains(fmt.Sprint(err), "overflow") {
		t.Errorf("an overflow gives %s and %v", got, err)
	}
}

func TestADivisionThatWouldDependOnANumberBeingWholeIsRefused(t *testing.T) {
	for source, refused := range map[string]bool{
		"self / 2": true, "self * 1024 / 3": true, "100 / self": true, "vars.count / self": true,
		"(self > 1.0 ? self : 1.0) / 2": true, "(self > 1 ? self : 1) / 2": true, "vars.?o['mem-gib'].orValue(1.0) / vars.count": true, "vars.o['mem-gib'] / 2": true,
		"(self > 1.0 ? 4 : 8) / 2": false, "vars.o['a-count'] / 2": false, "vars.o['mem-gib'] / 2.0": false, "self * 2.0 / self": false,
		"self / 2.0": false, "double(self) / 2.0": false, "int(self * 1024.0) / 3": false, "vars.count / 2": false,
	} {
		compiled, err := expression.Compile(source)
		if err == nil {
			_, err = compiled.Check(clusterv1.JSONSchemaProps{Type: "number"}, map[string]clusterv1.JSONSchemaProps{
				"count": {Type: "integer"},
				"o":     {Type: "object", Properties: map[string]clusterv1.JSONSchemaProps{"mem-gib": {Type: "number"}, "a-count": {Type: "integer"}}},
			})
		}
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "would drop the remainder") {
			t.Errorf("%s gives %v", source, err)
		}
	}
}

func TestAnExpressionStopsWhenItsCallerLeaves(t *testing.T) {
	compiled, err := expression.Compile("lists.range(10000).map(a, lists.range(10000).map(b, a))")
	if err != nil {
		t.Fatal(err)
	}
	ctx, leave := context.WithCancel(t.Context())
	leave()
	// To run up to the cost limit takes millions of allocations.
	allocations := testing.AllocsPerRun(1, func() { _, err = compiled.Evaluate(ctx, expression.Input{}) })
	if !errors.Is(err, context.Canceled) || allocations > 50_000 {
		t.Errorf("got %v after %v allocations", err, allocations)
	}
}

func FuzzExpression(f *testing.F) {
	for _, source := range []string{
		"quantity(self.a).add(quantity(self.b)).isInteger()", "self.a.matches(self.b)", "self.b.findAll(self.a)", "self.a.format([1.5, self])",
		"[self.a].map(s, s + s).join(self.b).split('').sort()", "semver(self.a, true).major()", "string(timestamp(0) + duration(self.a))",
		"self.transformMapEntry(k, v, {v: k}).map(k, url(k).getQuery())", "{quantity('1'): 1, quantity('1'): 2}.transformList(k, v, v)",
	} {
		f.Add(source, "1e99999999", "(a{1000})", uint16(400))
		f.Add(source, "%.999999999f", "1", uint16(1))
	}
	f.Fuzz(func(t *testing.T, source, a, b string, repeats uint16) {
		compiled, err := expression.Compile(source[:min(len(source), 4096)])
		if err != nil {
			return
		}
		in := expression.Input{Self: map[string]any{"a": a, "b": strings.Repeat(b[:min(len(b), 20)], int(repeats))}}
		var results [2]string
		for i := range results {
			testwork.Bounded(t, func() { results[i] = fmt.Sprint(compiled.Evaluate(t.Context(), in)) })
		}
		if results[0] != results[1] {
			t.Errorf("it gives %.200s, and then %.200s", results[0], results[1])
		}
	})
}

// Checking these types would take years.
func TestExpressionWithLargeTypesIsNotCompiled(t *testing.T) {
	if _, err := expression.Compile("[1]" + strings.Repeat(".map(x, {x: x})", 40)); err == nil || !strings.Contains(err.Error(), "too many lists and maps") {
		t.Errorf("got %v", err)
	}
}
