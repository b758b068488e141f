schema:
  items:
    properties:
      groups:
        items:
          maxLength: 32
          pattern: ^[A-Za-z_][-A-Za-z0-9_.]*$
          type: string
          x-kubernetes-validations:
          - rule: '!(self.lowerAscii() in [''y'', ''n'', ''yes'', ''no'', ''on'',
              ''off'', ''true'', ''false'', ''null''])'
        maxItems: 16
        type: array
      name:
        maxLength: 32
        pattern: ^[A-Za-z_][-A-Za-z0-9_.]*$
        type: string
        x-kubernetes-validations:
        - rule: '!(self.lowerAscii() in [''y'', ''n'', ''yes'', ''no'', ''on'', ''off'',
            ''true'', ''false'', ''null''])'
      passwordHashFrom:
        properties:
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
      shell:
        maxLength: 128
        pattern: ^/[-A-Za-z0-9_./]+$
        type: string
      sshAuthorizedKeys:
        items:
          maxLength: 2048
          pattern: ^[^\x00-\x08\x0a-\x1f\x7f]+$
          type: string
        maxItems: 32
        type: array
      sudo:
        maxLength: 256
        pattern: ^[^\x00-\x08\x0a-\x1f\x7f]+$
        type: string
    required:
    - name
    type: object
    x-kubernetes-validations:
    - rule: self.name != 'default' || !(has(self.groups) || has(self.shell) || has(self.sudo)
        || has(self.sshAuthorizedKeys) || has(self.passwordHashFrom))
    - rule: '!has(self.groups) || !(self.name in self.groups)'
  maxItems: 64
  type: array
scope: Node
