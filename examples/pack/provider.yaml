# This CRD stands in for the one that your infrastructure provider installs. Nothing in it is special to Capivara.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: acmemachinetemplates.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: AcmeMachineTemplate
    plural: acmemachinetemplates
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
                    required: [size, image]
                    properties:
                      size:
                        description: The size of the machine.
                        type: string
                        enum: [small, medium, large]
                      image:
                        description: The image that the machine boots.
                        type: object
                        properties:
                          id: {type: string}
                          name: {type: string}
                        x-kubernetes-validations:
                        - {rule: has(self.id) != has(self.name), message: must have either an id or a name}
                      disk:
                        description: The root disk.
                        type: object
                        properties:
                          sizeGiB: {description: The size of the root disk., type: integer, minimum: 20, maximum: 2000}
                          type: {description: The storage behind the root disk., type: string, enum: [hdd, ssd]}
                      networks:
                        description: The networks that the machine joins.
                        type: array
                        maxItems: 4
                        items:
                          type: object
                          properties:
                            name: {type: string}
                      tags:
                        description: The tags of the machine.
                        type: array
                        items: {type: string, pattern: "^[a-z0-9-]+$"}
                      labels:
                        description: The labels of the machine.
                        type: object
                        additionalProperties: {type: string}
