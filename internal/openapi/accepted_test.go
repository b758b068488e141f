package openapi

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestOnlyAcceptedValuesAreRememberedAndOnlyOnRequest(t *testing.T) {
	var accepted Accepted
	countCalls := func(value string) (calls int) {
		for range 3 {
			errs := accepted.Validate(value, func(value any) field.ErrorList {
				calls++
				if value == "bad" {
					return field.ErrorList{field.Forbidden(nil, "is bad")}
				}
				return nil
			})
			if (len(errs) > 0) != (value == "bad") {
				t.Errorf("got %v for %s", errs, value)
			}
		}
		return calls
	}
	before := countCalls("good")
	RememberAcceptedValues()
	t.Cleanup(func() { remembering.Store(false) })
	if got := [3]int{before, countCalls("good"), countCalls("bad")}; got != [3]int{3, 1, 3} {
		t.Errorf("got %v calls", got)
	}
}
