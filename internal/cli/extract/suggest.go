package extract

import (
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// builtInUses tells from an operation's path and value which built-in variable does such work. The first match counts.
var builtInUses = []struct {
	variable string
	use      *regexp.Regexp
}{
	{"oidc", regexp.MustCompile(`oidc-|authentication-config`)},
	{"audit", regexp.MustCompile(`audit-(policy|log)`)},
	{"kubeVIP", regexp.MustCompile(`kube-vip`)},
	{"kubeProxy", regexp.MustCompile(`addon/kube-proxy|KubeProxyConfiguration`)},
	{"podSecurity", regexp.MustCompile(`admission-control-config-file|PodSecurity|admission-pss`)},
	{"encryptionAtRest", regexp.MustCompile(`encryption-provider-config`)},
	{"registries", regexp.MustCompile(`hosts\.toml|certs\.d|registry\.mirrors`)},
	{"proxy", regexp.MustCompile(`(?i)https?_proxy`)},
	{"trustedCAs", regexp.MustCompile(`update-ca-|/ca-certificates/|/ca-trust/`)},
	{"ntp", regexp.MustCompile(`^\S*/ntp\b`)},
	{"users", regexp.MustCompile(`^\S*/users\b`)},
	{"apiServer", regexp.MustCompile(`^\S*/certSANs\b`)},
	{"controlPlaneImages", regexp.MustCompile(`^\S*/clusterConfiguration/\S*(imageRepository|imageTag)|^\S*/(etcd|dns)\s[^\x00]*image(Repository|Tag)`)},
	{"node", regexp.MustCompile(`node-labels|^\S*/taints\b|sysctl\.d|modules-load\.d`)},
	{"kubelet", regexp.MustCompile(`KubeletConfiguration|max-pods|(kube|system)-reserved|eviction-hard`)},
	{"extraArgs", regexp.MustCompile(`^\S*[eE]xtraArgs\b`)},
	{"nodeSetup", regexp.MustCompile(`^\S*/(files|preKubeadmCommands|postKubeadmCommands)\b`)},
}

// suggestions name, for each patch, the built-in variables that could do its work.
func (s *source) suggestions() []string {
	return byPatch(s.operations, false, func(o *operation) []string {
		first := o.jsonPatches()[0]
		if len(o.templates) == 0 || first.Op == "remove" || o.makesEmptyParent() {
			return nil
		}
		if kind := o.templates[0].kind; kind == "OpenStackClusterTemplate" && slices.Contains(o.path.Keys(), "identityRef") {
			return []string{"openstack"}
		} else if !strings.HasPrefix(kind, "Kubeadm") {
			return nil
		}
		texts := []string{first.Path}
		for _, given := range o.jsonPatches() {
			texts = append(texts, ptr.Deref(given.ValueFrom, clusterv1.JSONPatchValue{}).Template, string(ptr.Deref(given.Value, apiextensionsv1.JSON{}).Raw))
		}
		text := strings.Join(texts, " ")
		for _, builtIn := range builtInUses {
			if builtIn.use.MatchString(text) {
				return []string{builtIn.variable}
			}
		}
		return nil
	})
}
