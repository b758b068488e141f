package values

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/shared"
)

// Scope says where a variable applies, and so where a Cluster may override it.
type Scope string

// The scopes, which the package variables explains.
const (
	ScopeCluster      Scope = "Cluster"
	ScopeNode         Scope = "Node"
	ScopeControlPlane Scope = "ControlPlane"
	ScopePack         Scope = "Pack"
)

// Definition describes one variable. It does not change once it is in a catalogue.
type Definition struct {
	// Name has no prefix.
	Name  string
	Scope Scope
	// OptIn is true if a class must name the variable in order to offer it.
	OptIn bool
	About shared.About
	// FromPack is true for a pack's variable, and Pack is then the VariablePack's name, or empty for the setting pack.
	FromPack bool
	Pack     string
	Required bool
	// Schema is a function so that a command reads only the schemas that it needs.
	Schema func() clusterv1.JSONSchemaProps
	// Merge says how one value is laid over another.
	Merge *MergeRules

	// Bypasses is set for a built-in variable.
	Bypasses func() shared.Bypasses
	// These lead to the fields that a class's limits cover: Secrets' names, keys of Secrets, and keys of labels and annotations.
	SecretNames, SecretKeys, MetadataKeys []fieldpath.Path
	// ArgoCDProjects lead to the fields that the setting argoCDProjects covers.
	ArgoCDProjects []fieldpath.Path

	// Decode, if set, converts a value that matches the schema into a Go type, and applies the rules that no schema can state.
	// An error of the type Required means that another layer could still make the value valid.
	Decode func(raw []byte) (any, field.ErrorList)
	// ValidateWith, if set, validates a Cluster's value together with its other values.
	ValidateWith func(*Value, Values) field.ErrorList
	// Unused, if set, explains why a value, or some of its fields, would have no effect.
	Unused func(*Value, Usage) []Problem

	validator, partialValidator func() (*schema.Validator, error)
	// PartialSchema is set by [NewDefinition]. It is the schema of a value that other layers may complete.
	PartialSchema func() clusterv1.JSONSchemaProps
	// defaultValue may be called if the schema has a default.
	defaultValue func() *Value
}

// NewDefinition completes a definition. Its schema is compiled on first use.
func NewDefinition(d Definition) *Definition {
	if d.Unused == nil {
		d.Unused = func(*Value, Usage) []Problem { return nil }
	}
	d.validator = sync.OnceValues(func() (*schema.Validator, error) { return schema.NewValidator(d.Schema()) })
	d.PartialSchema = sync.OnceValue(func() clusterv1.JSONSchemaProps { return d.Merge.partialSchema(d.Schema()) })
	d.partialValidator = sync.OnceValues(func() (*schema.Validator, error) { return schema.NewValidator(d.PartialSchema()) })
	d.defaultValue = sync.OnceValue(func() *Value {
		// All calls share the result, so none may cut it short.
		return d.parse(context.Background(), d.originOf(d.Name), d.Schema().Default.Raw, whole)
	})
	return &d
}

// Usage says where a value is set, and which templates read it from there.
type Usage struct {
	// Override is true for an override, and OnPool if that is a pool's.
	Override, OnPool bool
	// Read is true if a mutator reads the value for any template, and ReadForControlPlane if it does for the control plane.
	Read, ReadForControlPlane bool
	// Reads is like Read for one field of a pack's variable, such as network.tags.
	Reads func(path string) bool
	// Templates are those that the value could reach, in JSON. Pools of one class share theirs.
	Templates [][]byte
	// Skipped is true on a pool whose class is in skipWorkerClasses.
	Skipped bool
	// HasMachines is false for a hosted control plane with no pools.
	HasMachines bool
	// Inherited is the value that an override takes the place of, decoded, or nil.
	Inherited any
	// WithDefaults asks for the fields that have their default too.
	WithDefaults bool
}

// Catalogue is a list of definitions with distinct names.
type Catalogue []*Definition

// Get returns the definition with a name, or nil.
func (c Catalogue) Get(name string) *Definition {
	if i := slices.IndexFunc(c, func(d *Definition) bool { return d.Name == name }); i >= 0 {
		return c[i]
	}
	return nil
}

// Find is like [Catalogue.Get], with an error that suggests the nearest name.
func (c Catalogue) Find(name string) (*Definition, error) {
	if d := c.Get(name); d != nil {
		return d, nil
	}
	return nil, fmt.Errorf("there is no variable %q; did you mean %q?", name, suggest.Nearest(name, c.Names(nil)))
}

// Names returns the names of the definitions that match, or all of them if match is nil.
func (c Catalogue) Names(match func(*Definition) bool) []string {
	names := make([]string, 0, len(c))
	for _, d := range c {
		if match == nil || match(d) {
			names = append(names, d.Name)
		}
	}
	return names
}

// Capitalise returns a name as it stands after a prefix, or at the start of a sentence.
func Capitalise(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// PackLabel names a pack in a sentence. The name of the setting pack is empty.
func PackLabel(name string) string {
	if name == "" {
		return "the setting pack"
	}
	return v1alpha1.VariablePackKind + " " + name
}
