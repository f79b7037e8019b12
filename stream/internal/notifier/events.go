package notifier

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/notify"
)

const (
	// More than floodFrom events that have waited for staleAfter go as one summary.
	staleAfter = 2 * time.Minute
	floodFrom  = 3
	// A summary or a digest lists so many events, and has so many pictures.
	listedEvents   = 10
	listedPictures = 4
	allEvents      = 1 << 30
)

// A cooldown is one camera's.
type cooldown struct {
	until time.Time
	// held counts the events since the last notification, and last is the latest of them.
	held int
	last alert.Anomaly
	// waiting has the open events that the filter has yet to let through.
	waiting map[string]bool
}

func allows(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }

// picks applies the filters, but for the hours.
func (n *Notifier) picks(a alert.Anomaly) bool {
	s := n.settings
	inZone := len(s.Zones) == 0 || slices.ContainsFunc(a.Zones, func(zone string) bool { return allows(s.Zones, zone) })
	return allows(s.Cameras, a.Camera) && allows(s.Kinds, a.Reason.Kind) && inZone && a.Score >= s.MinScore
}

func (n *Notifier) wants(a alert.Anomaly) bool {
	return n.picks(a) && (len(n.settings.Hours) == 0 || n.settings.Hours.Contains(a.StartedAt.In(n.zone)))
}

func (n *Notifier) cooldownOf(camera string) *cooldown {
	if n.cooldowns[camera] == nil {
		n.cooldowns[camera] = &cooldown{waiting: map[string]bool{}}
	}
	return n.cooldowns[camera]
}

// reconsider looks again at an event that the filter held, since its score and its zones grow.
func (n *Notifier) reconsider(ctx context.Context, m alert.Message, stored time.Time) {
	c, id := n.cooldownOf(m.Camera()), m.Anomaly.EventID
	if c.waiting[id] {
		delete(c.waiting, id)
		n.notifyOf(ctx, m, stored)
	}
	if m.Type == alert.AnomalyEnded {
		delete(c.waiting, id)
		delete(n.summarised, id)
	}
}

func (n *Notifier) notifyOf(ctx context.Context, m alert.Message, stored time.Time) {
	a, c := *m.Anomaly, n.cooldownOf(m.Camera())
	switch {
	case n.summarised[a.EventID]:
		return
	case !n.wants(a):
		c.waiting[a.EventID] = true
		return
	case stored.Before(c.until):
		c.held++
		c.last = a
		n.reporter.CountNotification(n.settings.String(), "held_back")
		return
	}

	var covered []history.Event
	sent := n.deliver(ctx, func() (Notification, error) {
		covered = n.backlog(ctx, a.EventID, stored)
		if len(covered) > floodFrom {
			return n.summary(ctx, fmt.Sprintf("%d events while notifications were not getting through",
				len(covered)), covered), nil
		}
		covered = nil
		what := n.describe(ctx, a)
		what.Type, what.Message = m.Type, &m
		what.HeldBack = c.held
		if c.held > 0 {
			what.Text += fmt.Sprintf(". %s held back before it.", count(c.held, "event was", "events were"))
		}
		return what, nil
	})
	if sent {
		c.until, c.held = stored.Add(n.settings.Cooldown), 0
		for _, e := range covered {
			n.summarised[e.EventID] = true
		}
	}
}

// backlog returns the wanted events from one on, if that one has waited long.
func (n *Notifier) backlog(ctx context.Context, first string, stored time.Time) []history.Event {
	if time.Since(stored) < staleAfter {
		return nil
	}
	timeline, err := n.archive.Timeline(ctx)
	if err != nil {
		return nil
	}
	events := timeline.Latest(history.Filter{}, allEvents)
	if at := slices.IndexFunc(events, func(e history.Event) bool { return e.EventID == first }); at >= 0 {
		events = events[:at+1]
	}
	return slices.DeleteFunc(events, func(e history.Event) bool { return !n.wants(e.Anomaly) || n.summarised[e.EventID] })
}

// endCooldowns says how many events were held back, where no later event has said so.
func (n *Notifier) endCooldowns(ctx context.Context, now time.Time) {
	for _, c := range n.cooldowns {
		if c.held == 0 || now.Before(c.until) {
			continue
		}
		n.deliver(ctx, func() (Notification, error) {
			what := n.describe(ctx, c.last)
			what.Type, what.HeldBack = summaryType, c.held
			what.Text = fmt.Sprintf("%s held back. The last: %s", count(c.held, "event was", "events were"), what.Text)
			return what, nil
		})
		c.until, c.held = now.Add(n.settings.Cooldown), 0
	}
}

func (n *Notifier) describe(ctx context.Context, a alert.Anomaly) Notification {
	what := Notification{Title: place(a), Text: n.line(a), Link: n.links.To(a.EventID), Pictures: n.pictures(ctx, a)}
	if n.settings.Type == notify.Email && alert.IsLasting(a.Reason.Kind) { // the others take one picture
		what.Before, _ = n.archive.Fetch(ctx, a.Evidence.Bucket, a.Evidence.Usual) // it may have expired
	}
	return what
}

func place(a alert.Anomaly) string {
	if len(a.Zones) == 0 {
		return a.Camera
	}
	return a.Camera + ", " + strings.Join(a.Zones, ", ")
}

func (n *Notifier) line(a alert.Anomaly) string {
	return a.StartedAt.In(n.zone).Format("Mon 15:04") + ": " + a.Reason.Text
}

// pictures returns an event's snapshot, unless that has expired.
func (n *Notifier) pictures(ctx context.Context, a alert.Anomaly) [][]byte {
	if picture, err := n.archive.Fetch(ctx, a.Evidence.Bucket, a.Evidence.Snapshot); err == nil {
		return [][]byte{picture}
	}
	return nil
}

// summary lists some events, the rarest first.
func (n *Notifier) summary(ctx context.Context, title string, events []history.Event) Notification {
	events = slices.SortedStableFunc(slices.Values(events), history.CompareRarity)
	what := Notification{Type: summaryType, Title: title}
	var lines []string
	for i, e := range events[:min(len(events), listedEvents)] {
		link := n.links.To(e.EventID)
		lines = append(lines, strings.TrimSpace(place(e.Anomaly)+", "+n.line(e.Anomaly)+" "+link))
		what.Link = cmp.Or(what.Link, link)
		if i < listedPictures {
			what.Pictures = append(what.Pictures, n.pictures(ctx, e.Anomaly)...)
		}
	}
	if more := len(events) - listedEvents; more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more.", more))
	}
	what.Text = strings.Join(lines, "\n")
	return what
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
