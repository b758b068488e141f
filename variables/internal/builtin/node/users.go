package node

import (
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Users adds accounts to every node. A user replaces the class's user with the same name.
//
// With cloud-init, any list of users replaces the image's default user, so the SSH key that the provider gives to that user
// stops working. To keep that user, add `{name: default}` with no other field.
//
// Choose a name that the image does not use. A user cannot be created if a group has the same name, as `admin` does on
// Ubuntu. For an existing account, cloud-init applies only the keys and the sudo rule, so root's other fields are refused.
//
// The boot stops if a user was not created, or if `visudo` refuses a rule.
// +capivara:variable
// +kubebuilder:validation:MaxItems=64
type Users []User

// User is one account.
// +kubebuilder:validation:XValidation:rule=`self.name != 'default' || !(has(self.groups) || has(self.shell) || has(self.sudo) || has(self.sshAuthorizedKeys) || has(self.passwordHashFrom))`,message="the name default stands for the image's own user, and takes no other field"
// +kubebuilder:validation:XValidation:rule=`!has(self.groups) || !(self.name in self.groups)`,message="groups must not hold the user's own group, which is made with the user"
type User struct {
	// name is the login name.
	Name AccountName `json:"name" merge:"key"`

	// groups are the groups to join, not counting the user's own group. With Ignition they must exist in the image.
	// To join another user's group, list that user first.
	// +kubebuilder:validation:MaxItems=16
	Groups []AccountName `json:"groups,omitempty"`

	// shell is the absolute path of the login shell. Defaults to the image's default shell.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches('^/[-A-Za-z0-9_./]+$')`,message="must be an absolute path such as /bin/bash; use only letters, digits, hyphens, underscores, dots and slashes"
	Shell string `json:"shell,omitempty"`

	// sudo is a sudoers rule without the user's name, on one line.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[^\x00-\x08\x0a-\x1f\x7f]+[\x0a\x0d]*$')`,message="must be one line that is not empty; remove the line break and other control characters"
	Sudo string `json:"sudo,omitempty"`

	// sshAuthorizedKeys are lines of authorized_keys, one key each, such as the content of a `.pub` file.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=2048
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[^\x00-\x08\x0a-\x1f\x7f]+[\x0a\x0d]*$')`,message="must be one key on one line; remove the line break and other control characters, and give each key its own entry"
	SSHAuthorizedKeys []string `json:"sshAuthorizedKeys,omitempty"`

	// passwordHashFrom names a Secret with a hash from `openssl passwd -6`. It allows login on the console, and never
	// changes sshd.
	PasswordHashFrom *shared.SecretKey `json:"passwordHashFrom,omitempty"`
}

// AccountName is the name of a user or a group.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z_][-A-Za-z0-9_.]*$')`,message="must be the name of a user or group; use letters, digits, hyphens, underscores and dots, and start with a letter or underscore"
// +kubebuilder:validation:XValidation:rule=`!(self.lowerAscii() in ['y', 'n', 'yes', 'no', 'on', 'off', 'true', 'false', 'null'])`,message="must not be a word that YAML reads as true, false or null"
type AccountName string

// Validate refuses a name that is listed twice.
func (u Users) Validate() field.ErrorList {
	return shared.Duplicates(nil, u, "name", func(user User) AccountName { return user.Name })
}

// Declare adds the accounts.
func (u Users) Declare(node *kubeadm.Node) {
	var names []string
	for i, user := range u {
		if user.Name == "default" {
			node.KeepDefaultUser()
			continue
		}
		if user.Name == "root" && !node.UsesIgnition() && user.changesAccount() {
			node.At("[%d]", i).Refuse("is root, to whom cloud-init gives no groups, shell or password; remove those, and use a command in nodeSetup")
		}
		sudo := trimLineBreaks(user.Sudo)
		if rule, _, _ := strings.Cut(sudo, " # "); strings.ContainsFunc(rule, isInvisible) {
			node.At("[%d].sudo", i).Refuse(invisibleFault)
		} else if sudo != "" && !sudoRule.MatchString(sudo) {
			node.At("[%d].sudo", i).Refuse("is not a sudoers rule; write it like ALL=(ALL) NOPASSWD: ALL, with a colon after each tag and an absolute path for each command")
		}
		keys := make([]string, len(user.SSHAuthorizedKeys))
		for j, key := range user.SSHAuthorizedKeys {
			keys[j] = trimLineBreaks(key)
			if fault := sshKeyFault(keys[j]); fault != "" {
				node.At("[%d].sshAuthorizedKeys[%d]", i, j).Refuse("%s", fault)
			}
		}
		names = append(names, string(user.Name))
		node.At("[%d]", i).User(kubeadm.User{
			Name: string(user.Name), Groups: shared.Strings(user.Groups), Shell: user.Shell, Sudo: sudo,
			SSHAuthorizedKeys: keys, PasswordHashFrom: user.PasswordHashFrom,
		})
	}
	node.RequireUsers(names)
}

// changesAccount says whether root would need more than keys and a sudo rule. Its shell is bash in every image.
func (u User) changesAccount() bool {
	return len(u.Groups) > 0 || u.PasswordHashFrom != nil || u.Shell != "" && path.Base(u.Shell) != "bash"
}

// trimLineBreaks drops what a file or a block of YAML has at its end.
func trimLineBreaks(line string) string { return strings.TrimRight(line, "\r\n") }

// Bypasses has nothing, since an enforced user stays whoever else is added.
func (Users) Bypasses() shared.Bypasses { return shared.Bypasses{"": nil} }

// AboutUsers holds the documentation that does not come from the schema.
var AboutUsers = shared.About{
	Rollout: shared.RollsNodes,
	Verified: "cloud-init's renderer and Ignition's parser read back exactly what was typed. cloud-init's own module creates accounts in a temporary " +
		"folder with the real useradd, and visudo agrees on which sudo rules are mistakes, as ssh-keygen does on keys. On a guest, users log in " +
		"with a key, and use sudo with and without a password.",
	Example: `
- name: ops
  sudo: "ALL=(ALL) NOPASSWD: ALL"
  groups: [adm]
  sshAuthorizedKeys: ["ssh-ed25519 AAAAEXAMPLE ops@example.com"]
  passwordHashFrom: {name: ops-password, key: hash}`,
}
