package node_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

const awkwardPassword = `a"b'c\d $(id) %41 &#*:@/ {{ e }} Zoë`

func TestAProxyGetsTheLoginFromASecret(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		username, password, _ := (&http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}).BasicAuth()
		_, _ = io.WriteString(w, username+" "+password)
	}))
	t.Cleanup(proxy.Close)
	cluster := hook.Cluster{
		Values: hook.Values{"proxy": "{http: '" + proxy.URL + "', https: '" + proxy.URL + "', credentialsSecretName: login}"},
		Class:  `{preKubeadmCommands: ['env >"$CAPIVARA_ROOT/before.env"']}`,
	}
	eachFormat(t, cluster, func(t *testing.T, cluster hook.Cluster) {
		machine := worker(t, cluster)
		machine.Secrets = map[string]string{"login/username": `CORP\ops`, "login/password": awkwardPassword + "\n"}
		root := install(t, machine).MustBoot()
		once := root.Text("/etc/capivara/proxy.env")
		if out, err := runScript(root.Dir, "/etc/capivara/proxy-login.sh", "login"); err != nil || root.Text("/etc/capivara/proxy.env") != once {
			t.Errorf("a second run changed the file or failed: %v %s", err, out)
		}
		for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"} {
			address, err := url.Parse(environment(root.Text("/before.env"))[name])
			if err != nil {
				t.Fatal(err)
			}
			// The request goes to the proxy, which does not forward it.
			response, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(address)}}).Get(proxy.URL)
			if err != nil {
				t.Fatal(err)
			}
			got, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if want := `CORP\ops ` + awkwardPassword; string(got) != want {
				t.Errorf("%s logs in as %q, want %q", name, got, want)
			}
		}

		machine.Secrets["login/password"] = "\n"
		install(t, machine).BootFails("in the Secret login is empty")
	})
}

func runScript(root, script string, args ...string) ([]byte, error) {
	cmd := exec.Command("sh", append([]string{root + script}, args...)...)
	cmd.Env = append(os.Environ(), "CAPIVARA_ROOT="+root)
	return cmd.CombinedOutput()
}

func TestAPluginGetsVariablesFromSecrets(t *testing.T) {
	value := "[{name: a, matchImages: [a], env: [{name: PLAIN, value: b}, {name: TOKEN, valueFrom: {name: login, key: token}}]}]"
	eachFormat(t, hook.Cluster{Values: hook.Values{"credentialProviders": value}}, func(t *testing.T, cluster hook.Cluster) {
		machine := worker(t, cluster)
		machine.Secrets = map[string]string{"login/token": awkwardPassword}
		root := install(t, machine)
		root.Write("/usr/bin/a", "#!/bin/sh\nprintf '%s|' \"$TOKEN\" \"$@\"; cat")
		if err := os.Chmod(root.Path("/usr/bin/a"), 0o700); err != nil {
			t.Fatal(err)
		}
		root.MustBoot().Write("/etc/kubeadm.yml", "") // Under Ignition, each run moves this file away.
		root.MustBoot()

		plugin := exec.Command(root.Path("/etc/capivara/credential-providers/a"), "one argument")
		plugin.Stdin = strings.NewReader("request")
		if got, err := plugin.Output(); string(got) != awkwardPassword+"|one argument|request" {
			t.Errorf("the plugin printed %q: %v", got, err)
		}
		if config := root.Text("/etc/capivara/credential-providers.json"); strings.Contains(config, "TOKEN") || !strings.Contains(config, "PLAIN") {
			t.Errorf("the kubelet's file is %s", config)
		}
	})
}

func TestACredentialFromTheClassOrAPackMustComeFromASecret(t *testing.T) {
	plugin := func(fields string) string { return "[{name: a, matchImages: [a], " + fields + "}]" }
	for _, tc := range []struct{ name, value, refusedAt string }{
		{"proxy", "{https: 'http://ops:hunter2@proxy'}", ".https"},
		{"proxy", "{https: 'http://proxy', credentialsSecretName: login}", ""},
		{"credentialProviders", plugin("env: [{name: AWS_SECRET_ACCESS_KEY, value: hunter2}]"), "[0].env[0].value"},
		{"credentialProviders", plugin("env: [{name: HTTPS_PROXY, value: 'http://ops:hunter2@proxy'}]"), "[0].env[0].value"},
		{"credentialProviders", plugin("env: [{name: REGISTRY_PASS, value: hunter2}]"), "[0].env[0].value"},
		{"credentialProviders", plugin("env: [{name: HTTPS_PROXY, value: 'ops:hunter2@proxy'}]"), "[0].env[0].value"},
		{"credentialProviders", plugin("args: ['ops:hunter2@vault:8200']"), "[0].args[0]"},
		{"credentialProviders", plugin("args: [--use-token=hunter2]"), "[0].args[0]"},
		{"credentialProviders", plugin("args: [--use-token, get, --token, get-credentials, '--as=user:bob@example.com']"), ""},
		{"credentialProviders", plugin("env: [{name: USE_IDENTITY_TOKEN, value: '1'}, {name: BYPASS, value: cache}, {name: PWD, value: /tmp}]"), ""},
		{"credentialProviders", plugin("args: [--client-secret=hunter2]"), "[0].args[0]"},
		{"credentialProviders", plugin("args: [--token, hunter2]"), "[0].args[1]"},
		{"credentialProviders", plugin("args: [--token, hunter2==]"), "[0].args[1]"},
		{"credentialProviders", plugin("args: [get-token, now, --token=/etc/token, --use-token, --v=3, --secret-id=a], env: [{name: TOKEN_FILE, value: a}]"), ""},
	} {
		t.Run(tc.value, func(t *testing.T) {
			for _, settings := range []map[string]string{
				{"values." + tc.name: tc.value},
				{"pack": "{values: [{name: a, enforce: true, set: {" + tc.name + ": " + tc.value + "}}]}"},
			} {
				settings["variables"] = hook.AllVariables()
				if cluster := (hook.Cluster{Settings: settings}); tc.refusedAt == "" {
					worker(t, cluster)
				} else {
					cluster.Refused(t, tc.refusedAt, "Cluster API would write to its log")
				}
			}
			// A Cluster's own value is in the Cluster anyway.
			worker(t, hook.Cluster{Values: hook.Values{tc.name: tc.value}})
		})
	}
}

func TestAProxyHasOneLogin(t *testing.T) {
	hook.Refusals(t, "proxy", map[string]string{
		"{credentialsSecretName: a}":                                        "needs http or https",
		"{http: 'http://a:b@proxy', credentialsSecretName: a}":              "remove the login from the URLs",
		"{http: 'http://proxy', credentialsSecretName: a, apiServer: true}": "kubeadm-config",
	})
	hook.Cluster{
		Settings: map[string]string{"pack": "{values: [{name: a, set: {proxy: {http: 'http://company', credentialsSecretName: a}}}]}"},
		Values:   hook.Values{"proxy": "{https: 'http://elsewhere'}"},
	}.Refused(t, "proxy.https", "provides for another server")
}
