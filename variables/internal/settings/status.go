package settings

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/values"
)

// These annotations go into a schema's x-metadata. Cluster API keeps them in the class's status, where the controllers
// of this and every later release read them, so they are a stored format.
const (
	// variableAnnotation is the variable's name without a prefix.
	variableAnnotation = "capivara.dev/variable"
	// digestAnnotation changes with any setting, and so changes the class's status. Nothing else makes Cluster API
	// reconcile the Clusters after an edit of the ExtensionConfig. It is a digest because a proxy URL may hold a password.
	// It also changes with any schema, so it shows whether the class has the variables of this version of Capivara.
	digestAnnotation = "capivara.dev/settings-digest"

	// packAnnotation takes the place of variableAnnotation on a pack's variable. It is the VariablePack's name, or empty
	// for the setting pack.
	packAnnotation = "capivara.dev/pack"

	// The others are on cluster-scope variables only.
	valueAnnotation        = "capivara.dev/value"
	lockedAnnotation       = "capivara.dev/locked"
	secretNamesAnnotation  = "capivara.dev/secret-names"
	metadataKeysAnnotation = "capivara.dev/kubeconfig-metadata-keys"
	projectsAnnotation     = "capivara.dev/argocd-projects"
	// packValuesAnnotation holds a storedValues in JSON.
	packValuesAnnotation = "capivara.dev/layers"
)

// limits returns the class's limits by their annotations.
func (s *Settings) limits() map[string]*values.Patterns {
	return map[string]*values.Patterns{secretNamesAnnotation: &s.SecretNames, metadataKeysAnnotation: &s.MetadataKeys, projectsAnnotation: &s.ArgoCDProjects}
}

// Definitions returns the variables that the class offers, with their annotations. All have one digest, which changes
// whenever one of them does, or a setting, or a pack's value that was measured.
func (s *Settings) Definitions() []clusterv1.ClusterClassVariable {
	var definitions []clusterv1.ClusterClassVariable
	for _, offer := range s.Offers {
		advertised := s.Advertise(offer)
		advertised.Schema.OpenAPIV3Schema.XMetadata.Annotations = s.annotations(offer)
		definitions = append(definitions, advertised)
	}
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(s.given)) {
		hash.Write([]byte(strconv.Quote(key) + strconv.Quote(s.given[key])))
	}
	hash.Write(s.schemaDigest)
	hash.Write(jsonvalue.Encode(definitions))
	digest := hex.EncodeToString(hash.Sum(nil)[:8])
	for i := range definitions {
		definitions[i].Schema.OpenAPIV3Schema.XMetadata.Annotations[digestAnnotation] = digest
	}
	return definitions
}

// Digest returns what [Settings.Definitions] wrote, or "" if there are no definitions.
func Digest(definitions []clusterv1.ClusterClassVariable) string {
	if len(definitions) == 0 {
		return ""
	}
	return definitions[0].Schema.OpenAPIV3Schema.XMetadata.Annotations[digestAnnotation]
}

// annotations returns what [FromStatus] needs to know about one offer.
func (s *Settings) annotations(offer values.Offer) map[string]string {
	if offer.FromPack {
		annotations := map[string]string{packAnnotation: offer.Pack}
		maps.Copy(annotations, offer.Schema().XMetadata.Annotations)
		return annotations
	}
	annotations := map[string]string{variableAnnotation: offer.Name}
	if offer.Scope != values.ScopeCluster {
		return annotations
	}
	if offer.Value != nil {
		annotations[valueAnnotation] = string(offer.Value.JSON)
	}
	if len(s.PackValues[offer.Name]) > 0 {
		annotations[packValuesAnnotation] = string(s.storePackValues(offer.Name))
	}
	if offer.Locked {
		annotations[lockedAnnotation] = "true"
	}
	for key, patterns := range s.limits() {
		if *patterns != nil {
			annotations[key] = strings.Join(*patterns, ",")
		}
	}
	return annotations
}

// FromStatus reads the settings of the cluster-scope variables back from a class's status.
func FromStatus(class *clusterv1.ClusterClass, catalogue values.Catalogue) *Settings {
	s := &Settings{Class: values.Class{PackValues: values.PackValues{}}}
	for _, d := range catalogue {
		if d.Scope != values.ScopeCluster {
			continue
		}
		name, annotations := findInStatus(class, d.Name)
		if name == "" {
			continue
		}
		offer := values.Offer{Definition: d, NameOnCluster: name, Locked: annotations[lockedAnnotation] == "true"}
		if text, set := annotations[packValuesAnnotation]; set {
			offer.Err = s.restorePackValues(text)
		}
		if raw, set := annotations[valueAnnotation]; set {
			offer.Value = s.ParseSetting(context.Background(), d, []byte(raw))
		}
		for key, patterns := range s.limits() {
			if list, set := annotations[key]; set {
				*patterns = splitList(list)
			}
		}
		s.Offers = append(s.Offers, offer)
	}
	return s
}

// findInStatus finds one of our variables under any prefix. It skips a class's own variables, even if they copy our annotations.
func findInStatus(class *clusterv1.ClusterClass, name string) (nameOnCluster string, annotations map[string]string) {
	for _, variable := range class.Status.Variables {
		for _, d := range variable.Definitions {
			annotations := d.Schema.OpenAPIV3Schema.XMetadata.Annotations
			if d.From != clusterv1.VariableDefinitionFromInline && annotations[variableAnnotation] == name {
				return variable.Name, annotations
			}
		}
	}
	return "", nil
}

// Discovered returns what a class's status holds from one of its patches: the digest, and the packs.
func Discovered(class *clusterv1.ClusterClass, patch string) (digest string, packs []string) {
	for _, variable := range class.Status.Variables {
		for _, d := range variable.Definitions {
			if annotations := d.Schema.OpenAPIV3Schema.XMetadata.Annotations; d.From == patch {
				digest = annotations[digestAnnotation]
				if name := annotations[packAnnotation]; name != "" && !slices.Contains(packs, name) {
					packs = append(packs, name)
				}
			}
		}
	}
	return digest, packs
}
