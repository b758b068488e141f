package openapi

import (
	"crypto/sha256"
	"encoding/json"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

var remembering atomic.Bool

// RememberAcceptedValues turns on every [Accepted]. It is for a command that sees the same values in many Clusters. A
// server must not call it, because nothing is ever forgotten.
func RememberAcceptedValues() { remembering.Store(true) }

// Accepted holds the JSON values that one schema has accepted. It is safe for concurrent use.
type Accepted struct{ digests sync.Map }

// Validate calls validate, unless it is known to accept the value.
func (a *Accepted) Validate(value any, validate func(any) field.ErrorList) field.ErrorList {
	if !remembering.Load() {
		return validate(value)
	}
	data, err := json.Marshal(value)
	digest := sha256.Sum256(data)
	if _, accepted := a.digests.Load(digest); accepted {
		return nil
	}
	errs := validate(value)
	if err == nil && len(errs) == 0 {
		a.digests.Store(digest, true)
	}
	return errs
}
