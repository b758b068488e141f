Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Class: |2-

  files: [{path: /etc/class, content: from the class, permissions: "0644"}]
  preKubeadmCommands: [echo class before]
  postKubeadmCommands: [echo class after]
  users: [{name: class}]
Infrastructure:
  Kind: OpenStackClusterTemplate
  Spec: '{identityRef: {name: class, cloudName: class, region: RegionOne}}'
Values:
  audit: '{"log":{"maxAgeDays":7,"maxBackups":3,"maxSizeMB":50},"policy":{"omitStages":["RequestReceived"],"rules":[{"level":"Metadata","verbs":["create","delete"]},{"level":"None"}]}}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: "7"
      - name: audit-log-maxbackup
        value: "3"
      - name: audit-log-maxsize
        value: "50"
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
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages:
      - RequestReceived
      rules:
      - level: Metadata
        verbs:
        - create
        - delete
      - level: None
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: "7"
      - name: audit-log-maxbackup
        value: "3"
      - name: audit-log-maxsize
        value: "50"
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
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages:
      - RequestReceived
      rules:
      - level: Metadata
        verbs:
        - create
        - delete
      - level: None
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        audit-log-maxage: "7"
        audit-log-maxbackup: "3"
        audit-log-maxsize: "50"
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
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages:
      - RequestReceived
      rules:
      - level: Metadata
        verbs:
        - create
        - delete
      - level: None
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        audit-log-maxage: "7"
        audit-log-maxbackup: "3"
        audit-log-maxsize: "50"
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
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages:
      - RequestReceived
      rules:
      - level: Metadata
        verbs:
        - create
        - delete
      - level: None
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
