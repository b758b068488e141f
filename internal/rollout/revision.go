package rollout

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/lru"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/variables"
)

// ErrPackReplaced means that the patches of a revision can no longer be made.
var ErrPackReplaced = errors.New("was deleted, and created again with another spec")

// immediateSettings are in no revision. They protect, or they shape no template.
var immediateSettings = []string{
	"secretNames", "kubeconfigMetadataKeys", "argoCDProjects",
	"outputRevision", "schemaRevision", variables.RolloutPolicyKey,
}

// SplitSettings returns the settings that a policy holds back, and those that reach all Clusters at once.
func SplitSettings(settings map[string]string) (paced, immediate map[string]string) {
	paced = map[string]string{}
	immediate = map[string]string{}
	for key, value := range settings {
		if slices.Contains(immediateSettings, key) {
			immediate[key] = value
		} else {
			paced[key] = value
		}
	}
	return paced, immediate
}

// Revisions makes SettingsRevisions from settings, and settings from SettingsRevisions. It is safe for concurrent use.
type Revisions struct {
	get   func(ctx context.Context, name string) (*v1alpha1.SettingsRevision, error)
	packs variables.PackSource
	// A revision never changes, so stored needs no watch. digests is keyed by a pack's pointer.
	stored, digests *lru.Cache
}

// NewRevisions returns a Revisions that calls get once for each stored object that it needs.
func NewRevisions(get func(ctx context.Context, name string) (*v1alpha1.SettingsRevision, error), packs variables.PackSource) *Revisions {
	return &Revisions{get: get, packs: packs, stored: lru.New(1024), digests: lru.New(1024)}
}

// Of returns the revision of a class whose hooks get these settings. It stores nothing.
func (r *Revisions) Of(ctx context.Context, class *clusterv1.ClusterClass, settings map[string]string) (*v1alpha1.SettingsRevision, error) {
	var spec v1alpha1.SettingsRevisionSpec
	spec.Settings, _ = SplitSettings(settings)
	for _, name := range variables.PackNames(settings) {
		digest, err := r.digestOfPack(ctx, name)
		if err != nil {
			return nil, err
		}
		spec.Packs = append(spec.Packs, v1alpha1.PackDigest{Name: name, Digest: digest})
	}
	for _, variable := range class.Spec.Variables {
		spec.ClassVariables = append(spec.ClassVariables, variable.Name)
	}
	slices.Sort(spec.ClassVariables)
	return &v1alpha1.SettingsRevision{ObjectMeta: metav1.ObjectMeta{Name: digestOf(spec)}, Spec: spec}, nil
}

// Load returns a copy of the spec of a stored revision. Its settings include those of present that take effect at once.
func (r *Revisions) Load(ctx context.Context, name string, present map[string]string) (v1alpha1.SettingsRevisionSpec, error) {
	spec, err := r.read(ctx, name)
	if err != nil {
		return spec, fmt.Errorf("%s %s cannot be read: %w", v1alpha1.SettingsRevisionKind, name, err)
	}
	for _, pack := range spec.Packs {
		digest, err := r.digestOfPack(ctx, pack.Name)
		if err != nil {
			return spec, err
		}
		if digest != pack.Digest {
			return spec, fmt.Errorf("%s %s %w", v1alpha1.VariablePackKind, pack.Name, ErrPackReplaced)
		}
	}
	_, settings := SplitSettings(present)
	maps.Copy(settings, spec.Settings)
	spec.Settings = settings
	return spec, nil
}

func (r *Revisions) read(ctx context.Context, name string) (v1alpha1.SettingsRevisionSpec, error) {
	if cached, found := r.stored.Get(name); found {
		return cached.(v1alpha1.SettingsRevisionSpec), nil
	}
	revision, err := r.get(ctx, name)
	if err != nil {
		return v1alpha1.SettingsRevisionSpec{}, err
	}
	if digestOf(revision.Spec) != name {
		return v1alpha1.SettingsRevisionSpec{}, errors.New("its name is not the digest of its spec, so this Capivara did not write it")
	}
	r.stored.Add(name, revision.Spec)
	return revision.Spec, nil
}

func (r *Revisions) digestOfPack(ctx context.Context, name string) (string, error) {
	packs, err := r.packs.Packs(ctx)
	if err != nil {
		return "", fmt.Errorf("%s %s cannot be read: %w", v1alpha1.VariablePackKind, name, err)
	}
	pack := packs[name]
	if pack == nil {
		return "", fmt.Errorf("%s %s was not found; apply it", v1alpha1.VariablePackKind, name)
	}
	if cached, found := r.digests.Get(pack); found {
		return cached.(string), nil
	}
	digest := digestOf(pack.Spec)
	r.digests.Add(pack, digest)
	return digest, nil
}

// digestOf is a stored format. It sorts all keys, so that the order of a type's fields does not count.
func digestOf(value any) string {
	raw, err := json.Marshal(value)
	utilruntime.Must(err)
	var plain any
	utilruntime.Must(utiljson.Unmarshal(raw, &plain))
	raw, err = json.Marshal(plain)
	utilruntime.Must(err)
	sum := sha256.Sum256(raw)
	return hex.EncodeToString(sum[:10])
}
