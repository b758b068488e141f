schema:
  properties:
    issuers:
      items:
        properties:
          audiences:
            items:
              maxLength: 256
              pattern: ^[ -~]+$
              type: string
            maxItems: 16
            minItems: 1
            type: array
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
          groups:
            properties:
              claim:
                maxLength: 256
                pattern: ^[ -~]+$
                type: string
              prefix:
                maxLength: 256
                pattern: ^[ -~]*$
                type: string
            required:
            - claim
            - prefix
            type: object
          requiredClaims:
            additionalProperties:
              maxLength: 256
              pattern: ^[ -~]+$
              type: string
            maxProperties: 16
            type: object
            x-kubernetes-validations:
            - rule: self.all(k, k.matches('^[!-~]{1,256}$'))
          url:
            maxLength: 512
            type: string
            x-kubernetes-validations:
            - rule: isURL(self) && self.matches('^https://[^/?#@ ]+(/[^?# ]*)?$')
          username:
            properties:
              claim:
                maxLength: 256
                pattern: ^[ -~]+$
                type: string
              prefix:
                maxLength: 256
                pattern: ^[ -~]*$
                type: string
            required:
            - claim
            - prefix
            type: object
        required:
        - audiences
        - url
        - username
        type: object
        x-kubernetes-validations:
        - rule: '!has(self.ca) || !has(self.caFrom)'
      maxItems: 16
      type: array
  type: object
scope: ControlPlane
