// Package live reads a management cluster for `plan`. It sends only GET requests, and none for a Secret.
package live

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/cluster-api/util/contract"

	"capivara.dev/capivara/internal/cli/kinds"
)

// Client reads one management cluster.
type Client struct {
	dynamic dynamic.Interface
}

// NewClient does not connect yet.
func NewClient(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = 100
	config.Burst = 200
	// A class that names v1beta1 would bring a deprecation warning with every request.
	config.WarningHandler = rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	return &Client{client}, err
}

// resource needs no discovery, because Cluster API's contract fixes how a kind's resource is named.
func (c *Client) resource(gvk schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, error) {
	if gvk.Group == "" && gvk.GroupKind() != kinds.Namespace {
		return nil, fmt.Errorf("%s is not a kind of Cluster API or of a provider", gvk.Kind)
	}
	plural, _, _ := strings.Cut(contract.CalculateCRDName(gvk.Group, gvk.Kind), ".")
	return c.dynamic.Resource(gvk.GroupVersion().WithResource(plural)).Namespace(namespace), nil
}

// get returns nil if there is no such object.
func (c *Client) get(ctx context.Context, gvk schema.GroupVersionKind, key types.NamespacedName) (*unstructured.Unstructured, error) {
	resource, err := c.resource(gvk, key.Namespace)
	if err != nil {
		return nil, err
	}
	object, err := resource.Get(ctx, key.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading %s %s: %w", gvk.Kind, strings.TrimPrefix(key.String(), "/"), err)
	}
	return object, nil
}

// list visits the objects page by page, so that a fleet is never in memory twice.
func (c *Client) list(ctx context.Context, gvk schema.GroupVersionKind, namespace, selector string, visit func(*unstructured.Unstructured) error) error {
	resource, err := c.resource(gvk, namespace)
	if err != nil {
		return err
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return resource.List(ctx, options)
	})
	pages.PageBufferSize = 0
	err = pages.EachListItem(ctx, metav1.ListOptions{LabelSelector: selector}, func(object runtime.Object) error {
		return visit(object.(*unstructured.Unstructured))
	})
	if err != nil {
		return fmt.Errorf("listing %ss: %w", gvk.Kind, err)
	}
	return nil
}
