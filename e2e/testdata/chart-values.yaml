# Another value than the default for everything in the chart that can be set together.
image:
  repository: registry.example.com/capivara
  tag: v0.1.7
  digest: sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
  pullPolicy: Always
imagePullSecrets: [{name: registry}]
replicas: 3
resources: {requests: {cpu: 1, memory: 256Mi}, limits: {memory: 1Gi}}
goMemoryLimit: 800MiB
extraArgs: [--v=2]
podLabels: {team: platform}
podAnnotations: {example.com/scrape: "true"}
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: Exists}]}]
tolerations: [{operator: Exists}]
topologySpreadConstraints: []
certificate:
  issuerRef: {kind: ClusterIssuer, name: company}
argoCD: {namespace: argocd}
metrics:
  enabled: true
  readers: [{namespace: monitoring, name: prometheus-k8s}]
  serviceMonitor: {enabled: true, labels: {release: monitoring}, interval: 1m}
  prometheusRule: {enabled: true, labels: {release: monitoring}}
networkPolicy:
  enabled: true
  clusterAPINamespace: cluster-api
  metricsNamespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
rolloutAnnotationsPolicy: false
extensionConfig:
  name: acme
  namespaceSelector: {matchExpressions: [{key: legacy, operator: DoesNotExist}]}
  settings:
    outputRevision: 2
    fleetPacks: company-v1
    values.ntp: {servers: [time.example.com]}
    values.kubelet: {podPidsLimit: 4000000}
    values.users: "[]"
packs:
  company-v1:
    targets: [{name: workers, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate}]
    variables:
    - name: commands
      description: "Text that is neither a template nor HTML: {{ .Release.Name }} <&>\n\n"
      sets: [workers.postKubeadmCommands]
      default: ["yes", "0123"]
      schema: {maxItems: 1000000, default: null}
register:
  activeDeadlineSeconds: 3600
  resources: {requests: {cpu: 20m, memory: 32Mi}, limits: {memory: 128Mi}}
