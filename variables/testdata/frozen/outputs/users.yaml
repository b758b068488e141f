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
  users: '[{"groups":["adm","docker"],"name":"ops","passwordHashFrom":{"key":"hash","name":"ops-password"},"shell":"/bin/bash","sshAuthorizedKeys":["ssh-ed25519
    AAAAEXAMPLE \"Zoë''s\" key: #1"],"sudo":"ALL=(ALL) NOPASSWD: ALL # for {{ emergencies
    }}"},{"name":"first.last","sudo":"ALL=(ALL) ALL"},{"name":"default"}]'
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
    >&2; exit 1; }'
  - echo class before
  users:
  - name: class
  - groups: adm, docker
    lockPassword: false
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    shell: /bin/bash
    sshAuthorizedKeys:
    - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
    sudo: '"ALL=(ALL) NOPASSWD: ALL # for \x7b{ emergencies }}"'
  - name: first.last
    sudo: ALL=(ALL) ALL
  - name: default
--- # v1beta2 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- echo class before
users:
- name: class
- groups: adm, docker
  lockPassword: false
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  shell: /bin/bash
  sshAuthorizedKeys:
  - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
  sudo: '"ALL=(ALL) NOPASSWD: ALL # for \x7b{ emergencies }}"'
- name: first.last
  sudo: ALL=(ALL) ALL
- name: default
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      first.last ALL=(ALL) ALL
    path: /etc/sudoers.d/first+last
    permissions: "0600"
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
    >&2; exit 1; }'
  - echo class before
  users:
  - name: class
  - groups: adm, docker
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    shell: /bin/bash
    sshAuthorizedKeys:
    - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
    sudo: 'ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}'
  - name: first.last
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    first.last ALL=(ALL) ALL
  path: /etc/sudoers.d/first+last
  permissions: "0600"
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- echo class before
users:
- name: class
- groups: adm, docker
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  shell: /bin/bash
  sshAuthorizedKeys:
  - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
  sudo: 'ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}'
- name: first.last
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
    >&2; exit 1; }'
  - echo class before
  users:
  - name: class
  - groups: adm, docker
    lockPassword: false
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    shell: /bin/bash
    sshAuthorizedKeys:
    - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
    sudo: '"ALL=(ALL) NOPASSWD: ALL # for \x7b{ emergencies }}"'
  - name: first.last
    sudo: ALL=(ALL) ALL
  - name: default
--- # v1beta1 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- echo class before
users:
- name: class
- groups: adm, docker
  lockPassword: false
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  shell: /bin/bash
  sshAuthorizedKeys:
  - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
  sudo: '"ALL=(ALL) NOPASSWD: ALL # for \x7b{ emergencies }}"'
- name: first.last
  sudo: ALL=(ALL) ALL
- name: default
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      first.last ALL=(ALL) ALL
    path: /etc/sudoers.d/first+last
    permissions: "0600"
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
    >&2; exit 1; }'
  - echo class before
  users:
  - name: class
  - groups: adm, docker
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    shell: /bin/bash
    sshAuthorizedKeys:
    - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
    sudo: 'ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}'
  - name: first.last
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    first.last ALL=(ALL) ALL
  path: /etc/sudoers.d/first+last
  permissions: "0600"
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- echo class before
users:
- name: class
- groups: adm, docker
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  shell: /bin/bash
  sshAuthorizedKeys:
  - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
  sudo: 'ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}'
- name: first.last
