package node

import "regexp"

// The parts of a rule in sudoers(5). They accept more than sudo does, such as anything after a comment or a regular
// expression has begun, so that no valid rule is refused. visudo has the last word, on the node.
const (
	sudoRunAs   = `(\([^()]*\)\s*)?`
	sudoOptions = `([A-Z_]+\s*=\s*("[^"]*"|\S+)\s+)*`
	sudoTags    = `((NO)?(EXEC|FOLLOW|INTERCEPT|LOG_INPUT|LOG_OUTPUT|MAIL|PASSWD|SETENV)\s*:\s*)*`
	sudoAlias   = `[A-Z][A-Z0-9_]*\s*(#.*|:[^=]+=.*)?`
	sudoProgram = `(/|sudoedit|list)(\\.|[^\\,#^:])*([#^:].*)?|(\^|sha\d+\s*:).*`
	sudoCommand = `\s*` + sudoRunAs + sudoOptions + sudoTags + `[!\s]*(` + sudoAlias + `|` + sudoProgram + `)`
)

var sudoRule = regexp.MustCompile(`^[^=]+=` + sudoCommand + `(,` + sudoCommand + `)*$`)
