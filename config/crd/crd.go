// Package crd embeds the CustomResourceDefinition of VariablePack, so that a pack which never passed through an API
// server is held to the same schema.
package crd

import _ "embed"

// VariablePack is the CustomResourceDefinition in YAML.
//
//go:embed capivara.dev_variablepacks.yaml
var VariablePack string
