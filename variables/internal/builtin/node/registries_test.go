package node_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

const (
	containerdConfig = "/etc/containerd/config.toml"
	systemdCgroup    = "[plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes.runc]\nruntime_type = \"io.containerd.runc.v2\"\n" +
		"[plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes.runc.options]\n  SystemdCgroup = true\n"
)

var mirrored = hook.Cluster{Values: hook.Values{"registries": "{hosts: [{host: docker.io, mirrors: [{url: 'https://mirror.example.com'}]}]}"}}

// withContainerd returns a root with the real containerd on its PATH, and a way to dump the settings in force there.
func withContainerd(t *testing.T, program string, files map[string]string) (root *testnode.Root, dump func() string) {
	t.Helper()
	path := testprogram.Find(t, program)
	root = install(t, worker(t, mirrored))
	root.Program("containerd", `exec `+path+` "$@"`)
	for name, content := range files {
		root.Write(name, strings.ReplaceAll(content, "ROOT", root.Dir))
	}
	return root, func() string {
		output, err := exec.Command(path, "--config", root.Path(containerdConfig), "config", "dump").Output()
		if err != nil {
			t.Fatalf("containerd cannot read its configuration: %v\n%s", err, root.Text(containerdConfig))
		}
		// containerd 1.x lists its imports in no fixed order.
		return regexp.MustCompile(`imports = .*`).ReplaceAllString(strings.ReplaceAll(string(output), "'", `"`), "")
	}
}

// criConfigPath returns the line of a dump that sets CRI's config_path, and all other lines.
func criConfigPath(dump string) (line, rest string) {
	before, after, _ := strings.Cut(dump, ".registry]\n")
	line, after, _ = strings.Cut(after, "\n")
	return strings.TrimSpace(line), before + after
}

// containerdImages returns the files of images that configure containerd in different ways, by a description.
func containerdImages(t *testing.T, program string) map[string]map[string]string {
	defaults, err := exec.Command(testprogram.Find(t, program), "config", "default").Output()
	if err != nil {
		t.Fatal(err)
	}
	images := map[string]map[string]string{
		"the default configuration": {containerdConfig: strings.ReplaceAll(string(defaults), "/etc/containerd/", "ROOT/etc/containerd/")},
		"no registry table":         {containerdConfig: "version = 2\n" + systemdCgroup},
		"no version and no plugins": {containerdConfig: "# a comment\noom_score = -999"},
		"a table in other quotes, with CRLF": {
			containerdConfig: "version = 2\r\n[ plugins.'io.containerd.grpc.v1.cri'.registry ] # ours\r\n\tconfig_path=''\r\n" + systemdCgroup,
		},
		"credentials in the configuration": {
			containerdConfig: "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.\"r.example.com\".auth]\nusername = \"u\"\npassword = \"p\\\\n\"\n",
		},
		"CRI's settings in an imported file": {
			containerdConfig:                   "version = 2\nimports = [\"ROOT/etc/containerd/conf.d/*.toml\"]\n",
			"/etc/containerd/conf.d/cri.toml":  "version = 2\n" + systemdCgroup,
			"/etc/containerd/conf.d/more.toml": "version = 2\n[debug]\nlevel = \"warn\"\n",
		},
	}
	if program == "containerd2" {
		images["version 3"] = map[string]string{containerdConfig: "version = 3\n[plugins.'io.containerd.cri.v1.images']\nmax_concurrent_downloads = 7\n"}
	} else {
		images["version 1"] = map[string]string{containerdConfig: "[plugins.cri]\nmax_concurrent_downloads = 7"}
		images["version 1 with no tables"] = map[string]string{containerdConfig: `disabled_plugins = ["aufs", "zfs"]`}
	}
	return images
}

func TestContainerdReadsOurHostsAndKeepsItsSettings(t *testing.T) {
	for _, program := range []string{"containerd", "containerd2"} {
		for name, files := range containerdImages(t, program) {
			t.Run(program+" "+name, func(t *testing.T) {
				t.Parallel()
				root, dump := withContainerd(t, program, files)
				_, before := criConfigPath(dump())
				edited := root.MustBoot().Text(containerdConfig)
				line, after := criConfigPath(dump())
				if !strings.HasPrefix(line, `config_path = "`+root.Path("/etc/containerd/certs.d")) {
					t.Errorf("containerd has %s", line)
				}
				if diff := cmp.Diff(before, after); diff != "" {
					t.Errorf("other settings changed:\n%s", diff)
				}
				if again := root.MustBoot().Text(containerdConfig); again != edited {
					t.Errorf("a second run changed the file:\n%s", cmp.Diff(edited, again))
				}
			})
		}
	}
}

func TestContainerdWithNoConfigurationGetsOne(t *testing.T) {
	root, dump := withContainerd(t, "containerd", nil)
	root.MustBoot()
	if line, _ := criConfigPath(dump()); !strings.Contains(line, "certs.d") {
		t.Errorf("containerd has %s", line)
	}
}

func TestFileThatTheUnitNamesIsTheOneEdited(t *testing.T) {
	const shipped, copied = "/usr/share/containerd/config.toml", "/etc/containerd/capivara.toml"
	for arguments, edited := range map[string]string{
		" --config ${CONTAINERD_CONFIG} -l warn": copied, " -c " + shipped + " -l warn": copied, " --config=/opt/config.toml": "/opt/config.toml", "": containerdConfig,
	} {
		files := map[string]string{}
		for _, path := range []string{shipped, containerdConfig, "/opt/config.toml"} {
			files[path] = "version = 2\n# from " + path + "\n" + systemdCgroup
		}
		root, _ := withContainerd(t, "containerd", files)
		root.Program("systemctl", `case "$*" in
			*Environment*) echo 'Environment=A=b CONTAINERD_CONFIG=`+shipped+`' ;;
			*ExecStart*) echo 'ExecStart={ path=/programs/containerd ; argv[]=/programs/containerd`+arguments+` ; ignore_errors=no ; pid=0 }' ;;
			esac`)
		root.MustBoot()
		files[copied] = files[shipped]
		for path, before := range files {
			if after := root.Text(path); path == edited && (!strings.HasPrefix(after, before) || !strings.Contains(after, "certs.d")) ||
				path != edited && path != copied && after != before {
				t.Errorf("with %q, %s holds:\n%s", arguments, path, after)
			}
		}
		dropIn := root.Text("/etc/systemd/system/containerd.service.d/zz-capivara-config.conf")
		if strings.HasSuffix(dropIn, " "+copied+" -l warn\n") != (edited == copied) {
			t.Errorf("with %q, the drop-in is %q", arguments, dropIn)
		}
	}
}

func TestConfigurationIsCheckedWithTheContainerdThatTheUnitRuns(t *testing.T) {
	// As on image-builder's Flatcar, the containerd on the PATH is too old to read the configuration.
	flatcar := func(cluster hook.Cluster, program string) *testnode.Root {
		root := install(t, worker(t, cluster))
		root.Program("containerd", "exec "+testprogram.Find(t, "containerd")+` "$@"`)
		root.Program("opt/containerd", "exec "+testprogram.Find(t, "containerd2")+` "$@"`)
		root.Program("systemctl", `case "$*" in *ExecStart*) echo 'ExecStart={ path=`+program+` ; argv[]=`+program+` ; ignore_errors=no }' ;; esac`)
		root.Write(containerdConfig, "version = 3\n[plugins.'io.containerd.cri.v1.images']\nmax_concurrent_downloads = 7\n")
		return root
	}
	cluster := mirrored
	cluster.Ignition = true
	root := flatcar(cluster, "/programs/opt/containerd").MustBoot()
	if !strings.Contains(root.Text(containerdConfig), "certs.d") || strings.Contains(root.Calls(), "\ncontainerd ") {
		t.Errorf("the calls were:\n%sand the file holds:\n%s", root.Calls(), root.Text(containerdConfig))
	}

	root = flatcar(cluster, "/usr/bin/env")
	root.Write(containerdConfig, "version = 2\n")
	if !strings.Contains(root.MustBoot().Calls(), "\ncontainerd --config") {
		t.Errorf("behind a wrapper, the calls were:\n%s", root.Calls())
	}
}

func TestHostsJoinTheImagesOwnFolder(t *testing.T) {
	config := "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".registry]\nconfig_path = \"ROOT/opt/hosts:/etc/docker/certs.d\"\n"
	root, _ := withContainerd(t, "containerd", map[string]string{containerdConfig: config})
	if got := root.MustBoot().Text("/opt/hosts/docker.io/hosts.toml"); !strings.Contains(got, "mirror.example.com") {
		t.Errorf("the image's folder has %q", got)
	}
}

func TestContainerd2GetsOneFolderInPlaceOfAList(t *testing.T) {
	root, dump := withContainerd(t, "containerd2", map[string]string{
		containerdConfig:                      "version = 3\n[plugins.'io.containerd.cri.v1.images'.registry]\nconfig_path = 'ROOT/etc/containerd/certs.d:ROOT/opt/hosts'\n",
		"/opt/hosts/image.example.com/ca.crt": "the image's",
	})
	root.MustBoot()
	line, _ := criConfigPath(dump())
	if line != `config_path = "`+root.Path("/etc/containerd/certs.d")+`"` || root.Text("/etc/containerd/certs.d/image.example.com/ca.crt") != "the image's" {
		t.Errorf("containerd has %s, or the image's host was lost", line)
	}
}

func TestBootStopsRatherThanBreakContainerd(t *testing.T) {
	for _, program := range []string{"containerd", "containerd2"} {
		legacy := "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".registry.mirrors.\"docker.io\"]\nendpoint = [\"https://old.example.com\"]\n"
		root, _ := withContainerd(t, program, map[string]string{containerdConfig: legacy})
		root.BootFails("has registry.mirrors", "capivara: registries.sh failed")
		if root.Text(containerdConfig) != legacy {
			t.Errorf("%s: the file was changed", program)
		}
		root.Write(containerdConfig, "not = toml = at all")
		root.BootFails("containerd cannot read")
	}
}

func TestMirrorsKeepTheirOrderAndGetV2BeforeAPath(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"registries": `{hosts: [{host: "r.example.com:5000", mirrors: [
      {url: "https://z.example.com:8443/hub/"}, {url: "https://a.example.com/api/docker/v2"}, {url: "http://m.example.com/v2/", insecureSkipVerify: true}]}]}`}}
	var got []string
	for line := range strings.Lines(worker(t, cluster).Read(t).Text("/etc/containerd/certs.d/r.example.com:5000/hosts.toml")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "capabilities") {
			got = append(got, line)
		}
	}
	want := []string{
		"[host]", "[host.'https://z.example.com:8443/v2/hub']", "override_path = true",
		"[host.'https://a.example.com/api/docker/v2']", "override_path = true", "[host.'http://m.example.com']", "skip_verify = true",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPlaceOfV2IsNeverGuessedInSilence(t *testing.T) {
	mirror := func(path string) hook.Cluster {
		return hook.Cluster{Values: hook.Values{"registries": "{hosts: [{host: docker.io, mirrors: [{url: 'https://m" + path + "'}]}]}"}}
	}
	for _, path := range []string{"/repository/docker-proxy", "/nexus/repository/hub/", "/artifactory/api/docker/hub"} {
		mirror(path).Refused(t, "registries.hosts[0].mirrors[0].url: has a path like those of Nexus and Artifactory")
	}
	mirror("/hub").Warned(t, "mirrors[0].url: has a path without /v2")
	for _, path := range []string{"/v2/hub", "/repository/docker-proxy/v2", "/v2/repository/hub"} {
		if spec := mirror(path).Unwarned(t).Spec(hook.Worker); !strings.Contains(spec, "[host.'https://m"+path+"']") {
			t.Errorf("%s is not used as written:\n%s", path, spec)
		}
	}
	mirror("/").Unwarned(t)
}

func TestPullSecretNeedsTheKubeletsOwnFolder(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"registries": "{pullSecretName: a}", "extraArgs": "{kubelet: {root-dir: /var/lib/kubelet/}}"}}
	cluster.Unwarned(t)
	cluster.Values["extraArgs"] = "{kubelet: {root-dir: /data/kubelet}}"
	cluster.Refused(t, "registries.pullSecretName: cannot be used with the kubelet's --root-dir from extraArgs")
}

func TestOtherRuntimesGetThePullSecretButNoMirrors(t *testing.T) {
	cluster := mirrored
	cluster.Class = "{joinConfiguration: {nodeRegistration: {criSocket: 'unix:///var/run/crio/crio.sock'}}}"
	cluster.Refused(t, "registries.hosts: configures containerd, and the class names the runtime socket unix:///var/run/crio/crio.sock")

	cluster.Values = hook.Values{"registries": "{pullSecretName: regcred}"}
	machine := worker(t, cluster)
	machine.Secrets = map[string]string{"regcred/.dockerconfigjson": "{\n\t\"auths\": {}\n}\n"}
	if file := machine.Read(t).Files["/etc/capivara/staged/var/lib/kubelet/config.json"]; string(file.Content) != "{\n\t\"auths\": {}\n}\n" || file.Mode != 0o600 {
		t.Errorf("the kubelet gets %q with the mode %o", file.Content, file.Mode)
	}
}

func TestRegistriesRefusals(t *testing.T) {
	hook.Refusals(t, "registries", map[string]string{
		"{hosts: [{host: 'https://docker.io', insecureSkipVerify: true}]}":                       "hosts[0].host: must be _default, or a host",
		"{hosts: [{host: a, insecureSkipVerify: true, mirrorsOnly: true}]}":                      "hosts[0].mirrorsOnly: leaves no server to pull from",
		"{sandboxImage: 'r.example.com:5000/pause'}":                                             "sandboxImage: must be an image with a tag or a digest",
		"{hosts: [{host: docker.io}]}":                                                           "hosts[0]: set mirrors",
		"{hosts: [{host: a, mirrors: [{url: 'https://u:p@m'}]}]}":                                "hosts[0].mirrors[0].url: must be an http or https URL",
		"{hosts: [{host: a, mirrors: [{url: 'https://m'}, {url: 'https://m/v2/'}]}]}":            "hosts[0].mirrors[1]: has the same url",
		"{hosts: [{host: a, insecureSkipVerify: true}, {host: a, insecureSkipVerify: true}]}":    "hosts[1]: has the same host",
		"{hosts: [{host: a, insecureSkipVerify: true, caFrom: {name: a, key: b}}]}":              "at most one of",
		"{hosts: [{host: a, mirrors: [{url: 'https://m', ca: '-----BEGIN CERTIFICATE-----'}]}]}": "hosts[0].mirrors[0].ca: holds PEM",
	})
}
