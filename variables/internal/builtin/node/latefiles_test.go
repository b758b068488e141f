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
	eachFormat(t, cluster, func(t *testing.T, cluster hook.Cluster) {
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
	root := installWithCloudInit(t, cluster).MustBoot()
	if got := root.Text("/home/ops/first") + root.Text("/etc/last"); got != "ab" {
		t.Errorf("the files hold %q", got)
	}
	if call := "chown ops:ops " + root.Path("/home/ops/first"); !strings.Contains(root.Calls(), call) {
		t.Errorf("the calls lack %q:\n%s", call, root.Calls())
	}
}

func TestBootNamesAFileWhoseOwnerIsMissing(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"nodeSetup": "{files: [{path: /etc/a, content: a, owner: no-such-user}]}"}}
	install(t, worker(t, cluster)).BootFails("capivara: /etc/a cannot belong to no-such-user")
}

func TestFilesThatNeedAUserOrADiskAreStaged(t *testing.T) {
	const class = "{users: [{name: app, homeDir: /srv/app}], mounts: [[LABEL=data, /data/], [swap]]}"
	for _, file := range []string{
		"path: /a, owner: ops", "path: /a, owner: 'root:app'", "path: /a, owner: 'root:oncall'", "path: /home/ops/a", "path: /srv/app/a", "path: /data/a",
	} {
		cluster := hook.Cluster{Class: class, Values: hook.Values{"users": "[{name: ops, groups: [adm, oncall]}]", "nodeSetup": "{files: [{content: a, " + file + "}]}"}}
		if spec := cluster.Unwarned(t).Spec(hook.Worker); !strings.Contains(spec, "path: /etc/capivara/staged/") {
			t.Errorf("%s is not staged:\n%s", file, spec)
		}
	}
	beside := hook.Cluster{Class: class, Values: hook.Values{"nodeSetup": "{files: [{path: /database, content: a}]}"}}
	if spec := beside.Unwarned(t).Spec(hook.Worker); strings.Contains(spec, "/etc/capivara/staged/") {
		t.Errorf("a file beside the disk is staged:\n%s", spec)
	}
}

func TestStagedFileReplacesAndConflictsLikeAnyOther(t *testing.T) {
	cluster := hook.Cluster{
		Class:  "{files: [{path: /home/ops/a, content: class}]}",
		Values: hook.Values{"nodeSetup": "{files: [{path: /home/ops/a, content: ours}]}"},
	}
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
	cluster.Refused(t, "nodeSetup.files[0]: is the file that holds the sshAuthorizedKeys of the user ops")
	cluster.Values["users"] = "[{name: ops}]"
	cluster.Unwarned(t)
}

func TestPullSecretIsWrittenAfterTheClassMountsItsDisk(t *testing.T) {
	const file = "/var/lib/kubelet/config.json"
	// The command stands for a mount, which leaves an empty folder.
	cluster := hook.Cluster{
		Values: hook.Values{"registries": "{pullSecretName: regcred}"},
		Class:  "{mounts: [[LABEL=kubelet, /var/lib/kubelet]], preKubeadmCommands: ['mkdir -p var/lib/kubelet; mv var/lib/kubelet hidden; mkdir var/lib/kubelet']}",
	}
	eachFormat(t, cluster, func(t *testing.T, cluster hook.Cluster) {
		machine := worker(t, cluster)
		machine.Secrets = map[string]string{"regcred/.dockerconfigjson": "{}"}
		root := install(t, machine).MustBoot()
		if got := root.Text(file); got != "{}\n" {
			t.Errorf("the kubelet gets %q", got)
		}
		if info, err := os.Stat(root.Path(file)); err == nil && info.Mode() != 0o600 {
			t.Errorf("the file has the mode %o", info.Mode())
		}
	})
}
