package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/classsettings"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/manifest"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/variables"
)

// addCluster takes the annotations of a rollout off the Cluster, so that they never show as a difference.
func (f *Fleet) addCluster(object manifest.Object) error {
	if state, found, _ := unstructured.NestedString(object.Object, "metadata", "annotations", rollout.StateAnnotation); found {
		f.rolloutStates[client.ObjectKeyFromObject(object)] = state
	}
	for _, key := range []string{rollout.StateAnnotation, v1alpha1.AdmitAnnotation} {
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", key)
	}
	return addEntry(f.Clusters, object)
}

func (f *Fleet) addPolicy(object manifest.Object) error {
	if err := addEntry(f.Policies, object); err != nil || !object.FromFile() {
		return err
	}
	entry := f.Policy(object.GetName())
	for _, err := range kinds.AdmitRolloutPolicy(object.Unstructured) {
		entry.Refusal = errors.Join(entry.Refusal, object.Errorf("%w", err))
	}
	return nil
}

// Policy returns a RolloutPolicy, or nil.
func (f *Fleet) Policy(name string) *Entry[*v1alpha1.RolloutPolicy] {
	return f.Policies[types.NamespacedName{Name: name}]
}

// CheckPolicies returns why the API server would refuse the fleet's RolloutPolicies.
func (f *Fleet) CheckPolicies() error {
	var errs []error
	for _, key := range Sorted(f.Policies) {
		errs = append(errs, f.Policies[key].Refusal)
	}
	return errors.Join(errs...)
}

// PacedSettings returns the settings of those of a class's patches that name a RolloutPolicy. A valid class has at most one.
func (f *Fleet) PacedSettings(class *clusterv1.ClusterClass) []classsettings.Use {
	return slices.DeleteFunc(f.HookSettings(class), func(use classsettings.Use) bool {
		return !use.Generates || variables.RolloutPolicyName(use.Settings) == ""
	})
}

// PolicyName returns the RolloutPolicy that a class names, also through its ExtensionConfig, or "".
func (f *Fleet) PolicyName(class *clusterv1.ClusterClass) string {
	if uses := f.PacedSettings(class); len(uses) > 0 {
		return variables.RolloutPolicyName(uses[0].Settings)
	}
	return ""
}

// RolloutState returns what a Cluster's annotation says about the settings that it has of its class, or nil.
func (f *Fleet) RolloutState(cluster *clusterv1.Cluster) (*rollout.State, error) {
	text, found := f.rolloutStates[client.ObjectKeyFromObject(cluster)]
	if !found {
		return nil, nil
	}
	state, err := rollout.ReadState(map[string]string{rollout.StateAnnotation: text})
	if err != nil || state.Class != cluster.GetClassKey().String() {
		return nil, err
	}
	return state, nil
}

// NewRevisions returns a source of the fleet's SettingsRevisions. It also has the present revision of each class that
// names a policy, which thus need not be read.
func (f *Fleet) NewRevisions(ctx context.Context) *rollout.Revisions {
	var revisions *rollout.Revisions
	present := sync.OnceValue(func() map[string]*v1alpha1.SettingsRevision {
		byName := map[string]*v1alpha1.SettingsRevision{}
		for _, class := range f.Classes {
			if class.Value == nil {
				continue
			}
			for _, use := range f.PacedSettings(class.Value) {
				// A class that lacks a pack has no revision.
				if revision, err := revisions.Of(ctx, class.Value, use.Settings); err == nil {
					byName[revision.Name] = revision
				}
			}
		}
		return byName
	})
	revisions = rollout.NewRevisions(func(_ context.Context, name string) (*v1alpha1.SettingsRevision, error) {
		if revision := present()[name]; revision != nil {
			return revision, nil
		}
		return f.storedRevision(name)
	}, f.PackSource())
	return revisions
}

func (f *Fleet) storedRevision(name string) (*v1alpha1.SettingsRevision, error) {
	entry := f.Revisions[types.NamespacedName{Name: name}]
	switch {
	case f.Forbidden[Name{Kind: kinds.SettingsRevision.Kind, Name: name}]:
		return nil, errors.New("you may not get it")
	case entry == nil && f.Live:
		return nil, errors.New("it does not exist")
	case entry == nil || entry.Value == nil:
		return nil, errors.New("it is not among the files")
	}
	for _, pack := range entry.Value.Spec.Packs {
		if name := (Name{Kind: kinds.VariablePack.Kind, Name: pack.Name}); f.Forbidden[name] {
			return nil, fmt.Errorf("you may not get its %s", name)
		}
	}
	return entry.Value, nil
}
