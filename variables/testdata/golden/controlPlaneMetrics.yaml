--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    controllerManager:
      extraArgs:
      - name: bind-address
        value: 0.0.0.0
    etcd:
      local:
        extraArgs:
        - name: listen-metrics-urls
          value: http://127.0.0.1:2381
    scheduler:
      extraArgs:
      - name: bind-address
        value: 0.0.0.0
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    controllerManager:
      extraArgs:
      - name: bind-address
        value: 0.0.0.0
    etcd:
      local:
        extraArgs:
        - name: listen-metrics-urls
          value: http://127.0.0.1:2381
    scheduler:
      extraArgs:
      - name: bind-address
        value: 0.0.0.0
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    controllerManager:
      extraArgs:
        bind-address: 0.0.0.0
    etcd:
      local:
        extraArgs:
          listen-metrics-urls: http://127.0.0.1:2381
    scheduler:
      extraArgs:
        bind-address: 0.0.0.0
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    controllerManager:
      extraArgs:
        bind-address: 0.0.0.0
    etcd:
      local:
        extraArgs:
          listen-metrics-urls: http://127.0.0.1:2381
    scheduler:
      extraArgs:
        bind-address: 0.0.0.0
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
