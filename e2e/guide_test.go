package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/programs"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

func readFromRoot(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testprogram.Root(), path))
	fixture.Must(t, err)
	return string(text)
}

// codeBlocks returns a page's blocks whose language matches a regular expression. A block in a list loses its indentation.
func codeBlocks(t *testing.T, page, languages string) []string {
	t.Helper()
	var blocks []string
	fence := regexp.MustCompile("(?ms)^( *)```(?:" + languages + ")\n(.*?)^ *```")
	for _, match := range fence.FindAllStringSubmatch(readFromRoot(t, page), -1) {
		indentation := regexp.MustCompile("(?m)^" + match[1])
		blocks = append(blocks, indentation.ReplaceAllString(match[2], ""))
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no block of %s", page, languages)
	}
	return blocks
}

// blockWith returns the first block that has a text.
func blockWith(t *testing.T, blocks []string, text string) string {
	t.Helper()
	i := slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, text) })
	if i < 0 {
		t.Fatalf("no example has %q", text)
	}
	return blocks[i]
}

// followGuide types a page's commands into a shell, and compares what they print. The page's YAML must be in the files.
func followGuide(t *testing.T, page string, files ...string) {
	t.Helper()
	wantQuotedFrom(t, codeBlocks(t, page, "yaml"), files...)
	shellIn(t, fixture.NewNamespace(t)).follow(t, codeBlocks(t, page, "sh|console")...)
}

// wantQuotedFrom fails the test unless the files have each block, apart from white space.
func wantQuotedFrom(t *testing.T, blocks []string, files ...string) {
	t.Helper()
	var example string
	for _, file := range files {
		example += readFromRoot(t, file)
	}
	for _, block := range blocks {
		if !strings.Contains(words(example), words(block)) {
			t.Errorf("%v do not have:\n%s", files, block)
		}
	}
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

// shell runs the commands of the docs. It has capivara, and a kubectl whose context is the namespace.
type shell struct {
	dir       string
	env       []string
	namespace string
}

// shellIn returns a shell in the repository's root.
func shellIn(t *testing.T, ns *fixture.Namespace) shell {
	t.Helper()
	config, err := clientcmd.LoadFromFile(ns.Kubeconfig)
	fixture.Must(t, err)
	config.Contexts[config.CurrentContext].Namespace = ns.Name
	home := t.TempDir()
	fixture.Must(t, clientcmd.WriteToFile(*config, filepath.Join(home, ".kube", "config")))
	fixture.Must(t, os.Symlink(fixture.CapivaraBinary(t), filepath.Join(home, "capivara")))
	kubernetes, err := programs.Kubernetes()
	fixture.Must(t, err)
	return shell{
		dir:       testprogram.Root(),
		env:       []string{"HOME=" + home, "PATH=" + home + ":" + kubernetes + ":" + os.Getenv("PATH")},
		namespace: ns.Name,
	}
}

// follow runs blocks in order. A script must succeed. In a block that starts with a prompt, each command must print
// what follows it.
func (s shell) follow(t *testing.T, blocks ...string) {
	t.Helper()
	for _, block := range blocks {
		session, hasPrompt := strings.CutPrefix(block, "$ ")
		if !hasPrompt {
			if output, err := s.run(t, block); err != nil {
				t.Fatalf("%s%s%v", block, output, err)
			}
			continue
		}
		for shown := range strings.SplitSeq(session, "\n$ ") {
			command, output, _ := strings.Cut(shown, "\n")
			s.wantOutput(t, command, output)
		}
	}
}

var readsFilesOnly = regexp.MustCompile(`--from|capivara (render|(values|variables) .*-f )`)

// wantOutput repeats a command that reads from the cluster until the controllers have caught up.
func (s shell) wantOutput(t *testing.T, command, want string) {
	t.Helper()
	check := func() error {
		// Some commands are meant to fail, and their output shows that.
		got, _ := s.run(t, command)
		normalize := strings.TrimSpace
		if strings.Contains(got, s.namespace) {
			// The docs use the namespace default, and its shorter name may move a table's columns.
			got = strings.ReplaceAll(got, s.namespace, metav1.NamespaceDefault)
			normalize = words
		}
		if normalize(got) != normalize(want) {
			return fmt.Errorf("%s prints:\n%s", command, got)
		}
		return nil
	}
	if !readsFilesOnly.MatchString(command) {
		fixture.Eventually(t, "the output is as shown", check)
	} else if err := check(); err != nil {
		t.Error(err)
	}
}

func (s shell) run(t *testing.T, script string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = s.dir
	cmd.Env = s.env
	output, err := cmd.CombinedOutput()
	return string(output), err
}
