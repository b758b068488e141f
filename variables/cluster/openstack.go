package cluster

import "cmp"

// OpenStack gives one clouds.yaml Secret to both the infrastructure provider and the workload cluster.
//
// +capivara:variable
// +kubebuilder:validation:XValidation:rule=`!has(self.cloudConfig) || has(self.credentials) || has(self.cloudConfig.credentials)`,message="cloudConfig needs credentials or cloudConfig.credentials"
type OpenStack struct {
	// credentials become the identityRef of the OpenStackCluster, which its machines inherit.
	// +optional
	Credentials *OpenStackCredentials `json:"credentials,omitempty"`

	// cloudConfig, even when empty, delivers the Secret that the cloud controller manager and
	// Cinder CSI read. Its source needs the label `capivara.dev/deliver: "true"`.
	// +optional
	CloudConfig *CloudConfig `json:"cloudConfig,omitempty"`
}

// OpenStackCredentials names one cloud of a clouds.yaml.
type OpenStackCredentials struct {
	// secretName is a Secret in the Cluster's namespace with the key `clouds.yaml` and, for a private CA, `cacert`.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	SecretName string `json:"secretName" capivara:"secretName"`

	// cloud is the entry of clouds.yaml to use. Defaults to openstack.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^[^[:cntrl:]]+$`
	Cloud string `json:"cloud,omitempty"`
}

// CloudName returns the name of the cloud, with the default applied.
func (c OpenStackCredentials) CloudName() string { return cmp.Or(c.Cloud, "openstack") }

// CloudConfigWithDefaults returns a copy of the cloudConfig with its target, mount path, format and
// credentials filled in. It returns nil if there is nothing to deliver, as for a nil o.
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
