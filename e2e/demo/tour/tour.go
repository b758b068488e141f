// Package tour is the script of `make demo`. All that it shows is the output of the real kubectl, under the command
// that gave it, so a reader can repeat each step.
package tour

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/testutil/programs"
	"capivara.dev/capivara/internal/testutil/provider"
	"capivara.dev/capivara/internal/testutil/stack"
)

const (
	packExample = "examples/pack/"
	quickstart  = "examples/quickstart/"
)

type tour struct {
	out        io.Writer
	root       string
	management *stack.Management
	workload   *stack.APIServer
	provider   *provider.Provider
	cluster    *clusterv1.Cluster
}

// Take applies the examples in namespace, which machines must serve, and writes what Capivara did to out.
func Take(ctx context.Context, out io.Writer, management *stack.Management, workload *stack.APIServer, machines *provider.Provider, namespace string) error {
	root, err := programs.Root()
	if err != nil {
		return err
	}
	t := &tour{out, root, management, workload, machines, &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "demo"}}}
	for i, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"A pack names two fields of a provider, and a class offers them with the provider's own schema", t.installPack},
		{"The provider's own limit refuses a value when the Cluster is applied", t.refuseByProvidersLimit},
		{"Good values arrive in the machine templates, and a pool can override them", t.patchMachines},
		{"With no pack, a class that names Capivara has all these built-in variables", t.discover},
		{"A misspelt field is refused too", t.refuseUnknownField},
		{"Good values reach the control plane, merged with what the class has", t.patch},
		{"The kubeconfig Secret gets its labels and annotations", t.kubeconfig},
		{"A Secret is delivered to the workload cluster, and follows its source", t.deliver},
		{"Under a RolloutPolicy a bad change stops at the canary, and the fleet is spared", t.haltRollout},
		{"Reverting the edit mends the canary, and rolls nothing else", t.revertRollout},
	} {
		fmt.Fprintf(out, "\n== %d. %s\n", i+1, step.title)
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

func (t *tour) discover(ctx context.Context) error {
	if err := t.show(ctx, "apply", "-f", quickstart+"class.yaml"); err != nil {
		return err
	}
	class, err := t.management.WaitClassReady(ctx, client.ObjectKey{Namespace: t.cluster.Namespace, Name: "quickstart"})
	if err != nil {
		return err
	}
	return t.show(ctx, "get", "clusterclass", class.Name, "-o", "jsonpath={.status.variables[*].name}")
}

func (t *tour) refuseUnknownField(ctx context.Context) error {
	return t.showRefusal(ctx, quickstart+"cluster.yaml", "servers:", "server:")
}

// showRefusal applies a file with a mistake in place of some good text, and prints why it was refused.
func (t *tour) showRefusal(ctx context.Context, file, good, mistake string) error {
	_, err := t.applyEdited(ctx, file, good, mistake)
	if err == nil {
		return errors.New("the mistake was accepted")
	}
	fmt.Fprintln(t.out, strings.TrimSuffix(err.Error(), " (exit status 1)"))
	return nil
}

func (t *tour) patch(ctx context.Context) error {
	if err := t.show(ctx, "apply", "-f", quickstart+"secret.yaml", "-f", quickstart+"cluster.yaml"); err != nil {
		return err
	}
	if _, err := t.management.WaitCondition(ctx, t.cluster, clusterv1.ClusterTopologyReconciledCondition, metav1.ConditionTrue); err != nil {
		return err
	}
	return t.show(ctx, "get", "kubeadmcontrolplane", t.cluster.Spec.ControlPlaneRef.Name, "-o", "jsonpath={.spec.kubeadmConfigSpec}")
}

func (t *tour) kubeconfig(ctx context.Context) error {
	fmt.Fprintln(t.out, "\nThe stand-in infrastructure provider reports that the Cluster's endpoint is up.")
	if err := t.management.Provision(ctx, client.ObjectKeyFromObject(t.cluster), t.workload); err != nil {
		return err
	}
	if _, err := t.management.WaitCondition(ctx, t.cluster, "KubeconfigMetadataApplied", metav1.ConditionTrue); err != nil {
		return err
	}
	return errors.Join(
		t.show(ctx, "get", "secret", "demo-kubeconfig", "-o", "jsonpath={.metadata.labels}"),
		t.show(ctx, "get", "secret", "demo-kubeconfig", "-o", "jsonpath={.metadata.annotations}"),
	)
}

func (t *tour) deliver(ctx context.Context) error {
	if _, err := t.management.WaitCondition(ctx, t.cluster, "WorkloadSecretsDelivered", metav1.ConditionTrue); err != nil {
		return err
	}
	read := []string{"-n", "kube-system", "get", "secret", "image-credentials", "-o", "go-template={{.data.token | base64decode}}"}
	showCopy := func(stale string) (token string, err error) {
		err = stack.Poll(ctx, func() error {
			if token, err = t.workload.Kubectl(ctx, "", read...); err == nil && token == stale {
				return errors.New("the copy has not changed")
			}
			return err
		})
		t.print(append([]string{"--kubeconfig", "workload"}, read...), token)
		return token, err
	}
	first, err := showCopy("")
	if err != nil {
		return err
	}
	if err := t.show(ctx, "patch", "secret", "image-credentials", "-p", `{"stringData": {"token": "rotated"}}`); err != nil {
		return err
	}
	_, err = showCopy(first)
	return err
}

func (t *tour) showFile(file string) error {
	text, err := os.ReadFile(filepath.Join(t.root, file))
	fmt.Fprintf(t.out, "\n$ cat %s\n%s", file, text)
	return err
}

// applyEdited applies a file with one text in place of another, and prints that command.
func (t *tour) applyEdited(ctx context.Context, file, old, edited string) (string, error) {
	text, err := os.ReadFile(filepath.Join(t.root, file))
	if err != nil {
		return "", err
	}
	fmt.Fprintf(t.out, "\n$ sed 's/%s/%s/' %s | kubectl apply -f -\n", old, edited, file)
	return t.management.Kubectl(ctx, strings.Replace(string(text), old, edited, 1), "-n", t.cluster.Namespace, "apply", "-f", "-")
}

// show runs kubectl against the management cluster, and prints the command and its output.
func (t *tour) show(ctx context.Context, args ...string) error {
	actual := []string{"-n", t.cluster.Namespace}
	for _, arg := range args {
		if strings.HasPrefix(arg, "examples/") {
			arg = filepath.Join(t.root, arg)
		}
		actual = append(actual, arg)
	}
	output, err := t.management.Kubectl(ctx, "", actual...)
	t.print(args, output)
	return err
}

var needsQuotes = regexp.MustCompile(`[^\w./-]`)

// print shows JSON as YAML, which is easier to read.
func (t *tour) print(args []string, output string) {
	fmt.Fprint(t.out, "\n$ kubectl")
	for _, arg := range args {
		if needsQuotes.MatchString(arg) {
			arg = "'" + arg + "'"
		}
		fmt.Fprint(t.out, " ", arg)
	}
	if converted, err := yaml.JSONToYAML([]byte(output)); err == nil && strings.HasPrefix(output, "{") {
		fmt.Fprint(t.out, "   # shown as YAML")
		output = string(converted)
	}
	fmt.Fprintf(t.out, "\n%s\n", strings.TrimSpace(output))
}
