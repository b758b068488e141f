package cluster

import (
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/value"
)

// Bypasses has only the keys that are copied, because a key that is set wins over them.
func (Kubeconfig) Bypasses() value.Bypasses {
	return value.Bypasses{
		"metadata.labels":         nil,
		"metadata.annotations":    nil,
		"fromCluster.labels":      value.ByWhen(hidesCopiedKey, "kubeconfig.metadata.labels"),
		"fromCluster.annotations": value.ByWhen(hidesCopiedKey, "kubeconfig.metadata.annotations"),
	}
}

// Bypasses keeps a Cluster registered while anything about its registration is enforced.
func (ArgoCD) Bypasses() value.Bypasses {
	disabled := value.ByWhen(value.Is("false"), "argoCD.enabled")
	return value.Bypasses{
		"enabled":                 nil,
		"project":                 disabled,
		"labels":                  disabled,
		"annotations":             disabled,
		"fromCluster.labels":      slices.Concat(disabled, value.ByWhen(hidesCopiedKey, "argoCD.labels")),
		"fromCluster.annotations": slices.Concat(disabled, value.ByWhen(hidesCopiedKey, "argoCD.annotations")),
	}
}

func hidesCopiedKey(pattern, entry value.Field) bool {
	return value.MatchesAny([]string{pattern.Str}, entry.Key)
}

// Bypasses has nothing. Only the controller can read a Secret's manifests, so it keeps those from an enforced target.
func (WorkloadSecrets) Bypasses() value.Bypasses { return value.Bypasses{"": nil} }

// Bypasses keeps a Cluster from choosing another cloud in an enforced Secret, from delivering an enforced configuration
// to where nothing reads it, and from overriding an option in another section.
func (OpenStack) Bypasses() value.Bypasses {
	moved := value.By("openstack.cloudConfig.target")
	option := func(name string) []value.Bypass {
		return slices.Concat(moved, value.ByWhen(func(_, given value.Field) bool {
			return given.Key == "LoadBalancer.enabled" || strings.HasPrefix(given.Key, "LoadBalancer") && strings.HasSuffix(given.Key, "."+name)
		}, "openstack.cloudConfig.sections", "openstack.cloudConfig.repeatedOptions"))
	}
	// Of an option that stands twice the readers use the last, and they ignore the case of a section's name.
	repeated := value.ByWhen(func(enforced, given value.Field) bool { return strings.EqualFold(enforced.Key, given.Key) },
		"openstack.cloudConfig.sections", "openstack.cloudConfig.repeatedOptions")
	return value.Bypasses{
		"credentials.secretName":             value.By("openstack.credentials.cloud"),
		"credentials.cloud":                  nil,
		"cloudConfig.credentials.secretName": slices.Concat(moved, value.By("openstack.cloudConfig.credentials.cloud")),
		"cloudConfig.credentials.cloud":      moved,
		"cloudConfig.format":                 moved,
		"cloudConfig.mountPath":              moved,
		"cloudConfig.region":                 moved,
		"cloudConfig.target.name":            value.By("openstack.cloudConfig.target.namespace"),
		"cloudConfig.target.namespace":       nil,
		"cloudConfig.sections":               slices.Concat(moved, repeated),
		"cloudConfig.repeatedOptions":        slices.Concat(moved, repeated),

		"cloudConfig.loadBalancer.provider":             option("lb-provider"),
		"cloudConfig.loadBalancer.method":               option("lb-method"),
		"cloudConfig.loadBalancer.floatingNetworkID":    option("floating-network-id"),
		"cloudConfig.loadBalancer.floatingSubnetID":     option("floating-subnet-id"),
		"cloudConfig.loadBalancer.subnetID":             slices.Concat(option("subnet-id"), option("network-id")),
		"cloudConfig.loadBalancer.internal":             option("internal-lb"),
		"cloudConfig.loadBalancer.createMonitor":        option("create-monitor"),
		"cloudConfig.loadBalancer.manageSecurityGroups": option("manage-security-groups"),
	}
}
