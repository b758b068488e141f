// Package value holds the field types that several variables share, and the type of their documentation.
package value
