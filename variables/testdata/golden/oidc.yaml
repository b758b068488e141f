--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: authentication-config
        value: /etc/kubernetes/capivara/authentication.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          url: https://id.example.com
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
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
      - name: authentication-config
        value: /etc/kubernetes/capivara/authentication.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          url: https://id.example.com
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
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
        authentication-config: /etc/kubernetes/capivara/authentication.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          url: https://id.example.com
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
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
        authentication-config: /etc/kubernetes/capivara/authentication.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/authentication.yaml
        mountPath: /etc/kubernetes/capivara/authentication.yaml
        name: capivara-authentication-config
        pathType: File
        readOnly: true
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      jwt:
      - claimMappings:
          groups:
            claim: groups
            prefix: 'oidc:'
          username:
            claim: email
            prefix: 'oidc:'
        issuer:
          audienceMatchPolicy: MatchAny
          audiences:
          - kubernetes
          url: https://id.example.com
      kind: AuthenticationConfiguration
    path: /etc/kubernetes/capivara/authentication.yaml
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
