// Package control lets people and programs steer running cameras: through a
// [Desk], which the page calls, and through NATS requests.
package control

import (
	"context"
	"errors"
)

var (
	// ErrNotFound means that there is no such camera or event.
	ErrNotFound = errors.New("not found")
	// ErrRefused means that a request is malformed or out of range.
	ErrRefused = errors.New("refused")
)

// A Desk shows and steers some cameras: a [Panel] those of its own process, and a
// [Remote] those of a fleet. It is safe for concurrent use.
type Desk interface {
	// Cameras returns the status of each, in the order of their IDs.
	Cameras(ctx context.Context) []Status
	Status(ctx context.Context, id string) (Status, error)
	Change(ctx context.Context, id string, change Change) (Status, error)
	// MarkNormal has a camera trust one of its events, or no longer.
	MarkNormal(ctx context.Context, id, eventID string, normal bool) (Status, error)
	// Picture returns a JPEG of the view "live", "background" or "foreground".
	// It and Habits return nil while there is nothing to show.
	Picture(ctx context.Context, id, view string) ([]byte, error)
	Habits(ctx context.Context, id string) (*Habits, error)
}
