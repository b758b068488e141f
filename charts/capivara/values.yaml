image:
  # Where you pushed the image, without a tag. It is required, unless the chart comes from `make release`.
  repository: ""
  # Defaults to the chart's appVersion.
  tag: ""
  # Such as sha256:..., to pin the image.
  digest: ""
  pullPolicy: ""
imagePullSecrets: []

# Cluster API's core manager cannot start while no replica answers, so there must be at least one.
replicas: 2

# The request is enough for 1,000 Clusters with packs. The limit leaves room for many large requests at once.
resources:
  requests:
    cpu: 100m
    memory: 192Mi
  limits:
    memory: 512Mi
# GOMEMLIMIT. Keep it at about four fifths of the memory limit.
goMemoryLimit: 400MiB

# More flags for `capivara serve`, such as --v=2.
extraArgs: []
podLabels: {}
podAnnotations: {}

priorityClassName: ""
nodeSelector: {}
affinity: {}
# Capivara must be able to run on every node where Cluster API's managers can.
tolerations:
- key: node-role.kubernetes.io/control-plane
  effect: NoSchedule
topologySpreadConstraints:
- topologyKey: kubernetes.io/hostname
  maxSkew: 1
  whenUnsatisfiable: ScheduleAnyway
  matchLabelKeys: [pod-template-hash]
  labelSelector:
    matchLabels:
      app.kubernetes.io/name: capivara

# With neither of these, cert-manager makes a CA for Capivara, and signs the serving certificate with it.
certificate:
  # Your own Secret in the release's namespace, with tls.crt, tls.key and ca.crt, for the name capivara.<namespace>.svc.
  # The chart then needs no cert-manager.
  existingSecret: ""
  # Your own issuer of cert-manager, such as {kind: ClusterIssuer, name: company}. It must write ca.crt.
  issuerRef: {}

# Runs no controllers and gives the pods no permissions. Packs, rollouts, kubeconfig metadata, Secret delivery and Argo CD
# need them.
hooksOnly: false

argoCD:
  # Argo CD's namespace, which must exist. If it is set, Capivara gets a Role for the Secrets there, and registers the
  # Clusters that have the variable argoCD.
  namespace: ""

metrics:
  # Serves the metrics on the pod's address, over HTTPS and for authorised callers.
  enabled: false
  # The ServiceAccounts that may read them, such as {namespace: monitoring, name: prometheus-k8s}.
  readers: []
  # These two need the Prometheus Operator's CRDs. Its Prometheus may select them by their labels.
  serviceMonitor:
    enabled: false
    labels: {}
    interval: ""
  prometheusRule:
    enabled: false
    labels: {}

networkPolicy:
  enabled: false
  # The namespace of Cluster API's core manager, which alone may call the hooks.
  clusterAPINamespace: capi-system
  # Selects the namespaces that may reach the metrics. Defaults to {matchLabels: {metrics: enabled}}.
  metricsNamespaceSelector: {}

# Adds a MutatingAdmissionPolicy, if the cluster has that kind, so that server-side apply can change a Cluster's value to {}.
emptyValuesPolicy: true

# Adds a ValidatingAdmissionPolicy, without which a Cluster's owner can take a rollout's change early, or never.
rolloutAnnotationsPolicy: true

extensionConfig:
  # Classes name the hooks by it, as in generate-patches.capivara.
  name: capivara
  # Selects the namespaces whose Clusters may use Capivara. Defaults to all.
  namespaceSelector: {}
  # The settings for every class. A change can roll the machines of every Cluster, so run `capivara plan` on it first.
  # `pack` and each `values.<name>` may be structured YAML. A string in `values.<name>` is that string, unless it starts
  # with {, [ or a quote. It is then read as YAML.
  settings: {}

# The spec of each VariablePack, by the pack's name. A spec cannot be changed, and the chart never deletes a pack.
packs: {}

# The Job that applies the packs and the ExtensionConfig, after the Deployment has rolled out.
register:
  activeDeadlineSeconds: 900
  resources:
    requests:
      cpu: 10m
      memory: 64Mi
    limits:
      memory: 256Mi

# Makes `helm template` also print the ExtensionConfig and the packs, for `capivara plan`. Never install with it.
preview: false
