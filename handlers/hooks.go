package handlers

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"k8s.io/apimachinery/pkg/types"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/variables"
)

// The handlers' names. A ClusterClass adds a dot and the name of the ExtensionConfig.
const (
	DiscoverVariablesName = "discover-variables"
	GeneratePatchesName   = "generate-patches"
)

// Hooks answers the hooks. The zero value is ready to use.
type Hooks struct {
	// Packs gives the packs that settings name. If it is nil, a class that names one fails.
	Packs *variables.Packs
	// Revisions gives the settings that a Cluster has under a RolloutPolicy. If it is nil, a Cluster gets what it will have
	// at the end of the rollout.
	Revisions *rollout.Revisions
	// Installation says which values no controller would act on. They are refused.
	Installation variables.Installation
	// Observe, if set, is told of each call before it returns.
	Observe func(context.Context, Outcome)
	// Reserve, if set, is called with the size of each patch before it is added to an answer, and with that of each value
	// that is merged from layers. Its error fails the call.
	Reserve func(ctx context.Context, bytes int) error
	// Explain, if set, is given the values that were in effect in each successful GeneratePatches call, unmasked.
	Explain func(context.Context, *variables.Explanation)
	// WarnOfOverrides adds a warning to the Outcome for each override that drops fields of the value that it replaces,
	// or that only computed values read and that changes none of them.
	WarnOfOverrides bool
}

// Outcome describes a call for logs, metrics and previews. It holds no variable's value.
type Outcome struct {
	Handler string
	// Cluster is empty for DiscoverVariables.
	Cluster types.NamespacedName
	Failed  bool
	// FailedVariables are names of built-in variables, without a prefix, or "pack", so they can be metric labels.
	FailedVariables []string
	// Skipped has a sentence for each values.<name>, and each value of a pack, that the class has no use for.
	Skipped []string
	// Warnings has a sentence for each value that reaches no template or may not do what its author meant, and for each
	// kind whose CRD was not at hand.
	Warnings []string
	// Panic is the stack, if the call panicked.
	Panic string
}

// answer runs a hook's work and sets the response's status. A panic fails that one call: the SDK's server has no recovery.
func (h Hooks) answer(ctx context.Context, handler string, response runtimehooksv1.ResponseObject, work func(*Outcome) error) {
	outcome := Outcome{Handler: handler}
	err := func() (err error) {
		defer func() {
			// The panic's own text is left out, since it might quote a value.
			if cause := recover(); cause != nil {
				outcome.Panic = fmt.Sprintf("%T\n%s", cause, debug.Stack())
				err = errors.New("internal error in Capivara; its log has the stack, for a bug report")
			}
		}()
		return work(&outcome)
	}()

	response.SetStatus(runtimehooksv1.ResponseStatusSuccess)
	if err != nil {
		outcome.Failed = true
		response.SetStatus(runtimehooksv1.ResponseStatusFailure)
		response.SetMessage(err.Error())
	}
	if refusal, ok := errors.AsType[*variables.Error](err); ok {
		outcome.FailedVariables = refusal.Variables
	}
	if h.Observe != nil {
		h.Observe(ctx, outcome)
	}
}

// DiscoverVariables advertises the variables that the request's settings offer.
func (h Hooks) DiscoverVariables(ctx context.Context, request *runtimehooksv1.DiscoverVariablesRequest, response *runtimehooksv1.DiscoverVariablesResponse) {
	h.answer(ctx, DiscoverVariablesName, response, func(outcome *Outcome) error {
		if err := h.checkRolloutPolicy(request.Settings); err != nil {
			return err
		}
		settings, err := h.Packs.ForDiscovery(ctx, request.Settings)
		if err != nil {
			return err
		}
		response.Variables = settings.Definitions()
		outcome.Warnings = settings.Warnings()
		return nil
	})
}

// GeneratePatches turns a Cluster's values into patches for its templates: all of them, or none and a failure.
func (h Hooks) GeneratePatches(ctx context.Context, request *runtimehooksv1.GeneratePatchesRequest, response *runtimehooksv1.GeneratePatchesResponse) {
	h.answer(ctx, GeneratePatchesName, response, func(outcome *Outcome) error {
		read, err := readRequest(request)
		if err != nil {
			return err
		}
		outcome.Cluster = read.cluster
		result, stamps, err := h.patchCluster(ctx, read, request.Settings)
		if err != nil {
			return err
		}
		outcome.Skipped = result.Skipped
		outcome.Warnings = result.Warnings
		if h.Explain != nil {
			h.Explain(ctx, result.Explanation)
		}
		// Cluster API applies several patches for one template in their order.
		for _, patches := range [][][]byte{result.Patches, stamps} {
			for i, patch := range patches {
				if patch != nil {
					response.Items = append(response.Items, runtimehooksv1.GeneratePatchesResponseItem{
						UID: request.Items[i].UID, PatchType: typeOf(patch), Patch: patch,
					})
				}
			}
		}
		return nil
	})
}

func (h Hooks) patchCluster(ctx context.Context, read patchRequest, given map[string]string) (result variables.Result, stamps [][]byte, err error) {
	if err := h.checkRolloutPolicy(given); err != nil {
		return result, nil, err
	}
	read.topology.MissingController = h.Installation.MissingController(read.cluster.Namespace, read.class.Namespace)
	read.topology.Explain = h.Explain != nil
	read.topology.WarnOfOverrides = h.WarnOfOverrides
	if h.Revisions != nil && variables.RolloutPolicyName(given) != "" {
		return h.patchPaced(ctx, read, given)
	}
	settings, err := h.Packs.ForPatches(ctx, given)
	if err != nil {
		return result, nil, err
	}
	result, err = h.patch(ctx, settings, read.topology)
	return result, nil, err
}

func (h Hooks) patch(ctx context.Context, settings *variables.Settings, topology variables.Topology) (variables.Result, error) {
	var reserve func(int) error
	if h.Reserve != nil {
		reserve = func(bytes int) error { return h.Reserve(ctx, bytes) }
	}
	return settings.PatchContext(ctx, topology, reserve)
}

// checkRolloutPolicy refuses a policy that no controller would follow. One that sees a single namespace could not keep its limits.
func (h Hooks) checkRolloutPolicy(given map[string]string) error {
	if variables.RolloutPolicyName(given) == "" || !h.Installation.WithoutControllers && h.Installation.Namespace == "" {
		return nil
	}
	return fmt.Errorf("setting %s: it needs Capivara's controllers in all namespaces; remove it, or run Capivara without --controllers=false and --namespace", variables.RolloutPolicyKey)
}

func typeOf(patch []byte) runtimehooksv1.PatchType {
	if patch[0] == '[' {
		return runtimehooksv1.JSONPatchType
	}
	return runtimehooksv1.JSONMergePatchType
}
