package extract

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/contract"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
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

	// object has its placeholders filled in. unfilled is the template as it was given, or nil if that is the same.
	object, unfilled map[string]any
	// schema is that of the whole object, or nil if its CRD is not at hand.
	schema *apiextensionsv1.JSONSchemaProps
}

func (t *template) isWorker() bool { return t.part == machineDeployment || t.part == machinePool }

// templatesOfClass needs a class that Cluster API accepts, with all its templates.
func (s *source) templatesOfClass() ([]*template, error) {
	f := s.fleet
	class := s.class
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
		t.apiVersion = ref.APIVersion
		t.kind = ref.Kind
		t.object = served.Object
		t.unfilled = s.unfilled[f.Templates[reference.TemplateKey].Unstructured]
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
func (t *template) valueAt(path fieldpath.Path) any { return withItems(path, t.object).Get(t.object) }

// hasPlaceholderAt reports whether a ${...} stands at, above or below a path, so that what is there is not known.
func (t *template) hasPlaceholderAt(path fieldpath.Path) bool {
	isPlaceholder := func(value any) bool {
		text, _ := value.(string)
		return strings.HasPrefix(text, "${")
	}
	given := template{object: t.unfilled}
	for length := range path {
		if isPlaceholder(given.valueAt(path[:length])) {
			return true
		}
	}
	return jsonvalue.Contains(given.valueAt(path), isPlaceholder)
}

// takesOnlyText reports whether the field at a path is a string, and whether that can be known. Kubeadm's templates
// need no CRD for that, since Cluster API's Go types have their fields.
func (t *template) takesOnlyText(path fieldpath.Path) (onlyText, known bool) {
	if schema := t.schemaAt(path); schema != nil {
		return schema.Type == "string", true
	}
	accepts := func(value any) bool {
		for _, name := range slices.Backward(path.Keys()) {
			if isIndex(name) {
				value = []any{value}
			} else {
				value = map[string]any{name: value}
			}
		}
		object := &unstructured.Unstructured{Object: value.(map[string]any)}
		object.SetAPIVersion(t.apiVersion)
		object.SetKind(t.kind)
		_, errs := kinds.Decode(object)
		return len(errs) == 0
	}
	text := accepts("text")
	number := accepts(int64(1))
	return text && !number, text || number
}

// schemaAt returns the CRD's schema for a path from the template's root, or nil.
func (t *template) schemaAt(path fieldpath.Path) *apiextensionsv1.JSONSchemaProps {
	schema := t.schema
	for _, name := range path.Keys() {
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
