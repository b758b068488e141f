package node_test

import (
	"slices"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestNTPServersStayText(t *testing.T) {
	// YAML would read the last four as a number, a boolean, a number in base 60 and a mapping.
	want := []string{"class.example.com", "0.pool.example.com", "10.0.0.1", "1.5", "no", "1:2:3:4:5:6:7:8", "fd00::"}
	cluster := hook.Cluster{Class: "{ntp: {servers: [class.example.com]}}", Values: hook.Values{"ntp": `{"servers": ` + hook.JSON(want[1:]) + `}`}}
	eachFormat(t, cluster, func(t *testing.T, cluster hook.Cluster) {
		if got := worker(t, cluster).Read(t).NTPServers; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestNTPRefusesWhatIsNotAHost(t *testing.T) {
	hook.Refusals(t, "ntp", map[string]string{
		"{servers: ['ntp://a']}": "servers[0]: must be a host name",
		"{servers: ['']}":        "servers[0]: must be a host name",
		"{servers: a}":           "servers: must be of type array",
	})
}
