package controllers

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestCacheKeepsNoCopyOfASecretsData(t *testing.T) {
	fields := func(manager, json string) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(json)}
	}
	for name, want := range map[string]map[string]string{
		"unrelated":       nil,
		"prod-kubeconfig": {"ours": "1", reflectorAllowed: "true"},
	} {
		secret := secretMetadata()
		secret.Name = name
		secret.Annotations = map[string]string{
			corev1.LastAppliedConfigAnnotation: "s3cret", "kapp.k14s.io/original": "s3cret", "ours": "1", reflectorAllowed: "true",
		}
		secret.ManagedFields = []metav1.ManagedFieldsEntry{
			fields("other", `{"f:data":{"f:s3cret":{}},"f:metadata":{"f:annotations":{"f:kapp.k14s.io/original":{}}}}`),
			fields("capivara", `{"f:metadata":{"f:annotations":{".":{},"f:ours":{}}}}`),
		}
		// An informer may transform an object twice.
		var trimmed any = secret
		for range 2 {
			var err error
			trimmed, err = trimSecret(trimmed)
			must(t, err)
		}
		encoded, err := json.Marshal(trimmed)
		must(t, err)
		if strings.Contains(string(encoded), "s3cret") {
			t.Errorf("the cache holds %s", encoded)
		}
		if diff := cmp.Diff(want, trimmed.(metav1.Object).GetAnnotations()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
