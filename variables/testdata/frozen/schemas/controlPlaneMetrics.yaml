schema:
  properties:
    controllerManager:
      enum:
      - Localhost
      - AllInterfaces
      type: string
    etcd:
      enum:
      - Localhost
      - AllInterfaces
      type: string
    scheduler:
      enum:
      - Localhost
      - AllInterfaces
      type: string
  type: object
scope: ControlPlane
