package translate_test

import (
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/cli/extract/translate"
)

// The variable own is the one whose entry is written.
const variablesYAML = `
- {name: own, required: true, schema: {openAPIV3Schema: {type: string}}}
- {name: text, required: true, schema: {openAPIV3Schema: {type: string}}}
- {name: maybe, schema: {openAPIV3Schema: {type: string}}}
- {name: flag, required: true, schema: {openAPIV3Schema: {type: boolean}}}
- {name: maybeFlag, schema: {openAPIV3Schema: {type: boolean}}}
- {name: size, required: true, schema: {openAPIV3Schema: {type: integer}}}
- {name: names, required: true, schema: {openAPIV3Schema: {type: array, items: {type: string}}}}
- name: disks
  schema:
    openAPIV3Schema:
      type: array
      items: {type: object, required: [size], properties: {name: {type: string}, size: {type: integer}}}
- name: image
  schema:
    openAPIV3Schema: {type: object, properties: {name: {type: string}, public: {type: boolean}}}
`

var scope = func() translate.Scope {
	s := translate.Scope{Part: "machineDeployment", Variables: []clusterv1.ClusterClassVariable{}}
	if err := yaml.UnmarshalStrict([]byte(variablesYAML), &s.Variables); err != nil {
		panic(err)
	}
	return s
}()

func write(enabledIf, template string) (translate.Entry, error) {
	condition, err := scope.Condition(enabledIf)
	if err != nil {
		return translate.Entry{}, err
	}
	value, err := scope.Value(template)
	if err != nil {
		return translate.Entry{}, err
	}
	own, err := scope.Variable("own")
	if err != nil {
		return translate.Entry{}, err
	}
	return translate.Write(own.(translate.Ref), condition, value)
}

func TestConditionsAreWrittenAsAPersonWould(t *testing.T) {
	for enabledIf, want := range map[string]string{
		"{{ if .own }}true{{ end }}":                             "self != ''",
		`{{ ne .own "" }}`:                                       "self != ''",
		"{{ not (empty .own) }}":                                 "self != ''",
		"{{ if .own }}true{{ else }}false{{ end }}":              "self != ''",
		"{{ if .own }}true{{ else }}true{{ end }}":               "",
		`{{ hasKey . "maybe" }}`:                                 "has(vars.maybe)",
		"{{ .flag }}":                                            "vars.flag",
		"{{ .maybeFlag }}":                                       "has(vars.maybeFlag) && vars.maybeFlag",
		`{{ and .names (eq .own "a") }}`:                         "vars.names != [] && self == 'a'",
		`{{ or (eq .own "a") (ne .text "b") }}`:                  "self == 'a' || vars.text != 'b'",
		"{{ if .names }}{{ gt (len .names) 0 }}{{ end }}":        "vars.names != []",
		"{{ with .image }}{{ .public }}{{ end }}":                "has(vars.image) && has(vars.image.public) && vars.image.public",
		"{{ if and .image .image.name .size }}true{{ end }}":     "has(vars.image) && has(vars.image.name) && vars.image.name != '' && vars.size != 0",
		`{{ eq .builtin.machineDeployment.class "gpu-worker" }}`: "builtin.machineDeployment.class == 'gpu-worker'",
	} {
		if entry, err := write(enabledIf, "'{{ .own }}'"); err != nil || entry.When != want || entry.Value != "" {
			t.Errorf("%s\n got %+v, %v\nwant %s", enabledIf, entry, err, want)
		}
	}
}

func TestValuesAreWrittenAsAPersonWould(t *testing.T) {
	for template, want := range map[string]string{
		"{{ .own }}\n":                       "",
		"{{ .own | quote }}":                 "",
		"kind: Secret\nname: {{ .own }}":     "{'kind': 'Secret', 'name': self}",
		"size: {{ .size }}\nmode: 0644":      "{'size': vars.size, 'mode': 420}",
		"{{ .size }}Gi":                      "string(double(vars.size)) + 'Gi'",
		"name: {{ .text }}":                  "{?'name': optional.ofNonZeroValue(vars.text)}",
		"name: '{{ .image.name }}'":          "{'name': vars.?image.name.orValue('<no value>')}",
		"servers: {{ toJson .names }}":       "{'servers': vars.names}",
		`'{{ .text | default "it's" | x }}'`: "is not a Go template",

		`node:{{ .builtin.machineDeployment.version | replace "+" "_" }}`:                                                    "'node:' + version.replace('+', '_')",
		`"{{ .maybe | default "small" }}"`:                                                                                   "has(vars.maybe) && vars.maybe != '' ? vars.maybe : 'small'",
		"[ {{ range .names }} { id: '{{ . }}' }, {{ end }} ]":                                                                "vars.names.map(item, {'id': item})",
		"- a\n{{- range $i, $name := .names }}\n- {{ $name }}\n{{- end }}":                                                   "['a'] + vars.names",
		"- a\n{{- if .flag }}\n- b\n{{- end }}":                                                                              "['a'] + (vars.flag ? ['b'] : [])",
		"dns:\n{{- range .names }}\n- {{ . }}\n{{- end }}":                                                                   "{?'dns': optional.ofNonZeroValue(vars.names)}",
		"{{ if .flag }}ref{{ else }}filter{{ end }}:\n  name: {{ .own }}{{ if .size }}-{{ .builtin.cluster.name }}{{ end }}": "{(vars.flag ? 'ref' : 'filter'): {'name': self + (vars.size != 0 ? '-' + builtin.cluster.name : '')}}",

		`{{ printf "%s-%s" (index . "own") .text | quote }}`: "self + '-' + vars.text",
		`{{ printf "%s" .maybe }}`:                           "where maybe is not set",
		`{{ printf "%5s" .own }}`:                            "calls printf",
		"{{ toJson . }}":                                     "reads all variables at once",
		"[{{ .own }}]":                                       "each comma starts another item",
		"{{ .own | b64enc }}":                                "calls b64enc",
		"{{ .names }}":                                       "prints a list",
		"{{ .unknown }}":                                     "reads unknown, which no schema declares",
		"{{ .builtin.controlPlane.version }}":                "is not always set for this template",
		"public: {{ .image.public }}":                        "prints <no value> where image.public is not set",
		"text: |\n  a\n  {{ .own }}":                         "several lines of text",
		"node:{{ .text }}":                                   "YAML reads an empty one differently",
		"'{{ range .names }}{{ . }},{{ end }}'":              "has a range that does not make one item",
		"{{ if eq .size 1 }}a{{ else }}b{{ end }}":           "calls eq",
	} {
		entry, err := write("{{ if .own }}true{{ end }}", template)
		if err == nil && entry.Value != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s\n got %s (%v)\nwant %s", template, entry.Value, err, want)
		}
	}
}
