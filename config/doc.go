// Package config holds the Kustomize manifests. Its only Go is the line that generates the roles.
package config

//go:generate go tool controller-gen rbac:roleName=capivara-system-controllers paths=../internal/... output:rbac:dir=rbac
