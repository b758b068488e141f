package expression_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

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
	result, err := compiled.Evaluate(expression.Input{Self: self, Version: "v1.34.2"})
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

func TestCostLimitStopsAnExpressionBeforeItTakesMuchMemory(t *testing.T) {
	for _, source := range []string{
		"lists.range(10000).map(a, lists.range(10000).map(b, a))",
		"[self]" + strings.Repeat(".map(s, s + s)", 40),
		"[[self]]" + strings.Repeat(".map(l, l + l)", 40),
		"[self]" + strings.Repeat(".map(l, [l, l])", 40),
		"[self]" + strings.Repeat(".map(m, {'a': m, 'b': m})", 40),
		"[self]" + strings.Repeat(".map(m, lists.range(9).transformMap(i, n, m))", 20),
		"self.replace('a', self)", "self.split('').join(self)", "self.matches(self + 'b')", "self.indexOf(self + 'b')",
		"self.split('').distinct()",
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
