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
  proxy: '{"apiServer":true,"http":"http://proxy.example.com:3128","https":"http://proxy.example.com:3128","noProxy":[".example.com","10.8.0.0/20"]}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraEnvs:
      - name: HTTP_PROXY
        value: http://proxy.example.com:3128
      - name: HTTPS_PROXY
        value: http://proxy.example.com:3128
      - name: NO_PROXY
        value: localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      systemctl daemon-reload
      for unit in containerd.service crio.service; do
        if [ "$(systemctl show --property=LoadState "$unit")" = LoadState=loaded ]; then
          systemctl try-restart --job-mode=ignore-dependencies "$unit"
        fi
      done
    path: /etc/capivara/restart.sh
    permissions: "0700"
  - content: |
      HTTP_PROXY='http://proxy.example.com:3128'
      http_proxy='http://proxy.example.com:3128'
      HTTPS_PROXY='http://proxy.example.com:3128'
      https_proxy='http://proxy.example.com:3128'
      NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
      no_proxy='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
    path: /etc/capivara/proxy.env
    permissions: "0600"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/containerd.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/crio.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/kubelet.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      file=$root/etc/capivara/proxy.env
      endpoints() {
        for config in /run/kubeadm/kubeadm.yaml /run/kubeadm/kubeadm-join-config.yaml /etc/kubeadm.yml; do
          [ -f "$root$config" ] || continue
          cat "$root$config"
          discovery=$(sed -n 's/^ *kubeConfigPath: *//p' "$root$config")
          [ ! -f "$root$discovery" ] || cat "$root$discovery"
        done | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p'
      }
      addresses() {
        ip -o address show scope global | awk '{ sub("/.*", "", $4); print $4 }'
      }
      found=$(endpoints)
      if [ -z "$found" ]; then
        echo "capivara: kubeadm's configuration names no control plane endpoint to keep from the proxy" >&2
        exit 1
      fi
      direct=$(sed -n "s/^NO_PROXY='\(.*\)'/\1/p" "$file")
      for host in $found $(addresses); do
        case ,$direct, in
        *,"$host",*) ;;
        *) direct=$direct,$host ;;
        esac
      done
      sed -Ei "s#^(NO_PROXY|no_proxy)=.*#\1='$direct'#" "$file"
    path: /etc/capivara/proxy.sh
    permissions: "0700"
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class before
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
  users:
  - name: class
--- # v1beta2 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    systemctl daemon-reload
    for unit in containerd.service crio.service; do
      if [ "$(systemctl show --property=LoadState "$unit")" = LoadState=loaded ]; then
        systemctl try-restart --job-mode=ignore-dependencies "$unit"
      fi
    done
  path: /etc/capivara/restart.sh
  permissions: "0700"
- content: |
    HTTP_PROXY='http://proxy.example.com:3128'
    http_proxy='http://proxy.example.com:3128'
    HTTPS_PROXY='http://proxy.example.com:3128'
    https_proxy='http://proxy.example.com:3128'
    NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
    no_proxy='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
  path: /etc/capivara/proxy.env
  permissions: "0600"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/containerd.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/crio.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/kubelet.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    file=$root/etc/capivara/proxy.env
    endpoints() {
      for config in /run/kubeadm/kubeadm.yaml /run/kubeadm/kubeadm-join-config.yaml /etc/kubeadm.yml; do
        [ -f "$root$config" ] || continue
        cat "$root$config"
        discovery=$(sed -n 's/^ *kubeConfigPath: *//p' "$root$config")
        [ ! -f "$root$discovery" ] || cat "$root$discovery"
      done | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p'
    }
    addresses() {
      ip -o address show scope global | awk '{ sub("/.*", "", $4); print $4 }'
    }
    found=$(endpoints)
    if [ -z "$found" ]; then
      echo "capivara: kubeadm's configuration names no control plane endpoint to keep from the proxy" >&2
      exit 1
    fi
    direct=$(sed -n "s/^NO_PROXY='\(.*\)'/\1/p" "$file")
    for host in $found $(addresses); do
      case ,$direct, in
      *,"$host",*) ;;
      *) direct=$direct,$host ;;
      esac
    done
    sed -Ei "s#^(NO_PROXY|no_proxy)=.*#\1='$direct'#" "$file"
  path: /etc/capivara/proxy.sh
  permissions: "0700"
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- echo class before
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraEnvs:
      - name: HTTP_PROXY
        value: http://proxy.example.com:3128
      - name: HTTPS_PROXY
        value: http://proxy.example.com:3128
      - name: NO_PROXY
        value: localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      systemctl daemon-reload
      for unit in containerd.service crio.service; do
        if [ "$(systemctl show --property=LoadState "$unit")" = LoadState=loaded ]; then
          systemctl try-restart --job-mode=ignore-dependencies "$unit"
        fi
      done
    path: /etc/capivara/restart.sh
    permissions: "0700"
  - content: |
      HTTP_PROXY='http://proxy.example.com:3128'
      http_proxy='http://proxy.example.com:3128'
      HTTPS_PROXY='http://proxy.example.com:3128'
      https_proxy='http://proxy.example.com:3128'
      NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
      no_proxy='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
    path: /etc/capivara/proxy.env
    permissions: "0600"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/containerd.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/crio.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/kubelet.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      file=$root/etc/capivara/proxy.env
      endpoints() {
        for config in /run/kubeadm/kubeadm.yaml /run/kubeadm/kubeadm-join-config.yaml /etc/kubeadm.yml; do
          [ -f "$root$config" ] || continue
          cat "$root$config"
          discovery=$(sed -n 's/^ *kubeConfigPath: *//p' "$root$config")
          [ ! -f "$root$discovery" ] || cat "$root$discovery"
        done | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p'
      }
      addresses() {
        ip -o address show scope global | awk '{ sub("/.*", "", $4); print $4 }'
      }
      found=$(endpoints)
      if [ -z "$found" ]; then
        echo "capivara: kubeadm's configuration names no control plane endpoint to keep from the proxy" >&2
        exit 1
      fi
      direct=$(sed -n "s/^NO_PROXY='\(.*\)'/\1/p" "$file")
      for host in $found $(addresses); do
        case ,$direct, in
        *,"$host",*) ;;
        *) direct=$direct,$host ;;
        esac
      done
      sed -Ei "s#^(NO_PROXY|no_proxy)=.*#\1='$direct'#" "$file"
    path: /etc/capivara/proxy.sh
    permissions: "0700"
  format: ignition
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class before
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
  users:
  - name: class
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    systemctl daemon-reload
    for unit in containerd.service crio.service; do
      if [ "$(systemctl show --property=LoadState "$unit")" = LoadState=loaded ]; then
        systemctl try-restart --job-mode=ignore-dependencies "$unit"
      fi
    done
  path: /etc/capivara/restart.sh
  permissions: "0700"
- content: |
    HTTP_PROXY='http://proxy.example.com:3128'
    http_proxy='http://proxy.example.com:3128'
    HTTPS_PROXY='http://proxy.example.com:3128'
    https_proxy='http://proxy.example.com:3128'
    NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
    no_proxy='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
  path: /etc/capivara/proxy.env
  permissions: "0600"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/containerd.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/crio.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/kubelet.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    file=$root/etc/capivara/proxy.env
    endpoints() {
      for config in /run/kubeadm/kubeadm.yaml /run/kubeadm/kubeadm-join-config.yaml /etc/kubeadm.yml; do
        [ -f "$root$config" ] || continue
        cat "$root$config"
        discovery=$(sed -n 's/^ *kubeConfigPath: *//p' "$root$config")
        [ ! -f "$root$discovery" ] || cat "$root$discovery"
      done | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p'
    }
    addresses() {
      ip -o address show scope global | awk '{ sub("/.*", "", $4); print $4 }'
    }
    found=$(endpoints)
    if [ -z "$found" ]; then
      echo "capivara: kubeadm's configuration names no control plane endpoint to keep from the proxy" >&2
      exit 1
    fi
    direct=$(sed -n "s/^NO_PROXY='\(.*\)'/\1/p" "$file")
    for host in $found $(addresses); do
      case ,$direct, in
      *,"$host",*) ;;
      *) direct=$direct,$host ;;
      esac
    done
    sed -Ei "s#^(NO_PROXY|no_proxy)=.*#\1='$direct'#" "$file"
  path: /etc/capivara/proxy.sh
  permissions: "0700"
format: ignition
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- echo class before
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraEnvs:
      - name: HTTP_PROXY
        value: http://proxy.example.com:3128
      - name: HTTPS_PROXY
        value: http://proxy.example.com:3128
      - name: NO_PROXY
        value: localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      systemctl daemon-reload
      for unit in containerd.service crio.service; do
        if [ "$(systemctl show --property=LoadState "$unit")" = LoadState=loaded ]; then
          systemctl try-restart --job-mode=ignore-dependencies "$unit"
        fi
      done
    path: /etc/capivara/restart.sh
    permissions: "0700"
  - content: |
      HTTP_PROXY='http://proxy.example.com:3128'
      http_proxy='http://proxy.example.com:3128'
      HTTPS_PROXY='http://proxy.example.com:3128'
      https_proxy='http://proxy.example.com:3128'
      NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
      no_proxy='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
    path: /etc/capivara/proxy.env
    permissions: "0600"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/containerd.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/crio.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/kubelet.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      file=$root/etc/capivara/proxy.env
      endpoints() {
        for config in /run/kubeadm/kubeadm.yaml /run/kubeadm/kubeadm-join-config.yaml /etc/kubeadm.yml; do
          [ -f "$root$config" ] || continue
          cat "$root$config"
          discovery=$(sed -n 's/^ *kubeConfigPath: *//p' "$root$config")
          [ ! -f "$root$discovery" ] || cat "$root$discovery"
        done | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p'
      }
      addresses() {
        ip -o address show scope global | awk '{ sub("/.*", "", $4); print $4 }'
      }
      found=$(endpoints)
      if [ -z "$found" ]; then
        echo "capivara: kubeadm's configuration names no control plane endpoint to keep from the proxy" >&2
        exit 1
      fi
      direct=$(sed -n "s/^NO_PROXY='\(.*\)'/\1/p" "$file")
      for host in $found $(addresses); do
        case ,$direct, in
        *,"$host",*) ;;
        *) direct=$direct,$host ;;
        esac
      done
      sed -Ei "s#^(NO_PROXY|no_proxy)=.*#\1='$direct'#" "$file"
    path: /etc/capivara/proxy.sh
    permissions: "0700"
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class before
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
  users:
  - name: class
--- # v1beta1 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    systemctl daemon-reload
    for unit in containerd.service crio.service; do
      if [ "$(systemctl show --property=LoadState "$unit")" = LoadState=loaded ]; then
        systemctl try-restart --job-mode=ignore-dependencies "$unit"
      fi
    done
  path: /etc/capivara/restart.sh
  permissions: "0700"
- content: |
    HTTP_PROXY='http://proxy.example.com:3128'
    http_proxy='http://proxy.example.com:3128'
    HTTPS_PROXY='http://proxy.example.com:3128'
    https_proxy='http://proxy.example.com:3128'
    NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
    no_proxy='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
  path: /etc/capivara/proxy.env
  permissions: "0600"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/containerd.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/crio.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/kubelet.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    file=$root/etc/capivara/proxy.env
    endpoints() {
      for config in /run/kubeadm/kubeadm.yaml /run/kubeadm/kubeadm-join-config.yaml /etc/kubeadm.yml; do
        [ -f "$root$config" ] || continue
        cat "$root$config"
        discovery=$(sed -n 's/^ *kubeConfigPath: *//p' "$root$config")
        [ ! -f "$root$discovery" ] || cat "$root$discovery"
      done | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p'
    }
    addresses() {
      ip -o address show scope global | awk '{ sub("/.*", "", $4); print $4 }'
    }
    found=$(endpoints)
    if [ -z "$found" ]; then
      echo "capivara: kubeadm's configuration names no control plane endpoint to keep from the proxy" >&2
      exit 1
    fi
    direct=$(sed -n "s/^NO_PROXY='\(.*\)'/\1/p" "$file")
    for host in $found $(addresses); do
      case ,$direct, in
      *,"$host",*) ;;
      *) direct=$direct,$host ;;
      esac
    done
    sed -Ei "s#^(NO_PROXY|no_proxy)=.*#\1='$direct'#" "$file"
  path: /etc/capivara/proxy.sh
  permissions: "0700"
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- echo class before
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraEnvs:
      - name: HTTP_PROXY
        value: http://proxy.example.com:3128
      - name: HTTPS_PROXY
        value: http://proxy.example.com:3128
      - name: NO_PROXY
        value: localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      systemctl daemon-reload
      for unit in containerd.service crio.service; do
        if [ "$(systemctl show --property=LoadState "$unit")" = LoadState=loaded ]; then
          systemctl try-restart --job-mode=ignore-dependencies "$unit"
        fi
      done
    path: /etc/capivara/restart.sh
    permissions: "0700"
  - content: |
      HTTP_PROXY='http://proxy.example.com:3128'
      http_proxy='http://proxy.example.com:3128'
      HTTPS_PROXY='http://proxy.example.com:3128'
      https_proxy='http://proxy.example.com:3128'
      NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
      no_proxy='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
    path: /etc/capivara/proxy.env
    permissions: "0600"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/containerd.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/crio.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      [Service]
      EnvironmentFile=/etc/capivara/proxy.env
    path: /etc/systemd/system/kubelet.service.d/capivara-proxy.conf
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      file=$root/etc/capivara/proxy.env
      endpoints() {
        for config in /run/kubeadm/kubeadm.yaml /run/kubeadm/kubeadm-join-config.yaml /etc/kubeadm.yml; do
          [ -f "$root$config" ] || continue
          cat "$root$config"
          discovery=$(sed -n 's/^ *kubeConfigPath: *//p' "$root$config")
          [ ! -f "$root$discovery" ] || cat "$root$discovery"
        done | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p'
      }
      addresses() {
        ip -o address show scope global | awk '{ sub("/.*", "", $4); print $4 }'
      }
      found=$(endpoints)
      if [ -z "$found" ]; then
        echo "capivara: kubeadm's configuration names no control plane endpoint to keep from the proxy" >&2
        exit 1
      fi
      direct=$(sed -n "s/^NO_PROXY='\(.*\)'/\1/p" "$file")
      for host in $found $(addresses); do
        case ,$direct, in
        *,"$host",*) ;;
        *) direct=$direct,$host ;;
        esac
      done
      sed -Ei "s#^(NO_PROXY|no_proxy)=.*#\1='$direct'#" "$file"
    path: /etc/capivara/proxy.sh
    permissions: "0700"
  format: ignition
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class before
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
  users:
  - name: class
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    systemctl daemon-reload
    for unit in containerd.service crio.service; do
      if [ "$(systemctl show --property=LoadState "$unit")" = LoadState=loaded ]; then
        systemctl try-restart --job-mode=ignore-dependencies "$unit"
      fi
    done
  path: /etc/capivara/restart.sh
  permissions: "0700"
- content: |
    HTTP_PROXY='http://proxy.example.com:3128'
    http_proxy='http://proxy.example.com:3128'
    HTTPS_PROXY='http://proxy.example.com:3128'
    https_proxy='http://proxy.example.com:3128'
    NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
    no_proxy='localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20'
  path: /etc/capivara/proxy.env
  permissions: "0600"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/containerd.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/crio.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    [Service]
    EnvironmentFile=/etc/capivara/proxy.env
  path: /etc/systemd/system/kubelet.service.d/capivara-proxy.conf
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    file=$root/etc/capivara/proxy.env
    endpoints() {
      for config in /run/kubeadm/kubeadm.yaml /run/kubeadm/kubeadm-join-config.yaml /etc/kubeadm.yml; do
        [ -f "$root$config" ] || continue
        cat "$root$config"
        discovery=$(sed -n 's/^ *kubeConfigPath: *//p' "$root$config")
        [ ! -f "$root$discovery" ] || cat "$root$discovery"
      done | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p'
    }
    addresses() {
      ip -o address show scope global | awk '{ sub("/.*", "", $4); print $4 }'
    }
    found=$(endpoints)
    if [ -z "$found" ]; then
      echo "capivara: kubeadm's configuration names no control plane endpoint to keep from the proxy" >&2
      exit 1
    fi
    direct=$(sed -n "s/^NO_PROXY='\(.*\)'/\1/p" "$file")
    for host in $found $(addresses); do
      case ,$direct, in
      *,"$host",*) ;;
      *) direct=$direct,$host ;;
      esac
    done
    sed -Ei "s#^(NO_PROXY|no_proxy)=.*#\1='$direct'#" "$file"
  path: /etc/capivara/proxy.sh
  permissions: "0700"
format: ignition
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- echo class before
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
users:
- name: class
