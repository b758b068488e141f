// Package process runs servers as child processes that cannot outlive the program that started them.
package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// cleanerScript waits until its standard input closes, then ends process group $1 and removes folder $2.
// The kernel closes that pipe however we die, so this covers Ctrl-C, a panic and SIGKILL alike.
const cleanerScript = `cat; kill -s KILL -- "-$1" 2>/dev/null; rm -rf "$2" 2>/dev/null || { sleep 1; rm -rf "$2"; }`

// Group is a set of processes and a scratch folder that end together: on Close, or when this program dies.
type Group struct {
	// Dir holds the members' logs and data.
	Dir string

	lifeline *os.File
	leader   *exec.Cmd
	cleaner  *exec.Cmd
}

// NewGroup returns an empty group.
func NewGroup() (*Group, error) {
	dir, err := os.MkdirTemp("", "capivara-e2e-")
	if err != nil {
		return nil, err
	}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()

	start := func(cmd *exec.Cmd) error {
		cmd.Stdin = watched
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		return cmd.Start()
	}
	// The leader only keeps the process group alive while it has no other member.
	g := &Group{Dir: dir, lifeline: lifeline, leader: exec.Command("cat")}
	if err := start(g.leader); err != nil {
		return nil, fmt.Errorf("starting a process group: %w", err)
	}
	g.cleaner = exec.Command("sh", "-c", cleanerScript, "cleaner", fmt.Sprint(g.leader.Process.Pid), dir)
	if err := start(g.cleaner); err != nil {
		lifeline.Close()
		return nil, fmt.Errorf("starting the cleaner of a process group: %w", err)
	}
	return g, nil
}

// Close kills the members and removes the folder.
func (g *Group) Close() {
	g.lifeline.Close()
	_ = g.cleaner.Wait()
	_ = g.leader.Wait()
}

// Subdir makes a new folder in the group's, with a name that starts with prefix.
func (g *Group) Subdir(prefix string) (string, error) {
	return os.MkdirTemp(g.Dir, prefix+"-")
}

// Add returns a member that has not been started.
func (g *Group) Add(spec Spec) (*Process, error) {
	dir, err := g.Subdir(spec.Name)
	if err != nil {
		return nil, err
	}
	return &Process{Spec: spec, LogPath: filepath.Join(dir, "log"), groupID: g.leader.Process.Pid}, nil
}

// CopyLogs replaces what dir holds with the members' logs, each named for its process.
func (g *Group) CopyLogs(dir string) error {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o750)); err != nil {
		return err
	}
	logs, _ := filepath.Glob(filepath.Join(g.Dir, "*", "log"))
	for _, path := range logs {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(filepath.Dir(path))+".log"), text, 0o600); err != nil {
			return err
		}
	}
	return nil
}
