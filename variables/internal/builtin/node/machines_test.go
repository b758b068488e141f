package node_test

import (
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
)

func eachFormat(t *testing.T, cluster hook.Cluster, test func(*testing.T, hook.Cluster)) {
	t.Run("cloud-init", func(t *testing.T) { test(t, cluster) })
	cluster.Ignition = true
	t.Run("ignition", func(t *testing.T) { test(t, cluster) })
}

func worker(t *testing.T, cluster hook.Cluster) testnode.Machine {
	t.Helper()
	return testnode.Machine{Spec: cluster.Patch(t).Kubeadm(hook.Worker), Join: true}
}

func controlPlane(t *testing.T, cluster hook.Cluster) testnode.Machine {
	t.Helper()
	return testnode.Machine{Spec: cluster.Patch(t).Kubeadm(hook.ControlPlane)}
}

func install(t *testing.T, machine testnode.Machine) *testnode.Root {
	t.Helper()
	return testnode.NewRoot(t).Install(machine.Read(t))
}

func installWithCloudInit(t *testing.T, cluster hook.Cluster) *testnode.Root {
	t.Helper()
	return testnode.NewRoot(t).InstallWithCloudInit(worker(t, cluster).Read(t))
}
