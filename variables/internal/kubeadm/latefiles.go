package kubeadm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/document"
)

// cloud-init writes files before it mounts disks and creates users, and Ignition before the class's mounts. A file that
// needs one of those is written below stagingFolder, and a boot step copies it to its place.
const stagingFolder = "/etc/capivara/staged"

var installFileScript = ReadScript(scripts, "install-file.sh")

// FileAnywhere is like File, for a file that may be on one of the class's disks, have an owner, or be in a home folder.
func (n *Node) FileAnywhere(f File) {
	e := n.editor
	if n.hiddenByMount(f.Path) || e.mayNeedAccount(f) {
		n.stage(lateFiles, f)
	} else {
		n.File(f)
	}
	if !e.usesIgnition() {
		n.WhenMerged(func() { n.checkAgainstAccounts(f) })
	}
}

// FileAfterCommands is like File, for a file on a disk that the class may mount, even with a command.
func (n *Node) FileAfterCommands(f File) { n.stage(Configure, f) }

// hiddenByMount says whether a file has to wait for one of the class's mounts.
func (n *Node) hiddenByMount(file string) bool {
	at := n.editor.kubeadm.Child("mounts")
	for _, mount := range document.ReadList[[]any](n.editor.doc, at) {
		if len(mount) >= 2 && isBelow(file, document.As[string](n.editor.doc, mount[1], at)) {
			return true
		}
	}
	return false
}

func (n *Node) stage(phase Phase, f File) {
	n.Script(phase, installFileScript, cmp.Or(f.Permissions, "0644"), cmp.Or(f.Owner, "root"), strings.TrimPrefix(f.Path, "/"))
	f.Permissions = "0600"
	f.Owner = ""
	n.fileAt(stagingFolder+f.Path, f)
}

// mayNeedAccount is true for any owner but root, and for any home folder, because the image's default user is created at
// the first boot too, and only the image knows its name. Ignition creates users first, but gives new folders to root.
func (e *Editor) mayNeedAccount(f File) bool {
	if !e.usesIgnition() && !slices.Contains([]string{"", "root", "root:root"}, f.Owner) {
		return true
	}
	return isBelow(f.Path, "/home") || slices.ContainsFunc(document.ReadList[object](e.doc, e.kubeadm.Child("users")), func(user object) bool {
		return isBelow(f.Path, text(user, "homeDir"))
	})
}

// checkAgainstAccounts refuses a file that would replace the keys that cloud-init writes for a user.
func (n *Node) checkAgainstAccounts(f File) {
	for _, user := range n.editor.accounts() {
		if user.hasKeys && f.Path == path.Join(user.home, ".ssh/authorized_keys") {
			n.Refuse("is the file that holds the sshAuthorizedKeys of the user %s; give all keys in one of the two places", user.name)
		}
	}
}

func isBelow(file, folder string) bool { return strings.HasPrefix(file, path.Clean(folder)+"/") }
