package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/contract"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/preview/fleet"
	"capivara.dev/capivara/internal/workerclass"
)

// The parts of a Cluster, by the names of their builtins.
const (
	infrastructure    = ""
	controlPlane      = "controlPlane"
	machineDeployment = "machineDeployment"
	machinePool       = "machinePool"
)

// template is one place where a class uses a template. Two worker classes that share an object count twice.
type template struct {
	apiVersion, kind string
	part             string
	// machines is true for the infrastructure template of machines.
	machines    bool
	workerClass string

	object map[string]any
	// schema is that of the whole object, or nil if its CRD is not at hand.
	schema *apiextensionsv1.JSONSchemaProps
}

func (t *template) isWorker() bool { return t.part == machineDeployment || t.part == machinePool }

// templatesOf needs a class that Cluster API accepts, with all its templates.
func templatesOf(f *fleet.Fleet, class *clusterv1.ClusterClass) ([]*template, error) {
	var all []*template
	var failure error
	crds := f.Definitions.ByName()
	add := func(ref clusterv1.ClusterClassTemplateReference, t template) {
		if !ref.IsDefined() || failure != nil {
			return
		}
		reference := fleet.ReferenceTo(class, ref)
		served, err := f.Definitions.AsServed(f.Templates[reference.TemplateKey].Unstructured, reference.Version)
		if err != nil {
			failure = err
			return
		}
		t.apiVersion, t.kind, t.object = ref.APIVersion, ref.Kind, served.Object
		if crd := crds[contract.CalculateCRDName(reference.Group, reference.Kind)]; crd != nil {
			for _, version := range crd.Spec.Versions {
				if version.Name == reference.Version && version.Schema != nil {
					t.schema = version.Schema.OpenAPIV3Schema
				}
			}
		}
		all = append(all, &t)
	}
	add(class.Spec.Infrastructure.TemplateRef, template{part: infrastructure})
	add(class.Spec.ControlPlane.TemplateRef, template{part: controlPlane})
	add(class.Spec.ControlPlane.MachineInfrastructure.TemplateRef, template{part: controlPlane, machines: true})
	for _, pool := range class.Spec.Workers.MachineDeployments {
		add(pool.Infrastructure.TemplateRef, template{part: machineDeployment, machines: true, workerClass: pool.Class})
		add(pool.Bootstrap.TemplateRef, template{part: machineDeployment, workerClass: pool.Class})
	}
	for _, pool := range class.Spec.Workers.MachinePools {
		add(pool.Infrastructure.TemplateRef, template{part: machinePool, machines: true, workerClass: pool.Class})
		add(pool.Bootstrap.TemplateRef, template{part: machinePool, workerClass: pool.Class})
	}
	return all, failure
}

func (t *template) isSelectedBy(selector clusterv1.PatchSelector) bool {
	match := selector.MatchResources
	switch {
	case selector.APIVersion != t.apiVersion || selector.Kind != t.kind:
		return false
	case t.part == infrastructure:
		return ptr.Deref(match.InfrastructureCluster, false)
	case t.part == controlPlane:
		return ptr.Deref(match.ControlPlane, false)
	case t.part == machinePool:
		return match.MachinePoolClass != nil && workerclass.Matches(match.MachinePoolClass.Names, t.workerClass)
	}
	return match.MachineDeploymentClass != nil && workerclass.Matches(match.MachineDeploymentClass.Names, t.workerClass)
}

// valueAt returns what the template has at a path from its root, or nil.
func (t *template) valueAt(path []string) any {
	var value any = t.object
	for _, name := range path {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		value = object[name]
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		}
	}
	return value
}

// schemaAt returns the CRD's schema for a path from the template's root, or nil.
func (t *template) schemaAt(path []string) *apiextensionsv1.JSONSchemaProps {
	schema := t.schema
	for _, name := range path {
		if schema == nil {
			return nil
		}
		property, declared := schema.Properties[name]
		switch {
		case declared:
			schema = &property
		case schema.Items != nil:
			schema = schema.Items.Schema
		case schema.AdditionalProperties != nil:
			schema = schema.AdditionalProperties.Schema
		default:
			return nil
		}
	}
	return schema
}

// targetsFor returns unnamed targets that together select just the chosen ones of a class's templates.
func targetsFor(chosen, all []*template) ([]v1alpha1.Target, error) {
	var targets []v1alpha1.Target
	for i, first := range chosen {
		isOtherKind := func(t *template) bool { return t.apiVersion != first.apiVersion || t.kind != first.kind }
		if slices.ContainsFunc(chosen[:i], func(t *template) bool { return !isOtherKind(t) }) {
			continue
		}
		ofKind := slices.DeleteFunc(slices.Clone(all), isOtherKind)
		leftOut := slices.DeleteFunc(slices.Clone(ofKind), func(t *template) bool { return slices.Contains(chosen, t) })
		target := v1alpha1.Target{APIVersion: first.apiVersion, Kind: first.kind}
		if len(leftOut) == 0 {
			targets = append(targets, target)
			continue
		}
		workers := target
		for _, t := range slices.DeleteFunc(ofKind, func(t *template) bool { return slices.Contains(leftOut, t) }) {
			switch {
			case !t.isWorker():
				target.Role = v1alpha1.RoleControlPlane
				targets = append(targets, target)
			case slices.ContainsFunc(leftOut, func(other *template) bool { return other.workerClass == t.workerClass }):
				return nil, fmt.Errorf("applies to only one of the two worker classes named %s, which a target cannot tell apart", t.workerClass)
			case !slices.Contains(workers.Classes, t.workerClass):
				workers.Classes = append(workers.Classes, t.workerClass)
			}
		}
		if len(workers.Classes) > 0 && !slices.ContainsFunc(leftOut, (*template).isWorker) {
			workers.Role, workers.Classes = v1alpha1.RoleWorkers, nil
		}
		if len(workers.Classes) > 0 || workers.Role != "" {
			targets = append(targets, workers)
		}
	}
	return targets, nil
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// nameFor names a target after what it selects.
func nameFor(target v1alpha1.Target, all []*template) string {
	t := all[slices.IndexFunc(all, func(t *template) bool { return t.apiVersion == target.APIVersion && t.kind == target.Kind })]
	var name string
	for _, word := range word.FindAllString(strings.Join(target.Classes, " and "), -1) {
		if name != "" {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		name += word
	}
	switch name = name[:min(len(name), 40)]; {
	case t.part == infrastructure:
		return "cluster"
	case t.part == controlPlane && !t.machines:
		return "controlPlane"
	case name != "" && t.machines:
		return name + "Machines"
	case name != "":
		return name + "Bootstrap"
	case !t.machines:
		return "bootstrap"
	case t.part == machinePool:
		return "machinePools"
	case target.Role == v1alpha1.RoleControlPlane:
		return "controlPlaneMachines"
	case target.Role == v1alpha1.RoleWorkers:
		return "workers"
	}
	return "machines"
}
