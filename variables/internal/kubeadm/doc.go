// Package kubeadm is the editor of Cluster API's templates.
//
// Variables declare what they want on a [Node] or a [ControlPlane]. The [Editor] records who declared each thing,
// reports two variables that disagree, merges the rest with the class's template and writes one patch. While variables
// declare, the template does not change, so their order cannot matter.
//
// Only this package knows v1beta1 from v1beta2, cloud-init from Ignition, and where each kind keeps its kubeadm spec.
package kubeadm
