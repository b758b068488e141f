// Package mask hides credentials in what `plan` prints, which ends up in pull requests and pipeline logs.
package mask

import (
	"encoding/base64"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Hidden stands in for what is masked.
const Hidden = "***"

var (
	// urlCredentials reaches to the last @, since a password that was refused may hold an unescaped one.
	urlCredentials = regexp.MustCompile(`(:(?://|\\/\\/))((?:[^\s"\\]|\\\S)+)@(sha256:)?`)
	// bareCredentials is a proxy given without a scheme.
	bareCredentials = regexp.MustCompile(`(^|[\s"'=])[^\s"'=:/@]+:[^\s"/][^\s"]*@([\w.-]+:\d+|\[[\da-fA-F:]+\])`)
	queryToken      = regexp.MustCompile(`(?i)([?&][\w-]*(?:token|password|secret|key|sig|signature|credential)=)[^\s&"']+`)
	// passwordHash is the format of crypt(3). Shells and systemd may have escaped or doubled its dollars.
	passwordHash = regexp.MustCompile(`(?:\\?\$){1,2}(?:[1567y]|2[abxy]?|gy|apr1|md5|sha1|argon2\w*|scrypt|pbkdf2[\w-]*)(?:(?:\\?\$){1,2}[\w./=,+-]*)+[\w./=+-]{8}`)
	// assignment is a line of an INI, environment, TOML, YAML or JSON file, or a flag.
	assignment = regexp.MustCompile(`(?im)((?:^|[\s"'{,_.-])` + secretWords + `["']?(?:[ \t]*=[ \t]*|:[ \t]*))("(?:[^"\\\n]|\\.)+"|'[^'\n]+'|[^\s"'{\[|>]\S*$)`)
	flag       = regexp.MustCompile(`(?i)((?:^|[\s_-])` + secretWords + `=)[^\s"']+`)
	privateKey = regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----)(.*?)(-----END |$)`)
	encoded    = regexp.MustCompile(`[A-Za-z0-9+/]{20,}={0,2}`)
	word       = regexp.MustCompile(`\S+`)

	secretField = regexp.MustCompile(`(?i)(?:passw(?:or)?d(?:[_-]?hash)?|secret|token)$`)
)

const secretWords = `(?:passw(?:or)?d(?:[_-]?hash)?|secret|token|auth)`

// Text hides credentials in URLs, password hashes, private keys and assignments to names such as "password", also
// where they are in base64. The result has as many lines as the text.
func Text(text string) string {
	return encoded.ReplaceAllStringFunc(maskPlainText(text), func(run string) string {
		decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(run, "="))
		if err == nil && utf8.Valid(decoded) && maskPlainText(string(decoded)) != string(decoded) {
			return Hidden
		}
		return run
	})
}

func maskPlainText(text string) string {
	if strings.Contains(text, "@") {
		text = urlCredentials.ReplaceAllStringFunc(text, maskURL)
		text = bareCredentials.ReplaceAllString(text, "${1}"+Hidden+"@${2}")
	}
	if strings.Contains(text, "$") {
		text = passwordHash.ReplaceAllLiteralString(text, Hidden)
	}
	text = privateKey.ReplaceAllStringFunc(text, func(block string) string {
		parts := privateKey.FindStringSubmatch(block)
		return parts[1] + word.ReplaceAllLiteralString(parts[2], Hidden) + parts[3]
	})
	if strings.ContainsAny(text, "=:") {
		for _, pattern := range []*regexp.Regexp{queryToken, assignment, flag} {
			text = pattern.ReplaceAllString(text, "${1}"+Hidden)
		}
	}
	return text
}

func maskURL(match string) string {
	parts := urlCredentials.FindStringSubmatch(match)
	separator, before, digest := parts[1], parts[2], parts[3]
	host, _, hasPath := strings.Cut(before, "/")
	// An @ in a path, as in a module's version or an image's digest, follows no credential.
	if hasPath && !strings.Contains(before, "@") && !strings.Contains(before, "://") && (digest != "" || !strings.Contains(host, ":")) {
		return match
	}
	return separator + Hidden + "@" + digest
}

// Field reports whether a field, argument or variable of that name holds a credential, whatever it looks like.
func Field(name string) bool { return secretField.MatchString(name) }
