package node

import (
	"fmt"
	"slices"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// containerd has two places for a login, and neither is enough alone.
//
// A header in hosts.toml belongs to one mirror, and goes with every request to it. Only from 2.1 on does it also go to the
// mirror's token service. Before that, a token is asked for with the login in the table registry.configs of config.toml.
// That table has one login for each server, and from 2.1 on it turns the transfer service off.
//
// So containerd-settings.sh always fills in the header, and writes the table only for a containerd before 2.1.

const mirrorLoginsFolder = "/etc/capivara/mirror-logins"

// loginTable returns the table of hosts.toml that the script completes, or "" if the mirror has no login.
func (m Mirror) loginTable() string {
	if m.CredentialsSecretName == "" {
		return ""
	}
	address, _ := m.address()
	return fmt.Sprintf("[host.'%s'.header]\nAuthorization = '' # from the Secret %s\n", address, m.CredentialsSecretName)
}

// declareLogins puts the Secrets of the mirrors on the node. It returns "secret@server" for each server with a login.
func (r Registries) declareLogins(node *kubeadm.Node) (logins []string) {
	var secrets []shared.SecretName
	byServer := map[string]shared.SecretName{}
	for i, registry := range r.Hosts {
		for j, mirror := range registry.Mirrors {
			secret := mirror.CredentialsSecretName
			address := mirror.server()
			if secret == "" {
				continue
			}
			at := node.At("hosts[%d].mirrors[%d].credentialsSecretName", i, j)
			r.checkLogin(at, mirror)
			if first, listed := byServer[address.Host]; !listed {
				byServer[address.Host] = secret
				logins = append(logins, string(secret)+"@"+address.Host)
			} else if first != secret {
				at.Warn("differs from that of an earlier mirror on %s, with which containerd before 2.1 asks for all of that server's tokens; "+
					"use one account that may pull from both", address.Host)
			}
			if !slices.Contains(secrets, secret) {
				secrets = append(secrets, secret)
			}
		}
	}
	var keys []shared.SecretKey
	for _, secret := range secrets {
		keys = append(keys, shared.SecretKey{Name: secret, Key: "username"}, shared.SecretKey{Name: secret, Key: "password"})
	}
	node.At("hosts").SecretValues(mirrorLoginsFolder, keys)
	return logins
}

// checkLogin refuses a mirror's login that would be sent without encryption, or to a server that its owner did not choose.
func (r Registries) checkLogin(node *kubeadm.Node, mirror Mirror) {
	// containerd before 2.1 uses a login for all mirrors on its server.
	if hasMirror([]Registries{r}, func(_ Registry, other Mirror) bool {
		return other.server().Host == mirror.server().Host && other.isUnencrypted()
	}) {
		node.Refuse("would be sent without encryption; use https for each mirror on %s", mirror.server().Host)
	}
	_, provided := kubeadm.ValueOf[Registries](node)
	if node.ProvidesSecret(mirror.CredentialsSecretName) && !hasMirror(provided, func(_ Registry, given Mirror) bool {
		return given.CredentialsSecretName == mirror.CredentialsSecretName && given.isSameServer(mirror)
	}) {
		node.Refuse("names a Secret that the class or a pack provides, but not for this server with this CA; use a Secret of your own")
	}
}
