apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: capivara
  namespace: capivara-system
spec:
  groups:
  - name: capivara
    rules:
    - alert: CapivaraDown
      expr: absent(up{job="capivara"} == 1)
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: No replica of Capivara answers.
        description: Clusters that use it are not reconciled, and Cluster API's core manager cannot start.
    - alert: CapivaraControllersStopped
      expr: sum(capivara_controllers_running) == 0
      for: 10m
      labels:
        severity: warning
      annotations:
        summary: No replica runs Capivara's controllers.
        description: Kubeconfig metadata is not applied, and rotated Secrets reach neither workload clusters nor Argo CD. The log says why.
    - alert: CapivaraHookFailing
      expr: sum by (handler) (rate(capivara_hook_calls_total{result="failure"}[20m])) > 0
      for: 30m
      labels:
        severity: warning
      annotations:
        summary: Calls of {{ $labels.handler }} keep failing.
        description: A Cluster's TopologyReconciled or a ClusterClass's VariablesReady condition has the message.
    - alert: CapivaraHookPanicked
      expr: sum by (handler) (increase(capivara_hook_calls_total{result="panic"}[20m])) > 0
      labels:
        severity: warning
      annotations:
        summary: A call of {{ $labels.handler }} panicked.
        description: This is a bug in Capivara. The log has the stack.
    - alert: CapivaraRefusingRequests
      expr: sum(rate(capivara_hook_calls_total{result="refused"}[5m])) > 0
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: Capivara keeps refusing requests.
        description: They are malformed, too large or too slow. The log has the reason and the sender's address.
    - alert: CapivaraHookSlow
      expr: histogram_quantile(0.99, sum by (handler, le) (rate(capivara_hook_duration_seconds_bucket[10m]))) > 2.5
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: Calls of {{ $labels.handler }} are slow.
        description: Cluster API gives up after 10 seconds. See whether the pods are short of CPU or memory.
    - alert: CapivaraClustersFailing
      # A Cluster can wait for its turn in a rollout for days.
      expr: max by (condition) (capivara_clusters{status!="True",condition!="CapivaraUpToDate"}) > 0
      for: 1h
      labels:
        severity: warning
      annotations:
        summary: Some Clusters have been without {{ $labels.condition }} for an hour.
        description: The condition's message on each Cluster says what to do.
    - alert: CapivaraPacksNotReady
      expr: max(capivara_packs{ready="False"}) > 0
      for: 30m
      labels:
        severity: warning
      annotations:
        summary: Some VariablePacks are not ready.
        description: Clusters whose classes use them are not reconciled. kubectl get variablepacks shows which they are.
    - alert: CapivaraPacksUnread
      expr: capivara_pack_cache_synced == 0
      for: 10m
      labels:
        severity: warning
      annotations:
        summary: The replica {{ $labels.instance }} cannot read the VariablePacks.
        description: Its calls fail for the classes that use packs. Its log says why.
    - alert: CapivaraRolloutHalted
      expr: max by (policy) (capivara_rollout_halted) == 1
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: The rollout of RolloutPolicy {{ $labels.policy }} has halted.
        description: A Cluster could not take the change, and no other gets it. capivara rollout status {{ $labels.policy }} shows the cause.
    - alert: CapivaraRolloutPolicyNotReady
      expr: min by (policy) (capivara_rollout_ready) == 0
      for: 30m
      labels:
        severity: warning
      annotations:
        summary: RolloutPolicy {{ $labels.policy }} is not ready, or does not exist.
        description: Changes do not reach its Clusters. capivara rollout status says why.
    - alert: CapivaraCertificateExpiring
      expr: min(capivara_certificate_expiry_timestamp_seconds) - time() < 7 * 24 * 3600
      for: 15m
      labels:
        severity: critical
      annotations:
        summary: Capivara's serving certificate expires within a week.
        description: Every hook call will fail then. See why cert-manager has not renewed capivara-serving-cert.
