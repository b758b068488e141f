package kubeadm

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"capivara.dev/capivara/variables/internal/document"
)

// checkKubeletPatch compares each field of Capivara's patch with the class's patches, which kubeadm applies before it.
func (n *Node) checkKubeletPatch(patch string) {
	for _, strict := range strictFlags {
		if ours := gjson.Get(patch, strict.kubeletField); strict.kubeletField != "" && ours.Exists() {
			n.At("%s", strict.kubeletField).checkAgainstKubeletPatches(strict, AsFlag(ours))
		}
	}
}

func (n *Node) checkAgainstKubeletPatches(strict strictness, ours string) {
	if !n.IsLeftToPack() {
		return
	}
	for _, entry := range document.ReadList[object](n.editor.doc, n.editor.kubeadm.Child("files")) {
		name := text(entry, "path")
		if !n.editor.isOtherKubeletPatch(name) {
			continue
		}
		patches, err := n.readPatches(entry)
		if err != nil {
			// The message names no field, so that it is given once.
			whole := n.origin
			whole.Field = ""
			n.editor.refuse(whole, "may replace stricter settings in the class's %s, which %v; make that a plain inline file", name, err)
		}
		for _, patch := range patches {
			if class := patchedField(patch, strict.kubeletField); class.Exists() && strict.isWeaker(ours, AsFlag(class)) {
				n.RefuseWeakening("the stricter " + strict.kubeletField + " in the class's " + name)
			}
		}
	}
}

var templateTag = regexp.MustCompile(`\{\{.*?\}\}`)

// readPatches returns each document of a file in JSON. The tags of a template become plain words.
func (n *Node) readPatches(entry object) ([]gjson.Result, error) {
	content := text(entry, "content")
	if file, err := n.decode(entry); err == nil {
		content = file.Content
	} else if text(entry, "encoding") != "" || content == "" {
		return nil, err
	}
	decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(templateTag.ReplaceAllString(content, "tag")))
	var patches []gjson.Result
	for {
		var patch json.RawMessage
		if err := decoder.Decode(&patch); errors.Is(err, io.EOF) {
			return patches, nil
		} else if err != nil {
			return nil, errors.New("is not plain YAML")
		}
		patches = append(patches, gjson.ParseBytes(patch))
	}
}

// patchedField returns what a merge patch, or the last operation of a JSON patch, writes to a field.
func patchedField(patch gjson.Result, field string) (written gjson.Result) {
	if !patch.IsArray() {
		return patch.Get(field)
	}
	for _, operation := range patch.Array() {
		if operation.Get("path").Str == "/"+strings.ReplaceAll(field, ".", "/") {
			written = operation.Get("value")
		}
	}
	return written
}

// AsFlag writes a scalar or a list of scalars as a flag's value.
func AsFlag(field gjson.Result) string {
	var items []string
	for _, item := range field.Array() {
		items = append(items, item.String())
	}
	return strings.Join(items, ",")
}
