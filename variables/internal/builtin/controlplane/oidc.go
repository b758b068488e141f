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

// OIDC lets people log in to the API server with tokens of OpenID Connect issuers. It writes a structured
// authentication configuration, which needs Kubernetes 1.30, and is refused where the class has `oidc-*` arguments or
// such a configuration of its own.
// +capivara:variable
type OIDC struct {
	// issuers are the providers to trust.
	// +kubebuilder:validation:MaxItems=16
	Issuers []Issuer `json:"issuers,omitempty"`
}

// Issuer is one provider.
// +kubebuilder:validation:XValidation:rule=`!has(self.ca) || !has(self.caFrom)`,message="set at most one of ca and caFrom"
type Issuer struct {
	// url is exactly the `iss` of its tokens.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`isURL(self) && self.matches('^https://[^/?#@ ]+(/[^?# ]*)?$')`,message="must be an https URL with no user, query or fragment"
	URL string `json:"url"`

	// audiences are client IDs. A token must be for one of them.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	Audiences []Word `json:"audiences"`

	// username is where the user's name comes from. With the claim `email`, a token whose `email_verified` is false is refused.
	Username Claim `json:"username"`

	// groups is where the user's groups come from.
	Groups *Claim `json:"groups,omitempty"`

	// requiredClaims are claims that a token must have, with these values.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[!-~]{1,256}$'))`,message="keys must be claim names"
	RequiredClaims map[string]Word `json:"requiredClaims,omitempty"`

	// ca is the issuer's certificate authority. Defaults to the system's.
	CA value.Certificates `json:"ca,omitempty"`

	// caFrom takes that authority from a Secret.
	CAFrom *value.SecretFile `json:"caFrom,omitempty"`
}

// Claim maps a claim of the token to a name in Kubernetes.
type Claim struct {
	// claim is its name.
	Claim Word `json:"claim"`

	// prefix goes before its value, as in `oidc:`. With "", the issuer can name any user or group, `system:masters` included.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^[ -~]*$`
	Prefix string `json:"prefix"`
}

// Word is a name or a value in a token.
// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:Pattern=`^[ -~]+$`
type Word string

//go:embed scripts/oidc-ca.sh
var oidcCASource string

var oidcCAScript = kubeadm.NewScript("oidc-ca.sh", oidcCASource)

// Validate refuses what the API server would not start with.
func (o OIDC) Validate() field.ErrorList {
	issuers := field.NewPath("issuers")
	errs := value.Duplicates(issuers, o.Issuers, "url", func(issuer Issuer) string { return issuer.URL })
	for i, issuer := range o.Issuers {
		errs = append(errs, issuer.CA.Validate(issuers.Index(i).Child("ca"))...)
		errs = append(errs, value.Duplicates(issuers.Index(i).Child("audiences"), issuer.Audiences, "value", func(audience Word) Word { return audience })...)
		if strings.HasPrefix(issuer.URL, "https://kubernetes.default.svc") {
			errs = append(errs, field.Forbidden(issuers.Index(i).Child("url"), "is the issuer of the cluster's own service accounts; name an outside provider"))
		}
	}
	return errs
}

// Declare writes the configuration in the version that the control plane reads.
func (o OIDC) Declare(controlPlane *kubeadm.ControlPlane) {
	const argument, path = "authentication-config", configFolder + "authentication.yaml"
	controlPlane.RefuseArguments(kubeadm.APIServer, func(name, _ string) bool { return strings.HasPrefix(name, "oidc-") }, "since the API server takes only one kind")
	controlPlane.RefuseArguments(kubeadm.APIServer, func(name, url string) bool {
		return name == "service-account-issuer" && slices.ContainsFunc(o.Issuers, func(issuer Issuer) bool { return issuer.URL == url })
	}, "which names one of its issuers")
	if class := controlPlane.ClassArgument(kubeadm.APIServer, argument); class != "" && class != path {
		controlPlane.Refuse("would replace the class's own --%s and lose its authenticators; remove one of them", argument)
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
		authenticator := issuer.authenticator()
		if issuer.CAFrom != nil {
			// The configuration can only hold an authority inline, so the node puts it there.
			caPath := fmt.Sprintf("%soidc-ca-%d.crt", configFolder, i)
			controlPlane.At("issuers[%d].caFrom", i).File(kubeadm.File{Path: caPath, From: issuer.CAFrom})
			authenticator.Issuer.CertificateAuthority, fromSecrets = caPath, true
		}
		configuration.JWT = append(configuration.JWT, authenticator)
	}
	controlPlane.APIServerFile(argument, kubeadm.File{Path: path, Content: value.YAML(configuration), FromField: "caFrom"})
	if fromSecrets {
		controlPlane.Script(kubeadm.Configure, oidcCAScript)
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
		URL                  string `json:"url"`
		Audiences            []Word `json:"audiences"`
		AudienceMatchPolicy  string `json:"audienceMatchPolicy"`
		CertificateAuthority string `json:"certificateAuthority,omitempty"`
	} `json:"issuer"`
	ClaimValidationRules []claimRule `json:"claimValidationRules,omitempty"`
	ClaimMappings        struct {
		Username Claim  `json:"username"`
		Groups   *Claim `json:"groups,omitempty"`
	} `json:"claimMappings"`
}

type claimRule struct {
	Claim         string `json:"claim"`
	RequiredValue Word   `json:"requiredValue"`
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

// AboutOIDC completes the reference.
var AboutOIDC = value.About{
	Rollout: value.RollsControlPlane,
	Verified: "kube-apiserver 1.34 accepts tokens of two issuers on loopback with private CAs, with the configuration in v1 and in v1beta1. " +
		"No older API server was run.",
	Example: `
issuers:
- url: https://id.example.com
  audiences: [kubernetes]
  username: {claim: email, prefix: "oidc:"}
  groups: {claim: groups, prefix: "oidc:"}`,
}
