pack: docker
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kindPrefix: Dev
class:
  cluster: {backend: {docker: {}}}
  machines: {backend: {docker: {preLoadImages: [cni]}}}
accepted:
- {name: nodeImageRepository, value: example.com/node, alone: true, machines: {backend: {docker: {customImage: "example.com/node:v1.34.1_rke2r1"}}}}
- {name: customImage, value: "example.com/node:latest", machines: {backend: {docker: {customImage: "example.com/node:latest"}}}}
- {name: preLoadImages, value: [shop], machines: {backend: {docker: {preLoadImages: [cni, shop]}}}}
- {name: failureDomains, value: &domains [{name: a, controlPlane: true}], cluster: {backend: {docker: {failureDomains: *domains}}}}
- {name: loadBalancer, value: &image {imageRepository: example.com, imageTag: v1}, cluster: {backend: {docker: {loadBalancer: *image}}}}
refused:
- {name: failureDomains, value: [{controlPlane: true}], message: "name: Required value"}
