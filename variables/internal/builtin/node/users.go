package node

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// Users adds accounts to every node. One with the name of a class's user replaces it.
//
// Under cloud-init, any list of users takes the place of the image's default user, and so of the SSH key that the
// provider gives it. Add `{name: default}` to keep that user.
//
// The name should be new to the image. A user cannot be made where a group has its name, as `admin` has on Ubuntu, and
// cloud-init gives an existing account, such as root, only its keys and sudo rule.
// +capivara:variable
// +kubebuilder:validation:MaxItems=64
type Users []User

// User is one account.
// +kubebuilder:validation:XValidation:rule=`self.name != 'default' || !(has(self.groups) || has(self.shell) || has(self.sudo) || has(self.sshAuthorizedKeys) || has(self.passwordHashFrom))`,message="the name default stands for the image's own user, and takes no other field"
// +kubebuilder:validation:XValidation:rule=`!has(self.groups) || !(self.name in self.groups)`,message="groups must not hold the user's own group, which is made with the user"
type User struct {
	// name is the login name.
	Name AccountName `json:"name"`

	// groups are further groups to join. Ignition needs them to exist in the image.
	// +kubebuilder:validation:MaxItems=16
	Groups []AccountName `json:"groups,omitempty"`

	// shell is the login shell. Defaults to the image's.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^/[-A-Za-z0-9_./]+$`
	Shell string `json:"shell,omitempty"`

	// sudo is a sudoers rule without the user's name, on one line.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^[^\x00-\x08\x0a-\x1f\x7f]+$`
	Sudo string `json:"sudo,omitempty"`

	// sshAuthorizedKeys are lines of authorized_keys, one key each.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=2048
	// +kubebuilder:validation:items:Pattern=`^[^\x00-\x08\x0a-\x1f\x7f]+$`
	SSHAuthorizedKeys []string `json:"sshAuthorizedKeys,omitempty"`

	// passwordHashFrom is a hash as `openssl passwd -6` prints it. It unlocks login on the console, and never changes sshd.
	PasswordHashFrom *value.SecretKey `json:"passwordHashFrom,omitempty"`
}

// AccountName is the name of a user or a group.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:Pattern=`^[A-Za-z_][-A-Za-z0-9_.]*$`
// +kubebuilder:validation:XValidation:rule=`!(self.lowerAscii() in ['y', 'n', 'yes', 'no', 'on', 'off', 'true', 'false', 'null'])`,message="must not be a word that YAML reads as true, false or null"
type AccountName string

// Validate refuses a name that is listed twice.
func (u Users) Validate() field.ErrorList {
	return value.Duplicates(nil, u, "name", func(user User) AccountName { return user.Name })
}

// Declare adds the accounts.
func (u Users) Declare(node *kubeadm.Node) {
	for i, user := range u {
		if user.Name == "default" {
			node.KeepDefaultUser()
			continue
		}
		node.At("[%d]", i).User(kubeadm.User{
			Name: string(user.Name), Groups: value.Strings(user.Groups), Shell: user.Shell, Sudo: user.Sudo,
			SSHAuthorizedKeys: user.SSHAuthorizedKeys, PasswordHashFrom: user.PasswordHashFrom,
		})
	}
}

// AboutUsers completes the reference.
var AboutUsers = value.About{
	Rollout:  value.RollsNodes,
	Verified: "cloud-init's renderer and Ignition's parser read back exactly what was typed. No account was created.",
	Example: `
- name: ops
  sudo: "ALL=(ALL) NOPASSWD: ALL"
  groups: [adm]
  sshAuthorizedKeys: ["ssh-ed25519 AAAAEXAMPLE ops@example.com"]
  passwordHashFrom: {name: ops-password, key: hash}`,
}
