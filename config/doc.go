// Package config holds the Kustomize manifests. Its only Go is the lines that generate the roles, and copy files into the chart.
package config

//go:generate go tool controller-gen rbac:roleName=capivara-system-controllers paths=../internal/... output:rbac:dir=rbac
//go:generate sh -c "cp rbac/role.yaml crd/capivara.dev_*.yaml prometheus/alerts.yaml admission/empty_values.yaml admission/rollout_annotations.yaml ../charts/capivara/files/"
