Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Values:
  audit: '{policyFrom: {name: audit, key: policy}}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: "30"
      - name: audit-log-maxbackup
        value: "10"
      - name: audit-log-maxsize
        value: "100"
      - name: audit-log-path
        value: /var/log/kubernetes/audit/audit.log
      - name: audit-policy-file
        value: /etc/kubernetes/capivara/audit-policy.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
  files:
  - contentFrom:
      secret:
        key: policy
        name: audit
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: "30"
      - name: audit-log-maxbackup
        value: "10"
      - name: audit-log-maxsize
        value: "100"
      - name: audit-log-path
        value: /var/log/kubernetes/audit/audit.log
      - name: audit-policy-file
        value: /etc/kubernetes/capivara/audit-policy.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
  files:
  - contentFrom:
      secret:
        key: policy
        name: audit
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  format: ignition
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        audit-log-maxage: "30"
        audit-log-maxbackup: "10"
        audit-log-maxsize: "100"
        audit-log-path: /var/log/kubernetes/audit/audit.log
        audit-policy-file: /etc/kubernetes/capivara/audit-policy.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
  files:
  - contentFrom:
      secret:
        key: policy
        name: audit
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        audit-log-maxage: "30"
        audit-log-maxbackup: "10"
        audit-log-maxsize: "100"
        audit-log-path: /var/log/kubernetes/audit/audit.log
        audit-policy-file: /etc/kubernetes/capivara/audit-policy.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
  files:
  - contentFrom:
      secret:
        key: policy
        name: audit
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  format: ignition
