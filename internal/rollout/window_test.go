package rollout

import (
	"strings"
	"testing"
	"time"

	"capivara.dev/capivara/api/v1alpha1"
)

// In Berlin in 2027, 02:00 becomes 03:00 on 28 March, and 03:00 becomes 02:00 on 31 October.
func TestWindowsAcrossChangesOfDaylightSavingTime(t *testing.T) {
	for _, test := range []struct {
		name, schedule string
		duration       v1alpha1.Duration
		// changes are the times in UTC at which the window opens and closes, from noon on the day before the first.
		changes []string
	}{
		{"it opens by the local clock, and lasts its duration", "0 22 * * *", "6h", []string{"03-27 21:00", "03-28 03:00", "03-28 20:00", "03-29 02:00"}},
		{"the same in autumn", "0 22 * * *", "6h", []string{"10-30 20:00", "10-31 02:00", "10-31 21:00", "11-01 03:00"}},
		{"a time that does not exist is skipped", "30 2 * * *", "20m", []string{"03-27 01:30", "03-27 01:50", "03-29 00:30", "03-29 00:50"}},
		{"a time that comes twice opens it twice", "30 2 * * *", "20m", []string{"10-31 00:30", "10-31 00:50", "10-31 01:30", "10-31 01:50", "11-01 01:30"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			w, err := parseWindow(v1alpha1.Window{Schedule: test.schedule, Duration: test.duration, TimeZone: "Europe/Berlin"})
			if err != nil {
				t.Fatal(err)
			}
			var now time.Time
			for i, text := range test.changes {
				change, err := time.Parse("2006-01-02 15:04", "2027-"+text)
				if err != nil {
					t.Fatal(err)
				}
				if i == 0 {
					now = change.Add(-12 * time.Hour)
				}
				for ; now.Before(change); now = now.Add(time.Minute) {
					if open, next := (windows{w}).at(now); open != (i%2 == 1) || !next.Equal(change) {
						t.Fatalf("at %s, open is %t until %s, and should be %t until %s", now, open, next, i%2 == 1, change)
					}
				}
			}
		})
	}
}

func TestAMistakeInAPolicyIsNamedAndStartsNothing(t *testing.T) {
	for want, window := range map[string]v1alpha1.Window{
		`spec.waves[1].windows[0].timeZone: there is no time zone "Berlin"`: {Schedule: "* * * * *", TimeZone: "Berlin"},
		`there is no time zone "Local"`:                                     {Schedule: "* * * * *", TimeZone: "Local"},
		"spec.waves[1].windows[0].schedule: expected exactly 5 fields":      {Schedule: "0 0 22 * * *"},
		"schedule: put the time zone into timeZone":                         {Schedule: "TZ=UTC"},
		"schedule: an interval has no fixed start":                          {Schedule: "@every 1h"},
		"schedule: no such day exists":                                      {Schedule: "0 0 31 2 *"},
		`duration: "1d" is not a duration`:                                  {Schedule: "* * * * *", Duration: "1d"},
	} {
		f, canary := twoWaves(t)
		f.policy.Spec.Waves[1].Windows = []v1alpha1.Window{window}
		if _, err := NewPolicy(f.policy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and should contain %q", err, want)
		}
		f.wanted = "b"
		f.run(time.Hour)
		f.expectStarts("b")
		f.expectCondition(canary, v1alpha1.WaitingReason, "a correction of RolloutPolicy fleet")
	}
}
