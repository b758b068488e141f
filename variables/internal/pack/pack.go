// Package pack is the second source of variables: it turns a VariablePack into definitions and mutators.
//
// [Compile] needs only the pack, and the mutators come from that alone. CRDs enter only in [Pack.Derive], which makes the
// schemas to advertise. So a provider's upgrade can change what Clusters may write, and never what they get.
package pack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/config/crd"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/internal/truncate"
	"capivara.dev/capivara/variables/internal/pack/crdschema"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/values"
)

// MaxSpecBytes limits a pack's spec, as JSON. The other limits are in the type's markers.
const MaxSpecBytes = 256 << 10

// Pack is a compiled pack. It is safe for concurrent use.
type Pack struct {
	// Name is empty for the pack in the setting `pack`.
	Name string
	// Unchecked has the variables with only the schemas that the pack itself gives. GeneratePatches uses these.
	Unchecked values.Catalogue
	// Values are what the entries of values give to each variable, in the order of the entries.
	Values []*values.PackValue

	targets []*target
	// entries are in the pack's order, and variables hold the same entries by their place in a Cluster's values.
	entries   []*entry
	variables []*node
	patches   []*inlinePatch
}

// Error lists what is wrong with a pack.
type Error struct {
	Pack     string
	Problems []string
}

func (e *Error) Error() string {
	const most = 10
	prefix := Label(e.Pack) + ": "
	return prefix + strings.Join(truncate.List(e.Problems, most), "\n"+prefix)
}

// Label names a pack in a message.
func Label(name string) string {
	if name == "" {
		return "setting pack"
	}
	return v1alpha1.VariablePackKind + " " + name
}

// problems collects the mistakes in a pack, in the order in which they are found.
type problems []string

// add records each line of err, if it is not nil.
func (p *problems) add(where string, err error) {
	if err == nil {
		return
	}
	lines := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		lines = joined.Unwrap()
	}
	for _, line := range lines {
		// The text ends up in conditions, whose length is limited.
		text := strings.Join(strings.Fields(line.Error()), " ")
		text = where + ": " + strings.ToValidUTF8(text[:min(len(text), 1000)], "")
		if !slices.Contains(*p, text) {
			*p = append(*p, text)
		}
	}
}

func (p problems) err(pack string) error {
	if len(p) == 0 {
		return nil
	}
	return &Error{Pack: pack, Problems: p}
}

// Compile compiles a pack's spec, given in JSON. Its error is an [*Error], or that of ctx.
func Compile(ctx context.Context, name string, specJSON []byte) (*Pack, error) {
	var found problems
	spec := decodeSpec(ctx, specJSON, &found)
	if err := cmp.Or(ctx.Err(), found.err(name)); err != nil {
		return nil, err
	}
	p := &Pack{Name: name}
	for _, t := range spec.Targets {
		found.add("target "+t.Name, p.addTarget(t))
	}
	for _, v := range spec.Variables {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		found.add("variable "+v.Name, p.addEntry(v))
	}
	for _, entry := range spec.Values {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for _, err := range p.addValues(entry) {
			found.add("values "+entry.Name, err)
		}
	}
	if name == "" && len(spec.Patches) > 0 {
		found.add("patches", errors.New("are allowed only in a VariablePack, because any caller can send settings; make this pack one"))
	} else {
		for _, patch := range spec.Patches {
			found.add("patch "+patch.Name, p.addPatch(patch))
		}
	}
	if len(found) > 0 {
		return nil, found.err(name)
	}
	var err error
	p.Unchecked, err = (&deriver{pack: p}).definitions(ctx)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// specValidator applies the CRD of VariablePack, which a pack from a file or a setting has not passed through.
var specValidator = sync.OnceValues(func() (*schema.Validator, error) {
	var own apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal([]byte(crd.VariablePack), &own); err != nil {
		return nil, err
	}
	return schema.NewValidator(crdschema.Convert(new(own.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"])))
})

func decodeSpec(ctx context.Context, specJSON []byte, found *problems) (spec v1alpha1.VariablePackSpec) {
	if len(specJSON) > MaxSpecBytes {
		found.add("spec", fmt.Errorf("has %d KiB as JSON, and the limit is %d; split it into several packs", len(specJSON)>>10+1, MaxSpecBytes>>10))
		return spec
	}
	var plain any
	validator, err := specValidator()
	if err := errors.Join(err, utiljson.Unmarshal(specJSON, &plain)); err != nil {
		found.add("spec", err)
		return spec
	}
	for _, err := range validator.Validate(ctx, plain) {
		found.add(strings.TrimSuffix("spec."+err.Field, "."), errors.New(values.Detail(err)))
	}
	if jsonvalue.ExceedsInt64(plain) {
		found.add("spec", errors.New(values.TooLargeMessage))
	}
	slices.Sort(*found)
	if len(*found) == 0 {
		found.add("spec", json.Unmarshal(specJSON, &spec))
	}
	return spec
}

// CheckReferences returns an [*Error] if an expression or a patch reads a variable that is not among the known ones.
// The pack alone cannot tell, since it may read built-in variables and those of other packs.
func (p *Pack) CheckReferences(known []string) error {
	var found problems
	check := func(where string, names []string) {
		for _, name := range names {
			if !slices.Contains(known, name) {
				found.add(where, fmt.Errorf("reads the variable %q, which is not defined; did you mean %q?", name, suggest.Nearest(name, known)))
			}
		}
	}
	for _, e := range p.entries {
		check("variable "+e.Name, e.reads.Variables)
	}
	for _, v := range p.Values {
		check("values "+v.Entry, v.Reads.Variables)
	}
	for _, patch := range p.patches {
		check("patch "+patch.name, patch.reads.Variables)
	}
	return found.err(p.Name)
}
