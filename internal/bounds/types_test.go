package bounds_test

import (
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"

	"capivara.dev/capivara/internal/bounds"
)

func TestOnlyTypesThatGrowAreLarge(t *testing.T) {
	env, err := cel.NewEnv(cel.OptionalTypes(), ext.TwoVarComprehensions())
	if err != nil {
		t.Fatal(err)
	}
	nested := strings.Repeat("[", 25) + "x" + strings.Repeat("]", 25)
	for step, want := range map[string]bool{
		".map(x, {x: x})":                                       true,
		".map(x, " + nested + ")":                               true,
		".map(x, [{}].map(m, m[x] == x ? m : m))":               true,
		".map(x, [[][0]].map(m, m[x] == x ? m : m))":            true,
		".map(x, [1].map(y, {}).map(m, m[x] == x ? m : m))":     true,
		".map(x, optional.of({}).optMap(m, m[x] == x ? m : m))": true,
		".map(x, [x].transformMapEntry(i, y, {y: y}))":          true,

		".map(x, x)":                     false,
		".filter(x, x != [] && x != {})": false,
		".map(x, {'name': x.name, 'tags': x.?tags.orValue([]).map(t, 'a' + t)}).map(x, x.name)": false,
		" + (has(a.b) ? a.b : []).map(x, {x.name: [x.value]})":                                  false,
		" + a.transformMap(k, v, {'a': v, 'b': []}).map(k, k)":                                  false,
	} {
		parsed, issues := env.Parse("[1]" + strings.Repeat(step, 20))
		if issues.Err() != nil {
			t.Fatal(issues.Err())
		}
		if got := bounds.HasLargeTypes(parsed.NativeRep()); got != want {
			t.Errorf("%s gave %t", step, got)
		}
	}
}
