//go:build corpus

package testprogram

// WithCorpus reports whether the tests have the build tag corpus, which adds those that need files that cannot be installed.
const WithCorpus = true
