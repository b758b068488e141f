//go:build boot

package boot

import (
	"fmt"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/guest"
)

func TestBootStopsWhenAUserCannotBeMade(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Settings: settings()})
	// Debian has a group of the first name.
	cluster := ns.CreateCluster(fixture.Cluster{Version: version, Variables: fixture.Variables{"users": "[{name: operator}, {name: last}]"}})
	ns.Provision(cluster)

	g := guest.Start(t, guest.Spec{Image: guest.Containerd2, UserData: ns.UserData(cluster)})
	const failure = "capivara: the user operator was not created"
	if err := g.Failure(); !strings.Contains(fmt.Sprint(err), failure) {
		t.Errorf("the boot ended with %v, want %s", err, failure)
	}
	outputs{"test -e /etc/kubernetes/admin.conf || echo kubeadm has not run": "kubeadm has not run"}.check(t, g)
}
