package node

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// CredentialProviders has the kubelet get registry credentials from plugins, such as the one for Amazon ECR.
//
// The image or a boot command must install each plugin, or the boot stops. The kubelet runs it as root, so whoever may set
// this variable can run any program on the nodes. A class that sets the kubelet's own flags for plugins cannot use it.
//
// Only the kubelet's pulls use a plugin. kubeadm's pulls and containerd's pull of the pause image do not. containerd sends
// the plugin's credentials for a registry to that registry's mirrors too, so each such mirror needs `forwardCredentials`.
// +capivara:variable
// +kubebuilder:validation:MaxItems=8
type CredentialProviders []CredentialProvider

// CredentialProvider is one plugin.
type CredentialProvider struct {
	// name identifies the plugin. Unless path is set, it is the name of the program too.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')`,message="must be a file name such as ecr-credential-provider; give a folder in path"
	Name string `json:"name" merge:"key"`

	// path is the absolute path of the program. Defaults to the first program with the plugin's name in `/opt/bin`,
	// `/usr/local/bin`, `/usr/bin`, `/etc/eks/image-credential-provider` and `/var/lib/kubelet/credential-provider`.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(/[-A-Za-z0-9_.]+)+$')`,message="must be the absolute path of a file; use only letters, digits, hyphens, underscores, dots and slashes"
	Path string `json:"path,omitempty"`

	// matchImages are the registries whose images need the plugin, each with an optional port and start of a path. A `*`
	// stands for one part of the host's name, as in `*.dkr.ecr.*.amazonaws.com`, and matches no dot.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=256
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[-A-Za-z0-9*]+([.][-A-Za-z0-9*]+)*(:[0-9]{1,5})?(/[-a-z0-9._/]*)?$')`,message="must be a host with an optional port and path, such as *.dkr.ecr.*.amazonaws.com, with no scheme, and with * only in the host"
	MatchImages []string `json:"matchImages"`

	// defaultCacheDuration is how long the kubelet keeps credentials if the plugin does not say, such as `12h`. Defaults to `1m`.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]{1,5}(h|m|s))+$')`,message="must be a duration in hours, minutes or seconds, such as 12h or 1m30s"
	DefaultCacheDuration string `json:"defaultCacheDuration,omitempty"`

	// apiVersion is the version of the requests that the plugin reads. Defaults to `credentialprovider.kubelet.k8s.io/v1`.
	// +kubebuilder:validation:Enum="credentialprovider.kubelet.k8s.io/v1";"credentialprovider.kubelet.k8s.io/v1beta1";"credentialprovider.kubelet.k8s.io/v1alpha1"
	APIVersion string `json:"apiVersion,omitempty"`

	// args are the plugin's arguments. They end up in the templates, so put no secret here.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=512
	Args []string `json:"args,omitempty"`

	// env is added to the plugin's environment.
	// +kubebuilder:validation:MaxItems=16
	Env []EnvironmentVariable `json:"env,omitempty"`

	// tokenAttributes has the kubelet give the plugin a token of the pod's service account. It needs Kubernetes 1.34.
	TokenAttributes *TokenAttributes `json:"tokenAttributes,omitempty"`
}

// EnvironmentVariable is one variable of a plugin's environment.
// +kubebuilder:validation:XValidation:rule=`has(self.valueFrom) || has(self.value)`,message="needs value or valueFrom"
// +kubebuilder:validation:XValidation:rule=`!has(self.valueFrom) || !has(self.value)`,message="has both value and valueFrom; remove one of them"
type EnvironmentVariable struct {
	// name is the variable's name.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z_][A-Za-z0-9_]*$')`,message="must be a name such as AWS_PROFILE; use letters, digits and underscores, and do not start with a digit"
	Name string `json:"name"`

	// value is the variable's value. It ends up in the templates and in Cluster API's log. Use valueFrom for a credential.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Value string `json:"value"`

	// valueFrom takes the value from a Secret, without the line breaks at its end. A change inside the Secret reaches new
	// machines only.
	ValueFrom *shared.SecretKey `json:"valueFrom,omitempty"`
}

// TokenAttributes says which token a plugin gets.
// +kubebuilder:validation:XValidation:rule=`self.requireServiceAccount || !has(self.requiredServiceAccountAnnotationKeys) || self.requiredServiceAccountAnnotationKeys.size() == 0`,message="requiredServiceAccountAnnotationKeys needs requireServiceAccount to be true"
type TokenAttributes struct {
	// serviceAccountTokenAudience is the token's audience. The nodes need RBAC's permission to ask for it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	ServiceAccountTokenAudience string `json:"serviceAccountTokenAudience"`

	// cacheType says whether the kubelet keeps the plugin's credentials for each token, or for each service account.
	// +kubebuilder:validation:Enum=Token;ServiceAccount
	CacheType string `json:"cacheType"`

	// requireServiceAccount skips the plugin for a pod that has no service account, such as a static pod.
	RequireServiceAccount bool `json:"requireServiceAccount"`

	// requiredServiceAccountAnnotationKeys are annotations that the service account must have. The plugin gets their values.
	// +kubebuilder:validation:MaxItems=16
	RequiredServiceAccountAnnotationKeys []AnnotationKey `json:"requiredServiceAccountAnnotationKeys,omitempty"`

	// optionalServiceAccountAnnotationKeys are annotations whose values the plugin gets if the service account has them.
	// +kubebuilder:validation:MaxItems=16
	OptionalServiceAccountAnnotationKeys []AnnotationKey `json:"optionalServiceAccountAnnotationKeys,omitempty"`
}

// AnnotationKey is the key of an annotation.
// +kubebuilder:validation:MaxLength=317
// +kubebuilder:validation:XValidation:rule=`!format.qualifiedName().validate(self).hasValue()`,message="must be a valid annotation key"
type AnnotationKey string

const (
	credentialProvidersFlag   = "image-credential-provider-config"
	credentialProvidersFile   = "/etc/capivara/credential-providers.json"
	credentialProvidersFolder = "/etc/capivara/credential-providers"
	credentialProviderV1      = "credentialprovider.kubelet.k8s.io/v1"
)

// pluginFolders are where images and installers put plugins. The order is released, and documented at the field path.
var pluginFolders = []string{"/opt/bin", "/usr/local/bin", "/usr/bin", "/etc/eks/image-credential-provider", "/var/lib/kubelet/credential-provider"}

var credentialProvidersScript = kubeadm.ReadScript(scripts, "credential-providers.sh")

// Validate refuses what is listed twice, and what else would keep the kubelet from starting.
func (c CredentialProviders) Validate() field.ErrorList {
	var root *field.Path
	errs := shared.Duplicates(root, c, "name", func(provider CredentialProvider) string { return provider.Name })
	for i, provider := range c {
		errs = append(errs, shared.Duplicates(root.Index(i).Child("env"), provider.Env, "name", func(v EnvironmentVariable) string { return v.Name })...)
		if provider.TokenAttributes == nil {
			continue
		}
		at := root.Index(i).Child("tokenAttributes")
		if cmp.Or(provider.APIVersion, credentialProviderV1) != credentialProviderV1 {
			errs = append(errs, field.Forbidden(at, "needs the apiVersion "+credentialProviderV1+"; remove one of them"))
		}
		listed := map[AnnotationKey]bool{}
		for _, key := range slices.Concat(provider.TokenAttributes.RequiredServiceAccountAnnotationKeys, provider.TokenAttributes.OptionalServiceAccountAnnotationKeys) {
			if listed[key] {
				errs = append(errs, field.Forbidden(at, "lists the annotation "+string(key)+" twice; keep one of them"))
			}
			listed[key] = true
		}
	}
	return errs
}

// Declare writes the kubelet's CredentialProviderConfig, and links the plugins into one folder.
func (c CredentialProviders) Declare(node *kubeadm.Node) {
	if len(c) == 0 {
		return
	}
	config := struct {
		APIVersion string               `json:"apiVersion"`
		Kind       string               `json:"kind"`
		Providers  []CredentialProvider `json:"providers"`
	}{APIVersion: "kubelet.config.k8s.io/v1", Kind: "CredentialProviderConfig"}
	var links []string
	for i, provider := range c {
		if provider.TokenAttributes != nil && !node.KubernetesAtLeast(34) {
			node.At("[%d].tokenAttributes", i).Refuse("needs Kubernetes 1.34 or later; remove it, or upgrade these machines first")
		}
		provider.checkText(node.At("[%d]", i))
		provider.refuseProvidedPasswords(node.At("[%d]", i))
		links = append(links, provider.Name, provider.paths())
		provider.Env = slices.DeleteFunc(slices.Clone(provider.Env), func(v EnvironmentVariable) bool { return v.ValueFrom != nil })
		provider.Path = "" // The kubelet has no such field.
		provider.APIVersion = cmp.Or(provider.APIVersion, credentialProviderV1)
		provider.DefaultCacheDuration = cmp.Or(provider.DefaultCacheDuration, "1m")
		config.Providers = append(config.Providers, provider)
	}
	node.File(kubeadm.File{Path: credentialProvidersFile, Permissions: "0600", Content: shared.JSON(config)})
	node.Script(kubeadm.Configure, credentialProvidersScript, links...)
	c.declareSecretEnvironment(node)

	const remedy = "whose plugins would be lost; remove the flag from the class, and list those plugins here"
	node.SoleKubeletArgument(credentialProvidersFlag, credentialProvidersFile, remedy)
	node.SoleKubeletArgument("image-credential-provider-bin-dir", credentialProvidersFolder, remedy)
}

// checkText refuses the one character with which the kubelet could not start the plugin.
func (p CredentialProvider) checkText(node *kubeadm.Node) {
	hasNUL := func(text string) bool { return strings.Contains(text, "\x00") }
	if slices.ContainsFunc(p.Args, hasNUL) || slices.ContainsFunc(p.Env, func(v EnvironmentVariable) bool { return hasNUL(v.Value) }) {
		node.Refuse("has a NUL character in args or env, which no program can be given; remove it")
	}
}

// paths returns where the program may be, with colons in between.
func (p CredentialProvider) paths() string {
	if p.Path != "" {
		return p.Path
	}
	paths := make([]string, len(pluginFolders))
	for i, folder := range pluginFolders {
		paths[i] = path.Join(folder, p.Name)
	}
	return strings.Join(paths, ":")
}

// Bypasses has the flags that give the kubelet other plugins.
func (CredentialProviders) Bypasses() shared.Bypasses {
	return shared.Bypasses{"": shared.ByFlags("kubelet", credentialProvidersFlag, "image-credential-provider-bin-dir")}
}

// AboutCredentialProviders holds the documentation that does not come from the schema.
var AboutCredentialProviders = shared.About{
	Rollout: shared.RollsNodes,
	Verified: "kubeadm 1.34 passes the flags on. With them, the real kubelet reads and validates the configuration, and finds the plugins. On a guest, " +
		"it pulls with the login from a plugin that is a script. No cloud's plugin is run.",
	Example: `
- name: ecr-credential-provider
  matchImages: ["*.dkr.ecr.*.amazonaws.com"]
  defaultCacheDuration: 12h`,
}
