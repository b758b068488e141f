// Package variables gives access to Capivara's variables: their schemas, their validation and their patches.
//
// [ParseSettings] reads what a ClusterClass and the ExtensionConfig ask for. From those [Settings] come the schemas to
// advertise and the patches for a Cluster. Controllers get a Cluster's values from [ResolveCluster].
package variables

//go:generate go run ./internal/schemagen internal/schema/generated ./cluster ./internal/builtin/node ./internal/builtin/controlplane
//go:generate go run ./internal/reference ../docs/variables
