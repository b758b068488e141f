package expression

import (
	"errors"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"capivara.dev/capivara/internal/bounds"
)

var errLargeQuantity = errors.New("a quantity may have at most 99 characters before its exponent, and 3 digits in that")

// interceptCalls lets refusal see a call before it runs, and repeats a call that failed only for a whole number.
func interceptCalls(env *cel.Env) interpreter.InterpretableDecoratorV2 {
	intercepted := slices.Concat(quadratic, bounds.QuantityFunctions, takeDoubles)
	return func(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		call, isCall := step.(interpreter.InterpretableCall)
		if !isCall || !slices.Contains(intercepted, call.Function()) {
			return step, nil
		}
		function := call.Function()
		bindings, err := env.Functions()[function].Bindings()
		if err != nil {
			return nil, err
		}
		// The binding with the function's own name chooses among the overloads.
		binding := bindings[slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == function })]
		return interpreter.NewCall(call.ID(), function, call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
			if err := refusal(function, args); err != nil {
				return types.WrapErr(err)
			}
			result := invoke(binding, args)
			if types.IsError(result) && needsDoubles(function, args) {
				return invoke(binding, withDoubles(function, args))
			}
			return result
		}), nil
	}
}

// refusal checks a call that could take long. CEL checks the cost only afterwards, when one call may already have used all memory.
func refusal(function string, args []ref.Val) error {
	text, _ := args[0].(types.String)
	switch {
	case slices.Contains(bounds.QuantityFunctions, function) && bounds.IsLargeQuantity(string(text)):
		return errLargeQuantity
	case slices.Contains(quadratic, function) && costOf(function, args) > costLimit:
		return errTooCostly
	case function == "format" && hasMixedKeys(args[1]):
		return errMixedKeys
	}
	return nil
}

var errMixedKeys = errors.New("format cannot order a map with keys of both int and uint; use one of these types")

// hasMixedKeys finds a map that may have both 1 and 1u, which format would print in a random order.
func hasMixedKeys(value ref.Val) bool {
	mapper, isMap := value.(traits.Mapper)
	if !isMap {
		return slices.ContainsFunc(itemsOf(value), hasMixedKeys)
	}
	has := map[ref.Type]bool{}
	for keys := mapper.Iterator(); keys.HasNext() == types.True; {
		key := keys.Next()
		has[key.Type()] = true
		if hasMixedKeys(mapper.Get(key)) {
			return true
		}
	}
	return has[types.IntType] && has[types.UintType]
}

func invoke(binding *functions.Overload, args []ref.Val) ref.Val {
	switch {
	case binding.OperandTrait != 0 && !args[0].Type().HasTrait(binding.OperandTrait):
		return types.NoSuchOverloadErr()
	case len(args) == 1 && binding.Unary != nil:
		return binding.Unary(args[0])
	case len(args) == 2 && binding.Binary != nil:
		return binding.Binary(args[0], args[1])
	}
	return binding.Function(args...)
}
