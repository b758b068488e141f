// Package node holds the variables that apply to both the control plane and workers, one in each file. The doc comments and
// markers on their types become the schemas and the reference pages, so write them for users.
package node

import "embed"

//go:embed scripts
var scripts embed.FS
