package schema

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// portablePattern rewrites one of Go's regular expressions for JavaScript, which JSON Schema prescribes. That lacks
// [[:cntrl:]] and (?i), among others. It returns "" for a pattern that it cannot rewrite, which then goes unchecked.
func portablePattern(pattern string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	var out strings.Builder
	if err != nil || pattern == "" || !writePattern(&out, parsed) {
		return ""
	}
	return out.String()
}

var fixedPatterns = map[syntax.Op]string{
	syntax.OpEmptyMatch: "", syntax.OpAnyCharNotNL: `[^\n]`, syntax.OpAnyChar: `[\s\S]`,
	syntax.OpBeginText: "^", syntax.OpEndText: "$", syntax.OpWordBoundary: `\b`, syntax.OpNoWordBoundary: `\B`,
}

func writePattern(out *strings.Builder, re *syntax.Regexp) (ok bool) {
	switch re.Op {
	case syntax.OpLiteral:
		writeLiteral(out, re)
	case syntax.OpCharClass:
		writeClass(out, re.Rune)
	case syntax.OpCapture:
		return writePattern(out, re.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !writePattern(out, sub) })
	case syntax.OpAlternate:
		return writeGroup(out, re.Sub)
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if sub := re.Sub[0]; sub.Op == syntax.OpCharClass || sub.Op == syntax.OpLiteral && len(sub.Rune) == 1 {
			ok = writePattern(out, sub)
		} else {
			ok = writeGroup(out, re.Sub)
		}
		out.WriteString(repetition(re))
		return ok
	default:
		text, known := fixedPatterns[re.Op]
		out.WriteString(text)
		return known
	}
	return true
}

func writeGroup(out *strings.Builder, alternatives []*syntax.Regexp) (ok bool) {
	out.WriteString("(")
	for i, sub := range alternatives {
		if i > 0 {
			out.WriteString("|")
		}
		if !writePattern(out, sub) {
			return false
		}
	}
	out.WriteString(")")
	return true
}

func repetition(re *syntax.Regexp) string {
	switch {
	case re.Op != syntax.OpRepeat:
		return map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[re.Op]
	case re.Max < 0:
		return fmt.Sprintf("{%d,}", re.Min)
	}
	return fmt.Sprintf("{%d,%d}", re.Min, re.Max)
}

func writeLiteral(out *strings.Builder, re *syntax.Regexp) {
	for _, r := range re.Rune {
		if re.Flags&syntax.FoldCase == 0 || unicode.SimpleFold(r) == r {
			writeRune(out, r, `\^$.|?*+()[]{}`)
			continue
		}
		ranges := []rune{r, r}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			ranges = append(ranges, other, other)
		}
		writeClass(out, ranges)
	}
}

// writeClass takes pairs of the first and last character of each range. It writes a negated class as such.
func writeClass(out *strings.Builder, ranges []rune) {
	if slices.Equal(ranges, []rune{0, unicode.MaxRune}) {
		out.WriteString(`[\s\S]`)
		return
	}
	out.WriteString("[")
	if len(ranges) > 0 && ranges[len(ranges)-1] == unicode.MaxRune {
		out.WriteString("^")
		var gaps []rune
		for i, next := 0, rune(0); i < len(ranges); i, next = i+2, ranges[i+1]+1 {
			if ranges[i] > next {
				gaps = append(gaps, next, ranges[i]-1)
			}
		}
		ranges = gaps
	}
	for pair := range slices.Chunk(ranges, 2) {
		writeRune(out, pair[0], `\^-[]`)
		if pair[1] > pair[0] {
			out.WriteString("-")
			writeRune(out, pair[1], `\^-[]`)
		}
	}
	out.WriteString("]")
}

func writeRune(out *strings.Builder, r rune, special string) {
	switch {
	case strings.ContainsRune(special, r):
		out.WriteString(`\` + string(r))
	case r < ' ' || r > '~' && r <= 0xffff:
		fmt.Fprintf(out, `\u%04x`, r)
	default:
		out.WriteRune(r)
	}
}
