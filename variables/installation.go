package variables

import "capivara.dev/capivara/variables/internal/builtin"

// Installation says what the controllers beside the hooks leave out. In the zero value, they act on every value.
type Installation struct {
	WithoutControllers bool
	// Namespace, if set, is the only one that the controllers watch.
	Namespace string
	// WithoutArgoCD is true if the controllers have no namespace for Argo CD.
	WithoutArgoCD bool
}

// MissingController returns the function for [Topology.MissingController], for a Cluster and its class in these namespaces.
func (in Installation) MissingController(clusterNamespace, classNamespace string) func(variable string) (cause, remedy string) {
	return func(variable string) (cause, remedy string) {
		switch {
		case in.WithoutControllers:
			return "Capivara runs without its controllers", "install Capivara without --controllers=false, config/hooks-only or the chart's hooksOnly"
		case in.Namespace != "" && (clusterNamespace != in.Namespace || classNamespace != in.Namespace):
			return "Capivara's controllers need the Cluster and its class to be in the namespace " + in.Namespace, "run Capivara without --namespace"
		case in.WithoutArgoCD && variable == builtin.ArgoCDName:
			return "Capivara runs without --argocd-namespace", "set that flag, or the chart's argoCD.namespace"
		}
		return "", ""
	}
}
