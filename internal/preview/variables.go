package preview

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/preview/explain"
	"capivara.dev/capivara/internal/preview/fleet"
	"capivara.dev/capivara/internal/preview/live"
	"capivara.dev/capivara/internal/preview/mask"
	"capivara.dev/capivara/variables"
)

// ClassVariables returns the variables that a class offers: Capivara's, its packs' and its own. name is NAME or
// NAMESPACE/NAME. The class comes from the input's files or, if config is not nil, from a management cluster.
func ClassVariables(ctx context.Context, in Input, config *rest.Config, name string) (offered []variables.Variable, warnings []string, err error) {
	defer maskError(&err)
	offer, err := in.offerOf(ctx, config, name)
	return offer.variables, offer.warnings, err
}

// classOffer is a class with the variables that it offers.
type classOffer struct {
	class     *clusterv1.ClusterClass
	variables []variables.Variable
	warnings  []string
	// hasOthers is true if another extension adds variables, which are not known.
	hasOthers bool
}

func (in Input) offerOf(ctx context.Context, config *rest.Config, name string) (classOffer, error) {
	f, err := in.loadForClass(ctx, config, fleet.ClassKey(name, in.Namespace))
	if err != nil {
		return classOffer{}, err
	}
	class, err := f.FindClass(name, in.Namespace)
	if err != nil {
		return classOffer{}, err
	}

	known := mask.NewKnown(credentialsOf(nil, f))
	offer := classOffer{class: class.Value}
	packs := variables.NewPacks(f.PackSource())
	for _, hook := range f.HookSettings(class.Value) {
		if !hook.Discovers || !slices.Contains(in.ExtensionConfigs, hook.Extension) {
			continue
		}
		settings, err := packs.ForDiscovery(ctx, hook.Settings)
		if err != nil {
			return classOffer{}, hideInError(known, class.Origin.Errorf("%w", err))
		}
		offer.variables, offer.warnings = append(offer.variables, settings.Variables()...), append(offer.warnings, settings.Warnings()...)
	}
	for _, patch := range class.Value.Spec.Patches {
		handler := ptr.Deref(patch.External, clusterv1.ExternalPatchDefinition{}).DiscoverVariablesExtension
		if _, extension, _ := strings.Cut(handler, "."); handler != "" && !slices.Contains(in.ExtensionConfigs, extension) {
			offer.hasOthers = true
			offer.warnings = append(offer.warnings, fmt.Sprintf("the variables of patch %s belong to another extension (%s), and are not listed", patch.Name, handler))
		}
	}
	for _, own := range class.Value.Spec.Variables {
		offer.variables = append(offer.variables, explain.ClassVariable(own))
	}
	offer.hide(known)
	return offer, nil
}

// hide leaves the built-in variables alone, whose schemas hold nothing of the input.
func (o *classOffer) hide(known *mask.Known) {
	known.Texts(o.warnings)
	for i := range o.variables {
		v := &o.variables[i]
		if v.Pack == "" && v.Scope != explain.ScopeClass {
			continue
		}
		v.Summary = hideInProse(known, v.Summary)
		for _, schema := range []*clusterv1.JSONSchemaProps{&v.Schema, &v.ClusterSchema} {
			*schema = *schema.DeepCopy()
			hideInSchema(known, schema)
		}
	}
}

func (in Input) loadForClass(ctx context.Context, config *rest.Config, key types.NamespacedName) (*fleet.Fleet, error) {
	if config == nil {
		files := in.load(in.Files)
		return files.Fleet, files.err
	}
	client, err := live.NewClient(config)
	if err != nil {
		return nil, err
	}
	return client.Class(ctx, key)
}
