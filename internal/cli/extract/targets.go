package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/workerclass"
)

// targetsFor returns unnamed targets that together select just the chosen ones of a class's templates.
func (s *source) targetsFor(chosen []*template) ([]v1alpha1.Target, error) {
	var targets []v1alpha1.Target
	for i, first := range chosen {
		isOtherKind := func(t *template) bool { return t.apiVersion != first.apiVersion || t.kind != first.kind }
		if slices.ContainsFunc(chosen[:i], func(t *template) bool { return !isOtherKind(t) }) {
			continue
		}
		ofKind := slices.DeleteFunc(slices.Clone(s.templates), isOtherKind)
		leftOut := slices.DeleteFunc(slices.Clone(ofKind), func(t *template) bool { return slices.Contains(chosen, t) })
		target := v1alpha1.Target{APIVersion: first.apiVersion, Kind: first.kind}
		if len(leftOut) == 0 {
			targets = append(targets, target)
			continue
		}
		workers := target
		for _, t := range slices.DeleteFunc(ofKind, func(t *template) bool { return slices.Contains(leftOut, t) }) {
			switch {
			case !t.isWorker():
				target.Role = v1alpha1.RoleControlPlane
				targets = append(targets, target)
			case slices.ContainsFunc(leftOut, func(other *template) bool { return other.workerClass == t.workerClass }):
				return nil, fmt.Errorf("applies to only one of the two worker classes named %s, which a target cannot tell apart", t.workerClass)
			case !slices.Contains(workers.Classes, t.workerClass):
				workers.Classes = append(workers.Classes, t.workerClass)
			}
		}
		if len(workers.Classes) > 0 && !slices.ContainsFunc(leftOut, (*template).isWorker) {
			workers.Role = v1alpha1.RoleWorkers
			workers.Classes = nil
		}
		if len(workers.Classes) > 0 || workers.Role != "" {
			workers.Classes = s.asSelected(workers.Classes)
			targets = append(targets, workers)
		}
	}
	return targets, nil
}

// asSelected returns the names in a selector of the class's that means just these worker classes, if there is one. Its
// wildcards then still match the worker classes that are added later.
func (s *source) asSelected(classes []string) []string {
	for _, o := range s.operations {
		match := o.patch.Definitions[o.definitionIndex].Selector.MatchResources
		names := slices.Concat(ptr.Deref(match.MachineDeploymentClass, clusterv1.PatchSelectorMatchMachineDeploymentClass{}).Names,
			ptr.Deref(match.MachinePoolClass, clusterv1.PatchSelectorMatchMachinePoolClass{}).Names)
		differs := func(t *template) bool {
			return t.isWorker() && workerclass.Matches(names, t.workerClass) != slices.Contains(classes, t.workerClass)
		}
		if len(classes) > 0 && !slices.ContainsFunc(s.templates, differs) {
			return slices.Compact(names)
		}
	}
	return classes
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// nameFor names a target after what it selects.
func nameFor(target v1alpha1.Target, all []*template) string {
	t := all[slices.IndexFunc(all, func(t *template) bool { return t.apiVersion == target.APIVersion && t.kind == target.Kind })]
	var name string
	for _, word := range word.FindAllString(strings.Join(target.Classes, " and "), -1) {
		if name != "" {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		name += word
	}
	switch name = name[:min(len(name), 40)]; {
	case t.part == infrastructure:
		return "cluster"
	case t.part == controlPlane && !t.machines:
		return "controlPlane"
	case name != "" && t.machines:
		return name + "Machines"
	case name != "":
		return name + "Bootstrap"
	case !t.machines:
		return "bootstrap"
	case t.part == machinePool:
		return "machinePools"
	case target.Role == v1alpha1.RoleControlPlane:
		return "controlPlaneMachines"
	case target.Role == v1alpha1.RoleWorkers:
		return "workers"
	}
	return "machines"
}
