schema:
  properties:
    log:
      properties:
        maxAgeDays:
          format: int32
          maximum: 36500
          minimum: 1
          type: integer
        maxBackups:
          format: int32
          maximum: 10000
          minimum: 1
          type: integer
        maxSizeMB:
          format: int32
          maximum: 100000
          minimum: 1
          type: integer
      type: object
    policy:
      type: object
      x-kubernetes-preserve-unknown-fields: true
    policyFrom:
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
    preset:
      enum:
      - Metadata
      - Request
      - RequestResponse
      type: string
  type: object
  x-kubernetes-validations:
  - rule: '!has(self.preset) || !has(self.policyFrom)'
scope: ControlPlane
