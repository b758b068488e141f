package node_test

import (
	"encoding/base64"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// The tests in e2e have containerd pull with these logins.

const robot = "robot$team+ci"

var withLogin = hook.Cluster{Values: hook.Values{
	"registries": "{hosts: [{host: docker.io, mirrors: [{url: 'https://m.example.com:8443/v2/hub', credentialsSecretName: harbor}]}]}",
}}

func loginRoot(t *testing.T, cluster hook.Cluster, username, password string) *testnode.Root {
	t.Helper()
	machine := worker(t, cluster)
	machine.Secrets = map[string]string{"harbor/username": username, "harbor/password": password}
	root := install(t, machine)
	root.Program("containerd", "exec "+testprogram.Find(t, "containerd")+` "$@"`)
	return root
}

// headers returns the Authorization header of each mirror in a hosts.toml.
func headers(t *testing.T, text string) map[string]string {
	t.Helper()
	var file struct {
		Host map[string]struct {
			Header struct{ Authorization string }
		}
	}
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}
	found := map[string]string{}
	for url, mirror := range file.Host {
		found[url] = mirror.Header.Authorization
	}
	return found
}

func encoded(username, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(username + ":" + password))
}

func TestAnyPasswordReachesContainerd(t *testing.T) {
	for i, password := range []string{
		`a"b'c\d\n\\ $(id) ` + "`id`" + ` %s & # * : ~ `, "{{ a }}{% b {# c", "-n", "Zoë\t😀", "{\n  \"type\": \"key\"\n}", strings.Repeat("long", 500),
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			eachFormat(t, withLogin, func(t *testing.T, cluster hook.Cluster) {
				root := loginRoot(t, cluster, robot+"\n", password+"\r\n").MustBoot()
				got := headers(t, root.Text("/etc/containerd/certs.d/docker.io/hosts.toml"))["https://m.example.com:8443/v2/hub"]
				if want := encoded(robot, password); got != "Basic "+want || !strings.Contains(root.Text(containerdConfig), `auth = "`+want+`"`) {
					t.Errorf("%q gives the header %q, and:\n%s", password, got, root.Text(containerdConfig))
				}
			})
		})
	}
}

func TestJinjaOfTheClassWorksBesideALogin(t *testing.T) {
	cluster := withLogin
	cluster.Class = `{files: [{path: /before, content: "{{ 1 + 1 }}"}], preKubeadmCommands: ["echo after{{ 1 + 2 }}"]}`
	if node := worker(t, cluster).Read(t); node.Text("/before") != "2\n" || !strings.Contains(node.Script, "after3") {
		t.Errorf("the user data is:\n%s", node.Rendered)
	}
}

func TestOnlyRootSeesALogin(t *testing.T) {
	const password = "s3cret-of-the-robot"
	eachFormat(t, withLogin, func(t *testing.T, cluster hook.Cluster) {
		root := loginRoot(t, cluster, robot, password)
		root.Write(containerdConfig, "version = 2\nimports = ['"+root.Path("/etc/containerd/cri.toml")+"']\n")
		root.Write("/etc/containerd/cri.toml", "version = 2\n"+systemdCgroup)
		for _, path := range []string{containerdConfig, "/etc/containerd/cri.toml"} {
			if err := os.Chmod(root.Path(path), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		// Each word of the scripts that names a program gets a wrapper, which records its arguments.
		scripts := root.Text("/etc/capivara/registries.sh") + root.Text("/etc/capivara/containerd-settings.sh")
		for _, word := range regexp.MustCompile(`[a-z0-9]+`).FindAllString(scripts, -1) {
			if _, err := exec.LookPath("/usr/bin/" + word); err == nil && root.Text("/programs/"+word) == "" {
				root.Program(word, "exec /usr/bin/"+word+` "$@"`)
			}
		}
		// In the second run, containerd's settings hold the login from the start.
		for range 2 {
			root.Write("/etc/kubeadm.yml", "") // Under Ignition, each run moves this file away.
			output, err := root.Boot()
			if public := output + root.Calls(); err != nil || !strings.Contains(public, "\nawk ") || strings.Contains(public, password) || strings.Contains(public, encoded(robot, password)) {
				t.Fatalf("the boot ended with %v, and showed:\n%s", err, public)
			}
		}
		holders, _ := exec.Command("grep", "-rlF", "-e", password, "-e", encoded(robot, password), root.Dir).Output()
		for path := range strings.FieldsSeq(string(holders)) {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("others may read %s", path)
			}
		}
		if len(strings.Fields(string(holders))) != 4 {
			t.Errorf("the login is in:\n%s", holders)
		}
	})
}

func TestEachMirrorGetsItsOwnLoginInTheImagesFolder(t *testing.T) {
	machine := worker(t, hook.Cluster{Values: hook.Values{"registries": `{hosts: [{host: docker.io, mirrors: [
	  {url: 'https://a', credentialsSecretName: "1"}, {url: 'https://b'}, {url: 'https://c', credentialsSecretName: "1.0"}]}]}`}})
	machine.Secrets = map[string]string{"1/username": "a", "1/password": "old", "1.0/username": "c", "1.0/password": "c"}
	root := install(t, machine)
	root.Program("containerd", "exec "+testprogram.Find(t, "containerd2")+` "$@"`)
	config := "version = 3\n[plugins.'io.containerd.cri.v1.images'.registry]\nconfig_path = '" + root.Path("/opt/hosts") + "'\n"
	root.Write(containerdConfig, config)
	root.MustBoot().Write("/etc/capivara/mirror-logins/1/password", "new")
	want := map[string]string{"https://a": "Basic " + encoded("a", "new"), "https://b": "", "https://c": "Basic " + encoded("c", "c")}
	if diff := cmp.Diff(want, headers(t, root.MustBoot().Text("/opt/hosts/docker.io/hosts.toml"))); diff != "" {
		t.Error(diff)
	}
	if got := root.Text(containerdConfig); got != config {
		t.Errorf("containerd 2.2 would give up its transfer service:\n%s", got)
	}
}

func TestBootStopsOnALoginThatCannotWork(t *testing.T) {
	eachFormat(t, withLogin, func(t *testing.T, cluster hook.Cluster) {
		loginRoot(t, cluster, "a:b", "c").BootFails("the username in the Secret harbor is empty or has a colon")
		loginRoot(t, cluster, "", "c").BootFails("the username in the Secret harbor is empty")
		loginRoot(t, cluster, "a", "\n").BootFails("the password in the Secret harbor is empty")
	})
}

func TestLoginNeedsEncryptionAndOneAccountForEachServer(t *testing.T) {
	mirrors := func(list string) hook.Cluster {
		return hook.Cluster{Values: hook.Values{"registries": "{hosts: [{host: a, mirrors: [" + list + "]}]}"}}
	}
	mirrors("{url: 'http://m', credentialsSecretName: a}").Refused(t, "mirrors[0].credentialsSecretName: would be sent without encryption")
	mirrors("{url: 'https://m', credentialsSecretName: a}, {url: 'http://m'}").Refused(t, "use https for each mirror on m")
	mirrors("{url: 'http://127.0.0.2:5000', credentialsSecretName: a}, {url: 'http://localhost', credentialsSecretName: a}, {url: 'http://m'}").Unwarned(t)
	mirrors("{url: 'https://m/v2/a', credentialsSecretName: a}, {url: 'https://m/v2/b', credentialsSecretName: b}").
		Warned(t, "mirrors[1].credentialsSecretName: differs from that of an earlier mirror on m")
	mirrors("{url: 'https://m/v2/a', credentialsSecretName: a}, {url: 'https://m/v2/b', credentialsSecretName: a}, {url: 'https://m:1', credentialsSecretName: b}").Unwarned(t)
}

func TestMirrorsOnlyRefusesTrustThatItLeavesUnused(t *testing.T) {
	hook.Cluster{Values: hook.Values{"registries": "{hosts: [{host: a, insecureSkipVerify: true, mirrorsOnly: true, mirrors: [{url: 'https://m'}]}]}"}}.
		Refused(t, "hosts[0].mirrorsOnly: leaves the registry's own ca, caFrom or insecureSkipVerify unused")
}

func TestSandboxImageAndLoginAreTheOnlySettingsThatChange(t *testing.T) {
	const image = "r.example.com:5000/k8s/pause:3.10.1"
	cluster := hook.Cluster{Values: hook.Values{"registries": strings.Replace(withLogin.Values["registries"], "{", "{sandboxImage: '"+image+"', ", 1)}}
	ours := regexp.MustCompile(`(?m)^ *(sandbox|sandbox_image|config_path|auth|username|password|identitytoken) = .*\n|^.*\.registry\.configs.*\n|^\n`)
	for _, program := range []string{"containerd", "containerd2"} {
		images := containerdImages(t, program)
		images["another login for the mirror"] = map[string]string{
			containerdConfig: "version = 2\n[plugins.'io.containerd.grpc.v1.cri'.registry.configs.'m.example.com:8443'.auth]\nusername = 'old'\npassword = 'old'\n",
		}
		for name, files := range images {
			t.Run(program+" "+name, func(t *testing.T) {
				t.Parallel()
				root, dump := withContainerd(t, program, files)
				before := dump()
				edited := root.Install(worker(t, cluster).Read(t)).MustBoot().Text(containerdConfig)
				after := dump()
				if diff := cmp.Diff(ours.ReplaceAllString(before, ""), ours.ReplaceAllString(after, "")); diff != "" {
					t.Errorf("other settings changed:\n%s", diff)
				}
				sandbox := regexp.MustCompile(`(?m)^ *sandbox(?:_image)? = (.*)`).FindAllStringSubmatch(after, -1)
				if len(sandbox) != 1 || !slices.Contains(sandbox[0], `"`+image+`"`) {
					t.Errorf("containerd has %q", sandbox)
				}
				if program == "containerd" && (!strings.Contains(after, encoded("c2VjcmV0", "c2VjcmV0")) || strings.Contains(after, `"old"`)) {
					t.Errorf("containerd lacks the login:\n%s", after)
				}
				if again := root.MustBoot().Text(containerdConfig); again != edited {
					t.Errorf("a second run changed the file:\n%s", cmp.Diff(edited, again))
				}
			})
		}
	}
}

func TestSandboxImageAloneLeavesTheImagesMirrors(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"registries": "{sandboxImage: 'r/pause:1'}"}}
	root := loginRoot(t, cluster, "", "")
	root.Write(containerdConfig, "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".registry.mirrors.\"docker.io\"]\nendpoint = [\"https://old.example.com\"]\n")
	if got := root.MustBoot().Text(containerdConfig); !strings.Contains(got, `sandbox_image = "r/pause:1"`) || strings.Contains(got, "config_path") || !strings.Contains(root.Calls(), "try-restart") {
		t.Errorf("the calls were:\n%sand the file holds:\n%s", root.Calls(), got)
	}

	// An inline table is valid TOML, which the script cannot edit.
	root = loginRoot(t, cluster, "", "")
	root.Write(containerdConfig, "version = 2\nplugins = {\"io.containerd.grpc.v1.cri\" = {sandbox_image = \"old:1\"}}\n")
	root.BootFails("containerd-settings.sh failed")

	cluster.Class = "{joinConfiguration: {nodeRegistration: {criSocket: 'unix:///var/run/crio/crio.sock'}}}"
	cluster.Refused(t, "registries.sandboxImage: configures containerd")
}
