package rollout

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The command line also runs where there is no database of time zones.

	"github.com/robfig/cron/v3"

	"capivara.dev/capivara/api/v1alpha1"
)

// windows are the times in which a wave may start work. With none, it always may.
type windows []window

type window struct {
	schedule *cron.SpecSchedule
	duration time.Duration
}

func parseWindow(spec v1alpha1.Window) (window, error) {
	zone, err := time.LoadLocation(spec.TimeZone)
	if err != nil || spec.TimeZone == "Local" {
		return window{}, fmt.Errorf("timeZone: there is no time zone %q; write a name such as Europe/Berlin", spec.TimeZone)
	}
	if strings.Contains(spec.Schedule, "=") {
		return window{}, errors.New("schedule: put the time zone into timeZone")
	}
	parsed, err := cron.ParseStandard(spec.Schedule)
	if err != nil {
		return window{}, fmt.Errorf("schedule: %w; write the five fields of cron, such as \"0 22 * * MON-THU\"", err)
	}
	schedule, hasFields := parsed.(*cron.SpecSchedule)
	if !hasFields {
		return window{}, errors.New("schedule: an interval has no fixed start; write the five fields of cron")
	}
	schedule.Location = zone
	// The library looks five years ahead, which from any date includes a 29th of February.
	if schedule.Next(time.Unix(0, 0)).IsZero() {
		return window{}, errors.New("schedule: no such day exists, so the window would never open")
	}
	duration, err := parseDuration("duration", spec.Duration)
	return window{schedule, duration}, err
}

// at reports whether a window is open, and when that may next change. The time is zero if it never does.
func (all windows) at(now time.Time) (open bool, change time.Time) {
	for _, w := range all {
		opens := w.schedule.Next(now.Add(-w.duration))
		switch {
		case !opens.After(now):
			return true, opens.Add(w.duration)
		case change.IsZero() || opens.Before(change):
			change = opens
		}
	}
	return len(all) == 0, change
}
