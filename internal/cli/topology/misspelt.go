package topology

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/suggest"
)

// warnOfMisspeltSelectors looks for a worker class or a kind in a pack that the class almost has. One that it simply
// lacks is no mistake, since a pack may serve several classes.
func (c *Class) warnOfMisspeltSelectors(f *fleet.Fleet) {
	var workerClasses, templateKinds []string
	for _, pool := range c.Spec.Workers.MachineDeployments {
		workerClasses = append(workerClasses, pool.Class)
	}
	for _, pool := range c.Spec.Workers.MachinePools {
		workerClasses = append(workerClasses, pool.Class)
	}
	for _, ref := range fleet.References(c.ClusterClass) {
		templateKinds = append(templateKinds, ref.Kind)
	}
	for _, pack := range f.PacksOf(c.ClusterClass) {
		check := func(place, what string, valid []string, names ...string) {
			for _, name := range names {
				nearest := suggest.Nearest(name, valid)
				if !strings.Contains(name, "*") && !slices.Contains(valid, name) && nearest != "" && levenshtein.ComputeDistance(name, nearest) <= 2 {
					c.warnf("%s: %s selects the %s %q, which the class does not have; did you mean %q?", pack.Label, place, what, name, nearest)
				}
			}
		}
		for _, target := range pack.Spec.Targets {
			check("target "+target.Name, "worker class", workerClasses, target.Classes...)
		}
		for _, patch := range pack.Spec.Patches {
			for _, definition := range patch.Definitions {
				match := definition.Selector.MatchResources
				check("patch "+patch.Name, "kind", templateKinds, definition.Selector.Kind)
				check("patch "+patch.Name, "worker class", workerClasses, slices.Concat(
					ptr.Deref(match.MachineDeploymentClass, clusterv1.PatchSelectorMatchMachineDeploymentClass{}).Names,
					ptr.Deref(match.MachinePoolClass, clusterv1.PatchSelectorMatchMachinePoolClass{}).Names)...)
			}
		}
	}
}
