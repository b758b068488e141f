package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"capivara.dev/capivara/internal/controllers"
	"capivara.dev/capivara/internal/controllers/argocd"
	"capivara.dev/capivara/internal/controllers/rolloutpolicy"
	"capivara.dev/capivara/internal/controllers/variablepack"
	"capivara.dev/capivara/internal/packcache"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/variables"
)

const (
	restartPause = 3 * time.Second
	// stopTimeout keeps the whole shutdown within a pod's default grace period of 30 s.
	stopTimeout = 10 * time.Second
)

// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=create;get;update,namespace=capivara-system,roleName=capivara-leader-election

// supervisor keeps the controllers running. A manager that has stopped cannot start again, so it makes a new one each time.
type supervisor struct {
	options   Options
	apiServer *rest.Config
	// lease names the Lease for leader election, and identity is this replica's name in it.
	lease    metav1.ObjectMeta
	identity string
	running  prometheus.Gauge
	// The hooks use these too, so they outlive every manager.
	packCache *packcache.Cache
	packs     *variables.Packs
	revisions *rollout.Revisions
}

func newSupervisor(o Options, registry prometheus.Registerer) (*supervisor, error) {
	if o.RetryPeriod <= 0 || o.LeaseDuration <= o.RenewDeadline || float64(o.RenewDeadline) <= leaderelection.JitterFactor*float64(o.RetryPeriod) {
		return nil, errors.New("--leader-elect-lease-duration must exceed --leader-elect-renew-deadline, " +
			"and that must exceed 1.2 times a positive --leader-elect-retry-period")
	}
	apiServer, namespace, err := o.apiServer()
	if err != nil {
		return nil, fmt.Errorf("the controllers cannot run (--controllers=false serves the hooks alone): %w", err)
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	s := &supervisor{
		options:   o,
		apiServer: apiServer,
		lease:     metav1.ObjectMeta{Namespace: namespace, Name: "capivara"},
		identity:  host + "_" + string(uuid.NewUUID()),
		running: promauto.With(registry).NewGauge(prometheus.GaugeOpts{
			Name: "capivara_controllers_running",
			Help: "1 while this replica runs the controllers, 0 while it stands by or cannot start them.",
		}),
	}
	replica := packcache.Replica{Lease: metav1.ObjectMeta{Namespace: namespace, Name: "capivara.packs"}, Identity: s.identity}
	// Installations that watch different namespaces do not compete.
	if o.Namespace != "" {
		s.lease.Name += "-" + o.Namespace
		replica.Lease.Name += "-" + o.Namespace
	}
	s.packCache, err = packcache.New(apiServer, replica)
	if err != nil {
		return nil, err
	}
	registry.MustRegister(s.packCache)
	s.packs = variables.NewPacks(s.packCache)
	s.revisions, err = rolloutpolicy.NewRevisions(apiServer, s.packCache)
	return s, err
}

// run returns soon after ctx ends, with the lease released.
func (s *supervisor) run(ctx context.Context) {
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := s.runManager(ctx); err != nil && ctx.Err() == nil {
				ctrl.Log.Error(err, "The controllers are not running and will be started again; the hooks are not affected")
			}
		}, restartPause)
	}()

	<-ctx.Done()
	select {
	case <-stopped:
	case <-time.After(stopTimeout):
		// A manager that waits for an unresponsive API server does not notice that ctx has ended.
		ctrl.Log.Info("Not waiting any longer for the controllers to stop")
	}
}

func (s *supervisor) runManager(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	scheme := runtime.NewScheme()
	if err := controllers.AddToScheme(scheme); err != nil {
		return err
	}
	lock, err := s.newLock()
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(s.apiServer, ctrl.Options{
		Scheme:  scheme,
		Cache:   controllers.CacheOptions(s.options.Namespace),
		Metrics: metricsserver.Options{BindAddress: "0"},
		// The previous manager's controllers have already registered the same names.
		Controller: config.Controller{SkipNameValidation: new(true)},

		LeaderElection:                      s.options.LeaderElect,
		LeaderElectionID:                    s.lease.Name,
		LeaderElectionResourceLockInterface: lock,
		LeaderElectionReleaseOnCancel:       true,
		LeaseDuration:                       &s.options.LeaseDuration,
		RenewDeadline:                       &s.options.RenewDeadline,
		RetryPeriod:                         &s.options.RetryPeriod,
	})
	if err != nil {
		return err
	}
	argoCD := argocd.Options{Namespace: s.options.ArgoCDNamespace, ClusterNamespace: s.options.Namespace, OwnNamespace: s.lease.Namespace}
	if err := controllers.Setup(ctx, mgr, argoCD); err != nil {
		return err
	}
	// An installation that sees the classes of only one namespace cannot tell whether a pack is in use, or keep the limits of a policy.
	if s.options.Namespace == "" {
		sources := rolloutpolicy.Sources{Cache: s.packCache, Packs: s.packs, Revisions: s.revisions}
		if err := errors.Join(variablepack.Setup(mgr, s.packCache, s.packs), rolloutpolicy.Setup(mgr, sources)); err != nil {
			return err
		}
	}
	// Like the controllers, this runs only in the leader.
	err = mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		s.running.Inc()
		defer s.running.Dec()
		<-ctx.Done()
		return nil
	}))
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// newLock replaces controller-runtime's lock, for two reasons. It keeps the same identity for all managers, so a leader
// resumes at once when the API server comes back. It also records no Events, which would need another permission.
func (s *supervisor) newLock() (resourcelock.Interface, error) {
	if !s.options.LeaderElect {
		return nil, nil
	}
	apiServer := rest.CopyConfig(s.apiServer)
	// One hung request must not use up the time to renew.
	apiServer.Timeout = max(s.options.RenewDeadline/2, time.Second)
	client, err := coordinationv1.NewForConfig(apiServer)
	if err != nil {
		return nil, err
	}
	return &resourcelock.LeaseLock{LeaseMeta: s.lease, Client: client, LockConfig: resourcelock.ResourceLockConfig{Identity: s.identity}}, nil
}
