package node_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"strings"
	"syscall"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

// account returns a user to whom this process can give files.
func account(t *testing.T) (name string, uid int) {
	t.Helper()
	found, err := user.Current()
	if os.Getuid() == 0 {
		found, err = user.Lookup("daemon")
	}
	if err == nil {
		uid, err = strconv.Atoi(found.Uid)
	}
	if err != nil {
		t.Fatal(err)
	}
	return found.Username, uid
}

func TestFileMayBelongToAUserAndBeInTheirHome(t *testing.T) {
	name, uid := account(t)
	const file = "/home/ops/.config/it's: {{ here }}/token"
	cluster := hook.Cluster{Class: "{preKubeadmCommands: ['test -d home/ops/.config']}", Values: hook.Values{
		"nodeSetup": fmt.Sprintf(`{files: [{path: %q, content: " {{ a }}", owner: %s, permissions: "640"}]}`, file, name),
	}}
	eachFormat(t, cluster.AtRevision(2), func(t *testing.T, cluster hook.Cluster) {
		machine := worker(t, cluster)
		for _, early := range machine.Spec.Files {
			if early.Owner != "" || !strings.Contains(early.Path, "/etc/capivara/") || !strings.HasSuffix(early.Permissions, "00") {
				t.Errorf("this is written before the user exists: %+v", early)
			}
		}
		root := install(t, machine)
		root.Mkdir("/home/ops")
		if err := os.Chown(root.Path("/home/ops"), uid, -1); err != nil {
			t.Fatal(err)
		}
		// A boot under Ignition moves kubeadm's configuration away, so the second one needs the files again.
		if got := root.MustBoot().Install(machine.Read(t)).MustBoot().Text(file); got != " {{ a }}" {
			t.Errorf("the file holds %q", got)
		}
		for path, mode := range map[string]fs.FileMode{file: 0o640, "/home/ops/.config": 0o755, "/home/ops": 0o750} {
			info, err := os.Stat(root.Path(path))
			if err != nil {
				t.Fatal(err)
			}
			if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != uid || info.Mode().Perm() != mode {
				t.Errorf("%s has the owner %d and the mode %o, want %d and %o", path, owner, info.Mode().Perm(), uid, mode)
			}
		}
	})
}

func TestFileOfAUserDoesNotStopCloudInit(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{
		"users": "[{name: ops}]", "nodeSetup": "{files: [{path: /home/ops/first, content: a, owner: 'ops:ops'}, {path: /etc/last, content: b}]}",
	}}
	if got := installWithCloudInit(t, cluster).Text("/etc/last"); got != "" {
		t.Errorf("revision 1 should lose the last file, and it holds %q", got)
	}
	root := installWithCloudInit(t, cluster.AtRevision(2)).MustBoot()
	if got := root.Text("/home/ops/first") + root.Text("/etc/last"); got != "ab" {
		t.Errorf("the files hold %q", got)
	}
	if call := "chown ops:ops " + root.Path("/home/ops/first"); !strings.Contains(root.Calls(), call) {
		t.Errorf("the calls lack %q:\n%s", call, root.Calls())
	}
}

func TestBootNamesAFileWhoseOwnerIsMissing(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"nodeSetup": "{files: [{path: /etc/a, content: a, owner: no-such-user}]}"}}
	install(t, worker(t, cluster.AtRevision(2))).BootFails("capivara: /etc/a cannot belong to no-such-user")
}

func TestRevision1WarnsOfFilesThatComeTooEarly(t *testing.T) {
	const class = "{users: [{name: app, homeDir: /srv/app}], mounts: [[LABEL=data, /data/], [swap]]}"
	for file, warning := range map[string]string{
		"path: /a, owner: ops":           "has an owner that cloud-init creates with the user ops",
		"path: /a, owner: 'root:app'":    "has an owner that cloud-init creates with the user app",
		"path: /a, owner: 'root:oncall'": "has an owner that cloud-init creates with the user ops",
		"path: /home/ops/a":              "is written before the user ops is created",
		"path: /srv/app/a":               "is written before the user app is created",
		"path: /data/a":                  "is written before the class mounts a disk at /data/",
	} {
		cluster := hook.Cluster{Class: class, Values: hook.Values{"users": "[{name: ops, groups: [adm, oncall]}]", "nodeSetup": "{files: [{content: a, " + file + "}]}"}}
		cluster.Warned(t, "nodeSetup.files[0]: "+warning, "outputRevision 2 corrects this")
		if spec := cluster.AtRevision(2).Unwarned(t).Spec(hook.Worker); !strings.Contains(spec, "path: /etc/capivara/staged/") {
			t.Errorf("%s is not staged:\n%s", file, spec)
		}
	}
	hook.Cluster{Class: class, Values: hook.Values{
		"users": "[{name: ops, groups: [adm]}]", "nodeSetup": "{files: [{path: /database, content: a, owner: 'syslog:adm'}]}",
	}}.Unwarned(t)
}

func TestStagedFileReplacesAndConflictsLikeAnyOther(t *testing.T) {
	cluster := hook.Cluster{
		Class:  "{files: [{path: /home/ops/a, content: class}]}",
		Values: hook.Values{"nodeSetup": "{files: [{path: /home/ops/a, content: ours}]}"},
	}.AtRevision(2)
	if spec := cluster.Patch(t).Spec(hook.Worker); strings.Contains(spec, "content: class") {
		t.Errorf("the class's file is still written:\n%s", spec)
	}
	cluster.Values = hook.Values{"nodeSetup": "{files: [{path: /var/lib/kubelet/config.json, content: a}]}", "registries": "{pullSecretName: a}"}
	cluster.Refused(t, "sets the file /var/lib/kubelet/config.json, and registries.pullSecretName sets it differently")
}

func TestFileMayNotReplaceAUsersKeys(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{
		"users": "[{name: ops, sshAuthorizedKeys: [a]}]", "nodeSetup": "{files: [{path: /home/ops/.ssh/authorized_keys, content: b}]}",
	}}
	cluster.Mistaken(t, "nodeSetup.files[0]: is the file that holds the sshAuthorizedKeys of the user ops")
	cluster.Values["users"] = "[{name: ops}]"
	cluster.AtRevision(2).Unwarned(t)
}

func TestPullSecretIsWrittenAfterTheClassMountsItsDisk(t *testing.T) {
	const file = "/var/lib/kubelet/config.json"
	// The command stands for a mount, which leaves an empty folder.
	cluster := hook.Cluster{
		Values: hook.Values{"registries": "{pullSecretName: regcred}"},
		Class:  "{mounts: [[LABEL=kubelet, /var/lib/kubelet]], preKubeadmCommands: ['mkdir -p var/lib/kubelet; mv var/lib/kubelet hidden; mkdir var/lib/kubelet']}",
	}
	cluster.Warned(t, "registries.pullSecretName: is written before the class mounts a disk at /var/lib/kubelet")
	eachFormat(t, cluster, func(t *testing.T, cluster hook.Cluster) {
		for revision, want := range map[int]string{1: "", 2: "{}\n"} {
			machine := worker(t, cluster.AtRevision(revision))
			machine.Secrets = map[string]string{"regcred/.dockerconfigjson": "{}"}
			root := install(t, machine).MustBoot()
			if got := root.Text(file); got != want {
				t.Errorf("revision %d: the kubelet gets %q, want %q", revision, got, want)
			}
			if info, err := os.Stat(root.Path(file)); err == nil && info.Mode() != 0o600 {
				t.Errorf("the file has the mode %o", info.Mode())
			}
		}
	})
}
