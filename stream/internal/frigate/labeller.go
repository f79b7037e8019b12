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

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/notify"
)

// So many objects, open events, and boxes of each are remembered.
const objectsKept, eventsKept, boxesKept = 512, 512, 64

// A trail is where an open event has been, and what has been found there.
type trail struct {
	id     string
	boxes  []area
	labels []string
	link   string
}

// A Labeller is safe for concurrent use, and never waits for Frigate.
type Labeller struct {
	settings notify.Frigate
	prefix   string

	mu      sync.Mutex
	site    site
	objects []*object
	trails  []*trail
}

// NewLabeller returns one that has heard nothing.
func NewLabeller(s notify.MQTT) *Labeller {
	l := &Labeller{settings: s.Frigate, prefix: cmp.Or(s.Frigate.Topic, "frigate") + "/"}
	l.site.hasBroker = s.URL != ""
	return l
}

// Topics returns those whose messages are for [Labeller.Hear], each with its quality of service.
func (l *Labeller) Topics() map[string]byte {
	return map[string]byte{
		l.prefix + "events": 0, l.prefix + "available": 0, l.prefix + "+/detect/state": 0, l.prefix + "+/enabled/state": 0,
	}
}

// Hear takes in a message of Frigate's. It passes over any that it cannot read.
func (l *Labeller) Hear(topic string, payload []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if topic != l.prefix+"events" {
		l.site.hear(strings.TrimPrefix(topic, l.prefix), string(payload))
		return
	}
	var message struct{ After report }
	r := &message.After
	if json.Unmarshal(payload, &message) != nil || r.ID == "" || r.FalsePositive || len(r.Label) > 100 || len(r.ID) > 100 {
		return
	}
	l.site.hearOf(r.Camera)
	at := slices.IndexFunc(l.objects, func(o *object) bool { return o.ID == r.ID })
	if at < 0 {
		l.objects = appendLatest(l.objects, newObject(*r), objectsKept)
		at = len(l.objects) - 1
	}
	l.objects[at].update(*r)
}

func appendLatest[T any](list []T, item T, kept int) []T {
	return append(list[max(0, len(list)+1-kept):], item)
}

func (l *Labeller) nameOf(camera string) string {
	return cmp.Or(l.settings.Cameras[camera].Name, camera)
}

// Lapse says why a camera's events cannot be labelled now, or returns "".
func (l *Labeller) Lapse(camera string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.site.lapse(l.nameOf(camera))
}

// Label gives an event's message all that is known so far. What Frigate says later goes with the next.
func (l *Labeller) Label(m alert.Message) {
	a := m.Anomaly
	if a == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	t, name, view := l.trailOf(m), l.nameOf(a.Camera), l.settings.Cameras[a.Camera]
	for _, b := range a.Boxes {
		box := image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height)
		t.boxes = appendLatest(t.boxes, areaOf(box, image.Pt(a.Width, a.Height)), boxesKept)
	}
	size := cmp.Or(l.site.sizes[name], image.Pt(view.Width, view.Height))
	for _, o := range l.objects {
		if o.Camera != name || !o.isOf(t.boxes, size, a.StartedAt, m.Time) {
			continue
		}
		if !slices.Contains(t.labels, o.Label) {
			t.labels = append(slices.Clip(t.labels), o.Label)
		}
		if t.link == "" && l.settings.URL != "" && *cmp.Or(o.HasClip, new(true)) {
			t.link = l.address("/api/events/" + url.PathEscape(o.ID) + "/clip.mp4")
		}
	}
	a.AddLabels(t.labels...)
	a.RecordingURL, a.Labelled = t.link, a.Labelled || l.site.lapse(name) == ""
}

func (l *Labeller) address(path string) string { return strings.TrimSuffix(l.settings.URL, "/") + path }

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
