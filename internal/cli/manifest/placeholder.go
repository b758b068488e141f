package manifest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
)

var (
	// Placeholder matches what clusterctl and envsubst fill in. Its groups are the name and the default.
	Placeholder = regexp.MustCompile(`\$\{([A-Za-z_]\w*)(?::?[-=]([^}\n]*))?\}`)
	// shellField matches the names of fields and variables that hold what a node's shell expands.
	shellField = regexp.MustCompile(`(?i)commands?$|cmds?$|scripts?$|^args$|^description$`)
)

func unfilledError(name string) error {
	return fmt.Errorf("${%s} is not filled in; substitute it first, for example with clusterctl generate yaml", name)
}

// Placeholders returns an error for each ${VARIABLE} that stands where a value must be.
//
// In commands, file contents and any text of several words, it may be meant for the node's shell, and is allowed. It is
// also allowed in the kubeadm configuration of an object that runs envsubst on the node, as templates for Flatcar do.
func (o Object) Placeholders() []error {
	var errs []error
	report := func(path fieldpath.Path, text string) {
		match := Placeholder.FindStringSubmatch(strings.ReplaceAll(text, "$${", ""))
		isRunningText := strings.ContainsAny(text, " \t\n") || path[len(path)-1].Key == "content"
		if match != nil && (match[0] == text || !isRunningText) {
			errs = append(errs, o.Errorf("%s: %w", path, unfilledError(match[1])))
		}
	}
	walkText(o.Object["metadata"], fieldpath.New("metadata"), false, report)

	expandsOnNode := false
	walkText(o.Object["spec"], fieldpath.New("spec"), true, func(_ fieldpath.Path, text string) {
		expandsOnNode = expandsOnNode || strings.Contains(text, "envsubst")
	})
	walkText(o.Object["spec"], fieldpath.New("spec"), false, func(path fieldpath.Path, text string) {
		if !expandsOnNode || !kubeadmField.MatchString(path.String()) {
			report(path, text)
		}
	})
	return errs
}

// kubeadmField matches the places from which a value can reach kubeadm's configuration file.
var kubeadmField = regexp.MustCompile(`\.(cluster|init|join)Configuration\.|\.jsonPatches\[`)

func walkText(value any, path fieldpath.Path, includeShell bool, visit func(path fieldpath.Path, text string)) {
	switch value := value.(type) {
	case string:
		visit(path, value)
	case []any:
		for i, item := range value {
			walkText(item, path.Item(i), includeShell, visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if includeShell || !holdsShell(value, key) {
				walkText(value[key], path.Child(key), includeShell, visit)
			}
		}
	}
}

// holdsShell decides by the field's name. For the value of a variable or a JSON patch, it uses the name or path beside it.
func holdsShell(parent map[string]any, key string) bool {
	if key != "value" && key != "valueFrom" {
		return shellField.MatchString(key)
	}
	name, _ := parent["name"].(string)
	path, _ := parent["path"].(string)
	return shellField.MatchString(name) || shellField.MatchString(strings.TrimRight(path, "/-0123456789"))
}
