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

	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/value"
)

// Settings are the parsed settings of one class.
type Settings struct {
	// Catalogue has every variable that the class could offer, and Offers those that it does, in the same order.
	Catalogue definition.Catalogue
	Offers    []Offer
	// IgnoredValues name the values.<name> settings and the packs' values that are skipped, because their variable is not offered.
	IgnoredValues []string
	// Layers are what the packs' values give to the variables. MergeOverrides is true under overrides: Merge.
	Layers         layer.Set
	MergeOverrides bool

	SkipWorkerClasses []string
	// These are the settings secretNames, kubeconfigMetadataKeys and argoCDProjects.
	SecretNames, MetadataKeys, ArgoCDProjects Patterns

	// WasOffered, if set, reports whether a name on a Cluster may belong to a pack that these settings no longer use.
	WasOffered func(name string) bool

	given        map[string]string
	schemaDigest []byte
}

// Offer is a variable that a class offers to its Clusters.
type Offer struct {
	*definition.Definition
	// NameOnCluster has the class's prefix.
	NameOnCluster string
	Locked        bool
	// Value is the class's values.<name>, or else the variable's default, or nil. IsDefault tells which.
	Value     *definition.Value
	IsDefault bool
	// Err is set by [FromStatus] if it cannot read what the packs give to the variable.
	Err error
}

// Patterns are names, in which a trailing * matches any rest. They are nil if the setting is unset, which allows every name.
type Patterns []string

// Allow reports whether a name matches.
func (p Patterns) Allow(name string) bool { return p == nil || value.MatchesAny(p, name) }

// parser holds the settings that only decide the offers.
type parser struct {
	*Settings
	prefix                     string
	included, excluded, locked []string
	offered                    map[*definition.Definition]bool
	report                     definition.Report
}

const variablesKey = "variables"

func acceptAnything(*parser, string) error { return nil }

var parsers = map[string]func(p *parser, text string) error{
	variablesKey:             (*parser).parseVariables,
	"variablePrefix":         (*parser).parsePrefix,
	"locked":                 (*parser).parseLocked,
	"skipWorkerClasses":      func(p *parser, text string) error { p.SkipWorkerClasses = splitList(text); return nil },
	"kubeconfigMetadataKeys": func(p *parser, text string) error { return p.MetadataKeys.parse(text) },
	"secretNames":            func(p *parser, text string) error { return p.SecretNames.parse(text) },
	"argoCDProjects":         func(p *parser, text string) error { return p.ArgoCDProjects.parse(text) },
	"outputRevision":         checkOutputRevision,
	"overrides":              (*parser).parseOverrides,
	"schemaRevision":         acceptAnything,
	fleetPacksKey:            acceptAnything,
	packsKey:                 acceptAnything,
	PackKey:                  acceptAnything,
}

// Parse reads the settings of a hook's request. The catalogue has the built-in variables, then those of the packs.
// The layers are the packs' values, in order. Its error is a [*definition.Error] with all that is wrong, or that of ctx.
func Parse(ctx context.Context, given map[string]string, catalogue definition.Catalogue, layers ...*layer.Layer) (*Settings, error) {
	p := &parser{Settings: &Settings{Catalogue: catalogue, given: maps.Clone(given)}, offered: map[*definition.Definition]bool{}}
	p.included = p.defaultSet()
	for key, text := range given {
		if parse, known := parsers[key]; known {
			p.fail(key, parse(p, text))
		} else if name, isValue := strings.CutPrefix(key, valuesPrefix); isValue {
			// A class can cancel the ExtensionConfig's value together with the pack that has the variable.
			if _, err := catalogue.Find(name); strings.TrimSpace(text) != "" {
				p.fail(key, err)
			}
		} else {
			p.fail(key, fmt.Errorf("there is no such setting; did you mean %q?", p.nearestSetting(key)))
		}
	}
	p.chooseOffers()
	p.chooseLayers(layers)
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

func (p *parser) addOffer(ctx context.Context, d *definition.Definition) {
	key := valuesPrefix + d.Name
	// A blank setting is how a class cancels the ExtensionConfig's.
	hasValue := strings.TrimSpace(p.given[key]) != ""
	if !p.offered[d] {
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
		raw, err := YAMLToJSON(p.given[key])
		if err != nil {
			p.fail(key, err)
			return
		}
		offer.Value = p.classValue(ctx, d, raw)
		p.report.Add("", offer.Value.Problems...)
	} else if d.FromPack && d.Schema().Default != nil {
		// Cluster API writes the default into Clusters, but only after it has discovered the variable, and never if it is locked.
		offer.Value, offer.IsDefault = d.DefaultValue(), true
	}
	if offer.Locked && offer.Required && offer.Value == nil && len(p.Layers[d.Name]) == 0 {
		p.fail("locked", fmt.Errorf("%s is required, and Clusters may not set it; give it a value with the setting %s", d.Name, key))
	}
	if i := slices.IndexFunc(p.Offers, func(other Offer) bool { return other.NameOnCluster == offer.NameOnCluster }); i >= 0 {
		p.fail("variablePrefix", fmt.Errorf("the variables %s and %s would both be named %s; exclude one of them", p.Offers[i].Name, d.Name, offer.NameOnCluster))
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
	return p.Catalogue.Names(func(d *definition.Definition) bool { return !d.OptIn && !d.FromPack })
}

func (p *parser) parseVariables(text string) error {
	var included []string
	var errs []error
	items := splitList(text)
	for _, item := range items {
		name, exclude := strings.CutPrefix(item, "-")
		_, unknown := p.Catalogue.Find(name)
		switch {
		case item == "default":
			included = append(included, p.defaultSet()...)
		case item == "none":
		case unknown != nil:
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
	d, err := p.Catalogue.Find(name)
	return err == nil && !d.FromPack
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
