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
  registries: '{"hosts":[{"host":"docker.io","mirrors":[{"ca":"-----BEGIN CERTIFICATE-----\nMIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw\nEjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5\nMDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH\nA0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3\nMtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG\n6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB\nAf8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2\n4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=\n-----END
    CERTIFICATE-----\n","url":"https://z.example.com:8443/hub","forwardCredentials":true},{"caFrom":{"encoding":"base64","key":"ca.b64","name":"lab-ca"},"url":"https://a.example.com","forwardCredentials":true}]},{"host":"registry.example.com:5000","insecureSkipVerify":true},{"host":"_default","mirrors":[{"url":"https://cache.example.com/v2/","forwardCredentials":true}]}],"pullSecretName":"regcred"}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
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
  - content: |
      -----BEGIN CERTIFICATE-----
      MIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw
      EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5
      MDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
      A0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3
      MtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG
      6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB
      Af8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2
      4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=
      -----END CERTIFICATE-----
    path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
    permissions: "0644"
  - contentFrom:
      secret:
        key: ca.b64
        name: lab-ca
    encoding: base64
    path: /etc/containerd/certs.d/docker.io/mirror-1-ca.crt
    permissions: "0644"
  - content: |
      [host]
      [host.'https://z.example.com:8443/v2/hub']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-0-ca.crt'
      override_path = true
      [host.'https://a.example.com']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-1-ca.crt'
    path: /etc/containerd/certs.d/docker.io/hosts.toml
    permissions: "0644"
  - content: |
      skip_verify = true
      [host]
    path: /etc/containerd/certs.d/registry.example.com:5000/hosts.toml
    permissions: "0644"
  - content: |
      [host]
      [host.'https://cache.example.com']
      capabilities = ['pull', 'resolve']
    path: /etc/containerd/certs.d/_default/hosts.toml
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
    { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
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
- content: |
    -----BEGIN CERTIFICATE-----
    MIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw
    EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5
    MDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
    A0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3
    MtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG
    6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB
    Af8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2
    4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=
    -----END CERTIFICATE-----
  path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
  permissions: "0644"
- contentFrom:
    secret:
      key: ca.b64
      name: lab-ca
  encoding: base64
  path: /etc/containerd/certs.d/docker.io/mirror-1-ca.crt
  permissions: "0644"
- content: |
    [host]
    [host.'https://z.example.com:8443/v2/hub']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-0-ca.crt'
    override_path = true
    [host.'https://a.example.com']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-1-ca.crt'
  path: /etc/containerd/certs.d/docker.io/hosts.toml
  permissions: "0644"
- content: |
    skip_verify = true
    [host]
  path: /etc/containerd/certs.d/registry.example.com:5000/hosts.toml
  permissions: "0644"
- content: |
    [host]
    [host.'https://cache.example.com']
    capabilities = ['pull', 'resolve']
  path: /etc/containerd/certs.d/_default/hosts.toml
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
  { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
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
  - content: |
      -----BEGIN CERTIFICATE-----
      MIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw
      EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5
      MDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
      A0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3
      MtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG
      6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB
      Af8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2
      4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=
      -----END CERTIFICATE-----
    path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
    permissions: "0644"
  - contentFrom:
      secret:
        key: ca.b64
        name: lab-ca
    encoding: base64
    path: /etc/containerd/certs.d/docker.io/mirror-1-ca.crt
    permissions: "0644"
  - content: |
      [host]
      [host.'https://z.example.com:8443/v2/hub']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-0-ca.crt'
      override_path = true
      [host.'https://a.example.com']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-1-ca.crt'
    path: /etc/containerd/certs.d/docker.io/hosts.toml
    permissions: "0644"
  - content: |
      skip_verify = true
      [host]
    path: /etc/containerd/certs.d/registry.example.com:5000/hosts.toml
    permissions: "0644"
  - content: |
      [host]
      [host.'https://cache.example.com']
      capabilities = ['pull', 'resolve']
    path: /etc/containerd/certs.d/_default/hosts.toml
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
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
    { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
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
- content: |
    -----BEGIN CERTIFICATE-----
    MIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw
    EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5
    MDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
    A0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3
    MtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG
    6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB
    Af8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2
    4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=
    -----END CERTIFICATE-----
  path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
  permissions: "0644"
- contentFrom:
    secret:
      key: ca.b64
      name: lab-ca
  encoding: base64
  path: /etc/containerd/certs.d/docker.io/mirror-1-ca.crt
  permissions: "0644"
- content: |
    [host]
    [host.'https://z.example.com:8443/v2/hub']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-0-ca.crt'
    override_path = true
    [host.'https://a.example.com']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-1-ca.crt'
  path: /etc/containerd/certs.d/docker.io/hosts.toml
  permissions: "0644"
- content: |
    skip_verify = true
    [host]
  path: /etc/containerd/certs.d/registry.example.com:5000/hosts.toml
  permissions: "0644"
- content: |
    [host]
    [host.'https://cache.example.com']
    capabilities = ['pull', 'resolve']
  path: /etc/containerd/certs.d/_default/hosts.toml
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
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
  { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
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
  - content: |
      -----BEGIN CERTIFICATE-----
      MIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw
      EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5
      MDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
      A0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3
      MtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG
      6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB
      Af8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2
      4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=
      -----END CERTIFICATE-----
    path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
    permissions: "0644"
  - contentFrom:
      secret:
        key: ca.b64
        name: lab-ca
    encoding: base64
    path: /etc/containerd/certs.d/docker.io/mirror-1-ca.crt
    permissions: "0644"
  - content: |
      [host]
      [host.'https://z.example.com:8443/v2/hub']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-0-ca.crt'
      override_path = true
      [host.'https://a.example.com']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-1-ca.crt'
    path: /etc/containerd/certs.d/docker.io/hosts.toml
    permissions: "0644"
  - content: |
      skip_verify = true
      [host]
    path: /etc/containerd/certs.d/registry.example.com:5000/hosts.toml
    permissions: "0644"
  - content: |
      [host]
      [host.'https://cache.example.com']
      capabilities = ['pull', 'resolve']
    path: /etc/containerd/certs.d/_default/hosts.toml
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
    { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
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
- content: |
    -----BEGIN CERTIFICATE-----
    MIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw
    EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5
    MDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
    A0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3
    MtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG
    6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB
    Af8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2
    4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=
    -----END CERTIFICATE-----
  path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
  permissions: "0644"
- contentFrom:
    secret:
      key: ca.b64
      name: lab-ca
  encoding: base64
  path: /etc/containerd/certs.d/docker.io/mirror-1-ca.crt
  permissions: "0644"
- content: |
    [host]
    [host.'https://z.example.com:8443/v2/hub']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-0-ca.crt'
    override_path = true
    [host.'https://a.example.com']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-1-ca.crt'
  path: /etc/containerd/certs.d/docker.io/hosts.toml
  permissions: "0644"
- content: |
    skip_verify = true
    [host]
  path: /etc/containerd/certs.d/registry.example.com:5000/hosts.toml
  permissions: "0644"
- content: |
    [host]
    [host.'https://cache.example.com']
    capabilities = ['pull', 'resolve']
  path: /etc/containerd/certs.d/_default/hosts.toml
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
  { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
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
  - content: |
      -----BEGIN CERTIFICATE-----
      MIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw
      EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5
      MDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
      A0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3
      MtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG
      6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB
      Af8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2
      4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=
      -----END CERTIFICATE-----
    path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
    permissions: "0644"
  - contentFrom:
      secret:
        key: ca.b64
        name: lab-ca
    encoding: base64
    path: /etc/containerd/certs.d/docker.io/mirror-1-ca.crt
    permissions: "0644"
  - content: |
      [host]
      [host.'https://z.example.com:8443/v2/hub']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-0-ca.crt'
      override_path = true
      [host.'https://a.example.com']
      capabilities = ['pull', 'resolve']
      ca = 'mirror-1-ca.crt'
    path: /etc/containerd/certs.d/docker.io/hosts.toml
    permissions: "0644"
  - content: |
      skip_verify = true
      [host]
    path: /etc/containerd/certs.d/registry.example.com:5000/hosts.toml
    permissions: "0644"
  - content: |
      [host]
      [host.'https://cache.example.com']
      capabilities = ['pull', 'resolve']
    path: /etc/containerd/certs.d/_default/hosts.toml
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
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
    { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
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
- content: |
    -----BEGIN CERTIFICATE-----
    MIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw
    EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5
    MDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
    A0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3
    MtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG
    6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB
    Af8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2
    4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=
    -----END CERTIFICATE-----
  path: /etc/containerd/certs.d/docker.io/mirror-0-ca.crt
  permissions: "0644"
- contentFrom:
    secret:
      key: ca.b64
      name: lab-ca
  encoding: base64
  path: /etc/containerd/certs.d/docker.io/mirror-1-ca.crt
  permissions: "0644"
- content: |
    [host]
    [host.'https://z.example.com:8443/v2/hub']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-0-ca.crt'
    override_path = true
    [host.'https://a.example.com']
    capabilities = ['pull', 'resolve']
    ca = 'mirror-1-ca.crt'
  path: /etc/containerd/certs.d/docker.io/hosts.toml
  permissions: "0644"
- content: |
    skip_verify = true
    [host]
  path: /etc/containerd/certs.d/registry.example.com:5000/hosts.toml
  permissions: "0644"
- content: |
    [host]
    [host.'https://cache.example.com']
    capabilities = ['pull', 'resolve']
  path: /etc/containerd/certs.d/_default/hosts.toml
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
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
  { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
users:
- name: class
