package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/gravity"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/notify"
)

// compose gives an item its words, its links and its pictures.
func (n *Notifier) compose(ctx context.Context, i item) Notification {
	what := Notification{
		ID: i.ID, Type: i.Type, Title: i.Title, Message: i.Message, HeldBack: i.HeldBack, IsUpdate: i.IsUpdate,
	}
	heldBack := count(i.HeldBack, "event was", "events were") + " held back"
	switch {
	case i.isNotice():
		n.list(ctx, &what, i)
		what.Text = strings.TrimSpace(what.Text + "\n\n" + i.Text)
		what.Pictures, what.Quiet = append(what.Pictures, n.livePicture(ctx, i.Camera)...), i.Type == pressType
	case i.isSummary():
		n.list(ctx, &what, i)
		what.Title = fmt.Sprintf("%d events while notifications were not getting through", i.Count)
	case i.Message == nil:
		n.describe(ctx, &what, i.Events[0])
		what.Text = heldBack + ". The last: " + what.Text
	default:
		n.describe(ctx, &what, i.Events[0])
		if i.HeldBack > 0 {
			what.Text += ". " + heldBack + " before it."
		}
	}
	if !i.isNotice() {
		others := slices.DeleteFunc(slices.Clone(i.Events), alert.Anomaly.IsSmallAnimal)
		what.Urgent, what.Quiet = slices.ContainsFunc(others, gravity.IsArmed), len(others) == 0
		what.Text = strings.TrimSpace(what.Text + "\n" + n.whyUnfiltered(i.Events[0]))
	}
	return what
}

func (n *Notifier) describe(ctx context.Context, what *Notification, a alert.Anomaly) {
	what.Title, what.Text = place(a), n.line(a)
	if a.WalkTest {
		what.Title = "Walk test: " + what.Title
	}
	what.Link, what.Pictures = n.Links.To(a.EventID), n.pictures(ctx, a)
	what.Actions = n.actions(a)
	if n.Settings.Type == notify.Email && alert.IsLasting(a.Reason.Kind) { // the others take one picture
		what.Before = n.fetch(ctx, a.Evidence.Bucket, a.Evidence.Usual)
	}
}

// actions returns at most three, which is all that ntfy shows.
func (n *Notifier) actions(a alert.Anomaly) []Action {
	mute, keep := n.button("Mute 1 h", "mute", a), n.button("Keep", "keep", a)
	switch {
	case mute.URL == "":
		return nil
	case a.IsSmallAnimal():
		return []Action{n.button("No more animals", "animals", a), keep, mute}
	case gravity.IsArmed(a): // no verdict changes what arming does
		return []Action{keep, mute}
	}
	return []Action{n.button("This is normal", "normal", a), n.button("Always tell me", "always", a), mute}
}

// list gives a line to each of an item's events.
func (n *Notifier) list(ctx context.Context, what *Notification, i item) {
	var lines []string
	for at, a := range i.Events {
		link := n.Links.To(a.EventID)
		lines = append(lines, strings.TrimSpace(place(a)+", "+n.line(a)+" "+link))
		what.Link = cmp.Or(what.Link, link)
		if at < listedPictures {
			what.Pictures = append(what.Pictures, n.pictures(ctx, a)...)
		}
	}
	if more := i.Count - len(i.Events); more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more.", more))
	}
	what.Text = strings.Join(lines, "\n")
}

func place(a alert.Anomaly) string {
	if len(a.Zones) == 0 {
		return a.Camera
	}
	return a.Camera + ", " + strings.Join(a.Zones, ", ")
}

func (n *Notifier) line(a alert.Anomaly) string {
	return n.clock(a.StartedAt, a.TimeZone) + ": " + a.Summary()
}

// pictures returns an event's snapshot, unless that has expired.
func (n *Notifier) pictures(ctx context.Context, a alert.Anomaly) [][]byte {
	if picture := n.snapshots[a.EventID]; picture != nil {
		return [][]byte{picture}
	}
	if picture := n.fetch(ctx, a.Evidence.Bucket, a.Evidence.Snapshot); picture != nil {
		return [][]byte{picture}
	}
	return nil
}

// fetch returns nil for a picture that cannot be had, since the words must not wait for it.
func (n *Notifier) fetch(ctx context.Context, bucket, name string) []byte {
	picture, err := n.Archive.Fetch(ctx, bucket, name)
	if err != nil && !errors.Is(err, history.ErrNoObject) {
		n.Reporter.CountDropped("notified_pictures", 1)
		n.Reporter.Warn("a notification goes without its picture", "notifier", n.Settings.String(), "error", err)
	}
	return picture
}

// local returns a time in the notifier's own zone, or else in a camera's, which may be "".
func (n *Notifier) local(t time.Time, cameras string) time.Time {
	if own := n.Settings.TimeZone; own != nil {
		return t.In(own)
	}
	if zone, err := time.LoadLocation(cameras); cameras != "" && err == nil {
		return t.In(zone)
	}
	return t.In(cmp.Or(n.Settings.DefaultTimeZone, time.Local))
}

func (n *Notifier) clock(t time.Time, cameras string) string {
	return n.local(t, cameras).Format("Mon 15:04")
}

// length words a duration, to the minute.
func length(d time.Duration) string {
	return strings.TrimSuffix(max(d.Round(time.Minute), time.Minute).String(), "0s")
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
