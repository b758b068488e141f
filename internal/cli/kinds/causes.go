package kinds

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
)

// quotedValue matches the value that Kubernetes' field errors repeat, as text or as JSON.
var quotedValue = regexp.MustCompile(`(?s)((?:Invalid|Unsupported|Duplicate) value): ("(?:[^"\\]|\\.)*"|\{.*\}|\[.*\])(: |$)`)

// longestQuotedValue is enough for a name or a version. Anything longer is a whole variable, file or spec, which
// hides the cause and may hold a credential.
const longestQuotedValue = 48

// Causes splits a refusal into one error per field, in a stable order.
func Causes(err error) []error {
	messages := splitMessages(err)
	for i, message := range messages {
		// The webhooks for immutable specs append a dump of both.
		message, _, _ = strings.Cut(message, " Diff: ")
		messages[i] = quotedValue.ReplaceAllStringFunc(message, func(match string) string {
			parts := quotedValue.FindStringSubmatch(match)
			if len(parts[2]) > longestQuotedValue || strings.ContainsAny(parts[2], "{[") {
				return parts[1] + parts[3]
			}
			return match
		})
	}
	slices.Sort(messages)
	var causes []error
	for _, message := range slices.Compact(messages) {
		causes = append(causes, errors.New(message))
	}
	return causes
}

func splitMessages(err error) []string {
	if err == nil {
		return nil
	}
	var messages []string
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		err = utilerrors.NewAggregate(joined.Unwrap())
	}
	if aggregate, ok := errors.AsType[utilerrors.Aggregate](err); ok {
		for _, err := range aggregate.Errors() {
			messages = append(messages, splitMessages(err)...)
		}
	} else if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		for _, cause := range status.ErrStatus.Details.Causes {
			messages = append(messages, cause.Field+": "+cause.Message)
		}
	}
	if len(messages) == 0 {
		return []string{err.Error()}
	}
	return messages
}
