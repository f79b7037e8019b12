package web

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/inbox"
)

// maxSeen bounds the events that one request may name: as many as can be listed.
const maxSeen = 50_000

// seeEvents makes seen all that pass the query's filter. Its reply names those that were new, for an undo.
func (s *Server) seeEvents(w http.ResponseWriter, r *http.Request) error {
	filter, err := readFilter(r.URL.Query())
	if err != nil {
		return err
	}
	timeline, err := s.backend.Broker.Timeline(r.Context())
	if err != nil {
		return err
	}
	filter.OnlyNew = true
	events := []string{}
	for _, e := range timeline.Latest(filter, math.MaxInt) {
		events = append(events, e.EventID)
	}
	if err := s.backend.Broker.MarkSeen(r.Context(), events, true); err != nil {
		return err
	}
	return writeJSON(w, map[string]any{"events": events})
}

// unseeEvents makes the events in its body new again.
func (s *Server) unseeEvents(w http.ResponseWriter, r *http.Request) error {
	request, err := readJSON[struct{ Events []string }](w, r)
	if err != nil {
		return err
	} else if len(request.Events) > maxSeen {
		return fmt.Errorf("%w: name at most %d events", controls.ErrRefused, maxSeen)
	}
	timeline, err := s.backend.Broker.Timeline(r.Context())
	if err != nil {
		return err
	}
	events := []string{}
	for _, id := range request.Events {
		if e, _ := timeline.Find(id); e.Seen {
			events = append(events, id)
		}
	}
	if err := s.backend.Broker.MarkSeen(r.Context(), events, false); err != nil {
		return err
	}
	return writeJSON(w, map[string]any{"events": events})
}

// An edit does something to an event, or undoes it.
type edit func(ctx context.Context, e inbox.Event, undo bool) error

// editing answers a PUT or a DELETE with the event as it then stands.
func (s *Server) editing(do edit) endpoint {
	return func(w http.ResponseWriter, r *http.Request) error {
		event, err := s.findEvent(r)
		if err != nil {
			return err
		}
		// A viewer who leaves must not cut it short.
		if err := do(context.WithoutCancel(r.Context()), event, r.Method == http.MethodDelete); err != nil {
			return err
		}
		return s.showEvent(w, r)
	}
}

func (s *Server) see(ctx context.Context, e inbox.Event, undo bool) error {
	if e.Seen != undo {
		return nil
	}
	return s.backend.Broker.MarkSeen(ctx, []string{e.EventID}, !undo)
}

func (s *Server) keep(ctx context.Context, e inbox.Event, undo bool) error {
	if undo {
		return s.backend.Broker.Release(ctx, e.EventID)
	}
	return s.backend.Broker.Keep(ctx, e.EventID)
}

func (s *Server) deleteEvent(w http.ResponseWriter, r *http.Request) error {
	if err := s.backend.Broker.Delete(r.Context(), r.PathValue("event")); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *Server) showScorecards(w http.ResponseWriter, r *http.Request) error {
	timeline, err := s.backend.Broker.Timeline(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, map[string]any{"cameras": timeline.Scorecards(time.Now())})
}
