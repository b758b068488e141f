package preview_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/preview"
	"capivara.dev/capivara/internal/preview/report"
)

// leaks reports whether the output holds the test credential, as text or in base64.
func leaks(out string) bool {
	for _, run := range regexp.MustCompile(`[A-Za-z0-9+/]{16,}`).FindAllString(out, -1) {
		decoded, _ := base64.RawStdEncoding.DecodeString(run)
		out += string(decoded)
	}
	return strings.Contains(out, "SEKRIT")
}

func TestNoFormatOfAPlanShowsACredential(t *testing.T) {
	plain := wholeFleet(t).with(settings, `settings: {variables: "default,nodeSetup"}`)
	proxy := variable("proxy", `{http: "http://ops:SEKRIT%40one@proxy.example.com:3128", apiServer: true}`)
	hash := "$6$salt$SEKRITSEKRIT"
	withProxy := plain.with(moreVariables, proxy)
	for name, test := range map[string]struct {
		before, after text
		shown         string
	}{
		"new proxy":       {plain, withProxy, "HTTP_PROXY='http://***@proxy.example.com:3128'"},
		"removed proxy":   {withProxy, plain, "HTTP_PROXY='http://***@proxy.example.com:3128'"},
		"rotated":         {withProxy, withProxy.with("40one", "40two"), "HTTP_PROXY='http://***@proxy.example.com:3128'"},
		"refused proxy":   {plain, withProxy.with("%40one", "/ne"), "must be a URL"},
		"short value":     {plain, plain.with(moreVariables, variable("size", "http://a:SEKRIT@b")), "Unsupported value"},
		"refused setting": {plain, plain.and(extensionConfig(`{settings: {values.proxy: "{http: 'http://ops:SEKRIT@proxy', nope"}}`)), "values.proxy"},
		"class's user":    {plain, plain.with("[echo worker]", "[echo worker]\n      users: [{name: ops, passwd: '"+hash+"'}]"), "passwd"},
		"immutable template": {
			plain, plain.with("[echo control plane]", "[usermod -p "+hash+" ops]"), "immutable",
		},
		"encoded file": {
			plain, plain.with(moreVariables, variable("nodeSetup", `{files: [{path: /a, content: "{{ x }}\nops:`+hash+`"}], preKubeadmCommands: ["curl https://a:SEKRIT@b: #"]}`)), "ops:***",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := mustPlan(t, test.before, test.after)
			var outs [3]bytes.Buffer
			if err := errors.Join(report.Text(&outs[0], result, false), report.Markdown(&outs[1], result), report.JSON(&outs[2], result)); err != nil {
				t.Fatal(err)
			}
			for _, out := range outs {
				if leaks(out.String()) || !strings.Contains(out.String(), test.shown) {
					t.Errorf("want %q and no credential in:\n%s", test.shown, &out)
				}
			}
		})
	}

	if out := printed(t, mustRender(t, withProxy)); !leaks(out) {
		t.Error("render must print the true objects")
	}
	_, err := preview.Render(t.Context(), plain.with("v1.34.1", "http://ops:SEKRIT@proxy").input())
	if err == nil || leaks(fmt.Sprint(err)) {
		t.Errorf("render: got %v", err)
	}
}
