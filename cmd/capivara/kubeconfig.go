package main

import (
	"cmp"
	"errors"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"capivara.dev/capivara/internal/cli"
)

// kubeconfigFlags say how to reach the management cluster.
type kubeconfigFlags struct{ kubeconfig, context string }

func (k *kubeconfigFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&k.kubeconfig, "kubeconfig", "", "The management cluster's kubeconfig, if not KUBECONFIG or ~/.kube/config")
	flags.StringVar(&k.context, "context", "", "The kubeconfig's context to use")
}

// load returns the namespace that was given, or else the context's. alternative says what to do without a kubeconfig.
func (k *kubeconfigFlags) load(givenNamespace, alternative string) (config *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = k.kubeconfig
	overrides := &clientcmd.ConfigOverrides{CurrentContext: k.context}
	overrides.Context.Namespace = givenNamespace
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	config, err = loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("there is no kubeconfig; give the management cluster's with --kubeconfig, or " + alternative)
	} else if err != nil {
		return nil, "", err
	}
	namespace, _, err = loader.Namespace()
	return config, namespace, err
}

// loadUnlessFiles returns nil if the input has files. Either way, it gives the input a namespace.
func (k *kubeconfigFlags) loadUnlessFiles(input *cli.Input, alternative string) (config *rest.Config, err error) {
	switch {
	case len(input.Files) == 0:
		config, input.Namespace, err = k.load(input.Namespace, alternative)
	case *k != kubeconfigFlags{}:
		err = errors.New("-f reads everything from files, so --kubeconfig and --context do not apply")
	default:
		input.Namespace = cmp.Or(input.Namespace, metav1.NamespaceDefault)
	}
	return config, err
}
