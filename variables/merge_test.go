package variables_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func wantYAML(t *testing.T, want, got string) {
	t.Helper()
	raw, err := yaml.YAMLToJSONStrict([]byte(want))
	if err == nil {
		raw, err = yaml.JSONToYAML(raw)
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(raw), got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestPatchesMergeWithTheClass(t *testing.T) {
	for _, tc := range []struct {
		name        string
		values      hook.Values
		class, want string
	}{{
		name:   "an entry replaces the class's where it stands, and unknown fields stay",
		values: hook.Values{"nodeSetup": `{files: [{path: /new, content: "new\n"}, {path: /a, content: "a\n"}]}`},
		class:  "{future: 12345678901234567890, files: [{path: /a, owner: ops}, {path: /b, future: {x: 1.5}}]}",
		want: `{future: 12345678901234567890, files: [
			{path: /a, content: "a\n", permissions: "0644"}, {path: /b, future: {x: 1.5}}, {path: /new, content: "new\n", permissions: "0644"}]}`,
	}, {
		name:   "lists grow, without repeats",
		values: hook.Values{"ntp": "{servers: [b, a, b]}"},
		class:  "{ntp: {enabled: false, servers: [a]}}",
		want:   "{ntp: {enabled: true, servers: [a, b]}}",
	}, {
		name:   "a new argument goes before the first that sorts after it",
		values: hook.Values{"extraArgs": "{kubelet: {c: new, a: '', z: new}}"},
		class:  "{joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: b, value: old}, {name: x, value: old}, {name: a, value: old}]}}}",
		want: `{joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [
			{name: b, value: old}, {name: c, value: new}, {name: x, value: old}, {name: a, value: ''}, {name: z, value: new}]}}}`,
	}, {
		name:   "a replaced file keeps nothing of the class's",
		values: hook.Values{"nodeSetup": `{files: [{path: /a, content: "new\n"}]}`},
		class:  "{files: [{path: /a, append: true, contentFrom: {secret: {name: a, key: b}}}, {path: /b}]}",
		want:   `{files: [{path: /a, content: "new\n", permissions: "0644"}, {path: /b}]}`,
	}} {
		t.Run(tc.name, func(t *testing.T) {
			wantYAML(t, strings.ReplaceAll(tc.want, "\t", " "), hook.Cluster{Values: tc.values, Class: tc.class}.Patch(t).Spec(hook.Worker))
		})
	}
}

func TestMissingSpecIsCreated(t *testing.T) {
	request := hook.Cluster{Values: ntp}.Request()
	request.Items[2].Object.Raw = []byte(`{"apiVersion": "bootstrap.cluster.x-k8s.io/v1beta2", "kind": "KubeadmConfigTemplate"}`)
	patched, err := hook.Call(request)
	if err != nil {
		t.Fatal(err)
	}
	wantYAML(t, "{ntp: {enabled: true, servers: [all]}}", patched.Spec(hook.Worker))
}

func TestOpenStackCredentialsKeepTheRestOfTheIdentity(t *testing.T) {
	for _, version := range []string{"v1beta1", "v1beta2"} {
		cluster := hook.Cluster{APIVersion: version, Infrastructure: openStack, Values: hook.Values{"openstack": "{credentials: {secretName: mine}}"}}
		wantYAML(t, "{identityRef: {name: mine, cloudName: openstack, region: RegionOne}}", cluster.Patch(t).Spec(hook.Infrastructure))
		cluster.Infrastructure.Spec = "{identityRef: {type: ClusterIdentity, name: shared}}"
		cluster.Refused(t, "openstack.credentials: names a Secret, and the class's identityRef has the type ClusterIdentity")
	}
}

func TestTwoVariablesThatDisagreeAreBothNamed(t *testing.T) {
	for want, values := range map[string]hook.Values{
		"controlPlaneMetrics.scheduler: sets the scheduler's --bind-address, and extraArgs.scheduler[bind-address] sets it differently": {
			"controlPlaneMetrics": "{scheduler: Localhost}", "extraArgs": "{scheduler: {bind-address: 0.0.0.0}}",
		},
		"node.sysctls: sets the file /etc/sysctl.d/zz-capivara.conf, and nodeSetup.files[0] sets it differently": {
			"node": "{sysctls: {a.b: c}}", "nodeSetup": "{files: [{path: /etc/sysctl.d/zz-capivara.conf, content: x}]}",
		},
		"extraArgs.kubelet[node-labels]: sets the kubelet's --node-labels, and node.labels sets it differently": {
			"node": "{labels: {a: b}}", "extraArgs": "{kubelet: {node-labels: c=d}}",
		},
		"kubelet.maxPods: cannot be used with the kubelet's --max-pods from extraArgs.kubelet[max-pods]": {
			"kubelet": "{maxPods: 5}", "extraArgs": "{kubelet: {max-pods: '5'}}",
		},
	} {
		hook.Cluster{Values: values}.Refused(t, want)
	}
	agreeing := hook.Values{"controlPlaneMetrics": "{scheduler: AllInterfaces}", "extraArgs": "{scheduler: {bind-address: 0.0.0.0}}"}
	if arguments := (hook.Cluster{Values: agreeing}).Patch(t).Kubeadm(hook.ControlPlane).ClusterConfiguration.Scheduler.ExtraArgs; len(arguments) != 1 {
		t.Errorf("two variables that agree gave %v", arguments)
	}
}

func TestClassFieldOfTheWrongTypeIsNotOverwritten(t *testing.T) {
	hook.Cluster{Values: hook.Values{"users": "[{name: a}]"}, Class: "{users: {name: b}}"}.Refused(t, "users has the wrong type")
	hook.Cluster{Values: hook.Values{"extraArgs": "{kubelet: {a: b}}"}, Class: "{joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {c: d}}}}"}.
		Refused(t, "joinConfiguration.nodeRegistration.kubeletExtraArgs has the wrong type")
}

func TestClusterAPIsLimitsCountTheClassToo(t *testing.T) {
	files := ""
	for i := range 200 {
		files += fmt.Sprintf("{path: /%d},", i)
	}
	hook.Cluster{Class: "{files: [" + files + "]}", Values: hook.Values{"nodeSetup": "{files: [{path: /one-more, content: a}]}"}}.
		Refused(t, "nodeSetup.files[0]: makes 201 files")
}
