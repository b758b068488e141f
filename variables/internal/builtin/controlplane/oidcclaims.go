package controlplane

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// claimTypes has the claims that are not strings, by OpenID Connect's specification or in the tokens of the common issuers.
var claimTypes = map[TokenText]string{
	"amr": "a list", "cognito:groups": "a list", "cognito:roles": "a list", "entitlements": "a list", "groups": "a list",
	"groups_direct": "a list", "permissions": "a list", "roles": "a list", "wids": "a list",
	"email_verified": "a boolean", "phone_number_verified": "a boolean",
	"auth_time": "a number", "exp": "a number", "iat": "a number", "nbf": "a number", "updated_at": "a number",
	"address": "an object", "realm_access": "an object", "resource_access": "an object",
}

// stringClaims stay strings even where an issuer's groups are taken from them.
var stringClaims = []TokenText{"azp", "email", "hd", "iss", "namespace_path", "project_path", "repository", "repository_owner", "sub", "tid"}

// refuseLockouts refuses the fields with which the API server would accept no usual token.
func (i Issuer) refuseLockouts(controlPlane *kubeadm.ControlPlane) {
	const notAString = "names a claim that is %s in most tokens, and the API server then refuses the token, because it expects a string; use %s"
	checkRule := func(at *kubeadm.ControlPlane, claim TokenText) {
		if claimType := claimTypes[claim]; claimType != "" {
			at.Refuse(notAString, claimType, "requiredGroups for groups, or else an expression in claimValidationRules")
		} else if claim != "" && i.Groups != nil && claim == i.Groups.Claim && !slices.Contains(stringClaims, claim) {
			at.Refuse("names the claim of the groups, and the API server refuses a token that has a list there; use requiredGroups, which takes a string too")
		}
	}
	for claim := range i.RequiredClaims {
		checkRule(controlPlane.At("requiredClaims[%s]", claim), TokenText(claim))
	}
	for j, rule := range i.ClaimValidationRules {
		checkRule(controlPlane.At("claimValidationRules[%d].claim", j), rule.Claim)
	}
	for name, claim := range map[string]TokenText{"username": i.Username.Claim, "uid": ptr.Deref(i.UID, UID{}).Claim} {
		if claimType := claimTypes[claim]; claimType != "" {
			controlPlane.At("%s.claim", name).Refuse(notAString, claimType, "another claim, or an expression")
		}
	}
	for j, group := range i.RequiredGroups {
		if prefix := i.groupsPrefix(); prefix != "" && strings.HasPrefix(string(group), prefix) {
			controlPlane.At("requiredGroups[%d]", j).Refuse("starts with groups.prefix, which is put before it again; write the group without it, " +
				"or use userValidationRules if the token's group starts with it too")
		}
	}
}
