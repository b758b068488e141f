schema:
  properties:
    apiServer:
      type: boolean
    http:
      maxLength: 512
      type: string
      x-kubernetes-validations:
      - rule: isURL(self) && self.matches('^(https?|socks5h?)://([-A-Za-z0-9._~%!$&()*+,;=:]+@)?([A-Za-z0-9][-A-Za-z0-9._]*|[[][0-9A-Fa-f:.]+[]])(:[0-9]{1,5})?/?$')
    https:
      maxLength: 512
      type: string
      x-kubernetes-validations:
      - rule: isURL(self) && self.matches('^(https?|socks5h?)://([-A-Za-z0-9._~%!$&()*+,;=:]+@)?([A-Za-z0-9][-A-Za-z0-9._]*|[[][0-9A-Fa-f:.]+[]])(:[0-9]{1,5})?/?$')
    noProxy:
      items:
        maxLength: 253
        pattern: ^(\*?\.)?[-A-Za-z0-9_.:\[\]]+(/[0-9]{1,3})?$
        type: string
      maxItems: 128
      type: array
  type: object
  x-kubernetes-validations:
  - rule: has(self.http) || has(self.https) || !(has(self.noProxy) && self.noProxy.size()
      > 0 || has(self.apiServer) && self.apiServer)
scope: Node
