// Package steer lets people and programs see and steer running cameras: through
// [Cameras], which the page calls, and through NATS requests.
package steer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// ErrNotFound means that there is no such camera or event.
var ErrNotFound = errors.New("not found")

// Cameras shows and steers some cameras: [Local] those of its own process, and [Remote]
// those of a fleet. It is safe for concurrent use.
type Cameras interface {
	// List returns the status of each camera, in the order of their IDs.
	List(ctx context.Context) []camera.Status
	Status(ctx context.Context, id string) (camera.Status, error)
	Change(ctx context.Context, id string, change controls.Change) (camera.Status, error)
	// Judge gives one of a camera's events a verdict, or takes that back.
	Judge(ctx context.Context, id string, verdict controls.Verdict, j Judgement) (camera.Status, error)
	// Picture returns a JPEG of the view "live", "background" or "foreground".
	// It and Habits return nil while there is nothing to show.
	Picture(ctx context.Context, id, view string) ([]byte, error)
	Habits(ctx context.Context, id string) (*Habits, error)
}

// A Judgement names the event that a verdict is on.
type Judgement struct {
	EventID string `json:"event_id"`
	Undo    bool   `json:"undo"`
}

func noCamera(id string) error { return fmt.Errorf("camera %q: %w", id, ErrNotFound) }

// Decode reads the JSON of a request, and refuses a field that it does not know.
func Decode[T any](text []byte) (request T, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return request, fmt.Errorf("%w: bad JSON: %w", controls.ErrRefused, err)
	}
	return request, nil
}

// Code returns the HTTP status for an error, which NATS replies use too.
func Code(err error) int {
	if relayed, ok := errors.AsType[failure](err); ok {
		return relayed.code
	}
	switch {
	case errors.Is(err, errNoAnswer), errors.Is(err, controls.ErrNotLoaded):
		return http.StatusServiceUnavailable
	case errors.Is(err, ErrNotFound), errors.Is(err, history.ErrNoObject), errors.Is(err, history.ErrNoEvent):
		return http.StatusNotFound
	case errors.Is(err, controls.ErrStale), errors.Is(err, history.ErrOpen):
		return http.StatusConflict
	case errors.Is(err, history.ErrExpired):
		return http.StatusGone
	case errors.Is(err, history.ErrKeptFull):
		return http.StatusInsufficientStorage
	case errors.Is(err, controls.ErrRefused):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// Plainly words an error for whoever made the request.
func Plainly(err error) string {
	text := strings.TrimPrefix(err.Error(), controls.ErrRefused.Error()+": ")
	return strings.ToUpper(text[:1]) + text[1:]
}

// MayPass reports whether an error is one that a camera which is starting, or a server which is away, would give.
func MayPass(err error) bool {
	if err == nil || errors.Is(err, history.ErrNoEvent) {
		return false
	}
	return slices.Contains([]int{http.StatusNotFound, http.StatusInternalServerError, http.StatusServiceUnavailable},
		Code(err))
}
