package variables

// The variables whose types are in the package cluster.
const (
	kubeconfigName      = "kubeconfig"
	openStackName       = "openstack"
	workloadSecretsName = "workloadSecrets"
)
