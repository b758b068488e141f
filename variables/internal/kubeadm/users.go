package kubeadm

import (
	"strings"

	"capivara.dev/capivara/variables/internal/shared"
)

// User is an account on the node. Its name and groups must be plain YAML words, since Ignition's template uses a name
// both as YAML and as text.
type User struct {
	Name              string
	Groups            []string
	Shell             string
	Sudo              string
	SSHAuthorizedKeys []string
	PasswordHashFrom  *shared.SecretKey
}

var users = listShape{noun: "user", limit: 100, nameOf: namedBy("name")}

// User declares an account. It replaces the class's user of the same name.
func (n *Node) User(u User) {
	e := n.editor
	entry := object{"name": u.Name, "groups": strings.Join(u.Groups, ", ")}
	if u.Shell != "" {
		entry["shell"] = yamlScalar(u.Shell)
	}
	if u.Sudo != "" {
		entry["sudo"] = n.sudo(u)
	}
	for _, field := range []string{"groups", "shell", "sudo"} {
		n.At("%s", field).checkLength(entry[field], 256)
	}
	if len(u.SSHAuthorizedKeys) > 0 {
		keys := make([]any, len(u.SSHAuthorizedKeys))
		for i, key := range u.SSHAuthorizedKeys {
			keys[i] = yamlScalar(key)
			n.At("sshAuthorizedKeys[%d]", i).checkLength(keys[i], 2048)
		}
		entry["sshAuthorizedKeys"] = keys
	}
	if u.PasswordHashFrom != nil {
		entry["passwdFrom"] = secretSource(*u.PasswordHashFrom)
		// cloud-init locks every password unless told not to. Ignition locks none, and would take the same field as
		// an order to replace sshd_config with one that allows password login.
		if !e.usesIgnition() {
			entry["lockPassword"] = false
		}
	}
	e.declareEntry(n.origin, e.kubeadm.Child("users"), users, withoutEmpty(entry))
}

// sudo returns the user's sudo field, which cloud-init reads as YAML and Ignition as a line of /etc/sudoers.d/<name>.
func (n *Node) sudo(u User) string {
	switch {
	case !n.editor.usesIgnition():
		return yamlScalar(u.Sudo)
	case strings.Contains(u.Name, ".") || !fitsYAMLBlock(u.Sudo):
		// sudo ignores a file with a dot in its name. No user name has a plus sign.
		n.File(File{Path: "/etc/sudoers.d/" + strings.ReplaceAll(u.Name, ".", "+"), Permissions: "0600", Content: u.Name + " " + u.Sudo + "\n"})
		return ""
	}
	n.editor.impliedFiles["/etc/sudoers.d/"+u.Name] = n.origin
	return u.Sudo
}

// KeepDefaultUser keeps the image's own user, which cloud-init drops as soon as there is a list of users.
func (n *Node) KeepDefaultUser() {
	if !n.editor.usesIgnition() {
		n.User(User{Name: "default"})
	}
}
