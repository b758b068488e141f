ntp: {servers: [0.pool.example.com, 10.0.0.123, "2001:db8::123"]}
users:
- name: ops
  groups: [adm, docker]
  shell: /bin/bash
  sudo: "ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}"
  sshAuthorizedKeys: ["ssh-ed25519 AAAAEXAMPLE \"Zoë's\" key: #1"]
  passwordHashFrom: {name: ops-password, key: hash}
- {name: first.last, sudo: "ALL=(ALL) ALL"}
- {name: default}
proxy:
  http: http://proxy.example.com:3128
  https: http://proxy.example.com:3128
  noProxy: [.example.com, 10.8.0.0/20]
  apiServer: true
trustedCAs:
- {name: corp, pem: CERTIFICATE}
- {name: lab, pemFrom: {name: lab-ca, key: ca.crt}}
registries:
  hosts:
  - host: docker.io
    mirrorsOnly: true
    mirrors:
    - {url: "https://z.example.com:8443/hub", ca: CERTIFICATE, credentialsSecretName: harbor, forwardCredentials: true}
    - {url: "https://a.example.com", caFrom: {name: lab-ca, key: ca.b64, encoding: base64}, forwardCredentials: true}
  - {host: "registry.example.com:5000", insecureSkipVerify: true}
  - {host: _default, mirrors: [{url: "http://localhost:5000/v2/", forwardCredentials: true}]}
  pullSecretName: regcred
  sandboxImage: registry.example.com/k8s/pause:3.10.1
credentialProviders:
- {name: ecr-credential-provider, matchImages: ["*.dkr.ecr.*.amazonaws.com"]}
- name: acme
  path: /opt/acme/login
  matchImages: ["registry.example.com:5000/team"]
  defaultCacheDuration: 1h30m
  apiVersion: credentialprovider.kubelet.k8s.io/v1
  args: [get, "{{ credentials }}"]
  env: [{name: ACME_PROFILE, value: nodes}]
  tokenAttributes:
    serviceAccountTokenAudience: registry.example.com
    cacheType: ServiceAccount
    requireServiceAccount: true
    requiredServiceAccountAnnotationKeys: [example.com/role]
    optionalServiceAccountAnnotationKeys: [example.com/team]
kubelet:
  maxPods: 200
  podPidsLimit: 4096
  kubeReserved: {cpu: 1000m, memory: 512Mi}
  systemReserved: {memory: 12Mi}
  reservedSystemCPUs: "0"
  reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]
  evictionHard: {memory.available: 500Mi}
  evictionSoft: {nodefs.available: 15%}
  evictionSoftGracePeriod: {nodefs.available: 1m30s}
  evictionMaxPodGracePeriod: 60
  evictionPressureTransitionPeriod: 2m
  imageGCHighThresholdPercent: 70
  imageGCLowThresholdPercent: 50
  imageMinimumGCAge: 5m
  imageMaximumGCAge: 168h
  containerLogMaxSize: 50Mi
  containerLogMaxFiles: 3
  maxParallelImagePulls: 4
  registryPullQPS: 0
  registryBurst: 20
  cpuManagerPolicy: static
  cpuManagerPolicyOptions: {full-pcpus-only: "true"}
  memoryManagerPolicy: Static
  topologyManagerPolicy: best-effort
  topologyManagerScope: pod
  shutdownGracePeriod: 30s
  shutdownGracePeriodCriticalPods: 10s
  featureGates: {GracefulNodeShutdown: true}
  protectKernelDefaults: true
  seccompDefault: true
  readOnlyPort: 0
  eventRecordQPS: 0
  tlsMinVersion: VersionTLS12
  tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]
  clusterDNS: [169.254.20.10, "fd00::a"]
  allowedUnsafeSysctls: [net.core.somaxconn, "kernel.msg*"]
  failSwapOn: false
  memorySwap: {swapBehavior: LimitedSwap}
node:
  labels: {example.com/tier: gold, node.kubernetes.io/pool: ""}
  taints: [{key: dedicated, value: batch, effect: NoSchedule}, {key: draining, effect: NoExecute}]
  sysctls: {vm.max_map_count: "262144", net.ipv4.ip_local_port_range: "1024 65000"}
  kernelModules: [br_netfilter, ip_vs]
nodeSetup:
  files:
  - {path: /etc/motd, content: hello, permissions: "644", owner: "root:root"}
  - {path: /opt/bin/count, content: "#!/bin/sh\necho ${#1}\n", permissions: "0755"}
  - {path: /etc/empty, content: ""}
  - {path: /etc/token, contentFrom: {name: token, key: token}}
  preKubeadmCommands: ["echo '{{ not jinja }}'", "export STAGE=one"]
  postKubeadmCommands: [echo joined]
extraArgs:
  apiServer: {event-ttl: 2h}
  controllerManager: {terminated-pod-gc-threshold: "100"}
  scheduler: {profiling: "false"}
  etcd: {quota-backend-bytes: "8589934592"}
  kubelet: {v: "2"}
  mounts: {scheduler: [{path: /var/log/scheduler, type: DirectoryOrCreate, writable: true}]}
apiServer: {certSANs: [api.example.com, "*.api.example.com", 203.0.113.10, "2001:db8::10"]}
oidc:
  issuers:
  - url: https://id.example.com
    audiences: [kubernetes, dashboard]
    username: {claim: email, prefix: "oidc:"}
    groups: {claim: groups, prefix: "oidc:"}
    requiredClaims: {hd: example.com}
    requiredGroups: [platform, "a \"b\" {{ c }}"]
    ca: CERTIFICATE
  - url: https://ci.example.com/realms/build
    audiences: [kubernetes]
    username: {claim: sub, prefix: ""}
    discoveryURL: https://ci.internal/realms/build/.well-known/openid-configuration
    groups: {expression: claims.realm_access.roles}
    uid: {claim: sub}
    extra: [{key: example.com/job, valueExpression: 'claims.?job.orValue("")'}]
    claimValidationRules: [{expression: "claims.exp - claims.nbf\n  <= 3600", message: the token lasts too long}]
    userValidationRules: [{expression: "!user.username.startsWith('system:')"}]
    caFrom: {name: lab-ca, key: ca.crt}
audit:
  policy: {omitStages: [RequestReceived], rules: [{level: Metadata, verbs: [create, delete]}, {level: None}]}
  log: {maxAgeDays: 7, maxBackups: 3, maxSizeMB: 50}
podSecurity:
  enforce: baseline
  audit: restricted
  warn: restricted
  version: v1.34
  exemptNamespaces: [storage]
  exemptUsernames: [installer]
  exemptRuntimeClasses: [kata]
admission:
  enable: [AlwaysPullImages, DenyServiceExternalIPs]
  disable: [DefaultStorageClass]
  eventRateLimit: {limits: [{type: Server, qps: 50, burst: 100}, {type: Namespace, qps: 10, burst: 20, cacheSize: 2000}]}
encryptionAtRest: {configFrom: {name: encryption, key: config.yaml}}
controlPlaneMetrics: {controllerManager: AllInterfaces, scheduler: Localhost, etcd: AllInterfaces}
controlPlaneImages:
  repository: registry.example.com/k8s
  etcd: {repository: registry.example.com/etcd, tag: 3.6.4-0}
  coreDNS: {repository: registry.example.com/dns, tag: v1.12.1}
certificateRenewal: {daysBeforeExpiry: 30}
kubeVIP: {address: "2001:db8::20", port: 7443, interface: bond0.100, image: "registry.example.com/kube-vip:v0.8.9", env: {svc_enable: "true"}}
kubeProxy:
  mode: IPVS
  ipvs: {scheduler: lc, strictARP: true}
  conntrack: {maxPerCore: 0, min: 262144, tcpEstablishedTimeout: 2h, tcpCloseWaitTimeout: 0s}
  metrics: AllInterfaces
