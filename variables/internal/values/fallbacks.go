package values

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/internal/jsonvalue"
)

// Cluster API admits a Cluster unchecked while its class is not ready. The controllers must go on with such a Cluster,
// and this file has what they can use in place of a value that is not valid.

// Enforced returns the part of a variable's value that no Cluster can change, or nil: what the enforced entries give,
// or all of it if the variable is locked. It leaves out a layer that is not valid, so the result may be incomplete.
func (r *Resolver) Enforced(offer Offer) any {
	return offer.Merge.mergeLayers(slices.DeleteFunc(slices.Clone(r.resolve(offer.Name, Place{}).layers), func(l layer) bool {
		return len(l.Problems) > 0 || !l.isEnforced() && !offer.Locked
	}))
}

// WithoutInvalid returns a resolver for the Cluster without its invalid values. A variable may be computed from one of those.
func (r *Resolver) WithoutInvalid() *Resolver {
	invalid := map[string]bool{}
	for _, offer := range r.class.Offers {
		v := r.Value(offer.Name, Place{})
		invalid[offer.NameOnCluster] = v != nil && len(v.Problems) > 0
	}
	cluster := r.cluster
	cluster.Variables = slices.DeleteFunc(slices.Clone(cluster.Variables), func(v runtimehooksv1.Variable) bool { return invalid[v.Name] })
	return r.class.NewResolver(r.ctx, cluster)
}

// Repaired is like [Resolver.WithoutInvalid], but keeps those fields of one invalid value that are not at fault.
func (r *Resolver) Repaired(offer Offer) *Resolver {
	valid := r.WithoutInvalid()
	own := r.own[offer.Name]
	if own.kind != FromCluster {
		return valid
	}
	problems := r.Value(offer.Name, Place{}).Problems
	var kept any
	for _, f := range offer.Merge.Split(own.Plain) {
		if !slices.ContainsFunc(problems, func(p Problem) bool { return p.Variable == offer.Name && f.IsAt(p.Field) }) {
			kept = f.AddTo(kept, f.Value)
		}
	}
	if kept == nil {
		return valid
	}
	cluster := valid.cluster
	cluster.Variables = append(cluster.Variables, runtimehooksv1.Variable{Name: offer.NameOnCluster, Value: apiextensionsv1.JSON{Raw: jsonvalue.Encode(kept)}})
	return r.class.NewResolver(r.ctx, cluster)
}
