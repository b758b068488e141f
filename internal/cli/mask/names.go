package mask

import (
	"regexp"
	"slices"
	"strings"
)

// These patterns match a name whose words are separated by underscores, in lower case.
var (
	credentialName = regexp.MustCompile(`passw(or)?d|pass_?phrase|passcode|secret|token|credential|` +
		`(pass|pwd?|psk|creds|auth|authtok|authorization|cookie|signature|[a-z0-9]_?key)(_?(data|hash|value|b64|base64|\d+))?$|` +
		`(^|_)(sig|pat)$|(api|access|private|license)_?key|` +
		// Each of kube-vip's peers has a password as its third part.
		`(^|_)bgp_peers$`)
	// otherName matches the names of things that describe a credential or refer to one, of scripts and systemd units,
	// and of keys that are public.
	otherName = regexp.MustCompile(`(name|namespace|file|path|dir|ref|from|url|uri|endpoint|type|mode|method|provider|issuer|audience|` +
		`ttl|expiration|expiry|timeout|second|length|enabled|stdin|authentication|config|cert_hash)s?(_(ya?ml|json|toml|conf))?$|` +
		`_(sh|py|service|timer|socket|rules)$|` +
		`^(nopasswd|pwd|oldpwd|bypass)$|(workload|image_pull)_secrets$|(proxy|fastcgi|uwsgi|grpc)_pass$|(public|pub|ssh|authorized|host|gpg|apt|topology|label|taint)_?key$`)
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separators = strings.NewReplacer("-", "_", ".", "_")
)

// hints are in every name that credentialName matches. Looking for them first is much faster than the pattern.
var hints = []string{"pass", "pw", "psk", "secret", "token", "cred", "auth", "cookie", "sig", "key", "pat", "bgp"}

func containsAny(text string, parts []string) bool {
	text = strings.ToLower(text)
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// Field reports whether a field, flag, variable or file of that name holds a credential. The name may be in any style,
// as in adminPassword, PGPASSWORD or --client-secret.
func Field(name string) bool {
	if !containsAny(name, hints) {
		return false
	}
	words := wordsOf(name)
	return credentialName.MatchString(words) && (!otherName.MatchString(words) || name == "pwd" || name == "Pwd")
}

func wordsOf(name string) string {
	return strings.Trim(separators.Replace(strings.ToLower(wordStart.ReplaceAllString(name, "${1}_${2}"))), "_")
}

// Inherits reports whether a field holds a credential because of its parent's name, as bob does under credentials.
// A field that describes a credential or refers to one, such as secretName, does not.
func Inherits(parent, field string) bool {
	return Field(parent) && holdsOnlyCredentials(parent) && !otherName.MatchString(wordsOf(field))
}

// holdsOnlyCredentials reports whether the fields under a name that Field accepts are hidden too. Those under auth and
// secret are mostly names of users and of Secrets, so each is judged by its own name.
func holdsOnlyCredentials(name string) bool {
	return !slices.Contains([]string{"auth", "authorization", "secret"}, strings.ToLower(name))
}

// harmless matches the values that are no credential whatever their name: switches, variables and paths.
var harmless = regexp.MustCompile(`^\\?["']?((?i:true|false|yes|no|null|none)|\$[A-Z_]+|\$\{\w+\}|/(etc|var|run|opt|usr|root|home)/[\w./-]+|)\\?["']?,?\s*$`)
