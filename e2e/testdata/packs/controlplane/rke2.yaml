pack: rke2
kindPrefix: RKE2
class:
  controlPlane:
    rolloutStrategy: {type: RollingUpdate}
    serverConfig: {tlsSan: [localhost], disableComponents: {kubernetesComponents: [cloudController]}, etcd: {backupConfig: {directory: /backups}}}
  bootstrap: {agentConfig: {nodeLabels: [role=worker]}}
accepted:
- {name: cni, value: cilium, controlPlane: {serverConfig: {cni: cilium}}}
- {name: cniMultusEnable, value: true, controlPlane: {serverConfig: {cniMultusEnable: true}}}
- {name: clusterDNS, value: 10.43.0.10, controlPlane: {serverConfig: {clusterDNS: 10.43.0.10}}}
- {name: clusterDomain, value: shop.local, controlPlane: {serverConfig: {clusterDomain: shop.local}}}
- {name: serviceNodePortRange, value: 30000-30100, controlPlane: {serverConfig: {serviceNodePortRange: 30000-30100}}}
- {name: tlsSan, value: [api.example.com], controlPlane: {serverConfig: {tlsSan: [localhost, api.example.com]}}}
- {name: ingressController, value: [traefik], controlPlane: {serverConfig: {ingressController: [traefik]}}}
- name: disableComponents
  value: {kubernetesComponents: [kubeProxy], pluginComponents: [rke2-metrics-server]}
  controlPlane:
    serverConfig: {disableComponents: {kubernetesComponents: [cloudController, kubeProxy], pluginComponents: [rke2-metrics-server]}}
- name: etcd
  value: &etcd {exposeMetrics: true, backupConfig: {scheduleCron: "0 */6 * * *", retention: "10", disableAutomaticSnapshots: false}}
  controlPlane: {serverConfig: {etcd: *etcd}}
- {name: cisProfile, value: cis, controlPlane: &cis {agentConfig: {cisProfile: cis}}, bootstrap: *cis}
- name: nodeLabels
  value: [team=shop]
  controlPlane: {agentConfig: {nodeLabels: [team=shop]}}
  bootstrap: {agentConfig: {nodeLabels: [role=worker, team=shop]}}
- {name: nodeTaints, value: &taints ["team=shop:NoSchedule"], controlPlane: &agent {agentConfig: {nodeTaints: *taints}}, bootstrap: *agent}
refused:
- {name: cni, value: weave, message: calico}
- {name: etcd, value: {backupConfig: {s3: {endpoint: s3.example.com}}}, message: s3}
