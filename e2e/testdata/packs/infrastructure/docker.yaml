pack: docker
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kindPrefix: Docker
class:
  cluster: {}
  machines: {preLoadImages: [cni]}
accepted:
- {name: nodeImageRepository, value: example.com/node, alone: true, machines: {customImage: "example.com/node:v1.34.1_rke2r1"}}
- {name: customImage, value: "example.com/node:latest", machines: {customImage: "example.com/node:latest"}}
- {name: preLoadImages, value: [shop], machines: {preLoadImages: [cni, shop]}}
- {name: failureDomains, value: &domains [{name: a, controlPlane: true}], cluster: {failureDomains: *domains}}
- {name: loadBalancer, value: &image {imageRepository: example.com, imageTag: v1}, cluster: {loadBalancer: *image}}
refused:
- {name: failureDomains, value: [], message: at least 1}
