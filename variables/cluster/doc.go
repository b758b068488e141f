// Package cluster holds the variables that have one value per Cluster:
// kubeconfig, openstack and workloadSecrets.
//
// They are apart from the node and control plane variables because no template
// can carry them out. The controllers do, and read these same types.
package cluster
