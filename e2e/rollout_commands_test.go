package e2e

import (
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	rolloutcli "capivara.dev/capivara/internal/cli/rollout"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/provider"
)

// steeredFleet is a fleet under a policy, in a management cluster that has the shipped admission policy.
type steeredFleet struct {
	*fixture.Namespace
	provider             *provider.Provider
	class                *clusterv1.ClusterClass
	policy               *v1alpha1.RolloutPolicy
	canary, first, later *provider.Cluster
	// These are kubeconfigs. The reader has the guide's role for pipelines, and the operator cannot get SettingsRevisions.
	reader, operator, owner string
	watch                   *process.Process
}

// TestOperatorsSteerARolloutAndOwnersDoNot has a management cluster of its own, because it restarts the API server. Each step
// begins where the last one ended.
func TestOperatorsSteerARolloutAndOwnersDoNot(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespaceIn(t, fixture.NewManagement(t))
	s := &steeredFleet{Namespace: ns, reader: plannerKubeconfig(t, ns)}
	s.installAdmissionPolicy(t)
	s.operator = s.kubeconfigWithRules(t, "operator",
		rbacv1.PolicyRule{APIGroups: []string{"capivara.dev"}, Resources: []string{"rolloutpolicies"}, Verbs: []string{"list", "patch"}},
		rbacv1.PolicyRule{APIGroups: []string{"cluster.x-k8s.io"}, Resources: []string{"clusters"}, Verbs: []string{"get", "list", "patch"}})

	f := fixture.NewFleetIn(ns)
	s.provider = f.Provider
	s.class = f.AddClass(fixture.FleetClass{Offers: "ntp", Settings: map[string]string{"rolloutPolicy": f.Name, "values.ntp": ntpServer("old.example.com")}})
	s.canary = f.AddCluster(fixture.FleetCluster{Name: "canary", Labels: inEnv("dev")})
	s.first = f.AddCluster(fixture.FleetCluster{Name: "first", Labels: inEnv("prod")})
	s.later = f.AddCluster(fixture.FleetCluster{Name: "later", Labels: inEnv("prod")})
	f.WaitAvailable(s.canary, s.first, s.later)

	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"a change under a missing policy", s.changeUnderMissingPolicy},
		{"an owner edits a waiting Cluster", s.editAsOwner},
		{"a halt and a retry", s.haltAndRetry},
		{"admit and approve", s.admitAndApprove},
		{"an owner deletes a Cluster", s.deleteAsOwner},
		{"an approval is for the change that was seen", s.approveWhileThePolicyChanges},
		{"the watch outlasts the API server", s.watchThroughRestart},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func (s *steeredFleet) fleet(t *testing.T) *fixture.Fleet {
	return &fixture.Fleet{Namespace: s.For(t), Provider: s.provider}
}

func (s *steeredFleet) kubeconfigWithRules(t *testing.T, name string, rules ...rbacv1.PolicyRule) string {
	t.Helper()
	fixture.Must(t, s.Client.Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: rules}))
	return kubeconfigWithRole(t, s.Namespace, name, name)
}

// want runs `capivara rollout`, and checks its exit status and that it prints all the texts. In the line and the texts, NAME is
// the name of the policy and of the namespace.
func (s *steeredFleet) want(t *testing.T, kubeconfig, line string, status int, texts ...string) string {
	t.Helper()
	args := strings.Fields("rollout " + strings.ReplaceAll(line, "NAME", s.Name) + " --kubeconfig " + kubeconfig)
	cmd := exec.CommandContext(t.Context(), fixture.CapivaraBinary(t), args...)
	raw, _ := cmd.CombinedOutput()
	output := strings.ReplaceAll(string(raw), s.Name, "NAME")
	isMissing := func(text string) bool { return !strings.Contains(output, text) }
	if cmd.ProcessState.ExitCode() != status || slices.ContainsFunc(texts, isMissing) {
		t.Fatalf("rollout %s: want the status %d and %q, got %s and:\n%s", line, status, texts, cmd.ProcessState, output)
	}
	return output
}

// waitStatus waits until the counts of the policy's status have followed its Clusters.
func (s *steeredFleet) waitStatus(t *testing.T, want v1alpha1.ClusterCounts) {
	t.Helper()
	fixture.Eventually(t, "the policy has counted its Clusters", func() error {
		policy := &v1alpha1.RolloutPolicy{}
		err := s.Client.Get(t.Context(), client.ObjectKey{Name: s.Name}, policy)
		return errors.Join(err, sameAs(want, policy.Status.ClusterCounts), sameAs(policy.Generation, policy.Status.ObservedGeneration))
	})
}

func (s *steeredFleet) changeUnderMissingPolicy(t *testing.T) {
	f := s.fleet(t)
	fixture.CreatePack(t, f.APIServer, "company-v1", "values: [{name: all, set: {ntp: {}}}]")
	fixture.WaitPack(t, f.APIServer, "company-v1", v1alpha1.ReadyCondition, v1alpha1.ValidReason, "")
	f.Update(s.class, func() {
		settings := s.class.Spec.Patches[0].External.Settings
		settings["values.ntp"] = ntpServer("new.example.com")
		settings["packs"] = "company-v1"
	})
	f.WaitRollout(v1alpha1.WaitingReason, "which does not exist", s.canary, s.first, s.later)
	s.want(t, s.reader, "status", 0, "There is no RolloutPolicy.", "NAME/canary, NAME/first, NAME/later\n", "RolloutPolicy NAME, which does not exist")
	s.want(t, s.reader, "status NAME", 1, `Error: there is no RolloutPolicy "NAME"`)
	s.want(t, s.operator, "admit first", 1, "no RolloutPolicy has ClusterClass NAME/small", "which does not exist")
	fixture.WaitMetric(t, s.Capivara, 0, "capivara_rollout_ready", "policy="+s.Name)

	s.canary.Hold()
	s.policy = f.CreatePolicy(canaryThenApproval)
	f.WaitRollout(v1alpha1.RollingOutReason, "the control plane", s.canary)
	f.WaitRollout(v1alpha1.WaitingReason, "waits for wave canary", s.first, s.later)
	fixture.WaitMetric(t, s.Capivara, 1, "capivara_rollout_ready", "policy="+s.Name)
	s.waitStatus(t, v1alpha1.ClusterCounts{Clusters: 3, RollingOut: 1, Waiting: 2})
	text := s.want(t, s.reader, "status NAME", 0, "0 of 3 Clusters up to date", "Change for 3 Clusters of NAME/small:\n",
		"Settings: packs (added), values.ntp (changed)\n", "Packs: company-v1 (added)\n", "Rolling out (1):\n  NAME/canary\n", "Waiting (2):\n  NAME/first, NAME/later\n")
	if text += s.want(t, s.reader, "status -o json", 0, `"values.ntp"`); strings.Contains(text, "example.com") {
		t.Errorf("the status has a setting's value:\n%s", text)
	}
	s.want(t, s.operator, "status", 0, "What differs is unknown, because you may not get SettingsRevisions", "Waiting (2):")

	var err error
	s.watch, err = s.Add(process.Spec{Name: "watch", Path: fixture.CapivaraBinary(t), Args: []string{"rollout", "status", "--watch", "-o=json", "--kubeconfig=" + s.reader}})
	fixture.Must(t, err)
	fixture.Must(t, s.watch.Launch())
	s.waitWatched(t, `"RollingOut"`)
}

func (s *steeredFleet) waitWatched(t *testing.T, text string) {
	t.Helper()
	fixture.Eventually(t, "the watch has printed "+text, func() error { return wantError(errors.New(s.watch.Log()), text) })
}

func (s *steeredFleet) haltAndRetry(t *testing.T) {
	f := s.fleet(t)
	s.want(t, s.operator, "retry NAME", 0, "is not halted")
	f.Update(s.policy, func() { s.policy.Spec.Deadline = "1s" })
	f.WaitPolicy(v1alpha1.HaltedCondition, v1alpha1.ClusterFailedReason, "canary")
	f.WaitRollout(v1alpha1.FailedReason, "", s.canary)
	s.want(t, s.reader, "status", 0, "Halted:\n  Cluster NAME/canary failed at 20", "missed the deadline of 1s", "Failed (1):\n  NAME/canary\n")
	s.waitWatched(t, "missed the deadline")

	f.Update(s.policy, func() { s.policy.Spec.Deadline = "" })
	s.want(t, s.reader, "retry NAME", 1, `cannot patch resource "rolloutpolicies"`)
	s.want(t, s.operator, "retry NAMEs", 1, `did you mean "NAME"?`)
	s.want(t, s.operator, "retry NAME", 0, "go on after the failure of NAME/canary")
	f.WaitPolicy(v1alpha1.HaltedCondition, v1alpha1.NotHaltedReason, "")
	s.canary.Release()
	f.WaitRollout(v1alpha1.UpToDateReason, "", s.canary)
}

func (s *steeredFleet) admitAndApprove(t *testing.T) {
	f := s.fleet(t)
	f.EditCluster(s.later, func(c *clusterv1.Cluster) { c.Spec.Paused = new(true) })
	f.WaitRollout(v1alpha1.WaitingReason, "it is paused", s.later)
	f.WaitRollout(v1alpha1.WaitingReason, "approval", s.first)
	s.want(t, s.reader, "status", 0, "Left out (1):\n  NAME/later\n", "run `capivara rollout approve NAME production`")

	plain := fixture.Cluster{Name: "plain", Class: f.AddClass(fixture.FleetClass{Name: "plain"}).Name}.Object()
	plain.Spec.Paused = new(true)
	f.Create(plain)
	s.want(t, s.operator, "admit plain", 1, "Cluster NAME/plain takes each change at once")
	s.want(t, s.operator, "admit frist", 1, `did you mean "first"?`)
	s.want(t, s.operator, "admit first -n default", 1, `there is no Cluster "first" in the namespace "default"`)
	s.want(t, s.operator, "admit later", 1, "is paused")
	s.want(t, s.operator, "admit canary", 0, "is up to date")
	s.first.Hold()
	s.want(t, s.Kubeconfig, "admit NAME/first", 0, "Admitted Cluster NAME/first", "values.ntp (changed)")
	f.WaitRollout(v1alpha1.RollingOutReason, "the control plane", s.first)
	s.want(t, s.operator, "admit first", 0, "already admitted")

	f.EditCluster(s.later, func(c *clusterv1.Cluster) { c.Spec.Paused = nil })
	f.WaitRollout(v1alpha1.WaitingReason, "approval", s.later)
	s.want(t, s.operator, "approve NAME prod", 1, `did you mean "production"?`)
	s.want(t, s.operator, "approve NAME canary", 1, "needs no approval")
	s.want(t, s.Kubeconfig, "approve NAME production", 0, "for 2 Clusters in wave production", "values.ntp (changed)", "company-v1 (added)")
	s.want(t, s.operator, "approve NAME production", 0, "already approved")
	s.first.Release()
	f.WaitRollout(v1alpha1.UpToDateReason, "", s.first, s.later)
	f.WaitUserData("new.example.com", s.first, s.later)
	s.waitStatus(t, v1alpha1.ClusterCounts{Clusters: 3, UpToDate: 3})
	s.want(t, s.operator, "approve NAME production", 1, "there is nothing to approve")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

// approveWhileThePolicyChanges stops Capivara, and writes the status in its place just before the approval arrives.
func (s *steeredFleet) approveWhileThePolicyChanges(t *testing.T) {
	s.Capivara.Kill()
	editStatus := func(edit func(*v1alpha1.RolloutPolicyStatus)) {
		s.policy = &v1alpha1.RolloutPolicy{}
		fixture.Must(t, s.Client.Get(t.Context(), client.ObjectKey{Name: s.Name}, s.policy))
		edit(&s.policy.Status)
		fixture.Must(t, s.Client.Status().Update(t.Context(), s.policy))
	}
	approveDuring := func(edit func(*v1alpha1.RolloutPolicyStatus)) error {
		editOnce := sync.OnceFunc(func() { editStatus(edit) })
		config := rest.CopyConfig(s.Config)
		config.WrapTransport = transport.WrapperFunc(func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(request *http.Request) (*http.Response, error) {
				if request.Method == http.MethodPatch {
					editOnce()
				}
				return next.RoundTrip(request)
			})
		})
		c, err := rolloutcli.NewClient(config, func(warning string) { t.Error(warning) })
		fixture.Must(t, err)
		_, err = c.Approve(t.Context(), s.Name, "production")
		return err
	}
	approval := func() string {
		fixture.Must(t, s.Client.Get(t.Context(), client.ObjectKey{Name: s.Name}, s.policy))
		return s.policy.Annotations[v1alpha1.ApprovalAnnotationPrefix+"production"]
	}

	before := approval()
	editStatus(func(status *v1alpha1.RolloutPolicyStatus) {
		status.Classes[0].Revision = "seen"
		status.Waves[1].UpToDate = 0
	})
	err := approveDuring(func(status *v1alpha1.RolloutPolicyStatus) { status.Classes[0].Revision = "unseen" })
	fixture.Must(t, errors.Join(wantError(err, "the rollout changed while this command ran"), sameAs(before, approval())))
	fixture.Must(t, approveDuring(func(status *v1alpha1.RolloutPolicyStatus) { status.Waiting++ }))
	if got := approval(); !strings.Contains(got, "unseen") {
		t.Errorf("an edit of the counts kept the approval from being written: %q", got)
	}

	s.For(t).Update(s.policy, func() { s.policy.Spec.MaxConcurrentPools = 2 })
	s.want(t, s.operator, "approve NAME production", 1, "is from before its last edit")
	s.want(t, s.reader, "status", 0, "has not yet seen the last edit")
}

func (s *steeredFleet) watchThroughRestart(t *testing.T) {
	const outage = "Warning: the API server does not answer"
	s.waitWatched(t, `"current": false`)
	s.KubeAPIServer.Kill()
	s.waitWatched(t, outage)
	fixture.Must(t, s.KubeAPIServer.Start(t.Context()))
	s.For(t).Update(s.policy, func() { s.policy.Spec.Paused = true })
	s.waitWatched(t, `"paused": true`)

	printed := s.watch.Log()
	s.For(t).Update(s.policy, func() { s.policy.Labels = map[string]string{"not": "shown"} })
	fixture.Consistently(t, 3*time.Second, "an edit that changes no status prints nothing", func() error { return sameAs(printed, s.watch.Log()) })
	fixture.Must(t, s.watch.Stop())

	var documents strings.Builder
	for line := range strings.Lines(printed) {
		if !strings.HasPrefix(line, "Warning: ") {
			documents.WriteString(line)
		}
	}
	var last json.RawMessage
	for decoder := json.NewDecoder(strings.NewReader(documents.String())); decoder.More(); {
		var next json.RawMessage
		if err := decoder.Decode(&next); err != nil || slices.Equal(last, next) {
			t.Fatalf("the watch printed something that is not JSON, or a status twice: %v\n%s", err, printed)
		}
		last = next
	}
	if got := strings.Count(printed, outage); got != 1 {
		t.Errorf("the watch told of the outage %d times", got)
	}
}
