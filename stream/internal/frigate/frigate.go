// Package frigate gives events the labels of the objects that Frigate has seen at the same time and place.
package frigate

import (
	"cmp"
	"encoding/json"
	"image"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/notify"
)

const (
	// So many objects, open events, and boxes of each are remembered.
	objectsKept, eventsKept, boxesKept = 512, 512, 64
	// slack allows for two clocks, and for two ideas of when something began.
	slack = 3 * time.Second
	// An object of which nothing is heard for forgottenAfter may have lost its end.
	forgottenAfter = 10 * time.Minute
)

// A report is the "after" of a message on frigate/events. Its times are seconds since 1970.
type report struct {
	ID, Camera, Label string
	Start             float64 `json:"start_time"`
	Seen              float64 `json:"frame_time"`
	End               float64 `json:"end_time"`
	// Box is left, top, right and bottom, in the pixels of Frigate's detect stream.
	Box           [4]int
	FalsePositive bool `json:"false_positive"`
	Stationary    bool
}

// An object is one that Frigate tracks.
type object struct {
	report
	// way encloses each two boxes in a row, since Frigate reports only now and then.
	way []image.Rectangle
}

// A trail is where an open event has been, and what has been found there.
type trail struct {
	id     string
	boxes  []image.Rectangle
	labels []string
	link   string
}

// A Labeller is safe for concurrent use, and never waits for Frigate.
type Labeller struct {
	settings notify.Frigate

	mu      sync.Mutex
	objects []*object
	trails  []*trail
}

// NewLabeller returns one that has heard nothing.
func NewLabeller(s notify.Frigate) *Labeller { return &Labeller{settings: s} }

// Topic returns the one whose messages are for [Labeller.Hear].
func (l *Labeller) Topic() string { return cmp.Or(l.settings.Topic, "frigate") + "/events" }

// Hear takes in a message of Frigate's. It passes over any that it cannot read.
func (l *Labeller) Hear(payload []byte) {
	var message struct{ After report }
	r := &message.After
	if json.Unmarshal(payload, &message) != nil || r.ID == "" || r.FalsePositive || len(r.Label) > 100 || len(r.ID) > 100 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.objects, func(o *object) bool { return o.ID == r.ID })
	if at < 0 {
		l.objects = appendLatest(l.objects, &object{report: *r}, objectsKept)
		at = len(l.objects) - 1
	}
	o := l.objects[at]
	box := func(r *report) image.Rectangle { return image.Rect(r.Box[0], r.Box[1], r.Box[2], r.Box[3]) }
	if r.Stationary {
		o.way = nil // a car that is parked is not where it drove
	}
	o.way = appendLatest(o.way, box(r).Union(box(&o.report)), boxesKept)
	o.report = *r
}

func appendLatest[T any](list []T, item T, kept int) []T {
	return append(list[max(0, len(list)+1-kept):], item)
}

// Label gives an event's message all that is known so far. What Frigate says later goes with the next.
func (l *Labeller) Label(m alert.Message) {
	a := m.Anomaly
	if a == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	t, view := l.trailOf(m), l.settings.Cameras[a.Camera]
	scale := func(x, theirs, ours int) int { return x * cmp.Or(theirs, ours) / max(ours, 1) }
	for _, b := range a.Boxes {
		box := image.Rect(scale(b.X, view.Width, a.Width), scale(b.Y, view.Height, a.Height),
			scale(b.X+b.Width, view.Width, a.Width), scale(b.Y+b.Height, view.Height, a.Height))
		t.boxes = appendLatest(t.boxes, box, boxesKept)
	}
	for _, o := range l.objects {
		if o.Camera != cmp.Or(view.Name, a.Camera) || !o.isDuring(a.StartedAt, m.Time) || !o.isOn(t) {
			continue
		}
		if !slices.Contains(t.labels, o.Label) {
			t.labels = append(slices.Clip(t.labels), o.Label)
		}
		if t.link == "" && l.settings.URL != "" {
			t.link = strings.TrimSuffix(l.settings.URL, "/") + "/api/events/" + url.PathEscape(o.ID) + "/clip.mp4"
		}
	}
	a.Labels, a.RecordingURL = t.labels, t.link
}

// trailOf forgets an event at its end.
func (l *Labeller) trailOf(m alert.Message) *trail {
	at := slices.IndexFunc(l.trails, func(t *trail) bool { return t.id == m.Anomaly.EventID })
	if at < 0 {
		l.trails = appendLatest(l.trails, &trail{id: m.Anomaly.EventID}, eventsKept)
		at = len(l.trails) - 1
	}
	t := l.trails[at]
	if m.Type == alert.AnomalyEnded {
		l.trails = slices.Delete(l.trails, at, at+1)
	}
	return t
}

func (o *object) isDuring(from, to time.Time) bool {
	at := func(seconds float64) time.Time { return time.UnixMilli(int64(1000 * seconds)) }
	end := at(cmp.Or(o.End, o.Seen+forgottenAfter.Seconds()))
	return at(o.Start).Before(to.Add(slack)) && end.After(from.Add(-slack))
}

func (o *object) isOn(t *trail) bool {
	return slices.ContainsFunc(o.way, func(box image.Rectangle) bool { return slices.ContainsFunc(t.boxes, box.Overlaps) })
}
