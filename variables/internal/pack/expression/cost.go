package expression

import (
	"errors"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"capivara.dev/capivara/internal/bounds"
)

// Kubernetes bounds a rule's cost before it runs, from the schema's limits. A program here has no schema, and without
// types CEL charges most calls a constant. So each call is charged for the data that it is really given.
const (
	costLimit = celconfig.PerCallLimit
	// bytesPerCost is CEL's own rate for strings. Every other value counts as that many bytes.
	bytesPerCost = 10
	// maxRange is the longest list that lists.range makes.
	maxRange = 10_000
)

var errTooCostly = errors.New("the expression exceeds its cost limit; simplify it, or give it a smaller value")

func costOptions(env *cel.Env) []cel.ProgramOption {
	return []cel.ProgramOption{
		cel.CostLimit(costLimit), cel.CostTracking(costBySize{}), cel.CustomDecoratorV2(interceptCalls(env)), cel.InterruptCheckFrequency(1),
	}
}

type costBySize struct{}

func (costBySize) CallCost(function, _ string, args []ref.Val, _ ref.Val) *uint64 {
	return new(costOf(function, args))
}

// quadratic are the functions whose time or result can grow with the product of their arguments' sizes.
var quadratic = []string{
	"replace", "join", "matches", "find", "findAll", "indexOf", "lastIndexOf", "distinct", "sets.contains", "sets.equivalent", "sets.intersects",
}

func costOf(function string, args []ref.Val) uint64 {
	switch function {
	case overloads.TypeConvertDyn, operators.Index, operators.OptIndex:
		return 1
	case overloads.Size:
		// Counting characters is fast, but not free.
		text, _ := args[0].(types.String)
		return 1 + uint64(len(text))/1000
	case "lists.range":
		length, _ := args[0].(types.Int)
		return 1 + uint64(min(max(length, 0), maxRange))
	case operators.Add, "cel.@mapInsert":
		// A loop adds to its result in each turn, which does not copy what is already there.
		if _, isCollection := args[0].(traits.Iterable); isCollection {
			args = args[1:]
		}
	}
	var sum, largest uint64
	for _, arg := range args {
		size := sizeOf(arg)
		sum += size
		largest = max(largest, size)
	}
	switch {
	case function == "distinct":
		sum *= sum / bytesPerCost / bytesPerCost
	case slices.Contains(quadratic, function):
		sum += largest * (sum - largest)
	}
	return 1 + sum/bytesPerCost + regexpCost(function, args)
}

// regexpCost counts the compiled program, which can be a hundred times as large as the regular expression's text.
func regexpCost(function string, args []ref.Val) uint64 {
	if !slices.Contains(bounds.RegexpFunctions, function) {
		return 0
	}
	text, _ := args[0].(types.String)
	pattern, _ := args[1].(types.String)
	if function == "findAll" {
		_, steps := bounds.Matches(string(pattern), string(text))
		return steps / (bounds.MaxRegexpSteps / costLimit)
	}
	return bounds.RegexpSteps(string(pattern), string(text)) / (bounds.MaxRegexpSteps / costLimit)
}

// sizeOf returns the size of a value and all that it holds, in bytes.
func sizeOf(value ref.Val) uint64 {
	size := uint64(bytesPerCost)
	switch value := value.(type) {
	case types.String:
		return 1 + uint64(len(value))
	case types.Bytes:
		return 1 + uint64(len(value))
	case *types.Optional:
		if value.HasValue() {
			size += sizeOf(value.GetValue())
		}
	case orderedMap:
		return sizeOf(value.Mapper)
	case traits.Iterable:
		mapper, isMap := value.(traits.Mapper)
		for items := value.Iterator(); items.HasNext() == types.True; {
			item := items.Next()
			size += max(sizeOf(item), bytesPerCost)
			if isMap {
				size += sizeOf(mapper.Get(item))
			}
		}
	}
	return size
}
