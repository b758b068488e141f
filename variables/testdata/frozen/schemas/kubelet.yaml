schema:
  properties:
    containerLogMaxFiles:
      format: int32
      maximum: 1000
      minimum: 2
      type: integer
    containerLogMaxSize:
      maxLength: 32
      pattern: ^[0-9]+(\.[0-9]+)?(m|k|M|G|T|P|E|Ki|Mi|Gi|Ti|Pi|Ei)?$
      type: string
    cpuManagerPolicy:
      enum:
      - none
      - static
      type: string
    cpuManagerPolicyOptions:
      additionalProperties:
        enum:
        - "true"
        - "false"
        type: string
      maxProperties: 8
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k.matches('^[a-z][-a-z]{0,62}$'))
    evictionHard:
      additionalProperties:
        maxLength: 32
        type: string
        x-kubernetes-validations:
        - rule: self.matches('^(100|[0-9]{1,2}([.][0-9]+)?)%$') || isQuantity(self)
            && quantity(self).isGreaterThan(quantity('0'))
      maxProperties: 8
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k in ['memory.available', 'nodefs.available', 'nodefs.inodesFree',
          'imagefs.available', 'imagefs.inodesFree', 'pid.available'])
    evictionMaxPodGracePeriod:
      format: int32
      maximum: 86400
      minimum: 0
      type: integer
    evictionPressureTransitionPeriod:
      maxLength: 32
      pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
      type: string
      x-kubernetes-validations:
      - rule: duration(self) > duration('0s')
    evictionSoft:
      additionalProperties:
        maxLength: 32
        type: string
        x-kubernetes-validations:
        - rule: self.matches('^(100|[0-9]{1,2}([.][0-9]+)?)%$') || isQuantity(self)
            && quantity(self).isGreaterThan(quantity('0'))
      maxProperties: 8
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k in ['memory.available', 'nodefs.available', 'nodefs.inodesFree',
          'imagefs.available', 'imagefs.inodesFree', 'pid.available'])
    evictionSoftGracePeriod:
      additionalProperties:
        maxLength: 32
        pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
        type: string
      maxProperties: 8
      type: object
    featureGates:
      additionalProperties:
        type: boolean
      maxProperties: 64
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k.matches('^[A-Z][A-Za-z0-9]{0,127}$'))
    imageGCHighThresholdPercent:
      format: int32
      maximum: 100
      minimum: 1
      type: integer
    imageGCLowThresholdPercent:
      format: int32
      maximum: 99
      minimum: 0
      type: integer
    imageMaximumGCAge:
      maxLength: 32
      pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
      type: string
    imageMinimumGCAge:
      maxLength: 32
      pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
      type: string
      x-kubernetes-validations:
      - rule: duration(self) > duration('0s')
    kubeReserved:
      additionalProperties:
        maxLength: 32
        pattern: ^[0-9]+(\.[0-9]+)?(m|k|M|G|T|P|E|Ki|Mi|Gi|Ti|Pi|Ei)?$
        type: string
      maxProperties: 4
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage', 'pid'])
    maxParallelImagePulls:
      format: int32
      maximum: 1000
      minimum: 1
      type: integer
    maxPods:
      format: int32
      maximum: 65535
      minimum: 1
      type: integer
    memoryManagerPolicy:
      enum:
      - None
      - Static
      type: string
    podPidsLimit:
      format: int32
      maximum: 4194304
      minimum: -1
      type: integer
    registryBurst:
      format: int32
      maximum: 10000
      minimum: 1
      type: integer
    registryPullQPS:
      format: int32
      maximum: 10000
      minimum: 0
      type: integer
    reservedMemory:
      items:
        properties:
          limits:
            additionalProperties:
              maxLength: 32
              pattern: ^[0-9]+(\.[0-9]+)?(m|k|M|G|T|P|E|Ki|Mi|Gi|Ti|Pi|Ei)?$
              type: string
            maxProperties: 4
            type: object
            x-kubernetes-validations:
            - rule: self.all(k, k.matches('^(memory|hugepages-[0-9]+[KMG]i)$') &&
                quantity(self[k]).isGreaterThan(quantity('0')))
          numaNode:
            format: int32
            maximum: 1023
            minimum: 0
            type: integer
        required:
        - limits
        - numaNode
        type: object
      maxItems: 16
      type: array
    reservedSystemCPUs:
      maxLength: 256
      pattern: ^[0-9]{1,4}(-[0-9]{1,4})?(,[0-9]{1,4}(-[0-9]{1,4})?)*$
      type: string
    serializeImagePulls:
      type: boolean
    shutdownGracePeriod:
      maxLength: 32
      pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
      type: string
      x-kubernetes-validations:
      - rule: duration(self) == duration('0s') || duration(self) >= duration('1s')
    shutdownGracePeriodCriticalPods:
      maxLength: 32
      pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
      type: string
      x-kubernetes-validations:
      - rule: duration(self) == duration('0s') || duration(self) >= duration('1s')
    systemReserved:
      additionalProperties:
        maxLength: 32
        pattern: ^[0-9]+(\.[0-9]+)?(m|k|M|G|T|P|E|Ki|Mi|Gi|Ti|Pi|Ei)?$
        type: string
      maxProperties: 4
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage', 'pid'])
    topologyManagerPolicy:
      enum:
      - none
      - best-effort
      - restricted
      - single-numa-node
      type: string
    topologyManagerScope:
      enum:
      - container
      - pod
      type: string
  type: object
  x-kubernetes-validations:
  - rule: self.?imageGCLowThresholdPercent.orValue(80) < self.?imageGCHighThresholdPercent.orValue(85)
  - rule: '!has(self.imageMaximumGCAge) || duration(self.imageMaximumGCAge) == duration(''0s'')
      || duration(self.imageMaximumGCAge) > duration(self.?imageMinimumGCAge.orValue(''2m''))'
  - rule: '!self.?serializeImagePulls.orValue(false) || self.?maxParallelImagePulls.orValue(1)
      == 1'
  - rule: '!has(self.evictionSoft) && !has(self.evictionSoftGracePeriod) || has(self.evictionSoft)
      && has(self.evictionSoftGracePeriod) && self.evictionSoft.size() == self.evictionSoftGracePeriod.size()
      && self.evictionSoft.all(s, s in self.evictionSoftGracePeriod)'
  - rule: self.?cpuManagerPolicy.orValue('none') != 'static' || has(self.reservedSystemCPUs)
      || has(self.kubeReserved) && 'cpu' in self.kubeReserved && self.kubeReserved['cpu'].matches('[1-9]')
      || has(self.systemReserved) && 'cpu' in self.systemReserved && self.systemReserved['cpu'].matches('[1-9]')
  - rule: '!has(self.cpuManagerPolicyOptions) || self.cpuManagerPolicyOptions.size()
      == 0 || self.?cpuManagerPolicy.orValue(''none'') == ''static'''
  - rule: (self.?memoryManagerPolicy.orValue('None') == 'Static') == (has(self.reservedMemory)
      && self.reservedMemory.size() > 0)
  - rule: duration(self.?shutdownGracePeriodCriticalPods.orValue('0s')) <= duration(self.?shutdownGracePeriod.orValue('0s'))
scope: Node
