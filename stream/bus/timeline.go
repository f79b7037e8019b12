package bus

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
)

// timelineEvents is how many events a timeline remembers: about 7 MB.
const timelineEvents = 10_000

// An Event is the latest word on an anomaly.
type Event struct {
	alert.Anomaly
	// EndedAt is zero while it is open.
	EndedAt time.Time `json:"ended_at,omitzero"`
}

// A Timeline holds the latest events of a stream, and follows it.
type Timeline struct {
	mu sync.Mutex
	// events are in the order of their first messages.
	events []*Event
	byID   map[string]*Event
}

// follow reads a stream from its start, in the background, until the connection
// closes. The channel closes when it has read what was there.
func (t *Timeline) follow(ctx context.Context, stream jetstream.Stream) (<-chan struct{}, error) {
	consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{FilterSubjects: durableSubjects[:1]})
	if err != nil {
		return nil, err
	}
	caughtUp := make(chan struct{})
	catchUp := sync.OnceFunc(func() { close(caughtUp) })
	if consumer.CachedInfo().NumPending == 0 {
		catchUp()
	}
	_, err = consumer.Consume(func(msg jetstream.Msg) {
		t.add(msg.Data())
		if about, err := msg.Metadata(); err == nil && about.NumPending == 0 {
			catchUp()
		}
	})
	return caughtUp, err
}

func (t *Timeline) add(message []byte) {
	var m alert.Message
	if json.Unmarshal(message, &m) != nil || m.Anomaly == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byID == nil {
		t.byID = map[string]*Event{}
	}
	e := t.byID[m.Anomaly.EventID]
	if e == nil {
		e = new(Event)
		if t.byID[m.Anomaly.EventID], t.events = e, append(t.events, e); len(t.events) > timelineEvents {
			delete(t.byID, t.events[0].EventID)
			t.events = t.events[1:]
		}
	}
	if e.EndedAt.IsZero() { // or this is a repeat
		if e.Anomaly = *m.Anomaly; m.Type == alert.AnomalyEnded {
			e.EndedAt = cmp.Or(m.Time, time.Now()) // an end without a time still ends it
		}
	}
}

// Find returns the event with an ID.
func (t *Timeline) Find(id string) (Event, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.byID[id]; e != nil {
		return *e, true
	}
	return Event{}, false
}

// A Filter picks events. A field that is zero picks all.
type Filter struct {
	Camera, Zone string
	// These bound the time at which an event started.
	Since, Until time.Time
}

func (f Filter) picks(e *Event) bool {
	return (f.Camera == "" || e.Camera == f.Camera) && (f.Zone == "" || slices.Contains(e.Zones, f.Zone)) &&
		!e.StartedAt.Before(f.Since) && (f.Until.IsZero() || e.StartedAt.Before(f.Until))
}

// Latest returns at most limit events, newest first.
func (t *Timeline) Latest(f Filter, limit int) []Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	picked := []Event{}
	for _, e := range slices.Backward(t.events) {
		if len(picked) < limit && f.picks(e) {
			picked = append(picked, *e)
		}
	}
	return picked
}
