package delivery

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestTypeIsKeptWhereTheKeysSatisfyIt(t *testing.T) {
	for _, tc := range []struct {
		source corev1.SecretType
		keys   string
		kept   bool
	}{
		{corev1.SecretTypeTLS, "tls.crt tls.key ca.crt", true},
		{corev1.SecretTypeTLS, "tls.key", false},
		{corev1.SecretTypeDockerConfigJson, ".dockerconfigjson", true},
		{corev1.SecretTypeDockerConfigJson, "other", false},
		{corev1.SecretTypeDockercfg, "other", false},
		{corev1.SecretTypeBasicAuth, "password", true},
		{corev1.SecretTypeBasicAuth, "other", false},
		{corev1.SecretTypeSSHAuth, "ssh-privatekey", true},
		{corev1.SecretTypeSSHAuth, "known_hosts", false},
		{corev1.SecretTypeServiceAccountToken, "token ca.crt namespace", false},
		{"example.com/own", "any", true},
	} {
		data := map[string][]byte{}
		for key := range strings.FieldsSeq(tc.keys) {
			data[key] = []byte("x")
		}
		want := corev1.SecretTypeOpaque
		if tc.kept {
			want = tc.source
		}
		if got := deliveredType(tc.source, data); got != want {
			t.Errorf("%s with %s became %s, want %s", tc.source, tc.keys, got, want)
		}
	}
}

func TestManifestsThatWouldFailOrBeIgnoredAreRefused(t *testing.T) {
	for value, want := range map[string]string{
		"":                                      "holds no manifests",
		"# s3cret\n---\n":                       "holds no manifests",
		"s3cret":                                "key k is not valid YAML or JSON",
		`[{"kind": "Secret", "s3cret": ]`:       "key k is not valid YAML or JSON",
		`[null]`:                                "key k",
		`{"data": {"token": "s3cret"}}`:         "manifest 1 of key k lacks apiVersion",
		"apiVersion: v1\nkind: List\nitems: []": "manifest 1 of key k lacks",
	} {
		e := &entry{}
		_, err := e.manifestsData(map[string][]byte{"k": []byte(value)})
		if err == nil || !strings.Contains(e.status.Message, want) || strings.Contains(e.status.Message, "s3cret") {
			t.Errorf("%q gave %+v, want %q", value, e.status, want)
		}
	}
}

func TestEmptiedSourceIsNotDelivered(t *testing.T) {
	e := &entry{}
	_, err := e.chooseKeys(nil)
	if err == nil || e.status.Reason != reasonKeyMissing {
		t.Errorf("got %+v, %v", e.status, err)
	}
}
