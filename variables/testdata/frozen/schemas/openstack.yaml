schema:
  properties:
    cloudConfig:
      properties:
        credentials:
          properties:
            cloud:
              maxLength: 256
              pattern: ^[^[:cntrl:]]+$
              type: string
            secretName:
              maxLength: 253
              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              type: string
          required:
          - secretName
          type: object
        format:
          enum:
          - CloudsYAML
          - CloudConf
          type: string
        loadBalancer:
          properties:
            createMonitor:
              type: boolean
            floatingNetworkID:
              maxLength: 64
              pattern: ^[-A-Za-z0-9_]+$
              type: string
            floatingSubnetID:
              maxLength: 64
              pattern: ^[-A-Za-z0-9_]+$
              type: string
            internal:
              type: boolean
            manageSecurityGroups:
              type: boolean
            method:
              enum:
              - ROUND_ROBIN
              - LEAST_CONNECTIONS
              - SOURCE_IP
              - SOURCE_IP_PORT
              type: string
            provider:
              enum:
              - amphora
              - amphorav2
              - octavia
              - ovn
              - f5
              type: string
            subnetID:
              maxLength: 64
              pattern: ^[-A-Za-z0-9_]+$
              type: string
          type: object
          x-kubernetes-validations:
          - rule: '!has(self.provider) || self.provider != ''ovn'' || !has(self.method)
              || self.method == ''SOURCE_IP_PORT'''
        mountPath:
          maxLength: 256
          pattern: ^/[^[:cntrl:]]*$
          type: string
        region:
          maxLength: 255
          pattern: ^[^[:cntrl:]]+$
          type: string
        sections:
          additionalProperties:
            additionalProperties:
              maxLength: 1024
              pattern: ^[^\x00\r]*$
              type: string
            maxProperties: 48
            type: object
            x-kubernetes-validations:
            - rule: self.all(k, k.matches('^[a-z][-a-z0-9]{0,62}$'))
          maxProperties: 16
          type: object
          x-kubernetes-validations:
          - rule: self.all(s, s.matches('^[A-Za-z][-A-Za-z0-9]{0,62}( "[-A-Za-z0-9_.
              ]{1,63}")?$'))
          - rule: self.all(s, s in ['Global', 'LoadBalancer'] || !s.matches('(?i)^(global|loadbalancer)$'))
          - rule: '!(''Global'' in self) || self[''Global''].all(k, !k.matches(''^(use-clouds|clouds-file|cloud|auth-url|username|password|(user|tenant|domain|application-credential)-.*)$''))'
        target:
          properties:
            name:
              maxLength: 253
              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              type: string
            namespace:
              maxLength: 63
              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
              type: string
          type: object
      type: object
      x-kubernetes-validations:
      - rule: '!self.?loadBalancer.provider.hasValue() || !self.?sections.LoadBalancer[?''lb-provider''].hasValue()
          || self.sections[''LoadBalancer''][''lb-provider''] == self.loadBalancer.provider'
      - rule: '!self.?loadBalancer.method.hasValue() || !self.?sections.LoadBalancer[?''lb-method''].hasValue()
          || self.sections[''LoadBalancer''][''lb-method''] == self.loadBalancer.method'
      - rule: '!self.?loadBalancer.floatingNetworkID.hasValue() || !self.?sections.LoadBalancer[?''floating-network-id''].hasValue()
          || self.sections[''LoadBalancer''][''floating-network-id''] == self.loadBalancer.floatingNetworkID'
      - rule: '!self.?loadBalancer.floatingSubnetID.hasValue() || !self.?sections.LoadBalancer[?''floating-subnet-id''].hasValue()
          || self.sections[''LoadBalancer''][''floating-subnet-id''] == self.loadBalancer.floatingSubnetID'
      - rule: '!self.?loadBalancer.subnetID.hasValue() || !self.?sections.LoadBalancer[?''subnet-id''].hasValue()
          || self.sections[''LoadBalancer''][''subnet-id''] == self.loadBalancer.subnetID'
      - rule: '!self.?loadBalancer.internal.hasValue() || !self.?sections.LoadBalancer[?''internal-lb''].hasValue()
          || self.sections[''LoadBalancer''][''internal-lb''] == (self.loadBalancer.internal
          ? ''true'' : ''false'')'
      - rule: '!self.?loadBalancer.createMonitor.hasValue() || !self.?sections.LoadBalancer[?''create-monitor''].hasValue()
          || self.sections[''LoadBalancer''][''create-monitor''] == (self.loadBalancer.createMonitor
          ? ''true'' : ''false'')'
      - rule: '!self.?loadBalancer.manageSecurityGroups.hasValue() || !self.?sections.LoadBalancer[?''manage-security-groups''].hasValue()
          || self.sections[''LoadBalancer''][''manage-security-groups''] == (self.loadBalancer.manageSecurityGroups
          ? ''true'' : ''false'')'
      - rule: self.?loadBalancer.provider.orValue('none') != 'ovn' || self.?sections.LoadBalancer[?'lb-method'].orValue('SOURCE_IP_PORT')
          == 'SOURCE_IP_PORT'
      - rule: '!has(self.region) || !self.?sections.Global.region.hasValue() || self.sections[''Global''][''region'']
          == self.region'
    credentials:
      properties:
        cloud:
          maxLength: 256
          pattern: ^[^[:cntrl:]]+$
          type: string
        secretName:
          maxLength: 253
          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
          type: string
      required:
      - secretName
      type: object
  type: object
  x-kubernetes-validations:
  - rule: '!has(self.cloudConfig) || has(self.credentials) || has(self.cloudConfig.credentials)'
scope: Cluster
