package controlplane

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// PodSecurity sets the Pod Security levels of namespaces that have no labels of their own.
//
// If the class has an admission configuration among its inline files, this value is merged into it. The class's other
// plugins, levels and exemptions are kept. The variable `admission` shares that file.
// +capivara:variable
type PodSecurity struct {
	// enforce is the level that a pod must meet to be admitted. Defaults to the class's level, or else privileged.
	Enforce Level `json:"enforce,omitempty"`

	// audit records pods that do not meet this level in the audit log. Defaults to the class's level, or else privileged.
	Audit Level `json:"audit,omitempty"`

	// warn shows a warning for pods that do not meet this level. Defaults to the class's level, or else privileged.
	Warn Level `json:"warn,omitempty"`

	// version is the version of the Pod Security Standards: `latest`, or a Kubernetes minor version such as `v1.34`.
	// Defaults to the class's version, or else latest. It also applies to namespaces whose labels give a level and no version.
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(latest|v1\\.(0|[1-9][0-9]*))$')`,message="must be latest or a minor version such as v1.34; start with v, and leave out the patch version"
	Version string `json:"version,omitempty"`

	// exemptNamespaces are namespaces whose pods are not checked. When enforce is baseline or restricted, kube-system is
	// always added, because the control plane's own pods would otherwise be refused.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')`,message="must be the name of a namespace; use lower-case letters, digits and hyphens, and start and end with a letter or digit"
	ExemptNamespaces []string `json:"exemptNamespaces,omitempty"`

	// exemptUsernames are users whose requests are not checked.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=256
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[ -~]+$')`,message="must be printable ASCII text that is not empty; remove line breaks, tabs and characters outside ASCII"
	ExemptUsernames []string `json:"exemptUsernames,omitempty"`

	// exemptRuntimeClasses are runtime classes whose pods are not checked.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="must be the name of a RuntimeClass; use lower-case letters, digits, hyphens and dots, and start and end each part with a letter or digit"
	ExemptRuntimeClasses []string `json:"exemptRuntimeClasses,omitempty"`
}

// Level is a Pod Security Standard.
// +kubebuilder:validation:Enum=privileged;baseline;restricted
type Level string

// levels has the strictest last.
var levels = []Level{"privileged", "baseline", "restricted"}

type podSecurityConfiguration struct {
	APIVersion string              `json:"apiVersion"`
	Kind       string              `json:"kind"`
	Defaults   map[string]string   `json:"defaults,omitempty"`
	Exemptions map[string][]string `json:"exemptions,omitempty"`
}

// Declare writes an admission configuration, or merges the value into the one that the class has.
func (p PodSecurity) Declare(controlPlane *kubeadm.ControlPlane) {
	controlPlane.RefuseArguments(kubeadm.APIServer, func(name, plugins string) bool {
		return name == "disable-admission-plugins" && strings.Contains(plugins, "PodSecurity")
	}, "which turns PodSecurity off")

	controlPlane.AdmissionPlugin("PodSecurity", "Pod Security", func(plugin *kubeadm.AdmissionPlugin) error { return p.mergeInto(controlPlane, plugin) })
}

func (p PodSecurity) mergeInto(controlPlane *kubeadm.ControlPlane, plugin *kubeadm.AdmissionPlugin) error {
	if plugin.Path != "" && plugin.Configuration == nil {
		return errors.New("takes PodSecurity's settings from another file")
	}

	var configuration podSecurityConfiguration
	if err := yaml.UnmarshalStrict(plugin.Configuration, &configuration); err != nil {
		return errors.New("has settings for PodSecurity that are not a PodSecurityConfiguration")
	}
	for mode, level := range p.levels() {
		if level != "" && slices.Index(levels, level) < slices.Index(levels, Level(configuration.Defaults[mode])) {
			controlPlane.At("%s", mode).RefuseWeakening("the stricter level in the class's admission configuration")
		}
	}
	p.applyTo(&configuration)
	p.applyVersion(configuration.Defaults)
	plugin.Configuration = json.RawMessage(shared.JSON(configuration))
	return nil
}

func (p PodSecurity) levels() map[string]Level {
	return map[string]Level{"enforce": p.Enforce, "audit": p.Audit, "warn": p.Warn}
}

func (p PodSecurity) applyTo(c *podSecurityConfiguration) {
	c.APIVersion = cmp.Or(c.APIVersion, "pod-security.admission.config.k8s.io/v1")
	c.Kind = "PodSecurityConfiguration"
	if c.Defaults == nil {
		c.Defaults = map[string]string{}
	}
	for mode, level := range p.levels() {
		if level != "" {
			c.Defaults[mode] = string(level)
		}
	}

	namespaces := p.ExemptNamespaces
	if p.Enforce != "" && p.Enforce != "privileged" {
		namespaces = append([]string{"kube-system"}, namespaces...)
	}
	if c.Exemptions == nil {
		c.Exemptions = map[string][]string{}
	}
	for kind, names := range map[string][]string{"namespaces": namespaces, "usernames": p.ExemptUsernames, "runtimeClasses": p.ExemptRuntimeClasses} {
		for _, name := range names {
			// The API server refuses a name that is listed twice.
			if !slices.Contains(c.Exemptions[kind], name) {
				c.Exemptions[kind] = append(c.Exemptions[kind], name)
			}
		}
	}
}

// applyVersion sets the version of each mode. One with no default level needs it too, for namespaces whose labels give
// only a level.
func (p PodSecurity) applyVersion(defaults map[string]string) {
	if p.Version == "" {
		return
	}
	for _, mode := range []string{"enforce", "audit", "warn"} {
		defaults[mode+"-version"] = p.Version
	}
}

// Bypasses has the exemptions and the older standards. v1.0 of the level restricted checks next to nothing.
func (PodSecurity) Bypasses() shared.Bypasses {
	off := slices.Concat(shared.ByWhen(shared.Is("PodSecurity"), "admission.disable"), shared.ByFlags("apiServer", "admission-control", "admission-control-config-file"))
	relaxed := slices.Concat(off,
		shared.ByWhen(shared.IsNot("latest"), "podSecurity.version"),
		shared.ByWhen(shared.IsNot("kube-system"), "podSecurity.exemptNamespaces"),
		shared.By("podSecurity.exemptUsernames", "podSecurity.exemptRuntimeClasses"),
		shared.ByFlags("apiServer", "emulated-version"),
		shared.ByWhen(func(_, gates shared.Field) bool { return strings.Contains(gates.Str, "PodSecurityStandards") }, "extraArgs.apiServer.feature-gates"),
	)
	return shared.Bypasses{
		"enforce": relaxed, "audit": relaxed, "warn": relaxed, "version": off,
		"exemptNamespaces": nil, "exemptUsernames": nil, "exemptRuntimeClasses": nil,
	}
}

// AboutPodSecurity holds the documentation that does not come from the schema.
var AboutPodSecurity = shared.About{
	Rollout: shared.RollsControlPlane,
	Verified: "kube-apiserver 1.34 refuses a privileged pod and admits one in an exempt namespace, with the configuration alone and merged into a " +
		"class's. A guest refuses such a pod too.",
	Example: `
enforce: baseline
audit: restricted
warn: restricted
exemptNamespaces: [kube-system]`,
}
