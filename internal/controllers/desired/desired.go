// Package desired computes the state that a Cluster's variables ask of the controllers. It reads no Secret and calls
// no API server, so `capivara plan` uses it too and cannot disagree with the controllers.
package desired

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables"
	"capivara.dev/capivara/variables/cluster"
)

// Delivery is one thing to put into the workload cluster. Either Secret or CloudConfig is set,
// with its defaults applied.
type Delivery struct {
	// Field is the entry's place in the Cluster, such as workloadSecrets[2].
	Field string
	// Name identifies the entry, and does not change with its position or content. It is the target as
	// namespace/name or, for manifests, the name of the source.
	Name string
	// Source is the name of the Secret to read.
	Source string
	// Target is the Secret to write. It is zero for manifests.
	Target cluster.Target

	Secret      *cluster.WorkloadSecret
	CloudConfig *cluster.CloudConfig

	// Enforced is true if a pack enforces the entry, or the class locks it.
	Enforced bool
	// Err is set if an earlier entry has the same Name.
	Err error
}

// Deliveries returns the entries in the order in which they win a target: the enforced ones, then the OpenStack
// configuration, then the others. Of a variable that is not valid, it returns only what is enforced.
func Deliveries(values variables.ClusterValues) []Delivery {
	var enforced, others []Delivery
	for _, d := range secretDeliveries(values.WorkloadSecrets) {
		if d.Enforced {
			enforced = append(enforced, d)
		} else {
			others = append(others, d)
		}
	}
	all := slices.Concat(enforced, cloudConfigDeliveries(values.OpenStack), others)
	for i, d := range all {
		first := slices.IndexFunc(all, func(other Delivery) bool { return other.Name == d.Name })
		if first < i {
			all[i].Err = d.DuplicateOf(all[first].Field)
		}
	}
	return all
}

// DuplicateOf returns the error of an entry that writes what the entry in another field writes.
func (d Delivery) DuplicateOf(field string) error {
	if d.Target == (cluster.Target{}) {
		return fmt.Errorf("cannot deliver %s, because %s already applies this Secret's manifests: list all its keys in one entry", d.Name, field)
	}
	return fmt.Errorf("cannot deliver %s, because %s has the same target: give one of them a different target", d.Name, field)
}

func cloudConfigDeliveries(openStack variables.Resolved[cluster.OpenStack]) []Delivery {
	value := openStack.Value
	if openStack.Err != nil && openStack.Enforced != nil {
		// The enforced fields alone may not make a whole configuration.
		value = openStack.Repaired
	}
	config := value.CloudConfigWithDefaults()
	if config == nil {
		return nil
	}
	d := newDelivery(openStack.Name+".cloudConfig", config.Credentials.SecretName, config.Target)
	d.CloudConfig = config
	d.Enforced = openStack.Enforced.CloudConfigWithDefaults() != nil
	return []Delivery{d}
}

func secretDeliveries(secrets variables.Resolved[cluster.WorkloadSecrets]) (all []Delivery) {
	enforced := ptr.Deref(secrets.Enforced, nil)
	for i, secret := range ptr.Deref(secrets.Value, enforced) {
		secret = secret.WithDefaults()
		field := fmt.Sprintf("%s[%d]", secrets.Name, i)
		if secrets.Err != nil {
			// An index would point to another entry of the Cluster's own list.
			field = fmt.Sprintf("%s[%s]", secrets.Name, secret.MergeKey())
		}
		d := newDelivery(field, secret.SecretName, secret.Target)
		d.Secret = &secret
		d.Enforced = slices.ContainsFunc(enforced, func(other cluster.WorkloadSecret) bool { return other.MergeKey() == secret.MergeKey() })
		all = append(all, d)
	}
	return all
}

func newDelivery(field, source string, target cluster.Target) Delivery {
	d := Delivery{Field: field, Name: source, Source: source, Target: target}
	if target != (cluster.Target{}) {
		d.Name = target.Namespace + "/" + target.Name
	}
	return d
}
