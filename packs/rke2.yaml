# For classes with an RKE2 control plane. Name it beside the pack of the class's infrastructure provider.
# The class keeps every field that names a Secret or a ConfigMap, the registries, the backups to S3, and the flags, files
# and commands that would give a Cluster root access to its machines.
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: rke2-v1
spec:
  targets:
  - {name: servers, apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: RKE2ControlPlaneTemplate}
  - {name: agents, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: RKE2ConfigTemplate}

  variables:
  # Network
  - {name: cni, sets: [servers.serverConfig.cni]}
  - {name: cniMultusEnable, sets: [servers.serverConfig.cniMultusEnable]}
  - {name: clusterDNS, sets: [servers.serverConfig.clusterDNS]}
  - {name: clusterDomain, sets: [servers.serverConfig.clusterDomain]}
  - {name: serviceNodePortRange, sets: [servers.serverConfig.serviceNodePortRange]}
  - {name: tlsSan, sets: [servers.serverConfig.tlsSan], append: true}

  # Components. What the class disables stays disabled.
  - {name: ingressController, sets: [servers.serverConfig.ingressController]}
  - name: disableComponents
    description: The components that RKE2 does not run, besides those that the class disables.
  - name: disableComponents.kubernetesComponents
    sets: [servers.serverConfig.disableComponents.kubernetesComponents]
    append: true
  - name: disableComponents.pluginComponents
    sets: [servers.serverConfig.disableComponents.pluginComponents]
    append: true

  # etcd
  - name: etcd
    sets: [servers.serverConfig.etcd]
    fields: [exposeMetrics, backupConfig.scheduleCron, backupConfig.retention, backupConfig.disableAutomaticSnapshots]

  # Both servers and agents
  - {name: cisProfile, sets: [servers.agentConfig.cisProfile, agents.agentConfig.cisProfile]}
  - {name: nodeLabels, sets: [servers.agentConfig.nodeLabels, agents.agentConfig.nodeLabels], append: true}
  - {name: nodeTaints, sets: [servers.agentConfig.nodeTaints, agents.agentConfig.nodeTaints], append: true}
