package topology

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/classsettings"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/variables"
)

func (c *Class) findRolloutPolicy(ctx context.Context, f *fleet.Fleet) {
	uses := slices.DeleteFunc(f.PacedSettings(c.ClusterClass), func(use classsettings.Use) bool { return !c.extensions[use.Extension].isCapivara })
	if len(uses) == 0 {
		return
	}
	c.RolloutPolicy = variables.RolloutPolicyName(uses[0].Settings)
	if len(uses) > 1 {
		c.Errors = append(c.Errors, fmt.Errorf("spec.patches: the patches %s and %s both have the setting %s, and only one may; set it to \"\" in the other",
			uses[0].Patch, uses[1].Patch, variables.RolloutPolicyKey))
	}
	// Discovery reports a pack that is missing.
	if revision, err := f.NewRevisions(ctx).Of(ctx, c.ClusterClass, uses[0].Settings); err == nil {
		c.Revision = revision.Name
	}
}

// isAheadOf reports whether a Cluster's state, which may be nil, gives some target other settings than the class's.
func (c *Class) isAheadOf(state *rollout.State) bool {
	return c.RolloutPolicy != "" && state != nil && !slices.Equal(state.Revisions(), []string{c.Revision})
}

// WarnOfEarlierSettings is for a command that shows a Cluster on the present settings. It returns a warning if the
// Cluster does not have them yet.
func (c *Class) WarnOfEarlierSettings(f *fleet.Fleet, cluster *clusterv1.Cluster) []string {
	if state, _ := f.RolloutState(cluster); !c.isAheadOf(state) {
		return nil
	}
	return []string{fmt.Sprintf("Cluster %s still has earlier settings, and is shown as it will be once RolloutPolicy %s has given it the present ones",
		client.ObjectKeyFromObject(cluster), c.RolloutPolicy)}
}

// Holding returns the class for a Cluster whose targets keep the revisions in a state, which may be nil. That is the
// class itself if it names no policy, or if those are its present settings.
func (c *Class) Holding(revisions *rollout.Revisions, state *rollout.State) *Class {
	if !c.isAheadOf(state) {
		return c
	}
	holding := *c
	holding.held = &heldSettings{
		revisions:  revisions,
		annotation: rollout.Encode(&rollout.State{Class: client.ObjectKeyFromObject(c).String(), Revision: state.Revision, Targets: state.Targets}),
	}
	return &holding
}

// heldSettings are the earlier settings of one Cluster.
type heldSettings struct {
	revisions  *rollout.Revisions
	annotation string
}

// generatePatches calls the hook as Cluster API does for a Cluster with the annotation. Only the hook gets the annotation,
// and its stamps are dropped, so that neither makes two states differ.
func (h *heldSettings) generatePatches(ctx context.Context, hooks handlers.Hooks, request runtimehooksv1.GeneratePatchesRequest, response *runtimehooksv1.GeneratePatchesResponse) error {
	request.Variables = slices.Clone(request.Variables)
	for i, variable := range request.Variables {
		if variable.Name != runtimehooksv1.BuiltinsName {
			continue
		}
		var builtin map[string]any
		if err := json.Unmarshal(variable.Value.Raw, &builtin); err != nil {
			return err
		}
		if err := unstructured.SetNestedField(builtin, h.annotation, "cluster", "metadata", "annotations", rollout.StateAnnotation); err != nil {
			return err
		}
		request.Variables[i].Value.Raw = mustMarshal(builtin)
	}
	hooks.Revisions = h.revisions
	hooks.GeneratePatches(ctx, &request, response)
	response.Items = slices.DeleteFunc(response.Items, isStamp)
	return nil
}

func isStamp(item runtimehooksv1.GeneratePatchesResponseItem) bool {
	path := "metadata.annotations." + gjson.Escape(rollout.RevisionAnnotation)
	return gjson.GetBytes(item.Patch, path).Exists() || gjson.GetBytes(item.Patch, "spec.template."+path).Exists()
}
