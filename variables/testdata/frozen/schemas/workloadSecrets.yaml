schema:
  items:
    properties:
      format:
        enum:
        - Secret
        - Manifests
        type: string
      keys:
        items:
          maxLength: 253
          pattern: ^[-._a-zA-Z0-9]+$
          type: string
        maxItems: 64
        minItems: 1
        type: array
      secretName:
        maxLength: 253
        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
        type: string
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
    required:
    - secretName
    type: object
    x-kubernetes-validations:
    - rule: '!has(self.target) || !has(self.format) || self.format != ''Manifests'''
  maxItems: 32
  type: array
scope: Cluster
