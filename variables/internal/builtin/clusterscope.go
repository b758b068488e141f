package builtin

import "capivara.dev/capivara/variables/internal/shared"

// AboutKubeconfig holds the documentation that does not come from the schema.
var AboutKubeconfig = shared.About{
	Rollout:  shared.RollsNothing,
	Verified: "Tests use the Secret that the real kubeadm control plane controller creates. Flux reacts to its label. Reflector is not run.",
	Example: `
metadata:
  labels: {team: payments}
  annotations:
    reflector.v1.k8s.emberstack.com/reflection-allowed: "true"
    reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces: flux-system
fromCluster:
  labels: [env, example.com/*]`,
}

// AboutOpenStack holds the documentation that does not come from the schema.
var AboutOpenStack = shared.About{
	Rollout: "No. A change of credentials changes the OpenStackCluster in place.",
	Verified: "gcfg parses the delivered cloud.conf, and gophercloud logs in to a fake Keystone with the delivered files. The OpenStack provider, the cloud " +
		"controller manager and a real OpenStack are not run.",
	Example: `
credentials: {secretName: openstack, cloud: openstack}
cloudConfig:
  loadBalancer: {provider: ovn, floatingNetworkID: 0a1b2c3d}`,
}

// AboutWorkloadSecrets holds the documentation that does not come from the schema.
var AboutWorkloadSecrets = shared.About{
	Rollout:  shared.RollsNothing,
	Verified: "Cluster API's real ClusterResourceSet controller delivers to a second API server. Vault and External Secrets are not run.",
	Example: `
- secretName: image-credentials
  target: {namespace: kube-system, name: image-credentials}
  keys: [token]
- secretName: ccm-manifests
  format: Manifests`,
}

// AboutArgoCD holds the documentation that does not come from the schema.
var AboutArgoCD = shared.About{
	Rollout: shared.RollsNothing,
	Verified: "A client that is built from the Secret's fields reaches a second API server, also after the real control plane controller has " +
		"replaced the kubeconfig. The real clusterctl moves the Cluster. Argo CD 3.2 syncs through the Secret, before and after a rotation.",
	Example: `
project: payments
labels: {env: prod}
fromCluster:
  labels: [region]`,
}
