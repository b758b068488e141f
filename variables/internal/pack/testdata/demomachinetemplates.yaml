apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: demomachinetemplates.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: DemoMachineTemplate, plural: demomachinetemplates}
  scope: Namespaced
  versions:
  - {name: v1alpha1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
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
                    required: [flavor]
                    properties:
                      flavor:
                        description: flavor is the size of the machine.
                        type: string
                        enum: [small, large]
                        x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]
                      sshKeyName: {type: string, pattern: '^[a-z]*$', maxLength: 20, nullable: true}
                      spot: {type: boolean, default: true}
                      memoryMiB: {type: integer, multipleOf: 4, minimum: 0}
                      cpuShare: {type: number, minimum: 0.25, maximum: 1}
                      port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                      extra: {x-kubernetes-preserve-unknown-fields: true}
                      tags: {type: array, x-kubernetes-list-type: set, minItems: 1, items: {type: string, maxLength: 10}}
                      addresses:
                        type: array
                        maxItems: 8
                        items: {type: string, maxLength: 64}
                        x-kubernetes-validations: [{rule: "self.all(a, isIP(a))", message: must be addresses}, {rule: size(self) != 3}]
                      labels: {type: object, additionalProperties: {type: string}}
                      image:
                        type: object
                        x-kubernetes-validations: [{rule: has(self.id) != has(self.filter), message: give an id or a filter}]
                        properties:
                          id: {type: string}
                          filter: {type: object, properties: {name: {type: string}}}
                      rootVolume:
                        type: object
                        required: [sizeGiB, type]
                        x-kubernetes-validations: [{rule: "self.type == 'ssd' || !has(self.iops)", message: only ssd has iops}]
                        properties:
                          sizeGiB: {type: integer, minimum: 8, maximum: 1000}
                          type: {type: string, default: hdd}
                          iops: {type: integer}
                      network:
                        type: object
                        properties:
                          ports:
                            type: array
                            maxItems: 8
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys: [name]
                            items: {type: object, required: [name], properties: {name: {type: string, maxLength: 63}, mtu: {type: integer}}}
