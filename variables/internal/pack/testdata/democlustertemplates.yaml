apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: democlustertemplates.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: DemoClusterTemplate, plural: democlustertemplates}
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
              template:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      region: {type: string}
                      tags: {type: array, items: {type: string}}
