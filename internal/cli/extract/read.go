package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	conversionutil "sigs.k8s.io/cluster-api/util/conversion"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/live"
	"capivara.dev/capivara/internal/cli/manifest"
	"capivara.dev/capivara/internal/cli/topology"
)

// read loads the class with all that belongs to it, and checks that Cluster API would accept it.
func read(ctx context.Context, in Input) (*source, error) {
	if in.PackName != "" && len(validation.IsDNS1123Subdomain(string(placeholders{}.fill([]byte(in.PackName))))) > 0 {
		return nil, fmt.Errorf("the pack's name %q is not valid; use small letters, digits, hyphens and dots", in.PackName)
	}
	s := &source{Input: in}
	load := s.readFiles
	if in.Config != nil {
		load = s.readLive
	}
	entry, err := load(ctx)
	if err != nil {
		return nil, err
	}
	s.class = entry.Value
	s.origin = entry.Origin
	s.key = types.NamespacedName{Namespace: s.class.Namespace, Name: s.class.Name}
	if !hasOwnVariablesOrPatches(s.class) {
		return nil, s.origin.Errorf("has no variables and no inline patches, so there is nothing to extract")
	}
	// The templates are not admitted, since a value that stands in for a placeholder may be past a provider's limit.
	onlyClass := fleet.New()
	onlyClass.Classes[s.key] = entry
	if err := errors.Join(s.fleet.Check(nil, []types.NamespacedName{s.key}, nil), errors.Join(topology.AdmitClass(ctx, s.key, nil, onlyClass)...)); err != nil {
		return nil, err
	}
	if err := s.analyse(); err != nil {
		return nil, s.origin.Errorf("%w", err)
	}
	return s, nil
}

func hasOwnVariablesOrPatches(class *clusterv1.ClusterClass) bool {
	return len(class.Spec.Variables) > 0 || slices.ContainsFunc(class.Spec.Patches, func(patch clusterv1.ClusterClassPatch) bool { return patch.External == nil })
}

func (s *source) readFiles(ctx context.Context) (*fleet.Entry[*clusterv1.ClusterClass], error) {
	objects, err := manifest.Read(s.Files, s.Stdin)
	if err != nil {
		return nil, err
	}
	objects = slices.DeleteFunc(objects, func(object manifest.Object) bool {
		isTemplate := object.GroupVersionKind().GroupKind() == kinds.Cluster && len(object.Placeholders()) > 0
		if isTemplate {
			s.notef("%s has ${...} placeholders, and was left out of the comparison.", object)
		}
		return isTemplate
	})
	s.placeholders = findPlaceholders(ctx, objects)
	s.unfilled = map[*unstructured.Unstructured]map[string]any{}
	nodes := map[*unstructured.Unstructured]*yaml.Node{}
	for i, object := range objects {
		if kind := object.GroupVersionKind().GroupKind(); kind == kinds.ClusterClass || s.placeholders != nil && kind != kinds.Definition {
			node := nodeOfObject(object)
			if objects[i], err = s.placeholders.fillObject(object, node); err != nil {
				return nil, err
			}
			nodes[objects[i].Unstructured] = node
			s.unfilled[objects[i].Unstructured] = object.Object
		}
	}
	if s.fleet, err = fleet.Load(objects, s.Namespace); err != nil {
		return nil, errors.Join(err, s.placeholders.hint())
	}
	entry, err := s.chooseClass()
	if err != nil {
		return nil, err
	}
	for object, node := range nodes {
		if object.GetKind() == kinds.ClusterClass.Kind && object.GetName() == entry.Value.Name && object.GetNamespace() == entry.Value.Namespace {
			s.node = node
		}
	}
	return entry, nil
}

func (s *source) chooseClass() (*fleet.Entry[*clusterv1.ClusterClass], error) {
	if s.Class != "" {
		return s.fleet.FindClass(s.Class, s.Namespace)
	}
	all := fleet.Sorted(s.fleet.Classes)
	if len(all) == 0 {
		return nil, errors.New("the input holds no ClusterClass; give one beside its templates")
	}
	keys := slices.DeleteFunc(slices.Clone(all), func(key types.NamespacedName) bool { return !hasOwnVariablesOrPatches(s.fleet.Classes[key].Value) })
	if len(keys) > 1 {
		return nil, fmt.Errorf("the input holds several classes; choose one of %s with --class", strings.Trim(fmt.Sprint(keys), "[]"))
	}
	return s.fleet.Classes[append(keys, all[0])[0]], nil
}

func (s *source) readLive(ctx context.Context) (*fleet.Entry[*clusterv1.ClusterClass], error) {
	client, err := live.NewClient(s.Config)
	if err != nil {
		return nil, err
	}
	key := fleet.ParseKey(s.Class, s.Namespace)
	inUse, err := client.ClassInUse(ctx, key, s.ExtensionConfigs[0], cmp.Or(s.PackName, defaultPackName(key.Name)))
	if err != nil {
		return nil, err
	}
	if inUse.OwnNamespaceOnly {
		s.notef("You may not list Clusters in all namespaces, so only those in %s were compared.", key.Namespace)
	}
	s.fleet = inUse.Fleet
	s.node = nodeOfObject(manifest.Object{Unstructured: inUse.AsWritten})
	return s.fleet.Classes[key], nil
}

// nodeOfObject returns an object as its author wrote it, or else as plain YAML. It leaves out what a server has added.
func nodeOfObject(object manifest.Object) *yaml.Node {
	var document yaml.Node
	var node *yaml.Node
	if len(object.DuplicateKeys) == 0 && yaml.Unmarshal(object.Document, &document) == nil && len(document.Content) == 1 {
		node = cloneNode(document.Content[0])
		node.HeadComment = strings.TrimSpace(document.HeadComment + "\n" + node.HeadComment)
	} else {
		node = nodeOf(object.Object)
		tidy(node)
	}
	take(node, "status")
	metadata := get(node, "metadata")
	for _, name := range []string{"managedFields", "resourceVersion", "generation", "creationTimestamp", "uid"} {
		take(metadata, name)
	}
	for _, name := range []string{corev1.LastAppliedConfigAnnotation, conversionutil.DataAnnotation} {
		if take(get(metadata, "annotations"), name) != nil && nilIfEmpty(get(metadata, "annotations")) == nil {
			take(metadata, "annotations")
		}
	}
	return node
}

// parse reads YAML as the commands read a file.
func parse(text []byte) ([]manifest.Object, error) {
	return manifest.Read([]string{manifest.Stdin}, bytes.NewReader(text))
}
