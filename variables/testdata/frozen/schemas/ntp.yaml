schema:
  properties:
    servers:
      items:
        maxLength: 253
        type: string
        x-kubernetes-validations:
        - rule: isIP(self) || self.matches('^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*[.]?$')
      maxItems: 16
      type: array
  type: object
scope: Node
