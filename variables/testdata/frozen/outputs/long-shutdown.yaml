Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Values:
  kubelet: '{shutdownGracePeriod: 2m}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: |
      [Login]
      InhibitDelayMaxSec=120
    path: /etc/systemd/logind.conf.d/zz-capivara.conf
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "shutdownGracePeriod": "2m"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
--- # v1beta2 cloud-init: md-0
files:
- content: |
    [Login]
    InhibitDelayMaxSec=120
  path: /etc/systemd/logind.conf.d/zz-capivara.conf
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "kind": "KubeletConfiguration",
      "shutdownGracePeriod": "2m"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: |
      [Login]
      InhibitDelayMaxSec=120
    path: /etc/systemd/logind.conf.d/zz-capivara.conf
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "shutdownGracePeriod": "2m"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  format: ignition
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
--- # v1beta2 ignition: md-0
files:
- content: |
    [Login]
    InhibitDelayMaxSec=120
  path: /etc/systemd/logind.conf.d/zz-capivara.conf
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "kind": "KubeletConfiguration",
      "shutdownGracePeriod": "2m"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
format: ignition
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: |
      [Login]
      InhibitDelayMaxSec=120
    path: /etc/systemd/logind.conf.d/zz-capivara.conf
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "shutdownGracePeriod": "2m"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
--- # v1beta1 cloud-init: md-0
files:
- content: |
    [Login]
    InhibitDelayMaxSec=120
  path: /etc/systemd/logind.conf.d/zz-capivara.conf
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "kind": "KubeletConfiguration",
      "shutdownGracePeriod": "2m"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: |
      [Login]
      InhibitDelayMaxSec=120
    path: /etc/systemd/logind.conf.d/zz-capivara.conf
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "shutdownGracePeriod": "2m"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  format: ignition
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
--- # v1beta1 ignition: md-0
files:
- content: |
    [Login]
    InhibitDelayMaxSec=120
  path: /etc/systemd/logind.conf.d/zz-capivara.conf
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "kind": "KubeletConfiguration",
      "shutdownGracePeriod": "2m"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
format: ignition
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
