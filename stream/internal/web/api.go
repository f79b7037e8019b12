package web

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/steer"
)

const maxBody = 4 << 20

// An endpoint leaves its errors to be answered for it.
type endpoint func(http.ResponseWriter, *http.Request) error

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := e(w, r); err != nil {
		fail(w, steer.Code(err), err.Error())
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
		return request, fmt.Errorf("%w: %w", controls.ErrRefused, err)
	}
	return steer.Decode[T](body)
}

func (s *Server) listCameras(w http.ResponseWriter, r *http.Request) error {
	return writeJSON(w, map[string]any{
		"cameras": s.cameras.List(r.Context()), "faults": s.faults(), "notifiers": s.notifiers(),
		"temporary": s.options.Temporary, "guarded": s.options.Token != "",
		"time_zone": alert.LocalZone(), "setup": s.backend.Setup != nil,
	})
}

func (s *Server) showCamera(w http.ResponseWriter, r *http.Request) error {
	status, err := s.cameras.Status(r.Context(), r.PathValue("camera"))
	if err != nil {
		return err
	}
	return writeJSON(w, status)
}

func (s *Server) changeCamera(w http.ResponseWriter, r *http.Request) error {
	change, err := readJSON[controls.Change](w, r)
	if err != nil {
		return err
	}
	status, err := s.cameras.Change(r.Context(), r.PathValue("camera"), change)
	if err != nil {
		return err
	}
	return writeJSON(w, status)
}

func (s *Server) judge(verdict controls.Verdict) endpoint {
	return func(w http.ResponseWriter, r *http.Request) error {
		judgement := steer.Judgement{EventID: r.PathValue("event"), Undo: r.Method == http.MethodDelete}
		status, err := s.cameras.Judge(r.Context(), r.PathValue("camera"), verdict, judgement)
		if err != nil {
			return err
		}
		return writeJSON(w, status)
	}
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
