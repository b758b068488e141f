Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Class: |2-

  files: [{path: /etc/class, content: from the class, permissions: "0644"}]
  preKubeadmCommands: [echo class before]
  postKubeadmCommands: [echo class after]
  users: [{name: class}]
Infrastructure:
  Kind: OpenStackClusterTemplate
  Spec: '{identityRef: {name: class, cloudName: class, region: RegionOne}}'
Values:
  workloadSecrets: |
    - secretName: image-credentials
      target: {namespace: kube-system, name: image-credentials}
      keys: [token]
    - secretName: ccm-manifests
      format: Manifests
--- # v1beta2 cloud-init: no patch
--- # v1beta2 ignition: no patch
--- # v1beta1 cloud-init: no patch
--- # v1beta1 ignition: no patch
