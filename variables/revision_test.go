package variables_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// correctedInRevision2 has a Cluster for each change of output. Their outputs under revision 1 are frozen.
var correctedInRevision2 = map[string]hook.Cluster{
	"users-checked": {Values: hook.Values{"users": "[{name: ops, sudo: 'ALL=(ALL) ALL'}, {name: default}]"}, Class: busyClass},
	"files-of-users": {Class: "{users: [{name: ops}], mounts: [[LABEL=data, /data]]}", Values: hook.Values{"nodeSetup": `{files: [
  {path: /etc/owned, content: a, owner: "ops:ops", permissions: "640"}, {path: /home/ops/.profile, content: a},
  {path: /data/token, contentFrom: {name: a, key: b}}, {path: /etc/motd, content: a, owner: root}]}`}},
	"pull-secret":           {Values: hook.Values{"registries": "{pullSecretName: regcred}"}, Class: busyClass},
	"registry-hosts":        {Values: hook.Values{"registries": "{hosts: [{host: docker.io, mirrors: [{url: 'https://m/v2/hub'}]}]}"}},
	"long-shutdown":         {Values: hook.Values{"kubelet": "{shutdownGracePeriod: 2m}"}},
	"pod-security-version":  {Values: hook.Values{"podSecurity": "{version: v1.30}"}},
	"pod-security-one-mode": {Values: hook.Values{"podSecurity": "{version: v1.30, enforce: baseline}"}},
}

// refusedByRevision2 has every mistake that revision 1 must go on accepting.
var refusedByRevision2 = hook.Cluster{Values: hook.Values{
	"users":      "[{name: second, groups: [later], sudo: 'ALL=(ALL) NOPASSWD ALL'}, {name: later, sshAuthorizedKeys: [a]}]",
	"nodeSetup":  "{files: [{path: /home/later/.ssh/authorized_keys, content: b}]}",
	"proxy":      "{https: 'http://proxy', noProxy: [10.0.0/8]}",
	"registries": "{hosts: [{host: docker.io, mirrors: [{url: 'https://m/repository/hub'}]}], pullSecretName: regcred}",
	"kubelet":    "{maxPods: 200}",
	"extraArgs":  "{kubelet: {config: /etc/kubelet.yaml, root-dir: /data}}",
	"oidc":       "{issuers: [{url: 'https://a', audiences: [a], username: {claim: sub, prefix: '-'}}]}",
}}

// These files have the format of the frozen ones, so that a release freezes the revision by copying their folder.
func TestRevision2GivesItsGoldenOutputs(t *testing.T) {
	for name, cluster := range correctedInRevision2 {
		t.Run(name, func(t *testing.T) {
			if outputs(t, cluster) == outputs(t, cluster.AtRevision(2)) {
				t.Error("both revisions give the same output")
			}
			compareWithGolden(t, "revision-2/"+name, inputAndOutputs(t, cluster.AtRevision(2)))
		})
	}
	all := hook.Cluster{Values: hook.FullValues(), Class: busyClass}
	compareWithGolden(t, "revision-2/all-full-values", inputAndOutputs(t, all.AtRevision(2)))
}

func TestRevision2ChangesNoOtherVariable(t *testing.T) {
	var changed []string
	for _, v := range variables.Catalogue() {
		if cluster := casesToFreeze()[v.Name]; outputs(t, cluster) != outputs(t, cluster.AtRevision(2)) {
			changed = append(changed, v.Name)
		}
	}
	slices.Sort(changed)
	if diff := cmp.Diff([]string{"registries", "users"}, changed); diff != "" {
		t.Error(diff)
	}
}

func TestRevision1WarnsOfAllThatRevision2Refuses(t *testing.T) {
	for _, field := range []string{
		"users", "users[0].sudo", "nodeSetup.files[0]", "proxy.noProxy[0]", "registries.hosts[0].mirrors[0].url", "registries.pullSecretName", "kubelet",
		"oidc.issuers[0].username.prefix",
	} {
		refusedByRevision2.Mistaken(t, "] "+field+": ")
	}
}
