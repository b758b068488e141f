package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The limits are above a large fleet's files: with status and managed fields, 1,000 Clusters take about 15 MiB and
// have about 570,000 values.
const (
	maxFileBytes  = 64 << 20
	maxTotalBytes = 256 << 20
	maxDepth      = 100
	// Memory depends on the number of values, not on their size. YAML's parsers keep several trees of a whole document.
	maxYAMLValues  = 1_000_000
	maxTotalValues = 3_000_000
	// maxAliasedBytes bounds what the YAML aliases of one file may expand to.
	maxAliasedBytes = 16 << 20
	// maxDuplicateKeys is for one document. The JSON library reports no more than this, so one more could go unnoticed.
	maxDuplicateKeys = 100
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Read returns the objects in the given files and folders, in order. It reads on after a mistake, so that the error
// lists all of them; the objects that could be read are returned beside it.
func Read(paths []string, stdin io.Reader) ([]Object, error) {
	r := reader{seen: map[string]bool{}}
	for _, path := range paths {
		if path != Stdin {
			r.readPath(path, true)
		} else if r.firstVisit(Stdin) {
			r.readStream("standard input", stdin)
		}
	}
	return r.objects, errors.Join(r.errs...)
}

type reader struct {
	objects []Object
	errs    []error
	seen    map[string]bool
	files   int
	bytes   int
	values  int
}

// firstVisit makes sure that a file which is named twice is read once, and ends loops of symbolic links.
func (r *reader) firstVisit(key string) bool {
	seen := r.seen[key]
	r.seen[key] = true
	return !seen
}

func (r *reader) fail(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	r.errs = append(r.errs, unparsedError{error: fmt.Errorf("%s: %w", path, err)})
}

// readPath reads a file or a folder. A path that the user named is read whatever its extension, and may be a pipe.
func (r *reader) readPath(path string, named bool) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		if named || isManifestName(path) {
			r.fail(path, err)
		}
	case info.IsDir():
		before := r.files
		if r.readFolder(path) && named && r.files == before {
			r.fail(path, errors.New("the folder holds no .yaml, .yml or .json file"))
		}
	case named || info.Mode().IsRegular() && isManifestName(path):
		r.files++
		if r.firstVisit(realPath(path)) {
			r.readFile(path)
		}
	}
}

// readFolder returns false if the folder was read before, or cannot be read.
func (r *reader) readFolder(path string) bool {
	if !r.firstVisit(realPath(path)) {
		return false
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		r.fail(path, err)
		return false
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			r.readPath(filepath.Join(path, entry.Name()), false)
		}
	}
	return true
}

func (r *reader) readFile(path string) {
	file, err := os.Open(path)
	if err != nil {
		r.fail(path, err)
		return
	}
	defer func() { _ = file.Close() }()
	r.readStream(path, file)
}

func (r *reader) readStream(name string, in io.Reader) {
	if r.bytes > maxTotalBytes || r.values > maxTotalValues {
		return
	}
	data, err := io.ReadAll(io.LimitReader(in, maxFileBytes+1))
	r.bytes += len(data)
	switch {
	case err != nil:
		r.fail(name, err)
	case len(data) > maxFileBytes:
		r.fail(name, fmt.Errorf("over the limit of %d MiB for one file; split it", maxFileBytes>>20))
	case r.bytes > maxTotalBytes:
		r.fail(name, fmt.Errorf("the input is over the limit of %d MiB in all", maxTotalBytes>>20))
	default:
		r.readData(name, data)
	}
}

func (r *reader) readData(name string, data []byte) {
	text, err := toUTF8(data)
	if err != nil {
		r.fail(Source{name, 1 + countLines(text)}.String(), errNotText)
		return
	}
	r.values += countValues(text)
	if r.values <= maxTotalValues {
		p := parse(name, text)
		for _, object := range p.objects {
			r.objects = append(r.objects, *object)
		}
		r.errs = append(r.errs, p.errs...)
		r.values += p.aliasedValues
	}
	if r.values > maxTotalValues {
		r.fail(name, fmt.Errorf("the input is over the limit of %d values in all", maxTotalValues))
	}
}

// countValues estimates the number of fields and list items without parsing them. An object counts twice, because a map
// takes much more memory than other values.
func countValues(text []byte) (count int) {
	for mark, weight := range map[string]int{"\n": 1, ",": 1, "- ": 1, "? ": 1, "[": 1, "[]": -1, "{": 2, "{}": -2} {
		count += weight * bytes.Count(text, []byte(mark))
	}
	return count
}

func isManifestName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
