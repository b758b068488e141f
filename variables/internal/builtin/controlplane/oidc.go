package controlplane

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// OIDC lets people log in to the API server with tokens from OpenID Connect issuers. It writes a structured authentication
// configuration, which needs Kubernetes 1.30. It is refused if the class sets `--oidc-*` flags or has its own authentication
// configuration.
//
// An issuer has the fields of a JWTAuthenticator under their own names, without the levels `issuer` and `claimMappings`.
// Expressions are in CEL. Capivara compiles them with the API server's code, and refuses a function that the control plane's
// version lacks. It cannot know which claims a token has, and an expression that reads a missing claim refuses the token.
// Write an optional one like `claims.?name.orValue("")`.
// +capivara:variable
type OIDC struct {
	// issuers are the providers to trust.
	// +kubebuilder:validation:MaxItems=16
	Issuers []Issuer `json:"issuers,omitempty"`
}

// Issuer is one provider.
// +kubebuilder:validation:XValidation:rule=`!has(self.ca) || !has(self.caFrom)`,message="set at most one of ca and caFrom"
// +kubebuilder:validation:XValidation:rule=`!has(self.requiredGroups) || self.requiredGroups.size() == 0 || has(self.groups)`,message="requiredGroups needs groups, which says where a token has them"
type Issuer struct {
	// url is the issuer's https URL, with no user, query or fragment. It must equal the `iss` claim of its tokens.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`isURL(self) && self.matches('^https://[^/?#@ ]+(/[^?# ]*)?$')`,message="must be an https URL with no user, query or fragment"
	URL string `json:"url" merge:"key"`

	// discoveryURL is the whole URL of the issuer's discovery document, if the API server cannot fetch that from url.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`self.matches('^https://[!-~]+$')`,message="must be an https URL with no user, query or fragment"
	DiscoveryURL string `json:"discoveryURL,omitempty"`

	// egressSelectorType is the entry of the API server's `--egress-selector-config-file` through which it reaches the
	// issuer. It needs Kubernetes 1.34.
	// +kubebuilder:validation:Enum=controlplane;cluster
	EgressSelectorType string `json:"egressSelectorType,omitempty"`

	// audiences are client IDs. A token must be for one of them.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	Audiences []TokenText `json:"audiences"`

	// audienceMatchPolicy is MatchAny, whether it is set or not.
	// +kubebuilder:validation:Enum=MatchAny
	AudienceMatchPolicy string `json:"audienceMatchPolicy,omitempty"`

	// username says which claim holds the user's name. With the claim `email`, a token whose `email_verified` is false is
	// refused. If an expression reads `claims.email`, it or a rule must also read `claims.email_verified`.
	Username Claim `json:"username"`

	// groups says which claim holds the user's groups.
	Groups *Claim `json:"groups,omitempty"`

	// uid says which claim holds the user's unique ID.
	UID *UID `json:"uid,omitempty"`

	// extra gives the user more attributes, which authorizers, admission policies and the audit log see.
	// +kubebuilder:validation:MaxItems=16
	Extra []ExtraMapping `json:"extra,omitempty"`

	// requiredGroups lets in only the users who are in at least one of these groups. Write them without `groups.prefix`: as
	// they are in the token, or as `groups.expression` returns them.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	RequiredGroups []TokenText `json:"requiredGroups,omitempty"`

	// claimValidationRules are conditions that a token must meet.
	// +kubebuilder:validation:MaxItems=16
	ClaimValidationRules []ClaimRule `json:"claimValidationRules,omitempty"`

	// userValidationRules are conditions that the user must meet, after the claims are mapped.
	// +kubebuilder:validation:MaxItems=16
	UserValidationRules []UserRule `json:"userValidationRules,omitempty"`

	// requiredClaims are claims that a token must have, with these values. Each must be a string in the token. For a claim
	// such as `groups`, use requiredGroups or an expression in claimValidationRules.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[!-~]{1,256}$'))`,message="keys must be claim names"
	RequiredClaims map[string]TokenText `json:"requiredClaims,omitempty"`

	// ca is the issuer's CA certificate, in PEM. Set at most one of ca and caFrom. Defaults to the system's CAs.
	CA shared.Certificates `json:"ca,omitempty"`

	// caFrom takes the issuer's CA certificate from a Secret.
	CAFrom *shared.SecretFile `json:"caFrom,omitempty"`
}

// Claim maps a claim of the token to a name in Kubernetes.
// +kubebuilder:validation:XValidation:rule=`has(self.expression) || has(self.claim)`,fieldPath=".claim",message="required, unless expression is set"
// +kubebuilder:validation:XValidation:rule=`has(self.expression) || has(self.prefix)`,fieldPath=".prefix",message="required with claim, and empty for no prefix"
// +kubebuilder:validation:XValidation:rule=`!has(self.expression) || !has(self.claim) && !has(self.prefix)`,message="set either expression, or claim and prefix"
type Claim struct {
	// claim is the name of the claim, in printable ASCII. Set either claim and prefix, or expression.
	Claim TokenText `json:"claim,omitempty"`

	// prefix is put before the claim's value, such as `oidc:`. With "", the issuer can name any user or group, even
	// `system:masters`.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[ -~]*$')`,message="must be printable ASCII text such as oidc:, or empty; remove line breaks, tabs and characters outside ASCII"
	Prefix *string `json:"prefix,omitempty"`

	// expression computes the value from `claims`. Nothing is put before it, so add a prefix yourself, as in
	// `"oidc:" + claims.sub` or `dyn(claims.roles).map(r, "oidc:" + r)`. Without one, the issuer can name any user or group.
	Expression Expression `json:"expression,omitempty"`
}

// UID maps a claim of the token to the user's ID.
// +kubebuilder:validation:XValidation:rule=`has(self.claim) != has(self.expression)`,message="set exactly one of claim and expression"
type UID struct {
	// claim is the name of the claim. Set exactly one of claim and expression.
	Claim TokenText `json:"claim,omitempty"`

	// expression computes a string from `claims`.
	Expression Expression `json:"expression,omitempty"`
}

// ExtraMapping is one more attribute of the user.
type ExtraMapping struct {
	// key is the attribute's name: a domain of your own and a path, in lower case, such as `example.com/tenant`.
	Key TokenText `json:"key"`

	// valueExpression computes a string or a list of strings from `claims`. An empty result leaves the attribute out.
	ValueExpression Expression `json:"valueExpression"`
}

// ClaimRule is a condition on a token.
// +kubebuilder:validation:XValidation:rule=`has(self.claim) ? !has(self.expression) && !has(self.message) : has(self.expression) && !has(self.requiredValue)`,message="set either claim and requiredValue, or expression and message"
type ClaimRule struct {
	// claim is a claim that the token must have, as a string. Set exactly one of claim and expression.
	Claim TokenText `json:"claim,omitempty"`

	// requiredValue is the value that claim must have. If it is unset, the claim must be empty.
	RequiredValue TokenText `json:"requiredValue,omitempty"`

	// expression reads `claims`, and must be true.
	Expression Expression `json:"expression,omitempty"`

	// message is what the API server logs when expression is false.
	Message TokenText `json:"message,omitempty"`
}

// UserRule is a condition on a user.
type UserRule struct {
	// expression reads `user.username`, `user.groups`, `user.uid` and `user.extra`, and must be true.
	Expression Expression `json:"expression"`

	// message is what the API server logs when expression is false.
	Message TokenText `json:"message,omitempty"`
}

// Expression is an expression in CEL.
// +kubebuilder:validation:MaxLength=1024
// +kubebuilder:validation:XValidation:rule=`self.matches('^[\x09\x0a -~]+$')`,message="must be an expression in ASCII that is not empty; write other characters as Unicode escapes"
type Expression string

// TokenText is a name or a value in a token.
// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:XValidation:rule=`self.matches('^[ -~]+$')`,message="must be printable ASCII text that is not empty; remove line breaks, tabs and characters outside ASCII"
type TokenText string

var oidcCAScript = kubeadm.ReadScript(scripts, "oidc-ca.sh")

// Validate refuses values that would stop the API server from starting.
func (o OIDC) Validate() field.ErrorList {
	if errs := o.checkCompileTime(); len(errs) > 0 {
		return errs
	}
	issuers := field.NewPath("issuers")
	errs := shared.Duplicates(issuers, o.Issuers, "url", func(issuer Issuer) string { return issuer.URL })
	for i, issuer := range o.Issuers {
		errs = append(errs, issuer.validateWithAPIServer(issuers.Index(i))...)
		if issuer.DiscoveryURL != "" && slices.ContainsFunc(o.Issuers[:i], func(other Issuer) bool { return other.DiscoveryURL == issuer.DiscoveryURL }) {
			errs = append(errs, field.Forbidden(issuers.Index(i), "has the same discoveryURL as an earlier entry; keep one of them"))
		}
		errs = append(errs, issuer.CA.Validate(issuers.Index(i).Child("ca"))...)
		errs = append(errs, shared.Duplicates(issuers.Index(i).Child("audiences"), issuer.Audiences, "value", func(audience TokenText) TokenText { return audience })...)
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
		issuer.refuseLockouts(controlPlane.At("issuers[%d]", i))
		issuer.checkVersion(controlPlane.At("issuers[%d]", i))
		authenticator := issuer.authenticator()
		if issuer.CAFrom != nil {
			// The configuration cannot refer to a CA file, so a script on the node copies the file's content into it.
			caPath := fmt.Sprintf("%soidc-ca-%d.crt", configFolder, i)
			controlPlane.At("issuers[%d].caFrom", i).File(kubeadm.File{Path: caPath, From: issuer.CAFrom})
			authenticator.Issuer.CertificateAuthority = caPath
			fromSecrets = true
		}
		configuration.JWT = append(configuration.JWT, authenticator)
	}
	controlPlane.APIServerFile(flag, kubeadm.File{Path: path, Content: shared.YAML(configuration), FromField: "caFrom"})
	if fromSecrets {
		controlPlane.Script(kubeadm.Configure, oidcCAScript)
	}
}

func (c *Claim) checkPrefix(controlPlane *kubeadm.ControlPlane) {
	if c != nil && ptr.Deref(c.Prefix, "") == "-" {
		controlPlane.Refuse(`is put before each name as it stands, unlike the - of --oidc-username-prefix; write "" for no prefix`)
	}
}

// Bypasses has the other ways to log in under the names that an enforced issuer gives.
func (OIDC) Bypasses() shared.Bypasses {
	return shared.Bypasses{"issuers": slices.Concat(
		shared.ByWhen(sharesNames, "oidc.issuers"),
		shared.ByFlags("apiServer", "authentication-config", "authentication-token-webhook-config-file", "token-auth-file"),
	)}
}

// sharesNames reports whether two issuers can name the same user or group. An expression can give any name.
func sharesNames(enforced, given shared.Field) bool {
	overlap := func(a, b gjson.Result) bool {
		one, other := a.Get("prefix").Str, b.Get("prefix").Str
		return a.Exists() && b.Exists() && (strings.HasPrefix(one, other) || strings.HasPrefix(other, one))
	}
	// Names with these prefixes, such as system:masters and kubeadm:cluster-admins, have rights in every cluster.
	for _, reserved := range gjson.Parse(`[{"prefix": "system:"}, {"prefix": "kubeadm:"}]`).Array() {
		if overlap(reserved, given.Get("groups")) || overlap(reserved, given.Get("username")) {
			return true
		}
	}
	return overlap(enforced.Get("username"), given.Get("username")) || overlap(enforced.Get("groups"), given.Get("groups"))
}

// AboutOIDC holds the documentation that does not come from the schema.
var AboutOIDC = shared.About{
	Rollout: shared.RollsControlPlane,
	Verified: "kube-apiserver 1.34 accepts tokens of two issuers on loopback with private CAs, with the configuration in v1 and in v1beta1. It maps " +
		"tokens by expressions, and refuses those that break a rule or lack a required group. A token also logs in on a guest. No older API " +
		"server is run, no real identity provider is called, and no egress selector is used.",
	Example: `
issuers:
- url: https://id.example.com
  audiences: [kubernetes]
  username: {claim: email, prefix: "oidc:"}
  groups: {claim: groups, prefix: "oidc:"}`,
}
