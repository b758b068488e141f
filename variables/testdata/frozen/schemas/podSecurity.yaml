schema:
  properties:
    audit:
      enum:
      - privileged
      - baseline
      - restricted
      type: string
    enforce:
      enum:
      - privileged
      - baseline
      - restricted
      type: string
    exemptNamespaces:
      items:
        maxLength: 63
        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
        type: string
      maxItems: 64
      type: array
    exemptRuntimeClasses:
      items:
        maxLength: 253
        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
        type: string
      maxItems: 32
      type: array
    exemptUsernames:
      items:
        maxLength: 256
        pattern: ^[ -~]+$
        type: string
      maxItems: 32
      type: array
    version:
      maxLength: 8
      pattern: ^(latest|v1\.(0|[1-9][0-9]*))$
      type: string
    warn:
      enum:
      - privileged
      - baseline
      - restricted
      type: string
  type: object
scope: ControlPlane
