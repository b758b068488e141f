package percluster

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Write creates after if before was never stored, and otherwise patches what differs, in exactly the version that was
// read. So it cannot take over an object that someone else has just created, and before may be trimmed by a cache.
func (b Base) Write(ctx context.Context, kind string, before, after client.Object) (written bool, err error) {
	switch {
	case before.GetResourceVersion() == "":
		err = b.Client.Create(ctx, after)
	case equality.Semantic.DeepEqual(before, after):
		return false, nil
	default:
		err = b.Client.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	}
	key := client.ObjectKeyFromObject(after)
	if err != nil {
		return false, fmt.Errorf("writing %s %s: %w", kind, key, err)
	}
	ctrl.LoggerFrom(ctx).Info("Wrote an object", kind, key)
	return true, nil
}

// Delete deletes an object, but not a later one of the same name. Preconditions among the options replace that rule.
// It is not an error if the object is already gone.
func (b Base) Delete(ctx context.Context, kind string, object client.Object, options ...client.DeleteOption) (deleted bool, err error) {
	key := client.ObjectKeyFromObject(object)
	sameObject := []client.DeleteOption{client.Preconditions{UID: new(object.GetUID())}}
	if err := b.Client.Delete(ctx, object, append(sameObject, options...)...); err != nil {
		return false, client.IgnoreNotFound(fmt.Errorf("deleting %s %s: %w", kind, key, err))
	}
	ctrl.LoggerFrom(ctx).Info("Deleted an object", kind, key)
	return true, nil
}
