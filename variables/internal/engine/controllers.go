package engine

import "capivara.dev/capivara/variables/internal/definition"

// controlled is a value that a controller acts on.
type controlled interface {
	// NeedsController returns the field that asks for the controller, which is "" for the value as a whole.
	NeedsController() (field string, needed bool)
}

// checkControllers refuses each value in effect that no controller would act on, whoever gives it.
func (r *run) checkControllers() {
	if r.MissingController == nil {
		return
	}
	for name, v := range r.values {
		typed, isControlled := v.Typed.(controlled)
		if !isControlled {
			continue
		}
		field, needed := typed.NeedsController()
		if cause, remedy := r.MissingController(name); needed && cause != "" {
			r.report.Add("", definition.Problem{
				Origin: v.Origin.At(field), Detail: "would have no effect, because " + cause + "; remove it, or have an administrator " + remedy,
			})
		}
	}
}
