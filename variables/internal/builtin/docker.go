package builtin

import (
	"slices"

	"github.com/tidwall/gjson"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/values"
)

// Cluster API's Docker provider runs neither cloud-init nor Ignition, and imitates a part of each. Its in-memory backend
// only simulates machines, so no value is lost there.

func usesIgnition(template []byte) bool {
	spec := gjson.GetBytes(template, "spec.template.spec")
	return spec.Get("format").Str == "ignition" || spec.Get("kubeadmConfigSpec.format").Str == "ignition"
}

// ignoredByDocker returns a problem for each field of a node variable that the Docker provider would ignore. It names
// fields and never the whole value, so a value of the class or a pack stays in the templates and rolls no machine.
func ignoredByDocker(v *values.Value, usage values.Usage) []values.Problem {
	typed, ok := v.Typed.(interface {
		IgnoredByDocker(ignition bool) map[string]string
	})
	if !ok || !usage.Read || !kubeadm.UsesDocker(usage.Templates) {
		return nil
	}
	remedy := ""
	if usage.Override {
		remedy = "; remove it from the override"
	}
	var problems []values.Problem
	for name, reason := range typed.IgnoredByDocker(slices.ContainsFunc(usage.Templates, usesIgnition)) {
		problems = append(problems, values.Problem{Origin: v.Origin.At(name), Detail: "has no effect with the Docker provider, which " + reason + remedy})
	}
	return problems
}
