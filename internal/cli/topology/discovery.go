package topology

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/reconcilers/clusterclass"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
)

// discovery is the outcome of reconciling a class's variables.
type discovery struct {
	once     sync.Once
	status   clusterv1.ClusterClassStatus
	errs     []error
	warnings []string
	// fleet keeps the packs alive whose addresses are in this discovery's key.
	fleet *fleet.Fleet
	// schemas are by the variable's name.
	schemas map[string]func() *compiledSchema
}

// discoveries are shared by classes with the same variables and settings, such as copies in many namespaces.
var discoveries sync.Map

func (c *Class) discover(ctx context.Context, f *fleet.Fleet) {
	inputs := []any{c.Spec.Variables, fmt.Sprintf("%#v", c.extensions), packsIdentity(f, c.ClusterClass)}
	for _, patch := range c.Spec.Patches {
		if patch.External != nil {
			inputs = append(inputs, patch)
		}
	}
	shared, _ := discoveries.LoadOrStore(digest(inputs...), &discovery{fleet: f})
	c.discovery = shared.(*discovery)
	// Other callers share the result, so this caller's cancellation must not affect it.
	c.discovery.once.Do(func() {
		c.discovery.status, c.discovery.errs = c.reconcile(context.WithoutCancel(ctx))
		c.discovery.schemas = map[string]func() *compiledSchema{}
		for _, variable := range c.discovery.status.Variables {
			c.discovery.schemas[variable.Name] = compileOnce(variable.Definitions[0].Schema.OpenAPIV3Schema)
		}
	})

	reconciled := *c.ClusterClass
	reconciled.Status = c.discovery.status
	reconciled.Generation = c.discovery.status.ObservedGeneration
	c.ClusterClass = &reconciled
	c.Errors = c.discovery.errs
	for _, warning := range c.discovery.warnings {
		c.warnf("%s", warning)
	}
}

// reconcile lets Cluster API discover the variables and write them into the class's status.
func (c *Class) reconcile(ctx context.Context) (clusterv1.ClusterClassStatus, []error) {
	class := c.DeepCopy()
	class.ResourceVersion = "1"
	class.DeletionTimestamp = nil
	kinds.DropAnnotations(class, clusterv1.PausedAnnotation)
	fake := &fakeClient{contracts: c.contracts, classes: []*clusterv1.ClusterClass{class}}
	for _, template := range c.templates {
		fake.objects = append(fake.objects, template)
	}
	extensions := c.newExtensionClient()
	reconciler := &clusterclass.Reconciler{Client: fake, RuntimeClient: extensions}

	// The first pass only records that the class is not paused.
	var err error
	for pass := 0; pass < 2 && err == nil && !conditions.Has(fake.classes[0], clusterv1.ClusterClassVariablesReadyCondition); pass++ {
		_, err = reconciler.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(class)})
	}
	status := fake.classes[0].Status
	c.discovery.warnings = slices.Compact(extensions.warnings)
	extensions.stubs.restore(status.Variables)
	if extensions.failure != nil {
		return status, []error{extensions.failure}
	}
	if conflicts := conflictsIn(status); len(conflicts) > 0 {
		return status, conflicts
	}
	return status, kinds.Causes(err)
}

func conflictsIn(status clusterv1.ClusterClassStatus) []error {
	var errs []error
	for _, variable := range status.Variables {
		if ptr.Deref(variable.DefinitionsConflict, false) {
			var sources []string
			for _, definition := range variable.Definitions {
				source := "patch " + definition.From
				if definition.From == clusterv1.VariableDefinitionFromInline {
					source = "spec.variables"
				}
				sources = append(sources, source)
			}
			errs = append(errs, fmt.Errorf("variable %s has conflicting schemas in %s; rename it, or change Capivara's setting variables or variablePrefix",
				variable.Name, strings.Join(sources, " and ")))
		}
	}
	return errs
}
