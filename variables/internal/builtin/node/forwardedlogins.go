package node

import (
	"cmp"
	"net"
	"path"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// The kubelet chooses a login by the registry in an image's name, and containerd offers it to each of that registry's mirrors.

// kubeletLogin is one source of the logins that the kubelet pulls with.
type kubeletLogin struct {
	// source names it in a message.
	source string
	// reaches says whether it may have a login for a host of the variable.
	reaches func(host string) bool
	// provided is true unless the login is certainly the Cluster's own. Only the class's settings or a pack can then consent.
	provided bool
}

// checkForwardedLogins refuses each mirror that would get the kubelet's logins without consent, or without encryption.
// received are the template's files before any built-in variable changed them.
func (r Registries) checkForwardedLogins(node *kubeadm.Node, received []kubeadm.File) {
	_, provided := kubeadm.ValueOf[Registries](node)
	logins := slices.Concat(r.pullSecretLogins(node, received), r.pluginLogins(node, received))
	for i, registry := range r.Hosts {
		for j, mirror := range registry.Mirrors {
			at := node.At("hosts[%d].mirrors[%d]", i, j)
			for _, login := range logins {
				switch {
				case !login.reaches(registry.Host):
				case mirror.isUnencrypted():
					at.Refuse("would get the logins of %s over http; use https, or remove the mirror", login.source)
				case mirror.server().Host == registry.Host:
				case login.provided && (!mirror.ForwardCredentials || !consents(provided, registry.Host, mirror)):
					at.Refuse("would get the logins of %s, which the class or a pack provides; "+
						"remove the mirror, or have the class or a pack give it with forwardCredentials: true", login.source)
				case !mirror.ForwardCredentials:
					at.Refuse("would get the logins of %s, because containerd sends a registry's login to its mirrors; "+
						"set forwardCredentials: true if you trust the mirror with them, or remove it", login.source)
				}
			}
		}
	}
}

// consents says whether one of the values lets a mirror's server have the logins for a registry.
func consents(values []Registries, host string, mirror Mirror) bool {
	return hasMirror(values, func(registry Registry, given Mirror) bool {
		return registry.Host == host && given.ForwardCredentials && given.isSameServer(mirror)
	})
}

func hasMirror(values []Registries, matches func(Registry, Mirror) bool) bool {
	for _, r := range values {
		for _, registry := range r.Hosts {
			if slices.ContainsFunc(registry.Mirrors, func(mirror Mirror) bool { return matches(registry, mirror) }) {
				return true
			}
		}
	}
	return false
}

// isSameServer also compares the trust, since another CA would let another server answer to the name.
func (m Mirror) isSameServer(other Mirror) bool {
	return m.server().Scheme == other.server().Scheme && m.server().Host == other.server().Host && reflect.DeepEqual(m.RegistryTLS, other.RegistryTLS)
}

// pullSecretLogins returns the files in which the kubelet looks for logins. Capivara cannot see which registries they name.
// The kubelet goes on to the next file if it cannot parse one, so each of them counts.
func (r Registries) pullSecretLogins(node *kubeadm.Node, received []kubeadm.File) []kubeletLogin {
	anyHost := func(string) bool { return true }
	paths := []string{"/config.json", "/.docker/config.json", "/root/.docker/config.json", "/.dockercfg", "/root/.dockercfg"}
	for _, folder := range append(node.KubeletArguments("root-dir"), kubeletFolder) {
		paths = append(paths, path.Join(folder, "config.json"), path.Join(folder, ".dockercfg"))
	}
	var logins []kubeletLogin
	for _, file := range node.Files() {
		if r.PullSecretName != "" && file.Path == kubeletFolder+"/config.json" {
			logins = append(logins, kubeletLogin{source: "pullSecretName", reaches: anyHost, provided: node.ProvidesSecret(r.PullSecretName)})
		} else if slices.Contains(paths, path.Clean(file.Path)) {
			logins = append(logins, kubeletLogin{source: "the file " + file.Path, reaches: anyHost, provided: !isOwnFile(node, received, file.Path)})
		}
	}
	return logins
}

// isOwnFile says whether only the Cluster's nodeSetup gives a file, and not from a Secret of the class or a pack.
func isOwnFile(node *kubeadm.Node, received []kubeadm.File, name string) bool {
	hasName := func(f File) bool { return f.Path == name }
	setup, provided := kubeadm.ValueOf[Setup](node)
	i := slices.IndexFunc(setup.Files, hasName)
	if i < 0 || slices.ContainsFunc(received, func(f kubeadm.File) bool { return f.Path == name }) ||
		slices.ContainsFunc(provided, func(s Setup) bool { return slices.ContainsFunc(s.Files, hasName) }) {
		return false
	}
	from := setup.Files[i].ContentFrom
	return from == nil || !node.ProvidesSecret(from.Name)
}

// pluginLogins returns the plugins of credentialProviders, or else those that the class gives the kubelet with a flag.
func (r Registries) pluginLogins(node *kubeadm.Node, received []kubeadm.File) []kubeletLogin {
	var logins []kubeletLogin
	plugins, provided := kubeadm.ValueOf[CredentialProviders](node)
	for _, plugin := range plugins {
		usesProvidedSecret := slices.ContainsFunc(plugin.Env, func(v EnvironmentVariable) bool { return v.ValueFrom != nil && node.ProvidesSecret(v.ValueFrom.Name) })
		logins = append(logins, r.loginOf(plugin, usesProvidedSecret || slices.ContainsFunc(slices.Concat(provided...), plugin.isSameProgram)))
	}
	if len(plugins) > 0 {
		return logins
	}
	for _, configuration := range node.KubeletArguments(credentialProvidersFlag) {
		isProvided := !isOwnFile(node, received, configuration)
		var listed struct{ Providers []CredentialProvider }
		if file, err := node.ClassFile(configuration); err != nil || yaml.Unmarshal([]byte(file.Content), &listed) != nil {
			// Such a plugin is for a cloud's own registries, whose names are not known.
			logins = append(logins, kubeletLogin{
				source: "the kubelet's --" + credentialProvidersFlag, provided: isProvided, reaches: func(host string) bool { return host == otherHosts },
			})
		}
		for _, plugin := range listed.Providers {
			logins = append(logins, r.loginOf(plugin, isProvided))
		}
	}
	return logins
}

func (p CredentialProvider) isSameProgram(other CredentialProvider) bool {
	return p.Name == other.Name || path.Base(cmp.Or(p.Path, p.Name)) == path.Base(cmp.Or(other.Path, other.Name))
}

func (r Registries) loginOf(plugin CredentialProvider, provided bool) kubeletLogin {
	return kubeletLogin{source: "the credential provider " + plugin.Name, provided: provided, reaches: func(host string) bool {
		return slices.ContainsFunc(plugin.MatchImages, func(image string) bool {
			pattern, _, _ := strings.Cut(image, "/")
			if host == otherHosts {
				return !slices.ContainsFunc(r.Hosts, func(listed Registry) bool { return listed.Host == pattern })
			}
			return matchesHost(pattern, host)
		})
	}}
}

// matchesHost compares as the kubelet does. The ports must be equal, and a * stands for one part of the name.
func matchesHost(pattern, host string) bool {
	split := func(address string) (asPath, port string) {
		name, port, err := net.SplitHostPort(address)
		if err != nil {
			name = address
		}
		return strings.ReplaceAll(name, ".", "/"), port
	}
	patternName, patternPort := split(pattern)
	name, port := split(host)
	matches, _ := path.Match(patternName, name)
	return matches && patternPort == port
}
