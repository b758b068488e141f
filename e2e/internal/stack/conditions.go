package stack

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

func conditionMessage(object Conditioned, conditionType string) string {
	if c := meta.FindStatusCondition(object.GetConditions(), conditionType); c != nil {
		return c.Message
	}
	return "no condition " + conditionType
}
