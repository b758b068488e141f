package variables

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/live"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/variables"
)

// Offer is a class with the variables that it offers.
type Offer struct {
	Class     *clusterv1.ClusterClass
	Variables Variables
	Warnings  []string
	// HasOthers is true if another extension adds variables, which are not known.
	HasOthers bool
}

// OfClass returns the variables that a class offers: Capivara's, its packs' and its own. name is NAME or
// NAMESPACE/NAME. The class comes from the input's files or, if config is not nil, from a management cluster.
func OfClass(ctx context.Context, in cli.Input, config *rest.Config, name string) (_ Offer, err error) {
	defer cli.MaskError(&err)
	f, err := loadForClass(ctx, in, config, fleet.ParseKey(name, in.Namespace))
	if err != nil {
		return Offer{}, err
	}
	class, err := f.FindClass(name, in.Namespace)
	if err != nil {
		return Offer{}, err
	}

	known := mask.NewKnown(cli.CredentialsOf(nil, f))
	offer := Offer{Class: class.Value}
	packs := variables.NewPacks(f.PackSource())
	for _, hook := range f.HookSettings(class.Value) {
		if !hook.Discovers || !slices.Contains(in.ExtensionConfigs, hook.Extension) {
			continue
		}
		settings, err := packs.ForDiscovery(ctx, hook.Settings)
		if err != nil {
			return Offer{}, known.Error(class.Origin.Errorf("%w", err))
		}
		offer.Variables = append(offer.Variables, settings.Variables()...)
		offer.Warnings = append(offer.Warnings, settings.Warnings()...)
	}
	for _, patch := range class.Value.Spec.Patches {
		handler := ptr.Deref(patch.External, clusterv1.ExternalPatchDefinition{}).DiscoverVariablesExtension
		if _, extension, _ := strings.Cut(handler, "."); handler != "" && !slices.Contains(in.ExtensionConfigs, extension) {
			offer.HasOthers = true
			offer.Warnings = append(offer.Warnings, fmt.Sprintf("the variables of patch %s belong to another extension (%s), and are not listed", patch.Name, handler))
		}
	}
	for _, own := range class.Value.Spec.Variables {
		offer.Variables = append(offer.Variables, classVariable(own))
	}
	offer.hide(known)
	return offer, nil
}

// hide leaves the built-in variables alone, whose schemas hold nothing of the input.
func (o *Offer) hide(known *mask.Known) {
	known.Texts(o.Warnings)
	for i := range o.Variables {
		v := &o.Variables[i]
		if v.Pack == "" && v.Scope != ScopeClass {
			continue
		}
		v.Summary = hideInProse(known, v.Summary)
		for _, schema := range []*clusterv1.JSONSchemaProps{&v.Schema, &v.ClusterSchema} {
			*schema = *schema.DeepCopy()
			hideInSchema(known, schema)
		}
	}
}

func loadForClass(ctx context.Context, in cli.Input, config *rest.Config, key types.NamespacedName) (*fleet.Fleet, error) {
	if config == nil {
		return in.Load(in.Files)
	}
	client, err := live.NewClient(config)
	if err != nil {
		return nil, err
	}
	return client.Class(ctx, key)
}
