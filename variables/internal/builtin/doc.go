// Package builtin defines the variables that come with Capivara, and the mutators that apply them.
package builtin
