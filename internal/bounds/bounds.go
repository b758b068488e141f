// Package bounds says how much a parser may be given. A few bytes can keep the parsers of quantities and of regular
// expressions busy for hours, and neither can be interrupted.
package bounds

import (
	"math"
	"regexp"
	"regexp/syntax"
)

// These are the functions of CEL that parse a quantity, and those that take a text and a regular expression.
var (
	QuantityFunctions = []string{"quantity", "isQuantity"}
	RegexpFunctions   = []string{"matches", "find", "findAll"}
)

// QuantityPattern matches the text that is cheap to parse, compare and add as a quantity. That work grows with the
// number of digits, of which 1e99999999 has a hundred million. The pattern is short, since a rule's cost grows with it.
const QuantityPattern = `^[^eE]{0,99}([eE]\D?\d{0,3})?$`

var (
	smallQuantity = regexp.MustCompile(QuantityPattern)
	anyQuantity   = regexp.MustCompile(`^[-+]?[0-9.]*[eEinumkKMGTP]*[-+]?[0-9]*$`)
)

// IsLargeQuantity reports whether a text has the form of a quantity, and does not match [QuantityPattern].
func IsLargeQuantity(text string) bool {
	return !smallQuantity.MatchString(text) && anyQuantity.MatchString(text)
}

const (
	// MaxRegexpSteps is about a second of work.
	MaxRegexpSteps = 100_000_000
	// maxRegexpLength bounds the work of parsing, which can be a millisecond for one class of characters.
	maxRegexpLength = 4096
	// maxInstructions bounds the memory of a compiled program, and compileSteps is the work of compiling one instruction.
	maxInstructions = 100_000
	compileSteps    = 50
)

// RegexpSteps returns the most steps that it takes to compile a regular expression and find one match in a text.
func RegexpSteps(pattern, text string) uint64 {
	if len(pattern) > maxRegexpLength {
		return math.MaxUint32
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return uint64(len(pattern))
	}
	size := instructions(parsed)
	if size > maxInstructions {
		return math.MaxUint32
	}
	return size * uint64(compileSteps+len(text))
}

// instructions returns about the size of the compiled program, in which a{1000} is a thousand times a.
func instructions(re *syntax.Regexp) uint64 {
	size := uint64(1)
	if re.Op == syntax.OpLiteral {
		size = uint64(len(re.Rune))
	}
	for _, sub := range re.Sub {
		size += instructions(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= uint64(max(re.Min, re.Max, 1))
	}
	return size
}

// Matches counts the matches of a regular expression in a text. The search for each may read all the rest of the
// text, so ok is false if there are more than [MaxRegexpSteps] allows for.
func Matches(pattern, text string) (count int, ok bool) {
	affordable := int(MaxRegexpSteps / max(RegexpSteps(pattern, text), 1))
	if affordable == 0 {
		return 0, false
	}
	if compiled, err := regexp.Compile(pattern); err == nil {
		count = len(compiled.FindAllStringIndex(text, affordable))
	}
	return count, count < affordable
}
