package variables_test

import (
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

func TestTheClassStatusHasOnlyTheFieldsThatAreRead(t *testing.T) {
	class := discovered(t, settings{"variables": "kubeconfig", "values.db": "{token: hunter2}", "pack": `
variables: [{name: db, schema: {type: object, additionalProperties: {type: string}}}]
values:
- {name: weak, set: {db: {host: a, password: hunter2}}, compute: {db.key: "'hunter2'", db.port: "vars.db.host + '1'"}}
- {name: enforced, enforce: true, set: {db: {secret: hunter2}}, compute: {kubeconfig.metadata.labels.db: "vars.db.port"}}`})
	if status := hook.JSON(class.Status.Variables[0]); strings.Contains(status, "hunter2") {
		t.Errorf("the status of kubeconfig has a password: %s", status)
	}
	for want, own := range map[string]hook.Values{"a1": nil, "b1": {"db": "{host: b, secret: hunter2}"}} {
		got := variables.ResolveCluster(class, clusterWith(own)).Kubeconfig
		if got.Err != nil || string(got.Value.Metadata.Labels["db"]) != want {
			t.Errorf("got %+v and the error %v, want the label %s", got.Value, got.Err, want)
		}
	}
}

func TestARefusalOfAPackQuotesNoSecret(t *testing.T) {
	for rest, want := range map[string]string{
		"default: hunter2, schema: {type: string, pattern: '^a$'}}]":                                                  "should match",
		"default: hunter2, schema: {type: string, enum: [a]}}]":                                                       "supported values",
		"default: hunter2, schema: {type: string, format: uuid}}]":                                                    "must be of type uuid",
		`default: hunter2, schema: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: "self == 'a'"}]}}]`: "failed rule",
		"schema: {type: string, format: uuid}}], values: [{name: a, set: {password: hunter2}}]":                       "must be of type uuid",
		`schema: {type: string}}], values: [{name: a, compute: {password: "'hunter2"}}]`:                              "column 1: Syntax error",
		`schema: {type: string}}], values: [{name: a, compute: {password: '"a" "hunter2"'}}]`:                         "column 5: Syntax error",
		`schema: {type: string}}], values: [{name: a, compute: {password: "size('a' 'hunter2')"}}]`:                   "Syntax error",
		"default: *hunter2}]": "YAML",
	} {
		_, err := variables.ParseSettings(settings{"pack": "{variables: [{name: password, " + rest + "}"})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q and no password", rest, err, want)
		}
	}
}
