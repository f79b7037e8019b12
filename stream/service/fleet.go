package service

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"runtime"
	"strings"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/fleet"
	"github.com/oddcam/oddcam/stream/subscribe"
)

var workerName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

// A Worker describes a service that is one of a fleet.
type Worker struct {
	// Name is for people. Two workers may have the same.
	Name string
	// Capacity is how many cameras it takes at most. Its share is in proportion.
	Capacity int
}

// DefaultWorker returns the one that suits this machine.
func DefaultWorker() Worker {
	const camerasPerCore = 6 // a little less than a core carries at 720p
	host, _ := os.Hostname()
	name, _, _ := strings.Cut(host, ".")
	return Worker{Name: cmp.Or(name, "worker"), Capacity: min(camerasPerCore*runtime.GOMAXPROCS(0), fleet.MaxCapacity)}
}

func (w Worker) validate() error {
	switch {
	case !workerName.MatchString(w.Name):
		return fmt.Errorf("worker name %q must be 1 to 100 letters, digits, _ or -", w.Name)
	case w.Capacity < 1 || w.Capacity > fleet.MaxCapacity:
		return fmt.Errorf("capacity %d is not from 1 to %d", w.Capacity, fleet.MaxCapacity)
	}
	return nil
}

// A Fleet is the list of cameras that workers share. It is not safe for concurrent use.
type Fleet struct {
	conn    *connect.Conn
	buckets *fleet.Fleet
}

// OpenFleet returns the fleet on some servers, and creates it if there is none. Log may be nil.
func OpenFleet(ctx context.Context, r subscribe.Remote, log *slog.Logger) (*Fleet, error) {
	conn, err := connect.Dial(connect.Remote(r), fault.NewReporter(log).Logger)
	if err != nil {
		return nil, err
	}
	buckets, err := fleet.Open(ctx, conn.Conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Fleet{conn, buckets}, nil
}

// Add lists a camera, or restarts it with another definition, which [Service.Work] reads.
// Model, if not nil, is the file of one to start from.
func (f *Fleet) Add(ctx context.Context, id string, definition, model []byte) error {
	return f.buckets.Add(ctx, id, definition, model)
}

// Remove takes a camera off the list. What it has learned stays, in case it returns.
func (f *Fleet) Remove(ctx context.Context, id string) error { return f.buckets.Remove(ctx, id) }

// A ListedCamera is one of a fleet's.
type ListedCamera struct {
	ID         string
	Definition []byte
	// Worker is empty if none has it.
	Worker string
}

// Cameras returns those that are listed, in the order of their IDs.
func (f *Fleet) Cameras(ctx context.Context) (listed []ListedCamera, _ error) {
	cameras, err := f.buckets.Cameras(ctx)
	for _, c := range cameras {
		listed = append(listed, ListedCamera(c))
	}
	return listed, err
}

// Close ends the connection.
func (f *Fleet) Close() {
	f.buckets.Close()
	f.conn.Close()
}
