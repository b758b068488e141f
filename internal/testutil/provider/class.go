package provider

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/stack"
)

// The provider's template kinds. They have no schema, so a patch may set any field of their specs.
var (
	ClusterTemplate      = clusterv1.GroupVersionInfrastructure.WithKind("SimulatedClusterTemplate")
	MachineTemplate      = clusterv1.GroupVersionInfrastructure.WithKind("SimulatedMachineTemplate")
	MachinePoolTemplate  = clusterv1.GroupVersionInfrastructure.WithKind("SimulatedMachinePoolTemplate")
	ControlPlaneTemplate = controlplanev1.GroupVersion.WithKind("SimulatedControlPlaneTemplate")
)

// WorkerClass is the name of a Class's MachineDeployment class and of its MachinePool class.
const WorkerClass = "worker"

// Class describes a ClusterClass whose Clusters the provider serves.
type Class struct {
	// Name is also that of each of its templates.
	Name    string
	Patches []clusterv1.ClusterClassPatch
	// Managed gives it a control plane without Machines, in place of kubeadm's. Its Clusters must set no replicas for that.
	Managed bool
	Pools   PoolSpec
}

// Create creates the class and its templates in a management cluster that a Provider serves.
func (c Class) Create(ctx context.Context, management *stack.APIServer, namespace string) (*clusterv1.ClusterClass, error) {
	var objects []client.Object
	template := func(kind schema.GroupVersionKind, spec any) clusterv1.ClusterClassTemplateReference {
		object := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"template": map[string]any{"spec": spec}}}}
		object.SetGroupVersionKind(kind)
		object.SetNamespace(namespace)
		object.SetName(c.Name)
		objects = append(objects, object)
		return clusterv1.ClusterClassTemplateReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: c.Name}
	}
	zone := map[string]any{"zone": "a"}
	kubeadm := bootstrapv1.KubeadmConfigSpec{PreKubeadmCommands: []string{"echo from the class"}}
	bootstrap := template(bootstrapv1.GroupVersion.WithKind("KubeadmConfigTemplate"), kubeadm)
	machine := template(MachineTemplate, zone)

	class := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: c.Name}}
	class.Spec.Patches = c.Patches
	class.Spec.Infrastructure.TemplateRef = template(ClusterTemplate, zone)
	if c.Managed {
		class.Spec.ControlPlane.TemplateRef = template(ControlPlaneTemplate, zone)
	} else {
		// Cluster API never calls an external etcd, but it would ask a local one for its members.
		kubeadm.ClusterConfiguration.Etcd.External = bootstrapv1.ExternalEtcd{
			Endpoints: []string{"https://etcd.example.com:2379"},
			CAFile:    "/etc/kubernetes/pki/etcd/ca.crt",
			CertFile:  "/etc/kubernetes/pki/apiserver-etcd-client.crt",
			KeyFile:   "/etc/kubernetes/pki/apiserver-etcd-client.key",
		}
		kind := controlplanev1.GroupVersion.WithKind("KubeadmControlPlaneTemplate")
		class.Spec.ControlPlane.TemplateRef = template(kind, map[string]any{"kubeadmConfigSpec": kubeadm})
		class.Spec.ControlPlane.MachineInfrastructure.TemplateRef = machine
	}
	class.Spec.Workers.MachineDeployments = []clusterv1.MachineDeploymentClass{{
		Class:          WorkerClass,
		Bootstrap:      clusterv1.MachineDeploymentClassBootstrapTemplate{TemplateRef: bootstrap},
		Infrastructure: clusterv1.MachineDeploymentClassInfrastructureTemplate{TemplateRef: machine},
	}}
	class.Spec.Workers.MachinePools = []clusterv1.MachinePoolClass{{
		Class:          WorkerClass,
		Bootstrap:      clusterv1.MachinePoolClassBootstrapTemplate{TemplateRef: bootstrap},
		Infrastructure: clusterv1.MachinePoolClassInfrastructureTemplate{TemplateRef: template(MachinePoolTemplate, c.Pools)},
	}}

	for _, object := range append(objects, class) {
		if err := management.Client.Create(ctx, object); err != nil {
			return nil, err
		}
	}
	return class, nil
}

// madeFrom returns an empty object of the kind that Cluster API makes from a template.
func madeFrom(template schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(template.GroupVersion().WithKind(strings.TrimSuffix(template.Kind, clusterv1.TemplateSuffix)))
	return object
}
