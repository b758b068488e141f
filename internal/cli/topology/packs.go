package topology

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/variables"
)

// Packs returns a fleet's packs, which are compiled once for all its classes.
func (e *Engine) Packs(f *fleet.Fleet) *variables.Packs {
	packs, _ := e.packs.LoadOrStore(f, sync.OnceValue(func() *variables.Packs { return variables.NewPacks(f.PackSource()) }))
	return packs.(func() *variables.Packs)()
}

// packsIdentity is equal for two fleets if they give a class the same packs, and the same CRDs to derive schemas from.
func packsIdentity(f *fleet.Fleet, class *clusterv1.ClusterClass) string {
	if !f.UsesPacks(class) {
		return ""
	}
	var pointers []string
	for _, name := range f.PackNames(class) {
		pointers = append(pointers, fmt.Sprintf("%s=%p", name, f.Pack(name)))
	}
	for _, definition := range f.Definitions {
		pointers = append(pointers, fmt.Sprintf("%p", definition))
	}
	slices.Sort(pointers)
	return " packs " + strings.Join(pointers, " ")
}

// admitPack returns why the server would refuse a pack in the fleet after a change.
func admitPack(name string, before, after *fleet.Fleet) error {
	old, pack := before.Pack(name), after.Pack(name)
	if old == nil || pack == nil || old.Value == nil || pack.Value == nil || old == pack {
		return nil
	}
	// Through JSON, since a default and a schema are kept as text.
	oldContent, oldErr := kinds.Encode(old.Value)
	content, err := kinds.Encode(pack.Value)
	if err := errors.Join(oldErr, err); err != nil {
		return pack.Origin.Errorf("%w", err)
	}
	if !equality.Semantic.DeepEqual(oldContent.Object["spec"], content.Object["spec"]) {
		return pack.Origin.Errorf("spec: cannot be changed; give the new version a new name, and name that in the class")
	}
	return nil
}

// CheckUnusedPacks checks the packs among some files that no class of the fleet uses. The others are checked with their classes.
func (e *Engine) CheckUnusedPacks(ctx context.Context, files, before, after *fleet.Fleet) []string {
	used := map[string]bool{}
	for _, class := range after.Classes {
		if class.Value != nil {
			for _, name := range after.PackNames(class.Value) {
				used[name] = true
			}
		}
	}
	var warnings []string
	for _, key := range fleet.Sorted(files.Packs) {
		pack := files.Packs[key]
		if used[key.Name] || pack.Value == nil {
			continue
		}
		if err := admitPack(key.Name, before, after); err != nil {
			warnings = append(warnings, err.Error())
		}
		if _, _, err := e.Packs(after).Check(ctx, pack.Value); err != nil {
			for line := range strings.SplitSeq(err.Error(), "\n") {
				warnings = append(warnings, fmt.Sprintf("%s: %s", pack.Origin.Source, line))
			}
		}
	}
	return warnings
}
