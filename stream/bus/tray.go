package bus

import (
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/oddcam/oddcam/stream/alert"
)

// A tray holds messages in memory, so that their sender never waits. When it is
// full it drops what is attached to them, and then the messages themselves.
type tray struct {
	durable, blocks chan alert.Message
	maxBytes        int64
	log             *slog.Logger

	waiting, refused, attached atomic.Int64
	handlers                   sync.WaitGroup
}

func newTray(maxMessages int, maxBytes int64, log *slog.Logger) *tray {
	return &tray{durable: make(chan alert.Message, maxMessages), blocks: make(chan alert.Message, 64), maxBytes: maxBytes, log: log}
}

func (t *tray) put(m alert.Message) {
	if !m.Durable() {
		select {
		case t.blocks <- m:
		default: // they are of no use later
		}
		return
	}
	if size := m.Attached.Size(); t.attached.Add(size) > t.maxBytes {
		t.attached.Add(-size)
		m.Attached = alert.Attachments{}
	}
	t.waiting.Add(1)
	select {
	case t.durable <- m:
	default:
		if t.forget(m); t.refused.Add(1)%int64(cap(t.durable)) == 1 {
			t.log.Error("overflow: alerts come faster than they can be stored", "lost", t.refused.Load())
		}
	}
}

func (t *tray) forget(m alert.Message) {
	t.attached.Add(-m.Attached.Size())
	t.waiting.Add(-1)
}

// empty hands the messages of each kind on, in order and in the background.
func (t *tray) empty(durable, blocks func(alert.Message)) {
	t.handlers.Go(func() {
		for m := range t.durable {
			durable(m)
			t.forget(m)
		}
	})
	t.handlers.Go(func() {
		for m := range t.blocks {
			blocks(m)
		}
	})
}

// close waits until all have been handed on.
func (t *tray) close() {
	close(t.durable)
	close(t.blocks)
	t.handlers.Wait()
}
