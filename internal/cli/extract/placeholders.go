package extract

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/extract/samples"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/manifest"
	"capivara.dev/capivara/internal/jsonvalue"
)

// placeholders fills in clusterctl's ${...} for the comparison, alike before and after. The output keeps them. It has the
// text for the names that need a particular one, and is nil if the input needs no filling in.
type placeholders map[string]string

func findPlaceholders(ctx context.Context, objects []manifest.Object) placeholders {
	needsFilling := func(object manifest.Object) bool {
		kind := object.GroupVersionKind().GroupKind()
		return (kind == kinds.ClusterClass || strings.HasSuffix(kind.Kind, clusterv1.TemplateSuffix)) && len(object.Placeholders()) > 0
	}
	if !slices.ContainsFunc(objects, needsFilling) {
		return nil
	}
	found := placeholders{}
	for _, object := range objects {
		if object.GroupVersionKind().GroupKind() == kinds.ClusterClass {
			jsonvalue.Contains(object.Object["spec"], func(value any) bool {
				found.addDefault(ctx, value)
				return false
			})
		}
	}
	return found
}

// addDefault chooses a valid text for a placeholder, if a value is a schema that has one as its default.
func (p placeholders) addDefault(ctx context.Context, value any) {
	object, _ := value.(map[string]any)
	text, _ := object["default"].(string)
	match := manifest.Placeholder.FindStringSubmatch(text)
	var schema samples.Schema
	if raw, _ := json.Marshal(object); match == nil || match[0] != text || json.Unmarshal(raw, &schema) != nil {
		return
	}
	schema.Default = nil
	if valid, _ := (samples.Generator{}).Of(ctx, match[1], schema); len(valid) > 0 {
		raw, _ := json.Marshal(valid[0]) // It is a JSON value.
		// The least text wins, so that the order of the walk does not matter.
		if filled := strings.Trim(string(raw), `"`); p[match[1]] == "" || filled < p[match[1]] {
			p[match[1]] = filled
		}
	}
}

func (p placeholders) fill(text []byte) []byte {
	if p == nil {
		return text
	}
	return manifest.Placeholder.ReplaceAllFunc(text, func(whole []byte) []byte {
		match := manifest.Placeholder.FindSubmatch(whole)
		if name := string(match[1]); len(match[2]) == 0 && p[name] != "" {
			return []byte(p[name])
		} else if len(match[2]) == 0 {
			return []byte(strings.Trim(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "-"))
		}
		return match[2]
	})
}

// fillObject returns a copy of an object with its placeholders filled in. node is the same object.
func (p placeholders) fillObject(object manifest.Object, node *yaml.Node) (manifest.Object, error) {
	if p == nil || !holdsPlaceholder(node) {
		return object, nil
	}
	filled, err := parse(p.fill(encode(node)))
	if err != nil {
		return object, errors.Join(object.Errorf("is not valid YAML once its placeholders are filled in"), p.hint())
	}
	object.Unstructured = filled[0].Unstructured
	return object, nil
}

func (p placeholders) hint() error {
	if p == nil {
		return nil
	}
	return errors.New("each ${NAME} was filled in with its default, or else with text; give one that stands for a number a default, as in ${NAME:=1}")
}
