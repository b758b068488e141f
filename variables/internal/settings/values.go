package settings

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	yamlstream "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/definition"
)

const valuesPrefix = "values."

func (s *Settings) classValue(ctx context.Context, d *definition.Definition, raw []byte) *definition.Value {
	v := s.ParseValue(ctx, d, valuesPrefix+d.Name, raw)
	v.FromSettings = true
	return v
}

var yamlLine = regexp.MustCompile(`line \d+`)

// YAMLToJSON converts the text of a setting. Its error does not quote the text.
func YAMLToJSON(text string) ([]byte, error) {
	if err := jsonvalue.CheckAliases(text); err != nil {
		return nil, err
	}
	if json.Valid([]byte(text)) {
		text = string(jsonvalue.EscapeForYAML([]byte(text)))
	}
	raw, err := yaml.YAMLToJSONStrict([]byte(text))
	if err == nil {
		err = checkSingleDocument(text)
	}
	if err != nil {
		// The parser's own message may quote the text, which may hold a password.
		where := ""
		if line := yamlLine.FindString(err.Error()); line != "" {
			where = " (" + line + ")"
		}
		return nil, fmt.Errorf("must be one valid YAML document with no repeated key%s", where)
	}
	if err := jsonvalue.CheckKeys([]byte(text), raw); err != nil {
		return nil, err
	}
	return raw, nil
}

// checkSingleDocument refuses a second document, which the conversion to JSON would silently drop.
func checkSingleDocument(text string) error {
	decoder := yamlstream.NewDecoder(strings.NewReader(text))
	for documents := 0; ; documents++ {
		var document any
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case documents > 0 && document != nil:
			return errors.New("there is a second document")
		}
	}
}
