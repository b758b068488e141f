package cluster

import (
	"cmp"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/shared"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// OpenStack gives one clouds.yaml Secret to both the infrastructure provider and the workload cluster.
//
// +capivara:variable
// +kubebuilder:validation:XValidation:rule=`!has(self.cloudConfig) || has(self.credentials) || has(self.cloudConfig.credentials)`,message="cloudConfig needs credentials or cloudConfig.credentials"
type OpenStack struct {
	// credentials become the identityRef of the OpenStackCluster, which its machines inherit when they are created. After a
	// change, keep the old Secret until all machines have been replaced.
	Credentials *OpenStackCredentials `json:"credentials,omitempty"`

	// cloudConfig delivers the Secret that the cloud controller manager and Cinder CSI read, even when it is `{}`. It needs
	// `credentials` or `cloudConfig.credentials`, and that Secret needs the label `capivara.dev/deliver: "true"`.
	CloudConfig *CloudConfig `json:"cloudConfig,omitempty"`
}

// OpenStackCredentials names one cloud of a clouds.yaml.
type OpenStackCredentials struct {
	// secretName is a Secret in the Cluster's namespace with the key `clouds.yaml` and, for a private CA, `cacert`.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="must be the name of a Secret; use lower-case letters, digits, hyphens and dots, and start and end each part with a letter or digit"
	SecretName string `json:"secretName" capivara:"secretName"`

	// cloud is the entry of clouds.yaml to use. Defaults to openstack.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[^[:cntrl:]]+$')`,message="must be one line of text that is not empty; remove line breaks and other control characters"
	Cloud string `json:"cloud,omitempty"`
}

// CloudName returns the name of the cloud, with the default applied.
func (c OpenStackCredentials) CloudName() string { return cmp.Or(c.Cloud, "openstack") }

// Validate refuses the options that the readers of cloud.conf would drop.
func (o *OpenStack) Validate() field.ErrorList {
	if o.CloudConfig == nil {
		return nil
	}
	return o.CloudConfig.validate(field.NewPath("cloudConfig"))
}

// NeedsController reports whether the value asks a controller for anything, and in which field. The credentials are a patch.
func (o *OpenStack) NeedsController() (field string, needed bool) {
	return "cloudConfig", o.CloudConfig != nil
}

// CloudConfigWithDefaults returns a copy of the cloudConfig with its target, mount path, format and
// credentials filled in. It returns nil if o is nil or has no cloudConfig.
func (o *OpenStack) CloudConfigWithDefaults() *CloudConfig {
	if o == nil || o.CloudConfig == nil {
		return nil
	}
	config := *o.CloudConfig
	config.Target = config.Target.withDefaults("cloud-config")
	config.MountPath = cmp.Or(config.MountPath, "/etc/config")
	config.Format = cmp.Or(config.Format, FormatCloudsYAML)
	if given := cmp.Or(config.Credentials, o.Credentials); given != nil {
		config.Credentials = &OpenStackCredentials{SecretName: given.SecretName, Cloud: given.CloudName()}
	}
	return &config
}

// Bypasses keeps a Cluster from choosing another cloud in an enforced Secret, from delivering an enforced configuration
// to where nothing reads it, and from overriding an option in another section.
func (OpenStack) Bypasses() shared.Bypasses {
	moved := shared.By("openstack.cloudConfig.target")
	option := func(name string) []shared.Bypass {
		return slices.Concat(moved, shared.ByWhen(func(_, given shared.Field) bool {
			return given.Key == "LoadBalancer.enabled" || strings.HasPrefix(given.Key, "LoadBalancer") && strings.HasSuffix(given.Key, "."+name)
		}, "openstack.cloudConfig.sections", "openstack.cloudConfig.repeatedOptions"))
	}
	// Of an option that stands twice the readers use the last, and they ignore the case of a section's name.
	repeated := shared.ByWhen(func(enforced, given shared.Field) bool { return strings.EqualFold(enforced.Key, given.Key) },
		"openstack.cloudConfig.sections", "openstack.cloudConfig.repeatedOptions")
	return shared.Bypasses{
		"credentials.secretName":             shared.By("openstack.credentials.cloud"),
		"credentials.cloud":                  nil,
		"cloudConfig.credentials.secretName": slices.Concat(moved, shared.By("openstack.cloudConfig.credentials.cloud")),
		"cloudConfig.credentials.cloud":      moved,
		"cloudConfig.format":                 moved,
		"cloudConfig.mountPath":              moved,
		"cloudConfig.region":                 moved,
		"cloudConfig.target.name":            shared.By("openstack.cloudConfig.target.namespace"),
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
