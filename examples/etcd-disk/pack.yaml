apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: etcd-disk-v1
spec:
  targets:
  - {name: controlPlane, apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate}
  variables:
  - name: etcdDisk # Without an entry of its own, the required device would make every Cluster set it.
    description: A separate disk for etcd on each control plane machine.
  - name: etcdDisk.device
    description: The empty disk that holds etcd's data, such as /dev/vdb.
    required: true
    schema: {type: string, maxLength: 200, pattern: '^/dev/[-A-Za-z0-9_./:]*[A-Za-z0-9]$'}
    sets: [controlPlane.kubeadmConfigSpec.diskSetup.partitions]
    append: true
    value: "[{'device': dyn(self), 'layout': dyn(false)}]" # The whole disk is used, with no partition table.
  - name: etcdDisk.filesystem
    description: The file system to create. A disk that already has one is not formatted.
    default: ext4
    schema: {type: string, enum: [ext4, xfs]}
    sets: [controlPlane.kubeadmConfigSpec.diskSetup.filesystems]
    append: true
    value: "[{'device': vars.etcdDisk.device, 'partition': 'auto', 'filesystem': self, 'label': 'etcd'}]"
  - name: etcdDisk.mountOptions
    description: The options in /etc/fstab.
    default: noatime
    schema: {type: string, maxLength: 200, pattern: '^[a-z][-a-z0-9_.,=]*$'}
    sets: [controlPlane.kubeadmConfigSpec.mounts]
    append: true
    value: "[['LABEL=etcd', '/var/lib/etcd', 'auto', self]]"
  values:
  # This command runs even if the class does not offer nodeSetup. It stops the boot if the disk is not mounted, since etcd
  # would use the root disk. It also removes the lost+found of ext4, because kubeadm refuses a folder that is not empty.
  - name: prepare
    enforce: true
    compute:
      nodeSetup.preKubeadmCommands: >-
        has(vars.etcdDisk) && has(builtin.controlPlane)
        ? ['mountpoint /var/lib/etcd && chmod 700 /var/lib/etcd && rm -df /var/lib/etcd/lost+found'] : []
