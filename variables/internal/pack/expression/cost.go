package expression

import (
	"errors"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// Kubernetes bounds a rule's cost before it runs, from the schema's limits. A program here has no schema, and without
// types CEL charges most calls a constant. So each call is charged for the data that it is really given.
const (
	costLimit = celconfig.PerCallLimit
	// bytesPerCost is CEL's own rate for strings. Every other value counts as that many bytes.
	bytesPerCost = 10
)

var errTooCostly = errors.New("the expression exceeds its cost limit; simplify it, or give it a smaller value")

func costOptions(env *cel.Env) []cel.ProgramOption {
	return []cel.ProgramOption{cel.CostLimit(costLimit), cel.CostTracking(costBySize{}), cel.CustomDecoratorV2(refuseCostlyCalls(env))}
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
	case overloads.Size, overloads.TypeConvertDyn, operators.Index, operators.OptIndex:
		return 1
	case operators.Add, "cel.@mapInsert":
		// A loop adds to its result in each turn, which does not copy what is already there.
		if _, isCollection := args[0].(traits.Iterable); isCollection {
			args = args[1:]
		}
	}
	var sum, largest uint64
	for _, arg := range args {
		size := sizeOf(arg)
		sum, largest = sum+size, max(largest, size)
	}
	switch {
	case function == "distinct":
		sum *= sum / bytesPerCost / bytesPerCost
	case slices.Contains(quadratic, function):
		sum += largest * (sum - largest)
	}
	return 1 + sum/bytesPerCost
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

// refuseCostlyCalls checks the cost of a quadratic function before it runs. CEL checks it only afterwards, when one
// call may already have used all memory.
func refuseCostlyCalls(env *cel.Env) interpreter.InterpretableDecoratorV2 {
	return func(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		call, isCall := step.(interpreter.InterpretableCall)
		if !isCall || !slices.Contains(quadratic, call.Function()) {
			return step, nil
		}
		bindings, err := env.Functions()[call.Function()].Bindings()
		if err != nil {
			return nil, err
		}
		// The binding with the function's own name chooses among the overloads.
		binding := bindings[slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == call.Function() })]
		return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
			switch {
			case costOf(call.Function(), args) > costLimit:
				return types.WrapErr(errTooCostly)
			case binding.OperandTrait != 0 && !args[0].Type().HasTrait(binding.OperandTrait):
				return types.NoSuchOverloadErr()
			case len(args) == 1 && binding.Unary != nil:
				return binding.Unary(args[0])
			case len(args) == 2 && binding.Binary != nil:
				return binding.Binary(args[0], args[1])
			}
			return binding.Function(args...)
		}), nil
	}
}
