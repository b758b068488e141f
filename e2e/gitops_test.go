//go:build gitops

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

func applyManifest(t *testing.T, s *stack.APIServer, manifest string) {
	t.Helper()
	_, err := s.Kubectl(t.Context(), manifest, "apply", "--validate=strict", "-f", "-")
	fixture.Must(t, err)
}

// prints returns a check that kubectl's output has a text.
func prints(t *testing.T, s *stack.APIServer, args, text string) func() error {
	return func() error {
		output, err := s.Kubectl(t.Context(), "", strings.Fields(args)...)
		if err == nil && !strings.Contains(output, text) {
			err = fmt.Errorf("kubectl %s lacks %q:\n%s", args, text, output)
		}
		return err
	}
}

// TestGitOpsGuide follows docs/gitops.md with both tools at once. Each has a repository with a ConfigMap of its own.
func TestGitOpsGuide(t *testing.T) {
	const guideURL = "https://git.example.com/payments/apps.git"
	in := newArgoCDInstallation(t)
	startArgoCD(t, in.APIServer)
	startFlux(t, in.APIServer)
	repositories := map[string]gitRepository{"flux": newGitRepository(t), "argocd": newGitRepository(t)}
	commit := func(version string) {
		for tool, repository := range repositories {
			repository.commit("shop/shop.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+tool+", namespace: default}, data: {version: "+version+"}}")
		}
	}
	bothHave := func(version string) func() error {
		return prints(t, in.workload, "get configmaps flux argocd -o jsonpath={..version}", version+" "+version)
	}
	commit("first")

	// Everything is there before the Cluster has a kubeconfig, as when it is all in one commit.
	r := in.createFromTheGuide(t)
	applyManifest(t, in.APIServer, argoCDProject("payments"))
	applicationSet := edited(t, guideBlock(t, "kind: ApplicationSet"), guideURL, repositories["argocd"].url)
	applyManifest(t, in.APIServer, applicationSet)
	applyManifest(t, in.APIServer, edited(t, guideBlock(t, "kind: GitRepository"), guideURL, repositories["flux"].url))
	applyManifest(t, in.APIServer, guideBlock(t, "kind: Kustomization"))
	r.ns.ProvisionAt(r.cluster, in.workload)
	for _, commands := range []string{"wait kustomization/", "wait application/"} {
		shellIn(t, r.ns).follow(t, strings.ReplaceAll(guideBlock(t, commands), "=15m", "=3m"))
	}
	fixture.Must(t, bothHave("first")())

	// The new credentials have no rights at first, so that each tool's error shows that it has them. Flux would
	// otherwise wait for its interval of ten minutes.
	const account, application = "system:serviceaccount:default:rotated", "-n argocd get application shop.payments.prod -o jsonpath={.status}"
	fixture.Must(t, in.workload.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "rotated"}}))
	token, err := in.workload.Token(t.Context(), "default", "rotated")
	fixture.Must(t, err)
	in.setKubeconfig(t, r.ns, r.cluster.Name, func(cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		cluster.Server, user.Token = in.workload.Config.Host, token
	})
	fixture.Eventually(t, "Flux uses the new token", prints(t, in.APIServer, "-n payments get kustomization prod-shop -o jsonpath={.status}", account))
	fixture.Eventually(t, "Argo CD uses the new token", prints(t, in.APIServer, application, account))
	_, err = in.workload.Kubectl(t.Context(), "", "create", "clusterrolebinding", "rotated", "--clusterrole=cluster-admin", "--user="+account)
	fixture.Must(t, err)
	commit("second")
	_, err = r.ns.Kubectl("", "annotate", "gitrepository", "apps", "reconcile.fluxcd.io/requestedAt=now")
	fixture.Must(t, err)
	fixture.Eventually(t, "both tools have synced with the new token", bothHave("second"))

	const labelled, unlabelled = "{project: payments, labels: {env: prod}}", "{project: payments}"
	register := func(value string) { r.ns.SetVariables(r.cluster, fixture.Variables{"argoCD": value}) }
	applicationIsGone := func() error { return wantError(prints(t, in.APIServer, application, "")(), "NotFound") }
	// The workload cluster has no garbage collector, so what Argo CD deletes there keeps its finalizer.
	deleted := prints(t, in.workload, "get configmap argocd -o jsonpath={.metadata}", "deletionTimestamp")
	for _, value := range []string{"", unlabelled} {
		register(value)
		fixture.Eventually(t, "the Application is gone", applicationIsGone)
		fixture.Must(t, errors.Join(bothHave("second")(), wantError(deleted(), "lacks")))
		register(labelled)
		fixture.Eventually(t, "the Application is back", prints(t, in.APIServer, application, `"status":"Synced"`))
	}

	applyManifest(t, in.APIServer, edited(t, applicationSet, "preserveResourcesOnDeletion: true", "preserveResourcesOnDeletion: false"))
	fixture.Eventually(t, "the Application has a finalizer", prints(t, in.APIServer, "-n argocd get applications -o jsonpath={..finalizers}", "resources-finalizer"))
	register(unlabelled)
	fixture.Eventually(t, "without the guide's setting, what was synced goes with the label", deleted)
}

// TestGitOpsChart lets Argo CD install, upgrade and remove the chart, with pruning and self-healing.
func TestGitOpsChart(t *testing.T) {
	const namespace, application = stack.SystemNamespace, "-n argocd get application capivara -o jsonpath="
	c := newChartCluster(t)
	fixture.NewNamespaceIn(t, c.Management).RequireGarbageCollector()
	// Argo CD waits for the status of the PodDisruptionBudget.
	c.GarbageCollector.Kill()
	c.GarbageCollector.Args = append(c.GarbageCollector.Args, "--controllers=disruption")
	fixture.Must(t, c.GarbageCollector.Start(t.Context()))
	c.kubectl(t, "create namespace "+namespace)
	c.kubectl(t, "create namespace "+argoCDNamespace)
	c.writeCertificate(t, namespace, "own", "capivara."+namespace+".svc")
	startArgoCD(t, c.APIServer)

	repository := newGitRepository(t)
	fixture.Must(t, os.CopyFS(filepath.Join(repository.dir, "charts", "capivara"), os.DirFS(chartDir)))
	values := codeBlocks(t, "docs/helm.md", "yaml")[0] + "certificate: {existingSecret: own}\n"
	commit := repository.commit("values.yaml", values)
	applyManifest(t, c.APIServer, argoCDProject("default"))
	applyManifest(t, c.APIServer, edited(t, codeBlocks(t, "docs/helm.md", "yaml")[1], "https://git.example.com/platform.git", repository.url))

	// sync does what the kubelets would, and returns once Argo CD has no more to do.
	sync := func(image string, beforeRollout func() error) {
		fixture.Eventually(t, "Argo CD has applied the Deployment", prints(t, c.APIServer, "-n capivara-system get deployment capivara -o jsonpath={..image}", image))
		fixture.Consistently(t, 3*time.Second, "the ExtensionConfig waits for the rollout", beforeRollout)
		c.rollOut(t, namespace)
		job := &batchv1.Job{}
		fixture.Eventually(t, "Argo CD has created the Job", func() error {
			return c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: registerName}, job)
		})
		if log, err := c.runJob(t, job, func() {}); err != nil {
			t.Fatalf("%v:\n%s", err, log)
		}
		const status = "{.status.sync.status},{.status.health.status},{.status.operationState.phase},{.status.operationState.syncResult.revision}"
		done := prints(t, c.APIServer, application+status, "Synced,Healthy,Succeeded,"+commit)
		fixture.Eventually(t, "the sync has succeeded", done)
		started := c.kubectl(t, application+"{.status.operationState.startedAt}")
		fixture.Consistently(t, 12*time.Second, "Argo CD finds nothing to heal or prune", func() error {
			return errors.Join(done(), prints(t, c.APIServer, application+"{.status.operationState.startedAt}", started)())
		})
	}
	sync("capivara:v", c.hasNoExtensionConfig(t))
	installed := c.extensionConfig(t)
	ns := fixture.NewNamespaceIn(t, c.Management)
	ns.CreateClass(fixture.Class{})
	cluster := ns.CreateCluster(fixture.Cluster{})
	specs := ns.MachineSpecs()

	values = edited(t, edited(t, values, "image:\n", "image:\n  tag: next\n"), "  settings:\n", "  settings:\n    argoCDProjects: a\n")
	commit = repository.commit("values.yaml", values)
	sync("capivara:next", func() error { return sameAs(installed.Spec, c.extensionConfig(t).Spec) })
	upgraded := c.extensionConfig(t)
	ns.WaitReconciled(cluster.Name)
	fixture.Must(t, errors.Join(sameAs(installed.UID, upgraded.UID), sameAs("a", upgraded.Spec.Settings["argoCDProjects"]), ns.Unchanged(specs)()))

	c.kubectl(t, "-n argocd delete application capivara --timeout=3m")
	c.stopReplica(t)
	fixture.Eventually(t, "the ExtensionConfig is gone", c.hasNoExtensionConfig(t))
	fixture.Must(t, errors.Join(sameAs("", c.kubectl(t, "-n capivara-system get deployments -o name")),
		sameAs("company-v1", c.kubectl(t, "get variablepack company-v1 -o jsonpath={.metadata.name}{.metadata.deletionTimestamp}")),
		sameAs("", c.kubectl(t, "get crd variablepacks.capivara.dev -o jsonpath={.metadata.deletionTimestamp}"))))
}
