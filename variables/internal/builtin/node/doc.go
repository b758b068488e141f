// Package node holds the variables that apply to the control plane and to workers alike: one file for each, with its
// type and what it declares. Doc comments and markers here become the schemas and the reference, so they speak to users.
package node
