package steer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/controls"
)

// lookTimeout is how long a worker may take to say or show what it has.
const lookTimeout = 1500 * time.Millisecond

// Standalone stands in a roster for the worker of a camera that is in no fleet, as at a hub's site.
const Standalone = "(standalone)"

var errNoAnswer = errors.New("no worker is answering for it")

// A Remote is the [Cameras] of a fleet's cameras. It asks their workers, over NATS.
type Remote struct {
	conn   *nats.Conn
	roster func() map[string]string

	// One listing at a time serves every viewer, until it is stale.
	mu     sync.Mutex
	listed []camera.Status
	stale  time.Time
}

// NewRemote returns the controls of the cameras that are the keys of a roster. Its
// values name their workers, and are empty for those that have none. With no roster it asks for
// any camera, and must not be asked for a list.
func NewRemote(conn *nats.Conn, roster func() map[string]string) *Remote {
	return &Remote{conn: conn, roster: roster}
}

// List implements [Cameras]. One that no worker answers for is offline.
func (r *Remote) List(context.Context) []camera.Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Now().Before(r.stale) {
		return r.listed
	}
	roster := r.roster()
	heard := r.gather(roster)
	r.listed = []camera.Status{}
	for _, id := range slices.Sorted(maps.Keys(roster)) {
		status, ok := heard[id]
		switch {
		case ok:
		case roster[id] == "":
			status = camera.Offline(id, "", "it is waiting for a worker with room")
		case roster[id] == Standalone:
			status = camera.Offline(id, "", "its oddcam is not answering")
		default:
			status = camera.Offline(id, roster[id], "its worker is not answering for it")
		}
		r.listed = append(r.listed, status)
	}
	// Reusing a listing means that a page costs the fleet at most a thousand statuses a second.
	r.stale = time.Now().Add(max(200*time.Millisecond, time.Duration(len(roster))*time.Millisecond))
	return r.listed
}

// gather asks every process for its cameras, until the roster's workers have answered.
func (r *Remote) gather(roster map[string]string) map[string]camera.Status {
	heard, awaited := map[string]camera.Status{}, map[string]bool{}
	for id, worker := range roster {
		if worker == Standalone {
			worker += id
		}
		awaited[worker] = true
	}
	delete(awaited, "")
	replies, err := r.conn.SubscribeSync(r.conn.NewRespInbox())
	if err != nil {
		return nil
	}
	defer func() { _ = replies.Unsubscribe() }()
	if r.conn.PublishRequest(prefix+".cameras", replies.Subject, nil) != nil {
		return nil
	}
	for deadline := time.Now().Add(lookTimeout); len(awaited) > 0; {
		reply, err := replies.NextMsg(time.Until(deadline))
		if err != nil {
			break
		}
		var theirs listing
		_ = json.Unmarshal(reply.Data, &theirs) // a stranger's reply lists nothing
		for _, status := range theirs.Cameras {
			delete(awaited, status.Worker)
			delete(awaited, Standalone+status.Camera)
			if status.Worker != "" || roster[status.Camera] == Standalone {
				heard[status.Camera] = status
			}
		}
	}
	return heard
}

// knows also makes sure that an ID is safe in a subject.
func (r *Remote) knows(id string) bool {
	if r.roster == nil {
		return alert.CheckCamera(id) == nil
	}
	_, listed := r.roster()[id]
	return listed
}

func (r *Remote) request(ctx context.Context, timeout time.Duration, id, endpoint string, body []byte) ([]byte, error) {
	if !r.knows(id) {
		return nil, noCamera(id)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := r.conn.RequestWithContext(ctx, prefix+"."+id+"."+endpoint, body)
	if err != nil {
		return nil, fmt.Errorf("camera %s: %w: %w", id, errNoAnswer, err)
	}
	if code, _ := strconv.Atoi(reply.Header.Get(micro.ErrorCodeHeader)); code >= 400 && code < 600 {
		f := failure{Text: reply.Header.Get(micro.ErrorHeader), code: code}
		_ = json.Unmarshal(reply.Data, &f)
		return nil, f
	}
	return reply.Data, nil
}

func look[T any](ctx context.Context, r *Remote, id, endpoint string) (value T, _ error) {
	reply, err := r.request(ctx, lookTimeout, id, endpoint, nil)
	if err == nil {
		err = json.Unmarshal(reply, &value)
	}
	return value, err
}

func (r *Remote) change(ctx context.Context, id, endpoint string, request any) (status camera.Status, _ error) {
	body, err := json.Marshal(request)
	if err == nil {
		body, err = r.request(ctx, changeTimeout, id, endpoint, body)
	}
	if err == nil {
		err = json.Unmarshal(body, &status)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stale = time.Time{} // an old listing would show the change undone
	return status, err
}

// Status implements [Cameras].
func (r *Remote) Status(ctx context.Context, id string) (camera.Status, error) {
	return look[camera.Status](ctx, r, id, "status")
}

// Habits implements [Cameras].
func (r *Remote) Habits(ctx context.Context, id string) (*Habits, error) {
	return look[*Habits](ctx, r, id, "habits")
}

// Picture implements [Cameras].
func (r *Remote) Picture(ctx context.Context, id, view string) ([]byte, error) {
	jpeg, err := r.request(ctx, lookTimeout, id, "picture", []byte(view))
	if len(jpeg) == 0 {
		return nil, err
	}
	return jpeg, nil
}

// Change implements [Cameras].
func (r *Remote) Change(ctx context.Context, id string, change controls.Change) (camera.Status, error) {
	return r.change(ctx, id, "change", change)
}

// Judge implements [Cameras].
func (r *Remote) Judge(ctx context.Context, id string, verdict controls.Verdict, j Judgement) (camera.Status, error) {
	return r.change(ctx, id, string(verdict), j)
}
