package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/truncate"
)

// secretKey is a value of a Secret in the Cluster's namespace.
type secretKey struct{ name, key string }

// secretKeyIn reads a field such as contentFrom, which may be nil.
func secretKeyIn(source map[string]any) secretKey {
	name, _, _ := unstructured.NestedString(source, "secret", "name")
	key, _, _ := unstructured.NestedString(source, "secret", "key")
	return secretKey{name, key}
}

// secretKeysOf returns the values that the bootstrap provider reads when it makes one of the part's machines. Every
// ...From field of a variable ends up as one of them.
func secretKeysOf(part *topology.Part) []secretKey {
	var keys []secretKey
	var walk func(field string, value any)
	walk = func(field string, value any) {
		object, _ := value.(map[string]any)
		if ref := secretKeyIn(object); ref.name != "" && strings.HasSuffix(field, "From") {
			keys = append(keys, ref)
		}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			walk(name, object[name])
		}
		list, _ := value.([]any)
		for _, item := range list {
			walk(field, item)
		}
	}
	if part != nil {
		for _, object := range part.Objects() {
			walk("spec", object.Object["spec"])
		}
	}
	return keys
}

// checkSecrets reports the Secrets that a part's machines are made from, and that the change edits or deletes. before may be nil.
func (c *comparison) checkSecrets(target *Target, before, after *topology.Part) {
	if len(c.After.Secrets) == 0 {
		return
	}
	inUse := secretKeysOf(before)
	for _, ref := range secretKeysOf(after) {
		name := types.NamespacedName{Namespace: c.after.cluster.Namespace, Name: ref.name}
		old, secret := c.Before.Secrets[name], c.After.Secrets[name]
		switch {
		case secret == nil || secret.Equal(old) && c.Deleted.Secrets[name] == nil:
		case c.Deleted.Secrets[name] != nil:
			target.addDanger("Secret %s is deleted, and no new machine can be created without it", name)
		case !secret.Has(ref.key) && (old == nil || old.Has(ref.key)):
			target.addDanger("Secret %s lacks the key %s, and no new machine can be created without it", name, ref.key)
		case !slices.Contains(inUse, ref):
		case c.live != nil:
			c.warn(fmt.Sprintf("Secret %s is not compared, because no live Secret is read; if its content changes, new machines differ from the running ones", name))
		case old != nil && old.Has(ref.key) && !secret.SameValue(old, ref.key):
			target.addDanger("the key %s of Secret %s changes. That rolls nothing and reaches only new machines, which then differ from the running ones, "+
				"and cannot share data with them if it holds encryption keys; create a Secret with another name instead", ref.key, name)
		}
	}
}

// dangersOf returns each danger once, with the Clusters that it concerns.
func dangersOf(clusters []Cluster) []string {
	const maxNamed = 3
	concerned := map[string][]string{}
	for _, cluster := range clusters {
		name := cluster.Namespace + "/" + cluster.Name
		for _, target := range cluster.Targets {
			for _, danger := range target.Dangers {
				concerned[danger] = append(concerned[danger], name)
			}
		}
	}
	var dangers []string
	for _, danger := range slices.Sorted(maps.Keys(concerned)) {
		dangers = append(dangers, fmt.Sprintf("DANGER in %s: %s", strings.Join(truncate.List(slices.Compact(concerned[danger]), maxNamed), ", "), danger))
	}
	return dangers
}
