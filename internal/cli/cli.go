// Package cli has what the commands that need no server share: their input, and the masking of their output. The
// flags are in cmd/capivara.
//
// Each command has a package of its name below this one: extract, plan, render, schema, values and variables.
//
// The other packages serve several commands. Package manifest reads files, and live reads a management cluster; fleet
// sorts what was read by kind. Package topology runs Cluster API's own code on a fleet, and kinds stands in for the API
// server. Package diff compares objects, and mask finds credentials.
package cli

import (
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/manifest"
	"capivara.dev/capivara/internal/cli/mask"
)

// Input is what every command reads.
type Input struct {
	// Files are files, folders or "-".
	Files []string
	Stdin io.Reader
	// Namespace is for objects that have none.
	Namespace string
	// ExtensionConfigs are the names under which Capivara is registered.
	ExtensionConfigs []string
	// Progress, if set, is called after each Cluster, by one goroutine at a time.
	Progress func(done, total int)
	// OwnsProcess says that nothing else runs in this process, so that the garbage collector may be tuned and run.
	OwnsProcess bool
}

// Scope says which Clusters a command covers.
type Scope int

const (
	// Affected is every Cluster that the files could change, in any namespace. With no files it is the namespace.
	Affected Scope = iota
	// OneNamespace leaves out the Clusters of other namespaces, unless the files hold them.
	OneNamespace
	// AllNamespaces is like Affected, but with no files it is every Cluster.
	AllNamespaces
)

// readingMemoryBytes is the soft limit on memory while files are read.
const readingMemoryBytes = 850 << 20

// Load reads a fleet from files. The error lists all their mistakes, and the fleet has what could be read in spite of them.
func (in Input) Load(paths []string) (*fleet.Fleet, error) {
	if in.OwnsProcess {
		// Parsing needs far more memory than its result, and the collector would let the heap grow to a multiple of that.
		limit := debug.SetMemoryLimit(-1)
		debug.SetMemoryLimit(min(limit, readingMemoryBytes))
		defer debug.SetMemoryLimit(limit)
		defer runtime.GC()
	}
	objects, readErr := manifest.Read(paths, in.Stdin)
	f, loadErr := fleet.Load(objects, in.Namespace)
	return f, errors.Join(readErr, loadErr)
}

// MaskError masks an error and drops its repeated lines, such as a class's mistake for each of its Clusters.
func MaskError(err *error) {
	if *err == nil {
		return
	}
	var lines []string
	seen := map[string]bool{}
	for line := range strings.SplitSeq(mask.Text((*err).Error()), "\n") {
		if !seen[line] {
			lines = append(lines, line)
			seen[line] = true
		}
	}
	*err = errors.New(strings.Join(lines, "\n"))
}
