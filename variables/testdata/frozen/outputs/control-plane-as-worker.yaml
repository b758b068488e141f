Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Values:
  extraArgs: '{mounts: {apiServer: [{path: /a}]}}'
  kubeProxy: '{mode: Disabled}'
  node: '{schedulableControlPlane: true, controlPlaneInLoadBalancers: true}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraVolumes:
      - hostPath: /a
        mountPath: /a
        name: capivara-6a50dc858413
        pathType: File
        readOnly: true
  files:
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      [ -f "$root/run/cluster-api/bootstrap-success.complete" ] || { echo "capivara: kubeadm did not finish" >&2; exit 1; }
      command -v kubectl >/dev/null || { echo "capivara: node.controlPlaneInLoadBalancers needs kubectl in the image" >&2; exit 1; }
      kubelet() { kubectl --kubeconfig "$root/etc/kubernetes/kubelet.conf" --request-timeout 10s "$@"; }
      for _ in $(seq 30); do
        if user=$(kubelet auth whoami -o 'jsonpath={.status.userInfo.username}') &&
          kubelet label node "${user#system:node:}" node.kubernetes.io/exclude-from-external-load-balancers-; then
          exit
        fi
        sleep 2
      done
      exit 1
    path: /etc/capivara/load-balancers.sh
    permissions: "0700"
  initConfiguration:
    nodeRegistration:
      taints: []
    skipPhases:
    - addon/kube-proxy
  joinConfiguration:
    nodeRegistration:
      taints: []
  postKubeadmCommands:
  - 'sh /etc/capivara/load-balancers.sh || { echo ''capivara: load-balancers.sh failed''
    >&2; exit 1; }'
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraVolumes:
      - hostPath: /a
        mountPath: /a
        name: capivara-6a50dc858413
        pathType: File
        readOnly: true
  files:
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      [ -f "$root/run/cluster-api/bootstrap-success.complete" ] || { echo "capivara: kubeadm did not finish" >&2; exit 1; }
      command -v kubectl >/dev/null || { echo "capivara: node.controlPlaneInLoadBalancers needs kubectl in the image" >&2; exit 1; }
      kubelet() { kubectl --kubeconfig "$root/etc/kubernetes/kubelet.conf" --request-timeout 10s "$@"; }
      for _ in $(seq 30); do
        if user=$(kubelet auth whoami -o 'jsonpath={.status.userInfo.username}') &&
          kubelet label node "${user#system:node:}" node.kubernetes.io/exclude-from-external-load-balancers-; then
          exit
        fi
        sleep 2
      done
      exit 1
    path: /etc/capivara/load-balancers.sh
    permissions: "0700"
  format: ignition
  initConfiguration:
    nodeRegistration:
      taints: []
    skipPhases:
    - addon/kube-proxy
  joinConfiguration:
    nodeRegistration:
      taints: []
  postKubeadmCommands:
  - 'sh /etc/capivara/load-balancers.sh || { echo ''capivara: load-balancers.sh failed''
    >&2; exit 1; }'
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraVolumes:
      - hostPath: /a
        mountPath: /a
        name: capivara-6a50dc858413
        pathType: File
        readOnly: true
  files:
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      [ -f "$root/run/cluster-api/bootstrap-success.complete" ] || { echo "capivara: kubeadm did not finish" >&2; exit 1; }
      command -v kubectl >/dev/null || { echo "capivara: node.controlPlaneInLoadBalancers needs kubectl in the image" >&2; exit 1; }
      kubelet() { kubectl --kubeconfig "$root/etc/kubernetes/kubelet.conf" --request-timeout 10s "$@"; }
      for _ in $(seq 30); do
        if user=$(kubelet auth whoami -o 'jsonpath={.status.userInfo.username}') &&
          kubelet label node "${user#system:node:}" node.kubernetes.io/exclude-from-external-load-balancers-; then
          exit
        fi
        sleep 2
      done
      exit 1
    path: /etc/capivara/load-balancers.sh
    permissions: "0700"
  initConfiguration:
    nodeRegistration:
      taints: []
    skipPhases:
    - addon/kube-proxy
  joinConfiguration:
    nodeRegistration:
      taints: []
  postKubeadmCommands:
  - 'sh /etc/capivara/load-balancers.sh || { echo ''capivara: load-balancers.sh failed''
    >&2; exit 1; }'
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraVolumes:
      - hostPath: /a
        mountPath: /a
        name: capivara-6a50dc858413
        pathType: File
        readOnly: true
  files:
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      [ -f "$root/run/cluster-api/bootstrap-success.complete" ] || { echo "capivara: kubeadm did not finish" >&2; exit 1; }
      command -v kubectl >/dev/null || { echo "capivara: node.controlPlaneInLoadBalancers needs kubectl in the image" >&2; exit 1; }
      kubelet() { kubectl --kubeconfig "$root/etc/kubernetes/kubelet.conf" --request-timeout 10s "$@"; }
      for _ in $(seq 30); do
        if user=$(kubelet auth whoami -o 'jsonpath={.status.userInfo.username}') &&
          kubelet label node "${user#system:node:}" node.kubernetes.io/exclude-from-external-load-balancers-; then
          exit
        fi
        sleep 2
      done
      exit 1
    path: /etc/capivara/load-balancers.sh
    permissions: "0700"
  format: ignition
  initConfiguration:
    nodeRegistration:
      taints: []
    skipPhases:
    - addon/kube-proxy
  joinConfiguration:
    nodeRegistration:
      taints: []
  postKubeadmCommands:
  - 'sh /etc/capivara/load-balancers.sh || { echo ''capivara: load-balancers.sh failed''
    >&2; exit 1; }'
