// Package testhook lets tests call the hooks as Cluster API does, and apply the answers as it would.
package testhook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables"
)

// The UIDs of a request's items. A pool's is its name. That of a machine template is its owner's, and "-machine".
const (
	Infrastructure = "infrastructure"
	ControlPlane   = "control-plane"
	Worker         = "md-0"
)

// Values are variables in YAML or JSON, by name.
type Values map[string]string

// Cluster describes a request. Its zero value has a kubeadm control plane and one pool, with empty templates.
// The frozen outputs of the package variables store their inputs in this form.
type Cluster struct {
	// Settings default to offering every variable.
	Settings map[string]string `json:",omitzero"`
	// Packs has the packs that the settings name.
	Packs  *variables.Packs `json:"-"`
	Values Values           `json:",omitzero"`
	// Labels and Annotations are the Cluster's.
	Labels, Annotations map[string]string `json:",omitzero"`
	// APIVersion defaults to v1beta2.
	APIVersion string                                `json:",omitzero"`
	Network    runtimehooksv1.ClusterNetworkBuiltins `json:",omitzero"`
	// Class is the KubeadmConfigSpec, in YAML, of each template that has no Spec of its own.
	Class    string `json:",omitzero"`
	Ignition bool   `json:",omitzero"`

	Infrastructure Template `json:",omitzero"`
	ControlPlane   Template `json:",omitzero"`
	// Machine is the infrastructure template of every pool's machines. If it is set, the control plane has one too.
	Machine Template `json:",omitzero"`
	// Pools default to one named Worker.
	Pools []Template `json:",omitzero"`
}

// Template describes one item.
type Template struct {
	// Kind defaults to kubeadm's, or to a provider that Capivara does not know.
	Kind string `json:",omitzero"`
	// Spec is spec.template.spec in YAML.
	Spec      string `json:",omitzero"`
	Overrides Values `json:",omitzero"`
	// Version defaults to v1.34.1.
	Version string `json:",omitzero"`

	// Name, WorkerClass and MachinePool are for pools.
	Name        string `json:",omitzero"`
	WorkerClass string `json:",omitzero"`
	MachinePool bool   `json:",omitzero"`
}

// Request builds the request. It panics on text that is not YAML.
func (c Cluster) Request() *runtimehooksv1.GeneratePatchesRequest {
	request := &runtimehooksv1.GeneratePatchesRequest{}
	if request.Settings = c.Settings; c.Settings == nil {
		request.Settings = map[string]string{"variables": AllVariables()}
	}
	cluster := &runtimehooksv1.ClusterBuiltins{
		Name: "test", Namespace: "default", Network: &c.Network, Topology: &runtimehooksv1.ClusterTopologyBuiltins{Version: c.Infrastructure.version()},
	}
	if c.Labels != nil || c.Annotations != nil {
		cluster.Metadata = &runtimehooksv1.ObjectMeta{Labels: c.Labels, Annotations: c.Annotations}
	}
	request.Variables = c.Values.list(runtimehooksv1.Builtins{Cluster: cluster})

	kubeadm := map[string]json.RawMessage{}
	must(yaml.Unmarshal([]byte(c.Class), &kubeadm))
	if c.Ignition {
		kubeadm["format"] = json.RawMessage(`"ignition"`)
	}
	add := func(uid, holder, path, group string, t Template, kind, spec string, builtins runtimehooksv1.Builtins) {
		object := fmt.Sprintf(`{"apiVersion":"%s.cluster.x-k8s.io/%s","kind":%q,"metadata":{"name":%q},"spec":{"template":{"spec":%s}}}`,
			group, cmp.Or(c.APIVersion, "v1beta2"), cmp.Or(t.Kind, kind), uid, toJSON(cmp.Or(t.Spec, spec)))
		holderName := "test"
		if holder != "Cluster" {
			holderName += "-" + strings.TrimSuffix(uid, "-machine")
		}
		request.Items = append(request.Items, runtimehooksv1.GeneratePatchesRequestItem{
			UID:             types.UID(uid),
			HolderReference: runtimehooksv1.HolderReference{Kind: holder, Name: holderName, FieldPath: path},
			Object:          runtime.RawExtension{Raw: []byte(object)},
			Variables:       t.Overrides.list(builtins),
		})
	}

	add(Infrastructure, "Cluster", "spec.infrastructureRef", "infrastructure", c.Infrastructure, "DemoClusterTemplate", "{}", runtimehooksv1.Builtins{})
	controlPlane := runtimehooksv1.Builtins{ControlPlane: &runtimehooksv1.ControlPlaneBuiltins{Version: c.ControlPlane.version()}}
	add(ControlPlane, "Cluster", "spec.controlPlaneRef", "controlplane", c.ControlPlane, "KubeadmControlPlaneTemplate",
		`{"kubeadmConfigSpec":`+JSON(kubeadm)+`}`, controlPlane)
	if c.Machine.Kind != "" || c.Machine.Spec != "" {
		add(ControlPlane+"-machine", "KubeadmControlPlane", "spec.machineTemplate.spec.infrastructureRef", "infrastructure",
			Template{Kind: c.Machine.Kind, Spec: c.Machine.Spec, Overrides: c.ControlPlane.Overrides}, "DemoMachineTemplate", "{}", controlPlane)
	}
	if c.Pools == nil {
		c.Pools = []Template{{Name: Worker}}
	}
	for _, pool := range c.Pools {
		holder, class := "MachineDeployment", cmp.Or(pool.WorkerClass, "worker")
		builtins := runtimehooksv1.Builtins{MachineDeployment: &runtimehooksv1.MachineDeploymentBuiltins{Version: pool.version(), Class: class, TopologyName: pool.Name}}
		if pool.MachinePool {
			holder = "MachinePool"
			builtins = runtimehooksv1.Builtins{MachinePool: &runtimehooksv1.MachinePoolBuiltins{Version: pool.version(), Class: class, TopologyName: pool.Name}}
		}
		add(pool.Name, holder, "spec.template.spec.bootstrap.configRef", "bootstrap", pool, "KubeadmConfigTemplate", JSON(kubeadm), builtins)
		add(pool.Name+"-machine", holder, "spec.template.spec.infrastructureRef", "infrastructure",
			Template{Kind: c.Machine.Kind, Spec: c.Machine.Spec, Overrides: pool.Overrides}, "DemoMachineTemplate", "{}", builtins)
	}
	return request
}

func (t Template) version() string { return cmp.Or(t.Version, "v1.34.1") }

func (v Values) list(builtins runtimehooksv1.Builtins) []runtimehooksv1.Variable {
	var list []runtimehooksv1.Variable
	for _, name := range slices.Sorted(maps.Keys(v)) {
		list = append(list, runtimehooksv1.Variable{Name: name, Value: apiextensionsv1.JSON{Raw: toJSON(v[name])}})
	}
	return append(list, runtimehooksv1.Variable{Name: runtimehooksv1.BuiltinsName, Value: apiextensionsv1.JSON{Raw: []byte(JSON(builtins))}})
}

// JSON encodes a value, for text that a test cannot safely write as YAML.
func JSON[T any](value T) string {
	raw, err := json.Marshal(value)
	must(err)
	return string(raw)
}

func toJSON(text string) []byte {
	if json.Valid([]byte(text)) {
		return []byte(text)
	}
	raw, err := yaml.YAMLToJSONStrict([]byte(text))
	must(err)
	return raw
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
