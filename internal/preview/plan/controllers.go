package plan

import (
	"encoding/json"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/internal/preview/diff"
	"capivara.dev/capivara/variables"
)

// controllerInputs is what one side asks of Capivara's controllers.
type controllerInputs struct {
	kubeconfig map[string]any
	// deliveries are by the name of the Secret in the workload cluster.
	deliveries map[string]any
	refused    map[string][]error
}

func (s *side) controllerInputs() controllerInputs {
	a := controllerInputs{deliveries: map[string]any{}, refused: map[string][]error{}}
	if s == nil || s.class == nil {
		return a
	}
	values := variables.ResolveCluster(s.class.ClusterClass, s.cluster)
	if metadata := desired.KubeconfigMetadata(values, s.cluster); len(metadata.Labels)+len(metadata.Annotations) > 0 {
		a.kubeconfig = map[string]any{"labels": asJSON(metadata.Labels), "annotations": asJSON(metadata.Annotations)}
	}
	for _, delivery := range desired.Deliveries(values) {
		if delivery.Secret != nil {
			a.deliveries[delivery.Name] = asJSON(delivery.Secret)
		} else {
			a.deliveries[delivery.Name] = asJSON(delivery.CloudConfig)
		}
		for _, err := range []error{delivery.Err, values.CheckSecretName(delivery.Source)} {
			if err != nil {
				a.refused[delivery.Name] = append(a.refused[delivery.Name], err)
			}
		}
	}
	return a
}

// asJSON gives nil for an empty map, which is no different from none.
func asJSON(value any) any {
	var content map[string]any
	data, err := json.Marshal(value)
	utilruntime.Must(err)
	utilruntime.Must(json.Unmarshal(data, &content))
	if len(content) == 0 {
		return nil
	}
	return content
}

// controllerTargets returns the targets of Capivara's controllers. They never roll a machine.
func (c *comparison) controllerTargets() []*Target {
	before, after := c.before.controllerInputs(), c.after.controllerInputs()
	var targets []*Target
	if before.kubeconfig != nil || after.kubeconfig != nil {
		target := newTarget(kubeconfigTarget, c.after.cluster.Name)
		target.record(diff.Values("Secret", "metadata", before.kubeconfig, after.kubeconfig))
		if c.before == nil {
			target.raise(Create)
		}
		targets = append(targets, target)
	}

	for _, name := range sets.List(sets.KeySet(before.deliveries).Union(sets.KeySet(after.deliveries))) {
		target := newTarget(secretTarget, name)
		switch from, to := before.deliveries[name], after.deliveries[name]; {
		case from == nil:
			target.raise(Create)
		case to == nil:
			target.addReason(Delete, "delivery stops; the copy in the workload cluster stays")
		default:
			target.record(diff.Values(secretTarget, "", from, to))
		}
		target.block(after.refused[name])
		targets = append(targets, target)
	}
	return targets
}
