package packcache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"

	"capivara.dev/capivara/api/v1alpha1"
)

// Object is a VariablePack as the API server has it. It must not be changed.
type Object struct {
	*v1alpha1.VariablePack
	// Err says why the hooks do not get the pack: another replica has another spec under its name, or the spec has
	// fields of a later version of Capivara. Either way two replicas would differ, and machines would roll back and forth.
	Err error

	digest string
}

var errNotAgreed = errors.New("the replicas have not agreed on their packs yet")

// Packs implements variables.PackSource. A pack keeps its pointer for as long as it exists, so its metadata and status
// are left out. A pack that is being deleted is still among them.
func (c *Cache) Packs(ctx context.Context) (map[string]*v1alpha1.VariablePack, error) {
	if _, err := c.packWatch.Objects(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	attempt := c.attempt
	c.mu.Unlock()
	// A pack that has just been created should not seem to be missing.
	select {
	case <-attempt.Done():
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.watched) > 0 && time.Since(c.agreedAt) > answerPeriod {
		return nil, c.agreeErr
	}
	return c.packs, nil
}

// Objects returns all packs by name, with their current metadata and status.
func (c *Cache) Objects(ctx context.Context) (map[string]Object, error) {
	objects, err := c.packWatch.Objects(ctx)
	objects = maps.Clone(objects)
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, reason := range c.withheld {
		if object, found := objects[name]; found && object.Err == nil {
			object.Err = errors.New(reason)
			objects[name] = object
		}
	}
	return objects, err
}

// decodePack never fails, so that one pack cannot keep the others out of the cache.
func decodePack(object metav1.Object) (Object, error) {
	content := object.(*unstructured.Unstructured).Object
	spec, _ := content["spec"].(map[string]any)
	delete(content, "spec")
	// The digest is of the stored JSON, so it is the same in every version of Capivara.
	raw, err := json.Marshal(spec)
	digest := sha256.Sum256(raw)
	pack := Object{VariablePack: &v1alpha1.VariablePack{}, digest: hex.EncodeToString(digest[:8])}
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(content, pack.VariablePack)
	}
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(spec, &pack.Spec, true)
	}
	if err != nil {
		pack.Err = fmt.Errorf("this version of Capivara cannot read the pack, so classes do not find it; upgrade Capivara to the version of its CRD: %w", err)
	}
	return pack, nil
}

// setPacks takes a pack that is gone from the hooks at once. A new one waits for keepAgreeing.
func (c *Cache) setPacks(objects map[string]Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := specsOf(c.watched)
	c.watched = objects
	if specs := specsOf(objects); !maps.Equal(before, specs) {
		maps.DeleteFunc(c.agreed, func(name, digest string) bool { return specs[name] != digest })
		if c.attempt.Err() != nil {
			c.attempt, c.endAttempt = context.WithTimeout(context.Background(), loadWait)
		}
		select {
		case c.specsChanged <- struct{}{}:
		default:
		}
	}
	c.publishPacks()
	c.notify()
}

func specsOf(objects map[string]Object) map[string]string {
	specs := map[string]string{}
	for name, object := range objects {
		if object.Err == nil {
			specs[name] = object.digest
		}
	}
	return specs
}

// publishPacks gives the hooks the packs that are agreed on.
func (c *Cache) publishPacks() {
	packs := make(map[string]*v1alpha1.VariablePack, len(c.agreed))
	for name := range c.agreed {
		object := c.watched[name]
		if packs[name] = c.packs[name]; packs[name] == nil || packs[name].UID != object.UID || !reflect.DeepEqual(packs[name].Spec, object.Spec) {
			packs[name] = &v1alpha1.VariablePack{ObjectMeta: metav1.ObjectMeta{Name: name, UID: object.UID}, Spec: object.Spec}
		}
	}
	if c.packs == nil || !maps.Equal(c.packs, packs) {
		c.packs = packs
		c.revision++
		c.loadTargetedCRDs()
	}
}

// keepAgreeing keeps this replica's record up to date until ctx ends. With no packs it leaves the Lease alone.
func (c *Cache) keepAgreeing(ctx context.Context) {
	var again <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.specsChanged:
		case <-again:
		}
		c.mu.Lock()
		specs := specsOf(c.watched)
		started := time.Now()
		c.mu.Unlock()
		heldBy, err := c.agreement.propose(ctx, specs)
		c.setAgreed(specs, heldBy, started, err)
		switch {
		case err != nil || len(heldBy) > 0:
			again = time.After(agreeRetry)
		case len(specs) > 0:
			again = time.After(renewPeriod)
		}
	}
}

// setAgreed takes the result of proposing some specs. The watch may have gone on meanwhile.
func (c *Cache) setAgreed(proposed, heldBy map[string]string, started time.Time, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.specsChanged) == 0 {
		defer c.endAttempt()
	}
	if err == nil {
		c.agreed = map[string]string{}
		c.agreedAt = started
		c.agreeErr = errNotAgreed
	} else if last := c.agreeErr; last.Error() != err.Error() {
		c.agreeErr = err
		ctrl.Log.Info("Cannot record which packs this replica has, and will keep trying", "reason", err.Error())
	}
	withheld := map[string]string{}
	for name, digest := range specsOf(c.watched) {
		switch {
		case proposed[name] != digest || c.agreed[name] == digest:
		case err != nil:
			withheld[name] = err.Error()
		case heldBy[name] != "":
			withheld[name] = heldByMessage(heldBy[name])
		default:
			c.agreed[name] = digest
		}
	}
	revision := c.revision
	if !maps.Equal(c.withheld, withheld) {
		c.withheld = withheld
		c.revision++
	}
	c.publishPacks()
	if c.revision != revision {
		c.notify()
	}
}
