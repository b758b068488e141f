schema:
  properties:
    files:
      items:
        properties:
          content:
            maxLength: 65536
            type: string
            x-kubernetes-validations:
            - rule: self.size() <= 10240
          contentFrom:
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
          jinja:
            type: boolean
          owner:
            maxLength: 65
            pattern: ^[a-z_][-a-z0-9_]*(:[a-z_][-a-z0-9_]*)?$
            type: string
            x-kubernetes-validations:
            - rule: '!self.matches(''(^|:)(y|n|yes|no|on|off|true|false|null)(:|$)'')'
          path:
            maxLength: 512
            pattern: ^(/[^/\x00-\x1f\x7f]+)+$
            type: string
          permissions:
            maxLength: 4
            pattern: ^0?[0-7]{3}$
            type: string
        required:
        - path
        type: object
        x-kubernetes-validations:
        - rule: has(self.content) != has(self.contentFrom)
        - rule: '!has(self.jinja) || !self.jinja || has(self.content)'
      maxItems: 64
      type: array
    postKubeadmCommands:
      items:
        maxLength: 8192
        pattern: ^[^\x00-\x08\x0b-\x1f\x7f]+$
        type: string
      maxItems: 64
      type: array
    preKubeadmCommands:
      items:
        maxLength: 8192
        pattern: ^[^\x00-\x08\x0b-\x1f\x7f]+$
        type: string
      maxItems: 64
      type: array
  type: object
scope: Node
