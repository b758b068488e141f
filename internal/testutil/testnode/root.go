package testnode

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Root is a scratch folder that stands for a node's disk.
type Root struct {
	Dir    string
	t      testing.TB
	script string
}

// NewRoot returns a root in which every program that would change this machine only records that it was called.
func NewRoot(t testing.TB) *Root {
	t.Helper()
	r := &Root{Dir: t.TempDir(), t: t}
	for _, program := range []string{"kubeadm", "modprobe", "sysctl", "update-ca-certificates", "update-ca-trust"} {
		r.Program(program, "")
	}
	r.Program("ip", `echo '2: eth0    inet 198.51.100.7/24 brd 198.51.100.255 scope global eth0'`)
	r.Program("systemctl", `case "$*" in *LoadState*containerd*) echo LoadState=loaded ;; *LoadState*) echo LoadState=not-found ;; esac`)
	r.Mkdir("/tmp")
	return r
}

// Path returns where a path of the node lies on this machine.
func (r *Root) Path(path string) string { return filepath.Join(r.Dir, path) }

// Program puts a shell script on the node's PATH. Each call is recorded in Calls.
func (r *Root) Program(name, script string) {
	r.t.Helper()
	r.write("/programs/"+name, "#!/bin/sh\necho "+name+` "$@" >>"$CAPIVARA_ROOT/calls"`+"\n"+script+"\n", 0o700)
}

// Calls returns the calls of the node's programs so far, one to a line.
func (r *Root) Calls() string { return r.Text("/calls") }

// Mkdir makes a folder of the image.
func (r *Root) Mkdir(path string) {
	r.t.Helper()
	check(r.t, os.MkdirAll(r.Path(path), 0o750))
}

// Write makes a file of the image.
func (r *Root) Write(path, content string) {
	r.t.Helper()
	r.write(path, content, 0o600)
}

func (r *Root) write(path, content string, mode fs.FileMode) {
	r.t.Helper()
	r.Mkdir(filepath.Dir(path))
	check(r.t, os.WriteFile(r.Path(path), []byte(content), mode))
}

// Text returns a file's content, or "" if there is no such file.
func (r *Root) Text(path string) string {
	content, _ := os.ReadFile(r.Path(path))
	return string(content)
}

var systemPath = regexp.MustCompile(` /(etc|run|tmp)/`)

// Install writes a node's files, and keeps its boot commands with their paths moved into the root.
func (r *Root) Install(node Node) *Root {
	r.t.Helper()
	for path, file := range node.Files {
		r.write(path, string(file.Content), file.Mode.Perm())
	}
	r.script = systemPath.ReplaceAllString(node.Script, " "+r.Dir+"/$1/")
	return r
}

// Boot runs the boot commands, and returns what they printed.
func (r *Root) Boot() (string, error) {
	shebang, _, _ := strings.Cut(strings.TrimPrefix(r.script, "#!"), "\n")
	r.Write("/boot.sh", r.script)
	cmd := exec.CommandContext(r.t.Context(), shebang, r.Path("/boot.sh"))
	cmd.Dir = r.Dir
	cmd.Env = []string{"CAPIVARA_ROOT=" + r.Dir, "PATH=" + r.Path("/programs") + ":/usr/bin:/bin"}
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// MustBoot is Boot for a boot that has to succeed.
func (r *Root) MustBoot() *Root {
	r.t.Helper()
	if output, err := r.Boot(); err != nil {
		r.t.Fatalf("the boot failed: %v\n%s", err, output)
	}
	return r
}

// BootFails fails the test unless the boot stops before kubeadm, with all of the fragments in its output.
func (r *Root) BootFails(fragments ...string) {
	r.t.Helper()
	output, err := r.Boot()
	if err == nil || strings.Contains(r.Calls(), "kubeadm ") {
		r.t.Fatalf("the boot went on to kubeadm (error %v):\n%s", err, output)
	}
	for _, fragment := range fragments {
		if !strings.Contains(output, fragment) {
			r.t.Errorf("the boot's output lacks %q:\n%s", fragment, output)
		}
	}
}
