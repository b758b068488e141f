package testhook

import (
	_ "embed"
	"encoding/json"
	"maps"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables"
)

// Certificate is a self-signed CA certificate whose key was thrown away.
//
//go:embed ca.crt
var Certificate string

//go:embed full-values.yaml
var fullValues string

// catalogue is made once, because it copies every schema and each request needs it.
var catalogue = sync.OnceValue(variables.Catalogue)

// Examples returns the reference's example of each variable that has the given scopes.
func Examples(scopes ...variables.Scope) Values {
	values := Values{}
	for _, variable := range catalogue() {
		for _, scope := range scopes {
			if variable.Scope == scope {
				values[variable.Name] = variable.Example
			}
		}
	}
	return values
}

// FullValues returns a value for each node and control plane variable, with as many fields set as can go together.
func FullValues() Values { return maps.Clone(decodedFullValues()) }

var decodedFullValues = sync.OnceValue(func() Values {
	var byName map[string]json.RawMessage
	must(yaml.UnmarshalStrict([]byte(strings.ReplaceAll(fullValues, "CERTIFICATE", JSON(Certificate))), &byName))
	values := Values{}
	for name, value := range byName {
		values[name] = string(value)
	}
	return values
})

// AllVariables returns the setting variables that offers every built-in variable, also those that are opt-in.
func AllVariables() string {
	names := []string{"default"}
	for _, variable := range catalogue() {
		if variable.OptIn {
			names = append(names, variable.Name)
		}
	}
	return strings.Join(names, ",")
}
