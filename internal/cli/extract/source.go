package extract

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/extract/translate"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/manifest"
	"capivara.dev/capivara/internal/jsonvalue"
)

// source is the class to extract, and what is known about it.
type source struct {
	Input
	fleet *fleet.Fleet
	key   types.NamespacedName
	// class has its placeholders filled in, and is in the newest API version. node is the class as it was written.
	class        *clusterv1.ClusterClass
	node         *yaml.Node
	origin       manifest.Object
	placeholders placeholders
	// unfilled has each object as it was given, by its copy with the placeholders filled in.
	unfilled map[*unstructured.Unstructured]map[string]any

	templates  []*template
	operations []*operation
	// runs is the number of packs. runOfPatch and runOfVariable say to which one each inline patch and variable goes.
	runs          int
	runOfPatch    map[int]int
	runOfVariable map[string]int

	notes []string
}

func (s *source) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *source) analyse() (err error) {
	if s.templates, err = s.templatesOfClass(); err != nil {
		return err
	}
	s.operations, s.runOfPatch = operationsOf(s.class, s.templates)
	s.runs = 1
	s.runOfVariable = map[string]int{}
	for _, run := range s.runOfPatch {
		s.runs = max(s.runs, run+1)
	}
	for _, variable := range s.class.Spec.Variables {
		mention := regexp.MustCompile(`(?m)(^|[^\w)]|\$\w*)[."]` + regexp.QuoteMeta(variable.Name) + `($|[^-\w])`)
		var first *operation
		for _, o := range s.operations {
			if !mention.MatchString(o.reads()) {
				continue
			}
			// Cluster API gives each call only the variables that it discovered, and refuses one that two packs define.
			if first = cmp.Or(first, o); first.run != o.run {
				return fmt.Errorf("the patches %s and %s both read the variable %s, and another extension's patch stands between them; move them next to each other first",
					first.patch.Name, o.patch.Name, variable.Name)
			}
			s.runOfVariable[variable.Name] = o.run
		}
	}
	return nil
}

// action matches the parts of a Go template that can read a variable.
var action = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

// reads returns the text in which an operation names variables. Each name follows a dot or a quote.
func (o *operation) reads() string {
	actions := action.FindAllString(o.patch.EnabledIf, -1)
	for _, given := range o.jsonPatches() {
		from := ptr.Deref(given.ValueFrom, clusterv1.JSONPatchValue{})
		actions = append(append(actions, "."+from.Variable), action.FindAllString(from.Template, -1)...)
	}
	return strings.Join(actions, "\n")
}

var (
	comparison = regexp.MustCompile(`\b(eq|ne|has|contains|hasPrefix|hasSuffix)\b.*`)
	quoted     = regexp.MustCompile(`"([^"\\]+)"`)
	fieldName  = regexp.MustCompile(`\.(\w+)`)
)

// comparedWords returns the strings with which the patches compare a variable or a field, by its name.
func (s *source) comparedWords() map[string][]string {
	words := map[string][]string{}
	for _, o := range s.operations {
		for _, text := range comparison.FindAllString(o.reads(), -1) {
			for _, name := range fieldName.FindAllStringSubmatch(text, -1) {
				for _, word := range quoted.FindAllStringSubmatch(text, -1) {
					words[name[1]] = append(words[name[1]], word[1])
				}
			}
		}
	}
	return words
}

var endsInVersion = regexp.MustCompile(`-v\d+$`)

func defaultPackName(class string) string {
	if endsInVersion.MatchString(class) {
		return class
	}
	return class + "-v1"
}

func (s *source) packName(run int) string {
	name := cmp.Or(s.PackName, defaultPackName(get(s.node, "metadata", "name").Value))
	if run > 0 {
		return fmt.Sprintf("%s-part-%d", name, run+1)
	}
	return name
}

// checkPackNames refuses to print a pack that could not be applied, since another has its name.
func (s *source) checkPackNames(printed []manifest.Object) error {
	for _, object := range printed[:s.runs] {
		existing := s.fleet.Pack(object.GetName())
		if existing == nil {
			continue
		}
		if encoded, err := kinds.Encode(existing.Value); err != nil || !diff.Equal(encoded.Object["spec"], object.Object["spec"]) {
			return fmt.Errorf("there is already another VariablePack named %s, and a pack cannot be changed; choose a new name with --name", object.GetName())
		}
	}
	return nil
}

// variableIndex returns the place among the class's variables of the one that an entry belongs to.
func (s *source) variableIndex(entryName string) int {
	name, _, _ := strings.Cut(entryName, ".")
	return slices.IndexFunc(s.class.Spec.Variables, func(variable clusterv1.ClusterClassVariable) bool { return variable.Name == name })
}

// hasExample reports whether the comparison will see a real value of a variable or a field.
func (s *source) hasExample(r translate.Ref) bool {
	if schema := r.Schema(); schema.Default != nil || schema.Example != nil || len(schema.Enum) > 0 {
		return true
	}
	path := r.Path()
	for _, cluster := range s.fleet.Clusters {
		for _, given := range cluster.Value.Spec.Topology.Variables {
			if cluster.Value.GetClassKey() == s.key && given.Name == path[0].Key && path[1:].Get(jsonvalue.FromRaw(&given.Value)) != nil {
				return true
			}
		}
	}
	return false
}

// hasPlaceholder reports whether an operation holds a ${...}. Whatever is filled in there might not fit into CEL.
func (s *source) hasPlaceholder(o *operation) bool {
	patch := itemsOf(get(s.node, "spec", "patches"))[o.patchIndex]
	definition := itemsOf(get(patch, "definitions"))[o.definitionIndex]
	selector := get(definition, "selector")
	nodes := itemsOf(get(definition, "jsonPatches"))[o.items[0] : o.items[0]+len(o.items)]
	return slices.ContainsFunc(slices.Concat(nodes, []*yaml.Node{get(patch, "enabledIf"), get(selector, "apiVersion"), get(selector, "kind")}), holdsPlaceholder)
}

func (s *source) hasPlaceholderInWorkerClass() bool {
	pools := slices.Concat(itemsOf(get(s.node, "spec", "workers", "machineDeployments")), itemsOf(get(s.node, "spec", "workers", "machinePools")))
	return slices.ContainsFunc(pools, func(pool *yaml.Node) bool { return holdsPlaceholder(get(pool, "class")) })
}
