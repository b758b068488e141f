package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Whenever a template changes, Cluster API logs the difference, with all of the template's files. So a password that the
// class or a pack gives to many Clusters must come from a Secret, which only a machine's bootstrap data holds.

const loggedByClusterAPI = "is a credential from the class or a pack, which Cluster API would write to its log with the template; "

var (
	urlWithPassword = regexp.MustCompile(`://[^/@\s]*:[^/@\s]+@`)
	// secretName matches only the names that leave no doubt, since a match is refused.
	secretName = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|(^|[-_])pass|[-_]pwd?|(?-i:[a-z]Pass)|secret|token|(secret|secret[-_]?access|api|private)[-_]?key)$`)
	notSecret  = regexp.MustCompile(`^((?i:true|false|yes|no|on|off|0|1)|get-credentials|/(etc|var|run|opt|usr|root|home|srv|mnt)/\S+|)$`)
	// switchFlag matches a flag that takes no value, so that the next argument is not its own.
	switchFlag = regexp.MustCompile(`^--?(use|no|with|without|enable|disable|skip)[-_]`)
	// Without a scheme, only a proxy's name or a port tells a login from a text such as user:bob@example.com.
	loginWithoutScheme = regexp.MustCompile(`^[^/@\s:]+:[^/\s]+@[^/@\s]+?(:\d{1,5})?/?$`)
)

func isCredential(name, text string) bool {
	if match := loginWithoutScheme.FindStringSubmatch(text); match != nil && (match[1] != "" || strings.Contains(strings.ToLower(name), "proxy")) {
		return true
	}
	return urlWithPassword.MatchString(text) || secretName.MatchString(name) && !notSecret.MatchString(text)
}

// checkLogin refuses a login that would be logged, ignored, or sent to a proxy that its owner did not choose.
func (p Proxy) checkLogin(node *kubeadm.Node) {
	_, provided := kubeadm.ValueOf[Proxy](node)
	hasSecret := p.CredentialsSecretName != ""
	if hasSecret && p.HTTP == "" && p.HTTPS == "" {
		node.At("credentialsSecretName").Refuse("needs http or https")
	}
	for name, address := range map[string]ProxyURL{"http": p.HTTP, "https": p.HTTPS} {
		isProvided := slices.ContainsFunc(provided, func(given Proxy) bool { return given.HTTP == address || given.HTTPS == address })
		switch hasLogin := strings.Contains(string(address), "@"); {
		case hasLogin && isProvided:
			node.At("%s", name).Refuse(loggedByClusterAPI + "put the login into a Secret, name that in credentialsSecretName, and remove it from the URL")
		case hasLogin && hasSecret:
			node.At("%s", name).Refuse("has a login, and credentialsSecretName names another; remove the login from the URLs")
		case address != "" && node.ProvidesSecret(p.CredentialsSecretName) && !givesLogin(provided, p.CredentialsSecretName, address):
			node.At("%s", name).Refuse("would get the login that the class or a pack provides for another server; name a Secret of your own in credentialsSecretName")
		}
	}
}

// givesLogin says whether the values name a Secret for a proxy, in one of them or in two that complete each other.
func givesLogin(values []Proxy, secret shared.SecretName, address ProxyURL) bool {
	return slices.ContainsFunc(values, func(login Proxy) bool {
		return login.CredentialsSecretName == secret && slices.ContainsFunc(values, func(server Proxy) bool {
			belongTogether := server.CredentialsSecretName == secret || server.CredentialsSecretName == "" || login.HTTP+login.HTTPS == ""
			return belongTogether && (server.HTTP == address || server.HTTPS == address)
		})
	})
}

func (p CredentialProvider) refuseProvidedPasswords(node *kubeadm.Node) {
	_, values := kubeadm.ValueOf[CredentialProviders](node)
	provided := slices.Concat(values...)
	for i, variable := range p.Env {
		isProvided := slices.ContainsFunc(provided, func(given CredentialProvider) bool { return slices.Contains(given.Env, variable) })
		if isProvided && isCredential(variable.Name, variable.Value) {
			node.At("env[%d].value", i).Refuse(loggedByClusterAPI + "put it into a Secret, and use valueFrom")
		}
	}
	for i, arg := range p.Args {
		flag := ""
		text := arg
		if strings.HasPrefix(arg, "-") {
			flag, text, _ = strings.Cut(arg, "=")
		} else if i > 0 && strings.HasPrefix(p.Args[i-1], "-") && !strings.Contains(p.Args[i-1], "=") && !switchFlag.MatchString(p.Args[i-1]) {
			flag = p.Args[i-1]
		}
		isProvided := slices.ContainsFunc(provided, func(given CredentialProvider) bool { return slices.Contains(given.Args, arg) })
		if isProvided && isCredential(flag, text) {
			node.At("args[%d]", i).Refuse(loggedByClusterAPI + "put it into a Secret, and give it to the plugin in env with valueFrom, or in a file")
		}
	}
}

var (
	proxyLoginScript        = kubeadm.ReadScript(scripts, "proxy-login.sh")
	pluginEnvironmentScript = kubeadm.ReadScript(scripts, "credential-provider-env.sh")
)

// declareLogin has the node add the Secret's login to the URLs in the proxy's environment.
func (p Proxy) declareLogin(node *kubeadm.Node) {
	const folder = "/etc/capivara/proxy-login"
	secret := p.CredentialsSecretName
	if secret == "" {
		return
	}
	node.At("credentialsSecretName").SecretValues(folder, []shared.SecretKey{{Name: secret, Key: "username"}, {Name: secret, Key: "password"}})
	node.Script(kubeadm.Proxy, proxyLoginScript, string(secret))
}

// declareSecretEnvironment has the node wrap each plugin that has variables from Secrets in a script that sets them.
func (c CredentialProviders) declareSecretEnvironment(node *kubeadm.Node) {
	const folder = "/etc/capivara/credential-provider-secrets"
	var keys []shared.SecretKey
	var args []string
	for _, provider := range c {
		var assignments []string
		for _, variable := range provider.Env {
			if from := variable.ValueFrom; from != nil {
				assignments = append(assignments, variable.Name+"="+path.Join(string(from.Name), from.Key))
				if !slices.Contains(keys, *from) {
					keys = append(keys, *from)
				}
			}
		}
		if len(assignments) > 0 {
			args = append(args, provider.Name, strings.Join(assignments, " "))
		}
	}
	if len(keys) > 0 {
		node.SecretValues(folder, keys)
		node.Script(kubeadm.Configure, pluginEnvironmentScript, args...)
	}
}
