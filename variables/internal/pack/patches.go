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
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	patchvariables "sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/variables"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/internal/workerclass"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/pack/expression"
	"capivara.dev/capivara/variables/internal/pack/gotemplate"
)

// inlinePatch is one definition of one of a pack's patches. Each selects its own templates, and reads its own inputs.
type inlinePatch struct {
	name  string
	kind  schema.GroupVersionKind
	match clusterv1.PatchSelectorMatch
	// enabledIf is nil if the patch always applies.
	enabledIf  *gotemplate.Template
	operations []operation
	reads      expression.Reads
	// switches are the variables that only enabledIf reads.
	switches []string
	// leavesTemplateSpec is true if a path is outside spec.template.spec.
	leavesTemplateSpec bool
}

// operation is one of a definition's jsonPatches.
type operation struct {
	clusterv1.JSONPatch
	// template is nil unless the value comes from one.
	template *gotemplate.Template
	reads    expression.Reads
}

const templateSpecPointer = "/spec/template/spec/"

// addPatch makes the checks that Cluster API's webhook would make on a class's patch.
func (p *Pack) addPatch(given clusterv1.ClusterClassPatch) error {
	switch {
	case slices.ContainsFunc(p.patches, func(other *inlinePatch) bool { return other.name == given.Name }):
		return errors.New("is defined twice")
	case given.External != nil:
		return errors.New("a pack cannot call another extension; leave that patch in the class")
	case len(given.Definitions) == 0:
		return errors.New("has no definitions")
	}
	base := inlinePatch{name: given.Name}
	if given.EnabledIf != "" {
		var err error
		if base.enabledIf, err = gotemplate.Parse(given.EnabledIf); err != nil {
			return fmt.Errorf("enabledIf: %w", err)
		}
		base.reads = base.enabledIf.Reads
	}
	var errs []error
	for i, definition := range given.Definitions {
		match := definition.Selector.MatchResources
		patch := new(base)
		patch.kind = schema.FromAPIVersionAndKind(definition.Selector.APIVersion, definition.Selector.Kind)
		patch.match = match
		if !ptr.Deref(match.ControlPlane, false) && !ptr.Deref(match.InfrastructureCluster, false) && len(deploymentClasses(match)) == 0 && len(poolClasses(match)) == 0 {
			errs = append(errs, fmt.Errorf("definitions[%d].selector.matchResources selects nothing", i))
		}
		patch.switches = slices.Clone(base.reads.Variables)
		for j, jsonPatch := range definition.JSONPatches {
			o, err := compileOperation(jsonPatch)
			if err != nil {
				errs = append(errs, fmt.Errorf("definitions[%d].jsonPatches[%d]: %w", i, j, err))
			}
			patch.operations = append(patch.operations, o)
			patch.reads.Add(o.reads)
			patch.switches = slices.DeleteFunc(patch.switches, func(name string) bool { return slices.Contains(o.reads.Variables, name) })
			patch.leavesTemplateSpec = patch.leavesTemplateSpec || !strings.HasPrefix(o.Path, templateSpecPointer)
		}
		errs = append(errs, checkOwnName(patch.reads, patch.kind, deploymentClasses(match), patch.matches))
		p.patches = append(p.patches, patch)
	}
	return errors.Join(errs...)
}

var (
	fieldOrIndex = regexp.MustCompile(`[^.\[\]]+`)
	// closedFirst matches a part of a variable's path on which Cluster API's parser panics.
	closedFirst = regexp.MustCompile(`(^|\.)[^.\[]*\]`)
)

func compileOperation(given clusterv1.JSONPatch) (operation, error) {
	o := operation{JSONPatch: given}
	from := ptr.Deref(given.ValueFrom, clusterv1.JSONPatchValue{})
	var sources int
	for _, isGiven := range []bool{given.Value != nil, from.Variable != "", from.Template != ""} {
		if isGiven {
			sources++
		}
	}
	var err error
	switch {
	case !strings.HasPrefix(given.Path, "/spec"):
		err = errors.New("the path must start with /spec")
	case given.Op == "remove":
	case sources != 1:
		err = errors.New("needs exactly one of value, valueFrom.variable and valueFrom.template")
	case closedFirst.MatchString(from.Variable):
		err = errors.New("valueFrom.variable closes a bracket that it has not opened; write an item as in disks[0]")
	case from.Variable != "":
		gotemplate.AddRead(&o.reads, fieldOrIndex.FindAllString(from.Variable, -1))
	case from.Template != "":
		if o.template, err = gotemplate.Parse(from.Template); err == nil {
			o.reads = o.template.Reads
		}
	}
	return o, err
}

func deploymentClasses(match clusterv1.PatchSelectorMatch) []string {
	return ptr.Deref(match.MachineDeploymentClass, clusterv1.PatchSelectorMatchMachineDeploymentClass{}).Names
}

func poolClasses(match clusterv1.PatchSelectorMatch) []string {
	return ptr.Deref(match.MachinePoolClass, clusterv1.PatchSelectorMatchMachinePoolClass{}).Names
}

func (p *inlinePatch) matches(t engine.Target) bool {
	return p.selects(t) && p.kind.Version == t.Version
}

// selects ignores the API version.
func (p *inlinePatch) selects(t engine.Target) bool {
	if p.kind.GroupKind() != t.GroupKind() {
		return false
	}
	switch t.Role {
	case engine.RoleInfrastructure:
		return ptr.Deref(p.match.InfrastructureCluster, false)
	case engine.RoleControlPlane:
		return ptr.Deref(p.match.ControlPlane, false)
	case engine.RoleMachinePool:
		return workerclass.Matches(poolClasses(p.match), t.WorkerClass)
	default:
		return workerclass.Matches(deploymentClasses(p.match), t.WorkerClass)
	}
}

// jsonPatch is an operation with its value.
type jsonPatch struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// apply applies the patch with the library that Cluster API uses. It returns what that wrote of the variables' values.
func (p *inlinePatch) apply(doc *document.Document, in engine.Input) ([]*engine.Write, error) {
	plain := plainValues(in)
	plain[runtimehooksv1.BuiltinsName] = in.Builtins
	if p.enabledIf != nil {
		enabled, err := p.enabledIf.Render(in.Context, plain)
		if err != nil {
			return nil, fmt.Errorf("enabledIf: %w", err)
		} else if string(enabled) != "true" {
			return nil, nil
		}
	}
	var patch []jsonPatch
	var writes []*engine.Write
	for _, o := range p.operations {
		value, err := o.value(in.Context, plain)
		if err == nil {
			err = in.Writes.Reserve(len(value))
		}
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", o.Op, o.Path, err)
		}
		patch = append(patch, jsonPatch{o.Op, o.Path, value})
		writes = append(writes, o.writes(in, value, p.switches)...)
	}

	type template struct {
		Spec document.Object `json:"spec"`
	}
	operations, err := jsonpatch.DecodePatch(jsonvalue.Encode(patch))
	if err != nil {
		return nil, err
	}
	after, err := operations.Apply(jsonvalue.Encode(template{doc.Spec()}))
	if err != nil {
		return nil, err
	}
	var patched template
	if err := utiljson.Unmarshal(after, &patched); err != nil {
		return nil, err
	}
	doc.SetSpec(patched.Spec)
	return writes, nil
}

// value returns the operation's value in JSON, or nil if it takes none.
func (o operation) value(ctx context.Context, plain map[string]any) ([]byte, error) {
	switch {
	case o.Op == "remove":
		return nil, nil
	case o.Value != nil:
		return o.Value.MarshalJSON()
	case o.template != nil:
		return o.template.Render(ctx, plain)
	}
	encoded := map[string]apiextensionsv1.JSON{}
	if name := fieldOrIndex.FindString(o.ValueFrom.Variable); plain[name] != nil {
		encoded[name] = apiextensionsv1.JSON{Raw: jsonvalue.Encode(plain[name])}
	}
	value, err := patchvariables.GetVariableValue(encoded, o.ValueFrom.Variable)
	if err != nil {
		return nil, err
	}
	return value.Raw, nil
}

// writes returns what the operation writes of each variable that it names, or that turned it on.
func (o operation) writes(in engine.Input, value []byte, switches []string) []*engine.Write {
	pointer, isInSpec := strings.CutPrefix(o.Path, templateSpecPointer)
	var w engine.Write
	if !isInSpec || len(o.reads.Variables)+len(switches) == 0 || utiljson.Unmarshal(value, &w.Content) != nil || w.Content == nil {
		return nil
	}
	// An item may move within its list, so it is looked for in the whole list.
	w.Path = fieldpath.FromPointer("/" + pointer)
	for i, step := range slices.Backward(w.Path) {
		if _, err := strconv.Atoi(step.Key); err == nil || step.Key == "-" {
			item, _ := w.Path[i+1:].Set(nil, w.Content) // It only makes objects.
			w.Content = []any{item}
			w.Path = w.Path[:i]
		}
	}
	enabled := engine.Write{IsComputed: true, IsOnlyEnabled: true, Content: w.Content, Path: w.Path}
	if o.template != nil {
		w.IsComputed = true
		w.Literals = o.template.Literals
	} else if o.ValueFrom != nil {
		variable, _, _ := strings.Cut(o.ValueFrom.Variable, "[")
		w.Field = fieldpath.New(strings.Split(variable, ".")[1:]...)
	}
	return slices.Concat(writesOfEach(w, in, o.reads.Variables), writesOfEach(enabled, in, switches))
}

func writesOfEach(w engine.Write, in engine.Input, variables []string) []*engine.Write {
	var writes []*engine.Write
	for _, name := range slices.Compact(slices.Sorted(slices.Values(variables))) {
		if w.Value = valueNamed(in, name); w.Value != nil {
			writes = append(writes, w.Split()...)
		}
	}
	return writes
}
