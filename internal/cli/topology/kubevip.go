package topology

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/yaml"
)

const (
	kubeVIPManifest = "/etc/kubernetes/manifests/kube-vip.yaml"
	// Only the variable writes this file.
	kubeVIPHosts = "/etc/capivara/kube-vip.hosts"
	// With no address of its own, the variable writes this word, which each machine replaces with the endpoint.
	endpointWord = "ENDPOINT"
)

// KubeVIP is what a control plane's files say of the static pod of kube-vip. The hook cannot compare that with the
// Cluster's endpoint, because Cluster API does not tell it the endpoint.
type KubeVIP struct {
	// Exists is also true for a manifest of the class. FromVariable is true only for that of kubeVIP.
	Exists, FromVariable bool
	// Address is not valid, and Port is 0, if the manifest does not tell.
	Address netip.Addr
	Port    int32

	takesEndpoint bool
	endpoint      clusterv1.APIEndpoint
}

// ControlPlaneEndpoint returns the Cluster's endpoint, or else that of its infrastructure cluster, which Cluster API will copy.
func ControlPlaneEndpoint(cluster *clusterv1.Cluster, infrastructure *unstructured.Unstructured) clusterv1.APIEndpoint {
	var provided clusterv1.APIEndpoint
	if cluster.Spec.ControlPlaneEndpoint.IsValid() || infrastructure == nil ||
		util.UnstructuredUnmarshalField(infrastructure, &provided, "spec", "controlPlaneEndpoint") != nil || !provided.IsValid() {
		return cluster.Spec.ControlPlaneEndpoint
	}
	return provided
}

// ReadKubeVIP finds the pod among a control plane's files. The endpoint is empty until the provider has set it.
func ReadKubeVIP(files []bootstrapv1.File, endpoint clusterv1.APIEndpoint) KubeVIP {
	index := func(path string) int {
		return slices.IndexFunc(files, func(file bootstrapv1.File) bool { return file.Path == path })
	}
	manifest := index(kubeVIPManifest)
	if manifest < 0 {
		return KubeVIP{}
	}
	env := kubeVIPEnvironment(files[manifest])
	pod := KubeVIP{Exists: true, FromVariable: index(kubeVIPHosts) >= 0, endpoint: endpoint}
	address := cmp.Or(env["address"], env["vip_address"])
	if pod.takesEndpoint = address == endpointWord; pod.takesEndpoint {
		address = endpoint.Host
	}
	pod.Address, _ = netip.ParseAddr(address)
	if port, err := strconv.ParseInt(env["port"], 10, 32); err == nil {
		pod.Port = int32(port)
	}
	return pod
}

// kubeVIPEnvironment is empty if a class's manifest is in a Secret, or is a template that is not YAML.
func kubeVIPEnvironment(manifest bootstrapv1.File) map[string]string {
	content := []byte(manifest.Content)
	var err error
	if manifest.Encoding == bootstrapv1.Base64 {
		content, err = base64.StdEncoding.DecodeString(manifest.Content)
	}
	var pod corev1.Pod
	if err != nil || yaml.Unmarshal(content, &pod) != nil || len(pod.Spec.Containers) == 0 {
		return nil
	}
	env := map[string]string{}
	for _, variable := range pod.Spec.Containers[0].Env {
		env[variable.Name] = variable.Value
	}
	return env
}

// LacksAddress is true if the pod takes its address from an endpoint that is a name. No machine boots then.
func (p KubeVIP) LacksAddress() bool {
	return p.takesEndpoint && p.endpoint.Host != "" && !p.Address.IsValid()
}

// Warnings say where the variable contradicts the endpoint, which must be set.
func (p KubeVIP) Warnings() (warnings []string) {
	if !p.FromVariable {
		return nil
	}
	switch address, _ := netip.ParseAddr(p.endpoint.Host); {
	case p.LacksAddress():
		warnings = append(warnings, fmt.Sprintf("kubeVIP.address: is needed, because the endpoint is the name %s; without it, no control plane machine boots", p.endpoint.Host))
	case address.IsValid() && address != p.Address:
		warnings = append(warnings, fmt.Sprintf("kubeVIP.address: is not the Cluster's endpoint, %s; unless that is forwarded to it, make them the same", address))
	}
	if p.endpoint.Port != p.Port {
		warnings = append(warnings, fmt.Sprintf("kubeVIP.port: the API server listens on %d, but the Cluster's endpoint has the port %d; unless that is forwarded, make them the same", p.Port, p.endpoint.Port))
	}
	return warnings
}

// kubeVIPWarnings has none for a control plane that is not kubeadm's. Its files are the same in both API versions.
func kubeVIPWarnings(controlPlane *unstructured.Unstructured, endpoint clusterv1.APIEndpoint) []string {
	var files []bootstrapv1.File
	if !endpoint.IsValid() || util.UnstructuredUnmarshalField(controlPlane, &files, "spec", "kubeadmConfigSpec", "files") != nil {
		return nil
	}
	return ReadKubeVIP(files, endpoint).Warnings()
}
