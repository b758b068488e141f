// Package settings parses what a ClusterClass and the ExtensionConfig ask of Capivara. The hooks get that in each
// request. The controllers read it from the class's status, where DiscoverVariables left it.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/value"
)

// Settings are the parsed settings of one class.
type Settings struct {
	// Catalogue has every variable that the class could offer, and Offers those that it does, in the same order.
	Catalogue definition.Catalogue
	Offers    []Offer
	// IgnoredValues are the keys of the values.<name> settings whose variable is not offered.
	IgnoredValues []string

	SkipWorkerClasses []string
	// SecretNames and MetadataKeys are the settings secretNames and kubeconfigMetadataKeys.
	SecretNames, MetadataKeys Patterns

	given map[string]string
}

// Offer is a variable that a class offers to its Clusters.
type Offer struct {
	*definition.Definition
	// NameOnCluster has the class's prefix.
	NameOnCluster string
	Locked        bool
	// Value is the class's values.<name>, or nil.
	Value *definition.Value
}

// Patterns are names, in which a trailing * matches any rest. They are nil if the setting is unset, which allows every name.
type Patterns []string

// Allow reports whether a name matches.
func (p Patterns) Allow(name string) bool { return p == nil || value.MatchesAny(p, name) }

// parser holds the settings that only decide the offers.
type parser struct {
	*Settings
	prefix          string
	offered, locked []string
	report          definition.Report
}

var parsers = map[string]func(p *parser, text string) error{
	"variables":              (*parser).parseVariables,
	"variablePrefix":         (*parser).parsePrefix,
	"locked":                 (*parser).parseLocked,
	"skipWorkerClasses":      func(p *parser, text string) error { p.SkipWorkerClasses = splitList(text); return nil },
	"kubeconfigMetadataKeys": func(p *parser, text string) error { return p.MetadataKeys.parse(text) },
	"secretNames":            func(p *parser, text string) error { return p.SecretNames.parse(text) },
	"outputRevision":         func(_ *parser, text string) error { return checkOutputRevision(text) },
	"schemaRevision":         func(*parser, string) error { return nil },
}

// Parse reads the settings of a hook's request. Its error is a [*definition.Error] with all that is wrong.
func Parse(given map[string]string, catalogue definition.Catalogue) (*Settings, error) {
	p := &parser{Settings: &Settings{Catalogue: catalogue, given: maps.Clone(given)}}
	p.offered = p.defaultSet()
	for key, text := range given {
		if parse, known := parsers[key]; known {
			p.fail(key, parse(p, text))
		} else if name, isValue := strings.CutPrefix(key, valuesPrefix); isValue {
			_, err := catalogue.Find(name)
			p.fail(key, err)
		} else {
			p.fail(key, fmt.Errorf("there is no such setting; did you mean %q?", p.nearestSetting(key)))
		}
	}
	for _, d := range catalogue {
		p.addOffer(d)
	}
	if err := p.report.Err(); err != nil {
		return nil, err
	}
	return p.Settings, nil
}

func (p *parser) fail(key string, err error) {
	if err != nil {
		p.report.AddMessage("", "setting "+key+": "+strings.ReplaceAll(err.Error(), "\n", " "))
	}
}

func (p *parser) addOffer(d *definition.Definition) {
	key := valuesPrefix + d.Name
	// A blank setting is how a class cancels the ExtensionConfig's.
	hasValue := strings.TrimSpace(p.given[key]) != ""
	if !slices.Contains(p.offered, d.Name) {
		if hasValue {
			p.IgnoredValues = append(p.IgnoredValues, key)
		}
		return
	}
	offer := Offer{Definition: d, NameOnCluster: d.Name, Locked: slices.Contains(p.locked, d.Name)}
	if p.prefix != "" {
		offer.NameOnCluster = p.prefix + definition.Capitalise(d.Name)
	}
	if hasValue {
		raw, err := yamlToJSON(p.given[key])
		if err != nil {
			p.fail(key, err)
			return
		}
		offer.Value = classValue(d, raw)
		p.report.Add("", offer.Value.Problems...)
	}
	p.Offers = append(p.Offers, offer)
}

func (p *parser) nearestSetting(key string) string {
	valid := slices.Collect(maps.Keys(parsers))
	for _, d := range p.Catalogue {
		if key == d.Name {
			return valuesPrefix + key
		}
		valid = append(valid, valuesPrefix+d.Name)
	}
	return suggest.Nearest(key, valid)
}

func (p *parser) defaultSet() []string {
	return p.Catalogue.Names(func(d *definition.Definition) bool { return !d.OptIn })
}

func (p *parser) parseVariables(text string) error {
	var included, excluded []string
	var errs []error
	for _, item := range splitList(text) {
		name, exclude := strings.CutPrefix(item, "-")
		_, unknown := p.Catalogue.Find(name)
		switch {
		case item == "default":
			included = append(included, p.defaultSet()...)
		case unknown != nil && suggest.Nearest(item, append(p.defaultSet(), "default")) == "default":
			errs = append(errs, fmt.Errorf("there is no variable %q; did you mean %q?", item, "default"))
		case unknown != nil:
			errs = append(errs, unknown)
		case exclude:
			excluded = append(excluded, name)
		default:
			included = append(included, name)
		}
	}
	if len(errs) == 0 && len(included) == 0 {
		return fmt.Errorf("offers nothing; write %q, or name the variables to offer", strings.Join(append([]string{"default"}, splitList(text)...), ","))
	}
	p.offered = slices.DeleteFunc(included, func(name string) bool { return slices.Contains(excluded, name) })
	return errors.Join(errs...)
}

var validPrefix = regexp.MustCompile(`^([a-z][a-zA-Z0-9]{0,31})?$`)

func (p *parser) parsePrefix(text string) error {
	p.prefix = strings.TrimSpace(text)
	if !validPrefix.MatchString(p.prefix) {
		return errors.New("must be up to 32 letters and digits that start with a small letter, such as acme")
	}
	return nil
}

func (p *parser) parseLocked(text string) error {
	var errs []error
	p.locked = splitList(text)
	for _, name := range p.locked {
		_, err := p.Catalogue.Find(name)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

var validPattern = regexp.MustCompile(`^[-A-Za-z0-9_./]*\*?$`)

func (p *Patterns) parse(text string) error {
	*p = splitList(text)
	for _, pattern := range *p {
		if !validPattern.MatchString(pattern) {
			return fmt.Errorf("%q is not a name, or the start of one followed by *; separate names with commas", pattern)
		}
	}
	return nil
}

func checkOutputRevision(text string) error {
	if strings.TrimSpace(text) != "1" {
		return fmt.Errorf("this version of Capivara has no revision %q; the only one is 1", text)
	}
	return nil
}

// splitList never returns nil, so an empty setting differs from an unset one.
func splitList(text string) []string {
	items := []string{}
	for item := range strings.SplitSeq(text, ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items
}
