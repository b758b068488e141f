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
  trustedCAs: '[{"name":"corp","pem":"-----BEGIN CERTIFICATE-----\nMIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw\nEjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5\nMDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH\nA0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3\nMtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG\n6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB\nAf8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2\n4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=\n-----END
    CERTIFICATE-----\n"},{"name":"lab","pemFrom":{"key":"ca.crt","name":"lab-ca"}}]'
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
    path: /etc/capivara/trusted-cas/corp.crt
    permissions: "0644"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/capivara/trusted-cas/lab.crt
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - echo class before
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
  path: /etc/capivara/trusted-cas/corp.crt
  permissions: "0644"
- contentFrom:
    secret:
      key: ca.crt
      name: lab-ca
  path: /etc/capivara/trusted-cas/lab.crt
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- echo class before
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
    path: /etc/capivara/trusted-cas/corp.crt
    permissions: "0644"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/capivara/trusted-cas/lab.crt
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
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - echo class before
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
  path: /etc/capivara/trusted-cas/corp.crt
  permissions: "0644"
- contentFrom:
    secret:
      key: ca.crt
      name: lab-ca
  path: /etc/capivara/trusted-cas/lab.crt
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
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- echo class before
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
    path: /etc/capivara/trusted-cas/corp.crt
    permissions: "0644"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/capivara/trusted-cas/lab.crt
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
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - echo class before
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
  path: /etc/capivara/trusted-cas/corp.crt
  permissions: "0644"
- contentFrom:
    secret:
      key: ca.crt
      name: lab-ca
  path: /etc/capivara/trusted-cas/lab.crt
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
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- echo class before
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
    path: /etc/capivara/trusted-cas/corp.crt
    permissions: "0644"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/capivara/trusted-cas/lab.crt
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
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - echo class before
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
  path: /etc/capivara/trusted-cas/corp.crt
  permissions: "0644"
- contentFrom:
    secret:
      key: ca.crt
      name: lab-ca
  path: /etc/capivara/trusted-cas/lab.crt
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
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- echo class before
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
users:
- name: class
