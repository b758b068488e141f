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
