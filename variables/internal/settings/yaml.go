package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	yamlstream "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/jsonvalue"
)

var yamlLine = regexp.MustCompile(`line \d+`)

// YAMLToJSON converts the text of a setting. Its error does not quote the text.
func YAMLToJSON(text string) ([]byte, error) {
	return jsonvalue.FromYAML([]byte(text), convertStrictly)
}

func convertStrictly(text []byte) ([]byte, error) {
	raw, err := yaml.YAMLToJSONStrict(text)
	if err == nil {
		err = checkSingleDocument(text)
	}
	if err == nil {
		return raw, nil
	}
	// The parser's own message may quote the text, which may hold a password.
	where := ""
	if line := yamlLine.FindString(err.Error()); line != "" {
		where = " (" + line + ")"
	}
	return nil, fmt.Errorf("must be one valid YAML document with no repeated key%s", where)
}

// checkSingleDocument refuses a second document, which the conversion to JSON would silently drop.
func checkSingleDocument(text []byte) error {
	decoder := yamlstream.NewDecoder(bytes.NewReader(text))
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
