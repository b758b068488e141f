apiVersion: v1
kind: Pod
metadata: {name: kube-vip, namespace: kube-system}
spec:
  hostNetwork: true
  priority: 2000001000
  priorityClassName: system-node-critical
  volumes:
  - {name: kubeconfig, hostPath: {type: File, path: /etc/kubernetes/admin.conf}}
  - {name: hosts, hostPath: {type: File, path: HOSTS}}
  containers:
  - name: kube-vip
    image: IMAGE
    imagePullPolicy: IfNotPresent
    args: [manager]
    securityContext: PRIVILEGES
    volumeMounts:
    - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf, readOnly: true}
    - {name: hosts, mountPath: /etc/hosts, readOnly: true}
    env:
