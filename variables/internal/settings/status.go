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

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/merge"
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
	// layersAnnotation holds a storedLayers in JSON.
	layersAnnotation = "capivara.dev/layers"
)

// AddDigest annotates the definitions of all offers with one digest. It changes whenever one of them does, or a setting,
// or a pack's value that was measured.
func (s *Settings) AddDigest(definitions []clusterv1.ClusterClassVariable) {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(s.given)) {
		hash.Write([]byte(strconv.Quote(key) + strconv.Quote(s.given[key])))
	}
	hash.Write(s.schemaDigest)
	hash.Write(merge.Encode(definitions))
	digest := hex.EncodeToString(hash.Sum(nil)[:8])
	for i := range definitions {
		definitions[i].Schema.OpenAPIV3Schema.XMetadata.Annotations[digestAnnotation] = digest
	}
}

// Digest returns what [Settings.AddDigest] wrote, or "" if there are no definitions.
func Digest(definitions []clusterv1.ClusterClassVariable) string {
	if len(definitions) == 0 {
		return ""
	}
	return definitions[0].Schema.OpenAPIV3Schema.XMetadata.Annotations[digestAnnotation]
}

// Annotations returns what [FromStatus] needs to know about one offer.
func (s *Settings) Annotations(offer Offer) map[string]string {
	if offer.FromPack {
		annotations := map[string]string{packAnnotation: offer.Pack}
		maps.Copy(annotations, offer.Schema().XMetadata.Annotations)
		return annotations
	}
	annotations := map[string]string{variableAnnotation: offer.Name}
	if offer.Scope != definition.ScopeCluster {
		return annotations
	}
	if offer.Value != nil {
		annotations[valueAnnotation] = string(offer.Value.JSON)
	}
	if len(s.Layers[offer.Name]) > 0 {
		annotations[layersAnnotation] = string(s.storeLayers(offer.Name))
	}
	if offer.Locked {
		annotations[lockedAnnotation] = "true"
	}
	if s.SecretNames != nil {
		annotations[secretNamesAnnotation] = strings.Join(s.SecretNames, ",")
	}
	if s.MetadataKeys != nil {
		annotations[metadataKeysAnnotation] = strings.Join(s.MetadataKeys, ",")
	}
	if s.ArgoCDProjects != nil {
		annotations[projectsAnnotation] = strings.Join(s.ArgoCDProjects, ",")
	}
	return annotations
}

// FromStatus reads the settings of the cluster-scope variables back from a class's status.
func FromStatus(class *clusterv1.ClusterClass, catalogue definition.Catalogue) *Settings {
	s := &Settings{Layers: layer.Set{}}
	for _, d := range catalogue {
		if d.Scope != definition.ScopeCluster {
			continue
		}
		name, annotations := findInStatus(class, d.Name)
		if name == "" {
			continue
		}
		offer := Offer{Definition: d, NameOnCluster: name, Locked: annotations[lockedAnnotation] == "true"}
		if text, set := annotations[layersAnnotation]; set {
			offer.Err = s.restoreLayers(text)
		}
		if raw, set := annotations[valueAnnotation]; set {
			offer.Value = s.classValue(context.Background(), d, []byte(raw))
		}
		if list, set := annotations[secretNamesAnnotation]; set {
			s.SecretNames = splitList(list)
		}
		if list, set := annotations[metadataKeysAnnotation]; set {
			s.MetadataKeys = splitList(list)
		}
		if list, set := annotations[projectsAnnotation]; set {
			s.ArgoCDProjects = splitList(list)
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
