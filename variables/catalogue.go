package variables

import (
	"fmt"
	"slices"

	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/cluster"
	"capivara.dev/capivara/variables/internal/builtin"
	"capivara.dev/capivara/variables/internal/builtin/controlplane"
	"capivara.dev/capivara/variables/internal/builtin/node"
)

// catalogue lists every variable, in the order of the reference. The order never affects a patch.
var catalogue = []*entry{
	onCluster[cluster.Kubeconfig](kubeconfigName, builtin.AboutKubeconfig),
	onCluster[cluster.OpenStack](openStackName, builtin.AboutOpenStack),
	onCluster[cluster.WorkloadSecrets](workloadSecretsName, builtin.AboutWorkloadSecrets),

	onNodes[node.NTP]("ntp", node.AboutNTP),
	onNodes[node.Users]("users", node.AboutUsers),
	onNodes[node.Proxy]("proxy", node.AboutProxy),
	onNodes[node.TrustedCAs]("trustedCAs", node.AboutTrustedCAs),
	onNodes[node.Registries]("registries", node.AboutRegistries),
	onNodes[node.Kubelet]("kubelet", node.AboutKubelet),
	onNodes[node.Node]("node", node.AboutNode),
	onNodes[node.Setup]("nodeSetup", node.AboutSetup),
	onNodes[node.ExtraArgs]("extraArgs", node.AboutExtraArgs),

	onControlPlane[controlplane.APIServer]("apiServer", controlplane.AboutAPIServer),
	onControlPlane[controlplane.OIDC]("oidc", controlplane.AboutOIDC),
	onControlPlane[controlplane.Audit]("audit", controlplane.AboutAudit),
	onControlPlane[controlplane.PodSecurity]("podSecurity", controlplane.AboutPodSecurity),
	onControlPlane[controlplane.EncryptionAtRest]("encryptionAtRest", controlplane.AboutEncryptionAtRest),
	onControlPlane[controlplane.Metrics]("controlPlaneMetrics", controlplane.AboutMetrics),
	onControlPlane[controlplane.Images]("controlPlaneImages", controlplane.AboutImages),
	onControlPlane[controlplane.CertificateRenewal]("certificateRenewal", controlplane.AboutCertificateRenewal),
}

// defaultSet never grows: a new name could collide with a class's own variable, or give Cluster authors a power that
// the class's author did not grant. Every other variable is opt-in.
var defaultSet = []string{
	"kubeconfig", "openstack", "workloadSecrets",
	"ntp", "users", "proxy", "trustedCAs", "registries", "kubelet", "node",
	"apiServer", "oidc", "audit", "podSecurity", "encryptionAtRest", "controlPlaneMetrics", "controlPlaneImages", "certificateRenewal",
}

// Catalogue describes every variable.
func Catalogue() []Variable {
	all := make([]Variable, len(catalogue))
	for i, e := range catalogue {
		all[i] = e.describe()
	}
	return all
}

// Lookup describes one variable. Its error names the nearest variable that exists.
func Lookup(name string) (Variable, error) {
	e, err := find(name)
	if err != nil {
		return Variable{}, err
	}
	return e.describe(), nil
}

func find(name string) (*entry, error) {
	if i := slices.IndexFunc(catalogue, func(e *entry) bool { return e.name == name }); i >= 0 {
		return catalogue[i], nil
	}
	names := make([]string, len(catalogue))
	for i, e := range catalogue {
		names[i] = e.name
	}
	return nil, fmt.Errorf("there is no variable %q; did you mean %q?", name, suggest.Nearest(name, names))
}
