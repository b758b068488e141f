package gotemplate

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"capivara.dev/capivara/internal/bounds"
)

// decision says how a function is kept stable and cheap. The zero value is for one whose result depends only on its
// arguments, and whose time and result grow with their size.
type decision struct {
	// varies is true if the function reads a clock or a random source.
	varies bool
	// isLookup is true if it makes nothing, and takes the same time for arguments of any size.
	isLookup bool
	// resultSize and work say before a call how much it makes and does, if that can be far more than its arguments' size.
	resultSize, work func(call) float64
}

// call is one call of a function. Its last argument is a list if the function takes any number of them.
type call struct {
	args []reflect.Value
	// size is that of all arguments.
	size float64
}

func (c call) text(i int) string       { return c.args[i].String() }
func (c call) length(i int) float64    { return float64(c.args[i].Len()) }
func (c call) number(i int) float64    { return float64(c.args[i].Int()) }
func (c call) count(i, in int) float64 { return float64(strings.Count(c.text(in), c.text(i))) }

// items returns the length of an argument that may be a list.
func (c call) items(i int) float64 {
	if list := c.args[i].Elem(); list.Kind() == reflect.Slice {
		return float64(list.Len())
	}
	return 1
}

// decisions has every function that a template can call, by its name.
var decisions = byName(map[string]decision{
	`ago randInt shuffle bcrypt htpasswd encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert
	genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`: {varies: true},

	`get hasKey dig default empty coalesce all any ternary first mustFirst last mustLast typeOf typeIs typeIsLike kindOf
	kindIs`: {isLookup: true},

	`hello duration durationRound must_date_modify mustDateModify toDate mustToDate unixEpoch
	abbrev abbrevboth trunc trim upper lower title untitle substr trimSuffix trimPrefix nospace initials swapcase
	snakecase camelcase kebabcase wrap contains hasPrefix hasSuffix quote squote cat plural toString toStrings
	sha1sum sha256sum sha512sum adler32sum b64enc b64dec b32enc b32dec decryptAES
	atoi int int64 float64 toDecimal add1 add sub div mod mul add1f biggest max min maxf minf ceil floor round
	sortAlpha compact mustCompact toJson toPrettyJson toRawJson mustToJson mustToPrettyJson mustToRawJson deepEqual
	base dir clean ext isAbs osBase osDir osClean osExt osIsAbs urlParse urlJoin semver regexQuoteMeta fail
	tuple list dict set unset pluck keys values pick omit merge mergeOverwrite mustMerge mustMergeOverwrite
	append push mustAppend mustPush prepend mustPrepend rest mustRest initial mustInitial reverse mustReverse
	has mustHas slice mustSlice concat chunk mustChunk
	print println html js urlquery`: {},

	"repeat":    {resultSize: func(c call) float64 { return c.number(0) * c.length(1) }},
	"replace":   {resultSize: func(c call) float64 { return c.count(0, 2) * c.length(1) }},
	"join":      {resultSize: func(c call) float64 { return c.length(0) * c.items(1) }},
	"wrapWith":  {resultSize: func(c call) float64 { return c.length(1) * c.length(2) / max(c.number(0)/2, 1) }},
	"printf":    {resultSize: printedSize},
	"until":     {resultSize: func(c call) float64 { return sequenceSize(0, c.number(0), 1) }},
	"untilStep": {resultSize: func(c call) float64 { return sequenceSize(c.number(0), c.number(1), c.number(2)) }},
	"seq":       {resultSize: seqSize},

	"indent nindent":  {resultSize: func(c call) float64 { return c.number(0) * float64(1+strings.Count(c.text(1), "\n")) }},
	"split splitList": {resultSize: func(c call) float64 { return c.count(0, 1) * valueSize }},
	"splitn":          {resultSize: func(c call) float64 { return c.count(0, 2) * valueSize }},

	"fromJson mustFromJson deepCopy mustDeepCopy": {work: func(c call) float64 { return c.size * valueSize }},
	"trimall trimAll":     {work: func(c call) float64 { return c.length(0) * c.length(1) / valueSize }},
	"uniq mustUniq":       {work: func(c call) float64 { return c.items(0) * c.size / 4 }},
	"without mustWithout": {work: func(c call) float64 { return c.length(1) * c.size / 4 }},
	// Each argument can add hundreds of digits to an exact result.
	"addf subf mulf divf": {work: func(c call) float64 { return c.size * c.size }},
	// These compute with their whole argument once for each part of it.
	"semverCompare buildCustomCert": {work: func(c call) float64 { return c.size * c.size / valueSize }},
	// It runs scrypt, which takes 32 MiB.
	"derivePassword": {work: func(call) float64 { return maxCost / 8 }},

	"regexMatch mustRegexMatch regexFind mustRegexFind":                                     {work: searchWork},
	"regexFindAll mustRegexFindAll regexSplit mustRegexSplit":                               {work: searchAllWork},
	"regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral": {work: searchAllWork, resultSize: replacedSize},
})

func byName(groups map[string]decision) map[string]decision {
	all := map[string]decision{}
	for names, d := range groups {
		for name := range strings.FieldsSeq(names) {
			all[name] = d
		}
	}
	return all
}

// checkStable refuses the functions that vary.
func checkStable(calls map[string]bool) error {
	for _, name := range slices.Sorted(maps.Keys(calls)) {
		if decisions[name].varies {
			return fmt.Errorf("calls %s, whose result differs from call to call, so machines would roll without end; give the result as a variable instead", name)
		}
	}
	return nil
}

// sequenceSize is infinite where the counter could overflow, and so never reach the end.
func sequenceSize(start, stop, step float64) float64 {
	if math.Abs(start)+math.Abs(stop)+math.Abs(step) >= 1<<53 {
		return math.Inf(1)
	}
	return math.Abs(stop-start) / max(math.Abs(step), 1) * valueSize
}

func seqSize(c call) float64 {
	switch given := (call{args: valuesOf(c.args[0])}); len(given.args) {
	case 1:
		return sequenceSize(1, given.number(0), 1)
	case 2:
		return sequenceSize(given.number(0), given.number(1), 1)
	case 3:
		return sequenceSize(given.number(0), given.number(2), given.number(1))
	}
	return 0
}

func valuesOf(list reflect.Value) []reflect.Value {
	values := make([]reflect.Value, list.Len())
	for i := range values {
		values[i] = list.Index(i)
	}
	return values
}

var (
	// verbs matches each verb of a format, with its flags, width, precision and index.
	verbs  = regexp.MustCompile(`(?s)%[-+# 0-9.*\[\]]*.`)
	digits = regexp.MustCompile(`[0-9]+`)
)

// printedSize counts each verb's width once for each value, since it applies to every item of a list.
func printedSize(c call) float64 {
	argumentsSize := c.size - c.length(0)
	var size, widest float64
	for _, verb := range verbs.FindAllString(c.text(0), -1) {
		var width float64
		for _, text := range digits.FindAllString(verb, -1) {
			number, _ := strconv.ParseFloat(text, 64)
			width += number
		}
		if strings.Contains(verb, "*") {
			width += 2 * largestInt(c.args[1])
		}
		// With an index, any number of verbs can print one argument.
		if strings.Contains(verb, "[") {
			size += argumentsSize * (1 + width/valueSize)
		}
		widest = max(widest, width)
	}
	return size + argumentsSize*widest/valueSize
}

func largestInt(list reflect.Value) (largest float64) {
	for _, item := range valuesOf(list) {
		if item.Elem().CanInt() {
			largest = max(largest, math.Abs(float64(item.Elem().Int())))
		} else if item.Elem().CanUint() {
			largest = max(largest, float64(item.Elem().Uint()))
		}
	}
	return largest
}

// costPerStep lets the regular expressions of one template take about as many steps as those of one expression.
const costPerStep = float64(maxCost) / bounds.MaxRegexpSteps

func searchWork(c call) float64 {
	return float64(bounds.RegexpSteps(c.text(0), c.text(1))) * costPerStep
}

func searchAllWork(c call) float64 {
	_, steps := bounds.Matches(c.text(0), c.text(1))
	return float64(steps) * costPerStep
}

// replacedSize counts the whole text for each $ in the replacement, since that may stand for all of a match.
func replacedSize(c call) float64 {
	matches, steps := bounds.Matches(c.text(0), c.text(1))
	if steps > bounds.MaxRegexpSteps {
		return math.Inf(1)
	}
	return float64(matches)*c.length(2) + float64(strings.Count(c.text(2), "$"))*c.length(1)
}
