package node_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

func TestUsersArriveAsTyped(t *testing.T) {
	eachFormat(t, hook.Cluster{Values: hook.Values{"users": hook.FullValues()["users"]}}, func(t *testing.T, cluster hook.Cluster) {
		machine := worker(t, cluster)
		machine.Secrets = map[string]string{"ops-password/hash": "$6$salt$hash./"}
		node := machine.Read(t)
		want := map[string]testnode.User{
			"ops": {
				Groups: []string{"adm", "docker"}, Keys: []string{`ssh-ed25519 AAAAEXAMPLE "Zoë's" key: #1`},
				Sudo: "ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}", PasswordHash: "$6$salt$hash./",
			},
			"first.last": {Sudo: "ALL=(ALL) ALL", PasswordLocked: true},
		}
		delete(node.Users, "image-user")
		if diff := cmp.Diff(want, node.Users, cmp.FilterValues(func(a, b []string) bool { return len(a)+len(b) == 0 }, cmp.Ignore())); diff != "" {
			t.Error(diff)
		}
		if _, changed := node.Files["/etc/ssh/sshd_config"]; changed {
			t.Error("a password replaced sshd's configuration")
		}
	})
}

func TestDefaultUserStaysOnlyWhenAskedFor(t *testing.T) {
	for value, want := range map[string][]string{"[{name: ops}]": {"ops"}, "[{name: ops}, {name: default}]": {"image-user", "ops"}} {
		users := worker(t, hook.Cluster{Values: hook.Values{"users": value}}).Read(t).Users
		if got := slices.Sorted(maps.Keys(users)); !slices.Equal(got, want) {
			t.Errorf("%s gives the users %v, want %v", value, got, want)
		}
	}
}

func TestJoiningTheGroupOfALaterUserIsAMistake(t *testing.T) {
	const mistake = "the user second joins the group later before the user of that name is created"
	users := func(value string) hook.Values { return hook.Values{"users": value} }
	mistaken := hook.Cluster{Values: users("[{name: second, groups: [later]}, {name: later}, {name: last}]")}
	mistaken.Refused(t, mistake)
	// The same users in the class show what cloud-init does with them.
	inTheClass := hook.Cluster{Class: "{users: [{name: second, groups: later}, {name: later}]}"}
	if accounts := installWithCloudInit(t, inTheClass).Text("/etc/passwd"); !strings.Contains(accounts, "second:") || strings.Contains(accounts, "later:") {
		t.Errorf("cloud-init should fail at the user later, and made:\n%s", accounts)
	}
	hook.Cluster{Values: users("[{name: later}]"), Class: "{users: [{name: second, groups: 'adm,later'}]}"}.Refused(t, mistake)

	for _, fine := range []hook.Cluster{
		{Values: users("[{name: later}, {name: second, groups: [later]}]")},
		{Values: users("[{name: second, groups: [root, default]}, {name: root}, {name: default}]")},
		// A user that replaces one of the class is created in its place.
		{Values: users("[{name: second, groups: [later]}, {name: later}]"), Class: "{users: [{name: later}]}"},
	} {
		fine.Unwarned(t)
	}
}

func TestWeAgreeWithVisudoOnWhichRulesAreMistakes(t *testing.T) {
	visudo, root := testprogram.Find(t, "visudo"), testnode.NewRoot(t)
	for _, rule := range []string{
		"ALL=(ALL) NOPASSWD: ALL", "ALL=(ALL:ALL) NOPASSWD:ALL", "ALL = ALL", "ALL=(ALL) ALL # why: because, it is", "ALL=(ALL) NOPASSWD : SETENV: ALL",
		"ALL=(root) /bin/ls, (ops) NOPASSWD: /bin/cat /var/log/*, !/bin/sh", "ALL=(#0) CWD=/tmp TIMEOUT=5m /bin/ls", "ALL=sudoedit /etc/hosts",
		`ALL=/bin/chown ops\:ops /a\,b`, "a,b=/bin/ls : c=(ALL) ALL", "ALL=ALL, !SHELLS", `ALL=/bin/ls ""`, "ALL=^/bin/(ls|cat)$", "ALL=(:adm) /usr/bin/",
		"ALL=sha224:" + strings.Repeat("ab", 28) + " /bin/ls",
		"ALL=(ALL) NOPASSWD ALL", "ALL=(ALL) NOPASSWD:", "ALL", "true", "(ALL) NOPASSWD: ALL", "ALL=(ALL NOPASSWD: ALL", "ALL=(ALL) nopasswd: ALL",
		"ALL=(ALL) NOPASSWORD: ALL", "ALL=(ALL) systemctl", "ALL=(ALL) /bin/ls,", "ALL=(ALL) /bin/ls, cat", "ALL=(ALL)", "ALL=(ALL) NOPASSWD /bin/ls",
	} {
		root.Write("/sudoers", "ops "+rule+"\n")
		cluster := hook.Cluster{Values: hook.Values{"users": `[{"name": "ops", "sudo": ` + hook.JSON(rule) + `}]`}}
		if exec.Command(visudo, "-c", "-f", root.Path("/sudoers")).Run() == nil {
			cluster.Unwarned(t)
		} else {
			cluster.Refused(t, "users[0].sudo: is not a sudoers rule")
		}
	}
}

func TestBootStopsUnlessEveryUserWorks(t *testing.T) {
	users := func(value string) hook.Cluster { return hook.Cluster{Values: hook.Values{"users": value}} }
	working := users("[{name: ops, sudo: ALL=ALL}, {name: last, groups: [ops, admin]}]")
	root := installWithCloudInit(t, working)
	root.Write("/etc/sudoers.d/image", "not ours to check\n")
	if !strings.Contains(root.MustBoot().Calls(), "visudo -c") {
		t.Errorf("no rule was checked:\n%s", root.Calls())
	}

	// The image has a group named admin.
	lost := users("[{name: ops}, {name: admin}, {name: last}]")
	installWithCloudInit(t, lost).BootFails("the user admin was not created")

	installWithCloudInit(t, users("[{name: ops, sudo: 'ALL=(ALL) TIMEOUT=soon ALL'}]")).BootFails("sudo cannot read a rule in")

	ofTheClass := users("[{name: ops}]")
	ofTheClass.Class = "{users: [{name: ops}, {name: admin}]}"
	installWithCloudInit(t, ofTheClass).BootFails("cloud-init could not set up all users")

	// The Docker provider runs no cloud-init and creates no user.
	root = install(t, worker(t, working))
	root.Program("id", "exit 1")
	root.MustBoot()
}

func TestUsersRefusals(t *testing.T) {
	hook.Refusals(t, "users", map[string]string{
		"[{name: a}, {name: a}]":                                   "[1]: has the same name as an earlier entry",
		"[{name: a, groups: [a]}]":                                 "must not hold the user's own group",
		"[{name: 'no'}]":                                           "[0].name: must not be a word that YAML reads",
		"[{name: 'a b'}]":                                          "[0].name: must be the name of a user",
		"[{shell: /bin/sh}]":                                       "[0].name: required",
		"[{name: default, sudo: ALL}]":                             "takes no other field",
		`[{name: a, sshAuthorizedKeys: ["one\ntwo"]}]`:             "[0].sshAuthorizedKeys[0]: must be one key on one line",
		`[{name: a, sudo: "a: ` + strings.Repeat("é", 100) + `"}]`: "[0].sudo: is 605 characters long as written",
	})
}

func TestRootGetsOnlyWhatCloudInitGivesToAnExistingAccount(t *testing.T) {
	for _, field := range []string{"groups: [adm]", "shell: /bin/zsh", "passwordHashFrom: {name: a, key: a}"} {
		cluster := hook.Cluster{Values: hook.Values{"users": "[{name: root, " + field + "}]"}}
		cluster.Refused(t, "users[0]: is root, to whom cloud-init gives no")
		cluster.Ignition = true
		cluster.Patch(t)
	}
	hook.Cluster{Values: hook.Values{"users": "[{name: root, shell: /bin/bash, sshAuthorizedKeys: [ssh-ed25519 AAAA]}]"}}.Patch(t)
}
