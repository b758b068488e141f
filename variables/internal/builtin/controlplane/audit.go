package controlplane

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/apis/audit"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	auditvalidation "k8s.io/apiserver/pkg/apis/audit/validation"
	"k8s.io/utils/ptr"
	strictjson "sigs.k8s.io/json"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Audit makes the API server write an audit log. The log is /var/log/kubernetes/audit/audit.log on each control plane node,
// or the API server's standard output. Set exactly one of preset, policy and policyFrom. The audit flags that it sets
// replace the class's flags of the same names. A pack's value is refused if the class may log more, or keeps its log longer.
// +capivara:variable
// +kubebuilder:validation:XValidation:rule=`!has(self.preset) || !has(self.policyFrom)`,message="set only one of preset, policy and policyFrom"
type Audit struct {
	// preset is how much to log of each request. No preset logs health checks, or the bodies of Secrets, ConfigMaps,
	// token requests and reviews, or certificate signing requests. RequestResponse logs responses to changes only.
	// +kubebuilder:validation:Enum=Metadata;Request;RequestResponse
	Preset string `json:"preset,omitempty"`

	// policy is a whole audit.k8s.io/v1 Policy. Its apiVersion and kind may be left out.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	Policy *runtime.RawExtension `json:"policy,omitempty" merge:"replace"`

	// policyFrom takes the Policy from a Secret. Capivara cannot validate it there.
	PolicyFrom *shared.SecretFile `json:"policyFrom,omitempty"`

	// log says where the log goes, and how it is rotated.
	Log AuditLog `json:"log,omitempty"`
}

// AuditLog says where the log goes, and limits the size and age of its files.
// +kubebuilder:validation:XValidation:rule=`!has(self.stdout) || !self.stdout || !has(self.maxAgeDays) && !has(self.maxBackups) && !has(self.maxSizeMB)`,message="stdout writes no file, so remove maxAgeDays, maxBackups and maxSizeMB"
type AuditLog struct {
	// stdout writes the events to the API server's standard output instead of a file, where a collector of container logs
	// finds them. The kubelet then rotates them, by its `containerLogMaxSize` and `containerLogMaxFiles`, and anyone who may
	// read the logs of pods in kube-system can read them.
	Stdout *bool `json:"stdout,omitempty"`

	// maxAgeDays is how many days old files are kept. Defaults to 30.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=36500
	MaxAgeDays int32 `json:"maxAgeDays,omitempty"`

	// maxBackups is how many old files are kept. Defaults to 10.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	MaxBackups int32 `json:"maxBackups,omitempty"`

	// maxSizeMB is the size in megabytes at which a file is rotated. Defaults to 100.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	MaxSizeMB int32 `json:"maxSizeMB,omitempty"`
}

const (
	auditAPIVersion = "audit.k8s.io/v1"
	auditPolicyFlag = "audit-policy-file"
	auditPolicyPath = configFolder + "audit-policy.yaml"
)

const (
	defaultAuditMaxAgeDays = 30
	defaultAuditMaxBackups = 10
	defaultAuditMaxSizeMB  = 100
)

// Validate checks a policy with the API server's own validation. CEL cannot see a field without a schema.
func (a Audit) Validate() field.ErrorList {
	path := field.NewPath("policy")
	switch hasOtherSource := a.Preset != "" || a.PolicyFrom != nil; {
	case a.Policy != nil && hasOtherSource:
		return field.ErrorList{field.Forbidden(path, "set only one of preset, policy and policyFrom")}
	case a.Policy == nil && !hasOtherSource && a.Log != AuditLog{}:
		return field.ErrorList{field.Required(field.NewPath("log"), "needs preset, policy or policyFrom")}
	case a.Policy == nil:
		return nil
	}

	var policy auditv1.Policy
	unknown, err := strictjson.UnmarshalStrict(a.Policy.Raw, &policy)
	if err = cmp.Or(append(unknown, err)...); err != nil {
		return field.ErrorList{field.Forbidden(path, "is not an audit Policy: "+err.Error())}
	}
	if cmp.Or(policy.APIVersion, auditAPIVersion) != auditAPIVersion || cmp.Or(policy.Kind, "Policy") != "Policy" || len(policy.Rules) == 0 {
		return field.ErrorList{field.Forbidden(path, "must be a Policy of "+auditAPIVersion+" with at least one rule")}
	}
	var internal audit.Policy
	if err := auditv1.Convert_v1_Policy_To_audit_Policy(&policy, &internal, nil); err != nil {
		return field.ErrorList{field.InternalError(path, err)}
	}
	errs := auditvalidation.ValidatePolicy(&internal)
	for _, err := range errs {
		err.Field = "policy." + err.Field
	}
	return errs
}

// Declare writes the policy, and mounts and rotates the log.
func (a Audit) Declare(controlPlane *kubeadm.ControlPlane) {
	a.checkClassPolicy(controlPlane)
	controlPlane.APIServerFile(auditPolicyFlag, kubeadm.File{Path: auditPolicyPath, Content: a.policy(), From: a.PolicyFrom, FromField: "policyFrom"})
	if ptr.Deref(a.Log.Stdout, false) {
		controlPlane.At("log.stdout").Argument(kubeadm.APIServer, "audit-log-path", "-")
		return
	}
	controlPlane.APIServerOutput("audit-log-path", "/var/log/kubernetes/audit/audit.log")
	declareLimit := func(field, flag string, limit int32) {
		controlPlane.At("log.%s", field).Argument(kubeadm.APIServer, flag, strconv.Itoa(int(limit)))
	}
	declareLimit("maxAgeDays", "audit-log-maxage", cmp.Or(a.Log.MaxAgeDays, defaultAuditMaxAgeDays))
	declareLimit("maxBackups", "audit-log-maxbackup", cmp.Or(a.Log.MaxBackups, defaultAuditMaxBackups))
	declareLimit("maxSizeMB", "audit-log-maxsize", cmp.Or(a.Log.MaxSizeMB, defaultAuditMaxSizeMB))
}

// presetStart is the start of every preset. The API server uses the first rule that matches a request.
const presetStart = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
- level: None
  nonResourceURLs: ["/healthz*", "/livez*", "/readyz*", /version]
- level: Metadata
  resources:
  - {group: "", resources: [secrets, configmaps, serviceaccounts/token]}
  - {group: authentication.k8s.io, resources: [tokenreviews]}
  - {group: certificates.k8s.io}
`

func (a Audit) policy() string {
	switch {
	case a.Policy != nil:
		var policy map[string]json.RawMessage
		_ = json.Unmarshal(a.Policy.Raw, &policy) // Validate has decoded it.
		policy["apiVersion"] = json.RawMessage(strconv.Quote(auditAPIVersion))
		policy["kind"] = json.RawMessage(`"Policy"`)
		return shared.YAML(policy)
	case a.Preset == "RequestResponse":
		return presetStart + "- level: Request\n  verbs: [get, list, watch]\n- level: RequestResponse\n"
	default:
		return presetStart + "- level: " + a.Preset + "\n"
	}
}

// Bypasses has what keeps less of the log than the defaults do.
func (Audit) Bypasses() shared.Bypasses {
	flags := shared.ByWhen(func(_, flag shared.Field) bool {
		losesNothing := []string{"audit-log-compress=true", "audit-log-format=json", "audit-log-mode=blocking", "audit-log-mode=blocking-strict"}
		return strings.HasPrefix(flag.Key, "audit-log-") && !slices.Contains(losesNothing, flag.Key+"="+flag.Str)
	}, "extraArgs.apiServer")
	shorter := slices.Concat(flags,
		shared.ByWhen(shared.Is("true"), "audit.log.stdout"),
		shared.ByWhen(shared.IsBelow(defaultAuditMaxAgeDays), "audit.log.maxAgeDays"),
		shared.ByWhen(shared.IsBelow(defaultAuditMaxBackups), "audit.log.maxBackups"),
		shared.ByWhen(shared.IsBelow(defaultAuditMaxSizeMB), "audit.log.maxSizeMB"),
	)
	return shared.Bypasses{
		"preset": shorter, "policy": shorter, "policyFrom": shorter,
		"log.maxAgeDays": shorter, "log.maxBackups": shorter, "log.maxSizeMB": shorter,
		// Collectors of container logs look in the default folder.
		"log.stdout": slices.Concat(flags, shared.ByWhen(func(stdout, _ shared.Field) bool { return stdout.Bool() }, "kubelet.podLogsDir")),
	}
}

// AboutAudit holds the documentation that does not come from the schema.
var AboutAudit = shared.About{
	Rollout: shared.RollsControlPlane,
	Verified: "kube-apiserver 1.34 writes events with the preset RequestResponse, and they contain no Secret or token. On guests, events reach the " +
		"node's file and the pod's standard output. Rotation of the log is not tested.",
	Example: `
preset: Metadata
log: {maxAgeDays: 30, maxBackups: 10, maxSizeMB: 100}`,
}
