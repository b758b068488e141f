package node_test

import (
	"io/fs"
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func setupFile(content string) string {
	return `{"files": [{"path": "/a", "content": ` + hook.JSON(content) + `}]}`
}

func TestFilesGetTheirModes(t *testing.T) {
	eachFormat(t, hook.Cluster{Values: hook.Values{"nodeSetup": hook.FullValues()["nodeSetup"]}}, func(t *testing.T, cluster hook.Cluster) {
		files := worker(t, cluster).Read(t).Files
		for path, want := range map[string]fs.FileMode{"/etc/motd": 0o644, "/opt/bin/count": 0o755, "/etc/empty": 0o644, "/etc/token": 0o600} {
			if files[path].Mode != want {
				t.Errorf("%s has the mode %o, want %o", path, files[path].Mode, want)
			}
		}
	})
}

func TestJinjaIsExpandedOnlyWhenAskedFor(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"nodeSetup": `{files: [
      {path: /expanded, content: "{{ local_hostname }}", jinja: true}, {path: /literal, content: "{{ local_hostname }} ${#a} {%\n"}]}`}}
	if node := worker(t, cluster).Read(t); node.Text("/expanded") != "node-1\n" || node.Text("/literal") != "{{ local_hostname }} ${#a} {%\n" {
		t.Errorf("the files are %q and %q", node.Text("/expanded"), node.Text("/literal"))
	}
	cluster.Ignition = true
	cluster.Refused(t, "nodeSetup.files[0]: asks for Jinja, which only cloud-init expands")
}

func TestSecretContentInBase64SurvivesAnyIndentation(t *testing.T) {
	eachFormat(t, hook.Cluster{Values: hook.Values{"nodeSetup": "{files: [{path: /a, contentFrom: {name: s, key: k, encoding: base64}}]}"}}, func(t *testing.T, cluster hook.Cluster) {
		machine := worker(t, cluster)
		machine.Secrets = map[string]string{"s/k": "ICBpbmRlbnRlZAp7eyBmbHVz\naCB9fQ==\n"}
		if got := machine.Read(t).Text("/a"); got != "  indented\n{{ flush }}" {
			t.Errorf("the file holds %q", got)
		}
	})
}

func TestCommandsShareAShellAndStopTheBootWhenOneFails(t *testing.T) {
	cluster := hook.Cluster{
		Class:  "{preKubeadmCommands: [FROM=class]}",
		Values: hook.Values{"nodeSetup": `{preKubeadmCommands: ["export TO=next # a comment", "modprobe $FROM $TO ${#TO}", "modprobe $FROM $TO ${#TO}", "false", "modprobe late"]}`},
	}
	eachFormat(t, cluster, func(t *testing.T, cluster hook.Cluster) {
		root := install(t, worker(t, cluster))
		root.BootFails("nodeSetup.preKubeadmCommands[3]")
		if want := strings.Repeat("modprobe class next 4\n", 2); root.Calls() != want {
			t.Errorf("the calls were %q, want %q", root.Calls(), want)
		}
	})
}

func TestSetEInACommandStopsTheBoot(t *testing.T) {
	eachFormat(t, hook.Cluster{Values: hook.Values{"nodeSetup": `{preKubeadmCommands: ["set -e\nfalse\ntrue"]}`}}, func(t *testing.T, cluster hook.Cluster) {
		install(t, worker(t, cluster)).BootFails("capivara: running nodeSetup.preKubeadmCommands[0]")
	})
}

func TestFileThatIgnitionWritesForAnotherVariableIsAConflict(t *testing.T) {
	cluster := hook.Cluster{Ignition: true, Values: hook.Values{
		"ntp": "{servers: [a]}", "users": "[{name: ops, sudo: ALL}]",
		"nodeSetup": "{files: [{path: /etc/ntp.conf, content: a}, {path: /etc/sudoers.d/ops, content: a}]}",
	}}
	cluster.Refused(t, "nodeSetup.files[0]: sets the file /etc/ntp.conf, and ntp sets", "nodeSetup.files[1]: sets the file /etc/sudoers.d/ops, and users[0] sets")
}

func TestNodeSetupRefusals(t *testing.T) {
	hook.Refusals(t, "nodeSetup", map[string]string{
		setupFile(strings.Repeat("a", 10241)):                             "files[0].content: is longer than the 10240 characters that Cluster API allows in a file; put it in a Secret and use contentFrom",
		setupFile(strings.Repeat("a", 7681)):                              "files[0]: makes /a 10244 characters long as encoded, and Cluster API allows 10240; put it in a Secret and use contentFrom",
		"{files: [{path: /a, content: a, permissions: '4755'}]}":          "permissions: must be three octal digits",
		"{files: [{path: /a}]}":                                           "exactly one of content and contentFrom",
		"{files: [{path: a, content: a}]}":                                "files[0].path: must be the absolute path",
		"{files: [{path: /a/../b, content: a}]}":                          "files[0].path: has . or ..",
		"{files: [{path: /a, content: a}, {path: /a, content: b}]}":       "files[1]: has the same path",
		"{files: [{path: /etc/kubeadm.yml, content: a}]}":                 "which Cluster API writes itself",
		"{files: [{path: /a, content: a, permissions: 0644}]}":            "permissions: must be of type string",
		`{files: [{path: /a, content: " indented\nflush", jinja: true}]}`: "may not start with white space",
	})
}
