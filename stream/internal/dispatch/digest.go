package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/inbox"
)

const (
	// A digest tells of at least digestSpan. After a stop it goes back to the last, within longestDigest.
	digestSpan, longestDigest = 24 * time.Hour, 7*24*time.Hour + time.Hour
	// It names so many of a camera's gaps, and so many cameras.
	listedGaps    = 4
	listedCameras = 30
)

// digestAfter returns the time of the next digest.
func (n *Notifier) digestAfter(t time.Time) time.Time {
	clock, weekday, isWeekly, _ := n.Settings.DigestTime()
	t = n.local(t, "")
	for days := 0; ; days++ {
		next := time.Date(t.Year(), t.Month(), t.Day()+days, clock.Hour(), clock.Minute(), 0, 0, t.Location())
		if next.After(t) && (!isWeekly || next.Weekday() == weekday) {
			return next
		}
	}
}

// sendDigest queues one if it is due. On a quiet day it shows that oddcam is alive.
func (n *Notifier) sendDigest(ctx context.Context, s *state, now time.Time) {
	switch {
	case n.Settings.Digest == "":
		s.Digested = time.Time{}
	case s.Digested.IsZero() || s.Digested.After(now.Add(digestSpan)): // it is new, or the clock has been set far back
		s.Digested = now
	case !now.Before(n.digestAfter(s.Digested)):
		if timeline, err := n.Archive.Timeline(ctx); err == nil {
			s.queue(n.digest(timeline, now.Sub(s.Digested), now))
			s.Digested = now
		}
	}
}

// digest tells of the events in a span of time, at all hours, and of when each camera was not watching.
func (n *Notifier) digest(timeline *inbox.Timeline, span time.Duration, end time.Time) item {
	_, weekday, isWeekly, _ := n.Settings.DigestTime()
	span = min(max(span, digestSpan), longestDigest)
	if isWeekly {
		span = max(span, inbox.ScorecardSpan)
	}
	start := end.Add(-span)
	var events []alert.Anomaly
	for _, e := range timeline.Latest(inbox.Filter{Since: start, Until: end}, math.MaxInt) {
		if n.picks(e.Anomaly) {
			events = append(events, e.Anomaly)
		}
	}
	title := "oddcam: " + count(len(events), "event", "events") + " in the last day"
	if isWeekly {
		title = "oddcam: " + count(len(events), "event", "events") + " in the last week"
	} else if span > digestSpan+time.Hour+time.Minute { // a day has 25 hours when the clocks go back
		title = "oddcam: " + count(len(events), "event", "events") + " since " + n.clock(start, "")
	}
	text := n.coverage(timeline, start, end)
	if isWeekly || n.local(end, "").Weekday() == weekday {
		text += n.scorecard(timeline, end)
	}
	return item{Type: digestType, Title: title, Text: text, Events: rarest(events), Count: len(events)}
}

// scorecard gives a line to each camera's week.
func (n *Notifier) scorecard(timeline *inbox.Timeline, end time.Time) (text string) {
	cards := slices.DeleteFunc(timeline.Scorecards(end), func(c inbox.Scorecard) bool {
		return !allows(n.Settings.Cameras, c.Camera)
	})
	for _, c := range cards[:min(len(cards), listedCameras)] {
		events := fmt.Sprintf("%.1f events a day", c.EventsADay)
		if c.HoursWatched < 24 {
			events = count(c.Events, "event", "events")
		}
		text += fmt.Sprintf("\n%s: %s, %.0f of %.0f hours watched, %d marked normal, %d always told.",
			c.Camera, events, c.HoursWatched, c.Hours, c.Normal, c.Always)
		if len(c.Learning) > 0 {
			text += " Still learning: " + strings.Join(c.Learning, ", ") + "."
		}
	}
	if text == "" {
		return ""
	}
	return "\n\nThe last week:" + text
}

func (n *Notifier) coverage(timeline *inbox.Timeline, start, end time.Time) string {
	var watched int
	var lines []string
	for _, camera := range timeline.Cameras() {
		if !allows(n.Settings.Cameras, camera) || end.Sub(timeline.LastHeard(camera)) > longestDigest {
			continue
		}
		spans := timeline.Proofs.Of(camera)
		if len(spans) == 0 {
			lines = append(lines, camera+" has left no proof of being watched.")
			continue
		}
		missed, zone := timeline.Missed(camera, start, end), spans[len(spans)-1].TimeZone
		if gaps := n.describeGaps(timeline.Gaps(camera, start, end), missed, zone); gaps != "" {
			lines = append(lines, camera+" was not watching for "+gaps)
		} else {
			watched++
		}
	}
	if more := len(lines) - listedCameras; more > 0 {
		lines = append(lines[:listedCameras], fmt.Sprintf("Nor were %d more cameras.", more))
	}
	if watched > 0 {
		lines = append(lines, count(watched, "camera", "cameras")+" watched throughout.")
	}
	return cmp.Or(strings.Join(lines, "\n"), "No camera was watched.")
}

// describeGaps returns "" for gaps of under a minute in all.
func (n *Notifier) describeGaps(gaps []inbox.Gap, missed time.Duration, zone string) string {
	total := missed
	var spans []string
	for _, g := range gaps {
		total += g.To.Sub(g.From)
		if g.To.Sub(g.From) >= time.Minute && len(spans) < listedGaps {
			from, to := n.local(g.From, zone), n.local(g.To, zone)
			spans = append(spans, fmt.Sprintf(", %s %s–%s", g.State, from.Format("15:04"), to.Format("15:04")))
		}
	}
	if total < time.Minute {
		return ""
	}
	if missed >= time.Minute {
		spans = append(spans, ", "+length(missed)+" of it in brief drops")
	}
	return length(total) + strings.Join(spans, "") + "."
}
