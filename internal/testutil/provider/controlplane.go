package provider

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
)

// UpdateTime is how long a managed control plane takes for a change of its spec.
const UpdateTime = 2 * time.Second

func (s scope) reconcileManagedControlPlane(ctx context.Context) error {
	controlPlane := madeFrom(ControlPlaneTemplate)
	if s.object.Spec.ControlPlaneRef.Kind != controlPlane.GetKind() || !s.object.DeletionTimestamp.IsZero() {
		return nil
	}
	name := s.object.Spec.ControlPlaneRef.Name
	if err := s.get(ctx, name, controlPlane); err != nil {
		return err
	}
	spec, err := json.Marshal(controlPlane.Object["spec"])
	if err != nil {
		return err
	}
	instances := s.ownedBy(name)
	if len(instances) == 0 || instances[len(instances)-1].UserData != string(spec) {
		version, _, _ := unstructured.NestedString(controlPlane.Object, "spec", "version")
		s.add(&instance{Machine: Machine{Name: s.nextName(name), Pool: ControlPlane, UserData: string(spec)}, version: version, owner: name})
		instances = s.ownedBy(name)
	}

	newest := instances[len(instances)-1]
	if s.canBoot(newest) {
		if left := UpdateTime - time.Since(newest.Created); left > 0 && len(instances) > 1 {
			s.provider.enqueue(s.Key, left)
		} else {
			newest.Booted = time.Now()
		}
	}
	superseded := filter(instances, func(i *instance) bool { return i != newest && (newest.booted() || !i.booted()) })
	if err := s.stop(ctx, superseded...); err != nil {
		return err
	}
	return s.reportManagedControlPlane(ctx, controlPlane)
}

// reportManagedControlPlane writes only fields of Cluster API's contract.
func (s scope) reportManagedControlPlane(ctx context.Context, controlPlane *unstructured.Unstructured) error {
	instances := s.ownedBy(controlPlane.GetName())
	serving := slices.IndexFunc(instances, (*instance).booted)
	if serving < 0 {
		return nil
	}
	reported, err := conditions.UnstructuredGetAll(controlPlane)
	if err != nil {
		return err
	}
	report := func(conditionType string, isTrue bool) {
		condition := metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: conditionType, ObservedGeneration: controlPlane.GetGeneration()}
		if !isTrue {
			condition.Status = metav1.ConditionFalse
			condition.Reason = "Not" + conditionType
		}
		meta.SetStatusCondition(&reported, condition)
	}
	report(clusterv1.AvailableCondition, !s.unhealthy)
	report(clusterv1.RollingOutCondition, len(instances) > 1)
	return s.update(ctx, controlPlane, "status", fields{
		"initialization":              fields{"controlPlaneInitialized": true},
		"externalManagedControlPlane": true,
		"version":                     instances[serving].version,
		"conditions":                  reported,
	})
}
