package provider

import (
	"fmt"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/stack"
)

// ControlPlane is the Pool of a control plane's machines.
const ControlPlane = ""

// Machine is a machine that the provider has started. A managed control plane counts as one for each spec that it has had.
type Machine struct {
	Name string
	// Pool is the name in the topology of its MachineDeployment or MachinePool, or ControlPlane.
	Pool string
	// UserData is the spec in JSON for a managed control plane.
	UserData string
	// Booted is when it got its Node. Each time is zero until that has happened.
	Created, Booted, Deleted time.Time
}

// String leaves out the user data, which is long.
func (m Machine) String() string {
	return fmt.Sprintf("%s (pool %q, booted: %t, deleted: %t)", m.Name, m.Pool, !m.Booted.IsZero(), !m.Deleted.IsZero())
}

// instance is a Machine with what only the provider needs to know.
type instance struct {
	Machine

	version string
	// owner is the name of its MachinePool or its managed control plane, if it has either.
	owner string
	// revision is all of a MachinePool that the instance is replaced for.
	revision string
	// hasObject says that it lives as long as the infrastructure machine of its name.
	hasObject bool
	// retiring says that its MachinePool no longer wants it.
	retiring bool
	// unhealthy is what its Node reports.
	unhealthy bool
}

func (i *instance) booted() bool { return !i.Booted.IsZero() }

func (i *instance) isManagedControlPlane() bool { return i.Pool == ControlPlane && i.owner != "" }

// Cluster is the provider's side of a Cluster.
type Cluster struct {
	Key client.ObjectKey

	provider *Provider
	workload *workload

	// mu is held for a whole reconcile, so none that is under way can miss a Hold.
	mu        sync.Mutex
	instances []*instance
	held      bool
	unhealthy bool
	// management is where the Cluster was last seen unpaused.
	management   *stack.APIServer
	paused       bool
	workersWoken bool
	lastError    error
}

// Hold keeps machines that have no Node yet from getting one, and a managed control plane from ending an update.
func (c *Cluster) Hold() { c.set(&c.held, true) }

// Release undoes Hold.
func (c *Cluster) Release() { c.set(&c.held, false) }

// SetHealthy with false makes all Nodes look as if their kubelets had stopped, and a managed control plane unavailable.
func (c *Cluster) SetHealthy(healthy bool) { c.set(&c.unhealthy, !healthy) }

func (c *Cluster) set(field *bool, value bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*field = value
	c.provider.enqueue(c.Key, 0)
}

// Machines returns all machines that the Cluster has had, in the order of their creation.
func (c *Cluster) Machines() []Machine {
	c.mu.Lock()
	defer c.mu.Unlock()
	return machinesOf(c.instances)
}

// Running returns those of Machines that are not deleted.
func (c *Cluster) Running() []Machine {
	c.mu.Lock()
	defer c.mu.Unlock()
	return machinesOf(c.running())
}

func machinesOf(instances []*instance) []Machine {
	var machines []Machine
	for _, i := range instances {
		machines = append(machines, i.Machine)
	}
	return machines
}

func (c *Cluster) running() []*instance {
	return filter(c.instances, func(i *instance) bool { return i.Deleted.IsZero() })
}

func (c *Cluster) ownedBy(owner string) []*instance {
	return filter(c.running(), func(i *instance) bool { return i.owner == owner })
}

// find returns the running instance of that name, or nil.
func (c *Cluster) find(name string) *instance {
	for _, i := range c.running() {
		if i.Name == name {
			return i
		}
	}
	return nil
}

func (c *Cluster) add(i *instance) {
	i.Created = time.Now()
	c.instances = append(c.instances, i)
}

// nextName returns a name that no instance of the Cluster has had.
func (c *Cluster) nextName(owner string) string {
	return fmt.Sprintf("%s-%d", owner, len(c.instances))
}

func filter(instances []*instance, keep func(*instance) bool) []*instance {
	var kept []*instance
	for _, i := range instances {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}
