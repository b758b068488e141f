package variables

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"text/tabwriter"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables"
)

const width = 100

var scopes = map[variables.Scope]string{
	variables.ScopeCluster:      "one value per Cluster, with no overrides",
	variables.ScopeNode:         "the control plane and the workers; each can override it",
	variables.ScopeControlPlane: "the control plane; a pool cannot override it",
	variables.ScopePack:         "the templates that its pack names; the control plane and pools can override it for their own",
	ScopeClass:                  "the templates that the class's own patches select",
}

// List returns a table of the variables.
func (all Variables) List() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSCOPE\tOFFERED\tSUMMARY")
	for _, variable := range all {
		offered := "default"
		switch {
		case variable.Pack != "":
			offered = "by " + variable.Pack
		case variable.Scope == ScopeClass:
			offered = "by the class"
		case variable.OptIn:
			offered = "opt-in"
		}
		if variable.Locked {
			offered += ", locked"
		} else if variable.Required && variable.Schema.Default == nil {
			offered += ", required"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", variable.Name, variable.Scope, offered, variable.Summary)
	}
	_ = table.Flush() // A strings.Builder does not fail.
	return out.String()
}

// Text explains the field to a person.
func (f Field) Text() string {
	var out strings.Builder
	fact := func(label, text string) {
		fmt.Fprintf(&out, "%-10s%s\n", label+":", strings.TrimLeft(wrap(text, 10), " "))
	}
	section := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&out, "\n%s:\n%s\n", title, strings.TrimRight(body, "\n"))
		}
	}

	fact("VARIABLE", f.Variable.Name)
	if len(f.Path) > 0 {
		fact("FIELD", strings.Join(f.Path, "."))
	}
	fact("TYPE", variables.TypeName(f.Schema))
	fact("SCOPE", fmt.Sprintf("%s: %s", f.Variable.Scope, scopes[f.Variable.Scope]))
	if f.Variable.OptIn {
		fact("OPT-IN", "a class offers it by naming it in the setting `variables`")
	}
	if f.Variable.Pack != "" {
		fact("PACK", f.Variable.Pack)
	}
	if f.Variable.Locked {
		fact("LOCKED", "the class sets it for all its Clusters")
	}
	fact("DEFAULT", f.defaultValue())
	fact("ROLLOUT", f.Variable.Rollout)

	section("DESCRIPTION", wrap(f.Schema.Description, 2))
	var limits, fields strings.Builder
	for _, limit := range variables.Limits(f.Schema) {
		fmt.Fprintf(&limits, "  - %s\n", strings.TrimLeft(wrap(limit, 4), " "))
	}
	section("LIMITS", limits.String())
	for _, child := range f.children() {
		required := ""
		if child.Required {
			required = " required"
		}
		fmt.Fprintf(&fields, "  %s <%s>%s\n%s\n", child.Path[len(child.Path)-1], variables.TypeName(child.Schema), required, wrap(child.Schema.Description, 6))
	}
	section("FIELDS", fields.String())
	section("EXAMPLE", indent(f.example(), 2))
	if len(f.Path) == 0 {
		section("VERIFIED", wrap(f.Variable.Verified, 2))
	}
	return out.String()
}

// statedDefault finds a default in a description. The built-in schemas have none, since Cluster API would write it into Clusters.
var statedDefault = regexp.MustCompile(`Defaults to (.+?)\.(?: |$)`)

func (f Field) defaultValue() string {
	match := statedDefault.FindStringSubmatch(strings.Join(strings.Fields(f.Schema.Description), " "))
	switch {
	case f.Schema.Default != nil:
		return string(f.Schema.Default.Raw) + ", which Cluster API writes into the Cluster"
	case f.Required && len(f.Path) == 0:
		return "none; the variable is required"
	case f.Required:
		return "none; the field is required"
	case len(f.Path) == 0 && f.Variable.Scope != ScopeClass:
		return "the class's setting values." + cmp.Or(f.Variable.PlainName, f.Variable.Name) + ", if it has one; otherwise nothing is changed"
	case match != nil:
		return match[1]
	}
	return "unset"
}

// example returns an entry for spec.topology.variables. If the variable's example sets the field, it shows only that.
func (f Field) example() string {
	text := f.Variable.Example
	if text == "" {
		return ""
	}
	var value any
	if len(f.Path) > 0 && yaml.Unmarshal([]byte(text), &value) == nil {
		if narrowed := narrow(value, Field{Schema: f.Variable.Schema}, f.Path); narrowed != nil {
			if data, err := jsonvalue.ToYAML(narrowed); err == nil {
				text = string(data)
			}
		}
	}
	return "- name: " + f.Variable.Name + "\n  value:\n" + indent(text, 4)
}

// narrow removes from a value everything but the field at the path and required fields. It returns nil if that field is unset.
func narrow(value any, at Field, path []string) any {
	if len(path) == 0 {
		return value
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if kept := narrow(item, at, path); kept != nil {
				return []any{kept}
			}
		}
	case map[string]any:
		if kept := narrow(value[path[0]], at.child(path[0]), path[1:]); kept != nil {
			object := map[string]any{}
			for _, name := range element(at.Schema).Required {
				object[name] = value[name]
			}
			object[path[0]] = kept
			return object
		}
	}
	return nil
}

func indent(text string, spaces int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.Repeat(" ", spaces) + line)
	}
	return out.String()
}

// wrap indents each paragraph, and breaks its lines at the width.
func wrap(text string, spaces int) string {
	var paragraphs []string
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		var lines []string
		for word := range strings.FieldsSeq(paragraph) {
			if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
				lines[last] += " " + word
			} else {
				lines = append(lines, strings.Repeat(" ", spaces)+word)
			}
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	return strings.Join(paragraphs, "\n\n")
}
