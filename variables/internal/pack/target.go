package pack

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/workerclass"
	"capivara.dev/capivara/variables/internal/engine"
)

type target struct {
	v1alpha1.Target
	kind schema.GroupVersionKind
}

var validKind = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

func (p *Pack) addTarget(given v1alpha1.Target) error {
	if p.findTarget(given.Name) != nil {
		return errors.New("is defined twice")
	}
	t := &target{Target: given, kind: schema.FromAPIVersionAndKind(given.APIVersion, given.Kind)}
	p.targets = append(p.targets, t)
	switch {
	case !fieldpath.IsPlain(t.Name):
		return errors.New("the name must be made of letters, digits, hyphens and underscores")
	case len(validation.IsDNS1123Subdomain(t.kind.Group)) > 0 || t.kind.Version == "":
		return errors.New("apiVersion must be a group and a version, such as infrastructure.cluster.x-k8s.io/v1beta2")
	case !validKind.MatchString(t.Kind):
		return errors.New("kind must be made of letters and digits")
	case t.Role == v1alpha1.RoleControlPlane && len(t.Classes) > 0:
		return errors.New("classes selects workers, so it cannot go with the role ControlPlane")
	case !strings.HasSuffix(t.Kind, clusterv1.TemplateSuffix):
		// A misspelt ending is cut off, and a missing one is added.
		base := regexp.MustCompile(`[Tt]em[a-z]*$`).ReplaceAllString(t.Kind, "")
		return fmt.Errorf("the kind %s is not that of a template; did you mean %q?", t.Kind, base+clusterv1.TemplateSuffix)
	}
	return nil
}

func (p *Pack) findTarget(name string) *target {
	if i := slices.IndexFunc(p.targets, func(t *target) bool { return t.Name == name }); i >= 0 {
		return p.targets[i]
	}
	return nil
}

// selects ignores the API version, so that a template in another version is an error and not silently left out.
func (t *target) selects(template engine.Target) bool {
	switch {
	case template.GroupKind() != t.kind.GroupKind():
		return false
	case len(t.Classes) > 0:
		return template.Role.IsPool() && workerclass.Matches(t.Classes, template.WorkerClass)
	case t.Role == v1alpha1.RoleWorkers:
		return template.Role.IsPool()
	case t.Role == v1alpha1.RoleControlPlane:
		return template.Role == engine.RoleControlPlane
	}
	return true
}

// ownedByTopology are the fields of a control plane that Cluster API takes from the Cluster. It silently drops a patch of them.
var ownedByTopology = []string{
	"replicas", "version", "rollout.after",
	"machineTemplate.metadata", "machineTemplate.infrastructureRef", "machineTemplate.readinessGates", "machineTemplate.taints",
	"machineTemplate.nodeDrainTimeout", "machineTemplate.nodeVolumeDetachTimeout", "machineTemplate.nodeDeletionTimeout",
	"machineTemplate.spec.infrastructureRef", "machineTemplate.spec.readinessGates", "machineTemplate.spec.taints", "machineTemplate.spec.deletion",
}

// isOwnedByTopology reports whether Cluster API would drop what is written at a path.
func (t *target) isOwnedByTopology(at fieldpath.Path) bool {
	return strings.HasSuffix(t.Kind, "ControlPlaneTemplate") && slices.ContainsFunc(ownedByTopology, func(owned string) bool {
		length := strings.Count(owned, ".") + 1
		return len(at) >= length && at[:length].String() == owned
	})
}

// holdsOwnedField is like isOwnedByTopology, but also looks into the value that is written at the path.
func (t *target) holdsOwnedField(at fieldpath.Path, value any) bool {
	if !strings.HasSuffix(t.Kind, "ControlPlaneTemplate") {
		return false
	}
	// No owned field lies deeper than this.
	if fields, isObject := value.(map[string]any); isObject && len(at) < 3 {
		for name, field := range fields {
			if t.holdsOwnedField(at.Child(name), field) {
				return true
			}
		}
	}
	return t.isOwnedByTopology(at)
}

// describe says which templates the target selects.
func (t *target) describe() string {
	switch {
	case len(t.Classes) > 0:
		return "the " + t.Kind + " of workers of the class " + strings.Join(t.Classes, " or ")
	case t.Role == v1alpha1.RoleWorkers:
		return "the workers' " + t.Kind
	case t.Role == v1alpha1.RoleControlPlane:
		return "the control plane's " + t.Kind
	}
	return "each " + t.Kind
}
