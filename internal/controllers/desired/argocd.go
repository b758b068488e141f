package desired

import (
	"cmp"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables"
	"capivara.dev/capivara/variables/cluster"
)

// Registration is what a Cluster's variable decides of its Secret in Argo CD.
type Registration struct {
	Project string
	Metadata
}

// ArgoCD returns how c wants to be registered with Argo CD, or nil if it does not. current is nil unless it is registered.
//
// While the value is not valid, a registration gets what is enforced, and loses only what the class forbids. To remove
// more could make an ApplicationSet delete the cluster's applications.
func ArgoCD(values variables.ClusterValues, c *clusterv1.Cluster, current *Registration) *Registration {
	registrationOf := func(a *cluster.ArgoCD) Registration {
		if a == nil {
			return Registration{}
		}
		from := copyable(values, c, a.FromCluster)
		return Registration{a.Project, Metadata{Labels: a.SecretLabels(from.Labels), Annotations: a.SecretAnnotations(from.Annotations)}}
	}
	argoCD := values.ArgoCD
	if !wantsArgoCD(values, current != nil) {
		return nil
	}
	if argoCD.Err == nil {
		return new(registrationOf(argoCD.Value))
	}

	kept := ptr.Deref(current, registrationOf(argoCD.Repaired))
	// If the class's own value is not valid either, nothing tells which parts come from the class.
	if argoCD.ClassErr == nil {
		class := registrationOf(argoCD.Class)
		kept.Metadata = kept.allowed(values, class.Metadata)
		if kept.Project != "" && !values.AllowsArgoCDProject(kept.Project) {
			kept.Project = class.Project
		}
	}
	enforced := registrationOf(argoCD.Enforced)
	return &Registration{Project: cmp.Or(enforced.Project, kept.Project), Metadata: kept.with(enforced.Metadata)}
}

// wantsArgoCD reports whether a Cluster is to be registered. A value that is not valid changes that only by what is enforced.
func wantsArgoCD(values variables.ClusterValues, isRegistered bool) bool {
	switch argoCD := values.ArgoCD; {
	case argoCD.Err == nil:
		return argoCD.Value.IsEnabled()
	case argoCD.Enforced == nil:
		return isRegistered
	default:
		return ptr.Deref(argoCD.Enforced.Enabled, isRegistered || argoCD.Repaired.IsEnabled())
	}
}
