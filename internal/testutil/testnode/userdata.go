// Package testnode takes a kubeadm template the rest of the way to a node, for tests: through the bootstrap provider's
// renderer, through cloud-init or Ignition's parser, into a scratch root, and through a shell and kubeadm.
package testnode

import (
	"github.com/blang/semver/v4"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/cloudinit"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/ignition"
	kubeadmtypes "sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/types"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/types/upstream"
)

// T is the part of testing.T that rapid also has, so that property tests can call the functions that take it.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Machine is a machine to make user data for.
type Machine struct {
	Spec bootstrapv1.KubeadmConfigSpec
	// Join makes it a worker that joins. Otherwise it is the first control plane machine.
	Join bool
	// Endpoint is the control plane's host and port. It defaults to a closed port on loopback.
	Endpoint string
	// Secrets holds values by "name/key". One that is missing gets a placeholder.
	Secrets map[string]string
}

// UserData returns what the bootstrap provider's own renderers make of the machine.
func (m Machine) UserData(t T) []byte {
	t.Helper()
	spec := m.Spec.DeepCopy()
	for i := range spec.Files {
		if from := spec.Files[i].ContentFrom.Secret; from.Name != "" {
			spec.Files[i].Content = m.secret(from.Name, from.Key)
		}
	}
	for i := range spec.Users {
		if from := spec.Users[i].PasswdFrom.Secret; from.Name != "" {
			spec.Users[i].Passwd = m.secret(from.Name, from.Key)
		}
	}
	base := cloudinit.BaseUserData{
		AdditionalFiles: spec.Files, Users: spec.Users, PreKubeadmCommands: spec.PreKubeadmCommands, PostKubeadmCommands: spec.PostKubeadmCommands,
	}
	if spec.NTP.IsDefined() {
		base.NTP = &spec.NTP
	}
	if m.Endpoint == "" {
		m.Endpoint = "127.0.0.1:1"
	}
	render := m.renderInit
	if m.Join {
		render = m.renderJoin
	}
	userData, err := render(t, spec, base)
	check(t, err)
	return userData
}

var kubernetesVersion = semver.MustParse("1.34.1")

func (m Machine) renderInit(t T, spec *bootstrapv1.KubeadmConfigSpec, base cloudinit.BaseUserData) (userData []byte, err error) {
	spec.ClusterConfiguration.ControlPlaneEndpoint = m.Endpoint
	// kubeadm would look for a default route. Nothing is ever sent to this address, which is reserved for examples.
	spec.InitConfiguration.LocalAPIEndpoint.AdvertiseAddress = "192.0.2.10"
	input := &cloudinit.ControlPlaneInput{BaseUserData: base}
	input.ClusterConfiguration, err = kubeadmtypes.MarshalClusterConfigurationForVersion(&spec.ClusterConfiguration, kubernetesVersion,
		&upstream.AdditionalData{KubernetesVersion: new("v" + kubernetesVersion.String())})
	check(t, err)
	input.InitConfiguration, err = kubeadmtypes.MarshalInitConfigurationForVersion(&spec.InitConfiguration, kubernetesVersion)
	check(t, err)
	if spec.Format != bootstrapv1.Ignition {
		return cloudinit.NewInitControlPlane(input)
	}
	userData, _, err = ignition.NewInitControlPlane(&ignition.ControlPlaneInput{ControlPlaneInput: input})
	return userData, err
}

func (m Machine) renderJoin(t T, spec *bootstrapv1.KubeadmConfigSpec, base cloudinit.BaseUserData) (userData []byte, err error) {
	spec.JoinConfiguration.Discovery.BootstrapToken = bootstrapv1.BootstrapTokenDiscovery{
		// kubeadm's dry run of a join signs its fake cluster with this token.
		APIServerEndpoint: m.Endpoint, Token: "abcdef.abcdef0123456789", UnsafeSkipCAVerification: new(true),
	}
	input := &cloudinit.NodeInput{BaseUserData: base}
	input.JoinConfiguration, err = kubeadmtypes.MarshalJoinConfigurationForVersion(&spec.JoinConfiguration, kubernetesVersion)
	check(t, err)
	if spec.Format != bootstrapv1.Ignition {
		return cloudinit.NewNode(input)
	}
	userData, _, err = ignition.NewNode(&ignition.NodeInput{NodeInput: input})
	return userData, err
}

func (m Machine) secret(name, key string) string {
	if value, given := m.Secrets[name+"/"+key]; given {
		return value
	}
	return "c2VjcmV0" // Valid as text and as base64.
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
