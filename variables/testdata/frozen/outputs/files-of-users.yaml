Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Class: '{users: [{name: ops}], mounts: [[LABEL=data, /data]]}'
Values:
  nodeSetup: |-
    {files: [
      {path: /etc/owned, content: a, owner: "ops:ops", permissions: "640"}, {path: /home/ops/.profile, content: a},
      {path: /data/token, contentFrom: {name: a, key: b}}, {path: /etc/motd, content: a, owner: root}]}
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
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
  - content: YQ==
    encoding: base64
    path: /etc/capivara/staged/etc/owned
    permissions: "0600"
  - content: YQ==
    encoding: base64
    path: /etc/capivara/staged/home/ops/.profile
    permissions: "0600"
  - contentFrom:
      secret:
        key: b
        name: a
    path: /etc/capivara/staged/data/token
    permissions: "0600"
  - content: YQ==
    encoding: base64
    owner: root
    path: /etc/motd
    permissions: "0644"
  mounts:
  - - LABEL=data
    - /data
  preKubeadmCommands:
  - 'sh /etc/capivara/install-file.sh 640 ops:ops etc/owned || { echo ''capivara:
    install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0644 root home/ops/.profile || { echo ''capivara:
    install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root data/token || { echo ''capivara: install-file.sh
    failed'' >&2; exit 1; }'
  users:
  - name: ops
--- # v1beta2 cloud-init: md-0
files:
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
- content: YQ==
  encoding: base64
  path: /etc/capivara/staged/etc/owned
  permissions: "0600"
- content: YQ==
  encoding: base64
  path: /etc/capivara/staged/home/ops/.profile
  permissions: "0600"
- contentFrom:
    secret:
      key: b
      name: a
  path: /etc/capivara/staged/data/token
  permissions: "0600"
- content: YQ==
  encoding: base64
  owner: root
  path: /etc/motd
  permissions: "0644"
mounts:
- - LABEL=data
  - /data
preKubeadmCommands:
- 'sh /etc/capivara/install-file.sh 640 ops:ops etc/owned || { echo ''capivara: install-file.sh
  failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0644 root home/ops/.profile || { echo ''capivara:
  install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0600 root data/token || { echo ''capivara: install-file.sh
  failed'' >&2; exit 1; }'
users:
- name: ops
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: YQ==
    encoding: base64
    owner: ops:ops
    path: /etc/owned
    permissions: "0640"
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
  - content: YQ==
    encoding: base64
    path: /etc/capivara/staged/home/ops/.profile
    permissions: "0600"
  - contentFrom:
      secret:
        key: b
        name: a
    path: /etc/capivara/staged/data/token
    permissions: "0600"
  - content: YQ==
    encoding: base64
    owner: root
    path: /etc/motd
    permissions: "0644"
  format: ignition
  mounts:
  - - LABEL=data
    - /data
  preKubeadmCommands:
  - 'sh /etc/capivara/install-file.sh 0644 root home/ops/.profile || { echo ''capivara:
    install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root data/token || { echo ''capivara: install-file.sh
    failed'' >&2; exit 1; }'
  users:
  - name: ops
--- # v1beta2 ignition: md-0
files:
- content: YQ==
  encoding: base64
  owner: ops:ops
  path: /etc/owned
  permissions: "0640"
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
- content: YQ==
  encoding: base64
  path: /etc/capivara/staged/home/ops/.profile
  permissions: "0600"
- contentFrom:
    secret:
      key: b
      name: a
  path: /etc/capivara/staged/data/token
  permissions: "0600"
- content: YQ==
  encoding: base64
  owner: root
  path: /etc/motd
  permissions: "0644"
format: ignition
mounts:
- - LABEL=data
  - /data
preKubeadmCommands:
- 'sh /etc/capivara/install-file.sh 0644 root home/ops/.profile || { echo ''capivara:
  install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0600 root data/token || { echo ''capivara: install-file.sh
  failed'' >&2; exit 1; }'
users:
- name: ops
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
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
  - content: YQ==
    encoding: base64
    path: /etc/capivara/staged/etc/owned
    permissions: "0600"
  - content: YQ==
    encoding: base64
    path: /etc/capivara/staged/home/ops/.profile
    permissions: "0600"
  - contentFrom:
      secret:
        key: b
        name: a
    path: /etc/capivara/staged/data/token
    permissions: "0600"
  - content: YQ==
    encoding: base64
    owner: root
    path: /etc/motd
    permissions: "0644"
  mounts:
  - - LABEL=data
    - /data
  preKubeadmCommands:
  - 'sh /etc/capivara/install-file.sh 640 ops:ops etc/owned || { echo ''capivara:
    install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0644 root home/ops/.profile || { echo ''capivara:
    install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root data/token || { echo ''capivara: install-file.sh
    failed'' >&2; exit 1; }'
  users:
  - name: ops
--- # v1beta1 cloud-init: md-0
files:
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
- content: YQ==
  encoding: base64
  path: /etc/capivara/staged/etc/owned
  permissions: "0600"
- content: YQ==
  encoding: base64
  path: /etc/capivara/staged/home/ops/.profile
  permissions: "0600"
- contentFrom:
    secret:
      key: b
      name: a
  path: /etc/capivara/staged/data/token
  permissions: "0600"
- content: YQ==
  encoding: base64
  owner: root
  path: /etc/motd
  permissions: "0644"
mounts:
- - LABEL=data
  - /data
preKubeadmCommands:
- 'sh /etc/capivara/install-file.sh 640 ops:ops etc/owned || { echo ''capivara: install-file.sh
  failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0644 root home/ops/.profile || { echo ''capivara:
  install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0600 root data/token || { echo ''capivara: install-file.sh
  failed'' >&2; exit 1; }'
users:
- name: ops
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: YQ==
    encoding: base64
    owner: ops:ops
    path: /etc/owned
    permissions: "0640"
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
  - content: YQ==
    encoding: base64
    path: /etc/capivara/staged/home/ops/.profile
    permissions: "0600"
  - contentFrom:
      secret:
        key: b
        name: a
    path: /etc/capivara/staged/data/token
    permissions: "0600"
  - content: YQ==
    encoding: base64
    owner: root
    path: /etc/motd
    permissions: "0644"
  format: ignition
  mounts:
  - - LABEL=data
    - /data
  preKubeadmCommands:
  - 'sh /etc/capivara/install-file.sh 0644 root home/ops/.profile || { echo ''capivara:
    install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root data/token || { echo ''capivara: install-file.sh
    failed'' >&2; exit 1; }'
  users:
  - name: ops
--- # v1beta1 ignition: md-0
files:
- content: YQ==
  encoding: base64
  owner: ops:ops
  path: /etc/owned
  permissions: "0640"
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
- content: YQ==
  encoding: base64
  path: /etc/capivara/staged/home/ops/.profile
  permissions: "0600"
- contentFrom:
    secret:
      key: b
      name: a
  path: /etc/capivara/staged/data/token
  permissions: "0600"
- content: YQ==
  encoding: base64
  owner: root
  path: /etc/motd
  permissions: "0644"
format: ignition
mounts:
- - LABEL=data
  - /data
preKubeadmCommands:
- 'sh /etc/capivara/install-file.sh 0644 root home/ops/.profile || { echo ''capivara:
  install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/install-file.sh 0600 root data/token || { echo ''capivara: install-file.sh
  failed'' >&2; exit 1; }'
users:
- name: ops
