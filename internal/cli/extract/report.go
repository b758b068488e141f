package extract

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/cli/extract/proof"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables"
)

// Report says what became of a class. Each item of a list is a sentence.
type Report struct {
	Class string
	Packs []string
	// Converted, Dropped and Kept start with the name of a patch. One whose operations fared differently is in several.
	Converted, Dropped, Kept []string
	// SchemasFromCRDs are names of variables and fields. OwnSchemas says why others could not take one.
	SchemasFromCRDs, OwnSchemas []string
	// BuiltIn names the patches that a built-in variable could replace.
	BuiltIn []string
	Notes   []string
	// LinesBefore counts the class's variables and inline patches, and LinesAfter the packs' specs, as block YAML without descriptions.
	LinesBefore, LinesAfter int
	// GivenClusters and GeneratedClusters count those that reconciled, and gave the same objects before and after.
	GivenClusters, GeneratedClusters int
}

func (d *decider) report(ctx context.Context, c *conversion, printed []*unstructured.Unstructured) Report {
	r := Report{Class: d.key.String(), BuiltIn: d.suggestions(), LinesBefore: d.linesBefore()}
	for _, pack := range printed[:d.runs] {
		r.Packs = append(r.Packs, pack.GetName())
		r.LinesAfter += countLines(pack.Object["spec"])
	}
	r.Converted = byPatch(c.operations, false, func(o *operation) (names []string) {
		for _, e := range c.entries {
			if slices.ContainsFunc(e.writes, func(w write) bool { return w.operation == o }) {
				names = append(names, e.name())
			}
		}
		return names
	})
	r.Dropped = byPatch(c.operations, true, func(o *operation) []string { return []string{c.dropped[o]} })
	r.Kept = byPatch(c.operations, true, func(o *operation) []string { return []string{c.kept[o]} })
	for _, e := range c.entries {
		if c.takesSchemaFromCRD(e) {
			r.SchemasFromCRDs = append(r.SchemasFromCRDs, e.name())
		} else if reason := c.ownSchema[e.name()]; reason != "" {
			r.OwnSchemas = append(r.OwnSchemas, e.name()+": "+reason)
		}
	}
	for _, one := range d.prover.Cases {
		r.count(one)
	}
	if r.GivenClusters+r.GeneratedClusters == 0 {
		note := "No Cluster reconciles with this class, so no objects were compared and no patch was converted."
		// Without a given Cluster, the error can quote no real value.
		if first := d.prover.Cases[0]; !first.IsGiven {
			note += fmt.Sprintf(" The first failure is: %v", d.prover.Failure(ctx, first))
		}
		r.Notes = append(r.Notes, note)
	}
	r.Notes = slices.Concat(d.notes, r.Notes, c.cautions())
	return r
}

func (r *Report) count(one *proof.Case) {
	switch {
	case one.HasSameObjects && one.IsGiven:
		r.GivenClusters++
	case one.HasSameObjects:
		r.GeneratedClusters++
	case one.IsGiven:
		// The error may quote the Cluster's values.
		r.Notes = append(r.Notes, fmt.Sprintf("Cluster %s/%s fails both before and after; `capivara render` shows why.", one.Cluster.Namespace, one.Cluster.Name))
	}
}

// byPatch gives a line for each patch with all that is said of its operations or, withPaths, a line for each thing said.
func byPatch(operations []*operation, withPaths bool, describe func(*operation) []string) []string {
	type line struct{ patch, text string }
	var lines []line
	items := map[line][]string{}
	for _, o := range operations {
		for _, text := range slices.DeleteFunc(describe(o), func(text string) bool { return text == "" }) {
			key := line{o.patch.Name, ""}
			item := text
			if withPaths {
				key.text = text
				item = o.String()
			}
			if items[key] == nil {
				lines = append(lines, key)
			}
			if !slices.Contains(items[key], item) {
				items[key] = append(items[key], item)
			}
		}
	}
	texts := make([]string, len(lines))
	for i, l := range lines {
		if texts[i] = l.patch + ": " + strings.Join(items[l], ", "); withPaths {
			texts[i] = fmt.Sprintf("%s (%s): %s", l.patch, strings.Join(items[l], ", "), l.text)
		}
	}
	return texts
}

// cautions say what the comparison could not see.
func (c *conversion) cautions() []string {
	var notes []string
	unchecked := map[string]bool{}
	for _, e := range c.entries {
		for _, w := range e.writes {
			for _, t := range w.templates {
				if t.schema == nil {
					unchecked[t.kind] = true
				}
			}
		}
	}
	if len(unchecked) > 0 {
		notes = append(notes, fmt.Sprintf("There was no CRD for %s. With those, the paths are checked and more schemas can go.", strings.Join(slices.Sorted(maps.Keys(unchecked)), ", ")))
	}
	if name := c.ExtensionConfigs[0]; c.fleet.Extension(name) == nil {
		notes = append(notes, fmt.Sprintf("There was no ExtensionConfig %s. If yours has settings, such as fleetPacks, extract again with it.", name))
	} else if cancelled := c.cancelledSettings(); len(cancelled) > 0 {
		notes = append(notes, fmt.Sprintf("The class cancels these settings of the ExtensionConfig, since it did not have them before: %s.", strings.Join(cancelled, ", ")))
	}
	if c.runs > 1 {
		notes = append(notes, "Another extension's patch stands between the inline ones, so each side has a pack of its own.")
	}
	notes = append(notes, c.rolloutCautions()...)
	if c.placeholders != nil {
		notes = append(notes, "The ${...} placeholders are kept. They were filled in with made-up values for the comparison.")
	}
	return notes
}

func (s *source) rolloutCautions() []string {
	var notes []string
	paced := s.fleet.PacedSettings(s.class)
	for run := range s.runs {
		next := s.patchAfter(run)
		joins := len(s.runOfPatch) > 0 && s.canJoin(next)
		switch {
		case joins && len(paced) > 0 && paced[0].Patch == s.class.Spec.Patches[next].Name:
			notes = append(notes, fmt.Sprintf("RolloutPolicy %s would hold the pack back, while the inline patches go at once. Remove the setting %s first, "+
				"when no Cluster waits, and add it again after this class.", s.fleet.PolicyName(s.class), variables.RolloutPolicyKey))
		case !joins && (len(paced) > 0 || s.cancelsRolloutPolicy(run)):
			notes = append(notes, fmt.Sprintf("Pack %s has a patch of its own, and only one patch may name a RolloutPolicy. So later versions of it are not paced.", s.packName(run)))
		}
	}
	return notes
}

func (s *source) linesBefore() int {
	replaced := mapping()
	set(replaced, "variables", get(s.node, "spec", "variables"))
	inline := slices.DeleteFunc(slices.Clone(itemsOf(get(s.node, "spec", "patches"))), func(patch *yamlv3.Node) bool { return get(patch, "external") != nil })
	set(replaced, "patches", nilIfEmpty(sequence(inline...)))
	var value map[string]any
	_ = yaml.Unmarshal(encode(replaced), &value) // The class has been read before.
	return countLines(value)
}

// countLines counts a JSON value as block YAML without descriptions.
func countLines(value any) int {
	isDescription := func(name string, field any) bool {
		_, isText := field.(string)
		return name == "description" && isText
	}
	text, _ := jsonvalue.ToYAML(jsonvalue.WithoutFields(value, isDescription)) // It is a JSON value.
	return bytes.Count(text, []byte("\n"))
}

// String returns the report for a terminal, masked.
func (r Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Extracted ClusterClass %s into VariablePack %s.\n", r.Class, strings.Join(r.Packs, " and "))
	section := func(title string, lines ...string) {
		if len(lines) > 0 && lines[0] != "" {
			fmt.Fprintf(&text, "\n%s:\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	section("Converted into variables", r.Converted...)
	section("No longer needed", r.Dropped...)
	section("Kept as patches", r.Kept...)
	section("Schemas that now come from the CRDs", strings.Join(r.SchemasFromCRDs, ", "))
	section("Schemas that had to stay", r.OwnSchemas...)
	section("A built-in variable could replace these patches, at the price of one rollout", r.BuiltIn...)
	section("Notes", r.Notes...)
	fmt.Fprintf(&text, "\nLines: %d before, %d after (%d%%), as block YAML without descriptions.\n", r.LinesBefore, r.LinesAfter, (100*r.LinesAfter+r.LinesBefore/2)/r.LinesBefore)
	fmt.Fprintf(&text, "The objects are the same for %d given and %d generated Clusters.\n", r.GivenClusters, r.GeneratedClusters)
	text.WriteString("Apply the pack, wait until it is Ready, and then apply the class.\n")
	return mask.Text(text.String())
}
