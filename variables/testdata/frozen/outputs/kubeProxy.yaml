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
  kubeProxy: '{"conntrack":{"maxPerCore":0,"min":262144,"tcpCloseWaitTimeout":"0s","tcpEstablishedTimeout":"2h"},"ipvs":{"scheduler":"lc","strictARP":true},"metrics":"AllInterfaces","mode":"IPVS"}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: kubeproxy.config.k8s.io/v1alpha1
      conntrack:
        maxPerCore: 0
        min: 262144
        tcpCloseWaitTimeout: 0s
        tcpEstablishedTimeout: 2h
      ipvs:
        scheduler: lc
        strictARP: true
      kind: KubeProxyConfiguration
      metricsBindAddress: 0.0.0.0:10249
      mode: ipvs
    path: /etc/capivara/kube-proxy.yaml
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      for config in "$root/run/kubeadm/kubeadm.yaml" "$root/etc/kubeadm.yml"; do
        if grep -qs '^kind: InitConfiguration' "$config" && ! grep -q '^# capivara' "$config"; then
          if grep -q KubeProxyConfiguration "$config"; then
            echo "capivara: a command has already given kubeadm a KubeProxyConfiguration; remove it or kubeProxy" >&2
            exit 1
          fi
          { printf '\n---\n# capivara\n' && cat "$root/etc/capivara/kube-proxy.yaml"; } >>"$config"
        fi
      done
    path: /etc/capivara/kube-proxy.sh
    permissions: "0700"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/kube-proxy.sh || { echo ''capivara: kube-proxy.sh failed'' >&2;
    exit 1; }'
  users:
  - name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: kubeproxy.config.k8s.io/v1alpha1
      conntrack:
        maxPerCore: 0
        min: 262144
        tcpCloseWaitTimeout: 0s
        tcpEstablishedTimeout: 2h
      ipvs:
        scheduler: lc
        strictARP: true
      kind: KubeProxyConfiguration
      metricsBindAddress: 0.0.0.0:10249
      mode: ipvs
    path: /etc/capivara/kube-proxy.yaml
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      for config in "$root/run/kubeadm/kubeadm.yaml" "$root/etc/kubeadm.yml"; do
        if grep -qs '^kind: InitConfiguration' "$config" && ! grep -q '^# capivara' "$config"; then
          if grep -q KubeProxyConfiguration "$config"; then
            echo "capivara: a command has already given kubeadm a KubeProxyConfiguration; remove it or kubeProxy" >&2
            exit 1
          fi
          { printf '\n---\n# capivara\n' && cat "$root/etc/capivara/kube-proxy.yaml"; } >>"$config"
        fi
      done
    path: /etc/capivara/kube-proxy.sh
    permissions: "0700"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/kube-proxy.sh || { echo ''capivara: kube-proxy.sh failed'' >&2;
    exit 1; }'
  users:
  - name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: kubeproxy.config.k8s.io/v1alpha1
      conntrack:
        maxPerCore: 0
        min: 262144
        tcpCloseWaitTimeout: 0s
        tcpEstablishedTimeout: 2h
      ipvs:
        scheduler: lc
        strictARP: true
      kind: KubeProxyConfiguration
      metricsBindAddress: 0.0.0.0:10249
      mode: ipvs
    path: /etc/capivara/kube-proxy.yaml
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      for config in "$root/run/kubeadm/kubeadm.yaml" "$root/etc/kubeadm.yml"; do
        if grep -qs '^kind: InitConfiguration' "$config" && ! grep -q '^# capivara' "$config"; then
          if grep -q KubeProxyConfiguration "$config"; then
            echo "capivara: a command has already given kubeadm a KubeProxyConfiguration; remove it or kubeProxy" >&2
            exit 1
          fi
          { printf '\n---\n# capivara\n' && cat "$root/etc/capivara/kube-proxy.yaml"; } >>"$config"
        fi
      done
    path: /etc/capivara/kube-proxy.sh
    permissions: "0700"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/kube-proxy.sh || { echo ''capivara: kube-proxy.sh failed'' >&2;
    exit 1; }'
  users:
  - name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: kubeproxy.config.k8s.io/v1alpha1
      conntrack:
        maxPerCore: 0
        min: 262144
        tcpCloseWaitTimeout: 0s
        tcpEstablishedTimeout: 2h
      ipvs:
        scheduler: lc
        strictARP: true
      kind: KubeProxyConfiguration
      metricsBindAddress: 0.0.0.0:10249
      mode: ipvs
    path: /etc/capivara/kube-proxy.yaml
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      for config in "$root/run/kubeadm/kubeadm.yaml" "$root/etc/kubeadm.yml"; do
        if grep -qs '^kind: InitConfiguration' "$config" && ! grep -q '^# capivara' "$config"; then
          if grep -q KubeProxyConfiguration "$config"; then
            echo "capivara: a command has already given kubeadm a KubeProxyConfiguration; remove it or kubeProxy" >&2
            exit 1
          fi
          { printf '\n---\n# capivara\n' && cat "$root/etc/capivara/kube-proxy.yaml"; } >>"$config"
        fi
      done
    path: /etc/capivara/kube-proxy.sh
    permissions: "0700"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/kube-proxy.sh || { echo ''capivara: kube-proxy.sh failed'' >&2;
    exit 1; }'
  users:
  - name: class
