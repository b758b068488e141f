//go:build corpus

package extract_test

import (
	"path/filepath"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/cli/extract"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// corpusLimits has the most lines that a class's pack may have, in percent of those that it replaces, and whether no patch
// may stay. Two classes that only copy are above 45: each of three variables of capg needs a target of its own, and four
// schemas of turtles-aws-eks stay because the CRD of its control plane is not at hand.
var corpusLimits = map[string]struct {
	percent      int
	noPatchStays bool
}{
	"capa-simple": {45, true}, "caprke2-docker": {45, true}, "capoci": {45, true}, "capg": {49, true}, "turtles-aws-eks": {49, true},
	"scs-openstack-scs2": {50, false},
}

func TestEveryPublicClassIsExtracted(t *testing.T) {
	t.Parallel()
	classes, _ := filepath.Glob(filepath.Join(testprogram.Corpus(t), "*", "class.yaml"))
	more, _ := filepath.Glob(filepath.Join(testprogram.Corpus(t), "..", "more-classes", "*", "class.yaml"))
	for _, path := range append(classes, more...) {
		name := filepath.Base(filepath.Dir(path))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			original := readFile(t, path) + "\n---\n" + readFile(t, filepath.Dir(path), "cluster.yaml")
			result, err := extract.Extract(t.Context(), extract.Input{Input: inputOf(original, testprogram.CorpusCRDs(t))})
			if !strings.Contains(original, "jsonPatches:") && err != nil && strings.Contains(err.Error(), "nothing to extract") {
				return
			}
			must(t, err)
			wantSameRendering(t, original, result, testprogram.CorpusCRDs(t))
			wantYAML(t, result.Objects[1], "spec.variables", "")

			r := result.Report
			t.Logf("%d lines before, %d after", r.LinesBefore, r.LinesAfter)
			limit, isLimited := corpusLimits[name]
			if r.GivenClusters != 1 || len(r.Converted) == 0 || limit.noPatchStays && len(r.Kept) > 0 || isLimited && 100*r.LinesAfter > limit.percent*r.LinesBefore {
				t.Errorf("the report is:\n%s", r)
			}
		})
	}
}
