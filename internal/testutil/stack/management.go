package stack

import (
	"context"
	"fmt"
	"os"
	"time"

	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/programs"
)

// Management is a management cluster.
type Management struct {
	*APIServer

	// V1Beta1 has StartClusterAPI serve Clusters, classes and kubeadm's kinds in v1beta1 too. That is costly, because the
	// API server then has each write converted for a second cache.
	V1Beta1 bool

	Core, Bootstrap, ControlPlane *process.Process
	// GarbageCollector is nil where Kubernetes' programs lack kube-controller-manager, as setup-envtest's do.
	GarbageCollector *process.Process
	Capivara         *Capivara
}

// StartManagement starts a management cluster, and returns once Cluster API has discovered Capivara.
func StartManagement(ctx context.Context) (*Management, error) {
	started := time.Now()
	fmt.Fprintln(programs.Progress, "Starting etcd and kube-apiserver")
	server, err := StartAPIServer(ctx)
	if err != nil {
		return nil, err
	}
	m := &Management{APIServer: server, V1Beta1: true}
	for _, step := range []struct {
		activity string
		run      func(context.Context) error
	}{
		{"Starting Cluster API's core, kubeadm bootstrap and kubeadm control plane managers", m.StartClusterAPI},
		{"Starting and registering Capivara", m.startCapivara},
	} {
		fmt.Fprintln(programs.Progress, step.activity)
		if err := step.run(ctx); err != nil {
			m.Close()
			return nil, err
		}
	}
	fmt.Fprintf(programs.Progress, "The management cluster is up after %s\n", time.Since(started).Round(time.Second))
	return m, nil
}

// StartClusterAPI turns an empty API server into a management cluster that lacks only Capivara.
func (m *Management) StartClusterAPI(ctx context.Context) (err error) {
	if m.Core, err = m.install(ctx, coreProvider); err != nil {
		return err
	}
	if m.Bootstrap, err = m.install(ctx, bootstrapProvider); err != nil {
		return err
	}
	if m.ControlPlane, err = m.install(ctx, controlPlaneProvider); err != nil {
		return err
	}
	// The garbage collector looks for new kinds only twice a minute, so the usual CRDs are installed before it starts.
	if err := m.InstallStandIns(ctx, DemoClusterTemplate, DemoMachineTemplate, DemoMachinePoolTemplate); err != nil {
		return err
	}
	for _, manager := range m.Managers() {
		if err := manager.Launch(); err != nil {
			return err
		}
	}
	for _, manager := range m.Managers() {
		if err := manager.WaitReady(ctx); err != nil {
			return err
		}
	}
	return m.startGarbageCollector()
}

// Managers returns Cluster API's three managers.
func (m *Management) Managers() []*process.Process {
	return []*process.Process{m.Core, m.Bootstrap, m.ControlPlane}
}

func (m *Management) startGarbageCollector() (err error) {
	path := m.program("kube-controller-manager")
	if _, err := os.Stat(path); os.IsNotExist(err) {
		return nil
	}
	m.GarbageCollector, err = m.Add(process.Spec{
		Name: "kube-controller-manager",
		Path: path,
		Args: []string{"--kubeconfig=" + m.Kubeconfig, "--controllers=garbagecollector", "--leader-elect=false", "--secure-port=0"},
		Env:  []string{collectRarely},
		// It serves nothing, and collects what it missed once it has started.
		Ready: func(context.Context) error { return nil },
	})
	if err != nil {
		return err
	}
	return m.GarbageCollector.Launch()
}

func (m *Management) startCapivara(ctx context.Context) (err error) {
	if err := m.InstallOwnCRDs(ctx); err != nil {
		return err
	}
	if m.Capivara, err = m.NewCapivara(ctx); err != nil {
		return err
	}
	if err := m.Capivara.Start(ctx); err != nil {
		return err
	}
	_, err = m.Register(ctx, ExtensionName, m.Capivara.HookURL(), nil)
	return err
}
