package variables

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/schema"
)

// The annotations in a schema's x-metadata. Cluster API keeps them in the class's status, where the controllers of this
// and every later release read them, so they are a stored format.
const (
	// variableAnnotation is the plain name, whatever the prefix.
	variableAnnotation = "capivara.dev/variable"
	// digestAnnotation changes with any setting. That changes the class's status, which alone makes Cluster API
	// reconcile the Clusters after an edit of the ExtensionConfig. It is a digest because a proxy URL may hold a password.
	digestAnnotation = "capivara.dev/settings-digest"

	// The rest is on cluster-scope variables only.
	valueAnnotation          = "capivara.dev/value"
	lockedAnnotation         = "capivara.dev/locked"
	secretNamesAnnotation    = "capivara.dev/secret-names"
	kubeconfigKeysAnnotation = "capivara.dev/kubeconfig-metadata-keys"
)

const lockedMessage = "is locked by the class, which sets it for all its Clusters; remove it from the Cluster"

// Definitions returns the variables that the class offers, for DiscoverVariables. Callers must not change the schemas,
// which share most of their memory with those of other calls.
func (s *Settings) Definitions() []clusterv1.ClusterClassVariable {
	digest := s.digest()
	var definitions []clusterv1.ClusterClassVariable
	for _, e := range catalogue {
		if !s.offered[e] {
			continue
		}
		props := s.limits.narrow(e, e.schema())
		if s.locked[e] {
			props = lock(s.nameOf(e), props)
		}
		props.XMetadata.Annotations = map[string]string{variableAnnotation: e.name, digestAnnotation: digest}
		if e.scope == ScopeCluster {
			s.tellControllers(e, props.XMetadata.Annotations)
		}
		definitions = append(definitions, clusterv1.ClusterClassVariable{
			Name:     s.nameOf(e),
			Required: new(false),
			Schema:   clusterv1.VariableSchema{OpenAPIV3Schema: props},
		})
	}
	return definitions
}

// lock makes a schema refuse every value. Cluster API allows no rule on a list itself, so a list needs an item to fail.
func lock(name string, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	var path schema.Path
	if props.Items != nil {
		path, props.MinItems = schema.Path{schema.EachItem}, new(int64(1))
	}
	return path.WithRule(props, clusterv1.ValidationRule{Rule: "false", Message: name + " " + lockedMessage})
}

func (s *Settings) tellControllers(e *entry, annotations map[string]string) {
	if v := s.values[e]; v != nil {
		annotations[valueAnnotation] = v.json
	}
	if s.locked[e] {
		annotations[lockedAnnotation] = "true"
	}
	if s.limits.secretNames != nil {
		annotations[secretNamesAnnotation] = strings.Join(s.limits.secretNames, ",")
	}
	if s.limits.kubeconfigKeys != nil {
		annotations[kubeconfigKeysAnnotation] = strings.Join(s.limits.kubeconfigKeys, ",")
	}
}

func (s *Settings) digest() string {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(s.given)) {
		hash.Write([]byte(strconv.Quote(key) + strconv.Quote(s.given[key])))
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
