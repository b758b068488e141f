schema:
  properties:
    certSANs:
      items:
        maxLength: 253
        type: string
        x-kubernetes-validations:
        - rule: isIP(self) || self.matches('^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
      maxItems: 64
      type: array
  type: object
scope: ControlPlane
