package manifest

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestPlaceholdersAreToldFromShellVariables(t *testing.T) {
	for spec, want := range map[string]string{
		`{version: "${VERSION}"}`:                 "spec.version: ${VERSION} is not filled in",
		`{name: "${CLUSTER_NAME}-md-0"}`:          "spec.name: ${CLUSTER_NAME} is not filled in",
		`{replicas: "${COUNT:=1}"}`:               "spec.replicas: ${COUNT} is not filled in",
		`{keys: ["${KEY:-no key}"]}`:              "spec.keys[0]: ${KEY} is not filled in",
		`{files: [{content: "${CLOUD_CONF}"}]}`:   "spec.files[0].content: ${CLOUD_CONF} is not filled in",
		`{joinConfiguration: {name: "${HOST}"}}`:  "spec.joinConfiguration.name: ${HOST} is not filled in",
		`{image: "${IMAGE}", script: envsubst}`:   "spec.image: ${IMAGE} is not filled in",
		`{preKubeadmCommands: ["${HOME}/run"]}`:   "",
		`{files: [{content: "cd ${HOME}\nls"}]}`:  "",
		`{files: [{content: "PATH=${PATH}:/x"}]}`: "",
		`{name: "$${ESCAPED}"}`:                   "",

		`{variables: [{name: bootCommands, value: ["${HOME}/run"]}]}`:                "",
		`{jsonPatches: [{path: /spec/preKubeadmCommands/-, value: "${HOME}/run"}]}`:  "",
		`{joinConfiguration: {name: "${HOST}"}, preKubeadmCommands: [envsubst < x]}`: "",
	} {
		objects, err := readText("kind: Thing\nmetadata: {name: a}\nspec: " + spec)
		if err != nil {
			t.Fatal(err)
		}
		err = errors.Join(objects[0].Placeholders()...)
		if want == "" && err != nil || want != "" && !strings.HasPrefix(fmt.Sprint(err), "standard input:1: Thing a: "+want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}
