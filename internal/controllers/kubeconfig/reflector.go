package kubeconfig

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The annotations with which Reflector decides where a Secret may be copied.
const (
	reflectorAllowed    = "reflector.v1.k8s.emberstack.com/reflection-allowed"
	reflectorNamespaces = "reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces"
	reflectorSelector   = "reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces-selector"
)

var reflectorKeys = []string{reflectorAllowed, reflectorNamespaces, reflectorSelector}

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
		if isCostly(pattern) {
			return false
		}
		whole, err := regexp.Compile("^(?:" + strings.TrimSpace(pattern) + ")$")
		// If a pattern matches two names as different as these, we assume that it matches every name.
		return err == nil && whole.MatchString("x") && whole.MatchString("7-unrelated-q0")
	})
}

var repetition = regexp.MustCompile(`\{(\d+)\}`)

// isCostly says whether a pattern could compile to a large program, as a{1000} is a thousand times a. A pattern has no
// comma, so each count is exact.
func isCostly(pattern string) bool {
	const mostCopies = 64 // A namespace's name is shorter.
	copies := 1.0
	for _, match := range repetition.FindAllStringSubmatch(pattern, -1) {
		count, _ := strconv.ParseFloat(match[1], 64)
		copies *= max(count, 1)
	}
	return copies > mostCopies
}
