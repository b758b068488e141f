Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
ControlPlane:
  Version: v1.33.0
Values:
  oidc: '{"issuers":[{"audiences":["kubernetes","dashboard"],"ca":"-----BEGIN CERTIFICATE-----\nMIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw\nEjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5\nMDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH\nA0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3\nMtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG\n6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB\nAf8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2\n4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=\n-----END
    CERTIFICATE-----\n","groups":{"claim":"groups","prefix":"oidc:"},"requiredClaims":{"hd":"example.com"},"url":"https://id.example.com","username":{"claim":"email","prefix":"oidc:"}},{"audiences":["kubernetes"],"caFrom":{"key":"ca.crt","name":"lab-ca"},"url":"https://ci.example.com/realms/build","username":{"claim":"sub","prefix":""}}]}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: authentication-config
        value: /etc/kubernetes/capivara/authentication.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
  files:
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/kubernetes/capivara/oidc-ca-1.crt
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1beta1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        claimValidationRules:
        - claim: hd
          requiredValue: example.com
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          - dashboard
          certificateAuthority: |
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
          url: https://id.example.com
      - claimMappings:
          username:
            claim: sub
            prefix: ""
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          certificateAuthority: /etc/kubernetes/capivara/oidc-ca-1.crt
          url: https://ci.example.com/realms/build
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
    permissions: "0600"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      config=$root/etc/kubernetes/capivara/authentication.yaml
      filled=$(awk -v root="$root" '
        /^    certificateAuthority: \// {
          file = root $2
          found = 0
          print "    certificateAuthority: |"
          while ((getline line < file) > 0) {
            sub(/\r$/, "", line)
            if (line ~ /^(-----(BEGIN|END) CERTIFICATE-----|[A-Za-z0-9+\/=]+)$/) print "      " line
            if (line ~ /^-----END CERTIFICATE/) found = 1
          }
          if (!found) {
            print "capivara: " file " holds no PEM certificate" > "/dev/stderr"
            exit 1
          }
          next
        }
        { print }' "$config")
      printf '%s\n' "$filled" >"$config"
    path: /etc/capivara/oidc-ca.sh
    permissions: "0700"
  preKubeadmCommands:
  - 'sh /etc/capivara/oidc-ca.sh || { echo ''capivara: oidc-ca.sh failed'' >&2; exit
    1; }'
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: authentication-config
        value: /etc/kubernetes/capivara/authentication.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
  files:
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/kubernetes/capivara/oidc-ca-1.crt
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1beta1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        claimValidationRules:
        - claim: hd
          requiredValue: example.com
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          - dashboard
          certificateAuthority: |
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
          url: https://id.example.com
      - claimMappings:
          username:
            claim: sub
            prefix: ""
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          certificateAuthority: /etc/kubernetes/capivara/oidc-ca-1.crt
          url: https://ci.example.com/realms/build
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
    permissions: "0600"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      config=$root/etc/kubernetes/capivara/authentication.yaml
      filled=$(awk -v root="$root" '
        /^    certificateAuthority: \// {
          file = root $2
          found = 0
          print "    certificateAuthority: |"
          while ((getline line < file) > 0) {
            sub(/\r$/, "", line)
            if (line ~ /^(-----(BEGIN|END) CERTIFICATE-----|[A-Za-z0-9+\/=]+)$/) print "      " line
            if (line ~ /^-----END CERTIFICATE/) found = 1
          }
          if (!found) {
            print "capivara: " file " holds no PEM certificate" > "/dev/stderr"
            exit 1
          }
          next
        }
        { print }' "$config")
      printf '%s\n' "$filled" >"$config"
    path: /etc/capivara/oidc-ca.sh
    permissions: "0700"
  format: ignition
  preKubeadmCommands:
  - 'sh /etc/capivara/oidc-ca.sh || { echo ''capivara: oidc-ca.sh failed'' >&2; exit
    1; }'
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        authentication-config: /etc/kubernetes/capivara/authentication.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
  files:
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/kubernetes/capivara/oidc-ca-1.crt
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1beta1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        claimValidationRules:
        - claim: hd
          requiredValue: example.com
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          - dashboard
          certificateAuthority: |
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
          url: https://id.example.com
      - claimMappings:
          username:
            claim: sub
            prefix: ""
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          certificateAuthority: /etc/kubernetes/capivara/oidc-ca-1.crt
          url: https://ci.example.com/realms/build
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
    permissions: "0600"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      config=$root/etc/kubernetes/capivara/authentication.yaml
      filled=$(awk -v root="$root" '
        /^    certificateAuthority: \// {
          file = root $2
          found = 0
          print "    certificateAuthority: |"
          while ((getline line < file) > 0) {
            sub(/\r$/, "", line)
            if (line ~ /^(-----(BEGIN|END) CERTIFICATE-----|[A-Za-z0-9+\/=]+)$/) print "      " line
            if (line ~ /^-----END CERTIFICATE/) found = 1
          }
          if (!found) {
            print "capivara: " file " holds no PEM certificate" > "/dev/stderr"
            exit 1
          }
          next
        }
        { print }' "$config")
      printf '%s\n' "$filled" >"$config"
    path: /etc/capivara/oidc-ca.sh
    permissions: "0700"
  preKubeadmCommands:
  - 'sh /etc/capivara/oidc-ca.sh || { echo ''capivara: oidc-ca.sh failed'' >&2; exit
    1; }'
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        authentication-config: /etc/kubernetes/capivara/authentication.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
  files:
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/kubernetes/capivara/oidc-ca-1.crt
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1beta1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        claimValidationRules:
        - claim: hd
          requiredValue: example.com
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          - dashboard
          certificateAuthority: |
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
          url: https://id.example.com
      - claimMappings:
          username:
            claim: sub
            prefix: ""
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          certificateAuthority: /etc/kubernetes/capivara/oidc-ca-1.crt
          url: https://ci.example.com/realms/build
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
    permissions: "0600"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      config=$root/etc/kubernetes/capivara/authentication.yaml
      filled=$(awk -v root="$root" '
        /^    certificateAuthority: \// {
          file = root $2
          found = 0
          print "    certificateAuthority: |"
          while ((getline line < file) > 0) {
            sub(/\r$/, "", line)
            if (line ~ /^(-----(BEGIN|END) CERTIFICATE-----|[A-Za-z0-9+\/=]+)$/) print "      " line
            if (line ~ /^-----END CERTIFICATE/) found = 1
          }
          if (!found) {
            print "capivara: " file " holds no PEM certificate" > "/dev/stderr"
            exit 1
          }
          next
        }
        { print }' "$config")
      printf '%s\n' "$filled" >"$config"
    path: /etc/capivara/oidc-ca.sh
    permissions: "0700"
  format: ignition
  preKubeadmCommands:
  - 'sh /etc/capivara/oidc-ca.sh || { echo ''capivara: oidc-ca.sh failed'' >&2; exit
    1; }'
