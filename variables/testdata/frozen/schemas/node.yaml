schema:
  properties:
    kernelModules:
      items:
        maxLength: 64
        pattern: ^[A-Za-z0-9][-A-Za-z0-9_]*$
        type: string
      maxItems: 64
      type: array
    labels:
      additionalProperties:
        maxLength: 63
        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
        type: string
      maxProperties: 32
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
      - rule: self.all(k, !k.matches('^([^/]*[.])?(kubernetes|k8s)[.]io/') || k.matches('^(([^/]*[.])?(kubelet|node)[.]kubernetes[.]io/.*|kubernetes[.]io/(hostname|arch|os)|beta[.]kubernetes[.]io/(arch|os|instance-type)|(topology|failure-domain[.]beta)[.]kubernetes[.]io/(zone|region))$'))
    sysctls:
      additionalProperties:
        maxLength: 256
        pattern: ^[!-~]([ -~]*[!-~])?$
        type: string
      maxProperties: 64
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k.matches('^[a-z][a-z0-9_]*[./][-A-Za-z0-9_./]{1,200}$'))
    taints:
      items:
        properties:
          effect:
            enum:
            - NoSchedule
            - PreferNoSchedule
            - NoExecute
            type: string
          key:
            maxLength: 317
            type: string
            x-kubernetes-validations:
            - rule: '!format.qualifiedName().validate(self).hasValue()'
          value:
            maxLength: 63
            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
            type: string
        required:
        - effect
        - key
        type: object
      maxItems: 32
      type: array
  type: object
scope: Node
