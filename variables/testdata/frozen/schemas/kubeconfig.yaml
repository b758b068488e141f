schema:
  properties:
    fromCluster:
      properties:
        annotations:
          items:
            maxLength: 317
            minLength: 1
            pattern: ^(([A-Za-z0-9][-A-Za-z0-9.]*/)?([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]*)?[*]))$
            type: string
            x-kubernetes-validations:
            - rule: '!self.matches(''(?i)^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'')
                && self != ''kubectl.kubernetes.io/last-applied-configuration'''
          maxItems: 64
          type: array
        labels:
          items:
            maxLength: 317
            minLength: 1
            pattern: ^(([A-Za-z0-9][-A-Za-z0-9.]*/)?([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]*)?[*]))$
            type: string
            x-kubernetes-validations:
            - rule: '!self.matches(''(?i)^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'')
                && self != ''kubectl.kubernetes.io/last-applied-configuration'''
          maxItems: 64
          type: array
      type: object
    metadata:
      properties:
        annotations:
          additionalProperties:
            maxLength: 4096
            type: string
          maxProperties: 50
          type: object
          x-kubernetes-validations:
          - rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
          - rule: self.all(k, !k.matches('(?i)^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'))
          - rule: '!(''kubectl.kubernetes.io/last-applied-configuration'' in self)'
        labels:
          additionalProperties:
            maxLength: 63
            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
            type: string
          maxProperties: 64
          type: object
          x-kubernetes-validations:
          - rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
          - rule: self.all(k, !k.matches('^([^/]*[.])?(cluster[.]x-k8s[.]io|capivara[.]dev)(/|$)'))
      type: object
  type: object
scope: Cluster
