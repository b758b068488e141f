package kubeconfig

import (
	"regexp"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/bounds"
)

// The annotations with which Reflector decides where a Secret may be copied.
const (
	reflectorAllowed    = "reflector.v1.k8s.emberstack.com/reflection-allowed"
	reflectorNamespaces = "reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces"
	reflectorSelector   = "reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces-selector"
)

var reflectorKeys = []string{reflectorAllowed, reflectorNamespaces, reflectorSelector}

// maxPatternSteps allows a pattern of some hundred parts. A namespace's name is shorter than that.
const maxPatternSteps = 50_000

// reflectedEverywhere reports whether these annotations let Reflector copy their Secret into every namespace.
func reflectedEverywhere(annotations map[string]string) bool {
	if !strings.EqualFold(strings.TrimSpace(annotations[reflectorAllowed]), "true") {
		return false
	}
	patterns := strings.TrimSpace(annotations[reflectorNamespaces])
	if patterns == "" {
		return strings.TrimSpace(annotations[reflectorSelector]) == ""
	}
	return slices.ContainsFunc(strings.Split(patterns, ","), func(pattern string) bool {
		if bounds.RegexpSteps(pattern, "") > maxPatternSteps {
			return false
		}
		whole, err := regexp.Compile("^(?:" + strings.TrimSpace(pattern) + ")$")
		// If a pattern matches two names as different as these, we assume that it matches every name.
		return err == nil && whole.MatchString("x") && whole.MatchString("7-unrelated-q0")
	})
}
