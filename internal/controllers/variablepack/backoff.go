package variablepack

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	// firstPause gives Cluster API time to catch up by itself, and the other replica time to see the same change.
	firstPause = time.Second
	// longestPause is how long Cluster API keeps an answer.
	longestPause = 10 * time.Minute
)

// backoff spaces the requests for discovery of one ExtensionConfig. The pause doubles with each request, and starts again
// only for inputs that were not outdated before. So a class that never catches up, or keeps falling back, causes few writes.
type backoff struct {
	seen  sets.Set[patchInputs]
	pause time.Duration
	// next is when a request is due. It is zero while nothing is outdated.
	next time.Time
}

// due reports whether to make a request now, and if so counts it as made.
func (b *backoff) due(outdated []patchInputs, now time.Time) bool {
	if len(outdated) == 0 {
		b.next = time.Time{}
		return false
	}
	if slices.ContainsFunc(outdated, func(inputs patchInputs) bool { return !b.seen.Has(inputs) }) {
		// Inputs that can come back are kept, or two classes that fall back in turn would reset the pause for ever.
		seen := sets.New(outdated...)
		for earlier := range b.seen {
			if earlier.cacheRevision == outdated[0].cacheRevision && earlier.configGeneration == outdated[0].configGeneration {
				seen.Insert(earlier)
			}
		}
		b.seen = seen
		b.pause = firstPause
	}
	if latest := now.Add(b.pause); b.next.IsZero() || b.next.After(latest) {
		b.next = latest
	}
	if now.Before(b.next) {
		return false
	}
	b.pause = min(2*b.pause, longestPause)
	b.next = now.Add(b.pause)
	return true
}
