package node

import (
	"path"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Setup writes files and runs commands as root on every node.
//
// The commands run in the same shell as the class's commands, so an `export` affects later ones. They are not expanded by
// Jinja. The boot stops when one ends with a status other than 0.
// +capivara:variable
type Setup struct {
	// files are written before any command runs. A file replaces the class's file with the same path.
	// A file may be in a user's home folder, or on a disk that the class lists in `mounts`.
	// +kubebuilder:validation:MaxItems=64
	Files []File `json:"files,omitempty"`

	// preKubeadmCommands run after the class's commands, and before containerd is configured and restarted.
	// +kubebuilder:validation:MaxItems=64
	PreKubeadmCommands []Command `json:"preKubeadmCommands,omitempty"`

	// postKubeadmCommands run after kubeadm and the class's commands. cloud-init runs them even if kubeadm failed.
	// +kubebuilder:validation:MaxItems=64
	PostKubeadmCommands []Command `json:"postKubeadmCommands,omitempty"`
}

// Command is shell text: for sh under cloud-init, and for bash under Ignition.
// +kubebuilder:validation:MaxLength=8192
// +kubebuilder:validation:XValidation:rule=`self.matches('^[^\x00-\x08\x0b-\x1f\x7f]+$')`,message="must be shell text that is not empty; remove carriage returns and other control characters, except tabs and line feeds"
type Command string

// File is one file.
// +kubebuilder:validation:XValidation:rule=`has(self.content) != has(self.contentFrom)`,message="set exactly one of content and contentFrom"
// +kubebuilder:validation:XValidation:rule=`!has(self.jinja) || !self.jinja || has(self.content)`,message="jinja applies to content only"
type File struct {
	// path is the absolute path of the file. Missing folders are created.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(/[^/\x00-\x1f\x7f]+)+$')`,message="must be the absolute path of a file, such as /etc/motd; start it with a slash, and remove repeated slashes, a trailing slash and control characters"
	Path string `json:"path" merge:"key"`

	// content is written byte for byte. Set exactly one of content and contentFrom. Text that YAML or Jinja would change is
	// sent as base64, which limits it to 7680 bytes.
	// +kubebuilder:validation:MaxLength=65536
	// +kubebuilder:validation:XValidation:rule=`self.size() <= 10240`,message="is longer than the 10240 characters that Cluster API allows in a file; put it in a Secret and use contentFrom"
	Content string `json:"content,omitempty"`

	// contentFrom takes the content from a Secret.
	ContentFrom *shared.SecretFile `json:"contentFrom,omitempty"`

	// jinja makes cloud-init expand content as a template. The result ends in one line break. A mistake in the template
	// breaks the machine's whole user data. It does not work with contentFrom or Ignition. Defaults to false.
	Jinja bool `json:"jinja,omitempty"`

	// permissions are three octal digits in quotes, such as `"0644"`. Set a setuid or setgid bit with a command, because
	// cloud-init would clear it. Defaults to 0644, and to 0600 with contentFrom.
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:XValidation:rule=`self.matches('^0?[0-7]{3}$')`,message="must be three octal digits in quotes, such as '0644'; set a setuid, setgid or sticky bit with a command"
	Permissions string `json:"permissions,omitempty"`

	// owner is `user` or `user:group`, in lower case. It may be one of `users`. Defaults to root.
	// +kubebuilder:validation:MaxLength=65
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z_][-a-z0-9_]*(:[a-z_][-a-z0-9_]*)?$')`,message="must be user or user:group; use lower-case letters, digits, hyphens and underscores, and start each name with a letter or underscore"
	// +kubebuilder:validation:XValidation:rule=`!self.matches('(^|:)(y|n|yes|no|on|off|true|false|null)(:|$)')`,message="must not be a word that YAML reads as true, false or null"
	Owner string `json:"owner,omitempty"`
}

// Validate refuses a path that is listed twice, or that contains . or .. and so could hide a duplicate.
func (s Setup) Validate() field.ErrorList {
	files := field.NewPath("files")
	errs := shared.Duplicates(files, s.Files, "path", func(f File) string { return f.Path })
	for i, file := range s.Files {
		if file.Path != path.Clean(file.Path) {
			errs = append(errs, field.Forbidden(files.Index(i).Child("path"), "has . or .. in it; write the path without them"))
		}
	}
	return errs
}

// Declare writes the files and runs the commands.
func (s Setup) Declare(node *kubeadm.Node) {
	for i, file := range s.Files {
		if file.ContentFrom != nil && file.Permissions == "" {
			file.Permissions = "0600"
		}
		node.At("files[%d]", i).FileAnywhere(kubeadm.File{
			Path: file.Path, Permissions: file.Permissions, Owner: file.Owner,
			Content: file.Content, Jinja: file.Jinja, From: file.ContentFrom, FromField: "contentFrom",
		})
	}
	for i, command := range s.PreKubeadmCommands {
		node.At("preKubeadmCommands[%d]", i).Shell(kubeadm.Setup, string(command))
	}
	for i, command := range s.PostKubeadmCommands {
		node.At("postKubeadmCommands[%d]", i).Shell(kubeadm.PostSetup, string(command))
	}
}

// Bypasses has nothing. Another variable's file at the same path is refused in any case.
func (Setup) Bypasses() shared.Bypasses {
	return shared.Bypasses{"files": nil, "preKubeadmCommands": nil, "postKubeadmCommands": nil}
}

// AboutSetup holds the documentation that does not come from the schema.
var AboutSetup = shared.About{
	Rollout: shared.RollsNodes + " A change inside a Secret reaches new machines only.",
	Verified: "cloud-init's renderer and Ignition's parser give back generated texts byte for byte, and a real shell runs the commands. On a guest, " +
		"the commands run before and after kubeadm, and files have their content, owner and mode.",
	Example: `
files:
- {path: /etc/motd, content: "Managed by Cluster API.\n", permissions: "0644"}
preKubeadmCommands:
- echo "booted at $(date)"
postKubeadmCommands:
- echo joined`,
}
