package variables

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/cluster"
	"capivara.dev/capivara/variables/internal/kubeadm"
)

// Patch validates a Cluster's values and turns them into patches. Its error is an [*Error] with all that is wrong.
func (s *Settings) Patch(topology Topology) (Result, error) {
	p := &patcher{
		settings: s,
		network: kubeadm.Network{
			Pods: topology.Network.Pods, Services: topology.Network.Services, ServiceDomain: ptr.Deref(topology.Network.ServiceDomain, ""),
		},
		edits: map[editKey]edit{},
	}
	reader := newValueReader(s, &p.report)
	p.clusterValues = reader.forCluster(topology.Values)

	targets := make([]target, len(topology.Templates))
	for i, t := range topology.Templates {
		targets[i] = target{
			Template: t, parsed: kubeadm.Read(t.Object), overrides: reader.read(t.place(), t.Overrides),
			skipped: t.isPool() && slices.Contains(s.skipWorkerClasses, t.WorkerClass),
		}
	}
	result := Result{Patches: make([][]byte, len(targets)), Skipped: p.place(targets, topology.HasMachines)}
	// With a value missing, the editor could only add confusing messages.
	if err := p.report.err(); err != nil {
		return Result{}, err
	}
	for i, t := range targets {
		result.Patches[i] = p.patch(t)
	}
	if err := p.report.err(); err != nil {
		return Result{}, err
	}
	return result, nil
}

// patcher holds the work of one request. Nothing in it outlives the call.
type patcher struct {
	settings      *Settings
	network       kubeadm.Network
	clusterValues valueSet
	edits         map[editKey]edit
	report        report
}

// target is a template with its valid overrides.
type target struct {
	Template
	parsed    kubeadm.Template
	overrides valueSet
	skipped   bool
}

// takes says whether a value has anything for this template.
func (t target) takes(v *checkedValue) bool {
	switch t.parsed.Kind {
	case kubeadm.KubeadmControlPlane:
		return v.scope != ScopeCluster
	case kubeadm.KubeadmWorker:
		return v.scope == ScopeNode && !t.skipped
	case kubeadm.OpenStackCluster:
		return openStackCredentials(v) != nil
	default:
		return false
	}
}

func openStackCredentials(v *checkedValue) *cluster.OpenStackCredentials {
	if openStack, ok := v.typed.(*cluster.OpenStack); ok {
		return openStack.Credentials
	}
	return nil
}

// editKey is all that a patch depends on within a request, so pools that agree on it share one edit.
type editKey struct {
	template          kubeadm.Template
	kubernetesVersion string
	overrides         string
}

type edit struct {
	patch    []byte
	problems []kubeadm.Problem
	err      error
}

func (p *patcher) patch(t target) []byte {
	if t.parsed.Kind == kubeadm.Foreign || t.skipped {
		return nil
	}
	key := editKey{template: t.parsed, kubernetesVersion: t.KubernetesVersion}
	for _, v := range inCatalogueOrder(t.overrides) {
		key.overrides += v.name + "=" + v.json + "\n"
	}
	result, done := p.edits[key]
	if !done {
		result = p.edit(t)
		p.edits[key] = result
	}
	if len(result.problems) > 0 {
		p.report.add(t.place(), result.problems)
	}
	if result.err != nil {
		p.report.addMessage(t.place(), result.err.Error())
	}
	return result.patch
}

func (p *patcher) edit(t target) edit {
	inForce := maps.Clone(p.clusterValues)
	maps.Copy(inForce, t.overrides)
	values := slices.DeleteFunc(inCatalogueOrder(inForce), func(v *checkedValue) bool { return v.empty || !t.takes(v) })
	if len(values) == 0 {
		return edit{}
	}
	editor, err := kubeadm.NewEditor(t.parsed, kubeadm.Facts{KubernetesVersion: t.KubernetesVersion, Network: p.network})
	if err != nil {
		return edit{err: err}
	}
	for _, v := range values {
		if credentials := openStackCredentials(v); credentials != nil {
			editor.OpenStackIdentity(v.origin.At("credentials"), credentials.SecretName, credentials.CloudName())
		} else {
			v.declare(v.typed, editor.Node(v.origin))
		}
	}
	var result edit
	result.patch, result.problems, result.err = editor.Patch()
	return result
}

func inCatalogueOrder(values valueSet) []*checkedValue {
	if len(values) == 0 {
		return nil
	}
	ordered := make([]*checkedValue, 0, len(values))
	for _, e := range catalogue {
		if v := values[e]; v != nil {
			ordered = append(ordered, v)
		}
	}
	return ordered
}
