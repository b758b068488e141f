package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// The timeouts are long, because a busy CI machine may be starting several API servers at once.
const (
	startTimeout = 3 * time.Minute
	stopTimeout  = time.Minute
)

// Spec says how to run a program. A change takes effect at the next Start.
type Spec struct {
	Name string
	Path string
	Args []string
	// Env is added to this program's environment.
	Env []string
	// Ready returns nil once the program serves.
	Ready func(context.Context) error
}

// Process is a program that can be stopped and started again, on the same ports and data.
type Process struct {
	Spec
	// LogPath is the file with the output of all its runs.
	LogPath string

	groupID int
	mu      sync.Mutex
	current *run
}

type run struct {
	process *os.Process
	done    chan struct{}
	err     error
}

// Start runs the program and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	if err := p.Launch(); err != nil {
		return err
	}
	return p.WaitReady(ctx)
}

// Launch runs the program without waiting for it.
func (p *Process) Launch() error {
	if p.Running() {
		return fmt.Errorf("%s is already running", p.Name)
	}
	log, err := os.OpenFile(p.LogPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(p.Path, p.Args...)
	cmd.Env = append(os.Environ(), p.Env...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.groupID}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", p.Name, err)
	}
	r := &run{process: cmd.Process, done: make(chan struct{})}
	go func() {
		r.err = cmd.Wait()
		close(r.done)
	}()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current = r
	return nil
}

// WaitReady waits until the program is ready. If it exits first, the error holds the end of its log.
func (p *Process) WaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	r := p.lastRun()
	for {
		err := p.Ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-r.done:
			return fmt.Errorf("%s exited before it was ready: %w\n%s", p.Name, r.err, p.LogTail(20))
		case <-ctx.Done():
			return fmt.Errorf("%s did not become ready: %w\n%s", p.Name, err, p.LogTail(20))
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// Stop sends SIGTERM and waits. It returns an error unless the program exits with status 0.
func (p *Process) Stop() error {
	if err := p.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	select {
	case <-p.lastRun().done:
		return p.lastRun().err
	case <-time.After(stopTimeout):
		p.Kill()
		return fmt.Errorf("%s ignored SIGTERM for %s", p.Name, stopTimeout)
	}
}

// Kill sends SIGKILL, if the program runs, and waits until it is gone.
func (p *Process) Kill() {
	if p.Signal(syscall.SIGKILL) == nil {
		<-p.lastRun().done
	}
}

// Signal sends a signal, such as SIGSTOP to freeze the program.
func (p *Process) Signal(signal syscall.Signal) error {
	if !p.Running() {
		return errors.New(p.Name + " is not running")
	}
	return p.lastRun().process.Signal(signal)
}

// Running reports whether the program was started and has not exited.
func (p *Process) Running() bool {
	r := p.lastRun()
	if r == nil {
		return false
	}
	select {
	case <-r.done:
		return false
	default:
		return true
	}
}

// PID is the process ID of the latest run.
func (p *Process) PID() int { return p.lastRun().process.Pid }

// Log returns all that the program has printed.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.LogPath)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// LogTail returns the last lines of Log.
func (p *Process) LogTail(lines int) string {
	all := strings.Split(strings.TrimSpace(p.Log()), "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n")
}

func (p *Process) lastRun() *run {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current
}
