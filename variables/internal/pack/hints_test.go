package pack_test

import (
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestCommonMistakesSayWhatToWriteInstead(t *testing.T) {
	const pathForm = "write a target's name, then the fields below spec.template.spec with dots between them"
	for entry, message := range map[string]string{
		"sets: [machines.spec.template.spec.flavor]": `has no field "spec"; a path starts below the template's spec.template.spec`,
		"sets: [machines.metadata.labels]":           "a path starts below",
		"sets: [/spec/template/spec/flavor]":         pathForm,
		"sets: [machines/rootVolume/type]":           pathForm,
		"sets: [spec.template.spec.flavor]":          pathForm,
		"sets: [flavor]":                             pathForm,
		"sets: [machines.sizeGiB]":                   `did you mean "rootVolume.sizeGiB"?`,
		"sets: [machines.labels.example.com/team]":   `write a key that has dots as in labels["example.com/key"]`,

		"sets: [machines.flavor], schema: {openAPIV3Schema: {type: string}}":      "put its keywords directly under schema",
		"sets: [machines.memoryMiB], schema: {maximum: '8'}":                      "schema: maximum cannot be a JSON string",
		"sets: [machines.memoryMiB], schema: integer":                             "schema: cannot be a JSON string",
		"sets: [machines.sshKeyName], schema: {maximum: 8}":                       "minimum and maximum have no effect on a field of the type string",
		"sets: [machines.tags], schema: {maxLength: 8}":                           "have no effect on a field of the type array",
		"sets: [machines.tags], schema: {items: {maxItems: 8}}":                   "have no effect on a field of the type string",
		"sets: [machines.rootVolume], fields: [type], schema: {required: [iops]}": `required has "iops", which is not a field of the variable`,
		"sets: [machines.port], schema: {maximum: 8, maxLength: 8}":               "",
		"sets: [machines.cpuShare], schema: {maximum: 1}":                         "",
		"sets: [machines.labels], schema: {required: [team]}":                     "",
		"sets: [machines.extra], schema: {properties: {a: {}}, required: [a, b]}": "",

		"sets: [machines.flavor], when: '{{ if .v }}true{{ end }}'": "when: must be CEL, such as self or vars.name, and not a Go template",
		`sets: [machines.image], value: "{'id': self}"`:             "self has the type of the first field in sets, unless the variable has a schema with a type",
	} {
		t.Run(entry, func(t *testing.T) {
			_, err := discover(t, withPack("[{name: v, "+entry+"}]", nil))
			expectError(t, err, message)
		})
	}

	_, err := discover(t, withSpec("variables: [{name: v, sets: [machines.flavor]}]", nil))
	expectError(t, err, `there is no target "machines"; add it to the pack's targets`)

	c := withPack("[{name: v, sets: [machines.labels], schema: {type: object}}]", nil)
	c.Values = hook.Values{"v": "{team: shop}"}
	c.Refused(t, "v.team: is not a field; the schema has neither properties nor additionalProperties")
}
