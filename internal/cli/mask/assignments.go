package mask

import (
	"regexp"
	"strings"
)

const (
	quotedPattern = `"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`
	// wordPattern is one word of a shell.
	wordPattern = `(?:` + quotedPattern + `|\$\([^)]*\)|\\.|\S)+`
)

var (
	namePattern = regexp.MustCompile(`[\w.-]+`)
	// operator follows a name in YAML, JSON, INI, TOML, an environment file or a script.
	operator   = regexp.MustCompile(`^\\?["']?\]?[ \t]*(=>|[:?+]?=|:)[ \t]*`)
	equalsSign = regexp.MustCompile(`^[ \t]*=`)
	// randomValue follows a name. It has a digit, and is longer than most names without a separator.
	randomValue = regexp.MustCompile(`^["']?: *["']?[A-Za-z+/]*\d[A-Za-z0-9+/]{15}`)
	// flagGap follows a flag in a command, or in a list of arguments.
	flagGap = regexp.MustCompile(`^(?:\\?["'],?)?[ \t]*(?:\\?\r?\n[ \t]*(?:- +)?)?`)
	// lastWord is the value in a file that has only a space after a name, such as .netrc or redis.conf.
	lastWord = regexp.MustCompile(`^([ \t]+)(?:` + quotedPattern + `|\S+)[ \t\r]*$`)
	// commandWord is such a value before a comment, a flag or the end of a command. Its last group is what follows.
	commandWord = regexp.MustCompile(`^([ \t]+)(` + quotedPattern + `|[^\s;&|<>#-]\S*)(;|&&|[ \t]+(?:[#|&;]|\d?>|--?\w)|[ \t\r]*$)`)
	// setCommand stands before a name that a command sets, as in: npm config set //registry/:_authToken abc
	setCommand = regexp.MustCompile(`(?:^|\s)(?:config|set|setenv)(?: +-\S+)* +(?:\S*:)?$`)
	// nameInFlow and nameOnNextLine find a name that follows its value in the same object.
	nameInFlow     = regexp.MustCompile(`^["']?: *(?:` + quotedPattern + `|[^,{}\n]*),\s*["']?name["']?: *["']?([\w.-]+)`)
	nameOnNextLine = regexp.MustCompile(`^\s*\n([ \t]*)["']?name["']?: *["']?([\w.-]+)`)
	// lineStart is what may stand before the name that a line is about.
	lineStart   = regexp.MustCompile(`^[\s#;-]*["']?$`)
	blockHeader = regexp.MustCompile(`^(?:[&!]\S+[ \t]*)*[|>][-+\d]*[ \t\r]*(?:#.*)?$`)
	// noValue is the start of a nested object or of a template, or the end of the line.
	noValue = regexp.MustCompile(`^(?:\[?\{(?:[\s"'{}]|\\"|[\w-]+:|$)|#[ \t]|\r?$)`)
	// nestedField is a line that has a name of its own.
	nestedField = regexp.MustCompile(`^[\s-]*(?:#|["']?[\w./-]+["']?(?::(?:\s|$)|\s+=\s))`)

	// closedValue is in quotes or brackets, and may have several lines.
	closedValue = regexp.MustCompile(`^(?s:""".*?"""|'''.*?'''|\\".*?\\"|` + quotedPattern + `|\[(?:` + quotedPattern + `|[^\]])*\])`)
	shellWord   = regexp.MustCompile(`^(?s:` + wordPattern + `)`)
	flowValue   = regexp.MustCompile(`^[^,}\r\n]*`)
	notIndent   = regexp.MustCompile(`\S(?:[^\n]*\S)?`)
)

// span is a part of a text, from start up to end.
type span struct{ start, end int }

// maskAssignments hides the values of the names that Field accepts.
func maskAssignments(text string) string {
	if !containsAny(text, hints) {
		return text
	}
	var out strings.Builder
	isSecretManifest := strings.Contains(text, "kind: Secret")
	// done is how much of the text has been written. previous is the name before this one.
	done := 0
	previous := ""
	for _, match := range namePattern.FindAllStringIndex(text, -1) {
		name := text[match[0]:match[1]]
		var value span
		switch {
		case match[0] < done:
		case isSecretManifest && (name == "data" || name == "stringData") && strings.HasPrefix(text[match[1]:], ":"):
			value = span{match[1] + 1, indentedLinesEnd(text, match[0], true)}
		// In YAML, a field named key nearly always refers to something, unless its value looks random.
		case strings.EqualFold(name, "key") && equalsSign.MatchString(text[match[1]:]), name == "--key",
			name == "key" && randomValue.MatchString(text[match[1]:]):
			value = valueOf(text, span{match[0], match[1]})
		// The second case is "name: DB_PASSWORD" or "secret:", and then "value: ...".
		case Field(name), name == "value" && (Field(previous) || Field(nameAfterValue(text, span{match[0], match[1]}))):
			value = valueOf(text, span{match[0], match[1]})
		}
		previous = name
		if value.end > value.start && !harmless.MatchString(text[value.start:value.end]) {
			out.WriteString(text[done:value.start] + hideLines(text[value.start:value.end]))
			done = value.end
		}
	}
	return out.String() + text[done:]
}

// nameAfterValue returns the name in "value: abc" and then "name: DB_PASSWORD", or "".
func nameAfterValue(text string, key span) string {
	if match := nameInFlow.FindStringSubmatch(text[key.end:]); match != nil {
		return match[1]
	}
	column := len(strings.TrimRight(text[lineAt(text, key.start).start:key.start], `"'`))
	if match := nameOnNextLine.FindStringSubmatch(text[indentedLinesEnd(text, key.start, true):]); match != nil && len(match[1]) == column {
		return match[2]
	}
	return ""
}

// hideLines hides all but the indentation and the line ends.
func hideLines(text string) string { return notIndent.ReplaceAllLiteralString(text, Hidden) }

// valueOf returns the value that follows a name, or an empty span. Where the format is unclear, it returns the longer one.
func valueOf(text string, name span) span {
	line := lineAt(text, name.start)
	word := text[name.start:name.end]
	before := text[line.start:name.start]
	after := text[name.end:line.end]
	startsLine := lineStart.MatchString(before)
	if match := operator.FindStringSubmatch(after); match != nil {
		// In a shell, VARIABLE=value and --flag=value are one word, and a command may follow.
		isShell := match[0] == "=" && (!startsLine || word == strings.ToUpper(word) || word[0] == '-')
		return assignedValue(text, name, name.end+len(match[0]), isShell, startsLine)
	}
	if gap := flagGap.FindString(text[name.end:]); word[0] == '-' && gap != "" {
		if start := name.end + len(gap); start < len(text) && !strings.HasPrefix(text[start:], "--") && !strings.ContainsAny(text[start:start+1], "|<>") {
			return span{start, start + len(shellWord.FindString(text[start:]))}
		}
	}
	if closing := strings.Index(text[name.end:], "</"+word); strings.HasSuffix(before, "<") && strings.HasPrefix(after, ">") && closing > 0 {
		return span{name.end + 1, name.end + closing}
	}
	value := wordAfter(before, word, after)
	return span{name.end + value.start, name.end + value.end}
}

// wordAfter returns the part of after that is a name's value, where only a space stands between them.
func wordAfter(before, name, after string) span {
	isSet := setCommand.MatchString(before)
	if !isSet && !lineStart.MatchString(before) && !strings.Contains(name, "_") && name != strings.ToUpper(name) {
		return span{}
	}
	if match := lastWord.FindStringSubmatch(after); match != nil {
		return span{len(match[1]), len(after)}
	}
	match := commandWord.FindStringSubmatch(after)
	// The word after a path or a variable is another argument, and a word between a name and a flag may be a subcommand.
	if match == nil || strings.HasSuffix(before, "/") || strings.HasSuffix(before, "$") || !isSet && strings.Contains(match[3], "-") {
		return span{}
	}
	return span{len(match[1]), len(match[1]) + len(match[2])}
}

// assignedValue returns the value that begins at start, after a colon or an equals sign.
func assignedValue(text string, name span, start int, isShell, startsLine bool) span {
	line := lineAt(text, name.start)
	rest := text[start:line.end]
	closed := closedValue.FindString(text[start:])
	switch quote := openQuote(text[line.start:start]); {
	case strings.HasPrefix(text[name.end:], "://"):
		return span{} // The name is the scheme of a URL.
	case blockHeader.MatchString(rest) && !isShell:
		return span{line.end, indentedLinesEnd(text, name.start, true)}
	case noValue.MatchString(rest) && !isShell:
		withFields := holdsOnlyCredentials(text[name.start:name.end])
		if !withFields || !strings.Contains(rest, ":") {
			start = line.end
		}
		return span{start, indentedLinesEnd(text, name.start, withFields)}
	case quote != 0 && closed != "" && closed[0] != quote && !strings.Contains(closed, "\n"):
		return span{start, start + len(closed)}
	case quote != 0:
		// The whole assignment is quoted, as in: curl -H "Authorization: Bearer abc"
		return span{start, max(start+indexUnescaped(rest, quote), start+len(shellWord.FindString(rest))-1)}
	case isShell:
		return span{start, start + len(shellWord.FindString(text[start:]))}
	case closed != "" && (!startsLine || start+len(closed) > line.end || strings.HasPrefix(text[start+len(closed):], ",")):
		return span{start, start + len(closed)}
	case startsLine:
		return span{start, indentedLinesEnd(text, name.start, false)}
	case strings.Contains(text[line.start:name.start], "{"):
		return span{start, start + len(flowValue.FindString(rest))}
	}
	return span{start, line.end}
}

func lineAt(text string, offset int) span {
	line := span{strings.LastIndexByte(text[:offset], '\n') + 1, len(text)}
	if length := strings.IndexByte(text[offset:], '\n'); length >= 0 {
		line.end = offset + length
	}
	return line
}

// indentedLinesEnd returns the end of the lines that continue a name's value: those that are indented further than the
// name, and the items of a list. Unless withFields is set, they end at a line that has a name of its own.
func indentedLinesEnd(text string, nameStart int, withFields bool) int {
	line := lineAt(text, nameStart)
	// A quote before the name is not part of the indentation.
	column := len(strings.TrimRight(text[line.start:nameStart], `"'`))
	end := line.end
	if !lineStart.MatchString(text[line.start:nameStart]) {
		column = indentation(text[line.start:line.end])
	}
	for line.end < len(text) {
		line = lineAt(text, line.end+1)
		content := text[line.start:line.end]
		if strings.TrimSpace(content) == "" {
			continue
		}
		indent := indentation(content)
		continues := indent > column || indent == column && strings.HasPrefix(content[indent:], "- ")
		if !continues || !withFields && nestedField.MatchString(content) {
			break
		}
		end = line.end
	}
	return end
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// openQuote returns the quote that is still open at the end of the text, or 0.
func openQuote(text string) byte {
	for {
		start := strings.IndexAny(text, `"'`)
		if start < 0 {
			return 0
		}
		quote := text[start]
		rest := text[start+1:]
		end := indexUnescaped(rest, quote)
		if end == len(rest) {
			return quote
		}
		text = rest[end+1:]
	}
}

// indexUnescaped returns the index of the first quote that has no backslash before it, or else the text's length.
func indexUnescaped(text string, quote byte) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case quote:
			return i
		case '\\':
			i++
		}
	}
	return len(text)
}
