// Package handlers answers Cluster API's topology mutation hooks: a request in, a response out.
//
// The hooks are pure. They read no API server, clock or random source, keep nothing between calls, and know no
// particular variable.
package handlers
