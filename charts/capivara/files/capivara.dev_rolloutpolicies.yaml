---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move: ""
  name: rolloutpolicies.capivara.dev
spec:
  group: capivara.dev
  names:
    categories:
    - cluster-api
    kind: RolloutPolicy
    listKind: RolloutPolicyList
    plural: rolloutpolicies
    singular: rolloutpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Halted")].status
      name: Halted
      type: string
    - jsonPath: .status.clusters
      name: Clusters
      type: integer
    - jsonPath: .status.upToDate
      name: Up-to-date
      type: integer
    - jsonPath: .status.rollingOut
      name: Rolling out
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Halted")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RolloutPolicy makes a change of Capivara's settings or packs reach Clusters in waves. A ClusterClass or an
          ExtensionConfig names it in the setting `rolloutPolicy`. Classes that name the same policy share its waves and limits.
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
            description: spec can be edited at any time. An edit rolls nothing, and
              applies to the work that has not started.
            properties:
              deadline:
                description: deadline is how long a control plane or a pool may take.
                  When it passes, the rollout halts. Defaults to 2h.
                maxLength: 32
                pattern: ^(0|([0-9]{1,5}(\.[0-9]+)?(h|m|s))+)$
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s, such as 2h
                  rule: duration(self) >= duration('1s')
              maxConcurrentPools:
                description: maxConcurrentPools is how many pools of one Cluster take
                  the change at a time, after its control plane. Defaults to 1.
                format: int32
                minimum: 1
                type: integer
              paused:
                description: paused keeps all new work from starting. A control plane
                  or a pool that has started goes on.
                type: boolean
              waves:
                description: |-
                  waves take a change in this order. A Cluster is in the first wave that selects it. All other Clusters form a last
                  wave named others, and go one at a time.
                items:
                  description: Wave is a group of Clusters that takes a change after
                    the waves before it.
                  properties:
                    approval:
                      description: approval is Manual if each change must wait for
                        `capivara rollout approve`. Defaults to Automatic.
                      enum:
                      - Automatic
                      - Manual
                      type: string
                    clusterSelector:
                      description: clusterSelector selects Clusters by their labels.
                        Defaults to all Clusters that no earlier wave selects.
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
                    maxConcurrent:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        maxConcurrent is how many Clusters take the change at a time: a number, or a percentage of the wave, which is
                        rounded down but not to 0. Defaults to 1.
                      pattern: ^(100|[1-9][0-9]?)%$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be a number from 1 to 100000, or a percentage
                          from 1% to 100%
                        rule: type(self) == string || self >= 1 && self <= 100000
                    name:
                      description: name identifies the wave in messages and approvals.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                      x-kubernetes-validations:
                      - message: others is the name of the last wave, which has the
                          Clusters that no wave selects; choose another name
                        rule: self != 'others'
                    soak:
                      description: soak is how long the Clusters that have rolled
                        must stay healthy before the next wave starts. Defaults to
                        0s.
                      maxLength: 32
                      pattern: ^(0|([0-9]{1,5}(\.[0-9]+)?(h|m|s))+)$
                      type: string
                    windows:
                      description: windows are the times in which a control plane
                        or a pool may start to take the change. Defaults to always.
                      items:
                        description: Window is a recurring period.
                        properties:
                          duration:
                            description: duration is how long it stays open.
                            maxLength: 32
                            pattern: ^(0|([0-9]{1,5}(\.[0-9]+)?(h|m|s))+)$
                            type: string
                            x-kubernetes-validations:
                            - message: must be a duration of at least 1s, such as
                                6h
                              rule: duration(self) >= duration('1s')
                          schedule:
                            description: schedule says when the window opens, in the
                              five fields of cron.
                            maxLength: 128
                            minLength: 1
                            type: string
                          timeZone:
                            description: timeZone is that of the schedule, such as
                              Europe/Berlin. Defaults to UTC.
                            maxLength: 64
                            type: string
                        required:
                        - duration
                        - schedule
                        type: object
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
                  type: object
                maxItems: 24
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: each wave needs a name of its own
                  rule: self.all(a, self.exists_one(b, a.name == b.name))
            type: object
          status:
            description: status is written by Capivara's controller.
            properties:
              changeTime:
                description: changeTime is when the settings of one of the classes
                  last changed.
                format: date-time
                type: string
              classes:
                description: classes are the ClusterClasses that name the policy,
                  each with the settings that its Clusters should get.
                items:
                  description: ClassRevision names the present settings of a ClusterClass.
                  properties:
                    class:
                      description: class is the namespace and the name of the ClusterClass,
                        with a slash between them.
                      type: string
                    revision:
                      description: revision is the name of a SettingsRevision.
                      type: string
                  required:
                  - class
                  - revision
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              clusters:
                description: clusters is the number of all Clusters.
                format: int32
                type: integer
              conditions:
                description: conditions has the conditions Ready and Halted.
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
              failed:
                description: failed is the number of Clusters that could not take
                  a change.
                format: int32
                type: integer
              leftOut:
                description: leftOut is the number of Clusters that cannot take the
                  change now, because they are paused or not healthy.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation of the policy that
                  this status is for.
                format: int64
                type: integer
              reachedWave:
                description: reachedWave is the last wave in which a Cluster has had
                  its turn since then. The waves before it hold up no others.
                type: string
              rollingOut:
                description: rollingOut is the number of Clusters that are taking
                  a change.
                format: int32
                type: integer
              upToDate:
                description: upToDate is the number of Clusters that have the present
                  settings.
                format: int32
                type: integer
              waiting:
                description: waiting is the number of Clusters that wait for their
                  turn.
                format: int32
                type: integer
              waves:
                description: waves has the progress of each wave, in order.
                items:
                  description: WaveStatus is the progress of one wave.
                  properties:
                    clusters:
                      description: clusters is the number of all Clusters.
                      format: int32
                      type: integer
                    failed:
                      description: failed is the number of Clusters that could not
                        take a change.
                      format: int32
                      type: integer
                    leftOut:
                      description: leftOut is the number of Clusters that cannot take
                        the change now, because they are paused or not healthy.
                      format: int32
                      type: integer
                    name:
                      description: name is the name of the wave.
                      type: string
                    rollingOut:
                      description: rollingOut is the number of Clusters that are taking
                        a change.
                      format: int32
                      type: integer
                    soakEndTime:
                      description: soakEndTime is when the soak ends, if the Clusters
                        stay healthy. It is set only during the soak.
                      format: date-time
                      type: string
                    started:
                      description: started has the namespace and the name of each
                        Cluster whose turn it is.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    upToDate:
                      description: upToDate is the number of Clusters that have the
                        present settings.
                      format: int32
                      type: integer
                    waiting:
                      description: waiting is the number of Clusters that wait for
                        their turn.
                      format: int32
                      type: integer
                    waitingFor:
                      description: waitingFor says what keeps the wave's Clusters
                        from starting, other than maxConcurrent.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
