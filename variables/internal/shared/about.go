package shared

// About holds the parts of a variable's documentation that do not come from its schema.
type About struct {
	// Example is a value in YAML. Tests validate it and keep its patches as golden outputs.
	Example string
	// Rollout says whether a change rolls machines.
	Rollout string
	// Verified says which real programs check the output in tests, and what is not tested.
	Verified string
}

// The usual answers to whether a change rolls machines.
const (
	RollsNodes        = "Yes: the control plane and every MachineDeployment whose value changes. For a MachinePool, its provider decides."
	RollsControlPlane = "Yes: the control plane, and no workers."
	RollsNothing      = "No."
)
