package builtin

import (
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/cluster"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/values"
)

// openStackMutator points the OpenStackCluster at a cloud in a Secret. Machines inherit that from their cluster.
func openStackMutator(variables []string) engine.Mutator {
	return engine.Mutator{
		Matches: func(t engine.Target) bool {
			return t.Group == "infrastructure.cluster.x-k8s.io" && t.Kind == "OpenStackClusterTemplate"
		},
		Reads:  engine.Reads{Variables: variables},
		Mutate: setOpenStackIdentity,
	}
}

func setOpenStackIdentity(doc *document.Document, in engine.Input) []values.Problem {
	if len(in.Values) == 0 {
		return nil
	}
	credentials := in.Values[0].Typed.(*cluster.OpenStack).Credentials
	if credentials == nil || !checkAPIVersion(doc, in.Version) {
		return nil
	}
	identity := fieldpath.New("identityRef")
	// With any other type, the provider would look for another kind of object under the Secret's name.
	if kind := document.Read[string](doc, identity.Child("type")); kind != "" && kind != "Secret" {
		return []values.Problem{{
			Origin: in.Values[0].Origin.At("credentials"),
			Detail: "names a Secret, and the class's identityRef has the type " + kind + "; remove the type from the class, or this field",
		}}
	}
	doc.Set(identity.Child("name"), credentials.SecretName)
	doc.Set(identity.Child("cloudName"), credentials.CloudName())
	return nil
}

func unusedOpenStack(v *values.Value, usage values.Usage) []values.Problem {
	if !usage.Read && v.Typed.(*cluster.OpenStack).Credentials != nil {
		return v.Problem("needs an OpenStackClusterTemplate for its credentials, and this Cluster has none")
	}
	return nil
}
