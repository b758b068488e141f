package controlplane

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Admission turns the API server's admission plugins on and off, and limits the rate of Events.
//
// The plugins are merged with those in the class's `--enable-admission-plugins` and `--disable-admission-plugins`, and this
// value wins where they disagree. NodeRestriction, which kubeadm turns on, stays on unless one of them disables it.
//
// A plugin that the control plane's version lacks is refused, since the API server would not start. Capivara knows the
// plugins up to Kubernetes 1.37. On a later version, it passes on a name that it does not know, with a warning.
// +capivara:variable
type Admission struct {
	// enable are plugins to turn on, such as AlwaysPullImages. ImagePolicyWebhook needs its settings in the class's admission
	// configuration.
	// +kubebuilder:validation:MaxItems=48
	Enable []PluginName `json:"enable,omitempty"`

	// disable are plugins to turn off, such as DefaultStorageClass. A plugin may not be in both lists, even in different layers.
	// +kubebuilder:validation:MaxItems=48
	Disable []PluginName `json:"disable,omitempty"`

	// eventRateLimit turns on the plugin EventRateLimit. Its settings go into one admission configuration with those of
	// `podSecurity`. If the class has one among its inline files, they replace that plugin's settings there.
	EventRateLimit EventRateLimit `json:"eventRateLimit,omitempty"`
}

// PluginName is the name of an admission plugin.
// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Z][A-Za-z0-9]*$')`,message="must be the name of one admission plugin, such as AlwaysPullImages"
type PluginName string

// EventRateLimit has the settings of the plugin of that name.
type EventRateLimit struct {
	// limits are the limits on writing Events. A request that exceeds any of them is refused.
	// +kubebuilder:validation:MaxItems=4
	Limits []EventLimit `json:"limits,omitempty"`
}

// EventLimit is one limit on writing Events.
// +kubebuilder:validation:XValidation:rule=`self.type != 'Server' || !has(self.cacheSize)`,message="the type Server has no cache; remove cacheSize"
type EventLimit struct {
	// type says what has a limit of its own: each API server, namespace or user, or each pair of an Event's source and object.
	// +kubebuilder:validation:Enum=Server;Namespace;User;SourceAndObject
	Type string `json:"type" merge:"key"`

	// qps is the number of requests in a second.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	QPS int32 `json:"qps"`

	// burst is the number of requests that are allowed at once.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	Burst int32 `json:"burst"`

	// cacheSize is how many namespaces, users or pairs the API server keeps count of. Its default is 4096.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	CacheSize int32 `json:"cacheSize,omitempty"`
}

const (
	eventRateLimit  = "EventRateLimit"
	nodeRestriction = "NodeRestriction"
	// pluginsMinor is the newest version of Kubernetes whose plugins are listed here.
	pluginsMinor = 37
)

// plugins has kube-apiserver's admission plugins. One that is not in Kubernetes 1.28 has the minor version that added it.
var plugins = map[PluginName]uint{
	"AlwaysAdmit": 0, "AlwaysDeny": 0, "AlwaysPullImages": 0, "CertificateApproval": 0, "CertificateSigning": 0,
	"CertificateSubjectRestriction": 0, "ClusterTrustBundleAttest": 0, "DefaultIngressClass": 0, "DefaultStorageClass": 0,
	"DefaultTolerationSeconds": 0, "DenyServiceExternalIPs": 0, eventRateLimit: 0, "ExtendedResourceToleration": 0,
	"ImagePolicyWebhook": 0, "LimitPodHardAntiAffinityTopology": 0, "LimitRanger": 0, "MutatingAdmissionWebhook": 0,
	"NamespaceAutoProvision": 0, "NamespaceExists": 0, "NamespaceLifecycle": 0, nodeRestriction: 0,
	"OwnerReferencesPermissionEnforcement": 0, "PersistentVolumeClaimResize": 0, "PodNodeSelector": 0, "PodSecurity": 0,
	"PodTolerationRestriction": 0, "Priority": 0, "ResourceQuota": 0, "RuntimeClass": 0, "ServiceAccount": 0,
	"StorageObjectInUseProtection": 0, "TaintNodesByCondition": 0, "ValidatingAdmissionPolicy": 0, "ValidatingAdmissionWebhook": 0,

	"MutatingAdmissionPolicy": 32, "PodTopologyLabels": 33, "NodeDeclaredFeatureValidator": 35,
	"JobValidation": 36, "PodGroupProtection": 36, "PodGroupWorkloadExists": 36, "PodResizeValidator": 36,
}

// removedPlugins has the minor version that removed each of those plugins.
var removedPlugins = map[PluginName]uint{"JobValidation": 37, "PodGroupWorkloadExists": 37}

// Validate refuses a value that contradicts itself, or with which no cluster works.
func (a Admission) Validate() field.ErrorList {
	errs := shared.Duplicates(field.NewPath("eventRateLimit", "limits"), a.EventRateLimit.Limits, "type", func(l EventLimit) string { return l.Type })
	if i := slices.Index(a.Enable, "AlwaysDeny"); i >= 0 {
		errs = append(errs, field.Forbidden(field.NewPath("enable").Index(i), "would refuse every change, even kubeadm's; remove it"))
	}
	for i, name := range a.Disable {
		if slices.Contains(a.enabled(), string(name)) {
			errs = append(errs, field.Forbidden(field.NewPath("disable").Index(i), "turns off "+string(name)+", which enable or eventRateLimit turns on; remove one of them"))
		}
	}
	return errs
}

func (a Admission) enabled() []string {
	if len(a.EventRateLimit.Limits) > 0 {
		return append(shared.Strings(a.Enable), eventRateLimit)
	}
	return shared.Strings(a.Enable)
}

// Declare merges the plugins into the class's flags, and configures EventRateLimit.
func (a Admission) Declare(controlPlane *kubeadm.ControlPlane) {
	hasLimits := len(a.EventRateLimit.Limits) > 0
	for i, name := range a.Enable {
		at := controlPlane.At("enable[%d]", i)
		name.check(at)
		if name == eventRateLimit && !hasLimits && !controlPlane.ClassMayConfigure(eventRateLimit) {
			at.Refuse("stops the API server unless it has limits; set eventRateLimit.limits")
		}
		if name == "ImagePolicyWebhook" && !controlPlane.ClassMayConfigure(string(name)) {
			at.Refuse("stops the API server unless it has settings; add them to an admission configuration in the class")
		}
	}
	for i, name := range a.Disable {
		name.check(controlPlane.At("disable[%d]", i))
		if name == nodeRestriction {
			controlPlane.At("disable[%d]", i).Warn("turns off NodeRestriction, so a kubelet can change every node, and every pod's status")
		}
	}
	a.declareFlags(controlPlane)

	if hasLimits {
		at := controlPlane.At("eventRateLimit")
		at.AdmissionPlugin(eventRateLimit, "the limits", func(plugin *kubeadm.AdmissionPlugin) error {
			if settings, err := at.PluginSettings(*plugin); err != nil || !a.EventRateLimit.limitsAllOf(settings) {
				at.RefuseWeakening("the limits in the class's admission configuration, which may be stricter")
			}
			plugin.Path = ""
			plugin.Configuration = json.RawMessage(shared.JSON(struct {
				APIVersion string       `json:"apiVersion"`
				Kind       string       `json:"kind"`
				Limits     []EventLimit `json:"limits"`
			}{"eventratelimit.admission.k8s.io/v1alpha1", "Configuration", a.EventRateLimit.Limits}))
			return nil
		})
	}
}

// limitsAllOf reports whether each limit in the plugin's other settings has one here that is at least as low.
func (e EventRateLimit) limitsAllOf(settings []byte) bool {
	var other EventRateLimit
	return yaml.Unmarshal(settings, &other) == nil && !slices.ContainsFunc(other.Limits, func(theirs EventLimit) bool {
		return !slices.ContainsFunc(e.Limits, func(ours EventLimit) bool {
			return ours.Type == theirs.Type && ours.QPS <= theirs.QPS && ours.Burst <= theirs.Burst
		})
	})
}

func (name PluginName) check(controlPlane *kubeadm.ControlPlane) {
	switch minor, known := plugins[name]; {
	case known && !controlPlane.KubernetesAtLeast(minor):
		controlPlane.Refuse("needs Kubernetes 1.%d or later; upgrade first", minor)
	case removedPlugins[name] != 0 && controlPlane.KubernetesAtLeast(removedPlugins[name]):
		controlPlane.Refuse("was removed in Kubernetes 1.%d, whose API server does not start with it; remove it", removedPlugins[name])
	case !known && controlPlane.KubernetesAtLeast(pluginsMinor+1):
		controlPlane.Warn("is not a plugin of Kubernetes 1.%d, the newest that Capivara knows; the API server does not start unless it has that plugin", pluginsMinor)
	case !known:
		controlPlane.Refuse("is not an admission plugin; did you mean %q?", suggest.Nearest(string(name), shared.Strings(slices.Sorted(maps.Keys(plugins)))))
	}
}

func (a Admission) declareFlags(controlPlane *kubeadm.ControlPlane) {
	const enableFlag, disableFlag = "enable-admission-plugins", "disable-admission-plugins"
	classEnabled := splitPlugins(controlPlane.ClassArgument(kubeadm.APIServer, enableFlag))
	classDisabled := splitPlugins(controlPlane.ClassArgument(kubeadm.APIServer, disableFlag))

	// The API server ignores the order of the plugins, so a change of it must not roll machines.
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	disabled := joinWithout(a.enabled(), classDisabled, sorted(shared.Strings(a.Disable)))
	// The flag replaces kubeadm's own, which names NodeRestriction.
	enabled := joinWithout(disabled, classEnabled, []string{nodeRestriction}, sorted(a.enabled()))
	controlPlane.MergedAPIServerArgument(enableFlag, strings.Join(enabled, ","))
	if len(classDisabled)+len(disabled) > 0 {
		controlPlane.MergedAPIServerArgument(disableFlag, strings.Join(disabled, ","))
	}

	controlPlane.RefuseArguments(kubeadm.APIServer, func(name, list string) bool {
		return name == disableFlag && slices.ContainsFunc(splitPlugins(list), func(plugin string) bool { return slices.Contains(enabled, plugin) })
	}, "which turns off a plugin that is turned on")
	controlPlane.RefuseArguments(kubeadm.APIServer, kubeadm.Named("admission-control"), "because the API server does not accept both ways to name plugins")
}

func splitPlugins(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// joinWithout joins lists in order, and leaves out repeated names and those in excluded.
func joinWithout(excluded []string, lists ...[]string) []string {
	var joined []string
	for _, name := range slices.Concat(lists...) {
		if !slices.Contains(joined, name) && !slices.Contains(excluded, name) {
			joined = append(joined, name)
		}
	}
	return joined
}

// Bypasses has the flags that choose or configure the plugins. One plugin in both lists is refused in any case.
func (Admission) Bypasses() shared.Bypasses {
	flags := shared.ByFlags("apiServer", "admission-control", "admission-control-config-file", "disable-admission-plugins")
	return shared.Bypasses{
		"enable": slices.Concat(flags, shared.ByWhen(func(plugin, flag shared.Field) bool {
			return plugin.Str == nodeRestriction && !slices.Contains([]string{"Node,RBAC", "Node,RBAC,Webhook"}, flag.Str)
		}, shared.FlagPaths("apiServer", "authorization-mode", "authorization-config")...)),
		"disable":               shared.ByFlags("apiServer", "admission-control", "enable-admission-plugins"),
		"eventRateLimit.limits": flags,
	}
}

// AboutAdmission holds the documentation that does not come from the schema.
var AboutAdmission = shared.About{
	Rollout: shared.RollsControlPlane,
	Verified: "kube-apiserver 1.34 turns the plugins on and off, keeps NodeRestriction, and limits Events beside Pod Security, alone and merged into a " +
		"class's configuration. It has exactly the plugins that are accepted for 1.34. On guests, AlwaysPullImages changes a pod. No other " +
		"version is run.",
	Example: `
enable: [AlwaysPullImages]
eventRateLimit:
  limits: [{type: Server, qps: 50, burst: 100}]`,
}
