package schema

import "testing"

func TestPatternsAreRewrittenForJavaScript(t *testing.T) {
	for pattern, want := range map[string]string{
		`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`: `^[0-9a-z]([\-0-9a-z]*[0-9a-z])?$`,
		`^[^[:cntrl:]]+$`:                 `^[^\u0000-\u001f\u007f]+$`,
		`(?i)^ab\.$`:                      `^[Aa][Bb]\.$`,
		`^(one|two){2,}.\z`:               `^((one|two)){2,}[^\n]$`,
		`(?s).{1,3}\x{2028}`:              `([\s\S]){1,3}\u2028`,
		`(?m)^a`:                          "",
		`(`:                               "",
	} {
		if got := portablePattern(pattern); got != want {
			t.Errorf("%s became %s, want %s", pattern, got, want)
		}
	}
}
