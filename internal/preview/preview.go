// Package preview shows what Cluster API would do before anything is applied. It is `capivara render` and
// `capivara plan`, without their flags.
//
// Package manifest reads the files, and live a management cluster; fleet sorts what was read by kind. Package topology runs
// Cluster API's own code on that, and kinds stands in for the API server. Package plan compares two results, with diff
// and mask, and report prints the outcome. Package explain is `capivara variables`.
package preview

import (
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"capivara.dev/capivara/internal/preview/fleet"
	"capivara.dev/capivara/internal/preview/manifest"
	"capivara.dev/capivara/internal/preview/mask"
)

// Input is what both commands take.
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
}

// loadedFiles is a fleet from files, with all the mistakes in them.
type loadedFiles struct {
	*fleet.Fleet
	err error
}

// readingMemoryBytes is the soft limit on memory while files are read.
const readingMemoryBytes = 850 << 20

func (in Input) load(paths []string) loadedFiles {
	// Parsing needs far more memory than its result, and the collector would let the heap grow to a multiple of that.
	limit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, readingMemoryBytes))
	defer debug.SetMemoryLimit(limit)
	defer runtime.GC()

	objects, readErr := manifest.Read(paths, in.Stdin)
	f, loadErr := fleet.Load(objects, in.Namespace)
	return loadedFiles{Fleet: f, err: errors.Join(readErr, loadErr)}
}

// maskError masks an error and drops its repeated lines, such as a class's mistake for each of its Clusters.
func maskError(err *error) {
	if *err == nil {
		return
	}
	var lines []string
	seen := map[string]bool{}
	for line := range strings.SplitSeq(mask.Text((*err).Error()), "\n") {
		if !seen[line] {
			lines, seen[line] = append(lines, line), true
		}
	}
	*err = errors.New(strings.Join(lines, "\n"))
}
