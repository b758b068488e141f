package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"capivara.dev/capivara/internal/testutil/testprogram"
)

// onTerminal runs a command line with a real pseudo-terminal as its output, and returns what that shows.
func onTerminal(t *testing.T, line string) string {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	must(err)
	defer screen.Close()
	must(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	shown := make(chan []byte, 1)
	go func() {
		data, _ := io.ReadAll(screen) // It ends in an error when the terminal closes.
		shown <- data
	}()

	t.Chdir(testprogram.Root())
	root := newRootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetOut(terminal)
	root.SetErr(terminal)
	must(root.ExecuteContext(t.Context()))
	must(terminal.Close())
	return string(<-shown)
}

func TestATerminalGetsProgressAndColour(t *testing.T) {
	const progress, colour = "Planning: 1 of 1 Clusters", "\x1b[33mrollout"
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	if got := onTerminal(t, examplePlan); !strings.Contains(got, progress) || !strings.Contains(got, colour) {
		t.Errorf("got %q", got)
	}
	t.Setenv("NO_COLOR", "1")
	if got := onTerminal(t, examplePlan); !strings.Contains(got, progress) || strings.Contains(got, "\x1b[0m") {
		t.Errorf("with NO_COLOR, got %q", got)
	}
}
