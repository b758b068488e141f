package controlplane

import (
	"reflect"
	"slices"

	"k8s.io/apiserver/pkg/apis/audit"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// checkClassPolicy keeps a pack from replacing a policy of the class that may log more.
func (a Audit) checkClassPolicy(controlPlane *kubeadm.ControlPlane) {
	at := controlPlane.At("preset")
	if a.Policy != nil {
		at = controlPlane.At("policy")
	} else if a.PolicyFrom != nil {
		at = controlPlane.At("policyFrom")
	}
	classPath := controlPlane.ClassArgument(kubeadm.APIServer, auditPolicyFlag)
	if !at.IsLeftToPack() || classPath == "" || classPath == auditPolicyPath {
		return
	}
	var class auditv1.Policy
	file, err := controlPlane.ClassFile(controlPlane.HostPath(classPath))
	if err != nil || yaml.Unmarshal([]byte(file.Content), &class) != nil || !a.logsAllOf(class) {
		at.RefuseWeakening("the class's audit policy " + classPath + ", which may log more")
	}
}

// logsAllOf compares the highest level of another policy with the lowest of this one. A preset counts as its level.
func (a Audit) logsAllOf(other auditv1.Policy) bool {
	lowest := audit.Level(a.Preset)
	if a.Policy != nil {
		var own auditv1.Policy
		_ = yaml.Unmarshal([]byte(a.policy()), &own) // Validate has decoded it.
		if reflect.DeepEqual(own.Rules, other.Rules) {
			return true
		}
		lowest = lowestLevel(own.Rules)
	}
	return !slices.ContainsFunc(other.Rules, func(rule auditv1.PolicyRule) bool { return lowest.Less(audit.Level(rule.Level)) })
}

func lowestLevel(rules []auditv1.PolicyRule) audit.Level {
	lowest := audit.LevelRequestResponse
	for _, rule := range rules {
		if level := audit.Level(rule.Level); level.Less(lowest) {
			lowest = level
		}
		if matchesAll := len(rule.Users)+len(rule.UserGroups)+len(rule.Verbs)+len(rule.Resources)+len(rule.Namespaces)+len(rule.NonResourceURLs) == 0; matchesAll {
			return lowest
		}
	}
	return audit.LevelNone
}
