Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Infrastructure:
  Kind: OpenStackClusterTemplate
  Spec: '{identityRef: {name: class, cloudName: class, region: RegionOne}}'
Values:
  apiServer: |
    certSANs: [api.example.com, 203.0.113.10]
  audit: |
    preset: Metadata
    log: {maxAgeDays: 30, maxBackups: 10, maxSizeMB: 100}
  certificateRenewal: |
    daysBeforeExpiry: 30
  controlPlaneImages: |
    repository: registry.example.com/k8s
    etcd: {tag: 3.6.4-0}
    coreDNS: {tag: v1.12.1}
  controlPlaneMetrics: |
    controllerManager: AllInterfaces
    scheduler: AllInterfaces
    etcd: Localhost
  encryptionAtRest: |
    configFrom: {name: encryption, key: config.yaml}
  extraArgs: |
    apiServer: {event-ttl: 2h}
    kubelet: {v: "2"}
  kubeconfig: |
    metadata:
      labels: {team: payments}
      annotations:
        reflector.v1.k8s.emberstack.com/reflection-allowed: "true"
        reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces: flux-system
    fromCluster:
      labels: [env, example.com/*]
  kubelet: |
    maxPods: 200
    kubeReserved: {cpu: 200m, memory: 512Mi}
    evictionHard: {memory.available: 500Mi}
  node: |
    labels: {example.com/tier: gold}
    taints: [{key: dedicated, value: batch, effect: NoSchedule}]
    sysctls: {vm.max_map_count: "262144"}
    kernelModules: [br_netfilter]
  nodeSetup: |
    files:
    - {path: /etc/motd, content: "Managed by Cluster API.\n", permissions: "0644"}
    preKubeadmCommands:
    - echo "booted at $(date)"
    postKubeadmCommands:
    - echo joined
  ntp: |
    servers: [time.example.com, 10.0.0.123]
  oidc: |
    issuers:
    - url: https://id.example.com
      audiences: [kubernetes]
      username: {claim: email, prefix: "oidc:"}
      groups: {claim: groups, prefix: "oidc:"}
  openstack: |
    credentials: {secretName: openstack, cloud: openstack}
    cloudConfig:
      loadBalancer: {provider: ovn, floatingNetworkID: 0a1b2c3d}
  podSecurity: |
    enforce: baseline
    audit: restricted
    warn: restricted
    exemptNamespaces: [kube-system]
  proxy: |
    http: http://proxy.example.com:3128
    https: http://proxy.example.com:3128
    noProxy: [.example.com, 10.8.0.0/20]
  registries: |
    hosts:
    - host: docker.io
      mirrors:
      - url: https://mirror.example.com:8443/docker-hub
        forwardCredentials: true
        caFrom: {name: lab-ca, key: ca.crt}
    pullSecretName: regcred
  trustedCAs: |
    - name: corp
      pemFrom: {name: corp-ca, key: ca.crt}
  users: |
    - name: ops
      sudo: "ALL=(ALL) NOPASSWD: ALL"
      groups: [adm]
      sshAuthorizedKeys: ["ssh-ed25519 AAAAEXAMPLE ops@example.com"]
      passwordHashFrom: {name: ops-password, key: hash}
  workloadSecrets: |
    - secretName: image-credentials
      target: {namespace: kube-system, name: image-credentials}
      keys: [token]
    - secretName: ccm-manifests
      format: Manifests
--- # v1beta2 cloud-init: infrastructure
identityRef:
  cloudName: openstack
  name: openstack
  region: RegionOne
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      certSANs:
      - api.example.com
      - 203.0.113.10
      extraArgs:
      - name: admission-control-config-file
        value: /etc/kubernetes/capivara/admission.yaml
      - name: audit-log-maxage
        value: "30"
      - name: audit-log-maxbackup
        value: "10"
      - name: audit-log-maxsize
        value: "100"
      - name: audit-log-path
        value: /var/log/kubernetes/audit/audit.log
      - name: audit-policy-file
        value: /etc/kubernetes/capivara/audit-policy.yaml
      - name: authentication-config
        value: /etc/kubernetes/capivara/authentication.yaml
      - name: encryption-provider-config
        value: /etc/kubernetes/capivara/encryption.yaml
      - name: event-ttl
        value: 2h
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
      - hostPath: /etc/kubernetes/capivara/encryption.yaml
        mountPath: /etc/kubernetes/capivara/encryption.yaml
        name: capivara-encryption-provider-config
        pathType: File
        readOnly: true
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
      - hostPath: /etc/kubernetes/capivara/admission.yaml
        mountPath: /etc/kubernetes/capivara/admission.yaml
        name: capivara-admission-control-config-file
        pathType: File
        readOnly: true
    controllerManager:
      extraArgs:
      - name: bind-address
        value: 0.0.0.0
    dns:
      imageTag: v1.12.1
    etcd:
      local:
        extraArgs:
        - name: listen-metrics-urls
          value: http://127.0.0.1:2381
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
    scheduler:
      extraArgs:
      - name: bind-address
        value: 0.0.0.0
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
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      omitManagedFields: true
      rules:
      - level: None
        nonResourceURLs: ["/healthz*", "/livez*", "/readyz*", /version]
      - level: Metadata
        resources:
        - {group: "", resources: [secrets, configmaps, serviceaccounts/token]}
        - {group: authentication.k8s.io, resources: [tokenreviews]}
        - {group: certificates.k8s.io}
      - level: Metadata
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  - contentFrom:
      secret:
        key: config.yaml
        name: encryption
    path: /etc/kubernetes/capivara/encryption.yaml
    permissions: "0600"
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
  - content: |
      br_netfilter
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  - content: |
      Managed by Cluster API.
    path: /etc/motd
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          url: https://id.example.com
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
    permissions: "0600"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            enforce: baseline
            warn: restricted
          exemptions:
            namespaces:
            - kube-system
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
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
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      make_folder() {
        [ ! -d "$1" ] || return 0
        make_folder "$(dirname "$1")"
        mkdir -m 755 "$1"
        chown --reference="$(dirname "$1")" "$1"
      }
      make_folder "$(dirname "$root/$3")"
      install -T -m 600 "$root/etc/capivara/staged/$3" "$root/$3"
      chown "$2" "$root/$3" || {
        echo "capivara: /$3 cannot belong to $2; name an account of the image or of users" >&2
        exit 1
      }
      chmod "$1" "$root/$3"
    path: /etc/capivara/install-file.sh
    permissions: "0700"
  - contentFrom:
      secret:
        key: .dockerconfigjson
        name: regcred
    path: /etc/capivara/staged/var/lib/kubelet/config.json
    permissions: "0600"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
    permissions: "0644"
  - content: |
      [host]
      [host.'https://mirror.example.com:8443/v2/docker-hub']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-0-ca.crt'
      override_path = true
    path: /etc/containerd/certs.d/docker.io/hosts.toml
    permissions: "0644"
  - content: |
      #!/bin/sh
      containerd() {
        program=$(systemctl show --property=ExecStart containerd.service | sed -n 's#.*{ path=\(/[^ ]*/containerd\) ;.*#\1#p')
        if [ -n "$program" ]; then
          "${CAPIVARA_ROOT:-}$program" "$@"
        else
          command containerd "$@"
        fi
      }
      set -eu
      root=${CAPIVARA_ROOT:-}
      hosts=$root/etc/containerd/certs.d
      config=$root/etc/containerd/config.toml
      fail() {
        echo "capivara: $*" >&2
        exit 1
      }
      show() { printf '%s\n' "$1"; }
      systemctl daemon-reload
      command=$(systemctl show --property=ExecStart containerd.service | sed -n 's/.* argv\[]=\([^;]*\) ;.*/\1/p')
      named=$(show "$command" | sed -En 's/.* (--config|-c)[= ]([^ ]+).*/\2/p')
      case $named in
      *CONTAINERD_CONFIG*) named=$(systemctl show --property=Environment containerd.service | sed -En 's/.*[= ]CONTAINERD_CONFIG=([^ ]+).*/\1/p') ;;
      esac
      case $named in
      /usr/*)
        config=$root/etc/containerd/capivara.toml
        cp "$root$named" "$config"
        mkdir -p "$root/etc/systemd/system/containerd.service.d"
        printf '[Service]\nExecStart=\nExecStart=%s\n' "$(show "$command" | sed -E 's#( --config| -c)[= ][^ ]+#\1 /etc/containerd/capivara.toml#')" \
          >"$root/etc/systemd/system/containerd.service.d/zz-capivara-config.conf"
        ;;
      /*) config=$root$named ;;
      esac
      if ! grep -Eqs '^[[:space:]]*(version *=|\[ *plugins|[a-z]+_plugins *= *\[ *([^] ]|$))' "$config"; then
        touch "$config"
        edited=$(echo 'version = 2' && cat "$config")
        show "$edited" >"$config"
      fi
      tables='
        /^[ \t]*\[.*\][ \t\r]*(#.*)?$/ { table = $0; sub(/#.*/, "", table); gsub(/[ \t\r"\047]/, "", table) }
        table ~ /^\[plugins\.(io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)|cri)\.registry\]$/ { registry = 1 }
        table !~ /\.registry\]$/ { registry = 0 }'
      settings() {
        dump=$(containerd --config "$config" config dump) || fail "containerd cannot read $config"
        show "$dump" | awk "$tables"'
          registry && $1 == "config_path" { gsub(/["\047]/, "", $3); print "config_path=" $3; next }
          NF { print table, $0 }'
      }
      edit() {
        case $(sed -En 's/^[[:space:]]*version *= *([0-9]+).*/\1/p' "$1" "$config" | head -n 1) in
        '' | 1) plugin=cri ;;
        2) plugin=io.containerd.grpc.v1.cri ;;
        *) plugin=io.containerd.cri.v1.images ;;
        esac
        edited=$(awk -v line="config_path = \"$hosts\"" -v header="[plugins.\"$plugin\".registry]" "$tables"'
          registry && /^[ \t]*config_path[ \t]*=/ { next }
          { print }
          registry && !done { print line; done = 1 }
          END { if (!done) print "\n" header "\n" line }' "$1")
        show "$edited" >"$1" || fail "cannot write $1"
      }
      comparable() { show "$1" | grep -v '^ *imports = '; }
      set_config_path() {
        for file in $(show "$before" | sed -n 's/^ *imports = //p' | tr -d "[],\"'"); do
          if [ "$file" != "$config" ] && grep -Eqs '^[[:space:]]*\[+ *plugins\..?(io\.containerd\.(grpc\.v1\.)?)?cri' "$file"; then
            edit "$file"
          fi
        done
        edit "$config"
        after=$(settings)
        if [ "$(comparable "$after")" != "$(comparable "$before" | sed "s#^config_path=.*#config_path=$hosts#")" ]; then
          fail "cannot set config_path in $config without changing other settings; set it to $hosts in the image or the class"
        fi
      }
      before=$(settings)
      current=$(show "$before" | sed -n 's/^config_path=//p')
      first=${current%%:*}
      if show "$before" | grep -Eq '^\[[^ ]*\.registry\.(mirrors\.|configs\..*\.tls\])'; then
        fail "$config has registry.mirrors or registry.configs.*.tls, which containerd refuses beside hosts.toml; move them to the registries variable"
      elif [ -z "$current" ]; then
        set_config_path
      elif [ "$first" != "$current" ] && show "$before" | grep -q 'cri\.v1\.images'; then
        for folder in $(show "$current" | tr : ' '); do
          for host in "$folder"/*; do
            [ ! -e "$host" ] || [ -e "$hosts/${host##*/}" ] || cp -R "$host" "$hosts"
          done
        done
        set_config_path
      elif [ "${first%/}" != "$hosts" ]; then
        for host; do
          mkdir -p "$first/$host"
          cp "$hosts/$host"/* "$first/$host"
        done
      fi
    path: /etc/capivara/registries.sh
    permissions: "0700"
  - contentFrom:
      secret:
        key: ca.crt
        name: corp-ca
    path: /etc/capivara/trusted-cas/corp.crt
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      suffix=crt update=update-ca-certificates
      if grep -Eqs '^ID="?flatcar' "$root/etc/os-release"; then
        store=/etc/ssl/certs suffix=pem
      elif [ -d "$root/etc/pki/ca-trust/source" ]; then
        store=/etc/pki/ca-trust/source/anchors update=update-ca-trust
      elif [ -d "$root/etc/pki/trust" ]; then
        store=/etc/pki/trust/anchors
      elif [ -f "$root/etc/ca-certificates.conf" ]; then
        store=/usr/local/share/ca-certificates
      else
        echo "capivara: this image has no trust store of the Debian, Red Hat, SUSE or Flatcar kind" >&2
        exit 1
      fi
      umask 022
      mkdir -p "$root$store"
      for bundle in "$root"/etc/capivara/trusted-cas/*.crt; do
        awk -v to="$root$store/capivara-$(basename "$bundle" .crt)" -v suffix="$suffix" '
          { sub(/\r$/, "") }
          /^-----BEGIN CERTIFICATE-----/ { out = to "-" (++begun) "." suffix }
          out { print > out }
          out && /^-----END CERTIFICATE-----/ { close(out); out = ""; ended++ }
          END { exit !ended || ended != begun }' "$bundle" || {
          echo "capivara: $bundle does not hold whole PEM certificates" >&2
          exit 1
        }
      done
      "$update"
    path: /etc/capivara/trust.sh
    permissions: "0700"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      fail() {
        echo "capivara: $*" >&2
        exit 1
      }
      for user; do
        if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
          fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
        fi
        command -v visudo >/dev/null || continue
        for file in "$root"/etc/sudoers.d/*; do
          if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
            fail "sudo cannot read a rule in $file"
          fi
        done
      done
      if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
        fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
      fi
    path: /etc/capivara/users.sh
    permissions: "0700"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold
      - name: v
        value: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold
      - name: v
        value: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
    patches:
      directory: /etc/capivara/kubeadm-patches
  ntp:
    enabled: true
    servers:
    - time.example.com
    - 10.0.0.123
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
    1; }'
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1;
    }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
    at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io || { echo ''capivara: registries.sh
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
  users:
  - groups: adm
    lockPassword: false
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: '"ALL=(ALL) NOPASSWD: ALL"'
rollout:
  before:
    certificatesExpiryDays: 30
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
- content: |
    br_netfilter
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: |
    Managed by Cluster API.
  path: /etc/motd
  permissions: "0644"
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
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    make_folder() {
      [ ! -d "$1" ] || return 0
      make_folder "$(dirname "$1")"
      mkdir -m 755 "$1"
      chown --reference="$(dirname "$1")" "$1"
    }
    make_folder "$(dirname "$root/$3")"
    install -T -m 600 "$root/etc/capivara/staged/$3" "$root/$3"
    chown "$2" "$root/$3" || {
      echo "capivara: /$3 cannot belong to $2; name an account of the image or of users" >&2
      exit 1
    }
    chmod "$1" "$root/$3"
  path: /etc/capivara/install-file.sh
  permissions: "0700"
- contentFrom:
    secret:
      key: .dockerconfigjson
      name: regcred
  path: /etc/capivara/staged/var/lib/kubelet/config.json
  permissions: "0600"
- contentFrom:
    secret:
      key: ca.crt
      name: lab-ca
  path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
  permissions: "0644"
- content: |
    [host]
    [host.'https://mirror.example.com:8443/v2/docker-hub']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-0-ca.crt'
    override_path = true
  path: /etc/containerd/certs.d/docker.io/hosts.toml
  permissions: "0644"
- content: |
    #!/bin/sh
    containerd() {
      program=$(systemctl show --property=ExecStart containerd.service | sed -n 's#.*{ path=\(/[^ ]*/containerd\) ;.*#\1#p')
      if [ -n "$program" ]; then
        "${CAPIVARA_ROOT:-}$program" "$@"
      else
        command containerd "$@"
      fi
    }
    set -eu
    root=${CAPIVARA_ROOT:-}
    hosts=$root/etc/containerd/certs.d
    config=$root/etc/containerd/config.toml
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    show() { printf '%s\n' "$1"; }
    systemctl daemon-reload
    command=$(systemctl show --property=ExecStart containerd.service | sed -n 's/.* argv\[]=\([^;]*\) ;.*/\1/p')
    named=$(show "$command" | sed -En 's/.* (--config|-c)[= ]([^ ]+).*/\2/p')
    case $named in
    *CONTAINERD_CONFIG*) named=$(systemctl show --property=Environment containerd.service | sed -En 's/.*[= ]CONTAINERD_CONFIG=([^ ]+).*/\1/p') ;;
    esac
    case $named in
    /usr/*)
      config=$root/etc/containerd/capivara.toml
      cp "$root$named" "$config"
      mkdir -p "$root/etc/systemd/system/containerd.service.d"
      printf '[Service]\nExecStart=\nExecStart=%s\n' "$(show "$command" | sed -E 's#( --config| -c)[= ][^ ]+#\1 /etc/containerd/capivara.toml#')" \
        >"$root/etc/systemd/system/containerd.service.d/zz-capivara-config.conf"
      ;;
    /*) config=$root$named ;;
    esac
    if ! grep -Eqs '^[[:space:]]*(version *=|\[ *plugins|[a-z]+_plugins *= *\[ *([^] ]|$))' "$config"; then
      touch "$config"
      edited=$(echo 'version = 2' && cat "$config")
      show "$edited" >"$config"
    fi
    tables='
      /^[ \t]*\[.*\][ \t\r]*(#.*)?$/ { table = $0; sub(/#.*/, "", table); gsub(/[ \t\r"\047]/, "", table) }
      table ~ /^\[plugins\.(io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)|cri)\.registry\]$/ { registry = 1 }
      table !~ /\.registry\]$/ { registry = 0 }'
    settings() {
      dump=$(containerd --config "$config" config dump) || fail "containerd cannot read $config"
      show "$dump" | awk "$tables"'
        registry && $1 == "config_path" { gsub(/["\047]/, "", $3); print "config_path=" $3; next }
        NF { print table, $0 }'
    }
    edit() {
      case $(sed -En 's/^[[:space:]]*version *= *([0-9]+).*/\1/p' "$1" "$config" | head -n 1) in
      '' | 1) plugin=cri ;;
      2) plugin=io.containerd.grpc.v1.cri ;;
      *) plugin=io.containerd.cri.v1.images ;;
      esac
      edited=$(awk -v line="config_path = \"$hosts\"" -v header="[plugins.\"$plugin\".registry]" "$tables"'
        registry && /^[ \t]*config_path[ \t]*=/ { next }
        { print }
        registry && !done { print line; done = 1 }
        END { if (!done) print "\n" header "\n" line }' "$1")
      show "$edited" >"$1" || fail "cannot write $1"
    }
    comparable() { show "$1" | grep -v '^ *imports = '; }
    set_config_path() {
      for file in $(show "$before" | sed -n 's/^ *imports = //p' | tr -d "[],\"'"); do
        if [ "$file" != "$config" ] && grep -Eqs '^[[:space:]]*\[+ *plugins\..?(io\.containerd\.(grpc\.v1\.)?)?cri' "$file"; then
          edit "$file"
        fi
      done
      edit "$config"
      after=$(settings)
      if [ "$(comparable "$after")" != "$(comparable "$before" | sed "s#^config_path=.*#config_path=$hosts#")" ]; then
        fail "cannot set config_path in $config without changing other settings; set it to $hosts in the image or the class"
      fi
    }
    before=$(settings)
    current=$(show "$before" | sed -n 's/^config_path=//p')
    first=${current%%:*}
    if show "$before" | grep -Eq '^\[[^ ]*\.registry\.(mirrors\.|configs\..*\.tls\])'; then
      fail "$config has registry.mirrors or registry.configs.*.tls, which containerd refuses beside hosts.toml; move them to the registries variable"
    elif [ -z "$current" ]; then
      set_config_path
    elif [ "$first" != "$current" ] && show "$before" | grep -q 'cri\.v1\.images'; then
      for folder in $(show "$current" | tr : ' '); do
        for host in "$folder"/*; do
          [ ! -e "$host" ] || [ -e "$hosts/${host##*/}" ] || cp -R "$host" "$hosts"
        done
      done
      set_config_path
    elif [ "${first%/}" != "$hosts" ]; then
      for host; do
        mkdir -p "$first/$host"
        cp "$hosts/$host"/* "$first/$host"
      done
    fi
  path: /etc/capivara/registries.sh
  permissions: "0700"
- contentFrom:
    secret:
      key: ca.crt
      name: corp-ca
  path: /etc/capivara/trusted-cas/corp.crt
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    suffix=crt update=update-ca-certificates
    if grep -Eqs '^ID="?flatcar' "$root/etc/os-release"; then
      store=/etc/ssl/certs suffix=pem
    elif [ -d "$root/etc/pki/ca-trust/source" ]; then
      store=/etc/pki/ca-trust/source/anchors update=update-ca-trust
    elif [ -d "$root/etc/pki/trust" ]; then
      store=/etc/pki/trust/anchors
    elif [ -f "$root/etc/ca-certificates.conf" ]; then
      store=/usr/local/share/ca-certificates
    else
      echo "capivara: this image has no trust store of the Debian, Red Hat, SUSE or Flatcar kind" >&2
      exit 1
    fi
    umask 022
    mkdir -p "$root$store"
    for bundle in "$root"/etc/capivara/trusted-cas/*.crt; do
      awk -v to="$root$store/capivara-$(basename "$bundle" .crt)" -v suffix="$suffix" '
        { sub(/\r$/, "") }
        /^-----BEGIN CERTIFICATE-----/ { out = to "-" (++begun) "." suffix }
        out { print > out }
        out && /^-----END CERTIFICATE-----/ { close(out); out = ""; ended++ }
        END { exit !ended || ended != begun }' "$bundle" || {
        echo "capivara: $bundle does not hold whole PEM certificates" >&2
        exit 1
      }
    done
    "$update"
  path: /etc/capivara/trust.sh
  permissions: "0700"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    for user; do
      if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
        fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
      fi
      command -v visudo >/dev/null || continue
      for file in "$root"/etc/sudoers.d/*; do
        if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
          fail "sudo cannot read a rule in $file"
        fi
      done
    done
    if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
      fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
    fi
  path: /etc/capivara/users.sh
  permissions: "0700"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: node-labels
      value: example.com/tier=gold
    - name: v
      value: "2"
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
  patches:
    directory: /etc/capivara/kubeadm-patches
ntp:
  enabled: true
  servers:
  - time.example.com
  - 10.0.0.123
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
  1; }'
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
  at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io || { echo ''capivara: registries.sh failed''
  >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
users:
- groups: adm
  lockPassword: false
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: '"ALL=(ALL) NOPASSWD: ALL"'
--- # v1beta2 ignition: infrastructure
identityRef:
  cloudName: openstack
  name: openstack
  region: RegionOne
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      certSANs:
      - api.example.com
      - 203.0.113.10
      extraArgs:
      - name: admission-control-config-file
        value: /etc/kubernetes/capivara/admission.yaml
      - name: audit-log-maxage
        value: "30"
      - name: audit-log-maxbackup
        value: "10"
      - name: audit-log-maxsize
        value: "100"
      - name: audit-log-path
        value: /var/log/kubernetes/audit/audit.log
      - name: audit-policy-file
        value: /etc/kubernetes/capivara/audit-policy.yaml
      - name: authentication-config
        value: /etc/kubernetes/capivara/authentication.yaml
      - name: encryption-provider-config
        value: /etc/kubernetes/capivara/encryption.yaml
      - name: event-ttl
        value: 2h
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
      - hostPath: /etc/kubernetes/capivara/encryption.yaml
        mountPath: /etc/kubernetes/capivara/encryption.yaml
        name: capivara-encryption-provider-config
        pathType: File
        readOnly: true
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
      - hostPath: /etc/kubernetes/capivara/admission.yaml
        mountPath: /etc/kubernetes/capivara/admission.yaml
        name: capivara-admission-control-config-file
        pathType: File
        readOnly: true
    controllerManager:
      extraArgs:
      - name: bind-address
        value: 0.0.0.0
    dns:
      imageTag: v1.12.1
    etcd:
      local:
        extraArgs:
        - name: listen-metrics-urls
          value: http://127.0.0.1:2381
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
    scheduler:
      extraArgs:
      - name: bind-address
        value: 0.0.0.0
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
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      omitManagedFields: true
      rules:
      - level: None
        nonResourceURLs: ["/healthz*", "/livez*", "/readyz*", /version]
      - level: Metadata
        resources:
        - {group: "", resources: [secrets, configmaps, serviceaccounts/token]}
        - {group: authentication.k8s.io, resources: [tokenreviews]}
        - {group: certificates.k8s.io}
      - level: Metadata
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  - contentFrom:
      secret:
        key: config.yaml
        name: encryption
    path: /etc/kubernetes/capivara/encryption.yaml
    permissions: "0600"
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
  - content: |
      br_netfilter
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  - content: |
      Managed by Cluster API.
    path: /etc/motd
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          url: https://id.example.com
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
    permissions: "0600"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            enforce: baseline
            warn: restricted
          exemptions:
            namespaces:
            - kube-system
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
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
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      make_folder() {
        [ ! -d "$1" ] || return 0
        make_folder "$(dirname "$1")"
        mkdir -m 755 "$1"
        chown --reference="$(dirname "$1")" "$1"
      }
      make_folder "$(dirname "$root/$3")"
      install -T -m 600 "$root/etc/capivara/staged/$3" "$root/$3"
      chown "$2" "$root/$3" || {
        echo "capivara: /$3 cannot belong to $2; name an account of the image or of users" >&2
        exit 1
      }
      chmod "$1" "$root/$3"
    path: /etc/capivara/install-file.sh
    permissions: "0700"
  - contentFrom:
      secret:
        key: .dockerconfigjson
        name: regcred
    path: /etc/capivara/staged/var/lib/kubelet/config.json
    permissions: "0600"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
    permissions: "0644"
  - content: |
      [host]
      [host.'https://mirror.example.com:8443/v2/docker-hub']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-0-ca.crt'
      override_path = true
    path: /etc/containerd/certs.d/docker.io/hosts.toml
    permissions: "0644"
  - content: |
      #!/bin/sh
      containerd() {
        program=$(systemctl show --property=ExecStart containerd.service | sed -n 's#.*{ path=\(/[^ ]*/containerd\) ;.*#\1#p')
        if [ -n "$program" ]; then
          "${CAPIVARA_ROOT:-}$program" "$@"
        else
          command containerd "$@"
        fi
      }
      set -eu
      root=${CAPIVARA_ROOT:-}
      hosts=$root/etc/containerd/certs.d
      config=$root/etc/containerd/config.toml
      fail() {
        echo "capivara: $*" >&2
        exit 1
      }
      show() { printf '%s\n' "$1"; }
      systemctl daemon-reload
      command=$(systemctl show --property=ExecStart containerd.service | sed -n 's/.* argv\[]=\([^;]*\) ;.*/\1/p')
      named=$(show "$command" | sed -En 's/.* (--config|-c)[= ]([^ ]+).*/\2/p')
      case $named in
      *CONTAINERD_CONFIG*) named=$(systemctl show --property=Environment containerd.service | sed -En 's/.*[= ]CONTAINERD_CONFIG=([^ ]+).*/\1/p') ;;
      esac
      case $named in
      /usr/*)
        config=$root/etc/containerd/capivara.toml
        cp "$root$named" "$config"
        mkdir -p "$root/etc/systemd/system/containerd.service.d"
        printf '[Service]\nExecStart=\nExecStart=%s\n' "$(show "$command" | sed -E 's#( --config| -c)[= ][^ ]+#\1 /etc/containerd/capivara.toml#')" \
          >"$root/etc/systemd/system/containerd.service.d/zz-capivara-config.conf"
        ;;
      /*) config=$root$named ;;
      esac
      if ! grep -Eqs '^[[:space:]]*(version *=|\[ *plugins|[a-z]+_plugins *= *\[ *([^] ]|$))' "$config"; then
        touch "$config"
        edited=$(echo 'version = 2' && cat "$config")
        show "$edited" >"$config"
      fi
      tables='
        /^[ \t]*\[.*\][ \t\r]*(#.*)?$/ { table = $0; sub(/#.*/, "", table); gsub(/[ \t\r"\047]/, "", table) }
        table ~ /^\[plugins\.(io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)|cri)\.registry\]$/ { registry = 1 }
        table !~ /\.registry\]$/ { registry = 0 }'
      settings() {
        dump=$(containerd --config "$config" config dump) || fail "containerd cannot read $config"
        show "$dump" | awk "$tables"'
          registry && $1 == "config_path" { gsub(/["\047]/, "", $3); print "config_path=" $3; next }
          NF { print table, $0 }'
      }
      edit() {
        case $(sed -En 's/^[[:space:]]*version *= *([0-9]+).*/\1/p' "$1" "$config" | head -n 1) in
        '' | 1) plugin=cri ;;
        2) plugin=io.containerd.grpc.v1.cri ;;
        *) plugin=io.containerd.cri.v1.images ;;
        esac
        edited=$(awk -v line="config_path = \"$hosts\"" -v header="[plugins.\"$plugin\".registry]" "$tables"'
          registry && /^[ \t]*config_path[ \t]*=/ { next }
          { print }
          registry && !done { print line; done = 1 }
          END { if (!done) print "\n" header "\n" line }' "$1")
        show "$edited" >"$1" || fail "cannot write $1"
      }
      comparable() { show "$1" | grep -v '^ *imports = '; }
      set_config_path() {
        for file in $(show "$before" | sed -n 's/^ *imports = //p' | tr -d "[],\"'"); do
          if [ "$file" != "$config" ] && grep -Eqs '^[[:space:]]*\[+ *plugins\..?(io\.containerd\.(grpc\.v1\.)?)?cri' "$file"; then
            edit "$file"
          fi
        done
        edit "$config"
        after=$(settings)
        if [ "$(comparable "$after")" != "$(comparable "$before" | sed "s#^config_path=.*#config_path=$hosts#")" ]; then
          fail "cannot set config_path in $config without changing other settings; set it to $hosts in the image or the class"
        fi
      }
      before=$(settings)
      current=$(show "$before" | sed -n 's/^config_path=//p')
      first=${current%%:*}
      if show "$before" | grep -Eq '^\[[^ ]*\.registry\.(mirrors\.|configs\..*\.tls\])'; then
        fail "$config has registry.mirrors or registry.configs.*.tls, which containerd refuses beside hosts.toml; move them to the registries variable"
      elif [ -z "$current" ]; then
        set_config_path
      elif [ "$first" != "$current" ] && show "$before" | grep -q 'cri\.v1\.images'; then
        for folder in $(show "$current" | tr : ' '); do
          for host in "$folder"/*; do
            [ ! -e "$host" ] || [ -e "$hosts/${host##*/}" ] || cp -R "$host" "$hosts"
          done
        done
        set_config_path
      elif [ "${first%/}" != "$hosts" ]; then
        for host; do
          mkdir -p "$first/$host"
          cp "$hosts/$host"/* "$first/$host"
        done
      fi
    path: /etc/capivara/registries.sh
    permissions: "0700"
  - contentFrom:
      secret:
        key: ca.crt
        name: corp-ca
    path: /etc/capivara/trusted-cas/corp.crt
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      suffix=crt update=update-ca-certificates
      if grep -Eqs '^ID="?flatcar' "$root/etc/os-release"; then
        store=/etc/ssl/certs suffix=pem
      elif [ -d "$root/etc/pki/ca-trust/source" ]; then
        store=/etc/pki/ca-trust/source/anchors update=update-ca-trust
      elif [ -d "$root/etc/pki/trust" ]; then
        store=/etc/pki/trust/anchors
      elif [ -f "$root/etc/ca-certificates.conf" ]; then
        store=/usr/local/share/ca-certificates
      else
        echo "capivara: this image has no trust store of the Debian, Red Hat, SUSE or Flatcar kind" >&2
        exit 1
      fi
      umask 022
      mkdir -p "$root$store"
      for bundle in "$root"/etc/capivara/trusted-cas/*.crt; do
        awk -v to="$root$store/capivara-$(basename "$bundle" .crt)" -v suffix="$suffix" '
          { sub(/\r$/, "") }
          /^-----BEGIN CERTIFICATE-----/ { out = to "-" (++begun) "." suffix }
          out { print > out }
          out && /^-----END CERTIFICATE-----/ { close(out); out = ""; ended++ }
          END { exit !ended || ended != begun }' "$bundle" || {
          echo "capivara: $bundle does not hold whole PEM certificates" >&2
          exit 1
        }
      done
      "$update"
    path: /etc/capivara/trust.sh
    permissions: "0700"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      fail() {
        echo "capivara: $*" >&2
        exit 1
      }
      for user; do
        if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
          fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
        fi
        command -v visudo >/dev/null || continue
        for file in "$root"/etc/sudoers.d/*; do
          if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
            fail "sudo cannot read a rule in $file"
          fi
        done
      done
      if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
        fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
      fi
    path: /etc/capivara/users.sh
    permissions: "0700"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold
      - name: v
        value: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold
      - name: v
        value: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
    patches:
      directory: /etc/capivara/kubeadm-patches
  ntp:
    enabled: true
    servers:
    - time.example.com
    - 10.0.0.123
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
    1; }'
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1;
    }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
    at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io || { echo ''capivara: registries.sh
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
  users:
  - groups: adm
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: 'ALL=(ALL) NOPASSWD: ALL'
rollout:
  before:
    certificatesExpiryDays: 30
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
- content: |
    br_netfilter
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: |
    Managed by Cluster API.
  path: /etc/motd
  permissions: "0644"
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
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    make_folder() {
      [ ! -d "$1" ] || return 0
      make_folder "$(dirname "$1")"
      mkdir -m 755 "$1"
      chown --reference="$(dirname "$1")" "$1"
    }
    make_folder "$(dirname "$root/$3")"
    install -T -m 600 "$root/etc/capivara/staged/$3" "$root/$3"
    chown "$2" "$root/$3" || {
      echo "capivara: /$3 cannot belong to $2; name an account of the image or of users" >&2
      exit 1
    }
    chmod "$1" "$root/$3"
  path: /etc/capivara/install-file.sh
  permissions: "0700"
- contentFrom:
    secret:
      key: .dockerconfigjson
      name: regcred
  path: /etc/capivara/staged/var/lib/kubelet/config.json
  permissions: "0600"
- contentFrom:
    secret:
      key: ca.crt
      name: lab-ca
  path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
  permissions: "0644"
- content: |
    [host]
    [host.'https://mirror.example.com:8443/v2/docker-hub']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-0-ca.crt'
    override_path = true
  path: /etc/containerd/certs.d/docker.io/hosts.toml
  permissions: "0644"
- content: |
    #!/bin/sh
    containerd() {
      program=$(systemctl show --property=ExecStart containerd.service | sed -n 's#.*{ path=\(/[^ ]*/containerd\) ;.*#\1#p')
      if [ -n "$program" ]; then
        "${CAPIVARA_ROOT:-}$program" "$@"
      else
        command containerd "$@"
      fi
    }
    set -eu
    root=${CAPIVARA_ROOT:-}
    hosts=$root/etc/containerd/certs.d
    config=$root/etc/containerd/config.toml
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    show() { printf '%s\n' "$1"; }
    systemctl daemon-reload
    command=$(systemctl show --property=ExecStart containerd.service | sed -n 's/.* argv\[]=\([^;]*\) ;.*/\1/p')
    named=$(show "$command" | sed -En 's/.* (--config|-c)[= ]([^ ]+).*/\2/p')
    case $named in
    *CONTAINERD_CONFIG*) named=$(systemctl show --property=Environment containerd.service | sed -En 's/.*[= ]CONTAINERD_CONFIG=([^ ]+).*/\1/p') ;;
    esac
    case $named in
    /usr/*)
      config=$root/etc/containerd/capivara.toml
      cp "$root$named" "$config"
      mkdir -p "$root/etc/systemd/system/containerd.service.d"
      printf '[Service]\nExecStart=\nExecStart=%s\n' "$(show "$command" | sed -E 's#( --config| -c)[= ][^ ]+#\1 /etc/containerd/capivara.toml#')" \
        >"$root/etc/systemd/system/containerd.service.d/zz-capivara-config.conf"
      ;;
    /*) config=$root$named ;;
    esac
    if ! grep -Eqs '^[[:space:]]*(version *=|\[ *plugins|[a-z]+_plugins *= *\[ *([^] ]|$))' "$config"; then
      touch "$config"
      edited=$(echo 'version = 2' && cat "$config")
      show "$edited" >"$config"
    fi
    tables='
      /^[ \t]*\[.*\][ \t\r]*(#.*)?$/ { table = $0; sub(/#.*/, "", table); gsub(/[ \t\r"\047]/, "", table) }
      table ~ /^\[plugins\.(io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)|cri)\.registry\]$/ { registry = 1 }
      table !~ /\.registry\]$/ { registry = 0 }'
    settings() {
      dump=$(containerd --config "$config" config dump) || fail "containerd cannot read $config"
      show "$dump" | awk "$tables"'
        registry && $1 == "config_path" { gsub(/["\047]/, "", $3); print "config_path=" $3; next }
        NF { print table, $0 }'
    }
    edit() {
      case $(sed -En 's/^[[:space:]]*version *= *([0-9]+).*/\1/p' "$1" "$config" | head -n 1) in
      '' | 1) plugin=cri ;;
      2) plugin=io.containerd.grpc.v1.cri ;;
      *) plugin=io.containerd.cri.v1.images ;;
      esac
      edited=$(awk -v line="config_path = \"$hosts\"" -v header="[plugins.\"$plugin\".registry]" "$tables"'
        registry && /^[ \t]*config_path[ \t]*=/ { next }
        { print }
        registry && !done { print line; done = 1 }
        END { if (!done) print "\n" header "\n" line }' "$1")
      show "$edited" >"$1" || fail "cannot write $1"
    }
    comparable() { show "$1" | grep -v '^ *imports = '; }
    set_config_path() {
      for file in $(show "$before" | sed -n 's/^ *imports = //p' | tr -d "[],\"'"); do
        if [ "$file" != "$config" ] && grep -Eqs '^[[:space:]]*\[+ *plugins\..?(io\.containerd\.(grpc\.v1\.)?)?cri' "$file"; then
          edit "$file"
        fi
      done
      edit "$config"
      after=$(settings)
      if [ "$(comparable "$after")" != "$(comparable "$before" | sed "s#^config_path=.*#config_path=$hosts#")" ]; then
        fail "cannot set config_path in $config without changing other settings; set it to $hosts in the image or the class"
      fi
    }
    before=$(settings)
    current=$(show "$before" | sed -n 's/^config_path=//p')
    first=${current%%:*}
    if show "$before" | grep -Eq '^\[[^ ]*\.registry\.(mirrors\.|configs\..*\.tls\])'; then
      fail "$config has registry.mirrors or registry.configs.*.tls, which containerd refuses beside hosts.toml; move them to the registries variable"
    elif [ -z "$current" ]; then
      set_config_path
    elif [ "$first" != "$current" ] && show "$before" | grep -q 'cri\.v1\.images'; then
      for folder in $(show "$current" | tr : ' '); do
        for host in "$folder"/*; do
          [ ! -e "$host" ] || [ -e "$hosts/${host##*/}" ] || cp -R "$host" "$hosts"
        done
      done
      set_config_path
    elif [ "${first%/}" != "$hosts" ]; then
      for host; do
        mkdir -p "$first/$host"
        cp "$hosts/$host"/* "$first/$host"
      done
    fi
  path: /etc/capivara/registries.sh
  permissions: "0700"
- contentFrom:
    secret:
      key: ca.crt
      name: corp-ca
  path: /etc/capivara/trusted-cas/corp.crt
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    suffix=crt update=update-ca-certificates
    if grep -Eqs '^ID="?flatcar' "$root/etc/os-release"; then
      store=/etc/ssl/certs suffix=pem
    elif [ -d "$root/etc/pki/ca-trust/source" ]; then
      store=/etc/pki/ca-trust/source/anchors update=update-ca-trust
    elif [ -d "$root/etc/pki/trust" ]; then
      store=/etc/pki/trust/anchors
    elif [ -f "$root/etc/ca-certificates.conf" ]; then
      store=/usr/local/share/ca-certificates
    else
      echo "capivara: this image has no trust store of the Debian, Red Hat, SUSE or Flatcar kind" >&2
      exit 1
    fi
    umask 022
    mkdir -p "$root$store"
    for bundle in "$root"/etc/capivara/trusted-cas/*.crt; do
      awk -v to="$root$store/capivara-$(basename "$bundle" .crt)" -v suffix="$suffix" '
        { sub(/\r$/, "") }
        /^-----BEGIN CERTIFICATE-----/ { out = to "-" (++begun) "." suffix }
        out { print > out }
        out && /^-----END CERTIFICATE-----/ { close(out); out = ""; ended++ }
        END { exit !ended || ended != begun }' "$bundle" || {
        echo "capivara: $bundle does not hold whole PEM certificates" >&2
        exit 1
      }
    done
    "$update"
  path: /etc/capivara/trust.sh
  permissions: "0700"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    for user; do
      if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
        fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
      fi
      command -v visudo >/dev/null || continue
      for file in "$root"/etc/sudoers.d/*; do
        if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
          fail "sudo cannot read a rule in $file"
        fi
      done
    done
    if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
      fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
    fi
  path: /etc/capivara/users.sh
  permissions: "0700"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: node-labels
      value: example.com/tier=gold
    - name: v
      value: "2"
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
  patches:
    directory: /etc/capivara/kubeadm-patches
ntp:
  enabled: true
  servers:
  - time.example.com
  - 10.0.0.123
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
  1; }'
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
  at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io || { echo ''capivara: registries.sh failed''
  >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
users:
- groups: adm
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: 'ALL=(ALL) NOPASSWD: ALL'
--- # v1beta1 cloud-init: infrastructure
identityRef:
  cloudName: openstack
  name: openstack
  region: RegionOne
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      certSANs:
      - api.example.com
      - 203.0.113.10
      extraArgs:
        admission-control-config-file: /etc/kubernetes/capivara/admission.yaml
        audit-log-maxage: "30"
        audit-log-maxbackup: "10"
        audit-log-maxsize: "100"
        audit-log-path: /var/log/kubernetes/audit/audit.log
        audit-policy-file: /etc/kubernetes/capivara/audit-policy.yaml
        authentication-config: /etc/kubernetes/capivara/authentication.yaml
        encryption-provider-config: /etc/kubernetes/capivara/encryption.yaml
        event-ttl: 2h
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
      - hostPath: /etc/kubernetes/capivara/encryption.yaml
        mountPath: /etc/kubernetes/capivara/encryption.yaml
        name: capivara-encryption-provider-config
        pathType: File
        readOnly: true
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
      - hostPath: /etc/kubernetes/capivara/admission.yaml
        mountPath: /etc/kubernetes/capivara/admission.yaml
        name: capivara-admission-control-config-file
        pathType: File
        readOnly: true
    controllerManager:
      extraArgs:
        bind-address: 0.0.0.0
    dns:
      imageTag: v1.12.1
    etcd:
      local:
        extraArgs:
          listen-metrics-urls: http://127.0.0.1:2381
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
    scheduler:
      extraArgs:
        bind-address: 0.0.0.0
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
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      omitManagedFields: true
      rules:
      - level: None
        nonResourceURLs: ["/healthz*", "/livez*", "/readyz*", /version]
      - level: Metadata
        resources:
        - {group: "", resources: [secrets, configmaps, serviceaccounts/token]}
        - {group: authentication.k8s.io, resources: [tokenreviews]}
        - {group: certificates.k8s.io}
      - level: Metadata
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  - contentFrom:
      secret:
        key: config.yaml
        name: encryption
    path: /etc/kubernetes/capivara/encryption.yaml
    permissions: "0600"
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
  - content: |
      br_netfilter
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  - content: |
      Managed by Cluster API.
    path: /etc/motd
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          url: https://id.example.com
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
    permissions: "0600"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            enforce: baseline
            warn: restricted
          exemptions:
            namespaces:
            - kube-system
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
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
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      make_folder() {
        [ ! -d "$1" ] || return 0
        make_folder "$(dirname "$1")"
        mkdir -m 755 "$1"
        chown --reference="$(dirname "$1")" "$1"
      }
      make_folder "$(dirname "$root/$3")"
      install -T -m 600 "$root/etc/capivara/staged/$3" "$root/$3"
      chown "$2" "$root/$3" || {
        echo "capivara: /$3 cannot belong to $2; name an account of the image or of users" >&2
        exit 1
      }
      chmod "$1" "$root/$3"
    path: /etc/capivara/install-file.sh
    permissions: "0700"
  - contentFrom:
      secret:
        key: .dockerconfigjson
        name: regcred
    path: /etc/capivara/staged/var/lib/kubelet/config.json
    permissions: "0600"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
    permissions: "0644"
  - content: |
      [host]
      [host.'https://mirror.example.com:8443/v2/docker-hub']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-0-ca.crt'
      override_path = true
    path: /etc/containerd/certs.d/docker.io/hosts.toml
    permissions: "0644"
  - content: |
      #!/bin/sh
      containerd() {
        program=$(systemctl show --property=ExecStart containerd.service | sed -n 's#.*{ path=\(/[^ ]*/containerd\) ;.*#\1#p')
        if [ -n "$program" ]; then
          "${CAPIVARA_ROOT:-}$program" "$@"
        else
          command containerd "$@"
        fi
      }
      set -eu
      root=${CAPIVARA_ROOT:-}
      hosts=$root/etc/containerd/certs.d
      config=$root/etc/containerd/config.toml
      fail() {
        echo "capivara: $*" >&2
        exit 1
      }
      show() { printf '%s\n' "$1"; }
      systemctl daemon-reload
      command=$(systemctl show --property=ExecStart containerd.service | sed -n 's/.* argv\[]=\([^;]*\) ;.*/\1/p')
      named=$(show "$command" | sed -En 's/.* (--config|-c)[= ]([^ ]+).*/\2/p')
      case $named in
      *CONTAINERD_CONFIG*) named=$(systemctl show --property=Environment containerd.service | sed -En 's/.*[= ]CONTAINERD_CONFIG=([^ ]+).*/\1/p') ;;
      esac
      case $named in
      /usr/*)
        config=$root/etc/containerd/capivara.toml
        cp "$root$named" "$config"
        mkdir -p "$root/etc/systemd/system/containerd.service.d"
        printf '[Service]\nExecStart=\nExecStart=%s\n' "$(show "$command" | sed -E 's#( --config| -c)[= ][^ ]+#\1 /etc/containerd/capivara.toml#')" \
          >"$root/etc/systemd/system/containerd.service.d/zz-capivara-config.conf"
        ;;
      /*) config=$root$named ;;
      esac
      if ! grep -Eqs '^[[:space:]]*(version *=|\[ *plugins|[a-z]+_plugins *= *\[ *([^] ]|$))' "$config"; then
        touch "$config"
        edited=$(echo 'version = 2' && cat "$config")
        show "$edited" >"$config"
      fi
      tables='
        /^[ \t]*\[.*\][ \t\r]*(#.*)?$/ { table = $0; sub(/#.*/, "", table); gsub(/[ \t\r"\047]/, "", table) }
        table ~ /^\[plugins\.(io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)|cri)\.registry\]$/ { registry = 1 }
        table !~ /\.registry\]$/ { registry = 0 }'
      settings() {
        dump=$(containerd --config "$config" config dump) || fail "containerd cannot read $config"
        show "$dump" | awk "$tables"'
          registry && $1 == "config_path" { gsub(/["\047]/, "", $3); print "config_path=" $3; next }
          NF { print table, $0 }'
      }
      edit() {
        case $(sed -En 's/^[[:space:]]*version *= *([0-9]+).*/\1/p' "$1" "$config" | head -n 1) in
        '' | 1) plugin=cri ;;
        2) plugin=io.containerd.grpc.v1.cri ;;
        *) plugin=io.containerd.cri.v1.images ;;
        esac
        edited=$(awk -v line="config_path = \"$hosts\"" -v header="[plugins.\"$plugin\".registry]" "$tables"'
          registry && /^[ \t]*config_path[ \t]*=/ { next }
          { print }
          registry && !done { print line; done = 1 }
          END { if (!done) print "\n" header "\n" line }' "$1")
        show "$edited" >"$1" || fail "cannot write $1"
      }
      comparable() { show "$1" | grep -v '^ *imports = '; }
      set_config_path() {
        for file in $(show "$before" | sed -n 's/^ *imports = //p' | tr -d "[],\"'"); do
          if [ "$file" != "$config" ] && grep -Eqs '^[[:space:]]*\[+ *plugins\..?(io\.containerd\.(grpc\.v1\.)?)?cri' "$file"; then
            edit "$file"
          fi
        done
        edit "$config"
        after=$(settings)
        if [ "$(comparable "$after")" != "$(comparable "$before" | sed "s#^config_path=.*#config_path=$hosts#")" ]; then
          fail "cannot set config_path in $config without changing other settings; set it to $hosts in the image or the class"
        fi
      }
      before=$(settings)
      current=$(show "$before" | sed -n 's/^config_path=//p')
      first=${current%%:*}
      if show "$before" | grep -Eq '^\[[^ ]*\.registry\.(mirrors\.|configs\..*\.tls\])'; then
        fail "$config has registry.mirrors or registry.configs.*.tls, which containerd refuses beside hosts.toml; move them to the registries variable"
      elif [ -z "$current" ]; then
        set_config_path
      elif [ "$first" != "$current" ] && show "$before" | grep -q 'cri\.v1\.images'; then
        for folder in $(show "$current" | tr : ' '); do
          for host in "$folder"/*; do
            [ ! -e "$host" ] || [ -e "$hosts/${host##*/}" ] || cp -R "$host" "$hosts"
          done
        done
        set_config_path
      elif [ "${first%/}" != "$hosts" ]; then
        for host; do
          mkdir -p "$first/$host"
          cp "$hosts/$host"/* "$first/$host"
        done
      fi
    path: /etc/capivara/registries.sh
    permissions: "0700"
  - contentFrom:
      secret:
        key: ca.crt
        name: corp-ca
    path: /etc/capivara/trusted-cas/corp.crt
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      suffix=crt update=update-ca-certificates
      if grep -Eqs '^ID="?flatcar' "$root/etc/os-release"; then
        store=/etc/ssl/certs suffix=pem
      elif [ -d "$root/etc/pki/ca-trust/source" ]; then
        store=/etc/pki/ca-trust/source/anchors update=update-ca-trust
      elif [ -d "$root/etc/pki/trust" ]; then
        store=/etc/pki/trust/anchors
      elif [ -f "$root/etc/ca-certificates.conf" ]; then
        store=/usr/local/share/ca-certificates
      else
        echo "capivara: this image has no trust store of the Debian, Red Hat, SUSE or Flatcar kind" >&2
        exit 1
      fi
      umask 022
      mkdir -p "$root$store"
      for bundle in "$root"/etc/capivara/trusted-cas/*.crt; do
        awk -v to="$root$store/capivara-$(basename "$bundle" .crt)" -v suffix="$suffix" '
          { sub(/\r$/, "") }
          /^-----BEGIN CERTIFICATE-----/ { out = to "-" (++begun) "." suffix }
          out { print > out }
          out && /^-----END CERTIFICATE-----/ { close(out); out = ""; ended++ }
          END { exit !ended || ended != begun }' "$bundle" || {
          echo "capivara: $bundle does not hold whole PEM certificates" >&2
          exit 1
        }
      done
      "$update"
    path: /etc/capivara/trust.sh
    permissions: "0700"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      fail() {
        echo "capivara: $*" >&2
        exit 1
      }
      for user; do
        if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
          fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
        fi
        command -v visudo >/dev/null || continue
        for file in "$root"/etc/sudoers.d/*; do
          if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
            fail "sudo cannot read a rule in $file"
          fi
        done
      done
      if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
        fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
      fi
    path: /etc/capivara/users.sh
    permissions: "0700"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold
        v: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold
        v: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
    patches:
      directory: /etc/capivara/kubeadm-patches
  ntp:
    enabled: true
    servers:
    - time.example.com
    - 10.0.0.123
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
    1; }'
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1;
    }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
    at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io || { echo ''capivara: registries.sh
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
  users:
  - groups: adm
    lockPassword: false
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: '"ALL=(ALL) NOPASSWD: ALL"'
rolloutBefore:
  certificatesExpiryDays: 30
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
- content: |
    br_netfilter
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: |
    Managed by Cluster API.
  path: /etc/motd
  permissions: "0644"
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
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    make_folder() {
      [ ! -d "$1" ] || return 0
      make_folder "$(dirname "$1")"
      mkdir -m 755 "$1"
      chown --reference="$(dirname "$1")" "$1"
    }
    make_folder "$(dirname "$root/$3")"
    install -T -m 600 "$root/etc/capivara/staged/$3" "$root/$3"
    chown "$2" "$root/$3" || {
      echo "capivara: /$3 cannot belong to $2; name an account of the image or of users" >&2
      exit 1
    }
    chmod "$1" "$root/$3"
  path: /etc/capivara/install-file.sh
  permissions: "0700"
- contentFrom:
    secret:
      key: .dockerconfigjson
      name: regcred
  path: /etc/capivara/staged/var/lib/kubelet/config.json
  permissions: "0600"
- contentFrom:
    secret:
      key: ca.crt
      name: lab-ca
  path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
  permissions: "0644"
- content: |
    [host]
    [host.'https://mirror.example.com:8443/v2/docker-hub']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-0-ca.crt'
    override_path = true
  path: /etc/containerd/certs.d/docker.io/hosts.toml
  permissions: "0644"
- content: |
    #!/bin/sh
    containerd() {
      program=$(systemctl show --property=ExecStart containerd.service | sed -n 's#.*{ path=\(/[^ ]*/containerd\) ;.*#\1#p')
      if [ -n "$program" ]; then
        "${CAPIVARA_ROOT:-}$program" "$@"
      else
        command containerd "$@"
      fi
    }
    set -eu
    root=${CAPIVARA_ROOT:-}
    hosts=$root/etc/containerd/certs.d
    config=$root/etc/containerd/config.toml
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    show() { printf '%s\n' "$1"; }
    systemctl daemon-reload
    command=$(systemctl show --property=ExecStart containerd.service | sed -n 's/.* argv\[]=\([^;]*\) ;.*/\1/p')
    named=$(show "$command" | sed -En 's/.* (--config|-c)[= ]([^ ]+).*/\2/p')
    case $named in
    *CONTAINERD_CONFIG*) named=$(systemctl show --property=Environment containerd.service | sed -En 's/.*[= ]CONTAINERD_CONFIG=([^ ]+).*/\1/p') ;;
    esac
    case $named in
    /usr/*)
      config=$root/etc/containerd/capivara.toml
      cp "$root$named" "$config"
      mkdir -p "$root/etc/systemd/system/containerd.service.d"
      printf '[Service]\nExecStart=\nExecStart=%s\n' "$(show "$command" | sed -E 's#( --config| -c)[= ][^ ]+#\1 /etc/containerd/capivara.toml#')" \
        >"$root/etc/systemd/system/containerd.service.d/zz-capivara-config.conf"
      ;;
    /*) config=$root$named ;;
    esac
    if ! grep -Eqs '^[[:space:]]*(version *=|\[ *plugins|[a-z]+_plugins *= *\[ *([^] ]|$))' "$config"; then
      touch "$config"
      edited=$(echo 'version = 2' && cat "$config")
      show "$edited" >"$config"
    fi
    tables='
      /^[ \t]*\[.*\][ \t\r]*(#.*)?$/ { table = $0; sub(/#.*/, "", table); gsub(/[ \t\r"\047]/, "", table) }
      table ~ /^\[plugins\.(io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)|cri)\.registry\]$/ { registry = 1 }
      table !~ /\.registry\]$/ { registry = 0 }'
    settings() {
      dump=$(containerd --config "$config" config dump) || fail "containerd cannot read $config"
      show "$dump" | awk "$tables"'
        registry && $1 == "config_path" { gsub(/["\047]/, "", $3); print "config_path=" $3; next }
        NF { print table, $0 }'
    }
    edit() {
      case $(sed -En 's/^[[:space:]]*version *= *([0-9]+).*/\1/p' "$1" "$config" | head -n 1) in
      '' | 1) plugin=cri ;;
      2) plugin=io.containerd.grpc.v1.cri ;;
      *) plugin=io.containerd.cri.v1.images ;;
      esac
      edited=$(awk -v line="config_path = \"$hosts\"" -v header="[plugins.\"$plugin\".registry]" "$tables"'
        registry && /^[ \t]*config_path[ \t]*=/ { next }
        { print }
        registry && !done { print line; done = 1 }
        END { if (!done) print "\n" header "\n" line }' "$1")
      show "$edited" >"$1" || fail "cannot write $1"
    }
    comparable() { show "$1" | grep -v '^ *imports = '; }
    set_config_path() {
      for file in $(show "$before" | sed -n 's/^ *imports = //p' | tr -d "[],\"'"); do
        if [ "$file" != "$config" ] && grep -Eqs '^[[:space:]]*\[+ *plugins\..?(io\.containerd\.(grpc\.v1\.)?)?cri' "$file"; then
          edit "$file"
        fi
      done
      edit "$config"
      after=$(settings)
      if [ "$(comparable "$after")" != "$(comparable "$before" | sed "s#^config_path=.*#config_path=$hosts#")" ]; then
        fail "cannot set config_path in $config without changing other settings; set it to $hosts in the image or the class"
      fi
    }
    before=$(settings)
    current=$(show "$before" | sed -n 's/^config_path=//p')
    first=${current%%:*}
    if show "$before" | grep -Eq '^\[[^ ]*\.registry\.(mirrors\.|configs\..*\.tls\])'; then
      fail "$config has registry.mirrors or registry.configs.*.tls, which containerd refuses beside hosts.toml; move them to the registries variable"
    elif [ -z "$current" ]; then
      set_config_path
    elif [ "$first" != "$current" ] && show "$before" | grep -q 'cri\.v1\.images'; then
      for folder in $(show "$current" | tr : ' '); do
        for host in "$folder"/*; do
          [ ! -e "$host" ] || [ -e "$hosts/${host##*/}" ] || cp -R "$host" "$hosts"
        done
      done
      set_config_path
    elif [ "${first%/}" != "$hosts" ]; then
      for host; do
        mkdir -p "$first/$host"
        cp "$hosts/$host"/* "$first/$host"
      done
    fi
  path: /etc/capivara/registries.sh
  permissions: "0700"
- contentFrom:
    secret:
      key: ca.crt
      name: corp-ca
  path: /etc/capivara/trusted-cas/corp.crt
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    suffix=crt update=update-ca-certificates
    if grep -Eqs '^ID="?flatcar' "$root/etc/os-release"; then
      store=/etc/ssl/certs suffix=pem
    elif [ -d "$root/etc/pki/ca-trust/source" ]; then
      store=/etc/pki/ca-trust/source/anchors update=update-ca-trust
    elif [ -d "$root/etc/pki/trust" ]; then
      store=/etc/pki/trust/anchors
    elif [ -f "$root/etc/ca-certificates.conf" ]; then
      store=/usr/local/share/ca-certificates
    else
      echo "capivara: this image has no trust store of the Debian, Red Hat, SUSE or Flatcar kind" >&2
      exit 1
    fi
    umask 022
    mkdir -p "$root$store"
    for bundle in "$root"/etc/capivara/trusted-cas/*.crt; do
      awk -v to="$root$store/capivara-$(basename "$bundle" .crt)" -v suffix="$suffix" '
        { sub(/\r$/, "") }
        /^-----BEGIN CERTIFICATE-----/ { out = to "-" (++begun) "." suffix }
        out { print > out }
        out && /^-----END CERTIFICATE-----/ { close(out); out = ""; ended++ }
        END { exit !ended || ended != begun }' "$bundle" || {
        echo "capivara: $bundle does not hold whole PEM certificates" >&2
        exit 1
      }
    done
    "$update"
  path: /etc/capivara/trust.sh
  permissions: "0700"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    for user; do
      if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
        fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
      fi
      command -v visudo >/dev/null || continue
      for file in "$root"/etc/sudoers.d/*; do
        if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
          fail "sudo cannot read a rule in $file"
        fi
      done
    done
    if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
      fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
    fi
  path: /etc/capivara/users.sh
  permissions: "0700"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      node-labels: example.com/tier=gold
      v: "2"
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
  patches:
    directory: /etc/capivara/kubeadm-patches
ntp:
  enabled: true
  servers:
  - time.example.com
  - 10.0.0.123
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
  1; }'
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
  at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io || { echo ''capivara: registries.sh failed''
  >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
users:
- groups: adm
  lockPassword: false
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: '"ALL=(ALL) NOPASSWD: ALL"'
--- # v1beta1 ignition: infrastructure
identityRef:
  cloudName: openstack
  name: openstack
  region: RegionOne
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      certSANs:
      - api.example.com
      - 203.0.113.10
      extraArgs:
        admission-control-config-file: /etc/kubernetes/capivara/admission.yaml
        audit-log-maxage: "30"
        audit-log-maxbackup: "10"
        audit-log-maxsize: "100"
        audit-log-path: /var/log/kubernetes/audit/audit.log
        audit-policy-file: /etc/kubernetes/capivara/audit-policy.yaml
        authentication-config: /etc/kubernetes/capivara/authentication.yaml
        encryption-provider-config: /etc/kubernetes/capivara/encryption.yaml
        event-ttl: 2h
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
      - hostPath: /etc/kubernetes/capivara/encryption.yaml
        mountPath: /etc/kubernetes/capivara/encryption.yaml
        name: capivara-encryption-provider-config
        pathType: File
        readOnly: true
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
      - hostPath: /etc/kubernetes/capivara/admission.yaml
        mountPath: /etc/kubernetes/capivara/admission.yaml
        name: capivara-admission-control-config-file
        pathType: File
        readOnly: true
    controllerManager:
      extraArgs:
        bind-address: 0.0.0.0
    dns:
      imageTag: v1.12.1
    etcd:
      local:
        extraArgs:
          listen-metrics-urls: http://127.0.0.1:2381
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
    scheduler:
      extraArgs:
        bind-address: 0.0.0.0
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
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      omitManagedFields: true
      rules:
      - level: None
        nonResourceURLs: ["/healthz*", "/livez*", "/readyz*", /version]
      - level: Metadata
        resources:
        - {group: "", resources: [secrets, configmaps, serviceaccounts/token]}
        - {group: authentication.k8s.io, resources: [tokenreviews]}
        - {group: certificates.k8s.io}
      - level: Metadata
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  - contentFrom:
      secret:
        key: config.yaml
        name: encryption
    path: /etc/kubernetes/capivara/encryption.yaml
    permissions: "0600"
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
  - content: |
      br_netfilter
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  - content: |
      Managed by Cluster API.
    path: /etc/motd
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          url: https://id.example.com
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
    permissions: "0600"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            enforce: baseline
            warn: restricted
          exemptions:
            namespaces:
            - kube-system
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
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
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      make_folder() {
        [ ! -d "$1" ] || return 0
        make_folder "$(dirname "$1")"
        mkdir -m 755 "$1"
        chown --reference="$(dirname "$1")" "$1"
      }
      make_folder "$(dirname "$root/$3")"
      install -T -m 600 "$root/etc/capivara/staged/$3" "$root/$3"
      chown "$2" "$root/$3" || {
        echo "capivara: /$3 cannot belong to $2; name an account of the image or of users" >&2
        exit 1
      }
      chmod "$1" "$root/$3"
    path: /etc/capivara/install-file.sh
    permissions: "0700"
  - contentFrom:
      secret:
        key: .dockerconfigjson
        name: regcred
    path: /etc/capivara/staged/var/lib/kubelet/config.json
    permissions: "0600"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
    permissions: "0644"
  - content: |
      [host]
      [host.'https://mirror.example.com:8443/v2/docker-hub']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-0-ca.crt'
      override_path = true
    path: /etc/containerd/certs.d/docker.io/hosts.toml
    permissions: "0644"
  - content: |
      #!/bin/sh
      containerd() {
        program=$(systemctl show --property=ExecStart containerd.service | sed -n 's#.*{ path=\(/[^ ]*/containerd\) ;.*#\1#p')
        if [ -n "$program" ]; then
          "${CAPIVARA_ROOT:-}$program" "$@"
        else
          command containerd "$@"
        fi
      }
      set -eu
      root=${CAPIVARA_ROOT:-}
      hosts=$root/etc/containerd/certs.d
      config=$root/etc/containerd/config.toml
      fail() {
        echo "capivara: $*" >&2
        exit 1
      }
      show() { printf '%s\n' "$1"; }
      systemctl daemon-reload
      command=$(systemctl show --property=ExecStart containerd.service | sed -n 's/.* argv\[]=\([^;]*\) ;.*/\1/p')
      named=$(show "$command" | sed -En 's/.* (--config|-c)[= ]([^ ]+).*/\2/p')
      case $named in
      *CONTAINERD_CONFIG*) named=$(systemctl show --property=Environment containerd.service | sed -En 's/.*[= ]CONTAINERD_CONFIG=([^ ]+).*/\1/p') ;;
      esac
      case $named in
      /usr/*)
        config=$root/etc/containerd/capivara.toml
        cp "$root$named" "$config"
        mkdir -p "$root/etc/systemd/system/containerd.service.d"
        printf '[Service]\nExecStart=\nExecStart=%s\n' "$(show "$command" | sed -E 's#( --config| -c)[= ][^ ]+#\1 /etc/containerd/capivara.toml#')" \
          >"$root/etc/systemd/system/containerd.service.d/zz-capivara-config.conf"
        ;;
      /*) config=$root$named ;;
      esac
      if ! grep -Eqs '^[[:space:]]*(version *=|\[ *plugins|[a-z]+_plugins *= *\[ *([^] ]|$))' "$config"; then
        touch "$config"
        edited=$(echo 'version = 2' && cat "$config")
        show "$edited" >"$config"
      fi
      tables='
        /^[ \t]*\[.*\][ \t\r]*(#.*)?$/ { table = $0; sub(/#.*/, "", table); gsub(/[ \t\r"\047]/, "", table) }
        table ~ /^\[plugins\.(io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)|cri)\.registry\]$/ { registry = 1 }
        table !~ /\.registry\]$/ { registry = 0 }'
      settings() {
        dump=$(containerd --config "$config" config dump) || fail "containerd cannot read $config"
        show "$dump" | awk "$tables"'
          registry && $1 == "config_path" { gsub(/["\047]/, "", $3); print "config_path=" $3; next }
          NF { print table, $0 }'
      }
      edit() {
        case $(sed -En 's/^[[:space:]]*version *= *([0-9]+).*/\1/p' "$1" "$config" | head -n 1) in
        '' | 1) plugin=cri ;;
        2) plugin=io.containerd.grpc.v1.cri ;;
        *) plugin=io.containerd.cri.v1.images ;;
        esac
        edited=$(awk -v line="config_path = \"$hosts\"" -v header="[plugins.\"$plugin\".registry]" "$tables"'
          registry && /^[ \t]*config_path[ \t]*=/ { next }
          { print }
          registry && !done { print line; done = 1 }
          END { if (!done) print "\n" header "\n" line }' "$1")
        show "$edited" >"$1" || fail "cannot write $1"
      }
      comparable() { show "$1" | grep -v '^ *imports = '; }
      set_config_path() {
        for file in $(show "$before" | sed -n 's/^ *imports = //p' | tr -d "[],\"'"); do
          if [ "$file" != "$config" ] && grep -Eqs '^[[:space:]]*\[+ *plugins\..?(io\.containerd\.(grpc\.v1\.)?)?cri' "$file"; then
            edit "$file"
          fi
        done
        edit "$config"
        after=$(settings)
        if [ "$(comparable "$after")" != "$(comparable "$before" | sed "s#^config_path=.*#config_path=$hosts#")" ]; then
          fail "cannot set config_path in $config without changing other settings; set it to $hosts in the image or the class"
        fi
      }
      before=$(settings)
      current=$(show "$before" | sed -n 's/^config_path=//p')
      first=${current%%:*}
      if show "$before" | grep -Eq '^\[[^ ]*\.registry\.(mirrors\.|configs\..*\.tls\])'; then
        fail "$config has registry.mirrors or registry.configs.*.tls, which containerd refuses beside hosts.toml; move them to the registries variable"
      elif [ -z "$current" ]; then
        set_config_path
      elif [ "$first" != "$current" ] && show "$before" | grep -q 'cri\.v1\.images'; then
        for folder in $(show "$current" | tr : ' '); do
          for host in "$folder"/*; do
            [ ! -e "$host" ] || [ -e "$hosts/${host##*/}" ] || cp -R "$host" "$hosts"
          done
        done
        set_config_path
      elif [ "${first%/}" != "$hosts" ]; then
        for host; do
          mkdir -p "$first/$host"
          cp "$hosts/$host"/* "$first/$host"
        done
      fi
    path: /etc/capivara/registries.sh
    permissions: "0700"
  - contentFrom:
      secret:
        key: ca.crt
        name: corp-ca
    path: /etc/capivara/trusted-cas/corp.crt
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      suffix=crt update=update-ca-certificates
      if grep -Eqs '^ID="?flatcar' "$root/etc/os-release"; then
        store=/etc/ssl/certs suffix=pem
      elif [ -d "$root/etc/pki/ca-trust/source" ]; then
        store=/etc/pki/ca-trust/source/anchors update=update-ca-trust
      elif [ -d "$root/etc/pki/trust" ]; then
        store=/etc/pki/trust/anchors
      elif [ -f "$root/etc/ca-certificates.conf" ]; then
        store=/usr/local/share/ca-certificates
      else
        echo "capivara: this image has no trust store of the Debian, Red Hat, SUSE or Flatcar kind" >&2
        exit 1
      fi
      umask 022
      mkdir -p "$root$store"
      for bundle in "$root"/etc/capivara/trusted-cas/*.crt; do
        awk -v to="$root$store/capivara-$(basename "$bundle" .crt)" -v suffix="$suffix" '
          { sub(/\r$/, "") }
          /^-----BEGIN CERTIFICATE-----/ { out = to "-" (++begun) "." suffix }
          out { print > out }
          out && /^-----END CERTIFICATE-----/ { close(out); out = ""; ended++ }
          END { exit !ended || ended != begun }' "$bundle" || {
          echo "capivara: $bundle does not hold whole PEM certificates" >&2
          exit 1
        }
      done
      "$update"
    path: /etc/capivara/trust.sh
    permissions: "0700"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      fail() {
        echo "capivara: $*" >&2
        exit 1
      }
      for user; do
        if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
          fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
        fi
        command -v visudo >/dev/null || continue
        for file in "$root"/etc/sudoers.d/*; do
          if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
            fail "sudo cannot read a rule in $file"
          fi
        done
      done
      if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
        fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
      fi
    path: /etc/capivara/users.sh
    permissions: "0700"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold
        v: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold
        v: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
    patches:
      directory: /etc/capivara/kubeadm-patches
  ntp:
    enabled: true
    servers:
    - time.example.com
    - 10.0.0.123
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
    1; }'
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1;
    }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
    at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io || { echo ''capivara: registries.sh
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
  users:
  - groups: adm
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: 'ALL=(ALL) NOPASSWD: ALL'
rolloutBefore:
  certificatesExpiryDays: 30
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
- content: |
    br_netfilter
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: |
    Managed by Cluster API.
  path: /etc/motd
  permissions: "0644"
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
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    make_folder() {
      [ ! -d "$1" ] || return 0
      make_folder "$(dirname "$1")"
      mkdir -m 755 "$1"
      chown --reference="$(dirname "$1")" "$1"
    }
    make_folder "$(dirname "$root/$3")"
    install -T -m 600 "$root/etc/capivara/staged/$3" "$root/$3"
    chown "$2" "$root/$3" || {
      echo "capivara: /$3 cannot belong to $2; name an account of the image or of users" >&2
      exit 1
    }
    chmod "$1" "$root/$3"
  path: /etc/capivara/install-file.sh
  permissions: "0700"
- contentFrom:
    secret:
      key: .dockerconfigjson
      name: regcred
  path: /etc/capivara/staged/var/lib/kubelet/config.json
  permissions: "0600"
- contentFrom:
    secret:
      key: ca.crt
      name: lab-ca
  path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
  permissions: "0644"
- content: |
    [host]
    [host.'https://mirror.example.com:8443/v2/docker-hub']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-0-ca.crt'
    override_path = true
  path: /etc/containerd/certs.d/docker.io/hosts.toml
  permissions: "0644"
- content: |
    #!/bin/sh
    containerd() {
      program=$(systemctl show --property=ExecStart containerd.service | sed -n 's#.*{ path=\(/[^ ]*/containerd\) ;.*#\1#p')
      if [ -n "$program" ]; then
        "${CAPIVARA_ROOT:-}$program" "$@"
      else
        command containerd "$@"
      fi
    }
    set -eu
    root=${CAPIVARA_ROOT:-}
    hosts=$root/etc/containerd/certs.d
    config=$root/etc/containerd/config.toml
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    show() { printf '%s\n' "$1"; }
    systemctl daemon-reload
    command=$(systemctl show --property=ExecStart containerd.service | sed -n 's/.* argv\[]=\([^;]*\) ;.*/\1/p')
    named=$(show "$command" | sed -En 's/.* (--config|-c)[= ]([^ ]+).*/\2/p')
    case $named in
    *CONTAINERD_CONFIG*) named=$(systemctl show --property=Environment containerd.service | sed -En 's/.*[= ]CONTAINERD_CONFIG=([^ ]+).*/\1/p') ;;
    esac
    case $named in
    /usr/*)
      config=$root/etc/containerd/capivara.toml
      cp "$root$named" "$config"
      mkdir -p "$root/etc/systemd/system/containerd.service.d"
      printf '[Service]\nExecStart=\nExecStart=%s\n' "$(show "$command" | sed -E 's#( --config| -c)[= ][^ ]+#\1 /etc/containerd/capivara.toml#')" \
        >"$root/etc/systemd/system/containerd.service.d/zz-capivara-config.conf"
      ;;
    /*) config=$root$named ;;
    esac
    if ! grep -Eqs '^[[:space:]]*(version *=|\[ *plugins|[a-z]+_plugins *= *\[ *([^] ]|$))' "$config"; then
      touch "$config"
      edited=$(echo 'version = 2' && cat "$config")
      show "$edited" >"$config"
    fi
    tables='
      /^[ \t]*\[.*\][ \t\r]*(#.*)?$/ { table = $0; sub(/#.*/, "", table); gsub(/[ \t\r"\047]/, "", table) }
      table ~ /^\[plugins\.(io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)|cri)\.registry\]$/ { registry = 1 }
      table !~ /\.registry\]$/ { registry = 0 }'
    settings() {
      dump=$(containerd --config "$config" config dump) || fail "containerd cannot read $config"
      show "$dump" | awk "$tables"'
        registry && $1 == "config_path" { gsub(/["\047]/, "", $3); print "config_path=" $3; next }
        NF { print table, $0 }'
    }
    edit() {
      case $(sed -En 's/^[[:space:]]*version *= *([0-9]+).*/\1/p' "$1" "$config" | head -n 1) in
      '' | 1) plugin=cri ;;
      2) plugin=io.containerd.grpc.v1.cri ;;
      *) plugin=io.containerd.cri.v1.images ;;
      esac
      edited=$(awk -v line="config_path = \"$hosts\"" -v header="[plugins.\"$plugin\".registry]" "$tables"'
        registry && /^[ \t]*config_path[ \t]*=/ { next }
        { print }
        registry && !done { print line; done = 1 }
        END { if (!done) print "\n" header "\n" line }' "$1")
      show "$edited" >"$1" || fail "cannot write $1"
    }
    comparable() { show "$1" | grep -v '^ *imports = '; }
    set_config_path() {
      for file in $(show "$before" | sed -n 's/^ *imports = //p' | tr -d "[],\"'"); do
        if [ "$file" != "$config" ] && grep -Eqs '^[[:space:]]*\[+ *plugins\..?(io\.containerd\.(grpc\.v1\.)?)?cri' "$file"; then
          edit "$file"
        fi
      done
      edit "$config"
      after=$(settings)
      if [ "$(comparable "$after")" != "$(comparable "$before" | sed "s#^config_path=.*#config_path=$hosts#")" ]; then
        fail "cannot set config_path in $config without changing other settings; set it to $hosts in the image or the class"
      fi
    }
    before=$(settings)
    current=$(show "$before" | sed -n 's/^config_path=//p')
    first=${current%%:*}
    if show "$before" | grep -Eq '^\[[^ ]*\.registry\.(mirrors\.|configs\..*\.tls\])'; then
      fail "$config has registry.mirrors or registry.configs.*.tls, which containerd refuses beside hosts.toml; move them to the registries variable"
    elif [ -z "$current" ]; then
      set_config_path
    elif [ "$first" != "$current" ] && show "$before" | grep -q 'cri\.v1\.images'; then
      for folder in $(show "$current" | tr : ' '); do
        for host in "$folder"/*; do
          [ ! -e "$host" ] || [ -e "$hosts/${host##*/}" ] || cp -R "$host" "$hosts"
        done
      done
      set_config_path
    elif [ "${first%/}" != "$hosts" ]; then
      for host; do
        mkdir -p "$first/$host"
        cp "$hosts/$host"/* "$first/$host"
      done
    fi
  path: /etc/capivara/registries.sh
  permissions: "0700"
- contentFrom:
    secret:
      key: ca.crt
      name: corp-ca
  path: /etc/capivara/trusted-cas/corp.crt
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    suffix=crt update=update-ca-certificates
    if grep -Eqs '^ID="?flatcar' "$root/etc/os-release"; then
      store=/etc/ssl/certs suffix=pem
    elif [ -d "$root/etc/pki/ca-trust/source" ]; then
      store=/etc/pki/ca-trust/source/anchors update=update-ca-trust
    elif [ -d "$root/etc/pki/trust" ]; then
      store=/etc/pki/trust/anchors
    elif [ -f "$root/etc/ca-certificates.conf" ]; then
      store=/usr/local/share/ca-certificates
    else
      echo "capivara: this image has no trust store of the Debian, Red Hat, SUSE or Flatcar kind" >&2
      exit 1
    fi
    umask 022
    mkdir -p "$root$store"
    for bundle in "$root"/etc/capivara/trusted-cas/*.crt; do
      awk -v to="$root$store/capivara-$(basename "$bundle" .crt)" -v suffix="$suffix" '
        { sub(/\r$/, "") }
        /^-----BEGIN CERTIFICATE-----/ { out = to "-" (++begun) "." suffix }
        out { print > out }
        out && /^-----END CERTIFICATE-----/ { close(out); out = ""; ended++ }
        END { exit !ended || ended != begun }' "$bundle" || {
        echo "capivara: $bundle does not hold whole PEM certificates" >&2
        exit 1
      }
    done
    "$update"
  path: /etc/capivara/trust.sh
  permissions: "0700"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    for user; do
      if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
        fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
      fi
      command -v visudo >/dev/null || continue
      for file in "$root"/etc/sudoers.d/*; do
        if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
          fail "sudo cannot read a rule in $file"
        fi
      done
    done
    if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
      fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
    fi
  path: /etc/capivara/users.sh
  permissions: "0700"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      node-labels: example.com/tier=gold
      v: "2"
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
  patches:
    directory: /etc/capivara/kubeadm-patches
ntp:
  enabled: true
  servers:
  - time.example.com
  - 10.0.0.123
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
  1; }'
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
  at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io || { echo ''capivara: registries.sh failed''
  >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
users:
- groups: adm
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: 'ALL=(ALL) NOPASSWD: ALL'
