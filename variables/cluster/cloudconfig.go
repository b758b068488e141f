package cluster

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// CloudConfig describes the files that OpenStack's controllers read in the workload cluster.
//
// +kubebuilder:validation:XValidation:rule=`!self.?loadBalancer.provider.hasValue() || !self.?sections.LoadBalancer[?'lb-provider'].hasValue() || self.sections['LoadBalancer']['lb-provider'] == self.loadBalancer.provider`,message="lb-provider in sections must not contradict loadBalancer.provider"
// +kubebuilder:validation:XValidation:rule=`!self.?loadBalancer.method.hasValue() || !self.?sections.LoadBalancer[?'lb-method'].hasValue() || self.sections['LoadBalancer']['lb-method'] == self.loadBalancer.method`,message="lb-method in sections must not contradict loadBalancer.method"
// +kubebuilder:validation:XValidation:rule=`!self.?loadBalancer.floatingNetworkID.hasValue() || !self.?sections.LoadBalancer[?'floating-network-id'].hasValue() || self.sections['LoadBalancer']['floating-network-id'] == self.loadBalancer.floatingNetworkID`,message="floating-network-id in sections must not contradict loadBalancer.floatingNetworkID"
// +kubebuilder:validation:XValidation:rule=`!self.?loadBalancer.floatingSubnetID.hasValue() || !self.?sections.LoadBalancer[?'floating-subnet-id'].hasValue() || self.sections['LoadBalancer']['floating-subnet-id'] == self.loadBalancer.floatingSubnetID`,message="floating-subnet-id in sections must not contradict loadBalancer.floatingSubnetID"
// +kubebuilder:validation:XValidation:rule=`!self.?loadBalancer.subnetID.hasValue() || !self.?sections.LoadBalancer[?'subnet-id'].hasValue() || self.sections['LoadBalancer']['subnet-id'] == self.loadBalancer.subnetID`,message="subnet-id in sections must not contradict loadBalancer.subnetID"
// +kubebuilder:validation:XValidation:rule=`!self.?loadBalancer.internal.hasValue() || !self.?sections.LoadBalancer[?'internal-lb'].hasValue() || self.sections['LoadBalancer']['internal-lb'] == (self.loadBalancer.internal ? 'true' : 'false')`,message="internal-lb in sections must not contradict loadBalancer.internal"
// +kubebuilder:validation:XValidation:rule=`!self.?loadBalancer.createMonitor.hasValue() || !self.?sections.LoadBalancer[?'create-monitor'].hasValue() || self.sections['LoadBalancer']['create-monitor'] == (self.loadBalancer.createMonitor ? 'true' : 'false')`,message="create-monitor in sections must not contradict loadBalancer.createMonitor"
// +kubebuilder:validation:XValidation:rule=`!self.?loadBalancer.manageSecurityGroups.hasValue() || !self.?sections.LoadBalancer[?'manage-security-groups'].hasValue() || self.sections['LoadBalancer']['manage-security-groups'] == (self.loadBalancer.manageSecurityGroups ? 'true' : 'false')`,message="manage-security-groups in sections must not contradict loadBalancer.manageSecurityGroups"
// +kubebuilder:validation:XValidation:rule=`self.?loadBalancer.provider.orValue('none') != 'ovn' || self.?sections.LoadBalancer[?'lb-method'].orValue('SOURCE_IP_PORT') == 'SOURCE_IP_PORT'`,message="lb-method in sections must be SOURCE_IP_PORT for the provider ovn"
// +kubebuilder:validation:XValidation:rule=`!has(self.region) || !self.?sections.Global.region.hasValue() || self.sections['Global']['region'] == self.region`,message="region in sections must not contradict region"
type CloudConfig struct {
	// target is the Secret to write in the workload cluster. Defaults to cloud-config in kube-system.
	Target Target `json:"target,omitempty,omitzero"`

	// mountPath is the absolute path where pods mount the target Secret. cloud.conf refers to the other files by this path.
	// Defaults to /etc/config.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule=`self.matches('^/[^[:cntrl:]]*$')`,message="must be an absolute path on one line, such as /etc/config; start it with a slash, and remove control characters"
	MountPath string `json:"mountPath,omitempty"`

	// format is CloudsYAML for a cloud.conf that points at a clouds.yaml, or CloudConf for a
	// cloud.conf that holds the credential itself. Defaults to CloudsYAML.
	Format CloudConfigFormat `json:"format,omitempty"`

	// credentials are used only in the workload cluster, which needs fewer permissions than the provider. Defaults to the
	// provider's credentials.
	Credentials *OpenStackCredentials `json:"credentials,omitempty"`

	// region is the region to use when the cloud has several. Defaults to the region in clouds.yaml.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[^[:cntrl:]]+$')`,message="must be one line of text that is not empty; remove line breaks and other control characters"
	Region string `json:"region,omitempty"`

	// loadBalancer configures Services of type LoadBalancer.
	LoadBalancer LoadBalancer `json:"loadBalancer,omitempty,omitzero"`

	// sections are further options of cloud.conf, by section name, such as `BlockStorage` or `LoadBalancerClass "internal"`.
	// Write option names in lower case, and `Global` and `LoadBalancer` with those capitals. An option must not contradict
	// `region` or `loadBalancer`, and `Global` must not set the cloud or the credential.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule=`self.all(s, s.matches('^[A-Za-z][-A-Za-z0-9]{0,62}( "[-A-Za-z0-9_. ]{1,63}")?$'))`,message="a section's name must be a word, optionally followed by a space and a name in double quotes"
	// +kubebuilder:validation:XValidation:rule=`self.all(s, s in ['Global', 'LoadBalancer'] || !s.matches('(?i)^(global|loadbalancer)$'))`,message="Global and LoadBalancer must be spelt with those capitals"
	// +kubebuilder:validation:XValidation:rule=`!('Global' in self) || self['Global'].all(k, !k.matches('^(use-clouds|clouds-file|cloud|auth-url|username|password|(user|tenant|domain|application-credential)-.*)$'))`,message="Global must not set the cloud or the credential, which come from the Secret"
	Sections map[string]Section `json:"sections,omitempty"`

	// repeatedOptions are options that cloud.conf has once for each value, by section name, such as `internal-network-name`
	// and `public-network-name` in `Networking`. If `sections` has the option too, its value comes first. A stronger layer's
	// list replaces a weaker one's.
	// +kubebuilder:validation:MaxProperties=4
	// +kubebuilder:validation:XValidation:rule=`self.all(s, s.matches('^[A-Za-z][-A-Za-z0-9]{0,62}( "[-A-Za-z0-9_. ]{1,63}")?$'))`,message="a section's name must be a word, optionally followed by a space and a name in double quotes"
	// +kubebuilder:validation:XValidation:rule=`self.all(s, !s.matches('(?i)^(global|loadbalancer)$'))`,message="no option of Global or LoadBalancer repeats; put it in sections"
	RepeatedOptions map[string]RepeatedOptions `json:"repeatedOptions,omitempty"`
}

// takesOneValue matches "section option" for the options of which the readers would use only the last value.
var takesOneValue = regexp.MustCompile(`(?i)^(blockstorage|metadata|route|loadbalancerclass) |^networking (ipv6-support-disabled|address-sort-order)$`)

func (c *CloudConfig) validate(at *field.Path) (errs field.ErrorList) {
	for _, section := range slices.Sorted(maps.Keys(c.RepeatedOptions)) {
		for _, option := range slices.Sorted(maps.Keys(c.RepeatedOptions[section])) {
			values := sets.New(c.RepeatedOptions[section][option]...)
			if value, found := c.Sections[section][option]; found {
				values.Insert(value)
			}
			if len(values) > 1 && takesOneValue.MatchString(section+" "+option) {
				errs = append(errs, field.Forbidden(at.Child("repeatedOptions").Key(section).Key(option),
					"gives several values to an option that takes one, so only the last would count; put that one in sections"))
			}
		}
	}
	return errs
}

// CloudConfigFormat says which files hold the credential.
//
// +kubebuilder:validation:Enum=CloudsYAML;CloudConf
type CloudConfigFormat string

// The formats of a cloud configuration.
const (
	FormatCloudsYAML CloudConfigFormat = "CloudsYAML"
	FormatCloudConf  CloudConfigFormat = "CloudConf"
)

// Section holds the options of one section of cloud.conf.
//
// +kubebuilder:validation:MaxProperties=48
// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[a-z][-a-z0-9]{0,62}$'))`,message="an option's name must be lower-case letters, digits and hyphens"
type Section map[string]OptionValue

// RepeatedOptions holds the options of one section of cloud.conf that have several values.
//
// +kubebuilder:validation:MaxProperties=8
// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[a-z][-a-z0-9]{0,62}$'))`,message="an option's name must be lower-case letters, digits and hyphens"
type RepeatedOptions map[string]OptionValues

// OptionValues are the values of an option of cloud.conf, in order.
//
// +kubebuilder:validation:MaxItems=32
type OptionValues []OptionValue

// OptionValue is the value of an option of cloud.conf, without quotes.
//
// +kubebuilder:validation:MaxLength=1024
// +kubebuilder:validation:XValidation:rule=`self.matches('^[^\x00\\r]*$')`,message="must not contain a carriage return or a NUL character; remove it"
type OptionValue string

// LoadBalancer holds the common options of cloud.conf's LoadBalancer section.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.provider) || self.provider != 'ovn' || !has(self.method) || self.method == 'SOURCE_IP_PORT'`,message="method must be SOURCE_IP_PORT for the provider ovn"
type LoadBalancer struct {
	// provider is the Octavia provider.
	// +kubebuilder:validation:Enum=amphora;amphorav2;octavia;ovn;f5
	Provider string `json:"provider,omitempty"`

	// method is the load balancing algorithm. The provider ovn supports only one. Defaults to SOURCE_IP_PORT for ovn.
	// +kubebuilder:validation:Enum=ROUND_ROBIN;LEAST_CONNECTIONS;SOURCE_IP;SOURCE_IP_PORT
	Method string `json:"method,omitempty"`

	// floatingNetworkID is the ID of the external network that floating IPs come from.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[-A-Za-z0-9_]+$')`,message="must be an OpenStack ID; use one or more letters, digits, hyphens and underscores"
	FloatingNetworkID string `json:"floatingNetworkID,omitempty"`

	// floatingSubnetID is the ID of the subnet that floating IPs come from.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[-A-Za-z0-9_]+$')`,message="must be an OpenStack ID; use one or more letters, digits, hyphens and underscores"
	FloatingSubnetID string `json:"floatingSubnetID,omitempty"`

	// subnetID is the ID of the subnet that the load balancers' own addresses come from.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[-A-Za-z0-9_]+$')`,message="must be an OpenStack ID; use one or more letters, digits, hyphens and underscores"
	SubnetID string `json:"subnetID,omitempty"`

	// internal makes load balancers without floating IPs.
	Internal *bool `json:"internal,omitempty"`

	// createMonitor adds a health monitor to each pool, which `externalTrafficPolicy: Local` needs.
	CreateMonitor *bool `json:"createMonitor,omitempty"`

	// manageSecurityGroups lets the cloud controller manager open the node ports that a Service uses.
	ManageSecurityGroups *bool `json:"manageSecurityGroups,omitempty"`
}
