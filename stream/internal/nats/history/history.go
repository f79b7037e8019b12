// Package history is the store of events: their messages, their evidence, the copies that outlast both, and
// notes of what people have done. docs/development.md has the design.
package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

const catchUpTimeout = 15 * time.Second

// Options are what a history keeps for life.
type Options struct {
	Retention Retention
	// IsOwn says that the server is this process's. The history then removes old evidence itself, since
	// the server would go by the wall clock, and lose it all if that jumped.
	IsOwn bool
	// Forwarded is nil unless evidence is sent on to another server.
	Forwarded Forwarded
	Reporter  fault.Reporter
}

// Forwarded is another server that has evidence.
type Forwarded interface {
	// Reachable returns why it is out of reach, or nil.
	Reachable() error
	// Erase calls [Erase] on it, while nothing is on its way there.
	Erase(ctx context.Context, camera, eventID string) error
}

// A History is the events on one server. It reads them only when asked, since
// most of a fleet's workers never are. It is safe for concurrent use.
type History struct {
	Options
	js       jetstream.JetStream
	timeline inbox.Timeline

	// changing is held for each change to the shelf. It guards the expiries.
	changing         async.Mutex
	stored, released expiry
	// upgrading is held while an earlier release's stores are moved. It guards these.
	upgrading            async.Mutex
	hasTried, isUpgraded bool
	mended               sync.Once
	// cursors has a *cursor for each stream, by its name.
	cursors sync.Map
}

// A cursor says how far a stream has been read. Its lock is held while that goes on.
type cursor struct {
	async.Mutex
	created  time.Time
	sequence uint64
}

// New returns the history that a JetStream keeps.
func New(js jetstream.JetStream, o Options) *History { return &History{Options: o, js: js} }

// JetStream returns where the history is kept.
func (h *History) JetStream() jetstream.JetStream { return h.js }

// Timeline returns the events, with all that had been stored when it was called.
func (h *History) Timeline(ctx context.Context) (*inbox.Timeline, error) {
	_ = h.upgrade(context.WithoutCancel(ctx), false) // Tend tries again, and tells of a failure
	if err := h.catchUp(ctx); err != nil {
		return nil, fmt.Errorf("the events cannot be read: %w", err)
	}
	return &h.timeline, nil
}

func (h *History) catchUp(ctx context.Context) error {
	if err := h.readMessages(ctx, connect.AnyCamera, &h.timeline); err != nil {
		return err
	}
	_, err := h.Proofs(ctx)
	return errors.Join(err, h.readShelf(ctx))
}

// MissingEnds returns an end for each stored event of a camera, or of [connect.AnyCamera], that has none.
func (h *History) MissingEnds(ctx context.Context, camera string) ([]alert.Message, error) {
	timeline := &h.timeline
	if camera != connect.AnyCamera {
		timeline = new(inbox.Timeline)
	}
	if err := h.readMessages(ctx, camera, timeline); err != nil {
		return nil, err
	}
	return timeline.MissingEnds(), nil
}

// readMessages follows those of every camera, or reads one camera's anomalies from the start.
func (h *History) readMessages(ctx context.Context, camera string, into *inbox.Timeline) error {
	add := func(_ uint64, data []byte) {
		if m, ok := decodeMessage(data); ok {
			into.Add(m)
		}
	}
	streams, err := connect.Streams(ctx, h.js, connect.AnomalySubject(camera))
	for _, stream := range streams {
		if camera == connect.AnyCamera {
			err = errors.Join(err, h.follow(ctx, stream.CachedInfo().Config.Name, "", add))
		} else {
			err = errors.Join(err, connect.Read(ctx, stream, connect.AnomalySubject(camera), 1, add))
		}
	}
	return err
}

// follow visits those of a stream's messages that it has not yet, if there is such a stream.
func (h *History) follow(ctx context.Context, name, subject string, visit func(sequence uint64, data []byte)) error {
	own, _ := h.cursors.LoadOrStore(name, new(cursor))
	at := own.(*cursor)
	at.Lock()
	defer at.Unlock()
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	stream, err := h.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	info := stream.CachedInfo()
	if !at.created.Equal(info.Created) || at.sequence > info.State.LastSeq { // the stream is a new one
		at.created, at.sequence = info.Created, 0
	}
	if at.sequence == info.State.LastSeq {
		return nil
	}
	err = connect.Read(ctx, stream, subject, at.sequence+1, func(sequence uint64, data []byte) {
		visit(sequence, data)
		at.sequence = sequence
	})
	if err == nil {
		at.sequence = max(at.sequence, info.State.LastSeq)
	}
	return err
}

// decodeMessage takes an anomaly in one pass of a faster decoder, since a full inbox has 100,000.
func decodeMessage(data []byte) (m alert.Message, ok bool) {
	var quick struct {
		Type alert.Type    `json:"type"`
		Time time.Time     `json:"time"`
		Data alert.Anomaly `json:"data"`
	}
	if jsonv2.Unmarshal(data, &quick) == nil && strings.HasPrefix(string(quick.Type), "oddcam.anomaly.") {
		m = alert.Message{Type: quick.Type, Time: quick.Time, Anomaly: &quick.Data}
		return m, alert.CheckCamera(m.Camera()) == nil
	}
	err := json.Unmarshal(data, &m)
	return m, err == nil && m.Durable()
}
