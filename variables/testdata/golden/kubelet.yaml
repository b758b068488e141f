--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "200m",
          "memory": "512Mi"
        },
        "maxPods": 200
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta2 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "200m",
        "memory": "512Mi"
      },
      "maxPods": 200
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "200m",
          "memory": "512Mi"
        },
        "maxPods": 200
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  format: ignition
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "200m",
        "memory": "512Mi"
      },
      "maxPods": 200
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
format: ignition
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "200m",
          "memory": "512Mi"
        },
        "maxPods": 200
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "200m",
        "memory": "512Mi"
      },
      "maxPods": 200
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "200m",
          "memory": "512Mi"
        },
        "maxPods": 200
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  format: ignition
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "200m",
        "memory": "512Mi"
      },
      "maxPods": 200
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
format: ignition
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
