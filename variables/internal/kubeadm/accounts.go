package kubeadm

import (
	"cmp"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/document"
)

var usersScript = ReadScript(scripts, "users.sh")

// RequireUsers makes sure that the declared users with these names are created.
// What the template shows is refused, and the rest stops the boot.
func (n *Node) RequireUsers(names []string) {
	if len(names) == 0 {
		return
	}
	n.Script(accounts, usersScript, names...)
	n.WhenMerged(func() {
		all := n.editor.accounts()
		for i, user := range all {
			for _, later := range all[i+1:] {
				if slices.Contains(user.groups, later.name) && (slices.Contains(names, user.name) || slices.Contains(names, later.name)) {
					n.Refuse("the user %s joins the group %s before the user of that name is created, which then fails; put %[2]s first, or rename it",
						user.name, later.name)
				}
			}
		}
	})
}

type account struct {
	name, home string
	groups     []string
	hasKeys    bool
}

// accounts returns the template's users, in the order in which they are created. It leaves out root,
// which exists already, and the image's default user, whose name is not known.
func (e *Editor) accounts() []account {
	var all []account
	for _, entry := range document.ReadList[any](e.doc, e.kubeadm.Child("users")) {
		user, _ := entry.(object)
		name := text(user, "name")
		if name == "root" || name == "default" {
			continue
		}
		all = append(all, account{
			name: name, home: cmp.Or(text(user, "homeDir"), "/home/"+name), hasKeys: user["sshAuthorizedKeys"] != nil,
			groups: strings.FieldsFunc(text(user, "groups"), func(r rune) bool { return r == ',' || r == ' ' }),
		})
	}
	return all
}
