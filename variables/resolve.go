package variables

import (
	"errors"
	"maps"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/cluster"
	"capivara.dev/capivara/variables/internal/kubeadm"
)

// ClusterValues holds a Cluster's cluster-scope variables, for the controllers.
type ClusterValues struct {
	Kubeconfig      Resolved[cluster.Kubeconfig]
	OpenStack       Resolved[cluster.OpenStack]
	WorkloadSecrets Resolved[cluster.WorkloadSecrets]

	limits limits
	// classKeys are set by values.kubeconfig itself. kubeconfigMetadataKeys limits Clusters, not their class.
	classKeys []string
}

// Resolved is the value of one variable for one Cluster: its own, or else the class's values.<name>.
type Resolved[T any] struct {
	// Name is the variable's name on the Cluster, with the class's prefix.
	Name string
	// Value is nil when the variable is not offered, not set or not valid.
	Value *T
	// Err says why the value is not valid. Cluster API admits a Cluster unchecked while its class is not ready.
	Err error
}

// ResolveCluster finds a Cluster's values through the definitions in its class's status, and validates them.
// It leaves secretNames to [ClusterValues.CheckSecretName], so that one refused entry need not hold up the others.
func ResolveCluster(class *clusterv1.ClusterClass, c *clusterv1.Cluster) ClusterValues {
	var values ClusterValues
	values.Kubeconfig, _ = resolve[cluster.Kubeconfig](kubeconfigName, class, c, &values)
	values.WorkloadSecrets, _ = resolve[cluster.WorkloadSecrets](workloadSecretsName, class, c, &values)

	var fromSettings bool
	values.OpenStack, fromSettings = resolve[cluster.OpenStack](openStackName, class, c, &values)
	// As in the hook, a fleet's credentials are skipped whole in a class of another provider.
	infrastructure := class.Spec.Infrastructure.TemplateRef
	if openStack := values.OpenStack.Value; fromSettings && openStack != nil && openStack.Credentials != nil &&
		kubeadm.KindOf(infrastructure.APIVersion, infrastructure.Kind) != kubeadm.OpenStackCluster {
		values.OpenStack.Value = nil
	}
	return values
}

// AllowsKubeconfigKey says whether the class lets a key onto the kubeconfig Secret.
func (v ClusterValues) AllowsKubeconfigKey(key string) bool {
	return v.limits.kubeconfigKeys.allow(key) || slices.Contains(v.classKeys, key)
}

// CheckSecretName returns an error unless the class's secretNames setting allows a Secret.
func (v ClusterValues) CheckSecretName(name string) error {
	if !v.limits.secretNames.allow(name) {
		return errors.New(secretNotAllowed)
	}
	return nil
}

func resolve[T any](plainName string, class *clusterv1.ClusterClass, c *clusterv1.Cluster, into *ClusterValues) (resolved Resolved[T], fromSettings bool) {
	e, err := find(plainName)
	name, annotations := definitionOf(plainName, class)
	if resolved.Name = name; err != nil || name == "" {
		return resolved, false
	}
	if list, set := annotations[secretNamesAnnotation]; set {
		into.limits.secretNames = splitList(list)
	}
	if list, set := annotations[kubeconfigKeysAnnotation]; set {
		into.limits.kubeconfigKeys = splitList(list)
	}

	var v *checkedValue
	var problems []kubeadm.Problem
	own := slices.IndexFunc(c.Spec.Topology.Variables, func(v clusterv1.ClusterVariable) bool { return v.Name == name })
	switch classValue, set := annotations[valueAnnotation]; {
	case own >= 0 && annotations[lockedAnnotation] == "true":
		problems = []kubeadm.Problem{{Origin: kubeadm.Origin{Variable: plainName, Label: name}, Detail: lockedMessage}}
	case own >= 0:
		if v, problems = e.check(name, c.Spec.Topology.Variables[own].Value.Raw); v != nil {
			problems = v.problems(into.limits.checkKubeconfigKeys(v))
		}
	case set:
		fromSettings = true
		v, problems = e.check(valuesPrefix+plainName, []byte(classValue))
	}

	var r report
	r.add("", problems)
	if resolved.Err = r.err(); resolved.Err == nil && v != nil {
		resolved.Value, _ = v.typed.(*T)
		if kubeconfig, ok := v.typed.(*cluster.Kubeconfig); ok && fromSettings {
			into.classKeys = slices.AppendSeq(slices.Collect(maps.Keys(kubeconfig.Metadata.Labels)), maps.Keys(kubeconfig.Metadata.Annotations))
		}
	}
	return resolved, fromSettings
}

// definitionOf finds one of our variables in a class's status, under any prefix. A class's own variable never counts,
// even if it copies our annotations.
func definitionOf(plainName string, class *clusterv1.ClusterClass) (name string, annotations map[string]string) {
	for _, variable := range class.Status.Variables {
		for _, definition := range variable.Definitions {
			annotations := definition.Schema.OpenAPIV3Schema.XMetadata.Annotations
			if definition.From != clusterv1.VariableDefinitionFromInline && annotations[variableAnnotation] == plainName {
				return variable.Name, annotations
			}
		}
	}
	return "", nil
}
