package node_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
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
