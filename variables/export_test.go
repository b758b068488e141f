package variables

import (
	"capivara.dev/capivara/variables/internal/builtin"
	"capivara.dev/capivara/variables/internal/values"
)

// ReorderCatalogue changes the order of the built-in variables, and so that in which they declare their changes.
func ReorderCatalogue(reorder func([]*values.Definition) []*values.Definition) (restore func()) {
	catalogue, mutators := builtins, builtinMutators
	builtins = reorder(catalogue)
	builtinMutators = builtin.Mutators(builtins)
	return func() { builtins, builtinMutators = catalogue, mutators }
}
