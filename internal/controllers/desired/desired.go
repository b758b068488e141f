// Package desired works out what a Cluster's variables ask of the controllers. It reads no
// Secret and calls no API server, so that a plan and the controllers cannot disagree.
package desired

import (
	"fmt"
	"maps"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables"
	"capivara.dev/capivara/variables/cluster"
)

// Metadata is a set of labels and annotations on the kubeconfig Secret.
type Metadata struct {
	Labels, Annotations map[string]string
}

// KubeconfigMetadata returns what c wants on its kubeconfig Secret.
func KubeconfigMetadata(values variables.ClusterValues, c *clusterv1.Cluster) Metadata {
	kubeconfig := values.Kubeconfig.Value
	if kubeconfig == nil {
		return Metadata{}
	}
	return Metadata{Labels: kubeconfig.Labels(c.Labels), Annotations: kubeconfig.Annotations(c.Annotations)}.Allowed(values)
}

// Allowed returns m without the keys that the class does not allow.
func (m Metadata) Allowed(values variables.ClusterValues) Metadata {
	allowed := func(all map[string]string) map[string]string {
		kept := maps.Clone(all)
		maps.DeleteFunc(kept, func(key, _ string) bool { return !values.AllowsKubeconfigKey(key) })
		return kept
	}
	return Metadata{Labels: allowed(m.Labels), Annotations: allowed(m.Annotations)}
}

// Equal reports whether m and other hold the same keys and values.
func (m Metadata) Equal(other Metadata) bool {
	return maps.Equal(m.Labels, other.Labels) && maps.Equal(m.Annotations, other.Annotations)
}

// Delivery is one thing to put into the workload cluster. Either Secret or CloudConfig is set,
// with its defaults applied.
type Delivery struct {
	// Field is the entry's place in the Cluster, such as workloadSecrets[2].
	Field string
	// Name identifies the entry wherever it stands and whatever it holds: the target as
	// namespace/name or, for manifests, the name of the source.
	Name string
	// Source is the name of the Secret to read.
	Source string
	// Target is the Secret to write. It is zero for manifests.
	Target cluster.Target

	Secret      *cluster.WorkloadSecret
	CloudConfig *cluster.CloudConfig

	// Err is set if an earlier entry has the same Name.
	Err error
}

// Deliveries returns the entries of the valid variables, the OpenStack configuration first.
func Deliveries(values variables.ClusterValues) []Delivery {
	var all []Delivery
	fields := map[string]string{}
	add := func(d Delivery) {
		d.Name = d.Source
		if d.Target != (cluster.Target{}) {
			d.Name = d.Target.Namespace + "/" + d.Target.Name
		}
		if earlier, taken := fields[d.Name]; taken {
			d.Err = fmt.Errorf("%s already delivers %s: remove one of the two, or give it another target", earlier, d.Name)
		} else {
			fields[d.Name] = d.Field
		}
		all = append(all, d)
	}

	if config := values.OpenStack.Value.CloudConfigWithDefaults(); config != nil {
		add(Delivery{
			Field:  values.OpenStack.Name + ".cloudConfig",
			Source: config.Credentials.SecretName, Target: config.Target, CloudConfig: config,
		})
	}
	if secrets := values.WorkloadSecrets.Value; secrets != nil {
		for i, secret := range *secrets {
			secret = secret.WithDefaults()
			add(Delivery{
				Field:  fmt.Sprintf("%s[%d]", values.WorkloadSecrets.Name, i),
				Source: secret.SecretName, Target: secret.Target, Secret: &secret,
			})
		}
	}
	return all
}
