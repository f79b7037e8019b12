// Package supervisor is the only place that starts, retries and stops cameras, whether a
// config file or a fleet names them.
package supervisor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/camera"
)

const (
	firstRetry = 250 * time.Millisecond
	// With the jitter, a source is tried again within 3 s. Other failures, such as a model
	// that does not fit, seldom pass by themselves and cost more to try.
	longestSourceRetry = 2 * time.Second
	longestOtherRetry  = 15 * time.Second
	// steadyAfter is how long an attempt must last for the next retry to be prompt again.
	steadyAfter = 20 * time.Second
)

// A Job says how to run one camera.
type Job struct {
	camera.Options
	// IsFinal, if not nil, picks the failures after which the camera is not tried again.
	IsFinal func(error) bool
	// Definition is what the job was made from. [Supervisor.Run] restarts a camera only
	// if this has changed.
	Definition any
}

// A Supervisor has the cameras of one process. It is safe for concurrent use.
type Supervisor struct {
	// Attach, if not nil, is called as each camera starts, and its result when the camera
	// is removed. Set it before any starts.
	Attach func(id string) (detach func())

	mu    sync.Mutex
	tasks map[string]*Task
}

// A Task is a camera that has been started.
type Task struct {
	job    Job
	camera *camera.Camera
	cancel context.CancelFunc
	remove func()
	done   chan struct{}
	// err is valid once done is closed.
	err error
}

// Start runs a camera until ctx ends, its recordings do, or it meets a final failure. The
// camera is listed until its task is stopped. No other task may have the same ID.
func (s *Supervisor) Start(ctx context.Context, job Job) *Task {
	t := &Task{job: job, camera: camera.New(job.Options), done: make(chan struct{})}
	ctx, t.cancel = context.WithCancel(ctx)
	s.mu.Lock()
	if s.tasks == nil {
		s.tasks = map[string]*Task{}
	}
	s.tasks[job.ID] = t
	s.mu.Unlock()

	detach := func() {}
	if s.Attach != nil {
		detach = s.Attach(job.ID)
	}
	t.remove = sync.OnceFunc(func() {
		detach()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.tasks, job.ID)
	})
	go func() {
		defer close(t.done)
		cause := t.keepWatching(ctx)
		t.err = errors.Join(cause, t.camera.Close(ctx, cause))
	}()
	return t
}

// keepWatching returns the final failure, if there is one.
func (t *Task) keepWatching(ctx context.Context) error {
	pauses := async.Pauses(firstRetry, longestSourceRetry)
	for ctx.Err() == nil {
		began := time.Now()
		err := t.camera.Watch(ctx)
		if err == nil || (t.job.IsFinal != nil && t.job.IsFinal(err)) {
			return err
		}
		pauses.MaxInterval = longestOtherRetry
		if errors.As(err, new(*camera.SourceError)) {
			pauses.MaxInterval = longestSourceRetry
		}
		if time.Since(began) > steadyAfter {
			pauses.Reset()
		}
		pause := pauses.NextBackOff()
		if errors.Is(err, capture.ErrWrongLogin) {
			pause = camera.LoginRetry
		}
		if err := t.camera.Wait(ctx, pause, err); err != nil {
			return err
		}
	}
	return nil
}

// Wait waits until the camera has stopped, and returns its final failure if it had one.
func (t *Task) Wait() error {
	<-t.done
	return t.err
}

// Stop stops the camera, waits until it has saved its model, and removes it from the list.
func (t *Task) Stop() {
	t.cancel()
	<-t.done
	t.remove()
}

// Camera returns the camera with an ID, or nil.
func (s *Supervisor) Camera(id string) *camera.Camera {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tasks[id]; t != nil {
		return t.camera
	}
	return nil
}

// Cameras returns the cameras, in the order of their IDs.
func (s *Supervisor) Cameras() (cameras []*camera.Camera) {
	for _, t := range s.list() {
		cameras = append(cameras, t.camera)
	}
	return cameras
}

func (s *Supervisor) list() (tasks []*Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(s.tasks)) {
		tasks = append(tasks, s.tasks[id])
	}
	return tasks
}

// Close stops every camera.
func (s *Supervisor) Close() { stopAll(s.list()) }

// stopAll stops tasks side by side, since each may wait for its last clip.
func stopAll(tasks []*Task) {
	var stopping sync.WaitGroup
	for _, t := range tasks {
		stopping.Go(t.Stop)
	}
	stopping.Wait()
}
