package manifest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	// placeholder matches what clusterctl and envsubst fill in, with or without a default.
	placeholder = regexp.MustCompile(`\$\{([A-Za-z_]\w*)(?::?[-=][^}\n]*)?\}`)
	// shellField matches the names of fields and variables that hold what a node's shell expands.
	shellField = regexp.MustCompile(`(?i)commands?$|cmds?$|scripts?$|^args$|^description$`)
)

func unfilled(name string) error {
	return fmt.Errorf("${%s} is not filled in; substitute it first, for example with clusterctl generate yaml", name)
}

// Placeholders returns an error for each ${VARIABLE} that stands where a value must be.
//
// Commands, files and any text of several words may mean it for the shell. So may the whole spec of an object that runs
// envsubst on the node, as templates for Flatcar do.
func (o Object) Placeholders() []error {
	var errs []error
	report := func(path, text string) {
		match := placeholder.FindStringSubmatch(strings.ReplaceAll(text, "$${", ""))
		prose := strings.ContainsAny(text, " \t\n") || strings.HasSuffix(path, ".content")
		if match != nil && (match[0] == text || !prose) {
			errs = append(errs, o.Errorf("%s: %w", path, unfilled(match[1])))
		}
	}
	walkText(o.Object["metadata"], "metadata", false, report)

	expandsOnNode := false
	walkText(o.Object["spec"], "spec", true, func(_, text string) {
		expandsOnNode = expandsOnNode || strings.Contains(text, "envsubst")
	})
	walkText(o.Object["spec"], "spec", false, func(path, text string) {
		if !expandsOnNode || !kubeadmField.MatchString(path) {
			report(path, text)
		}
	})
	return errs
}

// kubeadmField matches the places from which a value can reach kubeadm's configuration file.
var kubeadmField = regexp.MustCompile(`\.(cluster|init|join)Configuration\.|\.jsonPatches\[`)

func walkText(value any, path string, intoShell bool, visit func(path, text string)) {
	switch value := value.(type) {
	case string:
		visit(path, value)
	case []any:
		for i, item := range value {
			walkText(item, fmt.Sprintf("%s[%d]", path, i), intoShell, visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if intoShell || !holdsShell(value, key) {
				walkText(value[key], path+"."+key, intoShell, visit)
			}
		}
	}
}

// holdsShell goes by the field's name. The value of a variable or a JSON patch is named by the field beside it.
func holdsShell(parent map[string]any, key string) bool {
	if key != "value" && key != "valueFrom" {
		return shellField.MatchString(key)
	}
	name, _ := parent["name"].(string)
	path, _ := parent["path"].(string)
	return shellField.MatchString(name) || shellField.MatchString(strings.TrimRight(path, "/-0123456789"))
}
