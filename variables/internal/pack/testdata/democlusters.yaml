apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: democlusters.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: DemoCluster, plural: democlusters}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              region: {type: string}
              tags: {type: array, items: {type: string}}
              resourceGroup: {type: string, maxLength: 5}
