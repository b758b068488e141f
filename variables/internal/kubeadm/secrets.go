package kubeadm

import (
	"path"

	"capivara.dev/capivara/variables/internal/shared"
)

// SecretValues writes values of Secrets to folder/name/key, where only root can read them.
//
// The bootstrap provider pastes them into the user data, where cloud-init would take a password's {{, {% or {# for Jinja.
// Files keep their order, so a file before them opens a raw block, and a file after them closes it. Both tags are inside
// a file's content, which keeps the user data valid YAML for the providers that read it without Jinja.
func (n *Node) SecretValues(folder string, keys []shared.SecretKey) {
	if len(keys) == 0 {
		return
	}
	tag := func(name, content string) {
		if !n.editor.usesIgnition() {
			n.File(File{Path: path.Join(folder, name), Content: content, Jinja: true})
		}
	}
	tag(".begin", "{% raw %}cloud-init expands nothing from here on.\n")
	for _, key := range keys {
		n.File(File{Path: path.Join(folder, string(key.Name), key.Key), Permissions: "0600", From: &shared.SecretFile{SecretKey: key}})
	}
	tag(".end", "{% endraw %}cloud-init expands again from here on.\n")
}
