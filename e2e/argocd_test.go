package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

const argoCDNamespace = "argocd"

// argoCDInstallation is a management cluster in which Capivara runs as config/overlays/argocd has it.
type argoCDInstallation struct {
	*stack.Management
	workload *stack.APIServer
}

// registration is a Cluster and its Secret in Argo CD's namespace.
type registration struct{ clusterCondition }

func watchArgoCD(t *testing.T, ns *fixture.Namespace, cluster *clusterv1.Cluster) registration {
	return registration{clusterCondition{t, ns, cluster, "ArgoCDRegistered"}}
}

func (r registration) name() string { return r.ns.Name + "." + r.cluster.Name }

func (r registration) read() (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	return secret, r.ns.Client.Get(r.t.Context(), client.ObjectKey{Namespace: argoCDNamespace, Name: "capivara." + r.name()}, secret)
}

func (r registration) secret() *corev1.Secret {
	r.t.Helper()
	secret, err := r.read()
	fixture.Must(r.t, err)
	return secret
}

func (r registration) hasNoSecret() error {
	if _, err := r.read(); !apierrors.IsNotFound(err) {
		return fmt.Errorf("reading the Secret gave %v", err) //nolint:errorlint // The error may be nil.
	}
	return nil
}

func (r registration) marker() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: r.ns.Name, Name: r.cluster.Name + "-capivara-argocd"}}
}

func (r registration) hasNoMarker() error {
	err := r.ns.Client.Get(r.t.Context(), client.ObjectKeyFromObject(r.marker()), r.marker())
	return sameAs(true, apierrors.IsNotFound(err))
}

// leases returns the Leases of the servers that the Cluster has.
func (r registration) leases() []coordinationv1.Lease {
	var list coordinationv1.LeaseList
	fixture.Must(r.t, r.ns.Client.List(r.t.Context(), &list, client.MatchingLabels{"capivara.dev/cluster-namespace": r.ns.Name, "capivara.dev/cluster-name": r.cluster.Name}))
	return list.Items
}

func (r registration) leftNothing() error {
	return errors.Join(r.hasNoSecret(), r.hasNoMarker(), sameAs(0, len(r.leases())))
}

// has checks the project, and all the labels besides the three that every Secret has.
func (r registration) has(project string, more metadataKeys) func() error {
	return func() error {
		secret, err := r.read()
		want := metadataKeys{"argocd.argoproj.io/secret-type": "cluster", "capivara.dev/cluster-namespace": r.ns.Name, "capivara.dev/cluster-name": r.cluster.Name}
		maps.Copy(want, more)
		return errors.Join(err, sameAs(want, secret.Labels), sameAs(project, string(secret.Data["project"])), sameAs(r.name(), string(secret.Data["name"])))
	}
}

// reachesAs builds a client from the Secret's fields as Argo CD does, and asks the server who it is.
func (r registration) reachesAs(workload *stack.APIServer, user string) func() error {
	return func() error {
		secret, err := r.read()
		if err != nil {
			return err
		}
		var config struct {
			BearerToken     string `json:"bearerToken"`
			TLSClientConfig struct {
				Insecure bool   `json:"insecure"`
				CertData []byte `json:"certData"`
				KeyData  []byte `json:"keyData"`
				CAData   []byte `json:"caData"`
			} `json:"tlsClientConfig"`
		}
		decoder := json.NewDecoder(strings.NewReader(string(secret.Data["config"])))
		decoder.DisallowUnknownFields()
		server := string(secret.Data["server"])
		if err := errors.Join(decoder.Decode(&config), sameAs(workload.Config.Host, server), sameAs(false, config.TLSClientConfig.Insecure)); err != nil {
			return err
		}
		clients, err := kubernetes.NewForConfig(&rest.Config{Host: server, BearerToken: config.BearerToken, TLSClientConfig: rest.TLSClientConfig{
			CertData: config.TLSClientConfig.CertData, KeyData: config.TLSClientConfig.KeyData, CAData: config.TLSClientConfig.CAData,
		}})
		if err != nil {
			return err
		}
		review, err := clients.AuthenticationV1().SelfSubjectReviews().Create(r.t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if err != nil {
			return err
		}
		return sameAs(user, review.Status.UserInfo.Username)
	}
}

func newArgoCDInstallation(t *testing.T) argoCDInstallation {
	t.Helper()
	in := argoCDInstallation{&stack.Management{APIServer: fixture.NewAPIServer(t)}, fixture.NewAPIServer(t)}
	fixture.Must(t, in.StartClusterAPI(t.Context()))
	fixture.Must(t, in.InstallOwnCRDs(t.Context()))
	fixture.Must(t, in.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: argoCDNamespace}}))
	var err error
	in.Capivara, err = in.NewCapivaraFrom(t.Context(), kustomize(t, "config/overlays/argocd"), "--shutdown-delay=0")
	fixture.Must(t, err)
	fixture.Must(t, in.Capivara.Start(t.Context()))
	_, err = in.Register(t.Context(), stack.ExtensionName, in.Capivara.HookURL(), nil)
	fixture.Must(t, err)
	return in
}

// TestArgoCD has a management cluster of its own, because it stops Capivara. Its steps run in order.
func TestArgoCD(t *testing.T) {
	t.Parallel()
	in := newArgoCDInstallation(t)
	t.Run("the guide's Cluster, from its creation to a move", in.followTheGuide)
	t.Run("an edited kubeconfig", in.editKubeconfig)
	t.Run("Secrets of others", in.meetOtherSecrets)
	t.Run("Clusters that want one server at once", in.competeForOneServer)
	t.Run("the first Cluster keeps its server", in.keepTheServer)
	t.Run("the class's limits", in.narrowTheClass)
	t.Run("changes while Capivara is down", in.changeWhileDown)
	t.Run("a move while Capivara is down", in.moveWhileDown)
	t.Run("one namespace needs the component's Role", in.watchOneNamespace)
}

// guideBlock returns the first block of docs/gitops.md that has a text.
func guideBlock(t *testing.T, text string) string {
	t.Helper()
	return blockWith(t, codeBlocks(t, "docs/gitops.md", "yaml|sh"), text)
}

func fromTheGuide(t *testing.T, text string, into any) {
	t.Helper()
	fixture.Must(t, yaml.Unmarshal([]byte(guideBlock(t, text)), into))
}

// createFromTheGuide creates the guide's class, and its Cluster with the variables for both tools.
func (in argoCDInstallation) createFromTheGuide(t *testing.T) registration {
	t.Helper()
	var patch struct{ Settings map[string]string }
	var guide struct{ Argo, Flux clusterv1.Cluster }
	fromTheGuide(t, "default,argoCD", &patch)
	fromTheGuide(t, "name: argoCD", &guide.Argo)
	fromTheGuide(t, "name: kubeconfig", &guide.Flux)

	fixture.Must(t, in.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: guide.Argo.Namespace}}))
	ns := (&fixture.Namespace{Management: in.Management, Name: guide.Argo.Namespace}).For(t)
	ns.CreateClass(fixture.Class{Settings: patch.Settings})
	cluster := fixture.Cluster{Name: guide.Argo.Name}.Object()
	cluster.Spec.Topology.Variables = slices.Concat(guide.Argo.Spec.Topology.Variables, guide.Flux.Spec.Topology.Variables)
	ns.Create(cluster)
	return watchArgoCD(t, ns, ns.WaitReconciled(cluster.Name))
}

func (in argoCDInstallation) followTheGuide(t *testing.T) {
	var applicationSet struct {
		Spec struct {
			Generators []struct {
				Clusters struct{ Selector metav1.LabelSelector }
			}
		}
	}
	var kustomization struct {
		Spec struct {
			KubeConfig struct{ SecretRef corev1.LocalObjectReference }
		}
	}
	fromTheGuide(t, "kind: ApplicationSet", &applicationSet)
	fromTheGuide(t, "kubeConfig:", &kustomization)

	r := in.createFromTheGuide(t)
	ns := r.ns
	r.waitReason("WaitingForSecret")
	fixture.Must(t, r.hasNoSecret())

	ns.ProvisionAt(r.cluster, in.workload)
	r.waitReason("Registered", "payments.prod")
	r.waitEvent(corev1.EventTypeNormal, "ArgoCDSecretWritten", "argocd/capivara.payments.prod")
	own := metadataKeys{"env": "prod"}
	fixture.Must(t, errors.Join(r.has("payments", own)(), r.reachesAs(in.workload, "admin")()))
	fixture.WaitMetric(t, in.Capivara, 1, "capivara_clusters", "condition=ArgoCDRegistered", "status=True")
	selector, err := metav1.LabelSelectorAsSelector(&applicationSet.Spec.Generators[0].Clusters.Selector)
	if err != nil || selector.Empty() || !selector.Matches(labels.Set(r.secret().Labels)) {
		t.Errorf("the ApplicationSet's selector %s does not match the Secret: %v", selector, err)
	}
	fixture.Eventually(t, "Flux's label is on the kubeconfig", r.kubeconfigHas(metadataKeys{"reconcile.fluxcd.io/watch": "Enabled"}, nil))
	fixture.Must(t, sameAs(r.kubeconfig().Name, kustomization.Spec.KubeConfig.SecretRef.Name))

	// The control plane replaces a deleted kubeconfig with one for another user, but it does not watch its Secret.
	first, controlPlane := r.secret(), ns.KubeadmControlPlane(r.cluster)
	fixture.Must(t, ns.Client.Delete(t.Context(), r.kubeconfig()))
	fixture.Eventually(t, "the Secret has the control plane's new credentials", func() error {
		ns.Update(controlPlane, func() {
			metav1.SetMetaDataAnnotation(&controlPlane.ObjectMeta, "example.com/wake", time.Now().Format(time.RFC3339))
		})
		return r.reachesAs(in.workload, "kubernetes-admin")()
	})
	secret := r.secret()
	fixture.Must(t, sameAs(first.UID, secret.UID))

	ns.Update(secret, func() {
		secret.Labels["env"], secret.Labels["theirs"] = "edited", "1"
		delete(secret.Labels, "argocd.argoproj.io/secret-type")
		maps.Copy(secret.Data, secretData(map[string]string{"config": "{}", "project": "edited", "shard": "2"}))
	})
	own["theirs"] = "1"
	fixture.Eventually(t, "edits are repaired and other keys stay", r.has("payments", own))
	fixture.Must(t, errors.Join(r.reachesAs(in.workload, "kubernetes-admin")(), sameAs("2", string(r.secret().Data["shard"]))))
	fixture.Must(t, ns.Client.Delete(t.Context(), secret))
	delete(own, "theirs")
	fixture.Eventually(t, "a deleted Secret is back", r.has("payments", own))
	r.waitReason("Registered")
	version := r.secret().ResourceVersion
	ns.Update(r.cluster, func() { r.cluster.Labels["unselected"] = "x" })
	fixture.Consistently(t, 2*time.Second, "nothing is written while nothing changes", func() error { return sameAs(version, r.secret().ResourceVersion) })

	in.prepareMove(t, r)
	in.move(t, r)
	fixture.Must(t, r.reachesAs(in.workload, "kubernetes-admin")())
	in.expectKept(t, r, r.has("payments", metadataKeys{"env": "prod", "capivara.dev/cluster-paused": "true"}))
}

// prepareMove gives a provisioned Cluster what clusterctl asks for.
func (in argoCDInstallation) prepareMove(t *testing.T, r registration) {
	r.ns.UserData(r.cluster)
	fixture.Must(t, in.Boot(t.Context(), r.ns.FirstMachine(r.cluster), in.workload))
	r.ns.WaitCondition(r.cluster, clusterv1.ClusterControlPlaneInitializedCondition, metav1.ConditionTrue)
	r.ns.WaitCondition(r.ns.FirstMachine(r.cluster), clusterv1.MachineUpToDateCondition, metav1.ConditionTrue)
	fixture.Eventually(t, "the machine has a node", func() error { return sameAs(true, r.ns.FirstMachine(r.cluster).Status.NodeRef.IsDefined()) })
}

// move takes a registered Cluster to the shared management cluster, whose Capivara has no namespace for Argo CD.
func (in argoCDInstallation) move(t *testing.T, r registration) {
	target := fixture.Management(t)
	fixture.Clusterctl(t, "", "move", "--namespace", r.ns.Name, "--kubeconfig", in.Kubeconfig, "--to-kubeconfig", target.Kubeconfig)
	waitClusterGone(t, r.ns, r.cluster.Name)

	moved := watchArgoCD(t, r.ns.In(target), r.cluster)
	moved.waitReason("NotConfigured", "argoCD", "--argocd-namespace")
	waitFailure(t, moved.ns, moved.cluster, clusterv1.ClusterTopologyReconciledCondition, "argoCD: would have no effect")
	fixture.Eventually(t, "the marker that came along is gone", moved.hasNoMarker)
	moved.ns.Update(moved.cluster, func() { moved.cluster.Spec.Paused = new(true) })
}

// expectKept restarts Capivara, checks that a moved Cluster keeps its Secret, and deletes that.
func (in argoCDInstallation) expectKept(t *testing.T, r registration, has func() error) {
	fixture.Eventually(t, "the Secret is marked", has)
	fixture.Must(t, in.Capivara.Stop())
	fixture.Must(t, in.Capivara.Start(t.Context()))
	// Once another Cluster is registered, the controller has seen every Secret.
	in.register(t, in.newClass(t, nil), "witness")
	fixture.Consistently(t, time.Second, "the moved Cluster keeps its Secret", has)
	// The command of the guide frees the workload cluster's address for the other steps.
	_, err := in.Kubectl(t.Context(), "", "-n", argoCDNamespace, "delete", "secret", "capivara."+r.name())
	fixture.Must(t, err)
}

func (in argoCDInstallation) moveWhileDown(t *testing.T) {
	ns := in.newClass(t, nil)
	r := createForArgoCD(t, ns, "moved", "{enabled: true}")
	ns.ProvisionAt(r.cluster, in.workload)
	r.waitReason("Registered")
	in.prepareMove(t, r)
	fixture.Must(t, in.Capivara.Stop())
	in.move(t, r)
	fixture.Must(t, r.has("", nil)())
	fixture.Must(t, in.Capivara.Start(t.Context()))
	in.expectKept(t, r, r.has("", metadataKeys{"capivara.dev/cluster-paused": "true"}))
}
