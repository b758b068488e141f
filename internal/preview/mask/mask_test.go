package mask

import (
	"encoding/base64"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestCredentialsAreHidden(t *testing.T) {
	for text, want := range map[string]string{
		"http://ops:hunter2@proxy:3128":                       "http://***@proxy:3128",
		"https://token@git.example.com/a":                     "https://***@git.example.com/a",
		`Environment="HTTP_PROXY=http://ops:p%%40ss@proxy:1"`: `Environment="HTTP_PROXY=http://***@proxy:1"`,
		`X='http://ops:it'\''s@proxy'`:                        `X='http://***@proxy'`,
		"http://ops:un/escaped@at@proxy":                      "http://***@proxy",
		`{"http":"http:\/\/ops:hunter2@proxy"}`:               `{"http":"http:\/\/***@proxy"}`,
		"http_proxy=ops:hunter2@proxy:3128":                   "http_proxy=***@proxy:3128",
		"https://example.com/a?v=1&access_token=abc b":        "https://example.com/a?v=1&access_token=*** b",
		"ops:$6$rounds=4096$salt$abcdefghijk./xyz:19000":      "ops:***:19000",
		"usermod -p '$y$j9T$salt$abcdefghijk' ops":            "usermod -p '***' ops",
		`echo "\$2b\$10\$abcdefghijklmnop"`:                   `echo "***"`,
		"[Global]\npassword = \"a b\"\nregion = one":          "[Global]\npassword = ***\nregion = one",
		"      secret: c2VjcmV0\n      name: key1":            "      secret: ***\n      name: key1",
		"join --token=abc.def --v=2":                          "join --token=*** --v=2",

		"-----BEGIN EC PRIVATE KEY-----\nabc\ndef\n-----END EC PRIVATE KEY-----":               "-----BEGIN EC PRIVATE KEY-----\n***\n***\n-----END EC PRIVATE KEY-----",
		"echo " + base64.StdEncoding.EncodeToString([]byte("http://ops:hunter2@proxy")) + " |": "echo *** |",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOtherTextStays(t *testing.T) {
	for _, text := range []string{
		"http://proxy.example.com:3128",
		"ALL=(ALL) NOPASSWD: ALL",
		"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEXAMPLEEXAMPLE ops@example.com",
		"https://example.com/module@v1.2.3",
		"oci://registry.example.com:5000/image@sha256:0123",
		`{"url":"https://example.com:8443","owner":"ops@example.com"}`,
		`echo "$1" "${2}" $5`,
		"oidc:ops@example.com",
		"contentFrom.secret: Required value",
	} {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestNoPasswordOfAURLSurvives(t *testing.T) {
	property := rapid.Custom(func(t *rapid.T) [3]string {
		around := rapid.StringMatching(`[ -~\n]{0,20}`)
		return [3]string{around.Draw(t, "before"), rapid.StringMatching(`[-A-Za-z0-9._~%!$&'()*+,;=:/@]{0,12}`).Draw(t, "password"), around.Draw(t, "after")}
	})
	for seed := range 2000 {
		parts := property.Example(seed)
		text := parts[0] + "http://ops:" + parts[1] + "SEKRIT@proxy:3128" + parts[2]
		if got := Text(text); strings.Contains(got, "SEKRIT") || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Fatalf("Text(%q) = %q", text, got)
		}
	}
}
