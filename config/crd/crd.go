// Package crd embeds the CustomResourceDefinitions of the kinds that users write, so that an object which never passed
// through an API server is held to the same schema.
package crd

import _ "embed"

// VariablePack is the CustomResourceDefinition in YAML.
//
//go:embed capivara.dev_variablepacks.yaml
var VariablePack string

// RolloutPolicy is the CustomResourceDefinition in YAML.
//
//go:embed capivara.dev_rolloutpolicies.yaml
var RolloutPolicy string
