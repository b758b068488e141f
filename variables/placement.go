package variables

import (
	"slices"

	"capivara.dev/capivara/variables/cluster"
	"capivara.dev/capivara/variables/internal/kubeadm"
)

// place reports each value that is set where it cannot take effect, or that the class's limits forbid. A value from the
// settings is skipped instead where no template takes it, since it may be meant for other classes; place says which.
func (p *patcher) place(targets []target, hasMachines bool) (skipped []string) {
	for _, key := range p.settings.notOffered {
		skipped = append(skipped, key+" is skipped: the class does not offer that variable")
	}
	for _, t := range targets {
		for _, v := range t.overrides {
			p.report.add(t.place(), slices.Concat(misplacedOverride(t, v), p.checkLimits(v)))
		}
	}

	hasControlPlane := slices.ContainsFunc(targets, func(t target) bool { return t.parsed.Kind == kubeadm.KubeadmControlPlane })
	for e, v := range p.clusterValues {
		var problems []kubeadm.Problem
		if need := unmetNeed(v, targets, hasMachines); need != "" {
			problems = v.problem("needs " + need + ", and this Cluster has none")
			delete(p.clusterValues, e)
		} else if p.report.add("", p.checkLimits(v)); !hasControlPlane {
			problems = controlPlaneFields(v, "needs a KubeadmControlPlaneTemplate, and this Cluster has none")
		}
		for _, problem := range problems {
			if v.fromSettings {
				skipped = append(skipped, problem.String()+" is skipped: it "+problem.Detail)
			} else {
				problem.Detail += "; remove it from the Cluster"
				p.report.add("", []kubeadm.Problem{problem})
			}
		}
	}
	p.checkDeliveryTargets()
	slices.Sort(skipped)
	return skipped
}

func (p *patcher) checkLimits(v *checkedValue) []kubeadm.Problem {
	return v.problems(append(p.settings.limits.checkSecrets(v), p.settings.limits.checkKubeconfigKeys(v)...))
}

// unmetNeed names the kind of template that a Cluster's value needs and lacks.
func unmetNeed(v *checkedValue, targets []target, hasMachines bool) string {
	switch {
	case v.empty || slices.ContainsFunc(targets, func(t target) bool { return t.takes(v) }):
		return ""
	case openStackCredentials(v) != nil:
		return "an OpenStackClusterTemplate for its credentials"
	case v.scope == ScopeControlPlane:
		return "a KubeadmControlPlaneTemplate"
	// With no machines, none goes without the value. To refuse it would stop the last pool from being deleted.
	case v.scope == ScopeNode && hasMachines:
		return "a KubeadmControlPlaneTemplate, or a KubeadmConfigTemplate outside skipWorkerClasses"
	}
	return ""
}

func misplacedOverride(t target, v *checkedValue) []kubeadm.Problem {
	switch {
	case v.scope == ScopeCluster:
		return v.problem("has one value for the whole Cluster; move the override to spec.topology.variables")
	case v.scope == ScopeControlPlane && t.Role != RoleControlPlane:
		return v.problem("applies to the control plane only; move the override to spec.topology.variables")
	case v.empty:
		return nil
	case t.skipped:
		return v.problem("cannot reach a pool whose class is in skipWorkerClasses; remove the override")
	case !t.takes(v):
		return v.problem("needs a kubeadm template, and the class has another kind here; remove the override")
	case t.isPool():
		return controlPlaneFields(v, "applies to the control plane only; remove it from the override")
	}
	return nil
}

// controlPlaneFields makes a problem of each field of a node variable that only a control plane can take.
func controlPlaneFields(v *checkedValue, detail string) []kubeadm.Problem {
	typed, ok := v.typed.(partlyControlPlane)
	if !ok {
		return nil
	}
	var problems []kubeadm.Problem
	for _, name := range typed.ControlPlaneFields() {
		problems = append(problems, kubeadm.Problem{Origin: v.origin.At(name), Detail: detail})
	}
	return problems
}

func (p *patcher) checkDeliveryTargets() {
	var openStack *cluster.OpenStack
	for _, v := range p.clusterValues {
		if typed, ok := v.typed.(*cluster.OpenStack); ok {
			openStack = typed
		}
	}
	for _, v := range p.clusterValues {
		if secrets, ok := v.typed.(*cluster.WorkloadSecrets); ok {
			p.report.add("", v.problems(cluster.ValidateTargets(openStack, *secrets)))
		}
	}
}
