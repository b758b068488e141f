package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment/mdutil"
)

// compareMachineDeployment decides whether machines are replaced. rotates says that one of its templates is.
func (c *comparison) compareMachineDeployment(target *Target, object objectChange, rotates bool, sets []*clusterv1.MachineSet) {
	if rotates {
		target.raise(Rollout)
	}
	before, after, changed := typedChange[*clusterv1.MachineDeployment](object)
	if !changed {
		return
	}
	was, is := before.Spec.Rollout.After, after.Spec.Rollout.After
	sameTemplate, _ := mdutil.MachineTemplateUpToDate(&before.Spec.Template, &after.Spec.Template)
	switch {
	case rotates || sameTemplate && is.Equal(&was):
	case len(sets) > 0:
		c.checkLiveMachineSets(target, before, after, sets)
	case !sameTemplate || isNewDeadline(was, is, c.Now):
		target.raise(Rollout)
	}
	if target.Verdict == Rollout && isNewDeadline(was, is, c.Now) {
		target.addReason(Rollout, rolloutAfterReason, is.UTC().Format(timeFormat))
	}
}

// checkLiveMachineSets runs the MachineDeployment's own choice of the MachineSet that is to have all its machines.
func (c *comparison) checkLiveMachineSets(target *Target, before, after *clusterv1.MachineDeployment, sets []*clusterv1.MachineSet) {
	current, _, _, _ := mdutil.FindNewAndOldMachineSets(before, slices.Clone(sets), metav1.NewTime(c.Now))
	next, others, _, _ := mdutil.FindNewAndOldMachineSets(after, slices.Clone(sets), timeOfCheck(before.Spec.Rollout.After, after.Spec.Rollout.After, c.Now))
	switch {
	case next == nil:
		target.raise(Rollout)
	case next != current:
		target.addReason(InPlace, "MachineSet %s is up to date again, and keeps its machines", next.Name)
		if replaced := int(mdutil.TotalMachineSetsReplicaSum(others)); replaced > 0 {
			target.raise(Rollout)
			target.Machines = min(target.Machines, replaced)
		}
	}
}
