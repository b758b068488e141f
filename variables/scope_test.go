package variables_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

var (
	hosted = hook.Template{Kind: "KamajiControlPlaneTemplate", Spec: "{}"}
	ntp    = hook.Values{"ntp": "{servers: [all]}"}
)

func TestOverrideReplacesTheValueInItsPlaceOnly(t *testing.T) {
	patched := hook.Cluster{
		Values:       ntp,
		ControlPlane: hook.Template{Overrides: hook.Values{"ntp": "{servers: [control]}"}},
		Machine:      hook.Template{Spec: "{}"},
		Pools: []hook.Template{
			{Name: "plain"},
			{Name: "own", Overrides: hook.Values{"ntp": "{servers: [own]}"}},
			{Name: "none", Overrides: hook.Values{"ntp": "{}"}},
			{Name: "pool", MachinePool: true, Overrides: hook.Values{"ntp": "{servers: [pool]}"}},
			{Name: "last"},
		},
	}.Patch(t)
	for uid, want := range map[string][]string{hook.ControlPlane: {"control"}, "plain": {"all"}, "own": {"own"}, "none": nil, "pool": {"pool"}, "last": {"all"}} {
		if got := patched.Kubeadm(uid).NTP.Servers; !slices.Equal(got, want) {
			t.Errorf("%s has %v, want %v", uid, got, want)
		}
	}
}

func TestValueThatCannotTakeEffectIsRefused(t *testing.T) {
	pool := func(overrides hook.Values) []hook.Template {
		return []hook.Template{{Name: "gpu", Overrides: overrides}}
	}
	foreignPool := []hook.Template{{Name: "gpu", Kind: "RKE2ConfigTemplate"}}
	for want, cluster := range map[string]hook.Cluster{
		"[MachineDeployment gpu] kubeconfig: has one value for the whole Cluster": {Pools: pool(hook.Values{"kubeconfig": "{}"})},
		"[control plane] workloadSecrets: has one value for the whole Cluster":    {ControlPlane: hook.Template{Overrides: hook.Values{"workloadSecrets": "[]"}}},
		"[MachineDeployment gpu] apiServer: applies to the control plane only":    {Pools: pool(hook.Values{"apiServer": "{certSANs: [a]}"})},
		"[MachinePool mp] audit: applies to the control plane only": {
			Pools: []hook.Template{{Name: "mp", MachinePool: true, Overrides: hook.Values{"audit": "{}"}}},
		},
		"[MachineDeployment gpu] extraArgs.etcd: applies to the control plane only": {Pools: pool(hook.Values{"extraArgs": "{etcd: {a: b}, kubelet: {a: b}}"})},
		"extraArgs.scheduler: needs a KubeadmControlPlaneTemplate":                  {ControlPlane: hosted, Values: hook.Values{"extraArgs": "{scheduler: {a: b}}"}},
		"apiServer: needs a KubeadmControlPlaneTemplate":                            {ControlPlane: hosted, Values: hook.Values{"apiServer": "{certSANs: [a]}"}},
		"ntp: needs a KubeadmControlPlaneTemplate, or a KubeadmConfigTemplate":      {ControlPlane: hosted, Pools: foreignPool, Values: ntp},
		"outside skipWorkerClasses":                                                 {ControlPlane: hosted, Settings: settings{"skipWorkerClasses": "worker"}, Values: ntp},
		"ntp: cannot reach a pool whose class is in skipWorkerClasses":              {Settings: settings{"skipWorkerClasses": "worker"}, Pools: pool(ntp)},
		"[MachineDeployment gpu] ntp: needs a kubeadm template":                     {Pools: []hook.Template{{Name: "gpu", Kind: "RKE2ConfigTemplate", Overrides: ntp}}},
		"openstack: needs an OpenStackClusterTemplate":                              {Values: hook.Values{"openstack": "{credentials: {secretName: a}}"}},
		`API version is "v1beta3"`:                                                  {APIVersion: "v1beta3", Values: ntp},
		"workloadSecrets[0].target: the OpenStack cloudConfig has the same target": {
			Values: hook.Values{"openstack": "{cloudConfig: {credentials: {secretName: a}}}", "workloadSecrets": "[{secretName: cloud-config}]"},
		},
	} {
		t.Run(want, func(t *testing.T) { cluster.Refused(t, want) })
	}
}

func TestNodeVariablesReachWhatCanTakeThem(t *testing.T) {
	patched := hook.Cluster{
		Settings: settings{"skipWorkerClasses": "windows"}, Values: ntp, ControlPlane: hosted,
		Pools: []hook.Template{{Name: "linux"}, {Name: "windows", WorkerClass: "windows"}, {Name: "other", Kind: "EKSConfigTemplate"}},
	}.Patch(t)
	if !slices.Equal(patched.Changed, []string{"linux"}) {
		t.Errorf("patched %v", patched.Changed)
	}
}

func TestLastPoolOfAHostedControlPlaneCanGo(t *testing.T) {
	if changed := (hook.Cluster{Values: ntp, ControlPlane: hosted, Pools: []hook.Template{}}).Patch(t).Changed; changed != nil {
		t.Errorf("patched %v", changed)
	}
}

func TestOtherVariablesAreLeftAlone(t *testing.T) {
	cluster := hook.Cluster{Settings: settings{"variables": "default,-users"}, Values: hook.Values{"imageRepository": "a", "users": "ops", "workerNode": "{size: 3}"}}
	if changed := cluster.Patch(t).Changed; changed != nil {
		t.Errorf("patched %v", changed)
	}
}

// Cluster API sends such a value between an edit of the ExtensionConfig and its next discovery.
func TestWithdrawnVariableFailsInsteadOfRollingMachines(t *testing.T) {
	hook.Cluster{Settings: settings{"variables": "default,-ntp"}, Values: ntp}.Refused(t, "ntp: is not offered")
	hook.Cluster{Settings: settings{"variablePrefix": "acme"}, Values: ntp}.Refused(t, "ntp: is not offered")
	hook.Cluster{Values: hook.Values{"acmeNtp": ntp["ntp"]}}.Refused(t, "acmeNtp: is not offered")
}

func TestMessageNamesEveryProblemOnceAndIsStable(t *testing.T) {
	cluster := hook.Cluster{
		Settings: settings{"variablePrefix": "acme"},
		Values:   hook.Values{"acmeUsers": "[{name: ops, sshKeys: [a]}]"},
	}
	for i := range 5 {
		cluster.Pools = append(cluster.Pools, hook.Template{Name: fmt.Sprint("md-", i), Overrides: hook.Values{"acmeNtp": "{servers: [a, 'b c']}"}})
	}
	want := "[MachineDeployment md-0, MachineDeployment md-1, MachineDeployment md-2, and 2 more] acmeNtp.servers[1]: must be a host name or an IP address\n" +
		`acmeUsers[0].sshKeys: is not a field; did you mean "shell"?`
	for range 2 {
		patched, err := hook.Call(cluster.Request())
		if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
			t.Error(diff)
		}
		if diff := cmp.Diff([]string{"ntp", "users"}, patched.Outcome.FailedVariables); diff != "" {
			t.Error(diff)
		}
		slices.Reverse(cluster.Pools)
	}
}

func TestEachPoolIsCheckedAgainstItsOwnVersion(t *testing.T) {
	message := hook.Cluster{
		Values: hook.Values{"kubelet": "{imageMaximumGCAge: 24h}"},
		Pools:  []hook.Template{{Name: "new", Version: "v1.30.0-rc.1"}, {Name: "old", Version: "v1.29.9"}},
	}.Refused(t)
	if want := "[MachineDeployment old] kubelet.imageMaximumGCAge: needs Kubernetes 1.30 or later; upgrade first"; message != want {
		t.Errorf("got %q, want %q", message, want)
	}
}
