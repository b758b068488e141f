package gotemplate

import (
	"context"
	"errors"
	"reflect"
	"text/template"
)

// Costs are in bytes that are read or made.
const (
	maxCost = 64 << 20
	// maxSize limits the arguments of one call, and its result.
	maxSize = 4 << 20
	// valueSize is what a value takes besides its text.
	valueSize = 16
	// maxDepth also finds a map that holds itself. To print one would overflow the stack, which ends the process.
	maxDepth = 100
)

var errTooCostly = errors.New("the template exceeds its cost limit; simplify it, or give it a smaller value")

// budget is what one execution of a template may still spend.
type budget struct {
	ctx  context.Context
	left float64
}

// spend takes a float, so that a product of sizes cannot overflow. It stops the template by a panic, which
// text/template turns into the error of the function that is running.
func (b *budget) spend(cost float64) {
	b.left -= max(cost, 0)
	if b.left < 0 {
		panic(errTooCostly)
	}
	if err := b.ctx.Err(); err != nil {
		panic(err)
	}
}

// measure charges for the size of some values, and returns it.
func (b *budget) measure(values ...reflect.Value) float64 {
	var size int
	for _, value := range values {
		visit(value, 0, func(part reflect.Value) {
			size += valueSize
			if part.Kind() == reflect.String {
				size += part.Len()
			}
			if size > maxSize {
				panic(errTooCostly)
			}
		})
	}
	b.spend(float64(size))
	return float64(size)
}

// visit calls each for a value and for all that it holds.
func visit(value reflect.Value, depth int, each func(reflect.Value)) {
	if depth > maxDepth {
		panic(errTooCostly)
	}
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	each(value)
	if value.Kind() == reflect.Slice {
		for i := range value.Len() {
			visit(value.Index(i), depth+1, each)
		}
	} else if value.Kind() == reflect.Map {
		for key, field := range value.Seq2() {
			each(key)
			visit(field, depth+1, each)
		}
	}
}

// functions returns the functions with these names, and those that instrument adds. All spend from the budget.
func (b *budget) functions(names map[string]bool) template.FuncMap {
	bound := template.FuncMap{
		spendName: func(cost int) string {
			b.spend(float64(cost))
			return ""
		},
		measureName: func(value any) any {
			b.measure(reflect.ValueOf(value))
			return value
		},
		countName: func(value any) any {
			if collection := reflect.ValueOf(value); collection.Kind() == reflect.Map {
				b.spend(float64(4 * valueSize * collection.Len()))
			}
			return value
		},
	}
	for name := range names {
		if implementation, found := implementations[name]; found {
			bound[name] = b.charged(reflect.ValueOf(implementation), decisions[name])
		}
	}
	return bound
}

// charged returns a function of the same type, since text/template converts arguments by their types.
func (b *budget) charged(function reflect.Value, d decision) any {
	run := function.Call
	if function.Type().IsVariadic() {
		run = function.CallSlice
	}
	return reflect.MakeFunc(function.Type(), func(args []reflect.Value) []reflect.Value {
		if d.isLookup {
			return run(args)
		}
		c := call{args: args, size: b.measure(args...)}
		if d.resultSize != nil && d.resultSize(c) > maxSize {
			panic(errTooCostly)
		}
		if d.work != nil {
			b.spend(d.work(c))
		}
		results := run(args)
		b.measure(results[0])
		return results
	}).Interface()
}
