package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"capivara.dev/capivara/internal/cli/topology"
)

// markDeferredPoolUnknown handles a plan from files, which do not say what version a deferred pool is at. If it is
// behind, it takes no change while it is deferred, and rolls when the annotation is removed.
func (c *comparison) markDeferredPoolUnknown(target *Target, after *topology.Part) {
	annotation := c.before.deferredBy(after)
	if annotation == "" || c.live != nil || target.Verdict == Blocked {
		return
	}
	certain := Rollout
	if c.after.deferredBy(after) != "" {
		certain = Unchanged
	}
	if target.Verdict != certain {
		target.Verdict = Unknown
		target.addReason(Unknown, "the annotation %s may have kept it at an older version, which only the live cluster shows", annotation)
	}
}

// markOtherExtensionUnknown marks a target whose verdict depends on a patch that was not run.
func (c *comparison) markOtherExtensionUnknown(target *Target, before, after *topology.Part) {
	patched := func(object *unstructured.Unstructured) bool { return c.after.generated.PatchedKinds[baseKind(object)] }
	switch {
	case target.Verdict == Rollout || target.Verdict == Blocked:
	case before.OtherExtensionInput != after.OtherExtensionInput:
		target.addReason(Unknown, "its input to another extension changes, and that extension's patch is not run")
	case c.NewBinary && after.OtherExtensionInput != "" && slices.ContainsFunc(after.Objects(), patched):
		target.addReason(Unknown, "Capivara's patch cannot be told apart from another extension's in the live objects")
	}
}
