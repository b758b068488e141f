// Package settings parses what a ClusterClass and the ExtensionConfig ask of Capivara. The hooks get that in each
// request. The controllers read it from the class's status, where DiscoverVariables left it.
package settings

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/values"
)

// Settings are the parsed settings of one class.
type Settings struct {
	values.Class
	SkipWorkerClasses []string

	given        map[string]string
	schemaDigest []byte
}

// parser holds the settings that only decide the offers.
type parser struct {
	*Settings
	prefix                     string
	included, excluded, locked []string
	offered                    map[*values.Definition]bool
	report                     values.Report
}

const variablesKey = "variables"

// RolloutPolicyKey is the setting that names a class's RolloutPolicy.
const RolloutPolicyKey = "rolloutPolicy"

func acceptAnything(*parser, string) error { return nil }

var parsers = map[string]func(p *parser, text string) error{
	variablesKey:             (*parser).parseVariables,
	"variablePrefix":         (*parser).parsePrefix,
	"locked":                 (*parser).parseLocked,
	"skipWorkerClasses":      func(p *parser, text string) error { p.SkipWorkerClasses = splitList(text); return nil },
	"kubeconfigMetadataKeys": func(p *parser, text string) error { return parsePatterns(&p.MetadataKeys, text) },
	"secretNames":            func(p *parser, text string) error { return parsePatterns(&p.SecretNames, text) },
	"argoCDProjects":         func(p *parser, text string) error { return parsePatterns(&p.ArgoCDProjects, text) },
	"outputRevision":         checkOutputRevision,
	"overrides":              (*parser).parseOverrides,
	RolloutPolicyKey:         (*parser).parseRolloutPolicy,
	"schemaRevision":         acceptAnything,
	fleetPacksKey:            acceptAnything,
	packsKey:                 acceptAnything,
	PackKey:                  acceptAnything,
}

// Parse reads the settings of a hook's request. The catalogue has the built-in variables, then those of the packs.
// The packs' values come in their order. Its error is a [*values.Error] with all that is wrong, or that of ctx.
func Parse(ctx context.Context, given map[string]string, catalogue values.Catalogue, packValues ...*values.PackValue) (*Settings, error) {
	p := &parser{Settings: &Settings{Class: values.Class{Catalogue: catalogue}, given: maps.Clone(given)}, offered: map[*values.Definition]bool{}}
	p.included = p.defaultSet()
	for key, text := range given {
		if parse, known := parsers[key]; known {
			p.fail(key, parse(p, text))
		} else if name, isValue := strings.CutPrefix(key, values.SettingPrefix); isValue {
			// A class can cancel the ExtensionConfig's value together with the pack that has the variable.
			if _, err := catalogue.Find(name); strings.TrimSpace(text) != "" {
				p.fail(key, err)
			}
		} else {
			p.fail(key, fmt.Errorf("there is no such setting; did you mean %q?", p.nearestSetting(key)))
		}
	}
	p.chooseOffers()
	p.choosePackValues(packValues)
	for _, d := range p.Catalogue {
		p.addOffer(ctx, d)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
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

func (p *parser) addOffer(ctx context.Context, d *values.Definition) {
	key := values.SettingPrefix + d.Name
	// A blank setting is how a class cancels the ExtensionConfig's.
	hasValue := strings.TrimSpace(p.given[key]) != ""
	if !p.offered[d] {
		if hasValue {
			p.Ignored = append(p.Ignored, key)
		}
		return
	}
	offer := values.Offer{Definition: d, NameOnCluster: d.Name, Locked: slices.Contains(p.locked, d.Name)}
	if p.prefix != "" {
		offer.NameOnCluster = p.prefix + values.Capitalise(d.Name)
	}
	if hasValue {
		raw, err := YAMLToJSON(p.given[key])
		if err != nil {
			p.fail(key, err)
			return
		}
		offer.Value = p.ParseSetting(ctx, d, raw)
		p.report.Add("", offer.Value.Problems...)
	}
	if offer.Locked && offer.Required && offer.Fallback() == nil && len(p.PackValues[d.Name]) == 0 {
		p.fail("locked", fmt.Errorf("%s is required, and Clusters may not set it; give it a value with the setting %s", d.Name, key))
	}
	if i := slices.IndexFunc(p.Offers, func(other values.Offer) bool { return other.NameOnCluster == offer.NameOnCluster }); i >= 0 {
		p.fail("variablePrefix", fmt.Errorf("the variables %s and %s would both be named %s; exclude one of them", p.Offers[i].Name, d.Name, offer.NameOnCluster))
	}
	p.Offers = append(p.Offers, offer)
}

func (p *parser) nearestSetting(key string) string {
	valid := slices.Collect(maps.Keys(parsers))
	for _, d := range p.Catalogue {
		if key == d.Name {
			return values.SettingPrefix + key
		}
		valid = append(valid, values.SettingPrefix+d.Name)
	}
	return suggest.Nearest(key, valid)
}

func (p *parser) defaultSet() []string {
	return p.Catalogue.Names(func(d *values.Definition) bool { return !d.OptIn && !d.FromPack })
}

func (p *parser) parseVariables(text string) error {
	var included []string
	var errs []error
	items := splitList(text)
	for _, item := range items {
		name, exclude := strings.CutPrefix(item, "-")
		switch {
		case item == "default":
			included = append(included, p.defaultSet()...)
		case item == "none":
		case p.Catalogue.Get(name) == nil:
			errs = append(errs, fmt.Errorf("there is no variable %q; did you mean %q?", name, suggest.Nearest(name, append(p.Catalogue.Names(nil), "default", "none"))))
		case exclude:
			p.excluded = append(p.excluded, name)
		default:
			included = append(included, name)
		}
	}
	none := slices.Contains(items, "none")
	switch {
	case len(errs) > 0:
		return errors.Join(errs...)
	case none && slices.ContainsFunc(included, p.isBuiltin):
		return errors.New("has none together with built-in variables; remove none, or the others")
	case !none && len(included) == 0 && (len(items) == 0 || slices.ContainsFunc(p.excluded, p.isBuiltin)):
		return fmt.Errorf("offers nothing; write %q, or name the variables to offer, or write none", strings.Join(append([]string{"default"}, items...), ","))
	case none || len(included) > 0:
		p.included = included
	}
	// A list that only excludes variables of packs leaves the built-in ones as they are.
	return nil
}

func (p *parser) isBuiltin(name string) bool {
	d := p.Catalogue.Get(name)
	return d != nil && !d.FromPack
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

func (p *parser) parseOverrides(text string) error {
	text = strings.TrimSpace(text)
	p.MergeOverrides = text == "Merge"
	if !slices.Contains([]string{"", "Replace", "Merge"}, text) {
		return fmt.Errorf("must be Replace or Merge, and is %q", text)
	}
	return nil
}

// parseRolloutPolicy accepts a blank setting, with which a class cancels the ExtensionConfig's.
func (p *parser) parseRolloutPolicy(text string) error {
	name := strings.TrimSpace(text)
	p.HasRolloutPolicy = name != ""
	if p.HasRolloutPolicy && len(validation.IsDNS1123Subdomain(name)) > 0 {
		return fmt.Errorf("must be the name of one RolloutPolicy, or blank for none, and is %q", name)
	}
	return nil
}

var validPattern = regexp.MustCompile(`^[-A-Za-z0-9_./]*\*?$`)

func parsePatterns(p *values.Patterns, text string) error {
	*p = splitList(text)
	for _, pattern := range *p {
		if !validPattern.MatchString(pattern) {
			return fmt.Errorf("%q is not a name, or the start of one followed by *; separate names with commas", pattern)
		}
	}
	return nil
}

// checkOutputRevision accepts the name that released manifests give to the output. It refuses 1, because to answer with
// other bytes than a class asks for would roll its machines by surprise.
func checkOutputRevision(_ *parser, text string) error {
	switch strings.TrimSpace(text) {
	case "2":
		return nil
	case "1":
		return errors.New("revision 1 is no longer supported; remove the setting, after running capivara plan on that edit against the management cluster to see which machines roll (CHANGELOG.md has the steps)")
	}
	return fmt.Errorf("there is no revision %q; Capivara has one output, so remove the setting", text)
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
