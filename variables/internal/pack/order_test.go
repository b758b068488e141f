package pack_test

import (
	"fmt"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestEnforcedItemsKeepTheirOrder(t *testing.T) {
	for _, tc := range []struct{ name, weak, enforced, second, own, want string }{
		{"reversed by the Cluster", "[w]", "[a, b]", "[z]", "[b, c, a]", "[w, a, b, z, c]"},
		{"reversed by an earlier entry", "[b, w, a]", "[a, b]", "[z]", "[c]", "[w, a, b, z, c]"},
		{"reversed by a later enforced entry", "[w]", "[a, b]", "[b, z, a]", "[c]", "[w, a, b, z, c]"},
		{"an item that the entry repeats", "[w]", "[a, b, a]", "[z]", "[a]", "[w, a, b, a, z]"},
		{"an item that the Cluster repeats", "[w]", "[a]", "[z]", "[a, c, a]", "[w, a, z, c, a]"},
		{"opting out", "[b, b, w]", "[a, b]", "[z]", "[]", "[a, b, z]"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			for variable, format := range map[string]string{"nodeSetup": "{preKubeadmCommands: %s}", "tags": "%s"} {
				entry := func(name string, enforce bool, list string) string {
					return fmt.Sprintf("\n- {name: %s, enforce: %t, set: {%s: "+format+"}}", name, enforce, variable, list)
				}
				c := withValues(entry("weak", false, tc.weak)+entry("base", true, tc.enforced)+entry("second", true, tc.second), nil)
				c.Values = hook.Values{variable: fmt.Sprintf(format, tc.own)}
				expectValue(t, c, variable, fmt.Sprintf(format, tc.want))
			}
		})
	}
}

func TestEnforcingOrRepeatingAnItemDoesNotMoveIt(t *testing.T) {
	for _, first := range []bool{false, true} {
		for _, second := range []bool{false, true} {
			for _, own := range []string{"[{name: ana}]", "[{name: ops}, {name: ana}]", "[{name: ana}, {name: audit}, {name: ops}]"} {
				c := withValues(fmt.Sprintf("[{name: a, enforce: %t, set: {users: [{name: ops}]}}, {name: b, enforce: %t, set: {users: [{name: audit}]}}]", first, second), nil)
				c.Values = hook.Values{"users": own}
				expectValue(t, c, "users", "[{name: ops}, {name: audit}, {name: ana}]")
			}
		}
	}
}
