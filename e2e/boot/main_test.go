//go:build boot

// Package boot starts real machines under qemu, on the unedited user data of the real bootstrap provider, and checks each
// variable's effect in the running guest. It is slow and needs the guests' disks, so only `make test-boot` runs it.
package boot

import (
	"os"
	"regexp"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/guest"
	"capivara.dev/capivara/internal/testutil/programs"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

const version = "v" + programs.KubernetesVersion

func TestMain(m *testing.M) { os.Exit(fixture.Main(m)) }

// settings are those of a class that offers every variable.
func settings() map[string]string {
	return map[string]string{"variables": testhook.AllVariables()}
}

func secret(name string, data map[string]string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: data}
}

// wantEveryVariable keeps a new variable from going without a test on a guest.
func wantEveryVariable(t *testing.T, scope variables.Scope, values fixture.Variables) {
	t.Helper()
	for _, variable := range variables.Catalogue() {
		if variable.Scope == scope && values[variable.Name] == "" {
			t.Errorf("the guest has no value for %s; add one, and check its effect", variable.Name)
		}
	}
}

// outputs maps shell commands to regular expressions that match all that they print.
type outputs map[string]string

func (o outputs) check(t *testing.T, g *guest.Guest) {
	t.Helper()
	for command, want := range o {
		if got, err := g.Run(command); err != nil {
			t.Errorf("%v\n%s", err, got)
		} else if !regexp.MustCompile(`(?s)^(` + want + `)$`).MatchString(got) {
			t.Errorf("%s printed %q, want %q", command, got, want)
		}
	}
}

// logindDelay prints how many microseconds logind lets the kubelet delay a shutdown.
const logindDelay = "busctl get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager InhibitDelayMaxUSec"
