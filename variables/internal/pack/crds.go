package pack

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/contract"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/pack/crdschema"
)

// CRDs is where a pack finds CustomResourceDefinitions.
type CRDs struct {
	// Names are those of all CRDs. Get returns one of them, or nil if it turns out not to be installed.
	Names []string
	Get   func(name string) (*apiextensionsv1.CustomResourceDefinition, error)
	// Partial is true if a CRD may be installed although it is not among the names, as when they come from files.
	Partial bool
}

// providerSchemas holds the schemas of one target's spec.
type providerSchemas struct {
	// template is nil if its CRD is not at hand.
	template *apiextensionsv1.JSONSchemaProps
	// object returns the spec of the kind that is made from the template, or nil. Few packs need it.
	object func() (*apiextensionsv1.JSONSchemaProps, error)
}

// unavailableError wraps the error of CRDs.Get, which is not the pack's fault.
type unavailableError struct{ error }

func (c CRDs) find(kind schema.GroupKind) (*apiextensionsv1.CustomResourceDefinition, error) {
	// Cluster API finds a provider's CRD by this name too.
	name := contract.CalculateCRDName(kind.Group, kind.Kind)
	if !slices.Contains(c.Names, name) {
		return nil, nil
	}
	return c.get(name)
}

func (c CRDs) get(name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	crd, err := c.Get(name)
	if err != nil {
		return nil, unavailableError{fmt.Errorf("the CRD %s cannot be read: %w", name, err)}
	}
	return crd, nil
}

func (c CRDs) schemasOf(t *target) (providerSchemas, error) {
	crd, err := c.find(t.kind.GroupKind())
	if err != nil {
		return providerSchemas{}, err
	}
	if name := contract.CalculateCRDName(t.kind.Group, t.Kind); crd == nil && slices.Contains(c.Names, name) {
		c.Names = slices.DeleteFunc(slices.Clone(c.Names), func(other string) bool { return other == name })
		c.Partial = false
	}
	if crd == nil || crd.Spec.Names.Kind != t.Kind {
		return providerSchemas{}, c.explainMissing(t.kind.GroupKind())
	}
	root, served := versionOf(crd, t.kind.Version)
	if root == nil {
		return providerSchemas{}, fmt.Errorf("the CRD of %s does not serve the version %s%s", t.Kind, t.kind.Version, didYouMean(t.kind.Version, served))
	}
	template, err := lookUp(root, fieldpath.New("spec", "template", "spec"))
	if err != nil {
		// A template with nothing to configure may have no spec, while its object has one.
		template = &apiextensionsv1.JSONSchemaProps{Type: "object"}
	}
	return providerSchemas{template: template, object: func() (*apiextensionsv1.JSONSchemaProps, error) {
		crd, err := c.find(schema.GroupKind{Group: t.kind.Group, Kind: strings.TrimSuffix(t.Kind, clusterv1.TemplateSuffix)})
		if crd == nil {
			return nil, err
		}
		root, _ := versionOf(crd, t.kind.Version)
		if root == nil {
			return nil, nil
		}
		spec, _ := lookUp(root, fieldpath.New("spec"))
		return spec, nil
	}}, nil
}

// explainMissing returns nil if the CRD may only be missing from the files.
func (c CRDs) explainMissing(kind schema.GroupKind) error {
	wanted := contract.CalculateCRDName(kind.Group, kind.Kind)
	plural, _, _ := strings.Cut(wanted, ".")
	templates := slices.DeleteFunc(slices.Sorted(slices.Values(c.Names)), func(name string) bool { return !strings.Contains(name, "templates.") })
	// The kinds of two providers can be as close as OCI and GCP. So where a CRD may well be missing, only one wrong letter
	// counts as a typing mistake. The group may be the mistake too.
	meant := suggest.Nearest(wanted, templates)
	if distance := levenshtein.ComputeDistance(wanted, meant); distance > 2 || c.Partial && distance > 1 {
		meant = ""
		if i := slices.IndexFunc(templates, func(name string) bool { return strings.HasPrefix(name, plural+".") }); i >= 0 {
			meant = templates[i]
		}
	}
	if meant != "" {
		crd, err := c.get(meant)
		if err != nil {
			return err
		} else if crd != nil {
			return fmt.Errorf("there is no CRD of the kind %s in %s; did you mean %q in %s?", kind.Kind, kind.Group, crd.Spec.Names.Kind, crd.Spec.Group)
		}
	}
	if c.Partial {
		return nil
	}
	return fmt.Errorf("no CRD of the kind %s is installed in %s; install its provider, or correct the kind", kind.Kind, kind.Group)
}

func versionOf(crd *apiextensionsv1.CustomResourceDefinition, name string) (root *apiextensionsv1.JSONSchemaProps, served []string) {
	for _, version := range crd.Spec.Versions {
		if !version.Served || version.Schema == nil {
			continue
		}
		served = append(served, version.Name)
		if version.Name == name {
			root = version.Schema.OpenAPIV3Schema
		}
	}
	return root, served
}

// errNoSuchField is wrapped by lookUp's error if a field is missing.
var errNoSuchField = errors.New("has no field")

// lookUp returns the schema at a path.
func lookUp(s *apiextensionsv1.JSONSchemaProps, at fieldpath.Path) (*apiextensionsv1.JSONSchemaProps, error) {
	for i, next := range at {
		parent := "the spec"
		if i > 0 {
			parent = at[:i].String()
		}
		property, isProperty := s.Properties[next.Key]
		switch {
		case next.IsItem && s.Items != nil && s.Items.Schema != nil:
			s = s.Items.Schema
		case s.Type == "array":
			return nil, fmt.Errorf("%s is a list; name one item, as in %[1]s[0]", parent)
		case !next.IsItem && isProperty:
			s = &property
		case !next.IsItem && s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
			s = s.AdditionalProperties.Schema
			if rest := at[i:]; len(rest) > 1 && s.Type == "string" && !rest[1].IsItem {
				return nil, fmt.Errorf(`%s holds strings; write a key that has dots as in %[1]s["example.com/key"]`, parent)
			}
		case ptr.Deref(s.XPreserveUnknownFields, false) || s.AdditionalProperties != nil && s.AdditionalProperties.Allows && !next.IsItem:
			return &apiextensionsv1.JSONSchemaProps{XPreserveUnknownFields: new(true)}, nil
		case next.IsItem:
			return nil, fmt.Errorf("%s is not a list", parent)
		default:
			return nil, fmt.Errorf("%s %w %q%s", parent, errNoSuchField, next.Key, hintForField(s, at[:i], next.Key))
		}
	}
	return s, nil
}

// schemaAt returns the schema of a field. It falls back on the object's CRD, because Cluster API copies the patched
// template into the object, and some providers leave fields out of their template's CRD.
func (s providerSchemas) schemaAt(at fieldpath.Path) (clusterv1.JSONSchemaProps, error) {
	if s.template == nil {
		return crdschema.Unchecked(), nil
	}
	found, err := lookUp(s.template, at)
	if errors.Is(err, errNoSuchField) {
		object, objectErr := s.object()
		if objectErr != nil {
			return crdschema.Unchecked(), objectErr
		}
		if object != nil {
			// The object has more fields, so its error has the better suggestion.
			found, err = lookUp(object, at)
		}
	}
	if err != nil {
		return crdschema.Unchecked(), err
	}
	return crdschema.Convert(found), nil
}
