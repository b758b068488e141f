package settings

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"capivara.dev/capivara/variables/internal/values"
)

// The settings that name packs. The caller of [Parse] loads those, and adds their variables to the catalogue.
const (
	fleetPacksKey = "fleetPacks"
	packsKey      = "packs"
	// PackKey is the setting that holds a pack's spec.
	PackKey = "pack"
)

const (
	// MaxPacks limits the VariablePacks of one class.
	MaxPacks = 16
	// MaxPackBytes limits the setting pack.
	MaxPackBytes = 64 << 10
	// maxSchemaBytes limits the schemas of all of a class's packs. They go into its status, and etcd takes 1.5 MiB for an object.
	maxSchemaBytes = 512 << 10
)

// PackNames returns the packs in their order. One that is named twice keeps its first place.
func PackNames(given map[string]string) []string {
	var names []string
	seen := map[string]bool{}
	for _, name := range slices.Concat(splitList(given[fleetPacksKey]), splitList(given[packsKey])) {
		if !seen[name] {
			names = append(names, name)
			seen[name] = true
		}
	}
	return names
}

// MeasureSchemas returns a digest of the schemas of packs' variables, or an error if they are too large for a class.
func MeasureSchemas(catalogue values.Catalogue) ([]byte, error) {
	hash := sha256.New()
	var size int
	for _, d := range catalogue {
		raw, err := json.Marshal(d.Schema())
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(hash, "%s %s %t %s\n", d.Pack, d.Name, d.Required, raw)
		size += len(raw)
	}
	if size > maxSchemaBytes {
		return nil, fmt.Errorf("the schemas of the packs' variables have %d KiB, and a class can hold %d; offer fewer fields", size>>10+1, maxSchemaBytes>>10)
	}
	return hash.Sum(nil), nil
}

// MeasureSchemas makes the schemas of the offered packs' variables, and the packs' values, a part of the digest in [Settings.Definitions].
func (s *Settings) MeasureSchemas() error {
	var offered values.Catalogue
	for _, offer := range s.Offers {
		if offer.FromPack {
			offered = append(offered, offer.Definition)
		}
	}
	if len(offered) == 0 && len(s.PackValues) == 0 {
		return nil
	}
	schemas, schemasErr := MeasureSchemas(offered)
	packValues, valuesErr := s.measurePackValues()
	s.schemaDigest = slices.Concat(schemas, packValues)
	return errors.Join(schemasErr, valuesErr)
}

// chooseOffers offers the built-in variables that the setting variables includes, and all variables of the packs,
// except those that it excludes.
//
// A pack may use the name of a built-in variable that the class does not offer, which then leaves the catalogue. If the
// class would offer both, -name excludes the built-in one only.
func (p *parser) chooseOffers() {
	first := map[string]*values.Definition{}
	replaced := map[*values.Definition]bool{}
	for _, d := range p.Catalogue {
		other := first[d.Name]
		included := slices.Contains(p.included, d.Name)
		excluded := slices.Contains(p.excluded, d.Name)
		switch {
		case other != nil && other.FromPack:
			p.report.AddMessage("", fmt.Sprintf("the variable %s is defined twice, by %s and by %s; use only one of them, or rename it", d.Name, values.PackLabel(other.Pack), values.PackLabel(d.Pack)))
		case other != nil && included && !excluded:
			p.report.AddMessage("", fmt.Sprintf("the variable %s is defined twice, as a built-in variable and by %s; leave the built-in one out with the setting variables: %q",
				d.Name, values.PackLabel(d.Pack), cmp.Or(p.given[variablesKey], "default")+",-"+d.Name))
		case d.FromPack && (!excluded || other != nil && included), !d.FromPack && included && !excluded:
			p.offered[d] = true
		}
		first[d.Name] = d
		replaced[other] = true
	}
	p.Catalogue = slices.DeleteFunc(slices.Clone(p.Catalogue), func(d *values.Definition) bool { return replaced[d] })
}

// choosePackValues keeps those for the variables that the class offers, and for all node and control plane variables.
func (p *parser) choosePackValues(all []*values.PackValue) {
	var kept []*values.PackValue
	for _, v := range all {
		if d := p.Catalogue.Get(v.Variable); d != nil && (p.offered[d] || d.Scope == values.ScopeNode || d.Scope == values.ScopeControlPlane) {
			kept = append(kept, v)
		} else {
			p.Ignored = append(p.Ignored, fmt.Sprintf("%s (from %s)", v.Variable, v))
		}
	}
	p.PackValues = values.ByVariable(kept)
}
