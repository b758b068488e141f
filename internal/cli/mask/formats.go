package mask

import (
	"regexp"
	"strings"
)

// format is a credential that can be recognised without a name.
type format struct {
	// hints are in lower case. The pattern is tried only on a text that has one of them.
	hints []string
	// pattern has three groups: what stays before the credential, the credential, and what stays after it.
	pattern *regexp.Regexp
}

const oneLineWord = `("[^"\n]*"|'[^'\n]*'|\S+)()`

var formats = []format{
	// A password hash in the format of crypt(3). Shells and systemd may have escaped or doubled its dollars.
	{[]string{"$"}, regexp.MustCompile(`()((?:\\?\$){1,2}(?:[1567y]|2[abxy]?|gy|apr1|md5|sha1|argon2\w*|scrypt|pbkdf2[\w-]*)(?:(?:\\?\$){1,2}[\w./=,+-]*)+[\w./=+-]{8})()`)},
	{[]string{"private key"}, regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)(.*?)(-----END |$)`)},
	{[]string{"bearer "}, regexp.MustCompile(`(\bBearer +)([\w.~+/=-]{8,})()`)},
	// A JSON Web Token, and the tokens of GitHub, GitLab, Vault, Slack and Tailscale.
	{[]string{"eyj"}, regexp.MustCompile(`()(\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)()`)},
	{[]string{"ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "hvs.", "xox", "tskey-"}, regexp.MustCompile(`()(\b(?:gh[pos]_|github_pat_|glpat-|hvs\.|xox[abp]-|tskey-)[\w-]{16,})()`)},
	// A key of age, and the address of a Slack webhook.
	{[]string{"age-secret-key-", "hooks.slack.com"}, regexp.MustCompile(`(AGE-SECRET-KEY-|hooks\.slack\.com/services/)([\w/]+)()`)},
	// A password in SQL.
	{[]string{"identified by", "password '"}, regexp.MustCompile(`(?i)(\b(?:identified by|password) +')([^'\n]+)(')`)},
	// A line of .netrc.
	{[]string{"password"}, regexp.MustCompile(`(\b(?:machine|login)[ \t]+\S+[ \t]+password[ \t]+)` + oneLineWord)},
	// Commands that take a password with a short flag, after a user's name, or from a pipe.
	{[]string{"curl", "ctr "}, regexp.MustCompile(`(\b(?:curl|ctr)\b(?:[^\n|;]|\\\r?\n)*?\s(?:-[a-zA-Z]*[uU]|--user|--proxy-user)[ =]?)` + oneLineWord)},
	{[]string{"login", "sshpass", "useradd", "usermod"}, regexp.MustCompile(`(\b(?:login|sshpass|useradd|usermod)\b(?:[^\n|;&]|\\\r?\n)*?\s-p[ =]?)` + oneLineWord)},
	{[]string{"mysql", "mariadb"}, regexp.MustCompile(`(\b(?:mysql|mariadb)[\w-]* (?:[^\n|;&]*? )?-p)` + oneLineWord)},
	{[]string{"redis-cli"}, regexp.MustCompile(`(\bredis-cli (?:[^\n|;&]*? )?-a +)` + oneLineWord)},
	{[]string{"ipmitool"}, regexp.MustCompile(`(\bipmitool (?:[^\n|;&]*? )?-P *)` + oneLineWord)},
	{[]string{"htpasswd"}, regexp.MustCompile(`(\bhtpasswd +-\w*b\w* +)([^\r\n|;&>]+)()`)},
	{[]string{"vault login", " attach"}, regexp.MustCompile(`(\b(?:vault login|pro attach) +(?:-\S+ +)*)` + oneLineWord)},
	{[]string{"--from-literal"}, regexp.MustCompile(`(--from-literal[ =](?:[\w.-]+=)?)` + oneLineWord)},
	{[]string{"chpasswd", "stdin", "realm join"}, regexp.MustCompile(`(\b(?:echo|printf) +)([^\n]*?)( *\|[^\n|]*(?:chpasswd|--password-stdin|passwd --stdin|realm join))`)},
	{[]string{"chpasswd", "stdin"}, regexp.MustCompile(`((?:chpasswd|--password-stdin)[^\n|;<]*<<< *)` + oneLineWord)},
}

var (
	// urlCredentials reaches to the last @, since a password that was refused may hold an unescaped one.
	urlCredentials = regexp.MustCompile(`(:(?://|\\/\\/))((?:[^\s"\\]|\\\S)+)@(sha256:)?`)
	// bareCredentials is user:password@host with no scheme, or with a mistyped one.
	bareCredentials = regexp.MustCompile(`(^|[\s"'=(\[,])([^\s"'=:@(\[,]+:(?:[^\s"/]|/[^\s"/])[^\s"]*)(@[\w\[]\w*:?)`)
)

// Formats masks only the credentials that have a known format, such as a URL with a password.
func Formats(text string) string {
	if strings.Contains(text, "@") {
		text = replaceSubmatches(urlCredentials, text, maskURL)
		text = replaceSubmatches(bareCredentials, text, func(match []string) string {
			if strings.HasSuffix(match[2], Hidden) || isPublicAddress(match[2]+match[3]) {
				return match[0]
			}
			return match[1] + Hidden + match[3]
		})
	}
	for _, format := range formats {
		if containsAny(text, format.hints) {
			text = replaceSubmatches(format.pattern, text, func(match []string) string { return match[1] + hideLines(match[2]) + match[3] })
		}
	}
	return text
}

// isPublicAddress reports whether text such as a:b@c is an image with a digest, or an email address with a prefix.
func isPublicAddress(text string) bool {
	return strings.Contains(text, "@sha256:") || strings.HasPrefix(text, "mailto:") || strings.HasPrefix(text, "oidc:")
}

func maskURL(match []string) string {
	separator, before, digest := match[1], match[2], match[3]
	host, _, hasPath := strings.Cut(before, "/")
	// An @ in a path, as in a module's version or an image's digest, follows no credential.
	if hasPath && !strings.Contains(before, "@") && !strings.Contains(before, "://") && (digest != "" || !strings.Contains(host, ":")) {
		return match[0]
	}
	return separator + Hidden + "@" + digest
}
