# Generated from Cluster API's definition of a Cluster by `go test ./internal/cli/plan -update`. DO NOT EDIT.
types:
- name: Cluster
  map:
    fields:
    - name: metadata
      type:
        map:
          fields:
          - name: annotations
            type:
              map:
                elementType:
                  scalar: string
          - name: labels
            type:
              map:
                elementType:
                  scalar: string
          elementType:
            namedType: __untyped_deduced_
    - name: spec
      type:
        map:
          fields:
          - name: availabilityGates
            type:
              list:
                elementType:
                  map:
                    elementType:
                      namedType: __untyped_deduced_
                elementRelationship: associative
                keys:
                - conditionType
          - name: clusterNetwork
            type:
              map:
                fields:
                - name: pods
                  type:
                    map:
                      elementType:
                        namedType: __untyped_deduced_
                - name: services
                  type:
                    map:
                      elementType:
                        namedType: __untyped_deduced_
                elementType:
                  namedType: __untyped_deduced_
          - name: controlPlaneEndpoint
            type:
              map:
                elementType:
                  namedType: __untyped_deduced_
          - name: controlPlaneRef
            type:
              map:
                elementType:
                  namedType: __untyped_deduced_
          - name: infrastructureRef
            type:
              map:
                elementType:
                  namedType: __untyped_deduced_
          - name: topology
            type:
              map:
                fields:
                - name: classRef
                  type:
                    map:
                      elementType:
                        namedType: __untyped_deduced_
                - name: controlPlane
                  type:
                    map:
                      fields:
                      - name: deletion
                        type:
                          map:
                            elementType:
                              namedType: __untyped_deduced_
                      - name: healthCheck
                        type:
                          map:
                            fields:
                            - name: checks
                              type:
                                map:
                                  elementType:
                                    namedType: __untyped_deduced_
                            - name: remediation
                              type:
                                map:
                                  fields:
                                  - name: templateRef
                                    type:
                                      map:
                                        elementType:
                                          namedType: __untyped_deduced_
                                  - name: triggerIf
                                    type:
                                      map:
                                        fields:
                                        - name: unhealthyLessThanOrEqualTo
                                          type:
                                            scalar: untyped
                                            list:
                                              elementType:
                                                namedType: __untyped_atomic_
                                              elementRelationship: atomic
                                            map:
                                              elementType:
                                                namedType: __untyped_deduced_
                                        elementType:
                                          namedType: __untyped_deduced_
                                  elementType:
                                    namedType: __untyped_deduced_
                            elementType:
                              namedType: __untyped_deduced_
                      - name: metadata
                        type:
                          map:
                            fields:
                            - name: annotations
                              type:
                                map:
                                  elementType:
                                    scalar: string
                            - name: labels
                              type:
                                map:
                                  elementType:
                                    scalar: string
                            elementType:
                              namedType: __untyped_deduced_
                      - name: readinessGates
                        type:
                          list:
                            elementType:
                              map:
                                elementType:
                                  namedType: __untyped_deduced_
                            elementRelationship: associative
                            keys:
                            - conditionType
                      - name: rollout
                        type:
                          map:
                            elementType:
                              namedType: __untyped_deduced_
                      - name: taints
                        type:
                          list:
                            elementType:
                              map:
                                elementType:
                                  namedType: __untyped_deduced_
                            elementRelationship: associative
                            keys:
                            - key
                            - effect
                      - name: variables
                        type:
                          map:
                            fields:
                            - name: overrides
                              type:
                                list:
                                  elementType:
                                    map:
                                      fields:
                                      - name: value
                                        type:
                                          scalar: untyped
                                          list:
                                            elementType:
                                              namedType: __untyped_atomic_
                                            elementRelationship: atomic
                                          map:
                                            elementType:
                                              namedType: __untyped_deduced_
                                      elementType:
                                        namedType: __untyped_deduced_
                                  elementRelationship: associative
                                  keys:
                                  - name
                            elementType:
                              namedType: __untyped_deduced_
                      elementType:
                        namedType: __untyped_deduced_
                - name: variables
                  type:
                    list:
                      elementType:
                        map:
                          fields:
                          - name: value
                            type:
                              scalar: untyped
                              list:
                                elementType:
                                  namedType: __untyped_atomic_
                                elementRelationship: atomic
                              map:
                                elementType:
                                  namedType: __untyped_deduced_
                          elementType:
                            namedType: __untyped_deduced_
                      elementRelationship: associative
                      keys:
                      - name
                - name: workers
                  type:
                    map:
                      fields:
                      - name: machineDeployments
                        type:
                          list:
                            elementType:
                              map:
                                fields:
                                - name: deletion
                                  type:
                                    map:
                                      elementType:
                                        namedType: __untyped_deduced_
                                - name: healthCheck
                                  type:
                                    map:
                                      fields:
                                      - name: checks
                                        type:
                                          map:
                                            elementType:
                                              namedType: __untyped_deduced_
                                      - name: remediation
                                        type:
                                          map:
                                            fields:
                                            - name: maxInFlight
                                              type:
                                                scalar: untyped
                                                list:
                                                  elementType:
                                                    namedType: __untyped_atomic_
                                                  elementRelationship: atomic
                                                map:
                                                  elementType:
                                                    namedType: __untyped_deduced_
                                            - name: templateRef
                                              type:
                                                map:
                                                  elementType:
                                                    namedType: __untyped_deduced_
                                            - name: triggerIf
                                              type:
                                                map:
                                                  fields:
                                                  - name: unhealthyLessThanOrEqualTo
                                                    type:
                                                      scalar: untyped
                                                      list:
                                                        elementType:
                                                          namedType: __untyped_atomic_
                                                        elementRelationship: atomic
                                                      map:
                                                        elementType:
                                                          namedType: __untyped_deduced_
                                                  elementType:
                                                    namedType: __untyped_deduced_
                                            elementType:
                                              namedType: __untyped_deduced_
                                      elementType:
                                        namedType: __untyped_deduced_
                                - name: metadata
                                  type:
                                    map:
                                      fields:
                                      - name: annotations
                                        type:
                                          map:
                                            elementType:
                                              scalar: string
                                      - name: labels
                                        type:
                                          map:
                                            elementType:
                                              scalar: string
                                      elementType:
                                        namedType: __untyped_deduced_
                                - name: readinessGates
                                  type:
                                    list:
                                      elementType:
                                        map:
                                          elementType:
                                            namedType: __untyped_deduced_
                                      elementRelationship: associative
                                      keys:
                                      - conditionType
                                - name: rollout
                                  type:
                                    map:
                                      fields:
                                      - name: strategy
                                        type:
                                          map:
                                            fields:
                                            - name: rollingUpdate
                                              type:
                                                map:
                                                  fields:
                                                  - name: maxSurge
                                                    type:
                                                      scalar: untyped
                                                      list:
                                                        elementType:
                                                          namedType: __untyped_atomic_
                                                        elementRelationship: atomic
                                                      map:
                                                        elementType:
                                                          namedType: __untyped_deduced_
                                                  - name: maxUnavailable
                                                    type:
                                                      scalar: untyped
                                                      list:
                                                        elementType:
                                                          namedType: __untyped_atomic_
                                                        elementRelationship: atomic
                                                      map:
                                                        elementType:
                                                          namedType: __untyped_deduced_
                                                  elementType:
                                                    namedType: __untyped_deduced_
                                            elementType:
                                              namedType: __untyped_deduced_
                                      elementType:
                                        namedType: __untyped_deduced_
                                - name: taints
                                  type:
                                    list:
                                      elementType:
                                        map:
                                          elementType:
                                            namedType: __untyped_deduced_
                                      elementRelationship: associative
                                      keys:
                                      - key
                                      - effect
                                - name: variables
                                  type:
                                    map:
                                      fields:
                                      - name: overrides
                                        type:
                                          list:
                                            elementType:
                                              map:
                                                fields:
                                                - name: value
                                                  type:
                                                    scalar: untyped
                                                    list:
                                                      elementType:
                                                        namedType: __untyped_atomic_
                                                      elementRelationship: atomic
                                                    map:
                                                      elementType:
                                                        namedType: __untyped_deduced_
                                                elementType:
                                                  namedType: __untyped_deduced_
                                            elementRelationship: associative
                                            keys:
                                            - name
                                      elementType:
                                        namedType: __untyped_deduced_
                                elementType:
                                  namedType: __untyped_deduced_
                            elementRelationship: associative
                            keys:
                            - name
                      - name: machinePools
                        type:
                          list:
                            elementType:
                              map:
                                fields:
                                - name: deletion
                                  type:
                                    map:
                                      elementType:
                                        namedType: __untyped_deduced_
                                - name: metadata
                                  type:
                                    map:
                                      fields:
                                      - name: annotations
                                        type:
                                          map:
                                            elementType:
                                              scalar: string
                                      - name: labels
                                        type:
                                          map:
                                            elementType:
                                              scalar: string
                                      elementType:
                                        namedType: __untyped_deduced_
                                - name: taints
                                  type:
                                    list:
                                      elementType:
                                        map:
                                          elementType:
                                            namedType: __untyped_deduced_
                                      elementRelationship: associative
                                      keys:
                                      - key
                                      - effect
                                - name: variables
                                  type:
                                    map:
                                      fields:
                                      - name: overrides
                                        type:
                                          list:
                                            elementType:
                                              map:
                                                fields:
                                                - name: value
                                                  type:
                                                    scalar: untyped
                                                    list:
                                                      elementType:
                                                        namedType: __untyped_atomic_
                                                      elementRelationship: atomic
                                                    map:
                                                      elementType:
                                                        namedType: __untyped_deduced_
                                                elementType:
                                                  namedType: __untyped_deduced_
                                            elementRelationship: associative
                                            keys:
                                            - name
                                      elementType:
                                        namedType: __untyped_deduced_
                                elementType:
                                  namedType: __untyped_deduced_
                            elementRelationship: associative
                            keys:
                            - name
                      elementType:
                        namedType: __untyped_deduced_
                elementType:
                  namedType: __untyped_deduced_
          elementType:
            namedType: __untyped_deduced_
    elementType:
      namedType: __untyped_deduced_
- name: __untyped_atomic_
  scalar: untyped
  list:
    elementType:
      namedType: __untyped_atomic_
    elementRelationship: atomic
  map:
    elementType:
      namedType: __untyped_atomic_
    elementRelationship: atomic
- name: __untyped_deduced_
  scalar: untyped
  list:
    elementType:
      namedType: __untyped_atomic_
    elementRelationship: atomic
  map:
    elementType:
      namedType: __untyped_deduced_
    elementRelationship: separable
