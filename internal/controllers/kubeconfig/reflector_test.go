package kubeconfig

import "testing"

func TestReflectionIntoEveryNamespaceIsRecognised(t *testing.T) {
	for _, tc := range []struct {
		allowed, namespaces, selector string
		want                          bool
	}{
		{"true", "", "", true},
		{"True", " ", "", true},
		{"true", "flux-system, .*", "", true},
		{"true", "[a-z0-9-]+", "team=a", true},
		{"true", "flux-system,team-.*", "", false},
		{"true", "", "team=a", false},
		{"true", "(", "", false},
		{"true", "(.*){2}", "", true},
		{"true", "((.*){30}){30}", "", false},
		{"false", "", "", false},
		{"", ".*", "", false},
	} {
		got := reflectedEverywhere(map[string]string{reflectorAllowed: tc.allowed, reflectorNamespaces: tc.namespaces, reflectorSelector: tc.selector})
		if got != tc.want {
			t.Errorf("%+v gave %t", tc, got)
		}
	}
}
