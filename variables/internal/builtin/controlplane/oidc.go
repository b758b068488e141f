package controlplane

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// OIDC lets people log in to the API server with tokens from OpenID Connect issuers. It writes a structured authentication
// configuration, which needs Kubernetes 1.30. It is refused if the class sets `--oidc-*` flags or has its own authentication
// configuration.
// +capivara:variable
type OIDC struct {
	// issuers are the providers to trust.
	// +kubebuilder:validation:MaxItems=16
	Issuers []Issuer `json:"issuers,omitempty"`
}

// Issuer is one provider.
// +kubebuilder:validation:XValidation:rule=`!has(self.ca) || !has(self.caFrom)`,message="set at most one of ca and caFrom"
type Issuer struct {
	// url is the issuer's https URL, with no user, query or fragment. It must equal the `iss` claim of its tokens.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`isURL(self) && self.matches('^https://[^/?#@ ]+(/[^?# ]*)?$')`,message="must be an https URL with no user, query or fragment"
	URL string `json:"url" merge:"key"`

	// audiences are client IDs. A token must be for one of them.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	Audiences []TokenText `json:"audiences"`

	// username says which claim holds the user's name. With the claim `email`, a token whose `email_verified` is false is
	// refused.
	Username Claim `json:"username"`

	// groups says which claim holds the user's groups.
	Groups *Claim `json:"groups,omitempty"`

	// requiredClaims are claims that a token must have, with these values.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[!-~]{1,256}$'))`,message="keys must be claim names"
	RequiredClaims map[string]TokenText `json:"requiredClaims,omitempty"`

	// ca is the issuer's CA certificate, in PEM. Set at most one of ca and caFrom. Defaults to the system's CAs.
	CA value.Certificates `json:"ca,omitempty"`

	// caFrom takes the issuer's CA certificate from a Secret.
	CAFrom *value.SecretFile `json:"caFrom,omitempty"`
}

// Claim maps a claim of the token to a name in Kubernetes.
type Claim struct {
	// claim is the name of the claim, in printable ASCII.
	Claim TokenText `json:"claim"`

	// prefix is put before the claim's value, such as `oidc:`. With "", the issuer can name any user or group, even
	// `system:masters`. Unlike in `--oidc-username-prefix`, `-` does not mean no prefix, and output revision 2 refuses it.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[ -~]*$')`,message="must be printable ASCII text such as oidc:, or empty; remove line breaks, tabs and characters outside ASCII"
	Prefix string `json:"prefix"`
}

// TokenText is a name or a value in a token.
// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:XValidation:rule=`self.matches('^[ -~]+$')`,message="must be printable ASCII text that is not empty; remove line breaks, tabs and characters outside ASCII"
type TokenText string

//go:embed scripts/oidc-ca.sh
var oidcCASource string

var oidcCAScript = kubeadm.NewScript("oidc-ca.sh", oidcCASource)

// Validate refuses values that would stop the API server from starting.
func (o OIDC) Validate() field.ErrorList {
	issuers := field.NewPath("issuers")
	errs := value.Duplicates(issuers, o.Issuers, "url", func(issuer Issuer) string { return issuer.URL })
	for i, issuer := range o.Issuers {
		errs = append(errs, issuer.CA.Validate(issuers.Index(i).Child("ca"))...)
		errs = append(errs, value.Duplicates(issuers.Index(i).Child("audiences"), issuer.Audiences, "value", func(audience TokenText) TokenText { return audience })...)
		if strings.HasPrefix(issuer.URL, "https://kubernetes.default.svc") {
			errs = append(errs, field.Forbidden(issuers.Index(i).Child("url"), "is the issuer of the cluster's own service accounts; name an outside provider"))
		}
	}
	return errs
}

// Declare writes the configuration in the version that the control plane reads.
func (o OIDC) Declare(controlPlane *kubeadm.ControlPlane) {
	const flag, path = "authentication-config", configFolder + "authentication.yaml"
	controlPlane.RefuseArguments(kubeadm.APIServer, func(name, _ string) bool { return strings.HasPrefix(name, "oidc-") }, "because the API server does not accept both ways to configure OIDC")
	controlPlane.RefuseArguments(kubeadm.APIServer, func(name, url string) bool {
		return name == "service-account-issuer" && slices.ContainsFunc(o.Issuers, func(issuer Issuer) bool { return issuer.URL == url })
	}, "which names one of its issuers")
	if classPath := controlPlane.ClassArgument(kubeadm.APIServer, flag); classPath != "" && classPath != path {
		controlPlane.Refuse("would replace the class's own --%s and lose its authenticators; remove one of them", flag)
	}

	// The two versions have the same fields.
	configuration := authenticationConfiguration{APIVersion: "apiserver.config.k8s.io/v1", Kind: "AuthenticationConfiguration"}
	if !controlPlane.KubernetesAtLeast(34) {
		configuration.APIVersion += "beta1"
	}
	if !controlPlane.KubernetesAtLeast(30) {
		controlPlane.Refuse("needs Kubernetes 1.30 or later; upgrade first")
	}
	fromSecrets := false
	for i, issuer := range o.Issuers {
		issuer.Username.checkPrefix(controlPlane.At("issuers[%d].username.prefix", i))
		issuer.Groups.checkPrefix(controlPlane.At("issuers[%d].groups.prefix", i))
		authenticator := issuer.authenticator()
		if issuer.CAFrom != nil {
			// The configuration cannot refer to a CA file, so a script on the node copies the file's content into it.
			caPath := fmt.Sprintf("%soidc-ca-%d.crt", configFolder, i)
			controlPlane.At("issuers[%d].caFrom", i).File(kubeadm.File{Path: caPath, From: issuer.CAFrom})
			authenticator.Issuer.CertificateAuthority, fromSecrets = caPath, true
		}
		configuration.JWT = append(configuration.JWT, authenticator)
	}
	controlPlane.APIServerFile(flag, kubeadm.File{Path: path, Content: value.YAML(configuration), FromField: "caFrom"})
	if fromSecrets {
		controlPlane.Script(kubeadm.Configure, oidcCAScript)
	}
}

func (c *Claim) checkPrefix(controlPlane *kubeadm.ControlPlane) {
	if c != nil && c.Prefix == "-" {
		controlPlane.RefuseFrom(2, `is put before each name as it stands, unlike the - of --oidc-username-prefix; write "" for no prefix`)
	}
}

// authenticationConfiguration is the part of the API server's type that is used here. Its own type would write a new
// field as soon as the library gains one, and so roll machines.
type authenticationConfiguration struct {
	APIVersion string             `json:"apiVersion"`
	Kind       string             `json:"kind"`
	JWT        []jwtAuthenticator `json:"jwt"`
}

type jwtAuthenticator struct {
	Issuer struct {
		URL                  string      `json:"url"`
		Audiences            []TokenText `json:"audiences"`
		AudienceMatchPolicy  string      `json:"audienceMatchPolicy"`
		CertificateAuthority string      `json:"certificateAuthority,omitempty"`
	} `json:"issuer"`
	ClaimValidationRules []claimRule `json:"claimValidationRules,omitempty"`
	ClaimMappings        struct {
		Username Claim  `json:"username"`
		Groups   *Claim `json:"groups,omitempty"`
	} `json:"claimMappings"`
}

type claimRule struct {
	Claim         string    `json:"claim"`
	RequiredValue TokenText `json:"requiredValue"`
}

func (i Issuer) authenticator() jwtAuthenticator {
	var a jwtAuthenticator
	a.Issuer.URL, a.Issuer.CertificateAuthority = i.URL, i.CA.File()
	a.Issuer.Audiences, a.Issuer.AudienceMatchPolicy = i.Audiences, "MatchAny"
	a.ClaimMappings.Username, a.ClaimMappings.Groups = i.Username, i.Groups
	for _, claim := range slices.Sorted(maps.Keys(i.RequiredClaims)) {
		a.ClaimValidationRules = append(a.ClaimValidationRules, claimRule{claim, i.RequiredClaims[claim]})
	}
	return a
}

// AboutOIDC holds the documentation that does not come from the schema.
var AboutOIDC = value.About{
	Rollout: value.RollsControlPlane,
	Verified: "kube-apiserver 1.34 accepts tokens of two issuers on loopback with private CAs, with the configuration in v1 and in v1beta1. " +
		"No older API server is run.",
	Example: `
issuers:
- url: https://id.example.com
  audiences: [kubernetes]
  username: {claim: email, prefix: "oidc:"}
  groups: {claim: groups, prefix: "oidc:"}`,
}
