package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/control"
	"github.com/oddcam/oddcam/stream/internal/history"
)

const (
	maxBody   = 1 << 20
	maxEvents = 1000
)

// An endpoint leaves its errors to be answered for it.
type endpoint func(http.ResponseWriter, *http.Request) error

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := e(w, r); err != nil {
		fail(w, control.Code(err), err.Error())
	}
}

func fail(w http.ResponseWriter, code int, text string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = writeJSON(w, map[string]string{"error": text})
}

func writeJSON(w http.ResponseWriter, value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(text) // a viewer may leave
	}
	return err
}

func readJSON[T any](w http.ResponseWriter, r *http.Request) (request T, _ error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return request, fmt.Errorf("%w: %w", camera.ErrRefused, err)
	}
	return control.Decode[T](body)
}

func (s *Server) listCameras(w http.ResponseWriter, r *http.Request) error {
	return writeJSON(w, map[string]any{"cameras": s.cameras.List(r.Context()), "faults": s.faults(), "temporary": s.options.Temporary})
}

func (s *Server) showCamera(w http.ResponseWriter, r *http.Request) error {
	status, err := s.cameras.Status(r.Context(), r.PathValue("camera"))
	if err != nil {
		return err
	}
	return writeJSON(w, status)
}

func (s *Server) changeCamera(w http.ResponseWriter, r *http.Request) error {
	change, err := readJSON[camera.Change](w, r)
	if err != nil {
		return err
	}
	status, err := s.cameras.Change(r.Context(), r.PathValue("camera"), change)
	if err != nil {
		return err
	}
	return writeJSON(w, status)
}

func (s *Server) markNormal(w http.ResponseWriter, r *http.Request) error {
	status, err := s.cameras.MarkNormal(r.Context(), r.PathValue("camera"), r.PathValue("event"), r.Method == http.MethodPut)
	if err != nil {
		return err
	}
	return writeJSON(w, status)
}

func (s *Server) showPicture(w http.ResponseWriter, r *http.Request) error {
	data, err := s.cameras.Picture(r.Context(), r.PathValue("camera"), r.PathValue("view"))
	switch {
	case err != nil:
		return err
	case len(data) == 0:
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Content-Type", "image/jpeg")
		_, _ = w.Write(data)
	}
	return nil
}

func (s *Server) showHabits(w http.ResponseWriter, r *http.Request) error {
	habits, err := s.cameras.Habits(r.Context(), r.PathValue("camera"))
	if err != nil {
		return err
	} else if habits == nil {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return writeJSON(w, habits)
}

func (s *Server) listEvents(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	filter := history.Filter{Camera: query.Get("camera"), Zone: query.Get("zone")}
	for name, bound := range map[string]*time.Time{"since": &filter.Since, "until": &filter.Until} {
		if text := query.Get(name); text != "" && bound.UnmarshalText([]byte(text)) != nil {
			return fmt.Errorf("%w: %s must be a time such as 2026-03-02T10:00:00Z", camera.ErrRefused, name)
		}
	}
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "100"))
	if err != nil || limit < 1 || limit > maxEvents {
		return fmt.Errorf("%w: limit must be from 1 to %d", camera.ErrRefused, maxEvents)
	}
	timeline, err := s.backend.Broker.Timeline(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, map[string]any{"events": timeline.Latest(filter, limit)})
}

func (s *Server) showEvidence(w http.ResponseWriter, r *http.Request) error {
	timeline, err := s.backend.Broker.Timeline(r.Context())
	if err != nil {
		return err
	}
	event, _ := timeline.Find(r.PathValue("event"))
	name := map[string]string{"snapshot": event.Evidence.Snapshot, "crop": event.Evidence.Crop, "clip": event.Evidence.Clip}[r.PathValue("evidence")]
	data, err := s.backend.Broker.Fetch(r.Context(), name)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", alert.MediaType(name))
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("ETag", strconv.Quote(name))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	return nil
}
