package variables_test

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// What has been released is under testdata/frozen. No flag rewrites what a file there holds.
var freeze = flag.Bool("freeze", false, "add the files and the outputs that testdata/frozen lacks")

// frozenFile returns a file's content. With -freeze, a missing file is first made from content.
func frozenFile(t *testing.T, path string, content func() string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && *freeze {
		text = []byte(content())
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		t.Fatalf("%v; a new variable is frozen with go test ./variables -freeze", err)
	}
	return string(text)
}

// frozenInput is the first document of a frozen file, so later edits of examples and fixtures do not touch it.
// The other documents are the patched templates.
type frozenInput struct {
	hook.Cluster
	// VariablePacks holds each pack's spec in YAML, by its name.
	VariablePacks map[string]string `json:",omitzero"`
}

func readFrozen(t *testing.T, text string) (input frozenInput, output string) {
	t.Helper()
	first, rest, hasOutput := strings.Cut(text, "\n--- #")
	must(t, yaml.UnmarshalStrict([]byte(first+"\n"), &input))
	if hasOutput {
		output = "--- #" + rest
	}
	return input, output
}

func (in frozenInput) outputs(t *testing.T) string {
	t.Helper()
	if in.VariablePacks == nil && in.Settings["pack"] == "" {
		return outputs(t, in.Cluster)
	}
	var installed hook.Installed
	for name, spec := range in.VariablePacks {
		installed.AddPack(name, spec)
	}
	// A pack's targets name one API version.
	in.Packs = variables.NewPacks(&installed)
	return output(t, "v1beta2 cloud-init", in.Cluster)
}

func TestReleasedValuesGiveTheReleasedBytes(t *testing.T) {
	for _, v := range variables.Catalogue() {
		frozenFile(t, "testdata/frozen/outputs/"+v.Name+".yaml", func() string {
			value := hook.FullValues()[v.Name]
			if v.Scope == variables.ScopeCluster {
				value = v.Example
			}
			input, err := yaml.Marshal(hook.Cluster{Values: hook.Values{v.Name: value}, Class: busyClass, Infrastructure: openStack})
			must(t, err)
			return string(input)
		})
	}
	for _, folder := range []string{"outputs", "packs"} {
		files, err := os.ReadDir(filepath.Join("testdata/frozen", folder))
		must(t, err)
		for _, file := range files {
			t.Run(folder+"/"+file.Name(), func(t *testing.T) { wantFrozenBytes(t, filepath.Join("testdata/frozen", folder, file.Name())) })
		}
	}
}

func wantFrozenBytes(t *testing.T, path string) {
	text := frozenFile(t, path, nil)
	input, released := readFrozen(t, text)
	if released == "" && *freeze {
		released = input.outputs(t)
		must(t, os.WriteFile(path, []byte(text+released), 0o600))
	}
	if diff := cmp.Diff(released, input.outputs(t)); diff != "" {
		t.Errorf("this would roll users' machines (-released +now):\n%s", diff)
	}
	delete(input.Settings, "outputRevision")
	if diff := cmp.Diff(released, input.outputs(t)); diff != "" {
		t.Errorf("a class without outputRevision gets other bytes (-released +now):\n%s", diff)
	}
}
