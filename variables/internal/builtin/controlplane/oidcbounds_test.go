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

// Compiling the first would take years.
func TestCostlyExpressionsAreNeverCompiled(t *testing.T) {
	withUserRules("[1]"+strings.Repeat(".map(x, {x: x})", 40)+".size() > 0").
		Refused(t, "oidc.issuers[0].userValidationRules[0].expression: builds too many lists and maps")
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
