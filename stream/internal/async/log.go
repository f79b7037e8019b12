package async

import (
	"context"
	"log/slog"
)

// Handler returns a log handler that hands its records to next through the caller. It
// calls dropped for each record that finds no room.
func (c *Caller) Handler(next slog.Handler, dropped func()) slog.Handler {
	return handler{next, c, dropped}
}

type handler struct {
	slog.Handler
	caller  *Caller
	dropped func()
}

func (h handler) Handle(ctx context.Context, r slog.Record) error {
	r = r.Clone()
	if !h.caller.Call(func() { _ = h.Handler.Handle(ctx, r) }) {
		h.dropped()
	}
	return nil
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.Handler = h.Handler.WithAttrs(attrs)
	return h
}

func (h handler) WithGroup(name string) slog.Handler {
	h.Handler = h.Handler.WithGroup(name)
	return h
}
