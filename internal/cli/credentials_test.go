package cli_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/cli/plan/report"
	"capivara.dev/capivara/internal/cli/render"
	"capivara.dev/capivara/internal/cli/schema"
	"capivara.dev/capivara/internal/cli/variables"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// leaks reports whether the output holds the test credential, as text or in base64.
func leaks(out string) bool {
	for _, run := range regexp.MustCompile(`[A-Za-z0-9+/]{16,}`).FindAllString(out, -1) {
		decoded, _ := base64.RawStdEncoding.DecodeString(run)
		out += string(decoded)
	}
	return strings.Contains(out, "SEKRIT")
}

// wantMasked checks that every output format has the shown text and no credential.
func wantMasked(t *testing.T, result *plan.Plan, shown string) {
	t.Helper()
	var outs [3]bytes.Buffer
	if err := errors.Join(report.Text(&outs[0], result, false), report.Markdown(&outs[1], result), cli.PrintJSON(&outs[2], result)); err != nil {
		t.Fatal(err)
	}
	for _, out := range outs {
		if leaks(out.String()) || !strings.Contains(out.String(), shown) {
			t.Fatalf("want %q and no credential in:\n%s", shown, &out)
		}
	}
}

func TestAPlanMasksCredentialsInNodeSetup(t *testing.T) {
	plain := wholeFleet(t).with(settings, `settings: {variables: "default,nodeSetup"}`)
	for _, form := range []string{
		"password: SEKRIT # prod", "password = SEKRIT\r\nuser = a\r\n", "token: |\n  SEKRIT\n  SEKRIT\n", "adminPassword: SEKRIT", "clientSecret: SEKRIT",
		`{"accessToken": "SEKRIT"}`, "PGPASSWORD=SEKRIT psql", "join --token SEKRIT", "AWS_SECRET_ACCESS_KEY=SEKRIT", "curl -x bob:SEKRIT@proxy a",
	} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			// A file that has {{ reaches the node in base64.
			value := fmt.Sprintf("{files: [{path: /a, content: %q}, {path: /b, content: %q}], preKubeadmCommands: [%[3]q], postKubeadmCommands: [ls, %[3]q]}",
				form, "{{ a }}\n"+form, strings.ReplaceAll(form, "\r", ""))
			with := plain.with(moreVariables, variable("nodeSetup", value))
			wantMasked(t, mustPlan(t, plain, with), "rollout")
			wantMasked(t, mustPlan(t, with, with.with("SEKRIT", "SEKRIT2")), "***")
			wantMasked(t, mustPlan(t, with, plain), "rollout")

			// The same text where it is refused, by a variable's schema, by Capivara's settings and by a webhook.
			wantMasked(t, mustPlan(t, plain, plain.with(moreVariables, variable("size", strconv.Quote(form)))), "blocked")
			wantMasked(t, mustPlan(t, plain, plain.and(extensionConfig(fmt.Sprintf("{settings: {values.ntp: %q}}", fmt.Sprintf("{servers: [%q]}", form))))), "blocked")
			wantMasked(t, mustPlan(t, plain, with.with("{files:", "{misspelt: 1, files:")), "misspelt")
			for _, refused := range []text{with.with("{files:", "{misspelt: 1, files:"), plain.with("class: pooled, name", "class: "+strconv.Quote(form)+", name")} {
				if _, err := render.Render(t.Context(), refused.input()); err == nil || leaks(err.Error()) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func TestACredentialIsMaskedWhereverItIsCopied(t *testing.T) {
	const password = "{name: adminPassword, sets: [machines.image]}"
	plain := wholeFleet(t).with(settings, "settings: {packs: shop-v1}").and(flavorsCRD)
	onCluster := func(value string) text {
		return plain.with(moreVariables, variable("adminPassword", value)).and(pack("shop-v1", password))
	}
	for name, with := range map[string]text{
		"Cluster":       onCluster("SEKRIT"),
		"several lines": onCluster(`"a SEKRIT\nb SEKRIT\n"`),
		"override":      plain.with("md-1, replicas: 4", "md-1, replicas: 4, variables: {overrides: [{name: adminPassword, value: SEKRIT}]}").and(pack("shop-v1", password)),
		"class":         plain.with("{packs:", "{values.adminPassword: SEKRIT, packs:").and(pack("shop-v1", password)),
		"extension":     plain.and(pack("shop-v1", password)).and(extensionConfig("{settings: {values.adminPassword: SEKRIT}}")),
		"pack":          plain.and(valuesPack("shop-v1", "[{name: a, set: {adminPassword: SEKRIT}}]")),
		"default":       plain.and(pack("shop-v1", "{name: adminPassword, sets: [machines.image], default: SEKRIT}")),
		"field":         plain.with(moreVariables, variable("credentials", "{bob: SEKRIT}")).and(pack("shop-v1", "{name: credentials, sets: [machines.disks]}")),
		"computed": plain.with(moreVariables, variable("adminPassword", "SEKRIT")).
			and(valuesPack("shop-v1", `[{name: a, compute: {node.labels.a: "'a-' + vars.adminPassword"}}]`)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !leaks(printed(t, mustRender(t, with))) {
				t.Fatal("the credential reaches no object")
			}
			other := text(strings.NewReplacer("SEKRIT", "GEHEIM", "shop-v1", "shop-v2").Replace(string(with)))
			wantMasked(t, mustPlan(t, with, other), "Cluster")
			added := mustPlan(t, wholeFleet(t), with)
			wantMasked(t, added, "***")
			wantMasked(t, added, "rollout")

			result, asText := mustExplain(t, with)
			var asJSON bytes.Buffer
			if err := cli.PrintJSON(&asJSON, result); err != nil || leaks(asText+asJSON.String()) {
				t.Errorf("values: %v\n%s\n%s", err, asText, &asJSON)
			}
		})
	}
}

func TestADescriptionShowsNoPassword(t *testing.T) {
	files := wholeFleet(t).with(settings, "settings: {packs: shop-v1}").and(flavorsCRD).and(pack("shop-v1",
		`{name: repo, sets: [machines.image], schema: {type: string, description: "Like https://bob:SEKRIT@a.example, with the password: none."}}`))
	offer, listErr := variables.OfClass(t.Context(), files.input(), nil, "shop")
	document, _, schemaErr := schema.OfClass(t.Context(), files.input(), nil, "shop")
	if err := errors.Join(listErr, schemaErr); err != nil {
		t.Fatal(err)
	}
	for _, out := range []string{testhook.JSON(offer.Variables), testhook.JSON(document)} {
		if leaks(out) || !strings.Contains(out, "https://***@a.example, with the password: none.") {
			t.Errorf("got %s", out)
		}
	}
}

func TestAPlanMasksARefusedProxyURL(t *testing.T) {
	plain := wholeFleet(t)
	for _, url := range []string{
		"bob:SEKRIT@proxy", "bob:SEKRIT@proxy.example.com", "bob:SEKRIT@10.0.0.1:3128", "//bob:SEKRIT@proxy", "http:/bob:SEKRIT@proxy", "http//bob:SEKRIT@proxy",
		"http://bob:SEKRIT SEKRIT@proxy", `http://bob:SEKRIT"SEKRIT@proxy`, "bob:/SEKRIT@proxy", " bob:SEKRIT@proxy\n", `CORP\bob:SEKRIT@proxy`, "bob@corp:SEKRIT@proxy",
	} {
		t.Run(url, func(t *testing.T) {
			t.Parallel()
			value := fmt.Sprintf("{http: %q}", url)
			wantMasked(t, mustPlan(t, plain, plain.with(moreVariables, variable("proxy", value))), "must be a URL")
			if _, err := render.Render(t.Context(), plain.with(moreVariables, variable("proxy", value)).input()); err == nil || leaks(err.Error()) {
				t.Errorf("got %v", err)
			}
			wantMasked(t, mustPlan(t, plain, plain.and(extensionConfig(fmt.Sprintf("{settings: {values.proxy: %q}}", value)))), "blocked")
		})
	}
}

func TestNoFormatOfAPlanShowsACredential(t *testing.T) {
	plain := wholeFleet(t).with(settings, `settings: {variables: "default,nodeSetup"}`)
	proxy := variable("proxy", `{http: "http://ops:SEKRIT%40one@proxy.example.com:3128"}`)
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
			wantMasked(t, mustPlan(t, test.before, test.after), test.shown)
		})
	}

	if out := printed(t, mustRender(t, withProxy)); !leaks(out) {
		t.Error("render must print the true objects")
	}
	_, err := render.Render(t.Context(), plain.with("v1.34.1", "http://ops:SEKRIT@proxy").input())
	if err == nil || leaks(fmt.Sprint(err)) {
		t.Errorf("render: got %v", err)
	}
}
