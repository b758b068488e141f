package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"
)

// As a child of the test below, this binary starts a group whose member holds file descriptor 3 open, and then waits.
func TestMain(m *testing.M) {
	if os.Getenv("PROCESS_TEST_PARENT") == "" {
		os.Exit(m.Run())
	}
	group, err := NewGroup()
	if err != nil {
		panic(err)
	}
	member, err := group.Add(Spec{Name: "member", Path: "sh", Args: []string{"-c", `trap "" INT TERM; sleep 600 & sleep 600`}})
	if err = errors.Join(err, member.Launch()); err != nil {
		panic(err)
	}
	fmt.Println(group.Dir)
	time.Sleep(10 * time.Minute)
	group.Close()
}

func TestNothingOutlivesItsParent(t *testing.T) {
	// A background job starts with SIGINT ignored, which its children inherit unless it has a handler.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	defer signal.Reset(os.Interrupt)

	for _, death := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(death.String(), func(t *testing.T) {
			// Every descendant inherits this pipe, so it closes when the last of them has gone.
			alive, inherited, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			parent := exec.Command(os.Args[0])
			parent.Env = append(os.Environ(), "PROCESS_TEST_PARENT=true")
			parent.Stdout, parent.ExtraFiles = inherited, []*os.File{inherited}
			parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			t.Cleanup(func() { _ = parent.Process.Kill(); _ = parent.Wait() })
			if err := errors.Join(parent.Start(), inherited.Close(), alive.SetReadDeadline(time.Now().Add(time.Minute))); err != nil {
				t.Fatal(err)
			}
			dir, err := bufio.NewReader(alive).ReadString('\n')
			if err != nil {
				t.Fatal(err)
			}

			// To the whole foreground group, as a terminal sends Ctrl-C.
			if err := syscall.Kill(-parent.Process.Pid, death); err != nil {
				t.Fatal(err)
			}
			if _, err := io.ReadAll(alive); err != nil {
				t.Fatalf("a process is left: %v", err)
			}
			if _, err := os.Stat(strings.TrimSpace(dir)); !os.IsNotExist(err) {
				t.Errorf("the folder is left: %v", err)
			}
		})
	}
}

func TestAFailedStartShowsTheLog(t *testing.T) {
	group, err := NewGroup()
	if err != nil {
		t.Fatal(err)
	}
	defer group.Close()
	p, err := group.Add(Spec{
		Name: "broken", Path: "sh", Args: []string{"-c", "echo port in use; exit 3"},
		Ready: func(context.Context) error { return errors.New("not yet") },
	})
	if err != nil {
		t.Fatal(err)
	}
	const want = "broken exited before it was ready: exit status 3\nport in use"
	if err := p.Start(t.Context()); err == nil || err.Error() != want {
		t.Errorf("want %q, got %v", want, err)
	}
}
