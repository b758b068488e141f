Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Class: |2-

  files: [{path: /etc/class, content: from the class, permissions: "0644"}]
  preKubeadmCommands: [echo class before]
  postKubeadmCommands: [echo class after]
  users: [{name: class}]
Values:
  registries: '{pullSecretName: regcred}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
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
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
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
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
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
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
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
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
users:
- name: class
