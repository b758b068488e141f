package variablepack

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// requests looks once a second, as if events never stopped, and returns the seconds at which a request was due.
func requests(seconds int, outdated func(second, requests int) []patchInputs) (at []int) {
	var b backoff
	for second := range seconds {
		if b.due(outdated(second, len(at)), time.Unix(int64(second), 0)) {
			at = append(at, second)
		}
	}
	return at
}

func TestRequestsForDiscoveryBackOff(t *testing.T) {
	a, b := patchInputs{class: "a"}, patchInputs{class: "b"}
	for name, test := range map[string]struct {
		seconds  int
		outdated func(second, requests int) []patchInputs
		want     []int
	}{
		"nothing is outdated": {100, func(int, int) []patchInputs { return nil }, nil},
		"a class never catches up": {
			2300, func(int, int) []patchInputs { return []patchInputs{a} },
			[]int{1, 3, 7, 15, 31, 63, 127, 255, 511, 1023, 1623, 2223},
		},
		"a later change does not wait for the long pause": {
			106, func(second, _ int) []patchInputs { return []patchInputs{{class: "a", cacheRevision: second / 100}} },
			[]int{1, 3, 7, 15, 31, 63, 101, 103},
		},
		"changes that never stop do not put off the request": {
			4, func(second, _ int) []patchInputs { return []patchInputs{{class: "a", cacheRevision: second}} },
			[]int{1, 3},
		},
		"two classes fall back in turn": {
			100, func(_, requests int) []patchInputs { return [][]patchInputs{{a}, {b}}[requests%2] },
			[]int{1, 3, 5, 9, 17, 33, 65},
		},
	} {
		if diff := cmp.Diff(test.want, requests(test.seconds, test.outdated)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
