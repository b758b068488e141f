schema:
  properties:
    daysBeforeExpiry:
      format: int32
      maximum: 1094
      minimum: 7
      type: integer
  type: object
scope: ControlPlane
