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

//go:embed apply_user_data.py
var applyUserData string

// python runs source with cloud-init's own interpreter, which has its modules. The one on the PATH may not.
func python(t testing.TB, cloudInit, source string) *exec.Cmd {
	t.Helper()
	script, err := os.ReadFile(cloudInit)
	check(t, err)
	shebang, _, _ := strings.Cut(strings.TrimPrefix(string(script), "#!"), "\n")
	interpreter := strings.Fields(shebang)
	return exec.Command(interpreter[0], append(interpreter[1:], "-c", source)...)
}

// InstallWithCloudInit is like Install, but cloud-init's own modules write the files and then create the users, with the
// real useradd. As on a machine, their failures only go into cloud-init's status. No file changes its owner, and no key is
// written. The image has the user root, and the groups root and admin.
func (r *Root) InstallWithCloudInit(node Node) *Root {
	r.t.Helper()
	r.Write("/etc/passwd", "root:x:0:0::/root:/bin/sh\n")
	r.Write("/etc/group", "root:x:0:\nadmin:x:50:\n")
	r.Write("/etc/login.defs", "USERGROUPS_ENAB yes\n")
	r.Mkdir("/home")
	r.Program("useradd", "exec "+testprogram.Find(r.t, "useradd")+` --prefix "$CAPIVARA_ROOT" --no-log-init "$@"`)
	r.Program("groupadd", "exec "+testprogram.Find(r.t, "groupadd")+` --prefix "$CAPIVARA_ROOT" "$@"`)
	r.Program("visudo", "exec "+testprogram.Find(r.t, "visudo")+` "$@"`)
	r.Program("id", `grep -q "^$1:" "$CAPIVARA_ROOT/etc/passwd"`)
	r.Program("chown", `case $1 in --*) ;; *) id "${1%:*}" ;; esac`)

	cmd := python(r.t, testprogram.Find(r.t, "cloud-init"), applyUserData)
	cmd.Stdin, cmd.Env = strings.NewReader(node.Rendered), []string{"CAPIVARA_ROOT=" + r.Dir, "PATH=" + r.Path("/programs")}
	if output, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("cloud-init's modules did not run: %v\n%s", err, output)
	}
	return r.Install(Node{Script: node.Script})
}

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

	cmd := python(t, program, readUserData)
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
