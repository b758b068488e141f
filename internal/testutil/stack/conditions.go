package stack

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Conditioned is an object with Cluster API's conditions.
type Conditioned interface {
	client.Object
	GetConditions() []metav1.Condition
}

// WaitCondition reads object again until the condition has that status for its current generation, and returns it.
func (s *APIServer) WaitCondition(ctx context.Context, object Conditioned, conditionType string, status metav1.ConditionStatus) (metav1.Condition, error) {
	var found metav1.Condition
	err := Poll(ctx, func() error {
		if err := s.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		c := meta.FindStatusCondition(object.GetConditions(), conditionType)
		if c == nil || c.Status != status || c.ObservedGeneration != object.GetGeneration() {
			return fmt.Errorf("%s at generation %d should have %s=%s, but has %+v", object.GetName(), object.GetGeneration(), conditionType, status, c)
		}
		found = *c
		return nil
	})
	return found, err
}

// WaitClassReady waits until the status of the class's current generation has its variables, and returns the class.
func (s *APIServer) WaitClassReady(ctx context.Context, key client.ObjectKey) (*clusterv1.ClusterClass, error) {
	class := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	if _, err := s.WaitCondition(ctx, class, clusterv1.ClusterClassVariablesReadyCondition, metav1.ConditionTrue); err != nil {
		return nil, err
	}
	// Cluster API writes the conditions first, and the rest of the status in a second request.
	err := Poll(ctx, func() error {
		class = &clusterv1.ClusterClass{}
		if err := s.Client.Get(ctx, key, class); err != nil || class.Status.ObservedGeneration == class.Generation {
			return err
		}
		return fmt.Errorf("the status of class %s is not that of generation %d", key.Name, class.Generation)
	})
	return class, err
}

func conditionMessage(object Conditioned, conditionType string) string {
	if c := meta.FindStatusCondition(object.GetConditions(), conditionType); c != nil {
		return c.Message
	}
	return "no condition " + conditionType
}
