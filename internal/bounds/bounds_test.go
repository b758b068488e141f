package bounds_test

import (
	"regexp"
	"testing"

	"capivara.dev/capivara/internal/bounds"
)

func TestMatchesMissesNoMatch(t *testing.T) {
	for _, pattern := range []string{"", "a", "a*", "^a", "(?m)^", `\b`, `\Ba`, "$", "é|b+", `\Qa`, "(?i)A"} {
		for _, text := range []string{"", "aaa", "ab é\nbaa\n", "\xffa"} {
			want := len(regexp.MustCompile(pattern).FindAllString(text, -1))
			// An empty match right after another is found, and then dropped.
			if got, steps := bounds.Matches(pattern, text); got < want || got > 2*want || steps > 10_000 {
				t.Errorf("%q in %q gives %d matches in %d steps, want %d", pattern, text, got, steps, want)
			}
		}
	}
}
