// Package kubeadm edits the templates of Cluster API's kubeadm providers. Another bootstrap provider would be its sibling.
//
// Variables declare what they want on a [Node] or a [ControlPlane]. The [Editor] records who declared each thing,
// reports two variables that conflict, and merges the rest into the class's template. While variables
// declare, the template does not change, so their order cannot matter.
//
// Only this package knows v1beta1 from v1beta2, cloud-init from Ignition, and where each kind keeps its kubeadm spec.
package kubeadm
