package mask

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestCredentialsAreHidden(t *testing.T) {
	for text, want := range map[string]string{
		"http://ops:hunter2@proxy:3128":                       "http://***@proxy:3128",
		"https://token@git.example.com/a":                     "https://***@git.example.com/a",
		`Environment="HTTP_PROXY=http://ops:p%%40ss@proxy:1"`: `Environment="HTTP_PROXY=http://***@proxy:1"`,
		`X='http://ops:it'\''s@proxy'`:                        `X='http://***@proxy'`,
		"http://ops:un/escaped@at@proxy":                      "http://***@proxy",
		`{"http":"http:\/\/ops:hunter2@proxy"}`:               `{"http":"http:\/\/***@proxy"}`,
		"http_proxy=ops:hunter2@proxy:3128":                   "http_proxy=***@proxy:3128",
		"https://example.com/a?v=1&access_token=abc b":        "https://example.com/a?v=1&access_token=*** b",
		"ops:$6$rounds=4096$salt$abcdefghijk./xyz:19000":      "ops:***:19000",
		"usermod -p '$y$j9T$salt$abcdefghijk' ops":            "usermod -p *** ops",
		`echo "\$2b\$10\$abcdefghijklmnop"`:                   `echo "***"`,
		"[Global]\npassword = \"a b\"\nregion = one":          "[Global]\npassword = ***\nregion = one",
		"      secret: c2VjcmV0\n      name: key1":            "      secret: ***\n      name: key1",
		"password: hunter2 # prod\nuser: a":                   "password: ***\nuser: a",
		"password = hunter2\r\nuser = a\r\n":                  "password = ***\r\nuser = a\r\n",
		"a:\n  token: |\n    abc\n\n    d: e\n  user: a":      "a:\n  token: |\n    ***\n\n    ***\n  user: a",
		`{"accessToken": "abc", "user": "a"}`:                 `{"accessToken": ***, "user": "a"}`,
		"PGPASSWORD=abc psql -h db":                           "PGPASSWORD=*** psql -h db",
		"join --token abc --v 2":                              "join --token *** --v 2",
		`curl -H "Authorization: Basic abc" example.com`:      `curl -H "Authorization: ***" example.com`,
		"auth:\n  username: a\n  password: b\nregion: c":      "auth:\n  username: a\n  password: ***\nregion: c",
		"password abc # prod":                                 "password *** # prod",
		"eval 'a set token abc -v'; [ $? = 0 ]":               "eval 'a set token *** -v'; [ $? = 0 ]",
		"bob:hunter2@proxy":                                   "***@proxy",
		"join --token=abc.def --v=2":                          "join --token=*** --v=2",

		"-----BEGIN EC PRIVATE KEY-----\nabc\ndef\n-----END EC PRIVATE KEY-----":               "-----BEGIN EC PRIVATE KEY-----\n***\n***\n-----END EC PRIVATE KEY-----",
		"echo " + base64.StdEncoding.EncodeToString([]byte("http://ops:hunter2@proxy")) + " |": "echo *** |",
	} {
		if got := Value("", text); got != want {
			t.Errorf("Value(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOtherTextStays(t *testing.T) {
	for _, text := range []string{
		"http://proxy.example.com:3128",
		"ALL=(ALL) NOPASSWD: ALL",
		"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEXAMPLEEXAMPLE ops@example.com",
		"https://example.com/module@v1.2.3",
		"oci://registry.example.com:5000/image@sha256:0123",
		`{"url":"https://example.com:8443","owner":"ops@example.com"}`,
		`echo "$1" "${2}" $5`,
		"oidc:ops@example.com",
		"registry.example.com/image:v1@sha256:0123",
		"git@example.com:team/repo.git",
		"secretName: cloud-config\ntokenFile: /token\nautomountServiceAccountToken: false",
		"PasswordAuthentication no",
		"imagePullSecrets:\n- name: a\ntolerations:\n- key: node-role.kubernetes.io/control-plane",
		"kubectl create secret generic cloud --from-file /a",
		"kubeadm token create --ttl 1h",
		`login --token "$TOKEN" --password-stdin --tls-key=/etc/tls/tls.key`,
		"secret:\n  name: a\n  key: b",
		"gpgkey=https://example.com/key\ntopologyKey: zone",
		"echo a > /etc/motd; cat /etc/token > /run/token\ncat <<EOF > /etc/issue\nb\nEOF",
		"curl --key /etc/tls/tls.key example.com",
		"- name: HOST\n  value: db\n- name: DB_PASSWORD\n  valueFrom: {}",
		"cp /a/my_token /b && cat my_token | wc; unset MY_TOKEN && echo $MY_TOKEN a | wc",
		"token_tool list --all",
		"git config --unset user.password && echo ok",
		`eval 'echo '\''a {''{ b }}'\'''; [ $? = 0 ]`,
		"mkdir -p /a && sort -u a:b",
		"# Users may change their password here",
		"kubeadm join --discovery-token-ca-cert-hash sha256:0123",
	} {
		if got := Value("", text); got != text {
			t.Errorf("Value(%q) = %q", text, got)
		}
	}
}

func TestAValueIsHiddenWholeOnlyIfItsNameSaysThatItIsACredential(t *testing.T) {
	for name, want := range map[string]string{
		"token": "***", "tls.key": "***", "secrets.yaml": "***", ".pgpass": "***", "bgp_peers": "***",
		"values.workloadSecrets": "abc", "refresh-token.sh": "abc", "rotate-secrets.service": "abc", "credential-provider-config.yaml": "abc",
	} {
		if got := Value(name, "abc"); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestMessagesKeepTheirSentencesAndLoseTheirCredentials(t *testing.T) {
	for message, want := range map[string]string{
		"contentFrom.secret: Required value":                            "",
		"a.yaml:1: Cluster default/auth: spec.topology: names no class": "",
		"http: must be a URL, with a password percent-encoded":          "",
		"workloadSecrets: the Secret a is not allowed":                  "",
		`users[0].passwd: Invalid value: "abc": too short`:              `users[0].passwd: Invalid value: ***: too short`,
		`variables[apiToken].value: Unsupported value: "abc": use b`:    `variables[apiToken].value: Unsupported value: ***: use b`,
		`http: Invalid value: "bob:a b@proxy": must be a URL`:           `http: Invalid value: "***@proxy": must be a URL`,
		`content: Invalid value: "a\ntoken: |\n  abc\n": too long`:      `content: Invalid value: "a\ntoken: |\n  ***\n": too long`,
		"cannot run TOKEN=abc here: no shell":                           "cannot run TOKEN=*** here: no shell",
		"the line is password: abc":                                     "the line is password: ***",
	} {
		if got := Text(message); got != cmp.Or(want, message) {
			t.Errorf("Text(%q) = %q", message, got)
		}
	}
}

var credentialNames = []string{
	"password", "adminPassword", "clientSecret", "accessToken", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "api-key", "apiKey", "DB_PASS",
	"db.passwd", "client-key-data", "secret_id", "passphrase", "ENCRYPTION_KEY", "MYSQL_PWD", "_authToken", "tokens", "credentials",
}

// In an assignment, NAME is a credential's name, WORD is a credential, and TEXT is one that may have spaces.
var assignments = []string{
	"NAME: TEXT", "NAME: TEXT # prod", "- NAME: 'TEXT'", `  "NAME": "TEXT",`, `{"a":1,"NAME":"TEXT"}`, `{a: 1, NAME: "TEXT"}`, "# NAME: TEXT",
	"NAME: |\n  TEXT\n  a: TEXT", "- NAME: >- # prod\n    TEXT\n\n    TEXT", "NAME:\n  WORD", "NAME:\n- WORD\n- WORD", `NAME: ["TEXT", "TEXT"]`,
	"NAME: \"TEXT\n  TEXT\"", "NAME: !!str &a TEXT", "- name: NAME\n  value: TEXT", `{"name": "NAME", "value": "TEXT"}`,
	"NAME = TEXT", "NAME = \"\"\"\nTEXT\n\"\"\"", "NAME=WORD", "export NAME='TEXT'; run", `A=b NAME="TEXT" run`, `Environment="NAME=TEXT"`,
	`echo "NAME: TEXT" > /a`, `echo '{"NAME": "TEXT"}'`, `echo "{\"NAME\": \"TEXT\"}"`, "echo NAME: WORD > /a", "NAME=$(echo WORD | base64 -d)",
	"run --NAME WORD -v", "run --NAME 'TEXT'", "run --NAME=WORD", "run -NAME \\\n  WORD", `["--NAME", "TEXT"]`, "- --NAME\n- WORD",
	"https://example.com/?a=b&NAME=WORD", "<NAME>TEXT</NAME>", "NAME WORD", "'NAME' => 'TEXT',",
	"machine a login b password WORD", "machine a password WORD login b",
	"curl -fsSu bob:WORD example.com", "docker login -u a -p WORD example.com", "mysql -u a -pWORD",
	"echo 'root:TEXT' | sudo chpasswd", "echo WORD | docker login --password-stdin", "kind: Secret\nstringData:\n  a: TEXT\n  b: |\n    TEXT",
	"echo WORD > /etc/agent/NAME", "printf '%s' 'TEXT' | sudo tee -a /a/NAME", "cat <<'EOF' >/a/NAME\nTEXT\nTEXT\nEOF", "chpasswd <<EOF\nroot:TEXT\nEOF",
	"[client.a]\n\tkey = WORD", "agent link --key WORD", "kubectl create secret generic a --from-literal=b='TEXT'", `psql -c "alter user a password 'TEXT'"`,
	"NAME:\n  db: TEXT\n  api: TEXT", "NAME = {\n  \"bob\": \"TEXT\"\n}", `{"NAME": {"bob": "TEXT"}}`, "secret:\n  value: TEXT", "key: 0a1b2c3d4e5f6a7bSEKRIT",
	"bindpw WORD", "ldap_default_authtok = TEXT", "set -x TOKEN WORD", "useradd -p WORD bob", "ctr image pull --user bob:WORD a", "redis-cli -h a -a WORD",
	"htpasswd -cb /a bob WORD", "vault login -no-print WORD", "pro attach WORD", "ipmitool -U a -P WORD b", "echo WORD | realm join a", "NAME=//WORD",
	"NAME WORD # prod", `NAME "TEXT" # prod`, "aws configure set NAME WORD --profile p", "aws configure set NAME WORD && echo ok",
	"git config --global user.NAME WORD; echo", "npm config set //r/:NAME 'TEXT' >/dev/null", "echo 'NAME WORD' >> /a", "sh -c 'a config set NAME WORD'",
	"eval 'npm config set //r/:NAME WORD'; [ $? = 0 ]", "eval 'export TOKEN WORD'; [ $? = 0 ]", `eval 'a set NAME '\''TEXT'\'''; [ $? = 0 ]`,
	"- value: TEXT\n  name: NAME", "- value: |\n    TEXT\n  name: 'NAME'", `{"value": "TEXT", "name": "NAME"}`, "{\n  \"value\": \"TEXT\",\n  \"name\": \"NAME\"\n}",
	"proxy bob:WORD@proxy.example.com", "http:/bob:WORD@proxy",
}

func TestNoAssignedCredentialSurvives(t *testing.T) {
	const symbols = `[-A-Za-z0-9._~%!*+,=:/@^]{0,6}`
	words, texts := rapid.StringMatching(`\w`+symbols+`SEKRIT`+symbols), rapid.StringMatching(`SEKRIT`+symbols+` [#;]?`+symbols+`SEKRIT`)
	seed := 0
	for _, assignment := range assignments {
		for _, name := range credentialNames {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				seed++
				text := strings.NewReplacer("NAME", name, "WORD", words.Example(seed), "TEXT", texts.Example(seed)).Replace(assignment)
				text = strings.ReplaceAll("first line\n"+text+"\nlast line\n", "\n", lineEnd)
				got := Value("", text)
				if strings.Contains(got, "SEKRIT") || strings.Count(got, "\n") != strings.Count(text, "\n") || !strings.HasSuffix(got, "last line"+lineEnd) {
					t.Errorf("Value(%q) = %q", text, got)
				}
				// Cluster API repeats a variable's whole value as quoted JSON.
				if got := Text(fmt.Sprintf("a: Invalid value: %q: too long\nb: Invalid value: %q: too long", text, fmt.Sprintf(`{"content":%q}`, text))); strings.Contains(got, "SEKRIT") {
					t.Errorf("the message is %s", got)
				}
			}
		}
	}
}

func TestKnownCredentialsAreHiddenUnderAnyName(t *testing.T) {
	known := NewKnown([]string{"hunter2", "hunter2-long", `it's "mine"`, "p:ss@word1", "abc", "ab", "true", "/etc/agent/token"})
	for text, want := range map[string]string{
		"a-hunter2-long hunter2": "a-*** ***",
		`run 'it'\''s "mine"'`:   "run '***'",
		`value: "it's \"mine\""`: `value: "***"`,
		"aHVudGVyMg==":           "***==",
		Value("", "p:ss@word1"):  "***",
		"abc":                    "***",
		`Invalid value: "abc"`:   `Invalid value: "***"`,
		"abcd":                   "", "ab": "", "true": "", "cat /etc/agent/token": "",
	} {
		if got := known.Text(text); got != cmp.Or(want, text) {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

// FuzzLinesStay checks what a line diff depends on.
func FuzzLinesStay(f *testing.F) {
	for _, assignment := range assignments {
		f.Add(strings.ReplaceAll(assignment, "NAME", "token"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, got := range []string{Value("", text), Value("token", text), Text(text)} {
			if strings.Count(got, "\n") != strings.Count(text, "\n") {
				t.Errorf("%q became %q", text, got)
			}
		}
	})
}

func TestNoPasswordOfAURLSurvives(t *testing.T) {
	property := rapid.Custom(func(t *rapid.T) [3]string {
		around := rapid.StringMatching(`[ -~\n]{0,20}`)
		return [3]string{around.Draw(t, "before"), rapid.StringMatching(`[-A-Za-z0-9._~%!$&'()*+,;=:/@]{0,12}`).Draw(t, "password"), around.Draw(t, "after")}
	})
	for seed := range 2000 {
		parts := property.Example(seed)
		text := parts[0] + "http://ops:" + parts[1] + "SEKRIT@proxy:3128" + parts[2]
		for _, got := range []string{Text(text), Value("", text)} {
			if strings.Contains(got, "SEKRIT") || strings.Count(got, "\n") != strings.Count(text, "\n") {
				t.Fatalf("%q became %q", text, got)
			}
		}
	}
}
