package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"capivara.dev/capivara/internal/preview/topology"
)

// doubtHeldPool is for files, which do not say what version a held pool is at. If it is behind, it takes no change
// while it is held, and rolls when it is released.
func (c *comparison) doubtHeldPool(target *Target, after *topology.Part) {
	held := heldBy(c.before.cluster, after)
	if held == "" || c.live != nil || target.Verdict == Blocked {
		return
	}
	certain := Rollout
	if heldBy(c.after.cluster, after) != "" {
		certain = Unchanged
	}
	if target.Verdict != certain {
		target.Verdict = Unknown
		target.because(Unknown, "the annotation %s may have kept it at an older version, which only the live cluster shows", held)
	}
}

// doubtForeignPatches keeps a verdict from vouching for a patch that was not run.
func (c *comparison) doubtForeignPatches(target *Target, before, after *topology.Part) {
	patched := func(object *unstructured.Unstructured) bool { return c.after.generated.Patched[baseKind(object)] }
	switch {
	case target.Verdict == Rollout || target.Verdict == Blocked:
	case before.ForeignInput != after.ForeignInput:
		target.because(Unknown, "what another extension is told about it changes, and that extension's patch is not run")
	case c.NewBinary && after.ForeignInput != "" && slices.ContainsFunc(after.Objects(), patched):
		target.because(Unknown, "Capivara's patch cannot be told apart from another extension's in the live objects")
	}
}
