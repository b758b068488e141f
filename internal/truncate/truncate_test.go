package truncate

import (
	"strings"
	"testing"
)

func TestList(t *testing.T) {
	items := []string{"a", "b", "c"}
	for _, tc := range []struct {
		most int
		want string
	}{{1, "a, and 2 more"}, {2, "a, b, and 1 more"}, {3, "a, b, c"}} {
		if got := strings.Join(List(items, tc.most), ", "); got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
}
