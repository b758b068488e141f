package tour

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (t *tour) installPack(ctx context.Context) error {
	if err := t.showFile(packExample + "pack.yaml"); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"apply", "-f", packExample + "provider.yaml", "-f", packExample + "pack.yaml"},
		{"wait", "variablepack", "acme-v1", "--for", "condition=Ready", "--timeout", "2m"},
		{"apply", "-f", packExample + "class.yaml"},
	} {
		if err := t.show(ctx, args...); err != nil {
			return err
		}
	}
	if _, err := t.management.WaitClassReady(ctx, client.ObjectKey{Namespace: t.cluster.Namespace, Name: "acme"}); err != nil {
		return err
	}
	return t.show(ctx, "get", "clusterclass", "acme", "-o", `jsonpath={.status.variables[?(@.name=="diskGiB")].definitions[0].schema.openAPIV3Schema}`)
}

func (t *tour) refuseByProvidersLimit(ctx context.Context) error {
	return t.showRefusal(ctx, packExample+"cluster.yaml", "value: 100", "value: 5")
}

func (t *tour) patchMachines(ctx context.Context) error {
	if err := t.show(ctx, "apply", "-f", packExample+"cluster.yaml"); err != nil {
		return err
	}
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: t.cluster.Namespace, Name: "shop"}}
	if _, err := t.management.WaitCondition(ctx, cluster, clusterv1.ClusterTopologyReconciledCondition, metav1.ConditionTrue); err != nil {
		return err
	}
	showTemplate := func(selector string) error {
		return t.show(ctx, "get", "acmemachinetemplates", "-l", selector, "-o", "jsonpath={.items[0].spec.template.spec}")
	}
	return errors.Join(
		showTemplate(clusterv1.ClusterNameLabel+"=shop,!"+clusterv1.ClusterTopologyMachineDeploymentNameLabel),
		showTemplate(clusterv1.ClusterTopologyMachineDeploymentNameLabel+"=md-0"),
	)
}
