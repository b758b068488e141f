package testnode

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"capivara.dev/capivara/internal/testutil/testprogram"
)

//go:embed read_user_data.py
var readUserData string

// cloudInit is one Python process with cloud-init's modules loaded, since loading them takes longer than any test.
// It ends with the test binary, when its input closes.
type cloudInit struct {
	mu        sync.Mutex
	requests  *json.Encoder
	responses *json.Decoder
}

var sharedCloudInit cloudInit

func findCloudInit(t testing.TB) *cloudInit {
	t.Helper()
	program := testprogram.Find(t, "cloud-init")
	c := &sharedCloudInit
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.requests != nil {
		return c
	}

	// cloud-init's own interpreter has its modules, and the one on the PATH may not.
	script, err := os.ReadFile(program)
	check(t, err)
	shebang, _, _ := strings.Cut(strings.TrimPrefix(string(script), "#!"), "\n")
	interpreter := strings.Fields(shebang)
	cmd := exec.Command(interpreter[0], append(interpreter[1:], "-c", readUserData)...)
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	c.requests, c.responses = json.NewEncoder(stdin), json.NewDecoder(bufio.NewReader(stdout))
	return c
}

func (c *cloudInit) read(t T, userData []byte) Node {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	var response struct {
		Node
		Error string
	}
	check(t, c.requests.Encode(string(userData)))
	check(t, c.responses.Decode(&response))
	if response.Error != "" {
		t.Fatalf("cloud-init rejects the user data: %s\n%s", response.Error, userData)
	}
	return response.Node
}
