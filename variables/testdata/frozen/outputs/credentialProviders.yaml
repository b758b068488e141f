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
  credentialProviders: '[{"matchImages":["*.dkr.ecr.*.amazonaws.com"],"name":"ecr-credential-provider"},{"apiVersion":"credentialprovider.kubelet.k8s.io/v1","args":["get","{{
    credentials }}"],"defaultCacheDuration":"1h30m","env":[{"name":"ACME_PROFILE","value":"nodes"}],"matchImages":["registry.example.com:5000/team"],"name":"acme","path":"/opt/acme/login","tokenAttributes":{"cacheType":"ServiceAccount","optionalServiceAccountAnnotationKeys":["example.com/team"],"requireServiceAccount":true,"requiredServiceAccountAnnotationKeys":["example.com/role"],"serviceAccountTokenAudience":"registry.example.com"}}]'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: ewogICJhcGlWZXJzaW9uIjogImt1YmVsZXQuY29uZmlnLms4cy5pby92MSIsCiAgImtpbmQiOiAiQ3JlZGVudGlhbFByb3ZpZGVyQ29uZmlnIiwKICAicHJvdmlkZXJzIjogWwogICAgewogICAgICAibmFtZSI6ICJlY3ItY3JlZGVudGlhbC1wcm92aWRlciIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAiKi5ka3IuZWNyLiouYW1hem9uYXdzLmNvbSIKICAgICAgXSwKICAgICAgImRlZmF1bHRDYWNoZUR1cmF0aW9uIjogIjFtIiwKICAgICAgImFwaVZlcnNpb24iOiAiY3JlZGVudGlhbHByb3ZpZGVyLmt1YmVsZXQuazhzLmlvL3YxIgogICAgfSwKICAgIHsKICAgICAgIm5hbWUiOiAiYWNtZSIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAicmVnaXN0cnkuZXhhbXBsZS5jb206NTAwMC90ZWFtIgogICAgICBdLAogICAgICAiZGVmYXVsdENhY2hlRHVyYXRpb24iOiAiMWgzMG0iLAogICAgICAiYXBpVmVyc2lvbiI6ICJjcmVkZW50aWFscHJvdmlkZXIua3ViZWxldC5rOHMuaW8vdjEiLAogICAgICAiYXJncyI6IFsKICAgICAgICAiZ2V0IiwKICAgICAgICAie3sgY3JlZGVudGlhbHMgfX0iCiAgICAgIF0sCiAgICAgICJlbnYiOiBbCiAgICAgICAgewogICAgICAgICAgIm5hbWUiOiAiQUNNRV9QUk9GSUxFIiwKICAgICAgICAgICJ2YWx1ZSI6ICJub2RlcyIKICAgICAgICB9CiAgICAgIF0sCiAgICAgICJ0b2tlbkF0dHJpYnV0ZXMiOiB7CiAgICAgICAgInNlcnZpY2VBY2NvdW50VG9rZW5BdWRpZW5jZSI6ICJyZWdpc3RyeS5leGFtcGxlLmNvbSIsCiAgICAgICAgImNhY2hlVHlwZSI6ICJTZXJ2aWNlQWNjb3VudCIsCiAgICAgICAgInJlcXVpcmVTZXJ2aWNlQWNjb3VudCI6IHRydWUsCiAgICAgICAgInJlcXVpcmVkU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS9yb2xlIgogICAgICAgIF0sCiAgICAgICAgIm9wdGlvbmFsU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS90ZWFtIgogICAgICAgIF0KICAgICAgfQogICAgfQogIF0KfQo=
    encoding: base64
    path: /etc/capivara/credential-providers.json
    permissions: "0600"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      folder=$root/etc/capivara/credential-providers
      mkdir -p "$folder"
      link() {
        for program in $(echo "$2" | tr : ' '); do
          if [ -f "$root$program" ] && [ -x "$root$program" ]; then
            ln -sfn "$root$program" "$folder/$1"
            return
          fi
        done
        echo "capivara: the credential provider $1 is not a program at $2; install it, or set its path in credentialProviders" >&2
        exit 1
      }
      while [ $# != 0 ]; do
        link "$1" "$2"
        shift 2
      done
    path: /etc/capivara/credential-providers.sh
    permissions: "0700"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: image-credential-provider-bin-dir
        value: /etc/capivara/credential-providers
      - name: image-credential-provider-config
        value: /etc/capivara/credential-providers.json
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: image-credential-provider-bin-dir
        value: /etc/capivara/credential-providers
      - name: image-credential-provider-config
        value: /etc/capivara/credential-providers.json
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/credential-providers.sh ecr-credential-provider /opt/bin/ecr-credential-provider:/usr/local/bin/ecr-credential-provider:/usr/bin/ecr-credential-provider:/etc/eks/image-credential-provider/ecr-credential-provider:/var/lib/kubelet/credential-provider/ecr-credential-provider
    acme /opt/acme/login || { echo ''capivara: credential-providers.sh failed'' >&2;
    exit 1; }'
  users:
  - name: class
--- # v1beta2 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: ewogICJhcGlWZXJzaW9uIjogImt1YmVsZXQuY29uZmlnLms4cy5pby92MSIsCiAgImtpbmQiOiAiQ3JlZGVudGlhbFByb3ZpZGVyQ29uZmlnIiwKICAicHJvdmlkZXJzIjogWwogICAgewogICAgICAibmFtZSI6ICJlY3ItY3JlZGVudGlhbC1wcm92aWRlciIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAiKi5ka3IuZWNyLiouYW1hem9uYXdzLmNvbSIKICAgICAgXSwKICAgICAgImRlZmF1bHRDYWNoZUR1cmF0aW9uIjogIjFtIiwKICAgICAgImFwaVZlcnNpb24iOiAiY3JlZGVudGlhbHByb3ZpZGVyLmt1YmVsZXQuazhzLmlvL3YxIgogICAgfSwKICAgIHsKICAgICAgIm5hbWUiOiAiYWNtZSIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAicmVnaXN0cnkuZXhhbXBsZS5jb206NTAwMC90ZWFtIgogICAgICBdLAogICAgICAiZGVmYXVsdENhY2hlRHVyYXRpb24iOiAiMWgzMG0iLAogICAgICAiYXBpVmVyc2lvbiI6ICJjcmVkZW50aWFscHJvdmlkZXIua3ViZWxldC5rOHMuaW8vdjEiLAogICAgICAiYXJncyI6IFsKICAgICAgICAiZ2V0IiwKICAgICAgICAie3sgY3JlZGVudGlhbHMgfX0iCiAgICAgIF0sCiAgICAgICJlbnYiOiBbCiAgICAgICAgewogICAgICAgICAgIm5hbWUiOiAiQUNNRV9QUk9GSUxFIiwKICAgICAgICAgICJ2YWx1ZSI6ICJub2RlcyIKICAgICAgICB9CiAgICAgIF0sCiAgICAgICJ0b2tlbkF0dHJpYnV0ZXMiOiB7CiAgICAgICAgInNlcnZpY2VBY2NvdW50VG9rZW5BdWRpZW5jZSI6ICJyZWdpc3RyeS5leGFtcGxlLmNvbSIsCiAgICAgICAgImNhY2hlVHlwZSI6ICJTZXJ2aWNlQWNjb3VudCIsCiAgICAgICAgInJlcXVpcmVTZXJ2aWNlQWNjb3VudCI6IHRydWUsCiAgICAgICAgInJlcXVpcmVkU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS9yb2xlIgogICAgICAgIF0sCiAgICAgICAgIm9wdGlvbmFsU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS90ZWFtIgogICAgICAgIF0KICAgICAgfQogICAgfQogIF0KfQo=
  encoding: base64
  path: /etc/capivara/credential-providers.json
  permissions: "0600"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    folder=$root/etc/capivara/credential-providers
    mkdir -p "$folder"
    link() {
      for program in $(echo "$2" | tr : ' '); do
        if [ -f "$root$program" ] && [ -x "$root$program" ]; then
          ln -sfn "$root$program" "$folder/$1"
          return
        fi
      done
      echo "capivara: the credential provider $1 is not a program at $2; install it, or set its path in credentialProviders" >&2
      exit 1
    }
    while [ $# != 0 ]; do
      link "$1" "$2"
      shift 2
    done
  path: /etc/capivara/credential-providers.sh
  permissions: "0700"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: image-credential-provider-bin-dir
      value: /etc/capivara/credential-providers
    - name: image-credential-provider-config
      value: /etc/capivara/credential-providers.json
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/credential-providers.sh ecr-credential-provider /opt/bin/ecr-credential-provider:/usr/local/bin/ecr-credential-provider:/usr/bin/ecr-credential-provider:/etc/eks/image-credential-provider/ecr-credential-provider:/var/lib/kubelet/credential-provider/ecr-credential-provider
  acme /opt/acme/login || { echo ''capivara: credential-providers.sh failed'' >&2;
  exit 1; }'
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: ewogICJhcGlWZXJzaW9uIjogImt1YmVsZXQuY29uZmlnLms4cy5pby92MSIsCiAgImtpbmQiOiAiQ3JlZGVudGlhbFByb3ZpZGVyQ29uZmlnIiwKICAicHJvdmlkZXJzIjogWwogICAgewogICAgICAibmFtZSI6ICJlY3ItY3JlZGVudGlhbC1wcm92aWRlciIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAiKi5ka3IuZWNyLiouYW1hem9uYXdzLmNvbSIKICAgICAgXSwKICAgICAgImRlZmF1bHRDYWNoZUR1cmF0aW9uIjogIjFtIiwKICAgICAgImFwaVZlcnNpb24iOiAiY3JlZGVudGlhbHByb3ZpZGVyLmt1YmVsZXQuazhzLmlvL3YxIgogICAgfSwKICAgIHsKICAgICAgIm5hbWUiOiAiYWNtZSIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAicmVnaXN0cnkuZXhhbXBsZS5jb206NTAwMC90ZWFtIgogICAgICBdLAogICAgICAiZGVmYXVsdENhY2hlRHVyYXRpb24iOiAiMWgzMG0iLAogICAgICAiYXBpVmVyc2lvbiI6ICJjcmVkZW50aWFscHJvdmlkZXIua3ViZWxldC5rOHMuaW8vdjEiLAogICAgICAiYXJncyI6IFsKICAgICAgICAiZ2V0IiwKICAgICAgICAie3sgY3JlZGVudGlhbHMgfX0iCiAgICAgIF0sCiAgICAgICJlbnYiOiBbCiAgICAgICAgewogICAgICAgICAgIm5hbWUiOiAiQUNNRV9QUk9GSUxFIiwKICAgICAgICAgICJ2YWx1ZSI6ICJub2RlcyIKICAgICAgICB9CiAgICAgIF0sCiAgICAgICJ0b2tlbkF0dHJpYnV0ZXMiOiB7CiAgICAgICAgInNlcnZpY2VBY2NvdW50VG9rZW5BdWRpZW5jZSI6ICJyZWdpc3RyeS5leGFtcGxlLmNvbSIsCiAgICAgICAgImNhY2hlVHlwZSI6ICJTZXJ2aWNlQWNjb3VudCIsCiAgICAgICAgInJlcXVpcmVTZXJ2aWNlQWNjb3VudCI6IHRydWUsCiAgICAgICAgInJlcXVpcmVkU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS9yb2xlIgogICAgICAgIF0sCiAgICAgICAgIm9wdGlvbmFsU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS90ZWFtIgogICAgICAgIF0KICAgICAgfQogICAgfQogIF0KfQo=
    encoding: base64
    path: /etc/capivara/credential-providers.json
    permissions: "0600"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      folder=$root/etc/capivara/credential-providers
      mkdir -p "$folder"
      link() {
        for program in $(echo "$2" | tr : ' '); do
          if [ -f "$root$program" ] && [ -x "$root$program" ]; then
            ln -sfn "$root$program" "$folder/$1"
            return
          fi
        done
        echo "capivara: the credential provider $1 is not a program at $2; install it, or set its path in credentialProviders" >&2
        exit 1
      }
      while [ $# != 0 ]; do
        link "$1" "$2"
        shift 2
      done
    path: /etc/capivara/credential-providers.sh
    permissions: "0700"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: image-credential-provider-bin-dir
        value: /etc/capivara/credential-providers
      - name: image-credential-provider-config
        value: /etc/capivara/credential-providers.json
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: image-credential-provider-bin-dir
        value: /etc/capivara/credential-providers
      - name: image-credential-provider-config
        value: /etc/capivara/credential-providers.json
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/credential-providers.sh ecr-credential-provider /opt/bin/ecr-credential-provider:/usr/local/bin/ecr-credential-provider:/usr/bin/ecr-credential-provider:/etc/eks/image-credential-provider/ecr-credential-provider:/var/lib/kubelet/credential-provider/ecr-credential-provider
    acme /opt/acme/login || { echo ''capivara: credential-providers.sh failed'' >&2;
    exit 1; }'
  users:
  - name: class
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: ewogICJhcGlWZXJzaW9uIjogImt1YmVsZXQuY29uZmlnLms4cy5pby92MSIsCiAgImtpbmQiOiAiQ3JlZGVudGlhbFByb3ZpZGVyQ29uZmlnIiwKICAicHJvdmlkZXJzIjogWwogICAgewogICAgICAibmFtZSI6ICJlY3ItY3JlZGVudGlhbC1wcm92aWRlciIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAiKi5ka3IuZWNyLiouYW1hem9uYXdzLmNvbSIKICAgICAgXSwKICAgICAgImRlZmF1bHRDYWNoZUR1cmF0aW9uIjogIjFtIiwKICAgICAgImFwaVZlcnNpb24iOiAiY3JlZGVudGlhbHByb3ZpZGVyLmt1YmVsZXQuazhzLmlvL3YxIgogICAgfSwKICAgIHsKICAgICAgIm5hbWUiOiAiYWNtZSIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAicmVnaXN0cnkuZXhhbXBsZS5jb206NTAwMC90ZWFtIgogICAgICBdLAogICAgICAiZGVmYXVsdENhY2hlRHVyYXRpb24iOiAiMWgzMG0iLAogICAgICAiYXBpVmVyc2lvbiI6ICJjcmVkZW50aWFscHJvdmlkZXIua3ViZWxldC5rOHMuaW8vdjEiLAogICAgICAiYXJncyI6IFsKICAgICAgICAiZ2V0IiwKICAgICAgICAie3sgY3JlZGVudGlhbHMgfX0iCiAgICAgIF0sCiAgICAgICJlbnYiOiBbCiAgICAgICAgewogICAgICAgICAgIm5hbWUiOiAiQUNNRV9QUk9GSUxFIiwKICAgICAgICAgICJ2YWx1ZSI6ICJub2RlcyIKICAgICAgICB9CiAgICAgIF0sCiAgICAgICJ0b2tlbkF0dHJpYnV0ZXMiOiB7CiAgICAgICAgInNlcnZpY2VBY2NvdW50VG9rZW5BdWRpZW5jZSI6ICJyZWdpc3RyeS5leGFtcGxlLmNvbSIsCiAgICAgICAgImNhY2hlVHlwZSI6ICJTZXJ2aWNlQWNjb3VudCIsCiAgICAgICAgInJlcXVpcmVTZXJ2aWNlQWNjb3VudCI6IHRydWUsCiAgICAgICAgInJlcXVpcmVkU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS9yb2xlIgogICAgICAgIF0sCiAgICAgICAgIm9wdGlvbmFsU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS90ZWFtIgogICAgICAgIF0KICAgICAgfQogICAgfQogIF0KfQo=
  encoding: base64
  path: /etc/capivara/credential-providers.json
  permissions: "0600"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    folder=$root/etc/capivara/credential-providers
    mkdir -p "$folder"
    link() {
      for program in $(echo "$2" | tr : ' '); do
        if [ -f "$root$program" ] && [ -x "$root$program" ]; then
          ln -sfn "$root$program" "$folder/$1"
          return
        fi
      done
      echo "capivara: the credential provider $1 is not a program at $2; install it, or set its path in credentialProviders" >&2
      exit 1
    }
    while [ $# != 0 ]; do
      link "$1" "$2"
      shift 2
    done
  path: /etc/capivara/credential-providers.sh
  permissions: "0700"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: image-credential-provider-bin-dir
      value: /etc/capivara/credential-providers
    - name: image-credential-provider-config
      value: /etc/capivara/credential-providers.json
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/credential-providers.sh ecr-credential-provider /opt/bin/ecr-credential-provider:/usr/local/bin/ecr-credential-provider:/usr/bin/ecr-credential-provider:/etc/eks/image-credential-provider/ecr-credential-provider:/var/lib/kubelet/credential-provider/ecr-credential-provider
  acme /opt/acme/login || { echo ''capivara: credential-providers.sh failed'' >&2;
  exit 1; }'
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: ewogICJhcGlWZXJzaW9uIjogImt1YmVsZXQuY29uZmlnLms4cy5pby92MSIsCiAgImtpbmQiOiAiQ3JlZGVudGlhbFByb3ZpZGVyQ29uZmlnIiwKICAicHJvdmlkZXJzIjogWwogICAgewogICAgICAibmFtZSI6ICJlY3ItY3JlZGVudGlhbC1wcm92aWRlciIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAiKi5ka3IuZWNyLiouYW1hem9uYXdzLmNvbSIKICAgICAgXSwKICAgICAgImRlZmF1bHRDYWNoZUR1cmF0aW9uIjogIjFtIiwKICAgICAgImFwaVZlcnNpb24iOiAiY3JlZGVudGlhbHByb3ZpZGVyLmt1YmVsZXQuazhzLmlvL3YxIgogICAgfSwKICAgIHsKICAgICAgIm5hbWUiOiAiYWNtZSIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAicmVnaXN0cnkuZXhhbXBsZS5jb206NTAwMC90ZWFtIgogICAgICBdLAogICAgICAiZGVmYXVsdENhY2hlRHVyYXRpb24iOiAiMWgzMG0iLAogICAgICAiYXBpVmVyc2lvbiI6ICJjcmVkZW50aWFscHJvdmlkZXIua3ViZWxldC5rOHMuaW8vdjEiLAogICAgICAiYXJncyI6IFsKICAgICAgICAiZ2V0IiwKICAgICAgICAie3sgY3JlZGVudGlhbHMgfX0iCiAgICAgIF0sCiAgICAgICJlbnYiOiBbCiAgICAgICAgewogICAgICAgICAgIm5hbWUiOiAiQUNNRV9QUk9GSUxFIiwKICAgICAgICAgICJ2YWx1ZSI6ICJub2RlcyIKICAgICAgICB9CiAgICAgIF0sCiAgICAgICJ0b2tlbkF0dHJpYnV0ZXMiOiB7CiAgICAgICAgInNlcnZpY2VBY2NvdW50VG9rZW5BdWRpZW5jZSI6ICJyZWdpc3RyeS5leGFtcGxlLmNvbSIsCiAgICAgICAgImNhY2hlVHlwZSI6ICJTZXJ2aWNlQWNjb3VudCIsCiAgICAgICAgInJlcXVpcmVTZXJ2aWNlQWNjb3VudCI6IHRydWUsCiAgICAgICAgInJlcXVpcmVkU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS9yb2xlIgogICAgICAgIF0sCiAgICAgICAgIm9wdGlvbmFsU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS90ZWFtIgogICAgICAgIF0KICAgICAgfQogICAgfQogIF0KfQo=
    encoding: base64
    path: /etc/capivara/credential-providers.json
    permissions: "0600"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      folder=$root/etc/capivara/credential-providers
      mkdir -p "$folder"
      link() {
        for program in $(echo "$2" | tr : ' '); do
          if [ -f "$root$program" ] && [ -x "$root$program" ]; then
            ln -sfn "$root$program" "$folder/$1"
            return
          fi
        done
        echo "capivara: the credential provider $1 is not a program at $2; install it, or set its path in credentialProviders" >&2
        exit 1
      }
      while [ $# != 0 ]; do
        link "$1" "$2"
        shift 2
      done
    path: /etc/capivara/credential-providers.sh
    permissions: "0700"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        image-credential-provider-bin-dir: /etc/capivara/credential-providers
        image-credential-provider-config: /etc/capivara/credential-providers.json
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        image-credential-provider-bin-dir: /etc/capivara/credential-providers
        image-credential-provider-config: /etc/capivara/credential-providers.json
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/credential-providers.sh ecr-credential-provider /opt/bin/ecr-credential-provider:/usr/local/bin/ecr-credential-provider:/usr/bin/ecr-credential-provider:/etc/eks/image-credential-provider/ecr-credential-provider:/var/lib/kubelet/credential-provider/ecr-credential-provider
    acme /opt/acme/login || { echo ''capivara: credential-providers.sh failed'' >&2;
    exit 1; }'
  users:
  - name: class
--- # v1beta1 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: ewogICJhcGlWZXJzaW9uIjogImt1YmVsZXQuY29uZmlnLms4cy5pby92MSIsCiAgImtpbmQiOiAiQ3JlZGVudGlhbFByb3ZpZGVyQ29uZmlnIiwKICAicHJvdmlkZXJzIjogWwogICAgewogICAgICAibmFtZSI6ICJlY3ItY3JlZGVudGlhbC1wcm92aWRlciIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAiKi5ka3IuZWNyLiouYW1hem9uYXdzLmNvbSIKICAgICAgXSwKICAgICAgImRlZmF1bHRDYWNoZUR1cmF0aW9uIjogIjFtIiwKICAgICAgImFwaVZlcnNpb24iOiAiY3JlZGVudGlhbHByb3ZpZGVyLmt1YmVsZXQuazhzLmlvL3YxIgogICAgfSwKICAgIHsKICAgICAgIm5hbWUiOiAiYWNtZSIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAicmVnaXN0cnkuZXhhbXBsZS5jb206NTAwMC90ZWFtIgogICAgICBdLAogICAgICAiZGVmYXVsdENhY2hlRHVyYXRpb24iOiAiMWgzMG0iLAogICAgICAiYXBpVmVyc2lvbiI6ICJjcmVkZW50aWFscHJvdmlkZXIua3ViZWxldC5rOHMuaW8vdjEiLAogICAgICAiYXJncyI6IFsKICAgICAgICAiZ2V0IiwKICAgICAgICAie3sgY3JlZGVudGlhbHMgfX0iCiAgICAgIF0sCiAgICAgICJlbnYiOiBbCiAgICAgICAgewogICAgICAgICAgIm5hbWUiOiAiQUNNRV9QUk9GSUxFIiwKICAgICAgICAgICJ2YWx1ZSI6ICJub2RlcyIKICAgICAgICB9CiAgICAgIF0sCiAgICAgICJ0b2tlbkF0dHJpYnV0ZXMiOiB7CiAgICAgICAgInNlcnZpY2VBY2NvdW50VG9rZW5BdWRpZW5jZSI6ICJyZWdpc3RyeS5leGFtcGxlLmNvbSIsCiAgICAgICAgImNhY2hlVHlwZSI6ICJTZXJ2aWNlQWNjb3VudCIsCiAgICAgICAgInJlcXVpcmVTZXJ2aWNlQWNjb3VudCI6IHRydWUsCiAgICAgICAgInJlcXVpcmVkU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS9yb2xlIgogICAgICAgIF0sCiAgICAgICAgIm9wdGlvbmFsU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS90ZWFtIgogICAgICAgIF0KICAgICAgfQogICAgfQogIF0KfQo=
  encoding: base64
  path: /etc/capivara/credential-providers.json
  permissions: "0600"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    folder=$root/etc/capivara/credential-providers
    mkdir -p "$folder"
    link() {
      for program in $(echo "$2" | tr : ' '); do
        if [ -f "$root$program" ] && [ -x "$root$program" ]; then
          ln -sfn "$root$program" "$folder/$1"
          return
        fi
      done
      echo "capivara: the credential provider $1 is not a program at $2; install it, or set its path in credentialProviders" >&2
      exit 1
    }
    while [ $# != 0 ]; do
      link "$1" "$2"
      shift 2
    done
  path: /etc/capivara/credential-providers.sh
  permissions: "0700"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      image-credential-provider-bin-dir: /etc/capivara/credential-providers
      image-credential-provider-config: /etc/capivara/credential-providers.json
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/credential-providers.sh ecr-credential-provider /opt/bin/ecr-credential-provider:/usr/local/bin/ecr-credential-provider:/usr/bin/ecr-credential-provider:/etc/eks/image-credential-provider/ecr-credential-provider:/var/lib/kubelet/credential-provider/ecr-credential-provider
  acme /opt/acme/login || { echo ''capivara: credential-providers.sh failed'' >&2;
  exit 1; }'
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: ewogICJhcGlWZXJzaW9uIjogImt1YmVsZXQuY29uZmlnLms4cy5pby92MSIsCiAgImtpbmQiOiAiQ3JlZGVudGlhbFByb3ZpZGVyQ29uZmlnIiwKICAicHJvdmlkZXJzIjogWwogICAgewogICAgICAibmFtZSI6ICJlY3ItY3JlZGVudGlhbC1wcm92aWRlciIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAiKi5ka3IuZWNyLiouYW1hem9uYXdzLmNvbSIKICAgICAgXSwKICAgICAgImRlZmF1bHRDYWNoZUR1cmF0aW9uIjogIjFtIiwKICAgICAgImFwaVZlcnNpb24iOiAiY3JlZGVudGlhbHByb3ZpZGVyLmt1YmVsZXQuazhzLmlvL3YxIgogICAgfSwKICAgIHsKICAgICAgIm5hbWUiOiAiYWNtZSIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAicmVnaXN0cnkuZXhhbXBsZS5jb206NTAwMC90ZWFtIgogICAgICBdLAogICAgICAiZGVmYXVsdENhY2hlRHVyYXRpb24iOiAiMWgzMG0iLAogICAgICAiYXBpVmVyc2lvbiI6ICJjcmVkZW50aWFscHJvdmlkZXIua3ViZWxldC5rOHMuaW8vdjEiLAogICAgICAiYXJncyI6IFsKICAgICAgICAiZ2V0IiwKICAgICAgICAie3sgY3JlZGVudGlhbHMgfX0iCiAgICAgIF0sCiAgICAgICJlbnYiOiBbCiAgICAgICAgewogICAgICAgICAgIm5hbWUiOiAiQUNNRV9QUk9GSUxFIiwKICAgICAgICAgICJ2YWx1ZSI6ICJub2RlcyIKICAgICAgICB9CiAgICAgIF0sCiAgICAgICJ0b2tlbkF0dHJpYnV0ZXMiOiB7CiAgICAgICAgInNlcnZpY2VBY2NvdW50VG9rZW5BdWRpZW5jZSI6ICJyZWdpc3RyeS5leGFtcGxlLmNvbSIsCiAgICAgICAgImNhY2hlVHlwZSI6ICJTZXJ2aWNlQWNjb3VudCIsCiAgICAgICAgInJlcXVpcmVTZXJ2aWNlQWNjb3VudCI6IHRydWUsCiAgICAgICAgInJlcXVpcmVkU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS9yb2xlIgogICAgICAgIF0sCiAgICAgICAgIm9wdGlvbmFsU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS90ZWFtIgogICAgICAgIF0KICAgICAgfQogICAgfQogIF0KfQo=
    encoding: base64
    path: /etc/capivara/credential-providers.json
    permissions: "0600"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      folder=$root/etc/capivara/credential-providers
      mkdir -p "$folder"
      link() {
        for program in $(echo "$2" | tr : ' '); do
          if [ -f "$root$program" ] && [ -x "$root$program" ]; then
            ln -sfn "$root$program" "$folder/$1"
            return
          fi
        done
        echo "capivara: the credential provider $1 is not a program at $2; install it, or set its path in credentialProviders" >&2
        exit 1
      }
      while [ $# != 0 ]; do
        link "$1" "$2"
        shift 2
      done
    path: /etc/capivara/credential-providers.sh
    permissions: "0700"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        image-credential-provider-bin-dir: /etc/capivara/credential-providers
        image-credential-provider-config: /etc/capivara/credential-providers.json
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        image-credential-provider-bin-dir: /etc/capivara/credential-providers
        image-credential-provider-config: /etc/capivara/credential-providers.json
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'sh /etc/capivara/credential-providers.sh ecr-credential-provider /opt/bin/ecr-credential-provider:/usr/local/bin/ecr-credential-provider:/usr/bin/ecr-credential-provider:/etc/eks/image-credential-provider/ecr-credential-provider:/var/lib/kubelet/credential-provider/ecr-credential-provider
    acme /opt/acme/login || { echo ''capivara: credential-providers.sh failed'' >&2;
    exit 1; }'
  users:
  - name: class
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: ewogICJhcGlWZXJzaW9uIjogImt1YmVsZXQuY29uZmlnLms4cy5pby92MSIsCiAgImtpbmQiOiAiQ3JlZGVudGlhbFByb3ZpZGVyQ29uZmlnIiwKICAicHJvdmlkZXJzIjogWwogICAgewogICAgICAibmFtZSI6ICJlY3ItY3JlZGVudGlhbC1wcm92aWRlciIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAiKi5ka3IuZWNyLiouYW1hem9uYXdzLmNvbSIKICAgICAgXSwKICAgICAgImRlZmF1bHRDYWNoZUR1cmF0aW9uIjogIjFtIiwKICAgICAgImFwaVZlcnNpb24iOiAiY3JlZGVudGlhbHByb3ZpZGVyLmt1YmVsZXQuazhzLmlvL3YxIgogICAgfSwKICAgIHsKICAgICAgIm5hbWUiOiAiYWNtZSIsCiAgICAgICJtYXRjaEltYWdlcyI6IFsKICAgICAgICAicmVnaXN0cnkuZXhhbXBsZS5jb206NTAwMC90ZWFtIgogICAgICBdLAogICAgICAiZGVmYXVsdENhY2hlRHVyYXRpb24iOiAiMWgzMG0iLAogICAgICAiYXBpVmVyc2lvbiI6ICJjcmVkZW50aWFscHJvdmlkZXIua3ViZWxldC5rOHMuaW8vdjEiLAogICAgICAiYXJncyI6IFsKICAgICAgICAiZ2V0IiwKICAgICAgICAie3sgY3JlZGVudGlhbHMgfX0iCiAgICAgIF0sCiAgICAgICJlbnYiOiBbCiAgICAgICAgewogICAgICAgICAgIm5hbWUiOiAiQUNNRV9QUk9GSUxFIiwKICAgICAgICAgICJ2YWx1ZSI6ICJub2RlcyIKICAgICAgICB9CiAgICAgIF0sCiAgICAgICJ0b2tlbkF0dHJpYnV0ZXMiOiB7CiAgICAgICAgInNlcnZpY2VBY2NvdW50VG9rZW5BdWRpZW5jZSI6ICJyZWdpc3RyeS5leGFtcGxlLmNvbSIsCiAgICAgICAgImNhY2hlVHlwZSI6ICJTZXJ2aWNlQWNjb3VudCIsCiAgICAgICAgInJlcXVpcmVTZXJ2aWNlQWNjb3VudCI6IHRydWUsCiAgICAgICAgInJlcXVpcmVkU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS9yb2xlIgogICAgICAgIF0sCiAgICAgICAgIm9wdGlvbmFsU2VydmljZUFjY291bnRBbm5vdGF0aW9uS2V5cyI6IFsKICAgICAgICAgICJleGFtcGxlLmNvbS90ZWFtIgogICAgICAgIF0KICAgICAgfQogICAgfQogIF0KfQo=
  encoding: base64
  path: /etc/capivara/credential-providers.json
  permissions: "0600"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    folder=$root/etc/capivara/credential-providers
    mkdir -p "$folder"
    link() {
      for program in $(echo "$2" | tr : ' '); do
        if [ -f "$root$program" ] && [ -x "$root$program" ]; then
          ln -sfn "$root$program" "$folder/$1"
          return
        fi
      done
      echo "capivara: the credential provider $1 is not a program at $2; install it, or set its path in credentialProviders" >&2
      exit 1
    }
    while [ $# != 0 ]; do
      link "$1" "$2"
      shift 2
    done
  path: /etc/capivara/credential-providers.sh
  permissions: "0700"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      image-credential-provider-bin-dir: /etc/capivara/credential-providers
      image-credential-provider-config: /etc/capivara/credential-providers.json
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'sh /etc/capivara/credential-providers.sh ecr-credential-provider /opt/bin/ecr-credential-provider:/usr/local/bin/ecr-credential-provider:/usr/bin/ecr-credential-provider:/etc/eks/image-credential-provider/ecr-credential-provider:/var/lib/kubelet/credential-provider/ecr-credential-provider
  acme /opt/acme/login || { echo ''capivara: credential-providers.sh failed'' >&2;
  exit 1; }'
users:
- name: class
