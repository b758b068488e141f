package kubeadm

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/shared"
)

// File is a file on the node.
type File struct {
	Path string
	// Permissions are in octal, and 0644 when empty.
	Permissions string
	Owner       string
	// Content arrives byte for byte, unless Jinja is set.
	Content string
	// Jinja lets cloud-init expand Content.
	Jinja bool
	// From takes the place of Content.
	From *shared.SecretFile
	// FromField is the variable's field to recommend when Content is too long.
	FromField string
}

const maxFileCharacters = 10240

// The bootstrap provider writes these after all other files.
var bootstrapFiles = []string{
	"/etc/kubeadm.sh", "/etc/kubeadm.yml",
	"/run/kubeadm/kubeadm.yaml", "/run/kubeadm/kubeadm-join-config.yaml", "/run/cluster-api/placeholder",
}

// files names a staged file by the path where it ends up, so that it replaces and conflicts as any other file does.
func (e *Editor) files() listShape {
	return listShape{noun: "file", limit: 200, nameOf: func(entry any) string {
		path := namedBy("path")(entry)
		if strings.HasPrefix(strings.TrimPrefix(path, `"`), stagingFolder+"/") {
			return strings.Replace(path, stagingFolder, "", 1)
		}
		return path
	}}
}

// File declares a file. It replaces the class's file of the same path.
func (n *Node) File(f File) { n.fileAt(f.Path, f) }

// fileAt writes a file to a path that may differ from the one where it belongs.
func (n *Node) fileAt(path string, f File) {
	if slices.Contains(bootstrapFiles, f.Path) {
		n.Refuse("names %s, which Cluster API writes itself; choose another path", f.Path)
	}
	// Ignition reads permissions without a leading zero as decimal, and refuses a file with none.
	permissions := cmp.Or(f.Permissions, "0644")
	if len(permissions) < 4 || permissions[0] != '0' {
		permissions = "0" + permissions
	}
	entry := object{"path": yamlScalar(path), "permissions": permissions, "owner": f.Owner}
	n.checkLength(entry["path"], 512)
	if f.From != nil {
		entry["contentFrom"] = secretSource(f.From.SecretKey)
		entry["encoding"] = f.From.Encoding
	} else {
		entry["content"], entry["encoding"] = n.encode(f)
	}
	n.editor.declareEntry(n.origin, n.editor.kubeadm.Child("files"), n.editor.files(), withoutEmpty(entry))
}

func (e *Editor) checkImpliedFiles() {
	if declared := e.lists[e.kubeadm.Child("files").String()]; declared != nil {
		for _, entry := range declared.entries {
			if other, implied := e.impliedFiles[declared.nameOf(entry.value)]; implied {
				e.conflict(entry.origin, other, "the file "+declared.nameOf(entry.value))
			}
		}
	}
}

func (n *Node) encode(f File) (content, encoding string) {
	content = f.Content
	switch {
	case f.Jinja && n.editor.usesIgnition():
		n.Refuse("asks for Jinja, which only cloud-init expands, and this template uses Ignition; remove jinja")
	case f.Jinja && !fitsYAMLBlock(content):
		n.Refuse("asks for Jinja, so its content may not start with white space or hold control characters; remove them")
	case !f.Jinja && !survivesAsFile(content):
		content = base64.StdEncoding.EncodeToString([]byte(content))
		encoding = "base64"
	}
	if length := utf8.RuneCountInString(content); length > maxFileCharacters {
		remedy := "shorten it"
		if f.FromField != "" {
			remedy = "put it in a Secret and use " + f.FromField
		}
		n.Refuse("makes %s %d characters long as encoded, and Cluster API allows %d; %s", f.Path, length, maxFileCharacters, remedy)
	}
	return content, encoding
}

// checkLength refuses a field that quoting has made too long.
func (n *Node) checkLength(field any, limit int) {
	s, _ := field.(string)
	if length := utf8.RuneCountInString(s); length > limit {
		n.Refuse("is %d characters long as written into the template, and Cluster API allows %d; shorten it", length, limit)
	}
}

func secretSource(key shared.SecretKey) object {
	return object{"secret": object{"name": string(key.Name), "key": key.Key}}
}

// ClassFile returns the class's file at a path, for a variable to amend. The error says why it cannot be amended.
func (n *Node) ClassFile(path string) (File, error) {
	for _, entry := range document.ReadList[object](n.editor.doc, n.editor.kubeadm.Child("files")) {
		if text(entry, "path") == yamlScalar(path) {
			return n.decode(entry)
		}
	}
	return File{}, errors.New("is not among the class's files")
}

// Files returns the template's files, with no content where that cannot be read. In [Node.WhenMerged] it has those of all
// variables too, each with the path where it ends up.
func (n *Node) Files() []File {
	var files []File
	for _, entry := range document.ReadList[object](n.editor.doc, n.editor.kubeadm.Child("files")) {
		decoded, _ := n.decode(entry)
		files = append(files, File{Path: n.editor.files().nameOf(entry), Content: decoded.Content})
	}
	return files
}

func (n *Node) decode(entry object) (File, error) {
	f := File{Path: text(entry, "path"), Permissions: text(entry, "permissions"), Owner: text(entry, "owner"), Content: text(entry, "content")}
	switch encoding := text(entry, "encoding"); {
	case entry["contentFrom"] != nil:
		return File{}, errors.New("comes from a Secret")
	case entry["append"] == true:
		return File{}, errors.New("is appended to a file of the image")
	case text(entry, "contentFormat") == "Template" || hasJinja(f.Content) && !n.editor.usesIgnition():
		return File{}, errors.New("is a template that is expanded later")
	case encoding == "base64":
		decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(f.Content), ""))
		if err != nil {
			return File{}, errors.New("is not valid base64")
		}
		f.Content = string(decoded)
	case encoding != "":
		return File{}, errors.New("is compressed")
	}
	return f, nil
}
