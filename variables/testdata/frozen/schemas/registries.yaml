schema:
  properties:
    hosts:
      items:
        properties:
          ca:
            maxLength: 65536
            type: string
            x-kubernetes-validations:
            - rule: self.contains('-----BEGIN CERTIFICATE-----') && !self.contains('PRIVATE
                KEY-----')
            - rule: self.size() <= 10240
          caFrom:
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
          host:
            maxLength: 253
            type: string
            x-kubernetes-validations:
            - rule: self.matches('^(_default|([a-z0-9]([-a-z0-9.]*[a-z0-9])?|[[][0-9a-f:]+[]])(:[0-9]{1,5})?)$')
          insecureSkipVerify:
            type: boolean
          mirrors:
            items:
              properties:
                ca:
                  maxLength: 65536
                  type: string
                  x-kubernetes-validations:
                  - rule: self.contains('-----BEGIN CERTIFICATE-----') && !self.contains('PRIVATE
                      KEY-----')
                  - rule: self.size() <= 10240
                caFrom:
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
                insecureSkipVerify:
                  type: boolean
                url:
                  maxLength: 512
                  type: string
                  x-kubernetes-validations:
                  - rule: isURL(self) && self.matches('^https?://([A-Za-z0-9][-A-Za-z0-9._]*|[[][0-9A-Fa-f:.]+[]])(:[0-9]{1,5})?(/[-A-Za-z0-9._~/]*)?$')
              required:
              - url
              type: object
              x-kubernetes-validations:
              - rule: '[has(self.ca), has(self.caFrom), has(self.insecureSkipVerify)
                  && self.insecureSkipVerify].filter(set, set).size() <= 1'
            maxItems: 4
            type: array
        required:
        - host
        type: object
        x-kubernetes-validations:
        - rule: has(self.mirrors) && self.mirrors.size() > 0 || has(self.ca) || has(self.caFrom)
            || has(self.insecureSkipVerify) && self.insecureSkipVerify
        - rule: '[has(self.ca), has(self.caFrom), has(self.insecureSkipVerify) &&
            self.insecureSkipVerify].filter(set, set).size() <= 1'
      maxItems: 16
      type: array
    pullSecretName:
      maxLength: 253
      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
      type: string
  type: object
scope: Node
