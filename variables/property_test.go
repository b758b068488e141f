package variables_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/variables"
	"capivara.dev/capivara/variables/internal/values"
)

// The seed is fixed, so a run never fails by chance. Pass -rapid.seed and -rapid.checks to explore.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// awkwardText is made of what means something to YAML, Jinja, a shell, systemd or TOML.
var awkwardText = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"a", "Zoë", "0", "0123", "1.5", "yes", "null", "~", " ", "  ", "\t", ": ", ":", " #", "- ", "'", `"`, `\`, `\n`, "|", ">", "&", "*", "!", "%", "@", "`", ",",
		"{", "}", "{{", "}}", "{%", "{#", "${#a}", "$(id)", "[", "]", "---", "=", "\u00a0", "\u0085", "\u2028", "\ufeff", "😀",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces"), "")
})

var awkwardLines = rapid.Custom(func(t *rapid.T) string {
	line := rapid.OneOf(awkwardText, rapid.SampledFrom([]string{"", " ", "plain", "  indented", "\r", "\x00", "\x1b"}))
	return strings.Join(rapid.SliceOfN(line, 1, 5).Draw(t, "lines"), "\n") + rapid.SampledFrom([]string{"", "\n", "\n", "\n\n"}).Draw(t, "end")
})

// drawCluster draws values, overrides and a class whose names collide with ours, for either API version.
func drawCluster(t *rapid.T) func(apiVersion string) hook.Cluster {
	names := rapid.SampledFrom([]string{"a", "b", "m", "v", "z"})
	arguments := rapid.MapOfN(names, names, 1, 4)
	examples, full := hook.Examples(variables.ScopeNode, variables.ScopeControlPlane), hook.FullValues()
	generated := hook.Values{
		"extraArgs": hook.JSON(map[string]map[string]string{"kubelet": arguments.Draw(t, "kubelet"), "apiServer": arguments.Draw(t, "apiServer")}),
		"ntp":       hook.JSON(map[string][]string{"servers": rapid.SliceOfN(names, 0, 3).Draw(t, "servers")}),
		"users":     fmt.Sprintf(`[{"name": %q, "shell": "/bin/sh"}]`, names.Draw(t, "user")),
		"nodeSetup": fmt.Sprintf(`{"files": [{"path": "/%s", "content": %s}, {"path": "/home/a/b", "content": "", "owner": "a"}], "preKubeadmCommands": ["a", "a"]}`, names.Draw(t, "file"), hook.JSON(awkwardLines.Draw(t, "content"))),
	}
	values := hook.Values{}
	for _, name := range slices.Sorted(maps.Keys(full)) {
		if value := rapid.SampledFrom([]string{"", examples[name], full[name], generated[name]}).Draw(t, name); value != "" {
			values[name] = value
		}
	}
	override := hook.Values{"users": generated["users"], "node": examples["node"]}

	classArguments, ignition := arguments.Draw(t, "class arguments"), rapid.Bool().Draw(t, "ignition")
	classParts := rapid.SliceOfDistinct(rapid.SampledFrom([]string{
		"users: [{name: a}, {name: m, sudo: ALL}]", "files: [{path: /b, content: x}, {path: /z, content: x}]", "ntp: {servers: [m]}",
		"preKubeadmCommands: [a, b]", "postKubeadmCommands: [a]", "clusterConfiguration: {apiServer: {extraArgs: ARGUMENTS, certSANs: [a]}}",
		"joinConfiguration: {patches: {directory: /patches}, nodeRegistration: {kubeletExtraArgs: ARGUMENTS, taints: []}}",
	}), rapid.ID).Draw(t, "class")

	return func(apiVersion string) hook.Cluster {
		written := hook.JSON(classArguments)
		if apiVersion == "v1beta2" {
			var list []map[string]string
			for _, name := range slices.Sorted(maps.Keys(classArguments)) {
				list = append(list, map[string]string{"name": name, "value": classArguments[name]})
			}
			written = hook.JSON(list)
		}
		return hook.Cluster{
			APIVersion: apiVersion, Ignition: ignition, Values: values,
			Class: strings.ReplaceAll(strings.Join(classParts, "\n"), "ARGUMENTS", written),
			Pools: []hook.Template{{Name: hook.Worker}, {Name: "other", Overrides: override, MachinePool: true}},
		}
	}
}

var (
	apiVersions      = rapid.SampledFrom([]string{"v1beta1", "v1beta2"})
	kubeadmTemplates = []string{hook.ControlPlane, hook.Worker, "other"}
)

func TestPatchingTwiceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		once := drawCluster(t)(apiVersions.Draw(t, "version")).Patch(t)
		twice, err := hook.Call(once.GeneratePatchesRequest)
		if err != nil || len(twice.Changed) > 0 {
			t.Fatalf("the second pass gave %v:\n%s", err, cmp.Diff(once.Spec(hook.ControlPlane), twice.Spec(hook.ControlPlane)))
		}
	})
}

func TestUnknownFieldsSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster := drawCluster(t)(apiVersions.Draw(t, "version"))
		// One more field in every object of the class, but for the entries that ours may replace and v1beta1's arguments.
		var class map[string]any
		if err := yaml.Unmarshal([]byte(cluster.Class+"\nmounts: [[a, b]]"), &class); err != nil {
			t.Fatal(err)
		}
		added := addUnknownFields(class)
		files, _ := class["files"].([]any)
		class["files"] = append(files, map[string]any{"path": "/class-only", "unknownField": []any{1, "two"}})
		cluster.Class = hook.JSON(class)

		patched := cluster.Patch(t)
		for _, uid := range kubeadmTemplates {
			if got := strings.Count(patched.Spec(uid), "unknownField"); got != added+1 {
				t.Fatalf("%s has %d of %d unknown fields:\n%s", uid, got, added+1, patched.Spec(uid))
			}
		}
	})
}

func addUnknownFields(object map[string]any) (added int) {
	for name, child := range object {
		if child, isObject := child.(map[string]any); isObject && !strings.HasSuffix(name, "xtraArgs") {
			added += addUnknownFields(child)
		}
	}
	object["unknownField"] = "kept"
	return added + 1
}

func TestOrderOfCatalogueVariablesAndItemsDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster := drawCluster(t)(apiVersions.Draw(t, "version"))
		ordered := cluster.Patch(t)

		defer variables.ReorderCatalogue(func(catalogue []*values.Definition) []*values.Definition {
			return rapid.Permutation(catalogue).Draw(t, "catalogue")
		})()
		request := cluster.Request()
		request.Variables = rapid.Permutation(request.Variables).Draw(t, "variables")
		request.Items = rapid.Permutation(request.Items).Draw(t, "items")
		for i := range request.Items {
			slices.Reverse(request.Items[i].Variables)
		}
		shuffled, err := hook.Call(request)
		if err != nil {
			t.Fatal(err)
		}
		for _, uid := range kubeadmTemplates {
			if diff := cmp.Diff(ordered.Spec(uid), shuffled.Spec(uid)); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

// Otherwise machines would roll when a class moves from one version to the other.
func TestBothAPIVersionsAgreeAfterConversion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster := drawCluster(t)
		old, current := cluster("v1beta1").Patch(t), cluster("v1beta2").Patch(t)
		if diff := cmp.Diff(old.ControlPlane(), current.ControlPlane()) + cmp.Diff(old.Kubeadm("other"), current.Kubeadm("other")); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAnyFileContentReachesTheNodeUnchanged(t *testing.T) {
	read := testnode.Parser(t)
	rapid.Check(t, func(t *rapid.T) {
		contents := rapid.SliceOfN(awkwardLines, 8, 8).Draw(t, "contents")
		name := strings.NewReplacer("/", "", "\t", "").Replace(awkwardText.Draw(t, "name"))
		var files []map[string]string
		for i, content := range contents {
			files = append(files, map[string]string{"path": fmt.Sprintf("/%d%s", i, name), "content": content})
		}
		cluster := hook.Cluster{Ignition: rapid.Bool().Draw(t, "ignition"), Values: hook.Values{"nodeSetup": `{"files":` + hook.JSON(files) + `}`}}
		node := read(t, testnode.Machine{Spec: cluster.Patch(t).Kubeadm(hook.Worker), Join: true}.UserData(t))
		for _, file := range files {
			if got, exists := node.Files[file["path"]]; !exists || string(got.Content) != file["content"] {
				t.Fatalf("%q holds %q (exists: %v), want %q", file["path"], got.Content, exists, file["content"])
			}
		}
	})
}

func TestAnyUserTextReachesTheNodeUnchanged(t *testing.T) {
	read := testnode.Parser(t)
	rapid.Check(t, func(t *rapid.T) {
		// Any text may stand in the comment of a rule or a key.
		key := rapid.Map(awkwardText, func(comment string) string { return "ssh-ed25519 AAAA " + comment })
		want := testnode.User{
			Sudo: "ALL=(ALL) NOPASSWD: ALL # " + awkwardText.Draw(t, "sudo"), Keys: rapid.SliceOfNDistinct(key, 6, 6, rapid.ID).Draw(t, "keys"), PasswordLocked: true,
		}
		value := fmt.Sprintf(`[{"name": "ops", "sudo": %s, "sshAuthorizedKeys": %s}]`, hook.JSON(want.Sudo), hook.JSON(want.Keys))
		cluster := hook.Cluster{Ignition: rapid.Bool().Draw(t, "ignition"), Values: hook.Values{"users": value}}
		got := read(t, testnode.Machine{Spec: cluster.Patch(t).Kubeadm(hook.Worker), Join: true}.UserData(t)).Users["ops"]
		if got.Sudo != want.Sudo || !slices.Equal(got.Keys, want.Keys) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestAnyAcceptedCommandReachesTheShellUnchanged(outer *testing.T) {
	read, root := testnode.Parser(outer), testnode.NewRoot(outer)
	accepted := 0
	rapid.Check(outer, func(t *rapid.T) {
		// A quoted here-document hands the text back as the shell got it.
		text := strings.Join(rapid.SliceOfN(awkwardText, 1, 2).Draw(t, "lines"), "\n") + "\n"
		command := "cat >out <<'END'\n" + text + "END"
		cluster := hook.Cluster{Ignition: rapid.Bool().Draw(t, "ignition"), Values: hook.Values{"nodeSetup": `{"preKubeadmCommands": [` + hook.JSON(command) + `]}`}}
		patched, err := hook.Call(cluster.Request())
		if err != nil {
			if !strings.Contains(err.Error(), "control character") {
				t.Fatal(err)
			}
			return
		}
		accepted++
		output, err := root.Install(read(t, testnode.Machine{Spec: patched.Kubeadm(hook.Worker), Join: true}.UserData(t))).Boot()
		if got := root.Text("/out"); err != nil || got != text {
			t.Fatalf("got %q, want %q: %v\n%s", got, text, err, output)
		}
	})
	if accepted < 30 {
		outer.Errorf("only %d commands were accepted", accepted)
	}
}
