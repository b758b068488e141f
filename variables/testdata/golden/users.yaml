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
  - 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
    1; }'
  - echo class before
  users:
  - name: class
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
- 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
  1; }'
- echo class before
users:
- name: class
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
  - 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
    1; }'
  - echo class before
  users:
  - name: class
  - groups: adm
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: 'ALL=(ALL) NOPASSWD: ALL'
--- # v1beta2 ignition: md-0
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
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
  1; }'
- echo class before
users:
- name: class
- groups: adm
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: 'ALL=(ALL) NOPASSWD: ALL'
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
  - 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
    1; }'
  - echo class before
  users:
  - name: class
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
- 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
  1; }'
- echo class before
users:
- name: class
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
  - 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
    1; }'
  - echo class before
  users:
  - name: class
  - groups: adm
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: 'ALL=(ALL) NOPASSWD: ALL'
--- # v1beta1 ignition: md-0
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
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops || { echo ''capivara: users.sh failed'' >&2; exit
  1; }'
- echo class before
users:
- name: class
- groups: adm
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: 'ALL=(ALL) NOPASSWD: ALL'
