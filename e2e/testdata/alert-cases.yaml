# For `promtool test rules`: two hours of a healthy installation, and two of one where all goes wrong.
rule_files: [alerts.yaml]
tests:
- name: healthy, with one replica away and short troubles
  interval: 1m
  input_series:
  - {series: 'up{job="capivara",instance="a"}', values: 1x120}
  - {series: 'up{job="capivara",instance="b"}', values: 0x120}
  - {series: 'capivara_controllers_running{instance="a"}', values: 1x50 0x3 1x65}
  - {series: 'capivara_hook_calls_total{handler="generate-patches",result="success"}', values: 0+60x120}
  - {series: 'capivara_hook_calls_total{handler="generate-patches",result="failure"}', values: 0x50 3x69}
  - {series: 'capivara_hook_calls_total{handler="generate-patches",result="refused"}', values: 0x50 3x69}
  - {series: 'capivara_hook_calls_total{handler="generate-patches",result="panic"}', values: 0x120}
  - {series: 'capivara_hook_duration_seconds_bucket{handler="generate-patches",le="0.1"}', values: 0+60x120}
  - {series: 'capivara_hook_duration_seconds_bucket{handler="generate-patches",le="+Inf"}', values: 0+60x120}
  - {series: 'capivara_clusters{condition="WorkloadSecretsDelivered",status="True"}', values: 9x120}
  - {series: 'capivara_clusters{condition="WorkloadSecretsDelivered",status="False"}', values: 1x20 0x99}
  - {series: 'capivara_packs{ready="True"}', values: 3x120}
  - {series: 'capivara_packs{ready="False"}', values: 1x20 0x99}
  - {series: 'capivara_pack_cache_synced{instance="a"}', values: 0x3 1x116}
  - {series: 'capivara_clusters{condition="CapivaraUpToDate",status="False"}', values: 80x120}
  - {series: 'capivara_rollout_halted{policy="fleet"}', values: 0x50 1x3 0x65}
  - {series: 'capivara_rollout_ready{policy="fleet"}', values: 0x20 1x99}
  - {series: capivara_certificate_expiry_timestamp_seconds, values: 2592000x120}
  promql_expr_test:
  - {expr: 'count_over_time(ALERTS{alertstate="firing"}[2h])', eval_time: 2h, exp_samples: []}
- name: failing
  interval: 1m
  input_series:
  - {series: 'up{job="capivara",instance="a"}', values: 0x120}
  - {series: 'capivara_controllers_running{instance="a"}', values: 0x120}
  - {series: 'capivara_hook_calls_total{handler="generate-patches",result="failure"}', values: 0+1x120}
  - {series: 'capivara_hook_calls_total{handler="generate-patches",result="refused"}', values: 0+1x120}
  - {series: 'capivara_hook_calls_total{handler="generate-patches",result="panic"}', values: 0x110 1x9}
  - {series: 'capivara_hook_duration_seconds_bucket{handler="generate-patches",le="2.5"}', values: 0x120}
  - {series: 'capivara_hook_duration_seconds_bucket{handler="generate-patches",le="5"}', values: 0+60x120}
  - {series: 'capivara_hook_duration_seconds_bucket{handler="generate-patches",le="+Inf"}', values: 0+60x120}
  - {series: 'capivara_clusters{condition="WorkloadSecretsDelivered",status="False"}', values: 1x120}
  - {series: 'capivara_packs{ready="False"}', values: 1x120}
  - {series: 'capivara_pack_cache_synced{instance="a"}', values: 0x120}
  - {series: 'capivara_rollout_halted{policy="fleet",instance="a"}', values: 1x117 stale}
  - {series: 'capivara_rollout_halted{policy="fleet",instance="b"}', values: _x118 1x2}
  - {series: 'capivara_rollout_halted{policy="other",instance="a"}', values: 0x120}
  - {series: 'capivara_rollout_ready{policy="fleet"}', values: 1x120}
  - {series: 'capivara_rollout_ready{policy="other"}', values: 0x120}
  - {series: capivara_certificate_expiry_timestamp_seconds, values: 86400x120}
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 2h
    exp_samples:
    - {labels: '{alertname="CapivaraDown"}', value: 1}
    - {labels: '{alertname="CapivaraControllersStopped"}', value: 1}
    - {labels: '{alertname="CapivaraHookFailing"}', value: 1}
    - {labels: '{alertname="CapivaraHookPanicked"}', value: 1}
    - {labels: '{alertname="CapivaraRefusingRequests"}', value: 1}
    - {labels: '{alertname="CapivaraHookSlow"}', value: 1}
    - {labels: '{alertname="CapivaraClustersFailing"}', value: 1}
    - {labels: '{alertname="CapivaraPacksNotReady"}', value: 1}
    - {labels: '{alertname="CapivaraPacksUnread"}', value: 1}
    - {labels: '{alertname="CapivaraRolloutHalted"}', value: 1}
    - {labels: '{alertname="CapivaraRolloutPolicyNotReady"}', value: 1}
    - {labels: '{alertname="CapivaraCertificateExpiring"}', value: 1}
  - expr: count by (alertname, policy) (ALERTS{alertstate="firing",policy!=""})
    eval_time: 2h
    exp_samples:
    - {labels: '{alertname="CapivaraRolloutHalted",policy="fleet"}', value: 1}
    - {labels: '{alertname="CapivaraRolloutPolicyNotReady",policy="other"}', value: 1}
