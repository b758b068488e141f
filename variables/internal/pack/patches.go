package pack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/inline"

	"capivara.dev/capivara/internal/workerclass"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

// inlinePatch is one definition of one of a pack's patches. Each selects its own templates, and reads its own inputs.
type inlinePatch struct {
	clusterv1.ClusterClassPatch
	reads expression.Reads
	// leavesTemplateSpec is true if a path is outside spec.template.spec.
	leavesTemplateSpec bool
}

// addPatch makes the checks that Cluster API's webhook would make on a class's patch.
func (p *Pack) addPatch(given clusterv1.ClusterClassPatch) error {
	switch {
	case slices.ContainsFunc(p.patches, func(other *inlinePatch) bool { return other.Name == given.Name }):
		return errors.New("is defined twice")
	case given.External != nil:
		return errors.New("a pack cannot call another extension; leave that patch in the class")
	case len(given.Definitions) == 0:
		return errors.New("has no definitions")
	}
	enabledIf, err := readsOfTemplate(given.EnabledIf)
	if err != nil {
		return fmt.Errorf("enabledIf: %w", err)
	}
	var errs []error
	for i, definition := range given.Definitions {
		patch := &inlinePatch{ClusterClassPatch: given}
		patch.Definitions = given.Definitions[i : i+1]
		patch.reads.Add(enabledIf)
		// Cluster API's engine selects workers by these.
		patch.reads.Add(expression.Reads{Builtins: [][]string{{"machineDeployment", "class"}, {"machinePool", "class"}}})
		if match := definition.Selector.MatchResources; !ptr.Deref(match.ControlPlane, false) && !ptr.Deref(match.InfrastructureCluster, false) &&
			len(deploymentClasses(match)) == 0 && len(poolClasses(match)) == 0 {
			errs = append(errs, fmt.Errorf("definitions[%d].selector.matchResources selects nothing", i))
		}
		for j, operation := range definition.JSONPatches {
			if err := patch.addOperation(operation); err != nil {
				errs = append(errs, fmt.Errorf("definitions[%d].jsonPatches[%d]: %w", i, j, err))
			}
		}
		p.patches = append(p.patches, patch)
	}
	return errors.Join(errs...)
}

var fieldOrIndex = regexp.MustCompile(`[^.\[\]]+`)

func (p *inlinePatch) addOperation(operation clusterv1.JSONPatch) error {
	p.leavesTemplateSpec = p.leavesTemplateSpec || !strings.HasPrefix(operation.Path, "/spec/template/spec/")
	from := ptr.Deref(operation.ValueFrom, clusterv1.JSONPatchValue{})
	var sources int
	for _, given := range []bool{operation.Value != nil, from.Variable != "", from.Template != ""} {
		if given {
			sources++
		}
	}
	switch {
	case !strings.HasPrefix(operation.Path, "/spec"):
		return errors.New("the path must start with /spec")
	case operation.Op == "remove":
		return nil
	case sources != 1:
		return errors.New("needs exactly one of value, valueFrom.variable and valueFrom.template")
	case from.Variable != "":
		addRead(&p.reads, fieldOrIndex.FindAllString(from.Variable, -1))
		return nil
	}
	reads, err := readsOfTemplate(from.Template)
	p.reads.Add(reads)
	return err
}

func deploymentClasses(match clusterv1.PatchSelectorMatch) []string {
	return ptr.Deref(match.MachineDeploymentClass, clusterv1.PatchSelectorMatchMachineDeploymentClass{}).Names
}

func poolClasses(match clusterv1.PatchSelectorMatch) []string {
	return ptr.Deref(match.MachinePoolClass, clusterv1.PatchSelectorMatchMachinePoolClass{}).Names
}

func (p *inlinePatch) matches(t engine.Target) bool {
	selector := p.Definitions[0].Selector
	if selector.Kind != t.Kind || selector.APIVersion != t.GroupVersion().String() {
		return false
	}
	switch match := selector.MatchResources; t.Role {
	case engine.RoleInfrastructure:
		return ptr.Deref(match.InfrastructureCluster, false)
	case engine.RoleControlPlane:
		return ptr.Deref(match.ControlPlane, false)
	case engine.RoleMachinePool:
		return workerclass.Matches(poolClasses(match), t.WorkerClass)
	default:
		return workerclass.Matches(deploymentClasses(match), t.WorkerClass)
	}
}

// holders has, for each role, a holder that Cluster API's engine takes for that role.
var holders = map[engine.Role]runtimehooksv1.HolderReference{
	engine.RoleInfrastructure:    {Kind: clusterv1.ClusterKind, FieldPath: "spec.infrastructureRef"},
	engine.RoleControlPlane:      {Kind: clusterv1.ClusterKind, FieldPath: "spec.controlPlaneRef"},
	engine.RoleMachineDeployment: {Kind: "MachineDeployment", FieldPath: "spec.template.spec.infrastructureRef"},
	engine.RoleMachinePool:       {Kind: "MachinePool", FieldPath: "spec.template.spec.infrastructureRef"},
}

// apply has Cluster API's own engine write the JSON patch, and applies it with the library that Cluster API uses.
func (p *inlinePatch) apply(doc *document.Document, in engine.Input) error {
	kind := &unstructured.Unstructured{}
	kind.SetGroupVersionKind(in.GroupVersionKind)
	item := runtimehooksv1.GeneratePatchesRequestItem{HolderReference: holders[in.Role], Object: runtime.RawExtension{Object: kind}}
	values := plainValues(in)
	values[runtimehooksv1.BuiltinsName] = in.Builtins
	for name, value := range values {
		raw, err := json.Marshal(value)
		if err != nil {
			return err
		}
		item.Variables = append(item.Variables, runtimehooksv1.Variable{Name: name, Value: apiextensionsv1.JSON{Raw: raw}})
	}
	response, err := p.generate(item)
	if err != nil {
		return withoutRenderedText(err)
	}
	if len(response.Items) == 0 {
		return nil
	}

	type template struct {
		Spec document.Object `json:"spec"`
	}
	operations, decodeErr := jsonpatch.DecodePatch(response.Items[0].Patch)
	before, encodeErr := json.Marshal(template{doc.Spec()})
	if err := errors.Join(decodeErr, encodeErr); err != nil {
		return err
	}
	after, err := operations.Apply(before)
	if err != nil {
		return err
	}
	var patched template
	if err := utiljson.Unmarshal(after, &patched); err != nil {
		return err
	}
	doc.SetSpec(patched.Spec)
	return nil
}

// generate turns a panic of Cluster API's engine into an error, so that the message names the patch that caused it.
func (p *inlinePatch) generate(item runtimehooksv1.GeneratePatchesRequestItem) (response *runtimehooksv1.GeneratePatchesResponse, err error) {
	defer func() {
		// The panic's own text is left out, since it might quote a value.
		if recover() != nil {
			err = errors.New("it makes Cluster API's patch engine panic; check its templates, and the brackets in valueFrom.variable")
		}
	}()
	return inline.NewGenerator(&p.ClusterClassPatch).Generate(context.Background(), nil,
		&runtimehooksv1.GeneratePatchesRequest{Items: []runtimehooksv1.GeneratePatchesRequestItem{item}})
}

// withoutRenderedText cuts a template's result out of Cluster API's error, since it may hold a password.
func withoutRenderedText(err error) error {
	const marker = "failed to unmarshal rendered template"
	if before, _, found := strings.Cut(err.Error(), marker); found {
		return errors.New(before + "its result is not valid YAML")
	}
	// The template's own text is quoted too, and may be 10 KB long.
	if before, rest, found := strings.Cut(err.Error(), "failed to render template: "); found {
		quoted, _ := strconv.QuotedPrefix(rest)
		return errors.New(before + strings.TrimPrefix(rest[len(quoted):], ": "))
	}
	return err
}
