package suggest

import "testing"

func TestNearest(t *testing.T) {
	for _, tc := range []struct {
		name  string
		valid []string
		want  string
	}{
		{"user", []string{"ntp", "users", "proxy"}, "users"},
		{"TRUSTEDCAS", []string{"registries", "trustedCAs"}, "trustedCAs"},
		{"ax", []string{"ac", "ab"}, "ab"},
		{"ntp", nil, ""},
	} {
		if got := Nearest(tc.name, tc.valid); got != tc.want {
			t.Errorf("Nearest(%q, %q) = %q, want %q", tc.name, tc.valid, got, tc.want)
		}
	}
}
