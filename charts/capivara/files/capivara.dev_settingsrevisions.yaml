---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move: ""
  name: settingsrevisions.capivara.dev
spec:
  group: capivara.dev
  names:
    categories:
    - cluster-api
    kind: SettingsRevision
    listKind: SettingsRevisionList
    plural: settingsrevisions
    singular: settingsrevision
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.packs[*].name
      name: Packs
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          SettingsRevision records what the settings of a ClusterClass were, so that a Cluster can keep them until its
          RolloutPolicy gives it newer ones. Capivara creates these objects, and deletes each when no Cluster has it any longer.
          The name is a digest of the spec.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec cannot be changed.
            properties:
              classVariables:
                description: classVariables are the names of the variables that the
                  class declared itself.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              packs:
                description: packs are the VariablePacks that the settings name.
                items:
                  description: PackDigest identifies the content of a VariablePack,
                    whose name could be used again for another.
                  properties:
                    digest:
                      description: digest is that of its spec.
                      type: string
                    name:
                      description: name is the name of the VariablePack.
                      type: string
                  required:
                  - digest
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              settings:
                additionalProperties:
                  type: string
                description: settings are those of the class, over those of the ExtensionConfig.
                  The ones that take effect at once are left out.
                type: object
            type: object
            x-kubernetes-validations:
            - message: the spec of a SettingsRevision cannot be changed; edit the
                settings of the ClusterClass or the ExtensionConfig
              rule: self == oldSelf
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
