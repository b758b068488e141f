# For classes of Cluster API's Docker provider. It covers the Dev kinds with the Docker backend, and the older Docker kinds.
# The class keeps extraMounts, which would give a Cluster the files of the host.
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: docker-v1
spec:
  targets:
  - {name: devCluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate}
  - {name: devMachines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate}
  - {name: dockerCluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerClusterTemplate}
  - {name: dockerMachines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerMachineTemplate}

  variables:
  # Machines
  - name: nodeImageRepository
    description: The machines' image without its tag, such as kindest/node. The tag follows their Kubernetes version.
    schema: {type: string, minLength: 1}
    sets: [devMachines.backend.docker.customImage, dockerMachines.customImage]
    # A version may have a plus sign, and a tag may not.
    value: "self + ':' + version.replace('+', '_')"
  - name: customImage
    description: The machines' image with its tag. It wins over nodeImageRepository.
    sets: [devMachines.backend.docker.customImage, dockerMachines.customImage]
  - name: preLoadImages
    sets: [devMachines.backend.docker.preLoadImages, dockerMachines.preLoadImages]
    append: true

  # Cluster
  - name: failureDomains
    sets: [devCluster.backend.docker.failureDomains, dockerCluster.failureDomains]
  - name: loadBalancer
    description: The image of the load balancer in front of the API server.
    sets: [devCluster.backend.docker.loadBalancer, dockerCluster.loadBalancer]
    fields: [imageRepository, imageTag]
