package shared

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Duplicates reports each item of a list whose key an earlier item has. Cluster API's schemas cannot say "unique by key".
func Duplicates[T any, K comparable](path *field.Path, items []T, keyName string, key func(T) K) field.ErrorList {
	var errs field.ErrorList
	seen := make(map[K]bool, len(items))
	for i, item := range items {
		if seen[key(item)] {
			errs = append(errs, field.Forbidden(path.Index(i), "has the same "+keyName+" as an earlier entry; keep one of them"))
		}
		seen[key(item)] = true
	}
	return errs
}

// Strings converts a list of a named string type.
func Strings[S ~string](list []S) []string {
	out := make([]string, len(list))
	for i, s := range list {
		out[i] = string(s)
	}
	return out
}

// MatchesAny reports whether name equals one of the patterns, or starts with the text before a pattern's trailing *.
func MatchesAny[S ~string](patterns []S, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern S) bool {
		prefix, wildcard := strings.CutSuffix(string(pattern), "*")
		return name == prefix || wildcard && strings.HasPrefix(name, prefix)
	})
}
