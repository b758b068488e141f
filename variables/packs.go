package variables

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/lru"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/builtin"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/pack"
	"capivara.dev/capivara/variables/internal/settings"
	"capivara.dev/capivara/variables/internal/values"
)

// PackSource hands VariablePacks and CRDs to the hooks: from a cache in the server, and from files in the CLI. Nothing
// that it returns may be changed afterwards. A method may wait briefly for a cache to fill, but not once ctx has ended.
// It must then return an error, and never an incomplete answer.
type PackSource interface {
	// Packs returns all packs by name. A pack is compiled again whenever its pointer changes.
	Packs(ctx context.Context) (map[string]*v1alpha1.VariablePack, error)
	// CRDNames returns the names of all CRDs. partial is true if more may be installed, as when they come from files.
	CRDNames(ctx context.Context) (names []string, partial bool, err error)
	// CRD returns the CRD with one of those names, or nil if it turns out not to be installed.
	CRD(ctx context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error)
}

// PackError lists what is wrong with a pack. Other errors about packs mean that the source could not answer.
type PackError = pack.Error

// Packs reads settings that name packs, and compiles each pack once. It is safe for concurrent use.
type Packs struct {
	source PackSource
	// The two are apart so that callers who send many different settings cannot push out the installed packs.
	compiled, compiledSettings *lru.Cache
}

// NewPacks returns a Packs that takes packs and CRDs from source.
func NewPacks(source PackSource) *Packs {
	return &Packs{source: source, compiled: lru.New(1024), compiledSettings: lru.New(64)}
}

// withoutSource serves a nil *Packs. It can use only the setting pack, and only with schemas that stand alone.
var withoutSource = NewPacks(noSource{})

type noSource struct{}

var errNoSource = errors.New("this Capivara is not connected to an API server")

func (noSource) Packs(context.Context) (map[string]*v1alpha1.VariablePack, error) {
	return nil, errNoSource
}
func (noSource) CRDNames(context.Context) ([]string, bool, error) { return nil, false, errNoSource }
func (noSource) CRD(context.Context, string) (*apiextensionsv1.CustomResourceDefinition, error) {
	return nil, errNoSource
}

// PackNames returns the VariablePacks that the settings fleetPacks and packs name, in order.
func PackNames(given map[string]string) []string { return settings.PackNames(given) }

// UsesPacks reports whether settings name a VariablePack, or hold a pack of their own.
func UsesPacks(given map[string]string) bool {
	return len(PackNames(given)) > 0 || strings.TrimSpace(given[settings.PackKey]) != ""
}

// ForPatches reads the settings of a GeneratePatches request. It reads no CRD, so a patch cannot depend on one.
func (p *Packs) ForPatches(ctx context.Context, given map[string]string) (*Settings, error) {
	return p.parse(ctx, given, func(compiled *pack.Pack) (values.Catalogue, []string, error) { return compiled.Unchecked, nil, nil })
}

// ForDiscovery reads the settings of a DiscoverVariables request, and derives the packs' schemas from the CRDs.
func (p *Packs) ForDiscovery(ctx context.Context, given map[string]string) (*Settings, error) {
	s, err := p.parse(ctx, given, func(compiled *pack.Pack) (values.Catalogue, []string, error) { return p.derive(ctx, compiled) })
	if err != nil {
		return nil, err
	}
	if err := s.checkComputedFields(ctx); err != nil {
		return nil, err
	}
	return s, s.parsed.MeasureSchemas()
}

// Check checks a pack before any class names it, and returns the number of its variables. The warnings say what could
// not be checked. If the pack is at fault, the error is a [*PackError].
func (p *Packs) Check(ctx context.Context, object *v1alpha1.VariablePack) (variables int, warnings []string, err error) {
	compiled, err := p.compile(ctx, object)
	if err != nil {
		return 0, nil, err
	}
	catalogue, warnings, err := p.derive(ctx, compiled)
	if err == nil {
		err = compiled.CheckReferences(slices.Concat(builtins.Names(nil), catalogue.Names(nil), p.installedVariables(ctx)))
	}
	if err == nil {
		err = p.checkValuesAlone(ctx, compiled, catalogue)
	}
	if _, sizeErr := settings.MeasureSchemas(catalogue); err == nil && sizeErr != nil {
		err = &PackError{Pack: object.Name, Problems: []string{sizeErr.Error()}}
	}
	return len(compiled.Unchecked), warnings, err
}

func (p *Packs) orDefault() *Packs {
	if p == nil {
		return withoutSource
	}
	return p
}

func (p *Packs) parse(ctx context.Context, given map[string]string, define func(*pack.Pack) (values.Catalogue, []string, error)) (*Settings, error) {
	p = p.orDefault()
	packs, err := p.load(ctx, given)
	if err != nil {
		return nil, err
	}
	s := &Settings{packs: packs}
	catalogue := slices.Clip(builtins)
	var packValues []*values.PackValue
	var errs []error
	for _, compiled := range packs {
		packValues = append(packValues, compiled.Values...)
		definitions, warnings, err := define(compiled)
		catalogue = append(catalogue, definitions...)
		s.warnings = append(s.warnings, warnings...)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	s.parsed, err = settings.Parse(ctx, given, catalogue, packValues...)
	if err != nil {
		return nil, err
	}
	if err := p.checkValues(ctx, s); err != nil {
		return nil, err
	}
	s.parsed.WasOffered = func(name string) bool {
		// A class without packs must not wait for a cache that may never fill.
		ended, cancel := context.WithCancel(ctx)
		cancel()
		return strings.TrimSpace(given[settings.PackKey]) != "" || slices.ContainsFunc(p.installedVariables(ended), func(variable string) bool {
			return values.MayName(name, variable)
		})
	}
	s.mutators, err = mutatorsOf(s.parsed, packs)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// mutatorsOf puts the built-in variables last, so that they merge with what the packs made.
func mutatorsOf(s *settings.Settings, packs []*pack.Pack) ([]engine.Mutator, error) {
	if len(packs) == 0 {
		return builtinMutators, nil
	}
	withValues := s.Catalogue.Names(func(d *values.Definition) bool {
		return len(s.PackValues[d.Name]) > 0 || s.Offer(d.Name).Definition != nil
	})
	var mutators []engine.Mutator
	var errs []error
	for _, compiled := range packs {
		errs = append(errs, compiled.CheckReferences(s.Catalogue.Names(nil)))
		mutators = append(mutators, compiled.Mutators(withValues)...)
	}
	// A pack's variable may have taken the name of a built-in one that the class does not offer.
	remaining := slices.DeleteFunc(slices.Clone(s.Catalogue), func(d *values.Definition) bool { return d.FromPack })
	return append(mutators, builtin.Mutators(remaining)...), errors.Join(errs...)
}

// load returns a class's packs in their order. A missing one is an error: to answer without it would roll every machine.
func (p *Packs) load(ctx context.Context, given map[string]string) ([]*pack.Pack, error) {
	names := PackNames(given)
	if len(names) > settings.MaxPacks {
		return nil, fmt.Errorf("settings fleetPacks and packs: they name %d packs, and the limit is %d", len(names), settings.MaxPacks)
	}
	var installed map[string]*v1alpha1.VariablePack
	if len(names) > 0 {
		var err error
		installed, err = p.source.Packs(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", pack.Label(names[0]), err)
		}
	}
	var packs []*pack.Pack
	var errs []error
	for _, name := range names {
		if installed[name] == nil {
			errs = append(errs, &PackError{Pack: name, Problems: []string{notFound(name, slices.Collect(maps.Keys(installed)))}})
			continue
		}
		compiled, err := p.compile(ctx, installed[name])
		packs = append(packs, compiled)
		errs = append(errs, err)
	}
	if text := given[settings.PackKey]; strings.TrimSpace(text) != "" {
		compiled, err := p.compileSetting(ctx, text)
		packs = append(packs, compiled)
		errs = append(errs, err)
	}
	return packs, errors.Join(errs...)
}

func notFound(name string, installed []string) string {
	if len(installed) == 0 {
		return "was not found; apply it, or take it out of the settings packs and fleetPacks"
	}
	return fmt.Sprintf("was not found; apply it, or did you mean %q?", suggest.Nearest(name, installed))
}

func (p *Packs) compile(ctx context.Context, object *v1alpha1.VariablePack) (*pack.Pack, error) {
	return once(ctx, p.orDefault().compiled, object, func() (*pack.Pack, error) {
		spec, err := json.Marshal(object.Spec)
		if err != nil {
			return nil, err
		}
		return pack.Compile(ctx, object.Name, spec)
	})
}

func (p *Packs) compileSetting(ctx context.Context, text string) (*pack.Pack, error) {
	if len(text) > settings.MaxPackBytes {
		return nil, &PackError{Problems: []string{fmt.Sprintf("is longer than %d KiB; make it a VariablePack", settings.MaxPackBytes>>10)}}
	}
	return once(ctx, p.compiledSettings, text, func() (*pack.Pack, error) {
		spec, err := settings.YAMLToJSON(text)
		if err != nil {
			return nil, &PackError{Problems: []string{err.Error()}}
		}
		return pack.Compile(ctx, "", spec)
	})
}

// once lets all callers share one result. If the caller that compiles leaves, the next one starts again.
func once[K comparable](ctx context.Context, cache *lru.Cache, key K, compile func() (*pack.Pack, error)) (*pack.Pack, error) {
	for {
		cached, found := cache.Get(key)
		if !found {
			cached = sync.OnceValues(compile)
			cache.Add(key, cached)
		}
		compiled, err := cached.(func() (*pack.Pack, error))()
		if !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
			return compiled, err
		}
		cache.Remove(key)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

func (p *Packs) derive(ctx context.Context, compiled *pack.Pack) (values.Catalogue, []string, error) {
	source := p.orDefault().source
	names, partial, err := source.CRDNames(ctx)
	if err != nil && compiled.NeedsCRDs() {
		return nil, nil, fmt.Errorf("%s takes schemas from CRDs, which cannot be read: %w", pack.Label(compiled.Name), err)
	} else if err != nil {
		return compiled.Unchecked, nil, nil //nolint:nilerr // A pack with its own schemas works without the CRDs.
	}
	return compiled.Derive(ctx, pack.CRDs{Names: names, Partial: partial, Get: func(name string) (*apiextensionsv1.CustomResourceDefinition, error) {
		return source.CRD(ctx, name)
	}})
}

// installedVariables returns the names of the variables of all packs, or none if the packs cannot be read.
func (p *Packs) installedVariables(ctx context.Context) []string {
	installed, _ := p.orDefault().source.Packs(ctx)
	var names []string
	for _, object := range installed {
		for _, entry := range object.Spec.Variables {
			if name, _, _ := strings.Cut(entry.Name, "."); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}
