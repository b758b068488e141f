package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// TestHelm has a management cluster of its own, because it restarts the core manager. Its steps run in order.
func TestHelm(t *testing.T) {
	t.Parallel()
	c := newChartCluster(t)
	fixture.NewNamespaceIn(t, c.Management).RequireGarbageCollector()
	for _, name := range []string{"platform", "second", stack.SystemNamespace, argoCDNamespace} {
		fixture.Must(t, c.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: metadataKeys{"pod-security.kubernetes.io/enforce": "restricted"},
		}}))
	}
	_ = t.Run("the real schemas accept every object", c.checkSchemas) &&
		t.Run("an upgrade from the release adds what rollouts need", c.upgradeFromTheRelease) &&
		t.Run("a wrong certificate leaves no ExtensionConfig", c.installWithWrongCertificate) &&
		t.Run("install, upgrade, roll back and uninstall", c.installUpgradeAndUninstall) &&
		t.Run("taking over from Kustomize", c.takeOver)
}

func (c chartCluster) kubectl(t *testing.T, args string) string {
	t.Helper()
	output, err := c.Kubectl(t.Context(), "", strings.Fields(args)...)
	fixture.Must(t, err)
	return strings.TrimSpace(output)
}

func (c chartCluster) extensionConfig(t *testing.T) *runtimev1.ExtensionConfig {
	t.Helper()
	config := &runtimev1.ExtensionConfig{}
	fixture.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Name: stack.ExtensionName}, config))
	return config
}

func (c chartCluster) hasNoExtensionConfig(t *testing.T) func() error {
	return func() error { return sameAs("", c.kubectl(t, "get extensionconfigs -o name")) }
}

func (c chartCluster) checkSchemas(t *testing.T) {
	apply := func(manifests string) error {
		_, err := c.Kubectl(t.Context(), manifests, "apply", "--server-side", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-")
		return err
	}
	for _, values := range []string{"", readFromRoot(t, "e2e/testdata/chart-values.yaml")} {
		manifests, err := helm(t, nil, values, "template", chartDir, "--namespace=platform",
			"--set=image.repository=capivara,metrics.enabled=true,metrics.serviceMonitor.enabled=true")
		fixture.Must(t, errors.Join(err, apply(manifests)))
		for _, field := range []string{"dnsNames", "jobLabel"} {
			fixture.Must(t, wantError(apply(strings.Replace(manifests, field+":", field+"Typo:", 1)), field+"Typo"))
		}
	}
	_, err := helm(t, c.APIServer, "{image: {repository: capivara}, preview: true}", "install", "preview", chartDir, "--namespace=platform")
	fixture.Must(t, wantError(err, "preview is only for helm template"))
}

func (c chartCluster) installWithWrongCertificate(t *testing.T) {
	const values = "{image: {repository: capivara}, hooksOnly: true, certificate: {existingSecret: own}}"
	c.writeCertificate(t, "second", "own", "capivara.elsewhere.svc")
	rollOut := func() { c.rollOut(t, "second") }
	install := []string{"upgrade", "--install", "own", chartDir}
	err := c.helmWithJob(t, "second", values, install, rollOut, "--discovery-timeout=30s")
	fixture.Must(t, errors.Join(wantError(err, "not capivara.second.svc"), wantError(err, "It was deleted again"), c.hasNoExtensionConfig(t)()))
	fixture.Must(t, sameAs("", c.kubectl(t, "get certificates,issuers -A -o name")))

	c.writeCertificate(t, "second", "own", "capivara.second.svc")
	fixture.Must(t, c.helmWithJob(t, "second", values, install, rollOut))
	fixture.Must(t, sameAs("default,-kubeconfig,-openstack,-workloadSecrets", c.extensionConfig(t).Spec.Settings["variables"]))

	// With no controller, a setting makes Cluster API ask for the new image's schemas, once no old pod can answer.
	old := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "second", Name: "old"},
		Spec:       shipped[appsv1.Deployment](t, renderChart(t, "second", values), "Deployment").Spec.Template.Spec,
	}
	old.Labels, old.Spec.NodeName = metadataKeys{"app.kubernetes.io/name": "capivara"}, "node"
	hasRevision := func(want string) func() error {
		return func() error { return sameAs(want, c.extensionConfig(t).Spec.Settings["schemaRevision"]) }
	}
	fixture.Must(t, c.helmWithJob(t, "second", values, append(install, "--set=image.tag=next"), func() {
		fixture.Must(t, errors.Join(c.Client.Create(t.Context(), old), c.Client.Delete(t.Context(), old, client.GracePeriodSeconds(3600))))
		rollOut()
		fixture.Consistently(t, 3*time.Second, "the Job waits for the terminating pod", hasRevision("v0.1.0"))
		fixture.Must(t, c.Client.Delete(t.Context(), old, client.GracePeriodSeconds(0)))
	}))
	fixture.Must(t, hasRevision("next")())

	// Another installation does not take this one's ExtensionConfig, nor delete it.
	before := c.extensionConfig(t)
	c.writeCertificate(t, "platform", "own", "capivara.platform.svc")
	err = c.helmWithJob(t, "platform", values, install, func() { c.rollOut(t, "platform") })
	fixture.Must(t, wantError(err, "does not lead to Service platform/capivara"))
	_, err = helm(t, c.APIServer, "", "uninstall", "own", "--namespace=platform")
	after := c.extensionConfig(t)
	fixture.Must(t, errors.Join(err, sameAs(before.Spec, after.Spec), sameAs(before.OwnerReferences, after.OwnerReferences)))
	c.uninstall(t, "second", "own")
}

func (c chartCluster) uninstall(t *testing.T, namespace, release string) {
	t.Helper()
	_, err := helm(t, c.APIServer, "", "uninstall", release, "--namespace", namespace)
	fixture.Must(t, err)
	c.stopReplica(t)
	fixture.Eventually(t, "the ExtensionConfig is gone", c.hasNoExtensionConfig(t))
}

func (c chartCluster) installUpgradeAndUninstall(t *testing.T) {
	const namespace = "platform"
	// Helm takes no longer name.
	release := strings.Repeat("long-name.", 5) + "123"
	values := edited(t, codeBlocks(t, "docs/helm.md", "yaml")[0], "  settings:\n", "  settings:\n    values.ntp: {servers: [time.example.com]}\n")
	fixture.Must(t, c.helmWithJob(t, namespace, values, []string{"install", release, chartDir}, func() {
		c.restartCoreManager(t)
		fixture.Consistently(t, 2*time.Second, "nothing is registered before a replica answers", c.hasNoExtensionConfig(t))
		certificate := "-n platform get certificate capivara-serving-cert -o jsonpath="
		c.writeCertificate(t, namespace, c.kubectl(t, certificate+"{.spec.secretName}"), c.kubectl(t, certificate+"{.spec.dnsNames[0]}"))
		c.rollOut(t, namespace)
	}))
	installed := c.extensionConfig(t)
	fixture.WaitPack(t, c.APIServer, "company-v1", "InUse", "Used", "")
	fixture.Must(t, sameAs("", c.kubectl(t, "-n argocd get roles -o name")))

	ns := fixture.NewNamespaceIn(t, c.Management)
	ns.CreateClass(fixture.Class{})
	cluster := ns.CreateCluster(fixture.Cluster{})
	specs := ns.MachineSpecs()
	if spec := testhook.JSON(ns.KubeadmControlPlane(cluster).Spec); !strings.Contains(spec, "time.example.com") {
		t.Errorf("the control plane lacks the value of the ExtensionConfig: %s", spec)
	}

	// The upgrade is to a chart whose CRD has changed, which Helm would ignore in crds/.
	next := filepath.Join(t.TempDir(), "capivara")
	fixture.Must(t, os.CopyFS(next, os.DirFS(chartDir)))
	const crdFile = "files/capivara.dev_variablepacks.yaml"
	crd := edited(t, readFromRoot(t, "charts/capivara/"+crdFile), "    categories:\n", "    categories:\n    - next\n")
	fixture.Must(t, os.WriteFile(filepath.Join(next, crdFile), []byte(crd), 0o600))
	upgrade := []string{"upgrade", release, next, "--set=image.tag=next,argoCD.namespace=argocd,extensionConfig.settings.argoCDProjects=a",
		`--set-json=packs.second-v1={"values": [{"name": "a", "set": {"ntp": {}}}]}`}
	fixture.Must(t, c.helmWithJob(t, namespace, values, upgrade, func() {
		fixture.Consistently(t, 2*time.Second, "old replicas get no new setting", func() error { return sameAs(installed.Spec, c.extensionConfig(t).Spec) })
		c.rollOut(t, namespace)
	}))
	upgraded := c.extensionConfig(t)
	fixture.Must(t, errors.Join(sameAs(installed.UID, upgraded.UID), sameAs("a", upgraded.Spec.Settings["argoCDProjects"]),
		sameAs("next", c.kubectl(t, "get crd variablepacks.capivara.dev -o jsonpath={.spec.names.categories[0]}")),
		sameAs("role.rbac.authorization.k8s.io/capivara-argocd", c.kubectl(t, "-n argocd get roles -o name"))))

	changedPack := edited(t, values, "podPidsLimit: 4096", "podPidsLimit: 2048")
	fixture.Must(t, wantError(c.helmWithJob(t, namespace, changedPack, upgrade, func() {}), "applying VariablePack company-v1"))

	fixture.Must(t, c.helmWithJob(t, namespace, "", []string{"rollback", release, "1"}, func() { c.rollOut(t, namespace) }))
	fixture.Must(t, sameAs(installed.Spec, c.extensionConfig(t).Spec))
	ns.WaitReconciled(cluster.Name)
	fixture.Consistently(t, 2*time.Second, "no machine rolls", ns.Unchanged(specs))

	c.uninstall(t, namespace, release)
	c.restartCoreManager(t)
	fixture.Must(t, errors.Join(ns.Unchanged(specs)(),
		sameAs("company-v1;second-v1;", c.kubectl(t, "get variablepacks -o go-template={{range.items}}{{.metadata.name}}{{with.metadata.deletionTimestamp}}{{.}}{{end}};{{end}}")),
		sameAs("", c.kubectl(t, "get crd variablepacks.capivara.dev -o jsonpath={.metadata.deletionTimestamp}")),
		sameAs("", c.kubectl(t, "get -A -o name -l app.kubernetes.io/name=capivara "+
			"deployments,services,serviceaccounts,configmaps,jobs,poddisruptionbudgets,certificates,issuers,roles,rolebindings,clusterroles,clusterrolebindings,"+
			"validatingadmissionpolicies,validatingadmissionpolicybindings"))))
}

func (c chartCluster) takeOver(t *testing.T) {
	const namespace = stack.SystemNamespace
	c.writeCertificate(t, namespace, "capivara-serving-cert", "capivara.capivara-system.svc")
	c.kubectl(t, "apply -k ../config/default")
	c.rollOut(t, namespace)
	c.kubectl(t, `patch extensionconfig capivara --type=merge -p {"spec":{"settings":{"overrides":"Merge"}}}`)
	const uids = "-n capivara-system get deployment/capivara service/capivara extensionconfig/capivara -o jsonpath={.items[*].metadata.uid}"
	before := c.kubectl(t, uids)

	install := []string{"install", "capivara", chartDir, "--take-ownership", "--force-conflicts"}
	fixture.Must(t, c.helmWithJob(t, namespace, "image: {repository: capivara}", install, func() { c.rollOut(t, namespace) }))
	fixture.Must(t, errors.Join(sameAs(before, c.kubectl(t, uids)), sameAs(map[string]string{"overrides": "Merge"}, c.extensionConfig(t).Spec.Settings)))
	c.uninstall(t, namespace, "capivara")
}
