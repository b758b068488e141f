# A class with variables and inline patches of its own. Its provider is the made-up one in ../pack/provider.yaml.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: acme
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DemoClusterTemplate
      name: acme
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: acme
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: AcmeMachineTemplate
        name: acme
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
          kind: KubeadmConfigTemplate
          name: acme
      infrastructure:
        templateRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
          kind: AcmeMachineTemplate
          name: acme
  variables:
  - name: size
    required: true
    schema:
      openAPIV3Schema:
        type: string
  - name: diskGiB
    required: false
    schema:
      openAPIV3Schema:
        type: integer
        default: 50
        maximum: 500
  - name: image
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: The name of the image, without the Kubernetes version.
  - name: timeServers
    required: false
    schema:
      openAPIV3Schema:
        type: array
        items:
          type: string
  patches:
  - name: machines
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: AcmeMachineTemplate
        matchResources:
          controlPlane: true
          machineDeploymentClass:
            names: [worker]
      jsonPatches:
      - op: replace
        path: /spec/template/spec/size
        valueFrom:
          variable: size
      - op: replace
        path: /spec/template/spec/disk/sizeGiB
        valueFrom:
          variable: diskGiB
  - name: image
    enabledIf: "{{ if .image }}true{{ end }}"
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: AcmeMachineTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: replace
        path: /spec/template/spec/image
        valueFrom:
          template: "name: {{ .image }}-{{ .builtin.controlPlane.version }}"
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: AcmeMachineTemplate
        matchResources:
          machineDeploymentClass:
            names: [worker]
      jsonPatches:
      - op: replace
        path: /spec/template/spec/image
        valueFrom:
          template: "name: {{ .image }}-{{ .builtin.machineDeployment.version }}"
  - name: timeServers
    enabledIf: "{{ if .timeServers }}true{{ end }}"
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/ntp
        valueFrom:
          template: "{enabled: true, servers: {{ toJson .timeServers }}}"
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names: [worker]
      jsonPatches:
      - op: add
        path: /spec/template/spec/ntp
        valueFrom:
          template: "{enabled: true, servers: {{ toJson .timeServers }}}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoClusterTemplate
metadata:
  name: acme
spec:
  template:
    spec:
      region: demo
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AcmeMachineTemplate
metadata:
  name: acme
spec:
  template:
    spec:
      size: small
      image: {name: ubuntu}
      disk: {sizeGiB: 40, type: ssd}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: acme
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            certSANs: [localhost]
        initConfiguration:
          nodeRegistration:
            name: "{{ local_hostname }}"
        joinConfiguration:
          nodeRegistration:
            name: "{{ local_hostname }}"
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: acme
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ local_hostname }}"
