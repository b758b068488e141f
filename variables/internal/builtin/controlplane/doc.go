// Package controlplane holds the variables that apply to a kubeadm control plane, one in each file. The doc comments and
// markers on their types become the schemas and the reference pages, so write them for users.
package controlplane

import "embed"

//go:embed scripts
var scripts embed.FS

// configFolder holds the files that the API server reads.
const configFolder = "/etc/kubernetes/capivara/"
