// Package rollout is `capivara rollout`. It shows how far the change of a RolloutPolicy has come, and writes the annotations
// with which an operator steers it. It decides nothing itself: that is the work of the controllers.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/internal/suggest"
)

// fieldManager owns the annotations that the commands write, whatever the binary is called.
const fieldManager = "capivara-rollout"

// Client reads and steers the rollouts of one management cluster.
type Client struct {
	config *rest.Config
	api    client.Client
	warn   func(message string)
	// revisions has those that were read. They never change.
	revisions map[string]v1alpha1.SettingsRevisionSpec
}

// NewClient does not connect yet. It calls warn with what a user should know, and what stops nothing.
func NewClient(config *rest.Config, warn func(message string)) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = 100
	config.Burst = 200
	config.WarningHandler = rest.NoWarnings{}
	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), clusterv1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	// Discovery would need a request for each group.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(v1alpha1.GroupVersion.WithKind(v1alpha1.RolloutPolicyKind), meta.RESTScopeRoot)
	mapper.Add(v1alpha1.GroupVersion.WithKind(v1alpha1.SettingsRevisionKind), meta.RESTScopeRoot)
	mapper.Add(clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind), meta.RESTScopeNamespace)
	api, err := client.New(config, client.Options{Scheme: scheme, Mapper: mapper})
	if err != nil {
		return nil, err
	}
	return &Client{
		config:    config,
		api:       client.WithFieldOwner(api, fieldManager),
		warn:      func(message string) { warn(printable(message)) },
		revisions: map[string]v1alpha1.SettingsRevisionSpec{},
	}, nil
}

// listPolicies returns them in the order of their names.
func listPolicies(ctx context.Context, reader client.Reader) ([]v1alpha1.RolloutPolicy, error) {
	var list v1alpha1.RolloutPolicyList
	err := reader.List(ctx, &list)
	if apierrors.IsNotFound(err) {
		return nil, errors.New("this cluster does not have the kind RolloutPolicy; give the management cluster's kubeconfig, or install this version of Capivara with its controllers")
	} else if err != nil {
		return nil, fmt.Errorf("listing RolloutPolicies: %w", err)
	}
	slices.SortFunc(list.Items, func(a, b v1alpha1.RolloutPolicy) int { return strings.Compare(a.Name, b.Name) })
	return list.Items, nil
}

func (c *Client) getPolicy(ctx context.Context, name string) (*v1alpha1.RolloutPolicy, error) {
	policies, err := listPolicies(ctx, c.api)
	if err != nil {
		return nil, err
	}
	return findPolicy(policies, name)
}

func findPolicy(policies []v1alpha1.RolloutPolicy, name string) (*v1alpha1.RolloutPolicy, error) {
	var names []string
	for i := range policies {
		if policies[i].Name == name {
			return &policies[i], nil
		}
		names = append(names, policies[i].Name)
	}
	return nil, fmt.Errorf("there is no RolloutPolicy %q%s", name, suggestion(name, names))
}

func suggestion(name string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	// An abbreviation, such as prod, is many edits away from what it stands for.
	if i := slices.IndexFunc(valid, func(candidate string) bool { return strings.HasPrefix(candidate, name) }); i >= 0 {
		valid = valid[i : i+1]
	}
	return fmt.Sprintf("; did you mean %q?", suggest.Nearest(name, valid))
}

// listClusters reads the Clusters of a namespace, or of all, page by page, so that no whole fleet is in memory.
func (c *Client) listClusters(ctx context.Context, namespace string) ([]clusterv1.Cluster, error) {
	var all []clusterv1.Cluster
	for next := ""; ; {
		var page clusterv1.ClusterList
		if err := c.api.List(ctx, &page, client.InNamespace(namespace), client.Limit(500), client.Continue(next)); err != nil {
			return nil, fmt.Errorf("listing Clusters: %w", err)
		}
		for i := range page.Items {
			trim(&page.Items[i])
		}
		all = append(all, page.Items...)
		next = page.Continue
		if next == "" {
			return all, nil
		}
	}
}

// trim drops the large parts of a Cluster, none of which concern its rollout.
func trim(object *clusterv1.Cluster) {
	object.ManagedFields = nil
	delete(object.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
	object.Spec.Topology = clusterv1.Topology{ClassRef: object.Spec.Topology.ClassRef}
	object.Status = clusterv1.ClusterStatus{Conditions: object.Status.Conditions}
}

// cluster is a Cluster with its condition CapivaraUpToDate, which is nil if the controller has not written it.
type cluster struct {
	rollout.Cluster
	condition *metav1.Condition
}

func readCluster(object *clusterv1.Cluster) cluster {
	return cluster{Cluster: rollout.ReadCluster(object), condition: conditions.Get(object, v1alpha1.UpToDateCondition)}
}

// readClusters returns the Clusters that a rollout can include, in the order of their names.
func readClusters(objects []clusterv1.Cluster) []cluster {
	var clusters []cluster
	for i := range objects {
		if objects[i].Spec.Topology.IsDefined() && objects[i].DeletionTimestamp.IsZero() {
			clusters = append(clusters, readCluster(&objects[i]))
		}
	}
	slices.SortFunc(clusters, func(a, b cluster) int { return strings.Compare(a.Name, b.Name) })
	return clusters
}

func (c cluster) has(revision string) bool { return c.State != nil && c.State.Has(revision) }

// printable makes one line of a message, with no credentials and nothing that a terminal would act on. Messages quote the
// values of Clusters, and whoever may write a Cluster's status can put anything there.
func printable(message string) string {
	return escaped(strings.Join(strings.Fields(mask.Text(message)), " "))
}

func escaped(text string) string { return cli.Escape(text, unicode.IsPrint) }
