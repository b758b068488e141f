// Package value holds the field types that several variables share, and the notes that each variable carries.
package value
