package builtin

import "capivara.dev/capivara/variables/internal/value"

// AboutKubeconfig completes the reference.
var AboutKubeconfig = value.About{
	Rollout:  value.RollsNothing,
	Verified: "Tested on the Secret that the real kubeadm control plane makes. Reflector was not run.",
	Example: `
metadata:
  labels: {team: payments}
  annotations:
    reflector.v1.k8s.emberstack.com/reflection-allowed: "true"
    reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces: flux-system
fromCluster:
  labels: [env, example.com/*]`,
}

// AboutOpenStack completes the reference.
var AboutOpenStack = value.About{
	Rollout: "No. A change of credentials changes the OpenStackCluster in place.",
	Verified: "gcfg parses the delivered cloud.conf, and gophercloud logs in to a Keystone stand-in with the delivered files. " +
		"The OpenStack provider, the cloud controller manager and a real OpenStack were not run.",
	Example: `
credentials: {secretName: openstack, cloud: openstack}
cloudConfig:
  loadBalancer: {provider: ovn, floatingNetworkID: 0a1b2c3d}`,
}

// AboutWorkloadSecrets completes the reference.
var AboutWorkloadSecrets = value.About{
	Rollout:  value.RollsNothing,
	Verified: "Cluster API's real ClusterResourceSet controller delivers to a second API server. Vault and External Secrets were not run.",
	Example: `
- secretName: image-credentials
  target: {namespace: kube-system, name: image-credentials}
  keys: [token]
- secretName: ccm-manifests
  format: Manifests`,
}
