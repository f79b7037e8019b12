package notifier

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

const (
	digestSpan = 24 * time.Hour
	// A digest names so many of a camera's gaps, and so many cameras.
	listedGaps    = 4
	listedCameras = 30
)

// digestAfter returns the time of the next digest, or zero if there are none.
func (n *Notifier) digestAfter(t time.Time) time.Time {
	clock, err := time.Parse("15:04", n.settings.Digest)
	if err != nil {
		return time.Time{}
	}
	t = t.In(n.zone)
	for days := 0; ; days++ {
		if next := time.Date(t.Year(), t.Month(), t.Day()+days, clock.Hour(), clock.Minute(), 0, 0, n.zone); next.After(t) {
			return next
		}
	}
}

// digest tells of the day up to a time, at all hours. On a quiet day it shows that oddcam is alive.
func (n *Notifier) digest(ctx context.Context, end time.Time) (Notification, error) {
	timeline, err := n.archive.Timeline(ctx)
	if err != nil {
		return Notification{}, err
	}
	start := end.Add(-digestSpan)
	events := timeline.Latest(history.Filter{Since: start, Until: end}, allEvents)
	events = slices.DeleteFunc(events, func(e history.Event) bool { return !n.picks(e.Anomaly) })
	what := n.summary(ctx, "oddcam: "+count(len(events), "event", "events")+" in the last day", events)

	var watched int
	var lapses []string
	for _, camera := range timeline.Cameras() {
		if !allows(n.settings.Cameras, camera) {
			continue
		}
		if gaps := n.describeGaps(timeline.Gaps(camera, start, end)); gaps == "" {
			watched++
		} else {
			lapses = append(lapses, camera+" was not watching for "+gaps)
		}
	}
	if more := len(lapses) - listedCameras; more > 0 {
		lapses = append(lapses[:listedCameras], fmt.Sprintf("Nor were %d more cameras.", more))
	}
	if watched > 0 {
		lapses = append(lapses, count(watched, "camera", "cameras")+" watched throughout.")
	}
	what.Type, what.Text = digestType, strings.TrimSpace(what.Text+"\n\n"+strings.Join(lapses, "\n"))
	return what, nil
}

// describeGaps returns "" for gaps of under a minute in all.
func (n *Notifier) describeGaps(gaps []history.Gap) string {
	var total time.Duration
	var spans []string
	for _, g := range gaps {
		total += g.To.Sub(g.From)
		if g.To.Sub(g.From) >= time.Minute && len(spans) < listedGaps {
			spans = append(spans, fmt.Sprintf(", %s %s–%s", g.State, g.From.In(n.zone).Format("15:04"),
				g.To.In(n.zone).Format("15:04")))
		}
	}
	if total < time.Minute {
		return ""
	}
	return strings.TrimSuffix(total.Round(time.Minute).String(), "0s") + strings.Join(spans, "") + "."
}
