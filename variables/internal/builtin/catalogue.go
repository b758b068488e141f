package builtin

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/cluster"
	"capivara.dev/capivara/variables/internal/builtin/controlplane"
	"capivara.dev/capivara/variables/internal/builtin/node"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/shared"
	"capivara.dev/capivara/variables/internal/values"
)

// The names of the variables that the controllers read.
const (
	KubeconfigName      = "kubeconfig"
	OpenStackName       = "openstack"
	WorkloadSecretsName = "workloadSecrets"
	ArgoCDName          = "argoCD"
)

// Catalogue returns the built-in variables, in the order of the reference. The order never affects a patch.
//
// Every new variable must be opt-in. Otherwise its name could collide with a class's own variable, or give the authors
// of Clusters a power that the class's author did not grant.
func Catalogue() values.Catalogue {
	return values.Catalogue{
		define[cluster.Kubeconfig](KubeconfigName, values.ScopeCluster, AboutKubeconfig, nil),
		define[cluster.OpenStack](OpenStackName, values.ScopeCluster, AboutOpenStack, unusedOpenStack),
		workloadSecrets(),
		optIn(define[cluster.ArgoCD](ArgoCDName, values.ScopeCluster, AboutArgoCD, nil)),

		onNodes[node.NTP]("ntp", node.AboutNTP),
		onNodes[node.Users]("users", node.AboutUsers),
		onNodes[node.Proxy]("proxy", node.AboutProxy),
		onNodes[node.TrustedCAs]("trustedCAs", node.AboutTrustedCAs),
		onNodes[node.Registries]("registries", node.AboutRegistries),
		optIn(onNodes[node.CredentialProviders]("credentialProviders", node.AboutCredentialProviders)),
		onNodes[node.Kubelet]("kubelet", node.AboutKubelet),
		onNodes[node.Node]("node", node.AboutNode),
		optIn(onNodes[node.Setup]("nodeSetup", node.AboutSetup)),
		optIn(onNodes[node.ExtraArgs]("extraArgs", node.AboutExtraArgs)),

		onControlPlane[controlplane.APIServer]("apiServer", controlplane.AboutAPIServer),
		onControlPlane[controlplane.OIDC]("oidc", controlplane.AboutOIDC),
		onControlPlane[controlplane.Audit]("audit", controlplane.AboutAudit),
		onControlPlane[controlplane.PodSecurity]("podSecurity", controlplane.AboutPodSecurity),
		optIn(onControlPlane[controlplane.Admission]("admission", controlplane.AboutAdmission)),
		onControlPlane[controlplane.EncryptionAtRest]("encryptionAtRest", controlplane.AboutEncryptionAtRest),
		onControlPlane[controlplane.Metrics]("controlPlaneMetrics", controlplane.AboutMetrics),
		onControlPlane[controlplane.Images]("controlPlaneImages", controlplane.AboutImages),
		onControlPlane[controlplane.CertificateRenewal]("certificateRenewal", controlplane.AboutCertificateRenewal),
		optIn(onControlPlane[controlplane.KubeVIP]("kubeVIP", controlplane.AboutKubeVIP)),
		optIn(onControlPlane[controlplane.KubeProxy]("kubeProxy", controlplane.AboutKubeProxy)),
	}
}

func optIn(d *values.Definition) *values.Definition {
	d.OptIn = true
	return d
}

func workloadSecrets() *values.Definition {
	d := define[cluster.WorkloadSecrets](WorkloadSecretsName, values.ScopeCluster, AboutWorkloadSecrets, nil)
	d.ValidateWith = func(v *values.Value, others values.Values) field.ErrorList {
		var openStack *cluster.OpenStack
		if other := others[OpenStackName]; other != nil {
			openStack, _ = other.Typed.(*cluster.OpenStack)
		}
		return cluster.ValidateTargets(openStack, *v.Typed.(*cluster.WorkloadSecrets))
	}
	return d
}

// variable is the Go type of a built-in variable.
type variable interface{ Bypasses() shared.Bypasses }

// define derives a variable's definition from its Go type.
func define[T variable](name string, scope values.Scope, about shared.About, unused func(*values.Value, values.Usage) []values.Problem) *values.Definition {
	goType := reflect.TypeFor[T]()
	return values.NewDefinition(values.Definition{
		Name: name, Scope: scope, About: about, Decode: decode[T], Unused: unused, Merge: values.MergeRulesOf(goType),
		SecretNames: schema.Tagged(goType, "secretName"), SecretKeys: schema.Tagged(goType, "secretKey"), MetadataKeys: schema.Tagged(goType, "metadataKeys"),
		ArgoCDProjects: schema.Tagged(goType, "argoCDProject"),
		Bypasses:       sync.OnceValue((*new(T)).Bypasses),
		Schema: sync.OnceValue(func() clusterv1.JSONSchemaProps {
			props := schema.Of(goType)
			// A doc comment starts with the Go type's name, which means nothing to users.
			props.Description = values.Capitalise(strings.TrimPrefix(props.Description, goType.Name()+" "))
			return props
		}),
	})
}

// decode returns a *T. If that has a method Validate, it is called for the rules that no schema can state.
func decode[T any](raw []byte) (any, field.ErrorList) {
	var typed any = new(T)
	if err := json.Unmarshal(raw, typed); err != nil {
		return nil, field.ErrorList{{Detail: "holds a number that is not written as a whole number; remove its fraction or exponent"}}
	}
	if validating, ok := typed.(interface{ Validate() field.ErrorList }); ok {
		return typed, validating.Validate()
	}
	return typed, nil
}
