package e2e

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// The Clusters in this file are never provisioned, so Cluster API neither rewrites nor uses their kubeconfigs.

const privateToken = "s3cret-token"

type kubeconfigEdit = func(*clientcmdapi.Cluster, *clientcmdapi.AuthInfo)

// newClass returns a new namespace with a class that offers argoCD.
func (in argoCDInstallation) newClass(t *testing.T, settings map[string]string) *fixture.Namespace {
	t.Helper()
	ns := fixture.NewNamespaceIn(t, in.Management)
	ns.CreateClass(fixture.Class{Variables: "argoCD", Settings: settings})
	return ns
}

// serverOf returns an address that only this Cluster has, on the workload cluster's port.
func (in argoCDInstallation) serverOf(ns *fixture.Namespace, cluster string) string {
	return in.workload.Config.Host + "/" + ns.Name + "/" + cluster
}

// setKubeconfig writes a Cluster's kubeconfig, which is valid unless edit changes that.
func (in argoCDInstallation) setKubeconfig(t *testing.T, ns *fixture.Namespace, name string, edit kubeconfigEdit) {
	t.Helper()
	cluster := &clientcmdapi.Cluster{Server: in.serverOf(ns, name), CertificateAuthorityData: in.workload.CA.Cert}
	user := &clientcmdapi.AuthInfo{Token: privateToken}
	if edit != nil {
		edit(cluster, user)
	}
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{name: cluster}, AuthInfos: map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts: map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}}, CurrentContext: name,
	})
	fixture.Must(t, err)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: name + "-kubeconfig"}}
	fixture.Must(t, client.IgnoreAlreadyExists(ns.Client.Create(t.Context(), secret)))
	ns.Update(secret, func() {
		metav1.SetMetaDataLabel(&secret.ObjectMeta, clusterv1.ClusterNameLabel, name)
		secret.Data = map[string][]byte{"value": text}
	})
}

func withServer(server string) kubeconfigEdit {
	return func(cluster *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) { cluster.Server = server }
}

func createForArgoCD(t *testing.T, ns *fixture.Namespace, name, value string) registration {
	t.Helper()
	return watchArgoCD(t, ns, ns.CreateCluster(fixture.Cluster{Name: name, Variables: fixture.Variables{"argoCD": value}}))
}

// register creates a Cluster with a valid kubeconfig, and waits until it is registered.
func (in argoCDInstallation) register(t *testing.T, ns *fixture.Namespace, name string) registration {
	t.Helper()
	in.setKubeconfig(t, ns, name, nil)
	r := createForArgoCD(t, ns, name, "{enabled: true}")
	r.waitReason("Registered")
	return r
}

func (r registration) deleteCluster() {
	r.t.Helper()
	fixture.Must(r.t, r.ns.Client.Delete(r.t.Context(), r.cluster))
	waitClusterGone(r.t, r.ns, r.cluster.Name)
}

func (in argoCDInstallation) editKubeconfig(t *testing.T) {
	ns := in.newClass(t, nil)
	ns.Create(otherProvidersSecret("test-user-kubeconfig"))
	lookAlike := createForArgoCD(t, ns, "test-user", "{enabled: true}")
	lookAlike.waitReason("KubeconfigRefused", "cluster.x-k8s.io/cluster-name=test-user")
	fixture.Must(t, lookAlike.hasNoSecret())

	r := in.register(t, ns, "test")
	before := r.secret().Data
	for _, tc := range []struct {
		reason, part string
		edit         kubeconfigEdit
	}{
		{"KubeconfigRefused", "has exec,", func(_ *clientcmdapi.Cluster, u *clientcmdapi.AuthInfo) {
			u.Exec = &clientcmdapi.ExecConfig{Command: "no-such-plugin"}
		}},
		{"ManagementCluster", "", withServer(in.Config.Host)},
		{"KubeconfigRefused", "has proxy-url,", func(c *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) { c.ProxyURL = in.workload.Config.Host }},
		{"ManagementCluster", "", func(c *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) {
			c.Server, c.CertificateAuthorityData = "https://localhost:"+in.Port.String(), in.CA.Cert
		}},
		{"KubeconfigRefused", "has tokenFile,", func(_ *clientcmdapi.Cluster, u *clientcmdapi.AuthInfo) { u.TokenFile = t.TempDir() + "/token" }},
	} {
		in.setKubeconfig(t, ns, "test", tc.edit)
		r.waitReason(tc.reason, tc.part, "test-kubeconfig", "keeps the server and the credentials")
		fixture.Must(t, sameAs(before, r.secret().Data))
	}
	r.waitEvent(corev1.EventTypeWarning, "ManagementCluster", "test-kubeconfig")
	r.set("argoCD", "{project: search}")
	fixture.Eventually(t, "the variable still applies", r.has("search", nil))

	fixture.Must(t, in.workload.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "argo"}}))
	token, err := in.workload.Token(t.Context(), "default", "argo")
	fixture.Must(t, err)
	in.setKubeconfig(t, ns, "test", func(c *clientcmdapi.Cluster, u *clientcmdapi.AuthInfo) {
		c.Server, u.Token = in.workload.Config.Host, token
	})
	r.waitReason("Registered")
	fixture.Must(t, r.reachesAs(in.workload, "system:serviceaccount:default:argo")())
	if said := fmt.Sprint(r.events(), in.Capivara.Log()); strings.Contains(said, token) || strings.Contains(said, privateToken) {
		t.Error("an Event or the log has a token")
	}

	r.set("argoCD", "{enabled: false, project: search}")
	r.waitReason("")
	fixture.Must(t, r.hasNoSecret())
	r.waitEvent(corev1.EventTypeNormal, "ArgoCDSecretDeleted", r.name())
}

func (in argoCDInstallation) meetOtherSecrets(t *testing.T) {
	ns := in.newClass(t, nil)
	in.setKubeconfig(t, ns, "test", nil)
	r := createForArgoCD(t, ns, "test", "{}")
	create := func(name, argoCDName, server string) *corev1.Secret {
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: argoCDNamespace, Name: name, Labels: metadataKeys{"argocd.argoproj.io/secret-type": "cluster"}},
			StringData: map[string]string{"name": argoCDName, "server": server},
		}
		fixture.Must(t, ns.Client.Create(t.Context(), secret))
		return secret
	}
	deleteUntouched := func(secret *corev1.Secret) {
		fixture.Must(t, ns.Client.Delete(t.Context(), secret, client.Preconditions{ResourceVersion: &secret.ResourceVersion}))
	}
	sameSecretName := create("capivara."+r.name(), "theirs", in.serverOf(ns, "theirs"))
	sameServer := create("same-server", "also-theirs", in.serverOf(ns, "test")+"/")
	sameName := create("same-name", r.name(), in.serverOf(ns, "other"))

	for range 2 {
		r.set("argoCD", "")
		r.waitReason("")
		r.set("argoCD", "{enabled: true}")
		r.waitReason("NameConflict", "is not Capivara's")
	}
	deleteUntouched(sameSecretName)
	r.waitReason("ServerConflict")
	fixture.Must(t, errors.Join(r.hasNoSecret(), sameAs(true, strings.Contains(in.Capivara.Log(), "same-server"))))
	deleteUntouched(sameServer)
	r.waitReason("NameConflict", "has the cluster name")
	fixture.Must(t, r.hasNoSecret())
	deleteUntouched(sameName)
	r.waitReason("Registered")

	later := create("later", "later", in.serverOf(ns, "test"))
	r.waitReason("ServerConflict", "keeps the server")
	deleteUntouched(later)
	r.waitReason("Registered")

	// docs/leaving.md takes a Secret over in this way.
	secret := r.secret()
	ns.Update(secret, func() { delete(secret.Labels, "capivara.dev/cluster-name") })
	r.waitReason("NameConflict")
	r.set("argoCD", "")
	r.waitReason("")
	deleteUntouched(secret)
}

func (in argoCDInstallation) competeForOneServer(t *testing.T) {
	namespaces := []*fixture.Namespace{in.newClass(t, nil), in.newClass(t, nil)}
	var all []registration
	fixture.Must(t, in.Capivara.Stop())
	for _, ns := range namespaces {
		for _, name := range []string{"a", "b", "c"} {
			in.setKubeconfig(t, ns, name, withServer(in.serverOf(namespaces[0], "contested")))
			cluster := fixture.Cluster{Name: name, Variables: fixture.Variables{"argoCD": "{enabled: true}"}}.Object()
			ns.Create(cluster)
			all = append(all, watchArgoCD(t, ns, cluster))
		}
	}
	fixture.Must(t, in.Capivara.Start(t.Context()))

	// When the winner gives the server up, one of the others takes it.
	for waiting := len(all) - 1; waiting >= len(all)-2; waiting-- {
		var winner registration
		fixture.Eventually(t, "one Cluster has the server", func() error {
			counts := map[string]int{}
			for _, r := range all {
				cluster := &clusterv1.Cluster{}
				r.ns.Get(r.cluster.Name, cluster)
				if reason := conditions.GetReason(cluster, r.condition); reason != "" {
					counts[reason]++
				}
				if _, err := r.read(); err == nil {
					winner = r
					counts["Secrets"]++
				}
			}
			return sameAs(map[string]int{"Registered": 1, "Secrets": 1, "ServerConflict": waiting}, counts)
		})
		winner.set("argoCD", "")
		winner.waitReason("")
	}
}

func (in argoCDInstallation) keepTheServer(t *testing.T) {
	// The rival is older, and copies all that it can see of the owner.
	rival, owner := in.register(t, in.newClass(t, nil), "test"), in.register(t, in.newClass(t, nil), "test")
	in.setKubeconfig(t, rival.ns, "test", withServer(in.serverOf(owner.ns, "test")))
	rival.waitReason("ServerConflict")
	rival.ns.Update(rival.cluster, func() { rival.cluster.Annotations = owner.secret().Annotations })

	// A Secret that has no Lease gets one.
	fixture.Must(t, in.Client.Delete(t.Context(), &owner.leases()[0]))
	fixture.Eventually(t, "the owner has its Lease again", func() error { return sameAs(1, len(owner.leases())) })

	// The pause keeps the owner from restoring its Secret before the rival has tried.
	owner.pause(true)
	fixture.Must(t, in.Capivara.Stop())
	for _, r := range []registration{owner, rival} {
		fixture.Must(t, in.Client.Delete(t.Context(), r.secret()))
	}
	fixture.Must(t, in.Capivara.Start(t.Context()))
	rival.waitReason("ServerConflict", "first")
	fixture.Must(t, rival.hasNoSecret())
	owner.pause(false)
	fixture.Eventually(t, "the owner's Secret is back", owner.has("", nil))

	in.setKubeconfig(t, owner.ns, "test", withServer(in.serverOf(owner.ns, "elsewhere")))
	rival.waitReason("Registered")
	fixture.Eventually(t, "each has only its present server", func() error { return sameAs([]int{1, 1}, []int{len(owner.leases()), len(rival.leases())}) })
}

func (in argoCDInstallation) narrowTheClass(t *testing.T) {
	var entry struct{ Values []map[string]any }
	fromTheGuide(t, "enforce: true", &entry)
	enforcing := in.newClass(t, map[string]string{"pack": testhook.JSON(map[string]any{"values": entry.Values})})
	in.setKubeconfig(t, enforcing, "test", nil)
	r := watchArgoCD(t, enforcing, enforcing.CreateCluster(fixture.Cluster{}))
	fixture.Eventually(t, "the project is the namespace", r.has(enforcing.Name, nil))

	ns := in.newClass(t, map[string]string{
		"argoCDProjects": "team-*", "kubeconfigMetadataKeys": "env,own,example.com/a,argocd.argoproj.io/*,app.kubernetes.io/*",
		"pack": "{values: [{name: fleet, set: {argoCD: {project: fleet, labels: {baseline: 'on'}}}}]}",
	})
	in.setKubeconfig(t, ns, "test", nil)
	r = watchArgoCD(t, ns, ns.CreateCluster(fixture.Cluster{}))
	fixture.Eventually(t, "the class is not held to its own limits", r.has("fleet", metadataKeys{"baseline": "on"}))

	// Admission applies the class's limits to a value that changes.
	r.set("argoCD", "{enabled: true}")
	for value, refusal := range map[string]string{
		"{project: platform}":                                    "argoCDProjects setting does not allow",
		"{labels: {tier: gold}}":                                 "kubeconfigMetadataKeys setting does not allow",
		"{labels: {argocd.argoproj.io/secret-type: repository}}": "must not belong to Argo CD",
	} {
		err := ns.TryUpdate(r.cluster, func() { r.cluster.Spec.Topology.Variables = fixture.Variables{"argoCD": value}.List() })
		fixture.Must(t, wantError(err, refusal))
	}
	ns.Update(r.cluster, func() {
		maps.Copy(r.cluster.Labels, metadataKeys{"env": "prod", "tier": "gold", "app.kubernetes.io/instance": "clusters"})
		r.cluster.Annotations = metadataKeys{"example.com/a": "1", "example.com/b": "2", "argocd.argoproj.io/tracking-id": "clusters"}
	})
	r.set("argoCD", `{project: team-a, labels: {own: x}, fromCluster: {labels: ["*"], annotations: ["*"]}}`)
	fixture.Eventually(t, "a wildcard selects only allowed keys", r.has("team-a", metadataKeys{"baseline": "on", "own": "x", "env": "prod"}))
	namespace := &corev1.Namespace{}
	fixture.Must(t, in.Client.Get(t.Context(), client.ObjectKey{Name: ns.Name}, namespace))
	fixture.Must(t, sameAs(metadataKeys{
		"example.com/a": "1", "capivara.dev/cluster-uid": string(r.cluster.UID), "capivara.dev/cluster-namespace-uid": string(namespace.UID),
		"capivara.dev/label-keys": "baseline,env,own", "capivara.dev/annotation-keys": "example.com/a",
	}, r.secret().Annotations))

	class := ns.WaitClassReady(fixture.ClassName)
	ns.Update(class, func() {
		maps.Copy(class.Spec.Patches[0].External.Settings, metadataKeys{"argoCDProjects": "team-b", "kubeconfigMetadataKeys": "env"})
	})
	r.waitReason("InvalidVariable", "argoCD.project", "argoCD.labels[own]")
	fixture.Must(t, r.has("fleet", metadataKeys{"baseline": "on", "env": "prod"})())
	in.setKubeconfig(t, ns, "test", func(_ *clientcmdapi.Cluster, u *clientcmdapi.AuthInfo) { u.Token = "rotated" })
	fixture.Eventually(t, "the credentials still follow", func() error { return sameAs(true, strings.Contains(string(r.secret().Data["config"]), `"rotated"`)) })
}

func (in argoCDInstallation) changeWhileDown(t *testing.T) {
	ns := in.newClass(t, nil)
	ns.RequireGarbageCollector()
	isPaused := metadataKeys{"capivara.dev/cluster-paused": "true"}
	resumed := in.register(t, ns, "resumed")
	resumed.pause(true)
	fixture.Eventually(t, "the Secret is marked", resumed.has("", isPaused))
	resumed.pause(false)
	fixture.Eventually(t, "the mark is gone", resumed.has("", nil))
	resumed.deleteCluster()
	fixture.Eventually(t, "the Secret goes with the Cluster", resumed.leftNothing)

	resumed = in.register(t, ns, "resumed-later")
	resumed.pause(true)
	fixture.Eventually(t, "the Secret is marked", resumed.has("", isPaused))
	withNamespace := in.register(t, in.newClass(t, nil), "test")

	deleted, unset, paused, replaced := in.register(t, ns, "deleted"), in.register(t, ns, "unset"), in.register(t, ns, "paused"), in.register(t, ns, "replaced")
	fixture.Must(t, in.Capivara.Stop())
	deleted.deleteCluster()
	resumed.pause(false)
	resumed.deleteCluster()
	// No controller empties a namespace here.
	withNamespace.deleteCluster()
	fixture.Must(t, in.Client.Delete(t.Context(), withNamespace.marker()))
	fixture.Must(t, in.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: withNamespace.ns.Name}}))
	unset.set("argoCD", "")
	paused.pause(true)
	paused.set("argoCD", "")
	replaced.deleteCluster()
	fixture.Must(t, ns.Client.Delete(t.Context(), replaced.kubeconfig()))
	replaced.cluster = fixture.Cluster{Name: "replaced", Variables: fixture.Variables{"argoCD": "{enabled: true}"}}.Object()
	ns.Create(replaced.cluster)
	fixture.Must(t, errors.Join(deleted.has("", nil)(), unset.has("", nil)(), replaced.has("", nil)()))
	fixture.Must(t, in.Capivara.Start(t.Context()))

	fixture.Eventually(t, "the Secrets have caught up", func() error {
		return errors.Join(deleted.leftNothing(), resumed.leftNothing(), withNamespace.leftNothing(), unset.leftNothing(), replaced.hasNoSecret(), paused.has("", isPaused)())
	})
	unset.waitReason("")
	replaced.waitReason("WaitingForSecret")
	paused.pause(false)
	fixture.Eventually(t, "the resumed Cluster loses its Secret", paused.hasNoSecret)
}

func (in argoCDInstallation) watchOneNamespace(t *testing.T) {
	ns := in.newClass(t, nil)
	elsewhere, r := in.register(t, in.newClass(t, nil), "test"), in.register(t, ns, "test")
	fixture.Must(t, in.Capivara.Stop())
	binding := &rbacv1.ClusterRoleBinding{}
	fixture.Must(t, ns.Client.Get(t.Context(), client.ObjectKey{Name: "capivara-system-controllers"}, binding))
	fixture.Must(t, ns.Client.Delete(t.Context(), binding))
	ns.Create(&rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Name: binding.Name}, RoleRef: binding.RoleRef, Subjects: binding.Subjects})
	in.Capivara.Args = append(in.Capivara.Args, "--namespace="+ns.Name)
	fixture.Must(t, in.Capivara.Start(t.Context()))

	r.set("argoCD", "{project: changed}")
	fixture.Eventually(t, "the Secret is changed", r.has("changed", nil))
	r.set("argoCD", "")
	fixture.Eventually(t, "the Secret is deleted", r.hasNoSecret)
	r.set("argoCD", "{project: again}")
	fixture.Eventually(t, "the Secret is created", r.has("again", nil))
	fixture.Consistently(t, time.Second, "another namespace's Secret stays", elsewhere.has("", nil))

	_, err := ns.Management.Kubectl(t.Context(), "", "-n", argoCDNamespace, "delete", "rolebinding", "capivara-argocd")
	fixture.Must(t, err)
	fixture.Eventually(t, "the Role is withdrawn", func() error {
		allowed, _ := ns.Management.Kubectl(t.Context(), "", "-n", argoCDNamespace, "auth", "can-i", "get", "secrets", "--as", capivaraUser)
		return sameAs("no", strings.TrimSpace(allowed))
	})
	r.set("argoCD", "{project: refused}")
	r.waitReason("WriteFailed", "forbidden")
}
