package proof

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/extract/samples"
	"capivara.dev/capivara/internal/jsonvalue"
)

// mixedCases is the number of Clusters in which all variables vary at once.
const mixedCases = 48

// values are a Cluster's variables, as JSON by name.
type values map[string]string

// with returns a copy with one variable replaced, or without it if the value is "".
func (v values) with(name, value string) values {
	changed := maps.Clone(v)
	changed[name] = value
	if value == "" {
		delete(changed, name)
	}
	return changed
}

func (v values) list() []clusterv1.ClusterVariable {
	var list []clusterv1.ClusterVariable
	for _, name := range slices.Sorted(maps.Keys(v)) {
		list = append(list, clusterv1.ClusterVariable{Name: name, Value: apiextensionsv1.JSON{Raw: []byte(v[name])}})
	}
	return list
}

// variable has the values to try for one variable, as JSON.
type variable struct {
	name     string
	required bool
	// good are valid before and after, and the first is the fullest. all has these, and those that a schema refuses.
	good, all []string
	empty     map[string]bool
}

type generator struct {
	*Prover
	variables []variable
	// known are the values of the first given Cluster, and version is its version.
	known   values
	version string
	seen    map[string]bool
}

// Generate adds cases in which each of the class's own variables is set, unset, empty and overridden. The schemas of a
// first attempt at the change tell which values a provider accepts.
func (p *Prover) Generate(ctx context.Context, attempt Change, sampler samples.Generator) {
	g := &generator{Prover: p, known: values{}, version: "v1.33.2", seen: map[string]bool{}}
	if len(p.Cases) > 0 {
		g.version = p.Cases[0].Cluster.Spec.Topology.Version
		for _, given := range p.Cases[0].Cluster.Spec.Topology.Variables {
			g.known[given.Name] = string(given.Value.Raw)
		}
	}
	after := p.engine.Class(ctx, attempt.Fleet, attempt.Fleet.Classes[p.key].Value)
	for _, offered := range p.class.Status.Variables {
		definition := offered.Definitions[0]
		schemas := []samples.Schema{definition.Schema.OpenAPIV3Schema}
		if i := slices.IndexFunc(after.Status.Variables, func(v clusterv1.ClusterClassStatusVariable) bool { return v.Name == offered.Name }); i >= 0 {
			schemas = append(schemas, after.Status.Variables[i].Definitions[0].Schema.OpenAPIV3Schema)
		}
		if required := ptr.Deref(definition.Required, false); required || definition.From == clusterv1.VariableDefinitionFromInline {
			g.variables = append(g.variables, sample(ctx, sampler, variable{name: offered.Name, required: required}, schemas))
		}
	}

	full, least := g.bases(ctx)
	g.addOnce(full, "when all variables are set")
	for _, v := range g.variables {
		g.vary(v, full, least)
	}
	for _, version := range []string{"v1.29.0", "v1.34.1+build.1"} {
		g.add(full, "at version "+version).Cluster.Spec.Topology.Version = version
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(sampler.Words["name"]))) {
		g.add(full, "for a Cluster named "+name).Cluster.Name = name
	}
	bare := g.add(full, "for a Cluster that gives no replicas and no network").Cluster
	bare.Spec.ClusterNetwork = clusterv1.ClusterNetwork{}
	bare.Spec.Topology.ControlPlane.Replicas = nil
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Each run must try the same cases.
	for range mixedCases {
		mixed := maps.Clone(full)
		for _, v := range g.variables {
			if choice := random.IntN(3); choice == 0 && least[v.name] == "" {
				delete(mixed, v.name)
			} else if choice == 1 && len(v.good) > 0 {
				mixed[v.name] = v.good[random.IntN(len(v.good))]
			}
		}
		g.addOnce(mixed, "for a mix of values")
	}
}

func sample(ctx context.Context, sampler samples.Generator, v variable, schemas []samples.Schema) variable {
	acceptsAfter := samples.Validator(ctx, schemas[len(schemas)-1])
	acceptsBefore := samples.Validator(ctx, schemas[0])
	v.empty = map[string]bool{}
	for i, schema := range slices.Backward(schemas) {
		valid, invalid := sampler.Of(ctx, v.name, schema)
		for _, value := range slices.Concat(valid, invalid) {
			text, _ := json.Marshal(value) // It is a JSON value.
			// The new schema is only a source of values that the provider accepts.
			if slices.Contains(v.all, string(text)) || i > 0 && !acceptsAfter(value) {
				continue
			}
			v.all = append(v.all, string(text))
			v.empty[string(text)] = jsonvalue.IsZero(value)
			if acceptsBefore(value) && acceptsAfter(value) {
				v.good = append(v.good, string(text))
			}
		}
	}
	return v
}

// bases returns the most and the fewest variables with which the class reconciles.
func (g *generator) bases(ctx context.Context) (full, least values) {
	works := func(v values) bool { return run(ctx, g.class, g.cluster(v)).state != nil }
	full = maps.Clone(g.known)
	least = maps.Clone(g.known)
	for _, v := range g.variables {
		if len(v.good) > 0 {
			full[v.name] = v.good[0]
		}
		if v.required && least[v.name] == "" && len(v.good) > 0 {
			least[v.name] = v.good[0]
		}
	}
	if !works(full) {
		wanted := full
		full = least
		for _, v := range g.variables {
			if more := full.with(v.name, wanted[v.name]); works(more) {
				full = more
			}
		}
	}
	least = full
	for _, v := range g.variables {
		if fewer := least.with(v.name, ""); works(fewer) {
			least = fewer
		}
	}
	return full, least
}

// vary adds the cases for one variable.
func (g *generator) vary(v variable, full, least values) {
	when := func(value string) string {
		switch {
		case value == "":
			return "when " + v.name + " is not set"
		case value == "false" || value == "true":
			return "when " + v.name + " is " + value
		case v.empty[value]:
			return "when " + v.name + " is empty"
		}
		return "for some value of " + v.name
	}
	for _, value := range slices.Concat([]string{"", g.known[v.name]}, v.all) {
		g.addOnce(full.with(v.name, value), when(value))
	}
	for _, value := range []string{"", full[v.name]} {
		g.addOnce(least.with(v.name, value), when(value))
	}

	// The control plane and one more pool of each class get another value than the Cluster's, or the only one.
	other := slices.IndexFunc(v.good, func(value string) bool { return value != full[v.name] })
	if other >= 0 {
		override(g.add(full, "when "+v.name+" is overridden").Cluster, values{v.name: v.good[other]})
	}
	if full[v.name] != "" && least[v.name] == "" {
		override(g.add(least, "when only an override sets "+v.name).Cluster, values{v.name: full[v.name]})
	}
}

func override(cluster *clusterv1.Cluster, overrides values) {
	cluster.Spec.Topology.ControlPlane.Variables.Overrides = overrides.list()
	workers := &cluster.Spec.Topology.Workers
	for _, pool := range workers.MachineDeployments {
		pool.Name += "-b"
		pool.Variables.Overrides = overrides.list()
		workers.MachineDeployments = append(workers.MachineDeployments, pool)
	}
	for _, pool := range workers.MachinePools {
		pool.Name += "-b"
		pool.Variables.Overrides = overrides.list()
		workers.MachinePools = append(workers.MachinePools, pool)
	}
}

func (g *generator) addOnce(v values, description string) {
	if key := fmt.Sprint(v); !g.seen[key] {
		g.seen[key] = true
		g.add(v, description)
	}
}

func (g *generator) add(v values, description string) *Case {
	c := &Case{Cluster: g.cluster(v), Description: description}
	g.Cases = append(g.Cases, c)
	return c
}

// cluster returns a Cluster with a pool of each worker class, and with all that a patch can read of builtin.
func (g *generator) cluster(v values) *clusterv1.Cluster {
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: g.key.Namespace, Name: "generated", Labels: map[string]string{"label": "value"}}}
	cluster.Spec.ClusterNetwork = clusterv1.ClusterNetwork{
		Pods:          clusterv1.NetworkRanges{CIDRBlocks: []string{"192.168.0.0/16"}},
		Services:      clusterv1.NetworkRanges{CIDRBlocks: []string{"10.96.0.0/12"}},
		ServiceDomain: "cluster.local",
	}
	topology := &cluster.Spec.Topology
	topology.ClassRef.Name = g.key.Name
	topology.Version = g.version
	topology.Variables = v.list()
	if g.class.Spec.ControlPlane.MachineInfrastructure.TemplateRef.IsDefined() {
		topology.ControlPlane.Replicas = new(int32(3))
	}
	for i, pool := range g.class.Spec.Workers.MachineDeployments {
		topology.Workers.MachineDeployments = append(topology.Workers.MachineDeployments,
			clusterv1.MachineDeploymentTopology{Class: pool.Class, Name: fmt.Sprint("md-", i), Replicas: new(int32(2))})
	}
	for i, pool := range g.class.Spec.Workers.MachinePools {
		topology.Workers.MachinePools = append(topology.Workers.MachinePools,
			clusterv1.MachinePoolTopology{Class: pool.Class, Name: fmt.Sprint("mp-", i), Replicas: new(int32(2))})
	}
	return cluster
}
