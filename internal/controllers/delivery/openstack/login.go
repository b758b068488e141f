package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// login is a cloud reduced to what the cloud controller manager and Cinder CSI understand.
// gophercloud refuses a login that names
// one thing twice, such as a user by both name and ID, so each is named once.
type login struct {
	Auth               auth  `yaml:"auth"`
	AuthType           text  `yaml:"auth_type,omitempty"`
	IdentityAPIVersion text  `yaml:"identity_api_version,omitempty"`
	RegionName         text  `yaml:"region_name,omitempty"`
	Interface          text  `yaml:"interface,omitempty"`
	Verify             *bool `yaml:"verify,omitempty"`
	CACert             text  `yaml:"cacert,omitempty"`
}

const applicationCredential = "v3applicationcredential"

func (l login) insecure() bool { return l.Verify != nil && !*l.Verify }

// reduce returns the login that c describes. Its errors complete the sentence "cloud X ...".
func (c cloud) reduce() (login, error) {
	credential, err := c.credential()
	if err != nil {
		return login{}, err
	}
	l := login{Auth: credential, RegionName: c.RegionName, IdentityAPIVersion: c.IdentityAPIVersion}
	if l.Auth.ApplicationCredentialSecret != "" {
		l.AuthType = applicationCredential
	}

	l.Interface = text(strings.TrimSuffix(lower(cmp.Or(c.EndpointType, c.Interface)), "url"))
	if !slices.Contains([]text{"", "public", "internal", "admin"}, l.Interface) {
		return login{}, errors.New("has an interface that is not public, internal or admin")
	}
	switch lower(c.Verify) {
	case "", "true", "yes", "y", "on", "1":
	case "false", "no", "n", "off", "0":
		l.Verify = new(false)
	default:
		return login{}, errors.New("has a verify that is neither true nor false")
	}
	return l, nil
}

func (c cloud) credential() (auth, error) {
	authType := lower(c.AuthType)
	if !slices.Contains([]string{"", "password", "v2password", "v3password", applicationCredential}, authType) {
		return auth{}, errors.New("has an auth_type that the cloud controller manager cannot use: " +
			"give it a password or an application credential")
	}
	given := c.Auth
	if given.URL == "" {
		return auth{}, c.missingField("auth.auth_url")
	}
	a := auth{URL: text(strings.TrimSpace(string(given.URL)))}
	if u, err := url.Parse(string(a.URL)); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return auth{}, errors.New("has an auth.auth_url that is not an http or https URL")
	}

	switch {
	case given.ApplicationCredentialSecret != "" && (given.Password == "" || authType == applicationCredential):
		// An application credential has its project built in, and Keystone refuses a scope with it.
		a.ApplicationCredentialSecret = given.ApplicationCredentialSecret
		if given.ApplicationCredentialID != "" {
			a.ApplicationCredentialID = given.ApplicationCredentialID
			return a, nil
		}
		a.ApplicationCredentialName = given.ApplicationCredentialName
		if a.ApplicationCredentialName == "" {
			return auth{}, errors.New("has no auth.application_credential_id")
		}
		return c.withUser(a)
	case given.Password != "":
		a.Password = given.Password
		a, err := c.withUser(a)
		if err != nil {
			return auth{}, err
		}
		return c.withScope(a)
	case authType == applicationCredential || given.ApplicationCredentialID != "":
		return auth{}, errors.New("has no auth.application_credential_secret")
	default:
		return auth{}, errors.New("has no auth.password, which Horizon leaves out of its download: add it, or use an application credential")
	}
}

func (c cloud) withUser(a auth) (auth, error) {
	userDomain := cmp.Or(c.Auth.userDomain(), c.Auth.sharedDomain(), c.Auth.projectDomain())
	switch {
	case c.Auth.Username != "" && (userDomain != domain{} || c.identityV2()):
		a.Username = c.Auth.Username
		a.UserDomainID, a.UserDomainName = userDomain.id, userDomain.name
	case c.Auth.UserID != "":
		a.UserID = c.Auth.UserID
	case c.Auth.Username != "":
		return auth{}, c.missingField("auth.user_domain_name")
	default:
		return auth{}, errors.New("has no auth.username or auth.user_id")
	}
	return a, nil
}

func (c cloud) withScope(a auth) (auth, error) {
	given := c.Auth
	if given.TrustID != "" {
		a.TrustID = given.TrustID
		return a, nil
	}
	a.ProjectID = cmp.Or(given.ProjectID, given.TenantID)
	a.ProjectName = cmp.Or(given.ProjectName, given.TenantName)
	switch {
	case a.ProjectID != "" || c.identityV2():
	case a.ProjectName != "":
		projectDomain := cmp.Or(given.projectDomain(), given.sharedDomain(), given.userDomain())
		if projectDomain == (domain{}) {
			return auth{}, c.missingField("auth.project_domain_name")
		}
		a.ProjectDomainID, a.ProjectDomainName = projectDomain.id, projectDomain.name
	default:
		// With no project this scopes the token to the domain, or else to the user's default project.
		scope := newDomain(given.DomainID, given.DomainName)
		a.DomainID, a.DomainName = scope.id, scope.name
	}
	return a, nil
}

// missingField returns the error for a missing field that a profile could hold. A profile is a file on the user's machine.
func (c cloud) missingField(field string) error {
	if c.Profile != "" || c.OldProfile != "" {
		return fmt.Errorf("leaves %s to its profile, which no pod has: write it into %s", field, cloudsKey)
	}
	return fmt.Errorf("has no %s", field)
}

func (c cloud) identityV2() bool {
	return strings.HasPrefix(string(c.IdentityAPIVersion), "2") || strings.Contains(string(c.Auth.URL), "/v2.0")
}

// domain has an ID or a name, never both.
type domain struct{ id, name text }

func newDomain(id, name text) domain {
	if id != "" {
		return domain{id: id}
	}
	return domain{name: name}
}

func (a auth) userDomain() domain    { return newDomain(a.UserDomainID, a.UserDomainName) }
func (a auth) projectDomain() domain { return newDomain(a.ProjectDomainID, a.ProjectDomainName) }
func (a auth) sharedDomain() domain {
	return cmp.Or(newDomain(a.DomainID, a.DomainName), domain{id: a.DefaultDomain})
}

func lower(t text) string { return strings.ToLower(strings.TrimSpace(string(t))) }
