package live

import (
	"context"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/fleet"
)

// readRollouts reads the RolloutPolicies that the classes name before or after the changes, and the SettingsRevisions
// that the Clusters have.
func (r *fleetReader) readRollouts(ctx context.Context, changes *fleet.Fleet) {
	policy := v1alpha1.GroupVersion.WithKind(v1alpha1.RolloutPolicyKind)
	for _, side := range []*fleet.Fleet{r.fleet, r.fleet.With(changes)} {
		for _, class := range side.Classes {
			if class.Value != nil {
				r.readIfAllowed(ctx, policy, side.PolicyName(class.Value))
			}
		}
	}
	for _, cluster := range r.fleet.Clusters {
		if cluster.Value == nil {
			continue
		}
		// A plan reports an annotation that cannot be read.
		if state, _ := r.fleet.RolloutState(cluster.Value); state != nil {
			for _, name := range append(state.Revisions(), state.Settled()) {
				r.readIfAllowed(ctx, v1alpha1.GroupVersion.WithKind(v1alpha1.SettingsRevisionKind), name)
			}
		}
	}
}

// readEarlierPacks reads the packs of the SettingsRevisions, which no class may name any longer.
func (r *fleetReader) readEarlierPacks(ctx context.Context) {
	for _, revision := range r.fleet.Revisions {
		if revision.Value == nil {
			continue
		}
		for _, pack := range revision.Value.Spec.Packs {
			r.readIfAllowed(ctx, v1alpha1.GroupVersion.WithKind(v1alpha1.VariablePackKind), pack.Name)
		}
	}
}
