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
  openstack: |
    credentials: {secretName: openstack, cloud: openstack}
    cloudConfig:
      loadBalancer: {provider: ovn, floatingNetworkID: 0a1b2c3d}
--- # v1beta2 cloud-init: infrastructure
identityRef:
  cloudName: openstack
  name: openstack
  region: RegionOne
--- # v1beta2 ignition: infrastructure
identityRef:
  cloudName: openstack
  name: openstack
  region: RegionOne
--- # v1beta1 cloud-init: infrastructure
identityRef:
  cloudName: openstack
  name: openstack
  region: RegionOne
--- # v1beta1 ignition: infrastructure
identityRef:
  cloudName: openstack
  name: openstack
  region: RegionOne
