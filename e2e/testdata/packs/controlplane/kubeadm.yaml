kindPrefix: Kubeadm
class:
  controlPlane: {kubeadmConfigSpec: {preKubeadmCommands: [date]}}
  bootstrap: {preKubeadmCommands: [date]}
accepted:
- name: node
  value: {labels: {tier: gold}}
  controlPlane:
    kubeadmConfigSpec:
      initConfiguration: &labelled {nodeRegistration: {kubeletExtraArgs: [{name: node-labels, value: tier=gold}]}}
      joinConfiguration: *labelled
  bootstrap: {joinConfiguration: *labelled}
