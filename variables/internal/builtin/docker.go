package builtin

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"capivara.dev/capivara/variables/internal/definition"
)

// Cluster API's Docker provider runs neither cloud-init nor Ignition, and imitates a part of each. Its in-memory backend
// only simulates machines, so no value is lost there.

func onDocker(templates [][]byte) bool {
	return slices.ContainsFunc(templates, func(template []byte) bool {
		if !strings.HasPrefix(gjson.GetBytes(template, "apiVersion").Str, "infrastructure.cluster.x-k8s.io/") {
			return false
		}
		switch gjson.GetBytes(template, "kind").Str {
		case "DockerMachineTemplate", "DockerMachinePoolTemplate":
			return true
		case "DevMachineTemplate", "DevMachinePoolTemplate":
			return gjson.GetBytes(template, "spec.template.spec.backend.docker").Exists()
		default:
			return false
		}
	})
}

func usesIgnition(template []byte) bool {
	spec := gjson.GetBytes(template, "spec.template.spec")
	return spec.Get("format").Str == "ignition" || spec.Get("kubeadmConfigSpec.format").Str == "ignition"
}

// ignoredByDocker returns a problem for each field of a node variable that the Docker provider would ignore. It names
// fields and never the whole value, so a value of the class or a pack stays in the templates and rolls no machine.
func ignoredByDocker(v *definition.Value, usage definition.Usage) []definition.Problem {
	typed, ok := v.Typed.(interface {
		IgnoredByDocker(ignition bool) map[string]string
	})
	if !ok || !usage.Read || !onDocker(usage.Templates) {
		return nil
	}
	remedy := ""
	if usage.Override {
		remedy = "; remove it from the override"
	}
	var problems []definition.Problem
	for name, reason := range typed.IgnoredByDocker(slices.ContainsFunc(usage.Templates, usesIgnition)) {
		problems = append(problems, definition.Problem{Origin: v.Origin.At(name), Detail: "has no effect with the Docker provider, which " + reason + remedy})
	}
	return problems
}
