package rolloutpolicy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/classsettings"
	"capivara.dev/capivara/internal/install"
	"capivara.dev/capivara/variables"
)

// class is what a ClusterClass asks of a rollout.
type class struct {
	// name has a namespace, a slash and a name.
	name string
	// version changes with each edit of the class, or of an ExtensionConfig that it calls.
	version string
	// policy is "" if the class names none.
	policy string
	// unknown is true if that cannot be told, or if the class belongs to another installation of Capivara.
	unknown bool
	// revision has the present settings. If they cannot be used, it is nil and err says why.
	revision *v1alpha1.SettingsRevision
	err      error
}

func (c class) wanted() string {
	if c.revision == nil {
		return ""
	}
	return c.revision.Name
}

// classes reads classes from the cache. It is safe for concurrent use.
type classes struct {
	Sources
	reader client.Reader
	self   install.Replica

	mu sync.Mutex
	// known saves parsing the settings again for each Cluster.
	known map[types.UID]knownClass
}

type knownClass struct {
	class
	// packs is the version of the packs and the CRDs that it was derived from.
	packs int
	// A failure may be that of a moment, so it holds only for a while after this time.
	time time.Time
}

func (c *classes) get(ctx context.Context, key client.ObjectKey) (class, error) {
	object := &clusterv1.ClusterClass{}
	if err := c.reader.Get(ctx, key, object, client.UnsafeDisableDeepCopy); err != nil {
		return class{name: key.String(), unknown: true}, client.IgnoreNotFound(err)
	}
	return c.read(ctx, object)
}

// list returns all classes.
func (c *classes) list(ctx context.Context) ([]class, error) {
	var objects clusterv1.ClusterClassList
	if err := c.reader.List(ctx, &objects, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	all := make([]class, len(objects.Items))
	exists := map[types.UID]bool{}
	for i := range objects.Items {
		var err error
		if all[i], err = c.read(ctx, &objects.Items[i]); err != nil {
			return nil, err
		}
		exists[objects.Items[i].UID] = true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.known, func(uid types.UID, _ knownClass) bool { return !exists[uid] })
	return all, nil
}

func (c *classes) read(ctx context.Context, object *clusterv1.ClusterClass) (class, error) {
	read := class{name: client.ObjectKeyFromObject(object).String(), version: fmt.Sprint(object.Generation)}
	packs := c.Cache.Revision()
	var errs []error
	isElsewhere := map[string]bool{}
	uses := classsettings.Of(object, func(name string) map[string]string {
		config := &runtimev1.ExtensionConfig{}
		err := c.reader.Get(ctx, client.ObjectKey{Name: name}, config, client.UnsafeDisableDeepCopy)
		errs = append(errs, client.IgnoreNotFound(err))
		read.unknown = read.unknown || apierrors.IsNotFound(err)
		isElsewhere[name] = c.self.IsOtherInstallation(config.Spec.ClientConfig.Service)
		read.version += fmt.Sprint(" ", config.UID, " ", config.Generation)
		return config.Spec.Settings
	})
	uses = slices.DeleteFunc(uses, func(use classsettings.Use) bool {
		return !use.Generates || variables.RolloutPolicyName(use.Settings) == ""
	})
	// Other extensions have handlers of the same name, so only a patch with the setting tells whose class this is.
	read.unknown = read.unknown || len(uses) > 0 && isElsewhere[uses[0].Extension]
	if err := errors.Join(errs...); err != nil || len(uses) == 0 || read.unknown {
		return read, err
	}

	c.mu.Lock()
	known, found := c.known[object.UID]
	c.mu.Unlock()
	if found && known.version == read.version && known.packs == packs && (known.err == nil || time.Since(known.time) < unreadableRetry) {
		return known.class, nil
	}
	read.policy = variables.RolloutPolicyName(uses[0].Settings)
	read.revision, read.err = c.revisionOf(ctx, object, uses)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known[object.UID] = knownClass{read, packs, time.Now()}
	return read, nil
}

func (c *classes) revisionOf(ctx context.Context, object *clusterv1.ClusterClass, uses []classsettings.Use) (*v1alpha1.SettingsRevision, error) {
	if len(uses) > 1 {
		return nil, fmt.Errorf("the patches %s and %s both have the setting %s, and only one may", uses[0].Patch, uses[1].Patch, variables.RolloutPolicyKey)
	}
	if _, err := c.Packs.ForDiscovery(ctx, uses[0].Settings); err != nil {
		return nil, err
	}
	return c.Revisions.Of(ctx, object, uses[0].Settings)
}
