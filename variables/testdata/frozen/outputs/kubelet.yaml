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
  kubelet: '{"containerLogMaxFiles":3,"containerLogMaxSize":"50Mi","cpuManagerPolicy":"static","cpuManagerPolicyOptions":{"full-pcpus-only":"true"},"evictionHard":{"memory.available":"500Mi"},"evictionMaxPodGracePeriod":60,"evictionPressureTransitionPeriod":"2m","evictionSoft":{"nodefs.available":"15%"},"evictionSoftGracePeriod":{"nodefs.available":"1m30s"},"featureGates":{"GracefulNodeShutdown":true},"imageGCHighThresholdPercent":70,"imageGCLowThresholdPercent":50,"imageMaximumGCAge":"168h","imageMinimumGCAge":"5m","kubeReserved":{"cpu":"1","memory":"512Mi"},"maxParallelImagePulls":4,"maxPods":200,"memoryManagerPolicy":"Static","podPidsLimit":4096,"registryBurst":20,"registryPullQPS":0,"reservedMemory":[{"limits":{"memory":"1Gi"},"numaNode":0}],"reservedSystemCPUs":"0","shutdownGracePeriod":"30s","shutdownGracePeriodCriticalPods":"10s","systemReserved":{"memory":"12Mi"},"topologyManagerPolicy":"best-effort","topologyManagerScope":"pod"}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "containerLogMaxFiles": 3,
        "containerLogMaxSize": "50Mi",
        "cpuManagerPolicy": "static",
        "cpuManagerPolicyOptions": {
          "full-pcpus-only": "true"
        },
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "evictionMaxPodGracePeriod": 60,
        "evictionPressureTransitionPeriod": "2m",
        "evictionSoft": {
          "nodefs.available": "15%"
        },
        "evictionSoftGracePeriod": {
          "nodefs.available": "1m30s"
        },
        "featureGates": {
          "GracefulNodeShutdown": true
        },
        "imageGCHighThresholdPercent": 70,
        "imageGCLowThresholdPercent": 50,
        "imageMaximumGCAge": "168h",
        "imageMinimumGCAge": "5m",
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "1",
          "memory": "512Mi"
        },
        "maxParallelImagePulls": 4,
        "maxPods": 200,
        "memoryManagerPolicy": "Static",
        "podPidsLimit": 4096,
        "registryBurst": 20,
        "registryPullQPS": 0,
        "reservedMemory": [
          {
            "numaNode": 0,
            "limits": {
              "memory": "1Gi"
            }
          }
        ],
        "reservedSystemCPUs": "0",
        "serializeImagePulls": false,
        "shutdownGracePeriod": "30s",
        "shutdownGracePeriodCriticalPods": "10s",
        "systemReserved": {
          "memory": "12Mi"
        },
        "topologyManagerPolicy": "best-effort",
        "topologyManagerScope": "pod"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta2 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "containerLogMaxFiles": 3,
      "containerLogMaxSize": "50Mi",
      "cpuManagerPolicy": "static",
      "cpuManagerPolicyOptions": {
        "full-pcpus-only": "true"
      },
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "evictionMaxPodGracePeriod": 60,
      "evictionPressureTransitionPeriod": "2m",
      "evictionSoft": {
        "nodefs.available": "15%"
      },
      "evictionSoftGracePeriod": {
        "nodefs.available": "1m30s"
      },
      "featureGates": {
        "GracefulNodeShutdown": true
      },
      "imageGCHighThresholdPercent": 70,
      "imageGCLowThresholdPercent": 50,
      "imageMaximumGCAge": "168h",
      "imageMinimumGCAge": "5m",
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "1",
        "memory": "512Mi"
      },
      "maxParallelImagePulls": 4,
      "maxPods": 200,
      "memoryManagerPolicy": "Static",
      "podPidsLimit": 4096,
      "registryBurst": 20,
      "registryPullQPS": 0,
      "reservedMemory": [
        {
          "numaNode": 0,
          "limits": {
            "memory": "1Gi"
          }
        }
      ],
      "reservedSystemCPUs": "0",
      "serializeImagePulls": false,
      "shutdownGracePeriod": "30s",
      "shutdownGracePeriodCriticalPods": "10s",
      "systemReserved": {
        "memory": "12Mi"
      },
      "topologyManagerPolicy": "best-effort",
      "topologyManagerScope": "pod"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "containerLogMaxFiles": 3,
        "containerLogMaxSize": "50Mi",
        "cpuManagerPolicy": "static",
        "cpuManagerPolicyOptions": {
          "full-pcpus-only": "true"
        },
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "evictionMaxPodGracePeriod": 60,
        "evictionPressureTransitionPeriod": "2m",
        "evictionSoft": {
          "nodefs.available": "15%"
        },
        "evictionSoftGracePeriod": {
          "nodefs.available": "1m30s"
        },
        "featureGates": {
          "GracefulNodeShutdown": true
        },
        "imageGCHighThresholdPercent": 70,
        "imageGCLowThresholdPercent": 50,
        "imageMaximumGCAge": "168h",
        "imageMinimumGCAge": "5m",
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "1",
          "memory": "512Mi"
        },
        "maxParallelImagePulls": 4,
        "maxPods": 200,
        "memoryManagerPolicy": "Static",
        "podPidsLimit": 4096,
        "registryBurst": 20,
        "registryPullQPS": 0,
        "reservedMemory": [
          {
            "numaNode": 0,
            "limits": {
              "memory": "1Gi"
            }
          }
        ],
        "reservedSystemCPUs": "0",
        "serializeImagePulls": false,
        "shutdownGracePeriod": "30s",
        "shutdownGracePeriodCriticalPods": "10s",
        "systemReserved": {
          "memory": "12Mi"
        },
        "topologyManagerPolicy": "best-effort",
        "topologyManagerScope": "pod"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  format: ignition
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "containerLogMaxFiles": 3,
      "containerLogMaxSize": "50Mi",
      "cpuManagerPolicy": "static",
      "cpuManagerPolicyOptions": {
        "full-pcpus-only": "true"
      },
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "evictionMaxPodGracePeriod": 60,
      "evictionPressureTransitionPeriod": "2m",
      "evictionSoft": {
        "nodefs.available": "15%"
      },
      "evictionSoftGracePeriod": {
        "nodefs.available": "1m30s"
      },
      "featureGates": {
        "GracefulNodeShutdown": true
      },
      "imageGCHighThresholdPercent": 70,
      "imageGCLowThresholdPercent": 50,
      "imageMaximumGCAge": "168h",
      "imageMinimumGCAge": "5m",
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "1",
        "memory": "512Mi"
      },
      "maxParallelImagePulls": 4,
      "maxPods": 200,
      "memoryManagerPolicy": "Static",
      "podPidsLimit": 4096,
      "registryBurst": 20,
      "registryPullQPS": 0,
      "reservedMemory": [
        {
          "numaNode": 0,
          "limits": {
            "memory": "1Gi"
          }
        }
      ],
      "reservedSystemCPUs": "0",
      "serializeImagePulls": false,
      "shutdownGracePeriod": "30s",
      "shutdownGracePeriodCriticalPods": "10s",
      "systemReserved": {
        "memory": "12Mi"
      },
      "topologyManagerPolicy": "best-effort",
      "topologyManagerScope": "pod"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
format: ignition
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "containerLogMaxFiles": 3,
        "containerLogMaxSize": "50Mi",
        "cpuManagerPolicy": "static",
        "cpuManagerPolicyOptions": {
          "full-pcpus-only": "true"
        },
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "evictionMaxPodGracePeriod": 60,
        "evictionPressureTransitionPeriod": "2m",
        "evictionSoft": {
          "nodefs.available": "15%"
        },
        "evictionSoftGracePeriod": {
          "nodefs.available": "1m30s"
        },
        "featureGates": {
          "GracefulNodeShutdown": true
        },
        "imageGCHighThresholdPercent": 70,
        "imageGCLowThresholdPercent": 50,
        "imageMaximumGCAge": "168h",
        "imageMinimumGCAge": "5m",
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "1",
          "memory": "512Mi"
        },
        "maxParallelImagePulls": 4,
        "maxPods": 200,
        "memoryManagerPolicy": "Static",
        "podPidsLimit": 4096,
        "registryBurst": 20,
        "registryPullQPS": 0,
        "reservedMemory": [
          {
            "numaNode": 0,
            "limits": {
              "memory": "1Gi"
            }
          }
        ],
        "reservedSystemCPUs": "0",
        "serializeImagePulls": false,
        "shutdownGracePeriod": "30s",
        "shutdownGracePeriodCriticalPods": "10s",
        "systemReserved": {
          "memory": "12Mi"
        },
        "topologyManagerPolicy": "best-effort",
        "topologyManagerScope": "pod"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "containerLogMaxFiles": 3,
      "containerLogMaxSize": "50Mi",
      "cpuManagerPolicy": "static",
      "cpuManagerPolicyOptions": {
        "full-pcpus-only": "true"
      },
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "evictionMaxPodGracePeriod": 60,
      "evictionPressureTransitionPeriod": "2m",
      "evictionSoft": {
        "nodefs.available": "15%"
      },
      "evictionSoftGracePeriod": {
        "nodefs.available": "1m30s"
      },
      "featureGates": {
        "GracefulNodeShutdown": true
      },
      "imageGCHighThresholdPercent": 70,
      "imageGCLowThresholdPercent": 50,
      "imageMaximumGCAge": "168h",
      "imageMinimumGCAge": "5m",
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "1",
        "memory": "512Mi"
      },
      "maxParallelImagePulls": 4,
      "maxPods": 200,
      "memoryManagerPolicy": "Static",
      "podPidsLimit": 4096,
      "registryBurst": 20,
      "registryPullQPS": 0,
      "reservedMemory": [
        {
          "numaNode": 0,
          "limits": {
            "memory": "1Gi"
          }
        }
      ],
      "reservedSystemCPUs": "0",
      "serializeImagePulls": false,
      "shutdownGracePeriod": "30s",
      "shutdownGracePeriodCriticalPods": "10s",
      "systemReserved": {
        "memory": "12Mi"
      },
      "topologyManagerPolicy": "best-effort",
      "topologyManagerScope": "pod"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "containerLogMaxFiles": 3,
        "containerLogMaxSize": "50Mi",
        "cpuManagerPolicy": "static",
        "cpuManagerPolicyOptions": {
          "full-pcpus-only": "true"
        },
        "evictionHard": {
          "memory.available": "500Mi"
        },
        "evictionMaxPodGracePeriod": 60,
        "evictionPressureTransitionPeriod": "2m",
        "evictionSoft": {
          "nodefs.available": "15%"
        },
        "evictionSoftGracePeriod": {
          "nodefs.available": "1m30s"
        },
        "featureGates": {
          "GracefulNodeShutdown": true
        },
        "imageGCHighThresholdPercent": 70,
        "imageGCLowThresholdPercent": 50,
        "imageMaximumGCAge": "168h",
        "imageMinimumGCAge": "5m",
        "kind": "KubeletConfiguration",
        "kubeReserved": {
          "cpu": "1",
          "memory": "512Mi"
        },
        "maxParallelImagePulls": 4,
        "maxPods": 200,
        "memoryManagerPolicy": "Static",
        "podPidsLimit": 4096,
        "registryBurst": 20,
        "registryPullQPS": 0,
        "reservedMemory": [
          {
            "numaNode": 0,
            "limits": {
              "memory": "1Gi"
            }
          }
        ],
        "reservedSystemCPUs": "0",
        "serializeImagePulls": false,
        "shutdownGracePeriod": "30s",
        "shutdownGracePeriodCriticalPods": "10s",
        "systemReserved": {
          "memory": "12Mi"
        },
        "topologyManagerPolicy": "best-effort",
        "topologyManagerScope": "pod"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  format: ignition
  initConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    patches:
      directory: /etc/capivara/kubeadm-patches
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "containerLogMaxFiles": 3,
      "containerLogMaxSize": "50Mi",
      "cpuManagerPolicy": "static",
      "cpuManagerPolicyOptions": {
        "full-pcpus-only": "true"
      },
      "evictionHard": {
        "memory.available": "500Mi"
      },
      "evictionMaxPodGracePeriod": 60,
      "evictionPressureTransitionPeriod": "2m",
      "evictionSoft": {
        "nodefs.available": "15%"
      },
      "evictionSoftGracePeriod": {
        "nodefs.available": "1m30s"
      },
      "featureGates": {
        "GracefulNodeShutdown": true
      },
      "imageGCHighThresholdPercent": 70,
      "imageGCLowThresholdPercent": 50,
      "imageMaximumGCAge": "168h",
      "imageMinimumGCAge": "5m",
      "kind": "KubeletConfiguration",
      "kubeReserved": {
        "cpu": "1",
        "memory": "512Mi"
      },
      "maxParallelImagePulls": 4,
      "maxPods": 200,
      "memoryManagerPolicy": "Static",
      "podPidsLimit": 4096,
      "registryBurst": 20,
      "registryPullQPS": 0,
      "reservedMemory": [
        {
          "numaNode": 0,
          "limits": {
            "memory": "1Gi"
          }
        }
      ],
      "reservedSystemCPUs": "0",
      "serializeImagePulls": false,
      "shutdownGracePeriod": "30s",
      "shutdownGracePeriodCriticalPods": "10s",
      "systemReserved": {
        "memory": "12Mi"
      },
      "topologyManagerPolicy": "best-effort",
      "topologyManagerScope": "pod"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
format: ignition
joinConfiguration:
  patches:
    directory: /etc/capivara/kubeadm-patches
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
