package engine

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/variables/internal/values"
)

// GeneratedName is the path below builtin to the name of a template that Cluster API replaces whenever its content
// changes. If the content depends on that name, each new template calls for the next, and machines roll without end.
// A MachinePool's objects are changed in place, so their names are not among these.
type GeneratedName string

// The generated names.
const (
	ControlPlaneMachineName GeneratedName = "controlPlane.machineTemplate.infrastructureRef.name"
	WorkerMachineName       GeneratedName = "machineDeployment.infrastructureRef.name"
	WorkerBootstrapName     GeneratedName = "machineDeployment.bootstrap.configRef.name"
)

// RollsWithoutEnd ends a message about a generated name.
const RollsWithoutEnd = "Each new template has a new name, so machines would roll without end; read the Cluster's name or the pool's topologyName instead"

// GeneratedName returns that of the templates of a target, or "".
func (t Target) GeneratedName() GeneratedName {
	switch {
	case t.Role == RoleControlPlane && t.Machine:
		return ControlPlaneMachineName
	case t.Role == RoleMachineDeployment && t.Machine:
		return WorkerMachineName
	case t.Role == RoleMachineDeployment:
		return WorkerBootstrapName
	}
	return ""
}

// isWithin reports whether one of some paths below builtin leads to the name, or to something that holds it.
func (n GeneratedName) isWithin(paths [][]string) bool {
	return slices.ContainsFunc(paths, func(path []string) bool {
		return len(path) == 0 || strings.HasPrefix(string(n)+".", strings.Join(path, ".")+".")
	})
}

// checkGeneratedNames reports each template whose patch depends on its own name, directly or through the other template
// of its pool. What an expression does with a part of builtin cannot be told from its text. So the patches are made
// again with another name, and are compared. One that passes is that of a fixed name, whatever the real one is.
func (r *run) checkGeneratedNames() {
	type dependency struct {
		place    string
		template GeneratedName
		reads    GeneratedName
	}
	readers := map[dependency][]string{}
	for _, name := range []GeneratedName{ControlPlaneMachineName, WorkerMachineName, WorkerBootstrapName} {
		if r.hasFixedName || !r.mayRead(name) {
			continue
		}
		other, err := Run(r.ctx, r.settings, r.mutators, r.withFixedName(name), nil)
		if err != nil {
			r.err = err
			return
		}
		for i, it := range r.items {
			if !bytes.Equal(r.result.Patches[i], other.Patches[i]) {
				readers[dependency{it.place(), it.selection.GeneratedName(), name}] = it.selection.readersOf(name, r.settings.PackValues)
			}
		}
	}
	for d, names := range readers {
		who := strings.Join(names, " or ")
		if d.template == d.reads {
			r.problems.AddMessage(d.place, fmt.Sprintf("%s reads builtin.%s, and changes the template with that name. %s", who, d.reads, RollsWithoutEnd))
		} else if _, isMutual := readers[dependency{d.place, d.reads, d.template}]; isMutual {
			r.problems.AddMessage(d.place, fmt.Sprintf("%s reads builtin.%s, and changes a template whose name that one depends on. %s", who, d.reads, RollsWithoutEnd))
		}
	}
}

func (r *run) mayRead(name GeneratedName) bool {
	return name.isWithin(r.resolver.Builtins) ||
		slices.ContainsFunc(r.selections, func(s *Selection) bool { return s.GeneratedName() != "" && name.isWithin(s.Builtins) })
}

// readersOf returns the variables, patches and entries of packs through which a name may reach the selection's templates.
func (s *Selection) readersOf(name GeneratedName, packValues values.PackValues) []string {
	var readers []string
	for _, m := range s.mutators {
		if name.isWithin(m.Reads.Builtins) {
			readers = append(readers, m.Name)
		}
	}
	for _, variable := range s.Variables {
		for _, input := range append(packValues.Inputs(variable), variable) {
			for _, v := range packValues[input] {
				if name.isWithin(v.Reads.Builtins) {
					readers = append(readers, v.String())
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(readers)))
}

// withFixedName returns the topology with a fixed text in place of the random end of one generated name.
func (r *run) withFixedName(name GeneratedName) Topology {
	// Kubernetes puts no vowel into a generated name.
	const suffix = "fixed"
	topology := r.Topology
	topology.Explain = false
	topology.WarnOfOverrides = false
	topology.hasFixedName = true
	topology.Templates = slices.Clone(r.Templates)
	for i, t := range topology.Templates {
		builtins := builtinsIn(t.Overrides)
		found := gjson.GetBytes(builtins, string(name))
		if found.Type != gjson.String {
			continue
		}
		start := max(strings.LastIndex(found.Raw, "-"), 0) + 1
		changed := slices.Concat(builtins[:found.Index+start], []byte(suffix+`"`), builtins[found.Index+len(found.Raw):])
		overrides := slices.Clone(t.Overrides)
		overrides[slices.IndexFunc(overrides, func(v runtimehooksv1.Variable) bool { return v.Name == runtimehooksv1.BuiltinsName })].Value.Raw = changed
		topology.Templates[i].Overrides = overrides
	}
	return topology
}
