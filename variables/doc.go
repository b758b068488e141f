// Package variables is the catalogue of Capivara's variables, and the one door to their schemas, validation and patches.
//
// [ParseSettings] reads what a ClusterClass and the ExtensionConfig ask for. From those [Settings] come the schemas to
// advertise and the patches for a Cluster. Controllers get a Cluster's values from [ResolveCluster].
package variables

//go:generate go run ./internal/schemagen internal/schema/generated ./cluster ./internal/builtin/node ./internal/builtin/controlplane
//go:generate go run ./internal/reference ../docs/variables
