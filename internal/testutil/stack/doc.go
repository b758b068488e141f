// Package stack runs a real management cluster as local processes, without Docker: etcd, kube-apiserver, the garbage
// collector, Cluster API's three managers with their webhooks, and Capivara. Only the infrastructure provider is a
// stand-in. The demo and the tests share it, so it returns errors and knows nothing of package testing.
package stack
