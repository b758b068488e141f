// Package testutil is the folder of the helpers that only tests and the demo use. The product imports none of them.
package testutil
