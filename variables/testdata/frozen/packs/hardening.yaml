Settings: {outputRevision: "2", packs: hardening-v1}
VariablePacks:
  hardening-v1: |
    values:
    - name: kubelet
      set:
        kubelet:
          readOnlyPort: 0
          streamingConnectionIdleTimeout: 5m
          makeIPTablesUtilChains: true
          protectKernelDefaults: true
          seccompDefault: true
          podPidsLimit: 4096
          tlsMinVersion: VersionTLS12
          tlsCipherSuites:
          - TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
          - TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
          - TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384
          - TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384
          - TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305
          - TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305
    - name: control-plane
      set:
        admission:
          enable: [AlwaysPullImages, DenyServiceExternalIPs, NodeRestriction]
          eventRateLimit:
            limits:
            - {type: Namespace, qps: 50, burst: 100}
            - {type: User, qps: 50, burst: 100}
        audit: {preset: Metadata}
        controlPlaneMetrics: {controllerManager: Localhost, scheduler: Localhost}
        extraArgs:
          apiServer:
            profiling: "false"
            service-account-extend-token-expiration: "false"
            service-account-lookup: "true"
            tls-min-version: VersionTLS12
            tls-cipher-suites: "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,\
              TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,\
              TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305"
          controllerManager:
            profiling: "false"
            terminated-pod-gc-threshold: "1000"
          scheduler:
            profiling: "false"
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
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
      - name: enable-admission-plugins
        value: NodeRestriction,AlwaysPullImages,DenyServiceExternalIPs,EventRateLimit
      - name: profiling
        value: "false"
      - name: service-account-extend-token-expiration
        value: "false"
      - name: service-account-lookup
        value: "true"
      - name: tls-cipher-suites
        value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305
      - name: tls-min-version
        value: VersionTLS12
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/admission.yaml
        mountPath: /etc/kubernetes/capivara/admission.yaml
        name: capivara-admission-control-config-file
        pathType: File
        readOnly: true
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
    controllerManager:
      extraArgs:
      - name: bind-address
        value: 127.0.0.1
      - name: profiling
        value: "false"
      - name: terminated-pod-gc-threshold
        value: "1000"
    scheduler:
      extraArgs:
      - name: bind-address
        value: 127.0.0.1
      - name: profiling
        value: "false"
  files:
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: eventratelimit.admission.k8s.io/v1alpha1
          kind: Configuration
          limits:
          - burst: 100
            qps: 50
            type: Namespace
          - burst: 100
            qps: 50
            type: User
        name: EventRateLimit
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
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
  - content: |
      kernel.keys.root_maxbytes = 25000000
      kernel.keys.root_maxkeys = 1000000
      kernel.panic = 10
      kernel.panic_on_oops = 1
      vm.overcommit_memory = 1
      vm.panic_on_oom = 0
    path: /etc/sysctl.d/zz-capivara-kubelet.conf
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "makeIPTablesUtilChains": true,
        "podPidsLimit": 4096,
        "protectKernelDefaults": true,
        "readOnlyPort": 0,
        "seccompDefault": true,
        "streamingConnectionIdleTimeout": "5m",
        "tlsCipherSuites": [
          "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
          "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
          "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
          "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
          "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305",
          "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305"
        ],
        "tlsMinVersion": "VersionTLS12"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  preKubeadmCommands:
  - 'sysctl -p /etc/sysctl.d/zz-capivara-kubelet.conf || { echo ''capivara: sysctl
    failed'' >&2; exit 1; }'
--- # v1beta2 cloud-init: md-0
files:
- content: |
    kernel.keys.root_maxbytes = 25000000
    kernel.keys.root_maxkeys = 1000000
    kernel.panic = 10
    kernel.panic_on_oops = 1
    vm.overcommit_memory = 1
    vm.panic_on_oom = 0
  path: /etc/sysctl.d/zz-capivara-kubelet.conf
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "kind": "KubeletConfiguration",
      "makeIPTablesUtilChains": true,
      "podPidsLimit": 4096,
      "protectKernelDefaults": true,
      "readOnlyPort": 0,
      "seccompDefault": true,
      "streamingConnectionIdleTimeout": "5m",
      "tlsCipherSuites": [
        "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
        "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
        "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
        "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
        "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305",
        "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305"
      ],
      "tlsMinVersion": "VersionTLS12"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
preKubeadmCommands:
- 'sysctl -p /etc/sysctl.d/zz-capivara-kubelet.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
