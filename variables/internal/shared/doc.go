// Package shared holds what the built-in variables have in common: the types of fields such as a Secret's key, the
// types with which each states its documentation and its bypasses, and helpers for their files and lists.
package shared
