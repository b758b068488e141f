# The quickstart's Cluster, with another name for the API server and one more worker.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: demo
  labels:
    env: dev
spec:
  clusterNetwork:
    pods:
      cidrBlocks: [192.168.0.0/16]
  topology:
    classRef:
      name: quickstart
    version: v1.34.1
    controlPlane:
      replicas: 1
    workers:
      machineDeployments:
      - {name: md-0, class: worker, replicas: 3}
    variables:
    - name: ntp
      value: {servers: [time.example.com]}
    - name: users
      value:
      - name: ops
        sudo: "ALL=(ALL) NOPASSWD: ALL"
        sshAuthorizedKeys: ["ssh-ed25519 AAAAEXAMPLE ops@example.com"]
    - name: apiServer
      value: {certSANs: [api.example.com, k8s.example.com]}
    - name: kubeconfig
      value:
        metadata:
          labels: {team: payments}
          annotations:
            reflector.v1.k8s.emberstack.com/reflection-allowed: "true"
            reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces: flux-system
        fromCluster:
          labels: [env]
    - name: workloadSecrets
      value:
      - secretName: image-credentials
        target: {namespace: kube-system, name: image-credentials}
