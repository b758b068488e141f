package controlplane_test

import (
	"fmt"
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func withUserRules(expressions ...string) hook.Cluster {
	var rules []string
	for _, expression := range expressions {
		rules = append(rules, fmt.Sprintf("{expression: %q}", expression))
	}
	return hook.Cluster{Values: hook.Values{
		"oidc": "{issuers: [{url: 'https://a', audiences: [a], username: {claim: sub, prefix: 'a:'}, userValidationRules: [" + strings.Join(rules, ", ") + "]}]}",
	}}
}

// Compiling any of these takes from minutes to years.
func TestExpressionsWithHugeTypesAreNeverCompiled(t *testing.T) {
	for step, times := range map[string]int{
		".map(x, {x: x})":                                                          40,
		".map(x, [{}].map(m, m[x] == x ? m : m))":                                  25,
		".map(x, [[][0]].map(m, m[x] == x ? m : m))":                               23,
		".transformList(i, x, [x].transformMapEntry(j, y, {y: y}))":                17,
		".map(x, " + strings.Repeat("[", 25) + "x" + strings.Repeat("]", 25) + ")": 16,
	} {
		withUserRules("[1]"+strings.Repeat(step, times)+".size() > 0").Refused(t, "oidc.issuers[0].userValidationRules[0].expression: builds too many lists and maps")
	}
	var long []string
	for i := range 16 {
		long = append(long, fmt.Sprintf("'%d'.matches('%s')", i, strings.Repeat("(a|bc){1000}", 80)))
	}
	withUserRules(long...).Refused(t, "oidc.issuers: has more text in its expressions")
}

func TestLongOrdinaryExpressionsAreCompiled(t *testing.T) {
	withUserRules(
		strings.Repeat("user.extra[?'a'].orValue([]).map(r, 'b:' + r).filter(r, r in ['c', 'd']).size() > 0 && ", 11)+"true",
		"user.groups.map(g, {g: {'a': [g]}}).all(m, m != {}) && user.groups != []",
	).Patch(t)
}
