package testnode

import (
	"bytes"
	"io/fs"
	"strings"
	"testing"

	ignition "github.com/flatcar/ignition/config/v2_3"
	"github.com/vincent-petithory/dataurl"
)

// Node is what cloud-init or Ignition understands of user data.
type Node struct {
	Files map[string]File
	Users map[string]User
	// NTPServers is empty unless time synchronisation is on.
	NTPServers []string
	// Script is all the boot commands, kubeadm's among them.
	Script string
	// Rendered is cloud-init's user data after Jinja.
	Rendered string
}

// File is a file that the node gets.
type File struct {
	Content []byte
	Mode    fs.FileMode
}

// User is an account that the node gets.
type User struct {
	Groups, Keys       []string
	Sudo, PasswordHash string
	PasswordLocked     bool
}

// Text returns a file's content, or "" if there is no such file.
func (n Node) Text(path string) string { return string(n.Files[path].Content) }

// Read makes the machine's user data and parses it.
func (m Machine) Read(t testing.TB) Node {
	t.Helper()
	return Read(t, m.UserData(t))
}

// Read parses user data with its real consumer, and fails the test on any error or warning.
func Read(t testing.TB, userData []byte) Node {
	t.Helper()
	if isIgnition(userData) {
		return readIgnition(t, userData)
	}
	return Parser(t)(t, userData)
}

// Parser returns Read for property tests. It skips the outer test if cloud-init is missing.
func Parser(outer testing.TB) func(T, []byte) Node {
	outer.Helper()
	cloudInit := findCloudInit(outer)
	return func(t T, userData []byte) Node {
		t.Helper()
		if isIgnition(userData) {
			return readIgnition(t, userData)
		}
		return cloudInit.read(t, userData)
	}
}

func isIgnition(userData []byte) bool { return bytes.HasPrefix(userData, []byte("{")) }

func readIgnition(t T, userData []byte) Node {
	t.Helper()
	config, report, err := ignition.Parse(userData)
	check(t, err)
	for _, entry := range report.Entries {
		// The bootstrap provider's own empty security section always causes this warning.
		if entry.Message != "Config has unrecognized key: tls" {
			t.Fatalf("Ignition rejects the user data: %s", entry)
		}
	}
	node := Node{Files: map[string]File{}, Users: map[string]User{}}
	for _, file := range config.Storage.Files {
		source, err := dataurl.DecodeString(file.Contents.Source)
		check(t, err)
		node.Files[file.Path] = File{Content: source.Data, Mode: fs.FileMode(*file.Mode)}
	}
	node.Script = node.Text("/etc/kubeadm.sh")
	for line := range strings.Lines(node.Text("/etc/ntp.conf")) {
		if server, isServer := strings.CutPrefix(line, "server "); isServer {
			node.NTPServers = append(node.NTPServers, strings.TrimSuffix(server, "\n"))
		}
	}
	for _, account := range config.Passwd.Users {
		user := User{Sudo: node.sudoRule(account.Name)}
		for _, group := range account.Groups {
			user.Groups = append(user.Groups, string(group))
		}
		for _, key := range account.SSHAuthorizedKeys {
			user.Keys = append(user.Keys, string(key))
		}
		if user.PasswordLocked = account.PasswordHash == nil; !user.PasswordLocked {
			user.PasswordHash = *account.PasswordHash
		}
		node.Users[account.Name] = user
	}
	return node
}

// sudoRule reads /etc/sudoers.d as sudo does, which skips names with a dot.
func (n Node) sudoRule(user string) string {
	for path, file := range n.Files {
		name, isSudoers := strings.CutPrefix(path, "/etc/sudoers.d/")
		if rule, isUsers := strings.CutPrefix(string(file.Content), user+" "); isSudoers && isUsers && !strings.Contains(name, ".") {
			return strings.TrimSuffix(rule, "\n")
		}
	}
	return ""
}
