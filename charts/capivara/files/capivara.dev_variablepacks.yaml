---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move: ""
  name: variablepacks.capivara.dev
spec:
  group: capivara.dev
  names:
    categories:
    - cluster-api
    kind: VariablePack
    listKind: VariablePackList
    plural: variablepacks
    singular: variablepack
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.variables
      name: Variables
      type: integer
    - jsonPath: .status.classes
      name: Classes
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          VariablePack declares variables for ClusterClasses by naming the fields that they set. The variables' schemas come
          from the CRDs of the templates. A class uses a pack by naming it in Capivara's setting `packs`.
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
            description: |-
              spec cannot be changed. If one replica of Capivara had seen an edit and the other had not, machines would roll
              back and forth. Give a new version a new name.
            properties:
              patches:
                description: patches are written like a ClusterClass's inline patches.
                  They run before the variables are applied.
                items:
                  description: ClusterClassPatch defines a patch which is applied
                    to customize the referenced templates.
                  properties:
                    definitions:
                      description: |-
                        definitions define inline patches.
                        Note: Patches will be applied in the order of the array.
                        Note: Exactly one of Definitions or External must be set.
                      items:
                        description: PatchDefinition defines a patch which is applied
                          to customize the referenced templates.
                        properties:
                          jsonPatches:
                            description: |-
                              jsonPatches defines the patches which should be applied on the templates
                              matching the selector.
                              Note: Patches will be applied in the order of the array.
                            items:
                              description: JSONPatch defines a JSON patch.
                              properties:
                                op:
                                  description: |-
                                    op defines the operation of the patch.
                                    Note: Only `add`, `replace` and `remove` are supported.
                                  enum:
                                  - add
                                  - replace
                                  - remove
                                  type: string
                                path:
                                  description: |-
                                    path defines the path of the patch.
                                    Note: Only the spec of a template can be patched, thus the path has to start with /spec/.
                                    Note: For now the only allowed array modifications are `append` and `prepend`, i.e.:
                                    * for op: `add`: only index 0 (prepend) and - (append) are allowed
                                    * for op: `replace` or `remove`: no indexes are allowed
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                value:
                                  description: |-
                                    value defines the value of the patch.
                                    Note: Either Value or ValueFrom is required for add and replace
                                    operations. Only one of them is allowed to be set at the same time.
                                    Note: We have to use apiextensionsv1.JSON instead of our JSON type,
                                    because controller-tools has a hard-coded schema for apiextensionsv1.JSON
                                    which cannot be produced by another type (unset type field).
                                    Ref: https://github.com/kubernetes-sigs/controller-tools/blob/d0e03a142d0ecdd5491593e941ee1d6b5d91dba6/pkg/crd/known_types.go#L106-L111
                                  x-kubernetes-preserve-unknown-fields: true
                                valueFrom:
                                  description: |-
                                    valueFrom defines the value of the patch.
                                    Note: Either Value or ValueFrom is required for add and replace
                                    operations. Only one of them is allowed to be set at the same time.
                                  properties:
                                    template:
                                      description: |-
                                        template is the Go template to be used to calculate the value.
                                        A template can reference variables defined in .spec.variables and builtin variables.
                                        Note: The template must evaluate to a valid YAML or JSON value.
                                      maxLength: 10240
                                      minLength: 1
                                      type: string
                                    variable:
                                      description: |-
                                        variable is the variable to be used as value.
                                        Variable can be one of the variables defined in .spec.variables or a builtin variable.
                                      maxLength: 256
                                      minLength: 1
                                      type: string
                                  type: object
                              required:
                              - op
                              - path
                              type: object
                            maxItems: 100
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                          selector:
                            description: selector defines on which templates the patch
                              should be applied.
                            properties:
                              apiVersion:
                                description: |-
                                  apiVersion filters templates by apiVersion.
                                  apiVersion must be fully qualified domain name followed by / and a version.
                                maxLength: 317
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/[a-z]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              kind:
                                description: |-
                                  kind filters templates by kind.
                                  kind must consist of alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                type: string
                              matchResources:
                                description: matchResources selects templates based
                                  on where they are referenced.
                                minProperties: 1
                                properties:
                                  controlPlane:
                                    description: |-
                                      controlPlane selects templates referenced in .spec.ControlPlane.
                                      Note: this will match the controlPlane and also the controlPlane
                                      machineInfrastructure (depending on the kind and apiVersion).
                                    type: boolean
                                  infrastructureCluster:
                                    description: infrastructureCluster selects templates
                                      referenced in .spec.infrastructure.
                                    type: boolean
                                  machineDeploymentClass:
                                    description: |-
                                      machineDeploymentClass selects templates referenced in specific MachineDeploymentClasses in
                                      .spec.workers.machineDeployments.
                                    properties:
                                      names:
                                        description: names selects templates by class
                                          names.
                                        items:
                                          maxLength: 256
                                          minLength: 1
                                          type: string
                                        maxItems: 100
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    type: object
                                  machinePoolClass:
                                    description: |-
                                      machinePoolClass selects templates referenced in specific MachinePoolClasses in
                                      .spec.workers.machinePools.
                                    properties:
                                      names:
                                        description: names selects templates by class
                                          names.
                                        items:
                                          maxLength: 256
                                          minLength: 1
                                          type: string
                                        maxItems: 100
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    type: object
                                type: object
                            required:
                            - apiVersion
                            - kind
                            - matchResources
                            type: object
                        required:
                        - jsonPatches
                        - selector
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    description:
                      description: description is a human-readable description of
                        this patch.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    enabledIf:
                      description: |-
                        enabledIf is a Go template to be used to calculate if a patch should be enabled.
                        It can reference variables defined in .spec.variables and builtin variables.
                        The patch will be enabled if the template evaluates to `true`, otherwise it will
                        be disabled.
                        If EnabledIf is not set, the patch will be enabled per default.
                      maxLength: 256
                      minLength: 1
                      type: string
                    external:
                      description: |-
                        external defines an external patch.
                        Note: Exactly one of Definitions or External must be set.
                      properties:
                        discoverVariablesExtension:
                          description: discoverVariablesExtension references an extension
                            which is called to discover variables.
                          maxLength: 512
                          minLength: 1
                          type: string
                        generatePatchesExtension:
                          description: generatePatchesExtension references an extension
                            which is called to generate patches.
                          maxLength: 512
                          minLength: 1
                          type: string
                        settings:
                          additionalProperties:
                            type: string
                          description: |-
                            settings defines key value pairs to be passed to the extensions.
                            Values defined here take precedence over the values defined in the
                            corresponding ExtensionConfig.
                          type: object
                        validateTopologyExtension:
                          description: validateTopologyExtension references an extension
                            which is called to validate the topology.
                          maxLength: 512
                          minLength: 1
                          type: string
                      type: object
                    name:
                      description: name of the patch.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              targets:
                description: targets give short names to the templates that variables
                  set fields in.
                items:
                  description: Target selects templates of a class.
                  properties:
                    apiVersion:
                      description: apiVersion is the group and version in which the
                        class names the template.
                      maxLength: 317
                      minLength: 1
                      type: string
                    classes:
                      description: |-
                        classes selects only the workers of these MachineDeployment or MachinePool classes. A * at the start or the end
                        of a name matches anything.
                      items:
                        maxLength: 256
                        minLength: 1
                        type: string
                      maxItems: 100
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    kind:
                      description: kind is the kind of the template, such as OpenStackMachineTemplate.
                      maxLength: 63
                      minLength: 1
                      type: string
                    name:
                      description: name starts the paths in a variable's sets. It
                        is made of letters, digits, hyphens and underscores.
                      maxLength: 63
                      minLength: 1
                      type: string
                    role:
                      description: role selects only the templates of the control
                        plane, or only those of the workers. Defaults to all templates
                        of the kind.
                      enum:
                      - ControlPlane
                      - Workers
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              values:
                description: |-
                  values give values to variables, built in or from any pack. They are merged in order with what the class and each
                  Cluster set, and are never written into a Cluster.
                items:
                  description: ValuesEntry gives values to some or all Clusters of
                    the classes that use the pack.
                  properties:
                    clusterSelector:
                      description: clusterSelector selects Clusters by their labels.
                        Defaults to all Clusters.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    compute:
                      additionalProperties:
                        description: Expression is CEL.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      description: |-
                        compute has CEL expressions by the paths of the fields that get their results. A path is a variable's name, then
                        keys with dots between them, and ["a.b/c"] for a key with dots. An expression can read self, vars, builtin and version.
                      maxProperties: 32
                      type: object
                    enforce:
                      description: |-
                        enforce refuses a Cluster or an override that contradicts one of the entry's fields. They may still add others.
                        Without it, the Cluster's own fields win.
                      type: boolean
                    name:
                      description: name identifies the entry in messages. It is made
                        of letters, digits, hyphens and underscores.
                      maxLength: 63
                      minLength: 1
                      type: string
                    set:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: set has values by the names of their variables,
                        without the class's prefix.
                      maxProperties: 128
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              variables:
                description: |-
                  variables are applied in order. Where two set one field, the hook fails, unless the later one is meant to take the
                  place of the earlier, as a Cluster's value takes that of a default.
                items:
                  description: Variable declares a variable, or one field of an object
                    variable.
                  properties:
                    append:
                      description: append adds the value's items after those of the
                        template's list, and leaves out the items that the template
                        has already.
                      type: boolean
                    default:
                      description: default is written by Cluster API into each Cluster
                        that does not set the variable, and stays there.
                      x-kubernetes-preserve-unknown-fields: true
                    description:
                      description: description replaces the description from the CRD.
                      maxLength: 4096
                      type: string
                    fields:
                      description: |-
                        fields makes the variable an object with one optional entry for each of these fields below the path. Each entry
                        that a Cluster gives replaces only its own field. ["*"] offers all fields.
                      items:
                        maxLength: 512
                        type: string
                      maxItems: 128
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: name is the variable's name on a Cluster. With
                        dots, as in network.tags, it is a field of an object variable.
                      maxLength: 200
                      minLength: 1
                      type: string
                    required:
                      description: required makes every Cluster set the variable.
                      type: boolean
                    schema:
                      description: |-
                        schema is laid over the schema from the CRD, and has the keywords of a ClusterClass variable's openAPIV3Schema.
                        If it has a type, or the variable has no sets, it is the whole schema.
                      x-kubernetes-preserve-unknown-fields: true
                    sets:
                      description: |-
                        sets are the fields that the value replaces. A path is a target's name, then fields below the template's
                        spec.template.spec. [0] is an item of a list, and ["a.b/c"] is a key with dots. The schema comes from the first path.
                      items:
                        maxLength: 512
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    value:
                      description: value is a CEL expression whose result is written
                        in place of the variable's value. It can read the same as
                        when.
                      maxLength: 4096
                      type: string
                    when:
                      description: |-
                        when is a CEL expression. The variable is applied only to the templates for which it is true. It can read self,
                        vars, builtin and version.
                      maxLength: 4096
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
            type: object
            x-kubernetes-validations:
            - message: the spec of a VariablePack cannot be changed; create a pack
                with a new name, and name that in the class
              rule: self == oldSelf
          status:
            description: status is written by Capivara's controller.
            properties:
              classes:
                description: classes is the number of ClusterClasses that use the
                  pack.
                format: int32
                type: integer
              conditions:
                description: conditions has the conditions Ready and InUse.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              variables:
                description: variables is the number of variables that the pack offers.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
