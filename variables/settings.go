package variables

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	yamlstream "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/suggest"
)

const valuesPrefix = "values."

// Settings is what a ClusterClass and the ExtensionConfig ask of Capivara.
type Settings struct {
	given             map[string]string
	prefix            string
	offered, locked   map[*entry]bool
	values            map[*entry]*checkedValue
	skipWorkerClasses []string
	limits            limits
	// notOffered are the values.<name> that this class has no use for.
	notOffered []string
}

var settingParsers = map[string]func(*Settings, string) error{
	"variables":              (*Settings).parseVariables,
	"variablePrefix":         (*Settings).parsePrefix,
	"locked":                 (*Settings).parseLocked,
	"skipWorkerClasses":      func(s *Settings, text string) error { s.skipWorkerClasses = splitList(text); return nil },
	"kubeconfigMetadataKeys": func(s *Settings, text string) error { return s.limits.kubeconfigKeys.parse(text) },
	"secretNames":            func(s *Settings, text string) error { return s.limits.secretNames.parse(text) },
	"outputRevision":         func(_ *Settings, text string) error { return checkOutputRevision(text) },
	"schemaRevision":         func(*Settings, string) error { return nil },
}

// ParseSettings reads the settings of a hook's request. Its error is an [*Error] with all that is wrong.
func ParseSettings(given map[string]string) (*Settings, error) {
	s := &Settings{given: maps.Clone(given), offered: map[*entry]bool{}, locked: map[*entry]bool{}, values: map[*entry]*checkedValue{}}
	for _, e := range catalogue {
		s.offered[e] = slices.Contains(defaultSet, e.name)
	}

	var r report
	for key, text := range given {
		if parse, known := settingParsers[key]; known {
			r.addSetting(key, parse(s, text))
		} else if !strings.HasPrefix(key, valuesPrefix) {
			r.addSetting(key, fmt.Errorf("there is no such setting; did you mean %q?", nearestSetting(key)))
		}
	}
	// Values come second, since what the class offers decides which of them count.
	for key, text := range given {
		if strings.HasPrefix(key, valuesPrefix) {
			s.parseValue(key, text, &r)
		}
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	return s, nil
}

func nearestSetting(key string) string {
	valid := slices.Collect(maps.Keys(settingParsers))
	for _, e := range catalogue {
		if key == e.name {
			return valuesPrefix + key
		}
		valid = append(valid, valuesPrefix+e.name)
	}
	return suggest.Nearest(key, valid)
}

func splitList(text string) []string {
	items := []string{}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (s *Settings) parseVariables(text string) error {
	var included, excluded []string
	var errs []error
	for _, item := range splitList(text) {
		name, exclude := strings.CutPrefix(item, "-")
		if item == "default" {
			included = append(included, defaultSet...)
		} else if _, err := find(name); err != nil {
			errs = append(errs, nearDefault(item, err))
		} else if exclude {
			excluded = append(excluded, name)
		} else {
			included = append(included, name)
		}
	}
	if len(errs) == 0 && len(included) == 0 {
		return fmt.Errorf("offers nothing; write %q, or name the variables to offer", strings.Join(append([]string{"default"}, splitList(text)...), ","))
	}
	for _, e := range catalogue {
		s.offered[e] = slices.Contains(included, e.name) && !slices.Contains(excluded, e.name)
	}
	return errors.Join(errs...)
}

// nearDefault improves the error for a misspelling of the one word in the list that is not a variable.
func nearDefault(item string, err error) error {
	if suggest.Nearest(item, append([]string{"default"}, defaultSet...)) == "default" {
		return fmt.Errorf("there is no variable %q; did you mean %q?", item, "default")
	}
	return err
}

var validPrefix = regexp.MustCompile(`^([a-z][a-zA-Z0-9]{0,31})?$`)

func (s *Settings) parsePrefix(text string) error {
	if s.prefix = strings.TrimSpace(text); !validPrefix.MatchString(s.prefix) {
		return errors.New("must be up to 32 letters and digits that start with a small letter, such as acme")
	}
	return nil
}

func (s *Settings) parseLocked(text string) error {
	var errs []error
	for _, name := range splitList(text) {
		if e, err := find(name); err != nil {
			errs = append(errs, err)
		} else {
			s.locked[e] = true
		}
	}
	return errors.Join(errs...)
}

func checkOutputRevision(text string) error {
	if strings.TrimSpace(text) != "1" {
		return fmt.Errorf("this version of Capivara has no revision %q; the only one is 1", text)
	}
	return nil
}

func (s *Settings) parseValue(key, text string, r *report) {
	e, err := find(strings.TrimPrefix(key, valuesPrefix))
	if err != nil {
		r.addSetting(key, err)
		return
	}
	// A blank setting is how a class cancels the ExtensionConfig's.
	if strings.TrimSpace(text) == "" {
		return
	}
	if !s.offered[e] {
		s.notOffered = append(s.notOffered, key)
		return
	}
	raw, err := valueToJSON(text)
	if err != nil {
		r.addSetting(key, err)
		return
	}
	v, problems := e.check(key, raw)
	if r.add("", problems); v != nil {
		v.fromSettings = true
		s.values[e] = v
	}
}

var yamlLine = regexp.MustCompile(`line \d+`)

func valueToJSON(text string) ([]byte, error) {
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
	return raw, nil
}

// checkSingleDocument finds what the conversion to JSON would drop in silence: anything after the first document.
func checkSingleDocument(text string) error {
	decoder := yamlstream.NewDecoder(strings.NewReader(text))
	for documents := 0; ; documents++ {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if documents > 0 && document != nil {
			return errors.New("a second document")
		}
	}
}

// nameOf is a variable's name on a Cluster.
func (s *Settings) nameOf(e *entry) string {
	if s.prefix == "" {
		return e.name
	}
	return s.prefix + capitalised(e.name)
}
