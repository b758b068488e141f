Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Class: |2-

  files: [{path: /etc/class, content: from the class, permissions: "0644"}]
  preKubeadmCommands: [echo class before]
  postKubeadmCommands: [echo class after]
  users: [{name: class}]
Infrastructure:
  Kind: OpenStackClusterTemplate
  Spec: '{identityRef: {name: class, cloudName: class, region: RegionOne}}'
Values:
  extraArgs: '{"apiServer":{"event-ttl":"2h"},"controllerManager":{"terminated-pod-gc-threshold":"100"},"etcd":{"quota-backend-bytes":"8589934592"},"kubelet":{"v":"2"},"scheduler":{"profiling":"false"}}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: event-ttl
        value: 2h
    controllerManager:
      extraArgs:
      - name: terminated-pod-gc-threshold
        value: "100"
    etcd:
      local:
        extraArgs:
        - name: quota-backend-bytes
          value: "8589934592"
    scheduler:
      extraArgs:
      - name: profiling
        value: "false"
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: v
        value: "2"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: v
        value: "2"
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
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: v
      value: "2"
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: event-ttl
        value: 2h
    controllerManager:
      extraArgs:
      - name: terminated-pod-gc-threshold
        value: "100"
    etcd:
      local:
        extraArgs:
        - name: quota-backend-bytes
          value: "8589934592"
    scheduler:
      extraArgs:
      - name: profiling
        value: "false"
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: v
        value: "2"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: v
        value: "2"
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
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: v
      value: "2"
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        event-ttl: 2h
    controllerManager:
      extraArgs:
        terminated-pod-gc-threshold: "100"
    etcd:
      local:
        extraArgs:
          quota-backend-bytes: "8589934592"
    scheduler:
      extraArgs:
        profiling: "false"
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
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
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      v: "2"
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        event-ttl: 2h
    controllerManager:
      extraArgs:
        terminated-pod-gc-threshold: "100"
    etcd:
      local:
        extraArgs:
          quota-backend-bytes: "8589934592"
    scheduler:
      extraArgs:
        profiling: "false"
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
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
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      v: "2"
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
