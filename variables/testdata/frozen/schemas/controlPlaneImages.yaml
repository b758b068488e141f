schema:
  properties:
    coreDNS:
      properties:
        repository:
          maxLength: 200
          type: string
          x-kubernetes-validations:
          - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?(:[0-9]{1,5})?(/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)*$')
        tag:
          maxLength: 128
          pattern: ^[A-Za-z0-9_][-A-Za-z0-9_.]*$
          type: string
      type: object
      x-kubernetes-validations:
      - rule: '!has(self.tag) || self.tag.matches(''^v?[0-9]+[.][0-9]+[.][0-9]+'')'
    etcd:
      properties:
        repository:
          maxLength: 200
          type: string
          x-kubernetes-validations:
          - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?(:[0-9]{1,5})?(/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)*$')
        tag:
          maxLength: 128
          pattern: ^[A-Za-z0-9_][-A-Za-z0-9_.]*$
          type: string
      type: object
    repository:
      maxLength: 200
      type: string
      x-kubernetes-validations:
      - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?(:[0-9]{1,5})?(/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)*$')
  type: object
scope: ControlPlane
