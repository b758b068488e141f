// Package handlers answers Cluster API's topology mutation hooks: a request in, a response out.
//
// The hooks are pure. They read no API server, clock or random source, and know no particular variable. They are
// handed the packs and CRDs that they need, and keep nothing between calls but compiled packs.
package handlers
