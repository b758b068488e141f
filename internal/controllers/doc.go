// Package controllers carries out the variables that no template can: it puts metadata on a
// Cluster's kubeconfig Secret, and delivers Secrets to its workload cluster.
//
// Both controllers are keyed by Cluster and keep no state of their own. All that they know is on
// the objects, so they converge from any point: after a crash, a move or a restore.
//
// No Secret's data is ever cached. One watch sees the metadata of all Secrets, trimmed to the few
// keys that matter here, and delivery reads sources and payloads from the API server when that
// watch says that something changed.
package controllers
