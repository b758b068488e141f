// Package controlplane holds the variables that apply to a kubeadm control plane: one file for each, with its type and
// what it declares. Doc comments and markers here become the schemas and the reference, so they speak to users.
package controlplane

// configFolder holds the files that the API server reads.
const configFolder = "/etc/kubernetes/capivara/"
