schema:
  properties:
    apiServer:
      additionalProperties:
        maxLength: 1024
        pattern: ^[^\x00-\x1f\x7f]*$
        type: string
      maxProperties: 64
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k.matches('^[a-z0-9][-a-z0-9]{0,127}$'))
    controllerManager:
      additionalProperties:
        maxLength: 1024
        pattern: ^[^\x00-\x1f\x7f]*$
        type: string
      maxProperties: 64
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k.matches('^[a-z0-9][-a-z0-9]{0,127}$'))
    etcd:
      additionalProperties:
        maxLength: 1024
        pattern: ^[^\x00-\x1f\x7f]*$
        type: string
      maxProperties: 64
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k.matches('^[a-z0-9][-a-z0-9]{0,127}$'))
    kubelet:
      additionalProperties:
        maxLength: 1024
        pattern: ^[^\x00-\x1f\x7f]*$
        type: string
      maxProperties: 64
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k.matches('^[a-z0-9][-a-z0-9]{0,127}$'))
    scheduler:
      additionalProperties:
        maxLength: 1024
        pattern: ^[^\x00-\x1f\x7f]*$
        type: string
      maxProperties: 64
      type: object
      x-kubernetes-validations:
      - rule: self.all(k, k.matches('^[a-z0-9][-a-z0-9]{0,127}$'))
  type: object
scope: Node
