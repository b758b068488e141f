Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Values:
  kubeVIP: '{interface: eth0}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: |
      apiVersion: v1
      kind: Pod
      metadata: {name: kube-vip, namespace: kube-system}
      spec:
        hostNetwork: true
        priority: 2000001000
        priorityClassName: system-node-critical
        volumes:
        - {name: kubeconfig, hostPath: {type: File, path: /etc/kubernetes/admin.conf}}
        - {name: hosts, hostPath: {type: File, path: /etc/capivara/kube-vip.hosts}}
        containers:
        - name: kube-vip
          image: "ghcr.io/kube-vip/kube-vip:v1.1.1"
          imagePullPolicy: IfNotPresent
          args: [manager]
          securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}}
          volumeMounts:
          - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf, readOnly: true}
          - {name: hosts, mountPath: /etc/hosts, readOnly: true}
          env:
          - {name: vip_nodename, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          - {name: "address", value: "ENDPOINT"}
          - {name: "cp_enable", value: "true"}
          - {name: "cp_namespace", value: "kube-system"}
          - {name: "port", value: "6443"}
          - {name: "vip_arp", value: "true"}
          - {name: "vip_interface", value: "eth0"}
          - {name: "vip_leaderelection", value: "true"}
          - {name: "vip_leaseduration", value: "15"}
          - {name: "vip_renewdeadline", value: "10"}
          - {name: "vip_retryperiod", value: "2"}
          - {name: "vip_subnet", value: "LENGTH"}
    path: /etc/kubernetes/manifests/kube-vip.yaml
    permissions: "0600"
  - content: |
      127.0.0.1 localhost kubernetes
      ::1 localhost kubernetes
    path: /etc/capivara/kube-vip.hosts
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      dir=$root/etc/kubernetes/manifests
      edit() {
        (umask 077 && sed "$1" "$dir/kube-vip.yaml" >"$dir/.kube-vip")
        mv "$dir/.kube-vip" "$dir/kube-vip.yaml"
      }
      if [ "$1" = after ]; then
        [ -f "$root/run/cluster-api/bootstrap-success.complete" ] || { echo "capivara: kubeadm did not finish" >&2; exit 1; }
        edit 's#/super-admin.conf#/admin.conf#'
        exit
      fi
      config=$(cat "$root/run/kubeadm/kubeadm.yaml" "$root/run/kubeadm/kubeadm-join-config.yaml" "$root/etc/kubeadm.yml" 2>/dev/null || :)
      discovery=$root$(printf '%s\n' "$config" | sed -n 's/^ *kubeConfigPath: *//p')
      [ ! -f "$discovery" ] || config=$(printf '%s\n' "$config" && cat "$discovery")
      host=$(printf '%s\n' "$config" | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p' | head -n 1)
      case $host in
      *:*) length=128 ;;
      '' | *[!0-9.]*) length= ;;
      *) length=32 ;;
      esac
      if grep -q '"ENDPOINT"' "$dir/kube-vip.yaml"; then
        [ "$length" ] || { echo "capivara: the control plane endpoint '$host' is not an IP address; set kubeVIP.address" >&2; exit 1; }
        edit "s/\"ENDPOINT\"/\"$host\"/; s/\"LENGTH\"/\"$length\"/"
      elif [ "$length" ] && ! grep -qiF "\"$host\"" "$dir/kube-vip.yaml"; then
        echo "capivara: warning: kubeVIP.address is not the control plane endpoint, $host" >&2
      fi
      case $config in
      *'kind: InitConfiguration'*) edit 's#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#' ;;
      esac
    path: /etc/capivara/kube-vip.sh
    permissions: "0700"
  postKubeadmCommands:
  - 'sh /etc/capivara/kube-vip.sh after || { echo ''capivara: kube-vip.sh failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/kube-vip.sh before || { echo ''capivara: kube-vip.sh failed''
    >&2; exit 1; }'
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: |
      apiVersion: v1
      kind: Pod
      metadata: {name: kube-vip, namespace: kube-system}
      spec:
        hostNetwork: true
        priority: 2000001000
        priorityClassName: system-node-critical
        volumes:
        - {name: kubeconfig, hostPath: {type: File, path: /etc/kubernetes/admin.conf}}
        - {name: hosts, hostPath: {type: File, path: /etc/capivara/kube-vip.hosts}}
        containers:
        - name: kube-vip
          image: "ghcr.io/kube-vip/kube-vip:v1.1.1"
          imagePullPolicy: IfNotPresent
          args: [manager]
          securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}}
          volumeMounts:
          - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf, readOnly: true}
          - {name: hosts, mountPath: /etc/hosts, readOnly: true}
          env:
          - {name: vip_nodename, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          - {name: "address", value: "ENDPOINT"}
          - {name: "cp_enable", value: "true"}
          - {name: "cp_namespace", value: "kube-system"}
          - {name: "port", value: "6443"}
          - {name: "vip_arp", value: "true"}
          - {name: "vip_interface", value: "eth0"}
          - {name: "vip_leaderelection", value: "true"}
          - {name: "vip_leaseduration", value: "15"}
          - {name: "vip_renewdeadline", value: "10"}
          - {name: "vip_retryperiod", value: "2"}
          - {name: "vip_subnet", value: "LENGTH"}
    path: /etc/kubernetes/manifests/kube-vip.yaml
    permissions: "0600"
  - content: |
      127.0.0.1 localhost kubernetes
      ::1 localhost kubernetes
    path: /etc/capivara/kube-vip.hosts
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      dir=$root/etc/kubernetes/manifests
      edit() {
        (umask 077 && sed "$1" "$dir/kube-vip.yaml" >"$dir/.kube-vip")
        mv "$dir/.kube-vip" "$dir/kube-vip.yaml"
      }
      if [ "$1" = after ]; then
        [ -f "$root/run/cluster-api/bootstrap-success.complete" ] || { echo "capivara: kubeadm did not finish" >&2; exit 1; }
        edit 's#/super-admin.conf#/admin.conf#'
        exit
      fi
      config=$(cat "$root/run/kubeadm/kubeadm.yaml" "$root/run/kubeadm/kubeadm-join-config.yaml" "$root/etc/kubeadm.yml" 2>/dev/null || :)
      discovery=$root$(printf '%s\n' "$config" | sed -n 's/^ *kubeConfigPath: *//p')
      [ ! -f "$discovery" ] || config=$(printf '%s\n' "$config" && cat "$discovery")
      host=$(printf '%s\n' "$config" | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p' | head -n 1)
      case $host in
      *:*) length=128 ;;
      '' | *[!0-9.]*) length= ;;
      *) length=32 ;;
      esac
      if grep -q '"ENDPOINT"' "$dir/kube-vip.yaml"; then
        [ "$length" ] || { echo "capivara: the control plane endpoint '$host' is not an IP address; set kubeVIP.address" >&2; exit 1; }
        edit "s/\"ENDPOINT\"/\"$host\"/; s/\"LENGTH\"/\"$length\"/"
      elif [ "$length" ] && ! grep -qiF "\"$host\"" "$dir/kube-vip.yaml"; then
        echo "capivara: warning: kubeVIP.address is not the control plane endpoint, $host" >&2
      fi
      case $config in
      *'kind: InitConfiguration'*) edit 's#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#' ;;
      esac
    path: /etc/capivara/kube-vip.sh
    permissions: "0700"
  format: ignition
  postKubeadmCommands:
  - 'sh /etc/capivara/kube-vip.sh after || { echo ''capivara: kube-vip.sh failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/kube-vip.sh before || { echo ''capivara: kube-vip.sh failed''
    >&2; exit 1; }'
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: |
      apiVersion: v1
      kind: Pod
      metadata: {name: kube-vip, namespace: kube-system}
      spec:
        hostNetwork: true
        priority: 2000001000
        priorityClassName: system-node-critical
        volumes:
        - {name: kubeconfig, hostPath: {type: File, path: /etc/kubernetes/admin.conf}}
        - {name: hosts, hostPath: {type: File, path: /etc/capivara/kube-vip.hosts}}
        containers:
        - name: kube-vip
          image: "ghcr.io/kube-vip/kube-vip:v1.1.1"
          imagePullPolicy: IfNotPresent
          args: [manager]
          securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}}
          volumeMounts:
          - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf, readOnly: true}
          - {name: hosts, mountPath: /etc/hosts, readOnly: true}
          env:
          - {name: vip_nodename, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          - {name: "address", value: "ENDPOINT"}
          - {name: "cp_enable", value: "true"}
          - {name: "cp_namespace", value: "kube-system"}
          - {name: "port", value: "6443"}
          - {name: "vip_arp", value: "true"}
          - {name: "vip_interface", value: "eth0"}
          - {name: "vip_leaderelection", value: "true"}
          - {name: "vip_leaseduration", value: "15"}
          - {name: "vip_renewdeadline", value: "10"}
          - {name: "vip_retryperiod", value: "2"}
          - {name: "vip_subnet", value: "LENGTH"}
    path: /etc/kubernetes/manifests/kube-vip.yaml
    permissions: "0600"
  - content: |
      127.0.0.1 localhost kubernetes
      ::1 localhost kubernetes
    path: /etc/capivara/kube-vip.hosts
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      dir=$root/etc/kubernetes/manifests
      edit() {
        (umask 077 && sed "$1" "$dir/kube-vip.yaml" >"$dir/.kube-vip")
        mv "$dir/.kube-vip" "$dir/kube-vip.yaml"
      }
      if [ "$1" = after ]; then
        [ -f "$root/run/cluster-api/bootstrap-success.complete" ] || { echo "capivara: kubeadm did not finish" >&2; exit 1; }
        edit 's#/super-admin.conf#/admin.conf#'
        exit
      fi
      config=$(cat "$root/run/kubeadm/kubeadm.yaml" "$root/run/kubeadm/kubeadm-join-config.yaml" "$root/etc/kubeadm.yml" 2>/dev/null || :)
      discovery=$root$(printf '%s\n' "$config" | sed -n 's/^ *kubeConfigPath: *//p')
      [ ! -f "$discovery" ] || config=$(printf '%s\n' "$config" && cat "$discovery")
      host=$(printf '%s\n' "$config" | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p' | head -n 1)
      case $host in
      *:*) length=128 ;;
      '' | *[!0-9.]*) length= ;;
      *) length=32 ;;
      esac
      if grep -q '"ENDPOINT"' "$dir/kube-vip.yaml"; then
        [ "$length" ] || { echo "capivara: the control plane endpoint '$host' is not an IP address; set kubeVIP.address" >&2; exit 1; }
        edit "s/\"ENDPOINT\"/\"$host\"/; s/\"LENGTH\"/\"$length\"/"
      elif [ "$length" ] && ! grep -qiF "\"$host\"" "$dir/kube-vip.yaml"; then
        echo "capivara: warning: kubeVIP.address is not the control plane endpoint, $host" >&2
      fi
      case $config in
      *'kind: InitConfiguration'*) edit 's#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#' ;;
      esac
    path: /etc/capivara/kube-vip.sh
    permissions: "0700"
  postKubeadmCommands:
  - 'sh /etc/capivara/kube-vip.sh after || { echo ''capivara: kube-vip.sh failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/kube-vip.sh before || { echo ''capivara: kube-vip.sh failed''
    >&2; exit 1; }'
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: |
      apiVersion: v1
      kind: Pod
      metadata: {name: kube-vip, namespace: kube-system}
      spec:
        hostNetwork: true
        priority: 2000001000
        priorityClassName: system-node-critical
        volumes:
        - {name: kubeconfig, hostPath: {type: File, path: /etc/kubernetes/admin.conf}}
        - {name: hosts, hostPath: {type: File, path: /etc/capivara/kube-vip.hosts}}
        containers:
        - name: kube-vip
          image: "ghcr.io/kube-vip/kube-vip:v1.1.1"
          imagePullPolicy: IfNotPresent
          args: [manager]
          securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}}
          volumeMounts:
          - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf, readOnly: true}
          - {name: hosts, mountPath: /etc/hosts, readOnly: true}
          env:
          - {name: vip_nodename, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          - {name: "address", value: "ENDPOINT"}
          - {name: "cp_enable", value: "true"}
          - {name: "cp_namespace", value: "kube-system"}
          - {name: "port", value: "6443"}
          - {name: "vip_arp", value: "true"}
          - {name: "vip_interface", value: "eth0"}
          - {name: "vip_leaderelection", value: "true"}
          - {name: "vip_leaseduration", value: "15"}
          - {name: "vip_renewdeadline", value: "10"}
          - {name: "vip_retryperiod", value: "2"}
          - {name: "vip_subnet", value: "LENGTH"}
    path: /etc/kubernetes/manifests/kube-vip.yaml
    permissions: "0600"
  - content: |
      127.0.0.1 localhost kubernetes
      ::1 localhost kubernetes
    path: /etc/capivara/kube-vip.hosts
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      dir=$root/etc/kubernetes/manifests
      edit() {
        (umask 077 && sed "$1" "$dir/kube-vip.yaml" >"$dir/.kube-vip")
        mv "$dir/.kube-vip" "$dir/kube-vip.yaml"
      }
      if [ "$1" = after ]; then
        [ -f "$root/run/cluster-api/bootstrap-success.complete" ] || { echo "capivara: kubeadm did not finish" >&2; exit 1; }
        edit 's#/super-admin.conf#/admin.conf#'
        exit
      fi
      config=$(cat "$root/run/kubeadm/kubeadm.yaml" "$root/run/kubeadm/kubeadm-join-config.yaml" "$root/etc/kubeadm.yml" 2>/dev/null || :)
      discovery=$root$(printf '%s\n' "$config" | sed -n 's/^ *kubeConfigPath: *//p')
      [ ! -f "$discovery" ] || config=$(printf '%s\n' "$config" && cat "$discovery")
      host=$(printf '%s\n' "$config" | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p' | head -n 1)
      case $host in
      *:*) length=128 ;;
      '' | *[!0-9.]*) length= ;;
      *) length=32 ;;
      esac
      if grep -q '"ENDPOINT"' "$dir/kube-vip.yaml"; then
        [ "$length" ] || { echo "capivara: the control plane endpoint '$host' is not an IP address; set kubeVIP.address" >&2; exit 1; }
        edit "s/\"ENDPOINT\"/\"$host\"/; s/\"LENGTH\"/\"$length\"/"
      elif [ "$length" ] && ! grep -qiF "\"$host\"" "$dir/kube-vip.yaml"; then
        echo "capivara: warning: kubeVIP.address is not the control plane endpoint, $host" >&2
      fi
      case $config in
      *'kind: InitConfiguration'*) edit 's#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#' ;;
      esac
    path: /etc/capivara/kube-vip.sh
    permissions: "0700"
  format: ignition
  postKubeadmCommands:
  - 'sh /etc/capivara/kube-vip.sh after || { echo ''capivara: kube-vip.sh failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/kube-vip.sh before || { echo ''capivara: kube-vip.sh failed''
    >&2; exit 1; }'
