Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Class: |2-

  files: [{path: /etc/class, content: from the class, permissions: "0644"}]
  preKubeadmCommands: [echo class before]
  postKubeadmCommands: [echo class after]
  users: [{name: class}]
Values:
  apiServer: '{"certSANs":["api.example.com","*.api.example.com","203.0.113.10","2001:db8::10"]}'
  audit: '{"log":{"maxAgeDays":7,"maxBackups":3,"maxSizeMB":50},"policy":{"omitStages":["RequestReceived"],"rules":[{"level":"Metadata","verbs":["create","delete"]},{"level":"None"}]}}'
  certificateRenewal: '{"daysBeforeExpiry":30}'
  controlPlaneImages: '{"coreDNS":{"repository":"registry.example.com/dns","tag":"v1.12.1"},"etcd":{"repository":"registry.example.com/etcd","tag":"3.6.4-0"},"repository":"registry.example.com/k8s"}'
  controlPlaneMetrics: '{"controllerManager":"AllInterfaces","etcd":"AllInterfaces","scheduler":"Localhost"}'
  encryptionAtRest: '{"configFrom":{"key":"config.yaml","name":"encryption"}}'
  extraArgs: '{"apiServer":{"event-ttl":"2h"},"controllerManager":{"terminated-pod-gc-threshold":"100"},"etcd":{"quota-backend-bytes":"8589934592"},"kubelet":{"v":"2"},"scheduler":{"profiling":"false"}}'
  kubelet: '{"containerLogMaxFiles":3,"containerLogMaxSize":"50Mi","cpuManagerPolicy":"static","cpuManagerPolicyOptions":{"full-pcpus-only":"true"},"evictionHard":{"memory.available":"500Mi"},"evictionMaxPodGracePeriod":60,"evictionPressureTransitionPeriod":"2m","evictionSoft":{"nodefs.available":"15%"},"evictionSoftGracePeriod":{"nodefs.available":"1m30s"},"featureGates":{"GracefulNodeShutdown":true},"imageGCHighThresholdPercent":70,"imageGCLowThresholdPercent":50,"imageMaximumGCAge":"168h","imageMinimumGCAge":"5m","kubeReserved":{"cpu":"1","memory":"512Mi"},"maxParallelImagePulls":4,"maxPods":200,"memoryManagerPolicy":"Static","podPidsLimit":4096,"registryBurst":20,"registryPullQPS":0,"reservedMemory":[{"limits":{"memory":"1Gi"},"numaNode":0}],"reservedSystemCPUs":"0","shutdownGracePeriod":"30s","shutdownGracePeriodCriticalPods":"10s","systemReserved":{"memory":"12Mi"},"topologyManagerPolicy":"best-effort","topologyManagerScope":"pod"}'
  node: '{"kernelModules":["br_netfilter","ip_vs"],"labels":{"example.com/tier":"gold","node.kubernetes.io/pool":""},"sysctls":{"net.ipv4.ip_local_port_range":"1024
    65000","vm.max_map_count":"262144"},"taints":[{"effect":"NoSchedule","key":"dedicated","value":"batch"},{"effect":"NoExecute","key":"draining"}]}'
  nodeSetup: '{"files":[{"content":"hello","owner":"root:root","path":"/etc/motd","permissions":"644"},{"content":"#!/bin/sh\necho
    ${#1}\n","path":"/opt/bin/count","permissions":"0755"},{"content":"","path":"/etc/empty"},{"contentFrom":{"key":"token","name":"token"},"path":"/etc/token"}],"postKubeadmCommands":["echo
    joined"],"preKubeadmCommands":["echo ''{{ not jinja }}''","export STAGE=one"]}'
  ntp: '{"servers":["0.pool.example.com","10.0.0.123","2001:db8::123"]}'
  oidc: '{"issuers":[{"audiences":["kubernetes","dashboard"],"ca":"-----BEGIN CERTIFICATE-----\nMIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw\nEjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5\nMDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH\nA0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3\nMtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG\n6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB\nAf8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2\n4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=\n-----END
    CERTIFICATE-----\n","groups":{"claim":"groups","prefix":"oidc:"},"requiredClaims":{"hd":"example.com"},"url":"https://id.example.com","username":{"claim":"email","prefix":"oidc:"}},{"audiences":["kubernetes"],"caFrom":{"key":"ca.crt","name":"lab-ca"},"url":"https://ci.example.com/realms/build","username":{"claim":"sub","prefix":""}}]}'
  podSecurity: '{"audit":"restricted","enforce":"baseline","exemptNamespaces":["storage"],"exemptRuntimeClasses":["kata"],"exemptUsernames":["installer"],"version":"v1.34","warn":"restricted"}'
  proxy: '{"apiServer":true,"http":"http://proxy.example.com:3128","https":"http://proxy.example.com:3128","noProxy":[".example.com","10.8.0.0/20"]}'
  registries: '{"hosts":[{"host":"docker.io","mirrors":[{"ca":"-----BEGIN CERTIFICATE-----\nMIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw\nEjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5\nMDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH\nA0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3\nMtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG\n6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB\nAf8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2\n4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=\n-----END
    CERTIFICATE-----\n","url":"https://z.example.com:8443/hub","forwardCredentials":true},{"caFrom":{"encoding":"base64","key":"ca.b64","name":"lab-ca"},"url":"https://a.example.com","forwardCredentials":true}]},{"host":"registry.example.com:5000","insecureSkipVerify":true},{"host":"_default","mirrors":[{"url":"https://cache.example.com/v2/","forwardCredentials":true}]}],"pullSecretName":"regcred"}'
  trustedCAs: '[{"name":"corp","pem":"-----BEGIN CERTIFICATE-----\nMIIBezCCASGgAwIBAgIUDbxP2T6iDXP/4cwtPN+UBJmUgM8wCgYIKoZIzj0EAwIw\nEjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjUwOTAwMjlaGA8yMTI2MTIwMTA5\nMDAyOVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH\nA0IABIXDg2EJyx+/fWi8ajkFp8hmX85eC9DfOMVMkvZnBQtGoF0Xt1zzmf3vIKZ3\nMtKzErqlqWtusjV1zR5a0+p71GGjUzBRMB0GA1UdDgQWBBQYXCouU/bv8ermfUsG\n6y86cXvSijAfBgNVHSMEGDAWgBQYXCouU/bv8ermfUsG6y86cXvSijAPBgNVHRMB\nAf8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQC8u5sDNTF4VNtT6AryUrwCVPA2\n4tcAsyItHURfWo1aNwIgCQL4qKuzu5BjCHRs+DJpoXU+tbvfxw449HLvEAy4wpg=\n-----END
    CERTIFICATE-----\n"},{"name":"lab","pemFrom":{"key":"ca.crt","name":"lab-ca"}}]'
  users: '[{"groups":["adm","docker"],"name":"ops","passwordHashFrom":{"key":"hash","name":"ops-password"},"shell":"/bin/bash","sshAuthorizedKeys":["ssh-ed25519
    AAAAEXAMPLE \"Zoë''s\" key: #1"],"sudo":"ALL=(ALL) NOPASSWD: ALL # for {{ emergencies
    }}"},{"name":"first.last","sudo":"ALL=(ALL) ALL"},{"name":"default"}]'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      certSANs:
      - api.example.com
      - '*.api.example.com'
      - 203.0.113.10
      - 2001:db8::10
      extraArgs:
      - name: admission-control-config-file
        value: /etc/kubernetes/capivara/admission.yaml
      - name: audit-log-maxage
        value: "7"
      - name: audit-log-maxbackup
        value: "3"
      - name: audit-log-maxsize
        value: "50"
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
      extraEnvs:
      - name: HTTP_PROXY
        value: http://proxy.example.com:3128
      - name: HTTPS_PROXY
        value: http://proxy.example.com:3128
      - name: NO_PROXY
        value: localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20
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
      - name: terminated-pod-gc-threshold
        value: "100"
    dns:
      imageRepository: registry.example.com/dns
      imageTag: v1.12.1
    etcd:
      local:
        extraArgs:
        - name: listen-metrics-urls
          value: http://0.0.0.0:2381
        - name: quota-backend-bytes
          value: "8589934592"
        imageRepository: registry.example.com/etcd
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
    scheduler:
      extraArgs:
      - name: bind-address
        value: 127.0.0.1
      - name: profiling
        value: "false"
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
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages:
      - RequestReceived
      rules:
      - level: Metadata
        verbs:
        - create
        - delete
      - level: None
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
        "containerLogMaxFiles": 3,
        "containerLogMaxSize": "50Mi",
        "cpuManagerPolicy": "static",
        "cpuManagerPolicyOptions": {
          "full-pcpus-only": "true"
        },
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "evictionMaxPodGracePeriod": 60,
        "evictionPressureTransitionPeriod": "2m",
        "evictionSoft": {
          "nodefs.available": "15%"
        },
        "evictionSoftGracePeriod": {
          "nodefs.available": "1m30s"
        },
        "featureGates": {
          "GracefulNodeShutdown": true
        },
        "imageGCHighThresholdPercent": 70,
        "imageGCLowThresholdPercent": 50,
        "imageMaximumGCAge": "168h",
        "imageMinimumGCAge": "5m",
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "1",
          "memory": "512Mi"
        },
        "maxParallelImagePulls": 4,
        "maxPods": 200,
        "memoryManagerPolicy": "Static",
        "podPidsLimit": 4096,
        "registryBurst": 20,
        "registryPullQPS": 0,
        "reservedMemory": [
          {
            "numaNode": 0,
            "limits": {
              "memory": "1Gi"
            }
          }
        ],
        "reservedSystemCPUs": "0",
        "serializeImagePulls": false,
        "shutdownGracePeriod": "30s",
        "shutdownGracePeriodCriticalPods": "10s",
        "systemReserved": {
          "memory": "12Mi"
        },
        "topologyManagerPolicy": "best-effort",
        "topologyManagerScope": "pod"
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
      ip_vs
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      net.ipv4.ip_local_port_range = 1024 65000
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  - content: aGVsbG8=
    encoding: base64
    owner: root:root
    path: /etc/motd
    permissions: "0644"
  - content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
    encoding: base64
    path: /opt/bin/count
    permissions: "0755"
  - path: /etc/empty
    permissions: "0644"
  - contentFrom:
      secret:
        key: token
        name: token
    path: /etc/token
    permissions: "0600"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/kubernetes/capivara/oidc-ca-1.crt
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
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            audit-version: v1.34
            enforce: baseline
            enforce-version: v1.34
            warn: restricted
            warn-version: v1.34
          exemptions:
            namespaces:
            - kube-system
            - storage
            runtimeClasses:
            - kata
            usernames:
            - installer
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
        value: example.com/tier=gold,node.kubernetes.io/pool=
      - name: v
        value: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold,node.kubernetes.io/pool=
      - name: v
        value: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
    patches:
      directory: /etc/capivara/kubeadm-patches
  ntp:
    enabled: true
    servers:
    - 0.pool.example.com
    - 10.0.0.123
    - '"2001:db8::123"'
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
    >&2; exit 1; }'
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class before
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
    not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export
    STAGE=one''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1]
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/oidc-ca.sh || { echo ''capivara: oidc-ca.sh failed'' >&2; exit
    1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
    { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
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
rollout:
  before:
    certificatesExpiryDays: 30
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
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "containerLogMaxFiles": 3,
      "containerLogMaxSize": "50Mi",
      "cpuManagerPolicy": "static",
      "cpuManagerPolicyOptions": {
        "full-pcpus-only": "true"
      },
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "evictionMaxPodGracePeriod": 60,
      "evictionPressureTransitionPeriod": "2m",
      "evictionSoft": {
        "nodefs.available": "15%"
      },
      "evictionSoftGracePeriod": {
        "nodefs.available": "1m30s"
      },
      "featureGates": {
        "GracefulNodeShutdown": true
      },
      "imageGCHighThresholdPercent": 70,
      "imageGCLowThresholdPercent": 50,
      "imageMaximumGCAge": "168h",
      "imageMinimumGCAge": "5m",
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "1",
        "memory": "512Mi"
      },
      "maxParallelImagePulls": 4,
      "maxPods": 200,
      "memoryManagerPolicy": "Static",
      "podPidsLimit": 4096,
      "registryBurst": 20,
      "registryPullQPS": 0,
      "reservedMemory": [
        {
          "numaNode": 0,
          "limits": {
            "memory": "1Gi"
          }
        }
      ],
      "reservedSystemCPUs": "0",
      "serializeImagePulls": false,
      "shutdownGracePeriod": "30s",
      "shutdownGracePeriodCriticalPods": "10s",
      "systemReserved": {
        "memory": "12Mi"
      },
      "topologyManagerPolicy": "best-effort",
      "topologyManagerScope": "pod"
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
    ip_vs
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    net.ipv4.ip_local_port_range = 1024 65000
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: aGVsbG8=
  encoding: base64
  owner: root:root
  path: /etc/motd
  permissions: "0644"
- content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
  encoding: base64
  path: /opt/bin/count
  permissions: "0755"
- path: /etc/empty
  permissions: "0644"
- contentFrom:
    secret:
      key: token
      name: token
  path: /etc/token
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
      value: example.com/tier=gold,node.kubernetes.io/pool=
    - name: v
      value: "2"
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
    - effect: NoExecute
      key: draining
  patches:
    directory: /etc/capivara/kubeadm-patches
ntp:
  enabled: true
  servers:
  - 0.pool.example.com
  - 10.0.0.123
  - '"2001:db8::123"'
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- echo class before
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
  not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export STAGE=one'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
  { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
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
  clusterConfiguration:
    apiServer:
      certSANs:
      - api.example.com
      - '*.api.example.com'
      - 203.0.113.10
      - 2001:db8::10
      extraArgs:
      - name: admission-control-config-file
        value: /etc/kubernetes/capivara/admission.yaml
      - name: audit-log-maxage
        value: "7"
      - name: audit-log-maxbackup
        value: "3"
      - name: audit-log-maxsize
        value: "50"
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
      extraEnvs:
      - name: HTTP_PROXY
        value: http://proxy.example.com:3128
      - name: HTTPS_PROXY
        value: http://proxy.example.com:3128
      - name: NO_PROXY
        value: localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20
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
      - name: terminated-pod-gc-threshold
        value: "100"
    dns:
      imageRepository: registry.example.com/dns
      imageTag: v1.12.1
    etcd:
      local:
        extraArgs:
        - name: listen-metrics-urls
          value: http://0.0.0.0:2381
        - name: quota-backend-bytes
          value: "8589934592"
        imageRepository: registry.example.com/etcd
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
    scheduler:
      extraArgs:
      - name: bind-address
        value: 127.0.0.1
      - name: profiling
        value: "false"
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
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages:
      - RequestReceived
      rules:
      - level: Metadata
        verbs:
        - create
        - delete
      - level: None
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
        "containerLogMaxFiles": 3,
        "containerLogMaxSize": "50Mi",
        "cpuManagerPolicy": "static",
        "cpuManagerPolicyOptions": {
          "full-pcpus-only": "true"
        },
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "evictionMaxPodGracePeriod": 60,
        "evictionPressureTransitionPeriod": "2m",
        "evictionSoft": {
          "nodefs.available": "15%"
        },
        "evictionSoftGracePeriod": {
          "nodefs.available": "1m30s"
        },
        "featureGates": {
          "GracefulNodeShutdown": true
        },
        "imageGCHighThresholdPercent": 70,
        "imageGCLowThresholdPercent": 50,
        "imageMaximumGCAge": "168h",
        "imageMinimumGCAge": "5m",
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "1",
          "memory": "512Mi"
        },
        "maxParallelImagePulls": 4,
        "maxPods": 200,
        "memoryManagerPolicy": "Static",
        "podPidsLimit": 4096,
        "registryBurst": 20,
        "registryPullQPS": 0,
        "reservedMemory": [
          {
            "numaNode": 0,
            "limits": {
              "memory": "1Gi"
            }
          }
        ],
        "reservedSystemCPUs": "0",
        "serializeImagePulls": false,
        "shutdownGracePeriod": "30s",
        "shutdownGracePeriodCriticalPods": "10s",
        "systemReserved": {
          "memory": "12Mi"
        },
        "topologyManagerPolicy": "best-effort",
        "topologyManagerScope": "pod"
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
      ip_vs
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      net.ipv4.ip_local_port_range = 1024 65000
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  - content: aGVsbG8=
    encoding: base64
    owner: root:root
    path: /etc/motd
    permissions: "0644"
  - content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
    encoding: base64
    path: /opt/bin/count
    permissions: "0755"
  - path: /etc/empty
    permissions: "0644"
  - contentFrom:
      secret:
        key: token
        name: token
    path: /etc/token
    permissions: "0600"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/kubernetes/capivara/oidc-ca-1.crt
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
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            audit-version: v1.34
            enforce: baseline
            enforce-version: v1.34
            warn: restricted
            warn-version: v1.34
          exemptions:
            namespaces:
            - kube-system
            - storage
            runtimeClasses:
            - kata
            usernames:
            - installer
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
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold,node.kubernetes.io/pool=
      - name: v
        value: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold,node.kubernetes.io/pool=
      - name: v
        value: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
    patches:
      directory: /etc/capivara/kubeadm-patches
  ntp:
    enabled: true
    servers:
    - 0.pool.example.com
    - 10.0.0.123
    - 2001:db8::123
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
    >&2; exit 1; }'
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class before
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
    not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export
    STAGE=one''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1]
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/oidc-ca.sh || { echo ''capivara: oidc-ca.sh failed'' >&2; exit
    1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
    { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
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
rollout:
  before:
    certificatesExpiryDays: 30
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
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "containerLogMaxFiles": 3,
      "containerLogMaxSize": "50Mi",
      "cpuManagerPolicy": "static",
      "cpuManagerPolicyOptions": {
        "full-pcpus-only": "true"
      },
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "evictionMaxPodGracePeriod": 60,
      "evictionPressureTransitionPeriod": "2m",
      "evictionSoft": {
        "nodefs.available": "15%"
      },
      "evictionSoftGracePeriod": {
        "nodefs.available": "1m30s"
      },
      "featureGates": {
        "GracefulNodeShutdown": true
      },
      "imageGCHighThresholdPercent": 70,
      "imageGCLowThresholdPercent": 50,
      "imageMaximumGCAge": "168h",
      "imageMinimumGCAge": "5m",
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "1",
        "memory": "512Mi"
      },
      "maxParallelImagePulls": 4,
      "maxPods": 200,
      "memoryManagerPolicy": "Static",
      "podPidsLimit": 4096,
      "registryBurst": 20,
      "registryPullQPS": 0,
      "reservedMemory": [
        {
          "numaNode": 0,
          "limits": {
            "memory": "1Gi"
          }
        }
      ],
      "reservedSystemCPUs": "0",
      "serializeImagePulls": false,
      "shutdownGracePeriod": "30s",
      "shutdownGracePeriodCriticalPods": "10s",
      "systemReserved": {
        "memory": "12Mi"
      },
      "topologyManagerPolicy": "best-effort",
      "topologyManagerScope": "pod"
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
    ip_vs
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    net.ipv4.ip_local_port_range = 1024 65000
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: aGVsbG8=
  encoding: base64
  owner: root:root
  path: /etc/motd
  permissions: "0644"
- content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
  encoding: base64
  path: /opt/bin/count
  permissions: "0755"
- path: /etc/empty
  permissions: "0644"
- contentFrom:
    secret:
      key: token
      name: token
  path: /etc/token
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
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: node-labels
      value: example.com/tier=gold,node.kubernetes.io/pool=
    - name: v
      value: "2"
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
    - effect: NoExecute
      key: draining
  patches:
    directory: /etc/capivara/kubeadm-patches
ntp:
  enabled: true
  servers:
  - 0.pool.example.com
  - 10.0.0.123
  - 2001:db8::123
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- echo class before
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
  not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export STAGE=one'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
  { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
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
  clusterConfiguration:
    apiServer:
      certSANs:
      - api.example.com
      - '*.api.example.com'
      - 203.0.113.10
      - 2001:db8::10
      extraArgs:
        admission-control-config-file: /etc/kubernetes/capivara/admission.yaml
        audit-log-maxage: "7"
        audit-log-maxbackup: "3"
        audit-log-maxsize: "50"
        audit-log-path: /var/log/kubernetes/audit/audit.log
        audit-policy-file: /etc/kubernetes/capivara/audit-policy.yaml
        authentication-config: /etc/kubernetes/capivara/authentication.yaml
        encryption-provider-config: /etc/kubernetes/capivara/encryption.yaml
        event-ttl: 2h
      extraEnvs:
      - name: HTTP_PROXY
        value: http://proxy.example.com:3128
      - name: HTTPS_PROXY
        value: http://proxy.example.com:3128
      - name: NO_PROXY
        value: localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20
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
        terminated-pod-gc-threshold: "100"
    dns:
      imageRepository: registry.example.com/dns
      imageTag: v1.12.1
    etcd:
      local:
        extraArgs:
          listen-metrics-urls: http://0.0.0.0:2381
          quota-backend-bytes: "8589934592"
        imageRepository: registry.example.com/etcd
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
    scheduler:
      extraArgs:
        bind-address: 127.0.0.1
        profiling: "false"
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
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages:
      - RequestReceived
      rules:
      - level: Metadata
        verbs:
        - create
        - delete
      - level: None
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
        "containerLogMaxFiles": 3,
        "containerLogMaxSize": "50Mi",
        "cpuManagerPolicy": "static",
        "cpuManagerPolicyOptions": {
          "full-pcpus-only": "true"
        },
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "evictionMaxPodGracePeriod": 60,
        "evictionPressureTransitionPeriod": "2m",
        "evictionSoft": {
          "nodefs.available": "15%"
        },
        "evictionSoftGracePeriod": {
          "nodefs.available": "1m30s"
        },
        "featureGates": {
          "GracefulNodeShutdown": true
        },
        "imageGCHighThresholdPercent": 70,
        "imageGCLowThresholdPercent": 50,
        "imageMaximumGCAge": "168h",
        "imageMinimumGCAge": "5m",
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "1",
          "memory": "512Mi"
        },
        "maxParallelImagePulls": 4,
        "maxPods": 200,
        "memoryManagerPolicy": "Static",
        "podPidsLimit": 4096,
        "registryBurst": 20,
        "registryPullQPS": 0,
        "reservedMemory": [
          {
            "numaNode": 0,
            "limits": {
              "memory": "1Gi"
            }
          }
        ],
        "reservedSystemCPUs": "0",
        "serializeImagePulls": false,
        "shutdownGracePeriod": "30s",
        "shutdownGracePeriodCriticalPods": "10s",
        "systemReserved": {
          "memory": "12Mi"
        },
        "topologyManagerPolicy": "best-effort",
        "topologyManagerScope": "pod"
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
      ip_vs
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      net.ipv4.ip_local_port_range = 1024 65000
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  - content: aGVsbG8=
    encoding: base64
    owner: root:root
    path: /etc/motd
    permissions: "0644"
  - content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
    encoding: base64
    path: /opt/bin/count
    permissions: "0755"
  - path: /etc/empty
    permissions: "0644"
  - contentFrom:
      secret:
        key: token
        name: token
    path: /etc/token
    permissions: "0600"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/kubernetes/capivara/oidc-ca-1.crt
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
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            audit-version: v1.34
            enforce: baseline
            enforce-version: v1.34
            warn: restricted
            warn-version: v1.34
          exemptions:
            namespaces:
            - kube-system
            - storage
            runtimeClasses:
            - kata
            usernames:
            - installer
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
        node-labels: example.com/tier=gold,node.kubernetes.io/pool=
        v: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold,node.kubernetes.io/pool=
        v: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
    patches:
      directory: /etc/capivara/kubeadm-patches
  ntp:
    enabled: true
    servers:
    - 0.pool.example.com
    - 10.0.0.123
    - '"2001:db8::123"'
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
    >&2; exit 1; }'
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class before
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
    not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export
    STAGE=one''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1]
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/oidc-ca.sh || { echo ''capivara: oidc-ca.sh failed'' >&2; exit
    1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
    { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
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
rolloutBefore:
  certificatesExpiryDays: 30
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
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "containerLogMaxFiles": 3,
      "containerLogMaxSize": "50Mi",
      "cpuManagerPolicy": "static",
      "cpuManagerPolicyOptions": {
        "full-pcpus-only": "true"
      },
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "evictionMaxPodGracePeriod": 60,
      "evictionPressureTransitionPeriod": "2m",
      "evictionSoft": {
        "nodefs.available": "15%"
      },
      "evictionSoftGracePeriod": {
        "nodefs.available": "1m30s"
      },
      "featureGates": {
        "GracefulNodeShutdown": true
      },
      "imageGCHighThresholdPercent": 70,
      "imageGCLowThresholdPercent": 50,
      "imageMaximumGCAge": "168h",
      "imageMinimumGCAge": "5m",
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "1",
        "memory": "512Mi"
      },
      "maxParallelImagePulls": 4,
      "maxPods": 200,
      "memoryManagerPolicy": "Static",
      "podPidsLimit": 4096,
      "registryBurst": 20,
      "registryPullQPS": 0,
      "reservedMemory": [
        {
          "numaNode": 0,
          "limits": {
            "memory": "1Gi"
          }
        }
      ],
      "reservedSystemCPUs": "0",
      "serializeImagePulls": false,
      "shutdownGracePeriod": "30s",
      "shutdownGracePeriodCriticalPods": "10s",
      "systemReserved": {
        "memory": "12Mi"
      },
      "topologyManagerPolicy": "best-effort",
      "topologyManagerScope": "pod"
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
    ip_vs
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    net.ipv4.ip_local_port_range = 1024 65000
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: aGVsbG8=
  encoding: base64
  owner: root:root
  path: /etc/motd
  permissions: "0644"
- content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
  encoding: base64
  path: /opt/bin/count
  permissions: "0755"
- path: /etc/empty
  permissions: "0644"
- contentFrom:
    secret:
      key: token
      name: token
  path: /etc/token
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
      node-labels: example.com/tier=gold,node.kubernetes.io/pool=
      v: "2"
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
    - effect: NoExecute
      key: draining
  patches:
    directory: /etc/capivara/kubeadm-patches
ntp:
  enabled: true
  servers:
  - 0.pool.example.com
  - 10.0.0.123
  - '"2001:db8::123"'
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- echo class before
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
  not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export STAGE=one'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
  { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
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
  clusterConfiguration:
    apiServer:
      certSANs:
      - api.example.com
      - '*.api.example.com'
      - 203.0.113.10
      - 2001:db8::10
      extraArgs:
        admission-control-config-file: /etc/kubernetes/capivara/admission.yaml
        audit-log-maxage: "7"
        audit-log-maxbackup: "3"
        audit-log-maxsize: "50"
        audit-log-path: /var/log/kubernetes/audit/audit.log
        audit-policy-file: /etc/kubernetes/capivara/audit-policy.yaml
        authentication-config: /etc/kubernetes/capivara/authentication.yaml
        encryption-provider-config: /etc/kubernetes/capivara/encryption.yaml
        event-ttl: 2h
      extraEnvs:
      - name: HTTP_PROXY
        value: http://proxy.example.com:3128
      - name: HTTPS_PROXY
        value: http://proxy.example.com:3128
      - name: NO_PROXY
        value: localhost,127.0.0.1,::1,169.254.169.254,10.96.0.0/12,.svc,.cluster.local,.cluster.local.,.example.com,10.8.0.0/20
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
        terminated-pod-gc-threshold: "100"
    dns:
      imageRepository: registry.example.com/dns
      imageTag: v1.12.1
    etcd:
      local:
        extraArgs:
          listen-metrics-urls: http://0.0.0.0:2381
          quota-backend-bytes: "8589934592"
        imageRepository: registry.example.com/etcd
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
    scheduler:
      extraArgs:
        bind-address: 127.0.0.1
        profiling: "false"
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
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages:
      - RequestReceived
      rules:
      - level: Metadata
        verbs:
        - create
        - delete
      - level: None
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
        "containerLogMaxFiles": 3,
        "containerLogMaxSize": "50Mi",
        "cpuManagerPolicy": "static",
        "cpuManagerPolicyOptions": {
          "full-pcpus-only": "true"
        },
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "evictionMaxPodGracePeriod": 60,
        "evictionPressureTransitionPeriod": "2m",
        "evictionSoft": {
          "nodefs.available": "15%"
        },
        "evictionSoftGracePeriod": {
          "nodefs.available": "1m30s"
        },
        "featureGates": {
          "GracefulNodeShutdown": true
        },
        "imageGCHighThresholdPercent": 70,
        "imageGCLowThresholdPercent": 50,
        "imageMaximumGCAge": "168h",
        "imageMinimumGCAge": "5m",
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "1",
          "memory": "512Mi"
        },
        "maxParallelImagePulls": 4,
        "maxPods": 200,
        "memoryManagerPolicy": "Static",
        "podPidsLimit": 4096,
        "registryBurst": 20,
        "registryPullQPS": 0,
        "reservedMemory": [
          {
            "numaNode": 0,
            "limits": {
              "memory": "1Gi"
            }
          }
        ],
        "reservedSystemCPUs": "0",
        "serializeImagePulls": false,
        "shutdownGracePeriod": "30s",
        "shutdownGracePeriodCriticalPods": "10s",
        "systemReserved": {
          "memory": "12Mi"
        },
        "topologyManagerPolicy": "best-effort",
        "topologyManagerScope": "pod"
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
      ip_vs
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      net.ipv4.ip_local_port_range = 1024 65000
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  - content: aGVsbG8=
    encoding: base64
    owner: root:root
    path: /etc/motd
    permissions: "0644"
  - content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
    encoding: base64
    path: /opt/bin/count
    permissions: "0755"
  - path: /etc/empty
    permissions: "0644"
  - contentFrom:
      secret:
        key: token
        name: token
    path: /etc/token
    permissions: "0600"
  - contentFrom:
      secret:
        key: ca.crt
        name: lab-ca
    path: /etc/kubernetes/capivara/oidc-ca-1.crt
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
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            audit-version: v1.34
            enforce: baseline
            enforce-version: v1.34
            warn: restricted
            warn-version: v1.34
          exemptions:
            namespaces:
            - kube-system
            - storage
            runtimeClasses:
            - kata
            usernames:
            - installer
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
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold,node.kubernetes.io/pool=
        v: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold,node.kubernetes.io/pool=
        v: "2"
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
    patches:
      directory: /etc/capivara/kubeadm-patches
  ntp:
    enabled: true
    servers:
    - 0.pool.example.com
    - 10.0.0.123
    - 2001:db8::123
  postKubeadmCommands:
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
    >&2; exit 1; }'
  - 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
    }'
  - 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
    }'
  - set -a; . /etc/capivara/proxy.env; set +a
  - echo class before
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
    not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export
    STAGE=one''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1]
    failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/oidc-ca.sh || { echo ''capivara: oidc-ca.sh failed'' >&2; exit
    1; }'
  - 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
    ''capivara: install-file.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
    { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
  - 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
    1; }'
  - unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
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
rolloutBefore:
  certificatesExpiryDays: 30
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
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "containerLogMaxFiles": 3,
      "containerLogMaxSize": "50Mi",
      "cpuManagerPolicy": "static",
      "cpuManagerPolicyOptions": {
        "full-pcpus-only": "true"
      },
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "evictionMaxPodGracePeriod": 60,
      "evictionPressureTransitionPeriod": "2m",
      "evictionSoft": {
        "nodefs.available": "15%"
      },
      "evictionSoftGracePeriod": {
        "nodefs.available": "1m30s"
      },
      "featureGates": {
        "GracefulNodeShutdown": true
      },
      "imageGCHighThresholdPercent": 70,
      "imageGCLowThresholdPercent": 50,
      "imageMaximumGCAge": "168h",
      "imageMinimumGCAge": "5m",
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "1",
        "memory": "512Mi"
      },
      "maxParallelImagePulls": 4,
      "maxPods": 200,
      "memoryManagerPolicy": "Static",
      "podPidsLimit": 4096,
      "registryBurst": 20,
      "registryPullQPS": 0,
      "reservedMemory": [
        {
          "numaNode": 0,
          "limits": {
            "memory": "1Gi"
          }
        }
      ],
      "reservedSystemCPUs": "0",
      "serializeImagePulls": false,
      "shutdownGracePeriod": "30s",
      "shutdownGracePeriodCriticalPods": "10s",
      "systemReserved": {
        "memory": "12Mi"
      },
      "topologyManagerPolicy": "best-effort",
      "topologyManagerScope": "pod"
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
    ip_vs
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    net.ipv4.ip_local_port_range = 1024 65000
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: aGVsbG8=
  encoding: base64
  owner: root:root
  path: /etc/motd
  permissions: "0644"
- content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
  encoding: base64
  path: /opt/bin/count
  permissions: "0755"
- path: /etc/empty
  permissions: "0644"
- contentFrom:
    secret:
      key: token
      name: token
  path: /etc/token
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
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      node-labels: example.com/tier=gold,node.kubernetes.io/pool=
      v: "2"
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
    - effect: NoExecute
      key: draining
  patches:
    directory: /etc/capivara/kubeadm-patches
ntp:
  enabled: true
  servers:
  - 0.pool.example.com
  - 10.0.0.123
  - 2001:db8::123
postKubeadmCommands:
- set -a; . /etc/capivara/proxy.env; set +a
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- 'sh /etc/capivara/users.sh ops first.last || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- 'sh /etc/capivara/trust.sh || { echo ''capivara: trust.sh failed'' >&2; exit 1;
  }'
- 'sh /etc/capivara/proxy.sh || { echo ''capivara: proxy.sh failed'' >&2; exit 1;
  }'
- set -a; . /etc/capivara/proxy.env; set +a
- echo class before
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
  not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export STAGE=one'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
- 'sh /etc/capivara/install-file.sh 0600 root var/lib/kubelet/config.json || { echo
  ''capivara: install-file.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/registries.sh docker.io registry.example.com:5000 _default ||
  { echo ''capivara: registries.sh failed'' >&2; exit 1; }'
- 'sh /etc/capivara/restart.sh || { echo ''capivara: restart.sh failed'' >&2; exit
  1; }'
- unset HTTP_PROXY http_proxy HTTPS_PROXY https_proxy NO_PROXY no_proxy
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
