Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Network:
  pods:
  - fd00:1::/56
  serviceDomain: k8s.example
  services:
  - fd00:2::/108
Values:
  controlPlaneMetrics: '{"controllerManager":"AllInterfaces","etcd":"AllInterfaces","scheduler":"Localhost"}'
  proxy: '{https: ''http://proxy''}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    controllerManager:
      extraArgs:
      - name: bind-address
        value: '::'
    etcd:
      local:
        extraArgs:
        - name: listen-metrics-urls
          value: http://[::]:2381
    scheduler:
      extraArgs:
      - name: bind-address
        value: ::1
  files:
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
      HTTPS_PROXY='http://proxy'
      https_proxy='http://proxy'
      NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
      no_proxy='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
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
  preKubeadmCommands:
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTPS_PROXY https_proxy NO_PROXY no_proxy
--- # v1beta2 cloud-init: md-0
files:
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
    HTTPS_PROXY='http://proxy'
    https_proxy='http://proxy'
    NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
    no_proxy='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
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
preKubeadmCommands:
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTPS_PROXY https_proxy NO_PROXY no_proxy
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    controllerManager:
      extraArgs:
      - name: bind-address
        value: '::'
    etcd:
      local:
        extraArgs:
        - name: listen-metrics-urls
          value: http://[::]:2381
    scheduler:
      extraArgs:
      - name: bind-address
        value: ::1
  files:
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
      HTTPS_PROXY='http://proxy'
      https_proxy='http://proxy'
      NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
      no_proxy='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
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
  preKubeadmCommands:
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTPS_PROXY https_proxy NO_PROXY no_proxy
--- # v1beta2 ignition: md-0
files:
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
    HTTPS_PROXY='http://proxy'
    https_proxy='http://proxy'
    NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
    no_proxy='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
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
preKubeadmCommands:
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTPS_PROXY https_proxy NO_PROXY no_proxy
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    controllerManager:
      extraArgs:
        bind-address: '::'
    etcd:
      local:
        extraArgs:
          listen-metrics-urls: http://[::]:2381
    scheduler:
      extraArgs:
        bind-address: ::1
  files:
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
      HTTPS_PROXY='http://proxy'
      https_proxy='http://proxy'
      NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
      no_proxy='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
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
  preKubeadmCommands:
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTPS_PROXY https_proxy NO_PROXY no_proxy
--- # v1beta1 cloud-init: md-0
files:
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
    HTTPS_PROXY='http://proxy'
    https_proxy='http://proxy'
    NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
    no_proxy='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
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
preKubeadmCommands:
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTPS_PROXY https_proxy NO_PROXY no_proxy
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    controllerManager:
      extraArgs:
        bind-address: '::'
    etcd:
      local:
        extraArgs:
          listen-metrics-urls: http://[::]:2381
    scheduler:
      extraArgs:
        bind-address: ::1
  files:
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
      HTTPS_PROXY='http://proxy'
      https_proxy='http://proxy'
      NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
      no_proxy='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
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
  preKubeadmCommands:
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTPS_PROXY https_proxy NO_PROXY no_proxy
--- # v1beta1 ignition: md-0
files:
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
    HTTPS_PROXY='http://proxy'
    https_proxy='http://proxy'
    NO_PROXY='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
    no_proxy='localhost,127.0.0.1,::1,169.254.169.254,fd00:1::/56,fd00:2::/108,.svc,.k8s.example,.k8s.example.'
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
preKubeadmCommands:
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTPS_PROXY https_proxy NO_PROXY no_proxy
