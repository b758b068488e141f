package controlplane

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"
)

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
		DiscoveryURL         string      `json:"discoveryURL,omitempty"`
		EgressSelectorType   string      `json:"egressSelectorType,omitempty"`
		Audiences            []TokenText `json:"audiences"`
		AudienceMatchPolicy  string      `json:"audienceMatchPolicy"`
		CertificateAuthority string      `json:"certificateAuthority,omitempty"`
	} `json:"issuer"`
	ClaimValidationRules []ClaimRule `json:"claimValidationRules,omitempty"`
	ClaimMappings        struct {
		Username Claim          `json:"username"`
		Groups   *Claim         `json:"groups,omitempty"`
		UID      *UID           `json:"uid,omitempty"`
		Extra    []ExtraMapping `json:"extra,omitempty"`
	} `json:"claimMappings"`
	UserValidationRules []UserRule `json:"userValidationRules,omitempty"`
}

// authenticator puts the rules for requiredClaims and requiredGroups last, so that the user's own keep their indexes.
func (i Issuer) authenticator() jwtAuthenticator {
	a := jwtAuthenticator{ClaimValidationRules: slices.Clone(i.ClaimValidationRules), UserValidationRules: slices.Clone(i.UserValidationRules)}
	a.Issuer.URL = i.URL
	a.Issuer.CertificateAuthority = i.CA.File()
	a.Issuer.DiscoveryURL = i.DiscoveryURL
	a.Issuer.EgressSelectorType = i.EgressSelectorType
	a.Issuer.Audiences = i.Audiences
	a.Issuer.AudienceMatchPolicy = "MatchAny"
	a.ClaimMappings.Username = i.Username
	a.ClaimMappings.Groups = i.Groups
	a.ClaimMappings.UID = i.UID
	a.ClaimMappings.Extra = i.Extra
	for _, claim := range slices.Sorted(maps.Keys(i.RequiredClaims)) {
		a.ClaimValidationRules = append(a.ClaimValidationRules, ClaimRule{Claim: TokenText(claim), RequiredValue: i.RequiredClaims[claim]})
	}
	if len(i.RequiredGroups) > 0 {
		a.UserValidationRules = append(a.UserValidationRules, i.requiredGroupsRule())
	}
	return a
}

// requiredGroupsRule reads the user and not the claims, since by then the API server has made a list of a single group.
func (i Issuer) requiredGroupsRule() UserRule {
	groups := make([]string, len(i.RequiredGroups))
	for j, group := range i.RequiredGroups {
		// Go and CEL quote printable ASCII alike.
		groups[j] = strconv.Quote(i.groupsPrefix() + string(group))
	}
	return UserRule{
		Expression: Expression("user.groups.exists(group, group in [" + strings.Join(groups, ", ") + "])"),
		Message:    "the user is in none of the required groups",
	}
}

func (i Issuer) groupsPrefix() string { return ptr.Deref(ptr.Deref(i.Groups, Claim{}).Prefix, "") }
