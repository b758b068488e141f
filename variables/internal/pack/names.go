package pack

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

// checkOwnName refuses an expression or a patch that spells out the generated name of a template which it changes, so
// that the pack is not Ready. The engine finds every other way to read one when it patches a Cluster.
func checkOwnName(reads expression.Reads, kind schema.GroupVersionKind, classes []string, matches func(engine.Target) bool) error {
	// Without a class, only the kind tells a machine's template from that of its bootstrap.
	isMachine := strings.HasSuffix(kind.Kind, "MachineTemplate")
	if !isMachine && !strings.HasSuffix(kind.Kind, "ConfigTemplate") {
		return nil
	}
	controlPlane := engine.Target{GroupVersionKind: kind, Machine: isMachine, Role: engine.RoleControlPlane}
	workers := engine.Target{GroupVersionKind: kind, Machine: isMachine, Role: engine.RoleMachineDeployment}
	if len(classes) > 0 {
		workers.WorkerClass = classes[0]
	}
	for _, t := range []engine.Target{controlPlane, workers} {
		name := strings.Split(string(t.GeneratedName()), ".")
		if matches(t) && slices.ContainsFunc(reads.Builtins, func(path []string) bool { return slices.Equal(path, name) }) {
			return fmt.Errorf("reads builtin.%s, and changes the template with that name. %s", t.GeneratedName(), engine.RollsWithoutEnd)
		}
	}
	return nil
}
