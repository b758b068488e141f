package mask

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// minLength is the length of the shortest credential that is hidden where it is a whole value.
	minLength = 3
	// minLengthInText is the length of the shortest one that is hidden inside a text, where it could be part of a word.
	minLengthInText = 6
)

// Known hides given credentials wherever they appear, whatever the name beside them. It is safe for concurrent use.
type Known struct {
	short          map[string]bool
	inText, inLine *strings.Replacer
}

// NewKnown takes the values of names that Field accepts. It returns nil if none of them needs hiding.
func NewKnown(credentials []string) *Known {
	short := map[string]bool{}
	inText := map[string]bool{}
	inLine := map[string]bool{}
	for _, credential := range slices.Compact(slices.Sorted(slices.Values(credentials))) {
		credential = strings.TrimSpace(credential)
		switch length := visibleLength(credential); {
		case length < minLength || harmless.MatchString(credential):
			continue
		case length < minLengthInText:
			short[credential] = true
		default:
			for _, spelling := range spellingsOf(credential) {
				inText[spelling] = true
				inLine[spelling] = true
			}
		}
		for line := range strings.Lines(credential + "\n" + Value("", credential)) {
			if line = strings.TrimSpace(line); visibleLength(line) >= minLength {
				inLine[line] = true
			}
		}
	}
	if len(inLine) == 0 {
		return nil
	}
	pairs := replacements(inText)
	for _, credential := range slices.Sorted(maps.Keys(short)) {
		pairs = append(pairs, strconv.Quote(credential), strconv.Quote(Hidden))
	}
	return &Known{short: short, inText: strings.NewReplacer(pairs...), inLine: strings.NewReplacer(replacements(inLine)...)}
}

func visibleLength(text string) int {
	return len(strings.TrimSpace(strings.ReplaceAll(text, Hidden, "")))
}

// spellingsOf returns a credential as it is, as Value leaves it, and as messages, scripts and URLs escape it.
func spellingsOf(credential string) []string {
	quote := func(text string) string { quoted := strconv.Quote(text); return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(credential) // Every string can be encoded.
	escaped := string(inJSON[1 : len(inJSON)-1])
	spellings := []string{
		credential, quote(credential), quote(quote(credential)), escaped, quote(escaped), strings.ReplaceAll(credential, "'", `'\''`),
		url.QueryEscape(credential), base64.RawStdEncoding.EncodeToString([]byte(credential)),
	}
	if rest := Value("", credential); visibleLength(rest) >= minLength {
		spellings = append(spellings, rest)
	}
	return spellings
}

// replacements puts the longest first, so that nothing is left of a credential that begins with another.
func replacements(credentials map[string]bool) (pairs []string) {
	for _, credential := range slices.SortedFunc(maps.Keys(credentials), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, credential, hideLines(credential))
	}
	return pairs
}

// Text hides the credentials in a value or a message. A nil Known hides nothing.
func (k *Known) Text(text string) string {
	switch {
	case k == nil:
		return text
	case k.short[strings.TrimSpace(text)]:
		return hideLines(text)
	}
	return k.inText.Replace(text)
}

// Texts hides the credentials in each of the texts, in place.
func (k *Known) Texts(texts []string) {
	for i, text := range texts {
		texts[i] = k.Text(text)
	}
}

// Line is for a line of a value in which Text found a credential. It also hides short credentials, and each line of
// those that have several.
func (k *Known) Line(line string) string { return k.inLine.Replace(line) }

// Error hides the credentials in an error's message.
func (k *Known) Error(err error) error {
	if k == nil || err == nil {
		return err
	}
	return errors.New(k.Text(err.Error()))
}
