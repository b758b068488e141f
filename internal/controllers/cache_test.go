package controllers

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"

	"capivara.dev/capivara/internal/controllers/percluster"
)

const reflectorAllowed = "reflector.v1.k8s.emberstack.com/reflection-allowed"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCacheKeepsNoCopyOfASecretsData(t *testing.T) {
	fields := func(manager, json string) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(json)}
	}
	for name, want := range map[string]map[string]string{
		"unrelated":       nil,
		"prod-kubeconfig": {"ours": "1", "empty": "", reflectorAllowed: "true"},
	} {
		secret := percluster.SecretMetadata()
		secret.Name = name
		secret.Annotations = map[string]string{
			corev1.LastAppliedConfigAnnotation: "s3cret", "kapp.k14s.io/original": "s3cret", "ours": "1", "empty": "", reflectorAllowed: "true",
		}
		secret.ManagedFields = []metav1.ManagedFieldsEntry{
			fields("other", `{"f:data":{"f:s3cret":{}},"f:metadata":{"f:annotations":{"f:kapp.k14s.io/original":{}}}}`),
			fields("capivara", `{"f:metadata":{"f:annotations":{".":{},"f:ours":{},"f:empty":{}}}}`),
		}
		trim(secret)
		trim(secret)
		encoded, err := json.Marshal(secret)
		must(t, err)
		if strings.Contains(string(encoded), "s3cret") {
			t.Errorf("the cache holds %s", encoded)
		}
		if diff := cmp.Diff(want, secret.Annotations); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEachPageOfAListIsTrimmedBeforeTheNextIsRead(t *testing.T) {
	var pages []*metav1.PartialObjectMetadataList
	source := &toolscache.ListWatch{ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
		if options.Limit == 0 || options.ResourceVersion != "" {
			t.Errorf("an API server may answer %+v in one piece", options)
		}
		for _, page := range pages {
			if page.Items[0].Annotations != nil {
				t.Error("an earlier page is not trimmed")
			}
		}
		page := &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}, Items: make([]metav1.PartialObjectMetadata, 1)}
		page.Items[0].Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "large"}
		if pages = append(pages, page); len(pages) < 3 {
			page.Continue = "more"
		}
		return page, nil
	}}
	list, err := listInPages(source).ListWithContext(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	must(t, err)
	if version, _ := meta.NewAccessor().ResourceVersion(list); meta.LenList(list) != 3 || version != "7" {
		t.Errorf("the list has %d items at version %q", meta.LenList(list), version)
	}
}
