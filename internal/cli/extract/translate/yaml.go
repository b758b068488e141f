package translate

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// A marker stands for a printed value. It is a plain word, so that it changes nothing about the YAML around it.
const markerFormat = "zqv%dvqz"

var marker = regexp.MustCompile(`zqv(\d+)vqz`)

// Constant translates a patch's fixed value.
func Constant(json []byte) (Expr, error) { return (&runner{}).readYAML(string(json)) }

func (r *runner) readYAML(output string) (Expr, error) {
	var document yamlv3.Node
	if yamlv3.Unmarshal([]byte(output), &document) != nil {
		return nil, errors.New("makes YAML whose structure depends on the values")
	} else if len(document.Content) == 0 {
		return null, nil
	}
	return r.readNode(document.Content[0])
}

func (r *runner) readNode(node *yamlv3.Node) (Expr, error) {
	if node.Kind == yamlv3.AliasNode || node.Style&yamlv3.TaggedStyle != 0 || node.Tag == "!!merge" {
		return nil, errors.New("uses YAML's aliases or tags")
	} else if node.Kind == yamlv3.ScalarNode {
		return r.readScalar(node)
	}
	var below []Expr
	for _, child := range node.Content {
		e, err := r.readNode(child)
		if err != nil {
			return nil, err
		}
		if item, isText := e.(text); isText && item.unquoted && node.Kind == yamlv3.SequenceNode && node.Style == yamlv3.FlowStyle && marker.MatchString(r.withoutBuiltins(child.Value)) {
			return nil, errors.New("pastes text without quotes between brackets, where each comma starts another item")
		}
		below = append(below, e)
	}
	if node.Kind == yamlv3.SequenceNode {
		return list{below}, nil
	}
	var o object
	for pair := range slices.Chunk(below, 2) {
		if typeOf(pair[0]) != "string" || slices.ContainsFunc(o.fields, func(f field) bool { return Equal(f.key, pair[0]) }) {
			return nil, errors.New("makes a key that is repeated, or is not a string")
		}
		o.fields = append(o.fields, field{pair[0], pair[1]})
	}
	return o, nil
}

func (r *runner) readScalar(node *yamlv3.Node) (Expr, error) {
	unquoted := node.Style == 0
	matches := marker.FindAllStringSubmatchIndex(node.Value, -1)
	switch {
	case strings.Contains(node.Value, "\n"):
		return nil, errors.New("makes several lines of text, which read better in a template")
	case len(matches) == 0 && unquoted:
		return literal{readUnquoted(node.Value)}, nil
	case len(matches) == 0 || len(r.printed) == 0:
		return literal{node.Value}, nil
	}

	joined := text{unquoted: unquoted}
	end := 0
	var sample strings.Builder
	for _, match := range matches {
		i, _ := strconv.Atoi(node.Value[match[2]:match[3]])
		if i >= len(r.printed) {
			return nil, errors.New("holds text that cannot be told from a value")
		}
		value := r.printed[i]
		valueType := typeOf(value.Expr)
		isScalar := slices.Contains([]string{"string", "boolean", "integer", "number"}, valueType)
		if isWhole := unquoted && match[1]-match[0] == len(node.Value); isWhole && value.asJSON {
			return orNull(value.Expr), nil
		} else if isWhole && isScalar && valueType != "string" {
			return value.Expr, nil
		} else if value.asJSON || !isScalar {
			return nil, errors.New("prints a list, an object or a value of no fixed type into text")
		}
		joined.parts = append(joined.parts, literal{node.Value[end:match[0]]}, value.Expr)
		sample.WriteString(node.Value[end:match[0]] + numberLike(value.Expr))
		end = match[1]
	}
	joined.parts = slices.DeleteFunc(append(joined.parts, literal{node.Value[end:]}), func(part Expr) bool { return Equal(part, literal{""}) })
	_, staysText := readUnquoted(sample.String() + node.Value[end:]).(string)
	joined.ambiguous = unquoted && !staysText
	joined.needsValues = unquoted && changesIfEmpty(r.withoutBuiltins(node.Value))
	return joined, nil
}

// withoutBuiltins puts a letter in place of each builtin, since none is ever empty.
func (r *runner) withoutBuiltins(scalar string) string {
	return marker.ReplaceAllStringFunc(scalar, func(found string) string {
		if i, _ := strconv.Atoi(marker.FindStringSubmatch(found)[1]); isBuiltin(r.printed[i].Expr) {
			return "a"
		}
		return found
	})
}

func isBuiltin(value Expr) bool {
	r, isRef := value.(Ref)
	return isRef && (r.steps[0].name == "version" || r.steps[0].name == "builtin")
}

// changesIfEmpty tries unquoted text with all its values empty, and with each one alone.
func changesIfEmpty(scalar string) bool {
	for _, empty := range append(marker.FindAllString(scalar, -1), "") {
		rest := strings.ReplaceAll(scalar, empty, "")
		if empty == "" {
			rest = marker.ReplaceAllString(scalar, "")
		}
		var read map[string]any
		if rest != "" && (yaml.Unmarshal([]byte("key: "+rest), &read) != nil || read["key"] != rest) {
			return true
		}
	}
	return false
}

// numberLike is the value that is most likely to make a number of the text around it.
func numberLike(value Expr) string {
	if isBuiltin(value) {
		return "a"
	}
	return "1"
}

// orNull is what toJson makes of a value.
func orNull(value Expr) Expr {
	if r, isRef := value.(Ref); isRef {
		return conditional{isSet{r}, r, null}
	}
	return value
}

// readUnquoted uses Cluster API's YAML library, for which yes is true and 0644 is octal.
func readUnquoted(scalar string) any {
	var value any
	if raw, err := yaml.YAMLToJSON([]byte(scalar)); err != nil || utiljson.Unmarshal(raw, &value) != nil {
		return scalar
	}
	switch value.(type) {
	case nil, bool, int64, float64:
		// A document marker is nothing on a line of its own, but text where it is a value.
		if !strings.HasPrefix(scalar, "---") && !strings.HasPrefix(scalar, "...") {
			return value
		}
	}
	return scalar
}
