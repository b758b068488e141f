package values

import (
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables"
)

// Report is the whole output. Its JSON is stable.
type Report struct {
	Clusters []Cluster `json:"clusters"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Cluster has the values of one Cluster.
type Cluster struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Class is NAMESPACE/NAME.
	Class string `json:"class"`
	Parts []Part `json:"parts"`
	// Skipped has a sentence for each value of the class or a pack that has no effect in the Cluster.
	Skipped []string `json:"skipped,omitempty"`
}

// Part is the Cluster as a whole, its control plane, or a pool.
type Part struct {
	// Kind is Cluster, ControlPlane, MachineDeployment or MachinePool.
	Kind string `json:"kind"`
	// Name is a pool's name in the topology.
	Name      string     `json:"name,omitempty"`
	Variables []Variable `json:"variables"`
	Skipped   []string   `json:"skipped,omitempty"`
}

// Variable is the value of one variable in one part.
type Variable struct {
	Name string `json:"name"`
	// Value is all of Fields together.
	Value  any     `json:"value"`
	Fields []Field `json:"fields"`
	// Unused are the fields of weaker layers that are not in effect.
	Unused []Unused `json:"unused,omitempty"`
}

// Field is a part of a value that comes from one place.
type Field struct {
	Path   string           `json:"path"`
	Value  any              `json:"value"`
	Origin variables.Source `json:"origin"`
}

// Unused is a field that a layer gives, and that is not in effect.
type Unused struct {
	Path   string           `json:"path"`
	Origin variables.Source `json:"origin"`
	// Reason is Overridden if By has the same field or opts out of it, and Dropped if By replaces the whole value.
	Reason string           `json:"reason"`
	By     variables.Source `json:"by"`
}

// The reasons of an Unused.
const (
	Overridden = "Overridden"
	Dropped    = "Dropped"
)

// describe takes a Cluster as it was given, before its defaults. It has one explanation for each of Capivara's patches.
func describe(given *clusterv1.Cluster, explanations []*variables.Explanation) Cluster {
	cluster := Cluster{Namespace: given.Namespace, Name: given.Name, Class: given.GetClassKey().String(), Parts: []Part{}}
	for _, explanation := range explanations {
		cluster.Skipped = append(cluster.Skipped, maskAll(explanation.Skipped)...)
		for _, explained := range explanation.Parts {
			part := cluster.part(explained)
			part.Skipped = append(part.Skipped, maskAll(explained.Skipped)...)
			for _, v := range explained.Variables {
				part.Variables = append(part.Variables, variableOf(v, given))
			}
		}
	}
	// Cluster API sends the pools in no fixed order.
	slices.SortFunc(cluster.Parts, compareParts)
	return cluster
}

func (c *Cluster) part(explained variables.Part) *Part {
	kind := string(explained.Role)
	if explained.Role == variables.RoleInfrastructure {
		kind = clusterv1.ClusterKind
	}
	i := slices.IndexFunc(c.Parts, func(p Part) bool { return p.Kind == kind && p.Name == explained.Pool })
	if i < 0 {
		i = len(c.Parts)
		c.Parts = append(c.Parts, Part{Kind: kind, Name: explained.Pool, Variables: []Variable{}})
	}
	return &c.Parts[i]
}

// compareParts relies on the kinds being in alphabetical order.
func compareParts(a, b Part) int {
	return slices.Compare([]string{a.Kind, a.Name}, []string{b.Kind, b.Name})
}

func variableOf(explained variables.Explained, given *clusterv1.Cluster) Variable {
	v := Variable{Name: explained.Name, Fields: []Field{}}
	// The value is masked as a whole, because the name of a credential may stand beside it.
	masked := diff.Masked(explained.Name, explained.Value)
	written := writtenValue(given, explained.Name)
	for _, f := range explained.Fields {
		field := Field{Path: mask.Text(explained.Name + f.Name), Value: f.Path.Get(masked), Origin: f.Source}
		if field.Value == nil && f.Value != nil {
			// A key on the way to it was masked.
			field.Value = mask.Hidden
		} else {
			v.Value = f.AddTo(v.Value, field.Value)
		}
		if f.Source.Kind == variables.FromCluster && (written == nil || !f.IsItem() && f.Path.Get(written) == nil) {
			field.Origin.Kind = variables.FromDefault
		}
		v.Fields = append(v.Fields, field)
	}
	for _, lost := range explained.Lost {
		if lost.Source.Kind == variables.FromCluster && written == nil {
			continue
		}
		unused := Unused{Path: mask.Text(explained.Name + lost.Name), Origin: lost.Source, Reason: Overridden, By: lost.By}
		if lost.Dropped {
			unused.Reason = Dropped
		}
		v.Unused = append(v.Unused, unused)
	}
	return v
}

// writtenValue returns what a Cluster's manifest holds for a variable, or nil.
func writtenValue(cluster *clusterv1.Cluster, name string) any {
	for _, v := range cluster.Spec.Topology.Variables {
		if v.Name == name {
			return jsonvalue.FromRaw(&v.Value)
		}
	}
	return nil
}

// Hide hides the known credentials in the whole report.
func (r *Report) Hide(known *mask.Known) {
	if known == nil {
		return
	}
	known.Texts(r.Warnings)
	for _, cluster := range r.Clusters {
		known.Texts(cluster.Skipped)
		for _, part := range cluster.Parts {
			known.Texts(part.Skipped)
			for i := range part.Variables {
				part.Variables[i].hide(known)
			}
		}
	}
}

func (v *Variable) hide(known *mask.Known) {
	v.Value = diff.Without(known, v.Value)
	for i, field := range v.Fields {
		v.Fields[i].Path = known.Text(field.Path)
		v.Fields[i].Value = diff.Without(known, field.Value)
	}
	for i, unused := range v.Unused {
		v.Unused[i].Path = known.Text(unused.Path)
	}
}

func maskAll(sentences []string) []string {
	masked := make([]string, len(sentences))
	for i, sentence := range sentences {
		masked[i] = mask.Text(sentence)
	}
	return masked
}
