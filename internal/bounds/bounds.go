// Package bounds says how much a parser may be given. A few bytes can keep the parsers of quantities and of regular
// expressions busy for hours, and neither can be interrupted.
package bounds

import (
	"io"
	"math"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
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
	// tableSteps is the work of parsing a class such as \pL, and foldSteps that of finding one character's other cases.
	tableSteps = 20_000
	foldSteps  = 8
	// searchSteps is the work of starting one search.
	searchSteps = 100
)

// RegexpSteps returns the most steps that it takes to compile a regular expression and find one match in a text.
func RegexpSteps(pattern, text string) uint64 {
	steps, size := compiling(pattern)
	return steps + size*uint64(len(text))
}

// compiling returns the steps of compiling a regular expression, and the size of its program. That is 0 if the
// expression is not valid, or too costly.
func compiling(pattern string) (steps, size uint64) {
	if len(pattern) > maxRegexpLength {
		return math.MaxUint32, 0
	}
	steps = parseSteps(pattern)
	if steps > MaxRegexpSteps {
		return steps, 0
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return steps, 0
	}
	size, ranges := instructions(parsed)
	if size > maxInstructions {
		return math.MaxUint32, 0
	}
	return steps + size*compileSteps + ranges, size
}

var (
	ignoresCase = regexp.MustCompile(`\(\?[msU]*i`)
	rangeEnds   = regexp.MustCompile(`-(?:\\x\{([[:xdigit:]]+)|([^-]))`)
)

// parseSteps reads the text of the classes, since a small class can be the result of much work. To ignore case, the
// parser visits each character of a range.
func parseSteps(pattern string) uint64 {
	steps := uint64(len(pattern) + tableSteps*(strings.Count(pattern, `\p`)+strings.Count(pattern, `\P`)))
	if !ignoresCase.MatchString(pattern) {
		return steps
	}
	for _, end := range rangeEnds.FindAllStringSubmatch(pattern, -1) {
		last, _ := strconv.ParseUint(end[1], 16, 32)
		if end[2] != "" {
			last = uint64([]rune(end[2])[0])
		}
		steps += foldSteps * min(last, uint64(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi))
	}
	return steps
}

// instructions returns about the size of the compiled program, in which a{1000} is a thousand times a, and the number
// of ranges in its classes.
func instructions(re *syntax.Regexp) (size, ranges uint64) {
	size = 1
	ranges = uint64(len(re.Rune) / 2)
	if re.Op == syntax.OpLiteral {
		size = uint64(len(re.Rune))
	}
	for _, sub := range re.Sub {
		subSize, subRanges := instructions(sub)
		size += subSize
		ranges += subRanges
	}
	times := uint64(1)
	if re.Op == syntax.OpRepeat {
		times = uint64(max(re.Min, re.Max, 1))
	}
	return size * times, ranges * times
}

// Matches returns at least the number of a regular expression's matches in a text, and the steps of finding them. A
// search may read far beyond its match, so this counts what is read. It gives up above [MaxRegexpSteps].
func Matches(pattern, text string) (count int, steps uint64) {
	steps, size := compiling(pattern)
	if size == 0 || steps > MaxRegexpSteps {
		return 0, steps
	}
	search, err := regexp.Compile(pattern)
	if err != nil {
		return 0, steps
	}
	// A later search starts one character early, which ^ and \b look at.
	later, err := regexp.Compile(`(?s:.)(?:` + pattern + `)`)
	if err != nil {
		// The pattern ends in a quotation that \Q has opened.
		later, err = regexp.Compile(`(?s:.)(?:` + pattern + `\E)`)
	}
	if err != nil {
		return 0, math.MaxUint32
	}
	reader := &meteredReader{steps: steps, stepsPerRune: size}
	for start, position := 0, 0; reader.steps <= MaxRegexpSteps; search = later {
		reader.text.Reset(text[start:])
		reader.steps += searchSteps
		match := search.FindReaderIndex(reader)
		if match == nil {
			break
		}
		count++
		if position == len(text) {
			break
		}
		// After an empty match, the search goes on at the next character.
		_, width := utf8.DecodeRuneInString(text[position:])
		position = max(start+match[1], position+width)
		_, width = utf8.DecodeLastRuneInString(text[:position])
		start = position - width
	}
	return count, reader.steps
}

// meteredReader ends early once the steps are used up.
type meteredReader struct {
	text                strings.Reader
	steps, stepsPerRune uint64
}

func (r *meteredReader) ReadRune() (rune, int, error) {
	r.steps += r.stepsPerRune
	if r.steps > MaxRegexpSteps {
		return 0, 0, io.EOF
	}
	return r.text.ReadRune()
}
