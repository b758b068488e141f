//go:build editor

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/testutil/testprogram"
)

// editor speaks to yaml-language-server as an editor does. Only `make test-editor`, which installs it, runs this file.
type editor struct {
	t     *testing.T
	in    io.Writer
	out   *bufio.Reader
	dir   string
	calls int
}

type rpcMessage struct {
	ID             json.RawMessage
	Method         string
	Params, Result json.RawMessage
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) send(format string, args ...any) {
	body := `{"jsonrpc": "2.0", ` + fmt.Sprintf(format, args...) + "}"
	_, err := fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	e.must(err)
}

// await answers the server's requests until a message matches. Its settings keep the server from using the network.
func (e *editor) await(matches func(rpcMessage) bool) rpcMessage {
	for {
		header, err := textproto.NewReader(e.out).ReadMIMEHeader()
		e.must(err)
		length, err := strconv.Atoi(header.Get("Content-Length"))
		e.must(err)
		body := make([]byte, length)
		_, err = io.ReadFull(e.out, body)
		e.must(err)
		var message rpcMessage
		e.must(json.Unmarshal(body, &message))
		switch {
		case matches(message):
			return message
		case message.Method == "workspace/configuration":
			e.send(`"id": %s, "result": [{"validate": true, "hover": true, "completion": true, "schemaStore": {"enable": false}, "kubernetesCRDStore": {"enable": false}}, {}, {}, {}, {}]`, message.ID)
		case message.Method != "" && message.ID != nil:
			e.send(`"id": %s, "result": null`, message.ID)
		}
	}
}

func (e *editor) call(method, params string) string {
	e.calls++
	e.send(`"id": %d, "method": %q, "params": %s`, e.calls, method, params)
	return string(e.await(func(m rpcMessage) bool { return m.Method == "" && string(m.ID) == strconv.Itoa(e.calls) }).Result)
}

// open opens a document, in which | marks the cursor. It returns the diagnostics, and the position for a request.
func (e *editor) open(text string) (diagnostics, position string) {
	e.calls++
	uri := fmt.Sprintf("file://%s/cluster-%d.yaml", e.dir, e.calls)
	before, after, _ := strings.Cut("# yaml-language-server: $schema=./schema.json\n"+text, "|")
	e.send(`"method": "textDocument/didOpen", "params": {"textDocument": {"uri": %q, "languageId": "yaml", "version": 1, "text": %q}}`, uri, before+after)
	published := e.await(func(m rpcMessage) bool {
		return m.Method == "textDocument/publishDiagnostics" && strings.Contains(string(m.Params), uri)
	})
	return string(published.Params), fmt.Sprintf(`{"textDocument": {"uri": %q}, "position": {"line": %d, "character": %d}}`,
		uri, strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n")-1)
}

func TestTheSchemaInYAMLLanguageServer(t *testing.T) {
	e := &editor{t: t, dir: t.TempDir()}
	schema := runLine(t, "schema standard -f examples/baseline")
	e.must(os.WriteFile(filepath.Join(e.dir, "schema.json"), []byte(schema.stdout), 0o600))
	example, err := os.ReadFile("examples/baseline/cluster.yaml")
	e.must(err)

	server := exec.CommandContext(t.Context(), testprogram.Find(t, "yaml-language-server"), "--stdio")
	e.in, err = server.StdinPipe()
	e.must(err)
	out, err := server.StdoutPipe()
	e.must(err)
	e.out = bufio.NewReader(out)
	e.must(server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	e.call("initialize", `{"processId": null, "rootUri": null, "capabilities": {"workspace": {"configuration": true}}}`)
	e.send(`"method": "initialized", "params": {}`)

	for _, tc := range []struct{ old, typed, request, want string }{
		{"", "", "", `"diagnostics":[]`},
		{"maxPods: 200", "maxpods: 200", "", "Property maxpods is not allowed"},
		{"topologyManagerPolicy:", "topologyPolicy:", "", "Property topologyPolicy is not allowed"},
		{"name: users", "name: nodeSetup", "", "Value is not accepted"},
		{"name: ana", "name: Not A Name", "", "does not match the pattern"},
		{"name: users", "name: |", "completion", `"label":"trustedCAs"`},
		{"value: {maxPods: 200}", "value:\n        ma|", "completion", `"label":"maxPods"`},
		{"value: {topologyManagerPolicy: best-effort}", "value:\n              topologyManagerPolicy: |", "completion", `"label":"single-numa-node"`},
		{"maxPods: 200", "max|Pods: 200", "hover", "maxPods is "},
		{"name: users", "name: us|ers", "hover", "Does a change roll machines?"},
	} {
		got, position := e.open(strings.Replace(string(example), tc.old, tc.typed, 1))
		if tc.request != "" {
			got = e.call("textDocument/"+tc.request, position)
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%q gives %s\nwant %s", tc.typed, got, tc.want)
		}
	}
}
