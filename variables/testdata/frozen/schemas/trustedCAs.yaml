schema:
  items:
    properties:
      name:
        maxLength: 63
        pattern: ^[A-Za-z0-9][-A-Za-z0-9_.]*$
        type: string
      pem:
        maxLength: 65536
        type: string
        x-kubernetes-validations:
        - rule: self.contains('-----BEGIN CERTIFICATE-----') && !self.contains('PRIVATE
            KEY-----')
        - rule: self.size() <= 10240
      pemFrom:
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
    required:
    - name
    type: object
    x-kubernetes-validations:
    - rule: has(self.pem) != has(self.pemFrom)
  maxItems: 32
  type: array
scope: Node
