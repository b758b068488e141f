schema:
  properties:
    configFrom:
      properties:
        encoding:
          enum:
          - base64
          type: string
        key:
          maxLength: 253
          pattern: ^[-._a-zA-Z0-9]+$
          type: string
        name:
          maxLength: 253
          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
          type: string
      required:
      - key
      - name
      type: object
      x-kubernetes-validations:
      - rule: '!(self.key in ["value", "tls.key"]) || self.name in []'
  type: object
scope: ControlPlane
