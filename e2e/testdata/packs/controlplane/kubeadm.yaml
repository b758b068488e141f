kindPrefix: Kubeadm
class:
  controlPlane: {kubeadmConfigSpec: {preKubeadmCommands: [date]}}
  bootstrap: {preKubeadmCommands: [date]}
accepted:
- name: ntp
  value: {servers: [time.example.com]}
  controlPlane: {kubeadmConfigSpec: {ntp: &ntp {enabled: true, servers: [time.example.com]}}}
  bootstrap: {ntp: *ntp}
