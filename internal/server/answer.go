package server

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
)

const (
	// Every call takes ordinaryAnswerBytes before it starts. If its patches outgrow that, it takes maxPatchBytes from
	// the budget for large answers. Taking it all in one step means that growing answers never wait for each other.
	ordinaryAnswerBytes = 1 << 20
	maxPatchBytes       = 32 << 20
	answerBudgetBytes   = 64 << 20
)

// A value is repeated in the patch of every pool, so a small request can ask for gigabytes.
var errAnswerTooLarge = fmt.Errorf("the patches of all pools come to more than %d MiB: "+
	"move large values into Secrets, with the ...From fields", maxPatchBytes>>20)

// answer counts the memory of one call's response, from before it is built until it is sent.
type answer struct {
	w               http.ResponseWriter
	ordinary, large share
	patchBytes      int
}

func (l *limits) newAnswer(w http.ResponseWriter) *answer {
	setDeadline := http.NewResponseController(w).SetWriteDeadline
	return &answer{
		w:        w,
		ordinary: share{budget: l.ordinaryAnswers, setDeadline: setDeadline},
		large:    share{budget: l.largeAnswers, setDeadline: setDeadline},
	}
}

// reserve makes room for one more patch.
func (a *answer) reserve(ctx context.Context, bytes int) error {
	a.patchBytes += bytes
	switch {
	case a.patchBytes > maxPatchBytes:
		return errAnswerTooLarge
	case a.patchBytes > ordinaryAnswerBytes && a.large.taken == 0:
		return a.large.take(ctx, maxPatchBytes, callTimeout)
	}
	return nil
}

func (a *answer) release() {
	a.ordinary.release()
	a.large.release()
}

// send writes the response. Patches are encoded one at a time, so that a large answer is never in memory twice.
func (a *answer) send(response runtimehooksv1.ResponseObject) error {
	a.w.Header().Set("Content-Type", "application/json")
	patches, _ := response.(*runtimehooksv1.GeneratePatchesResponse)
	if patches == nil || len(patches.Items) == 0 {
		return json.NewEncoder(a).Encode(response)
	}
	out := bufio.NewWriterSize(a, progressBytes)
	encoder := json.NewEncoder(out)
	separator := fmt.Sprintf(`{"status":%q,"items":[`, patches.Status)
	for _, item := range patches.Items {
		fmt.Fprint(out, separator)
		if err := encoder.Encode(item); err != nil {
			return err
		}
		separator = ","
	}
	fmt.Fprint(out, "]}")
	return out.Flush()
}

// Write sends p in pieces, so that a caller who keeps reading does not count as stalled.
func (a *answer) Write(p []byte) (written int, err error) {
	share := &a.ordinary
	if a.large.taken > 0 {
		share = &a.large
	}
	for piece := range slices.Chunk(p, progressBytes) {
		n, err := share.transfer(a.w.Write, piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
