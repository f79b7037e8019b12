package supervisor

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Run starts some cameras, and switches to each set of jobs that arrives on updates. It
// returns the cameras' final failures, once none is running. With no cameras at all, it waits for some.
func (s *Supervisor) Run(ctx context.Context, jobs []Job, updates <-chan []Job) error {
	s.switchTo(ctx, jobs)
	for {
		tasks := s.list()
		done := ctx.Done()
		if running := slices.IndexFunc(tasks, (*Task).isRunning); running >= 0 {
			done = tasks[running].done
		} else if len(tasks) > 0 || ctx.Err() != nil {
			return failures(tasks)
		}
		select {
		case <-done:
		case jobs := <-updates:
			s.switchTo(ctx, jobs)
		}
	}
}

// switchTo restarts the cameras whose jobs differ from those running. It cannot fail
// half way: whatever goes wrong with a camera is that camera's status.
func (s *Supervisor) switchTo(ctx context.Context, jobs []Job) {
	wanted := map[string]Job{}
	for _, job := range jobs {
		wanted[job.ID] = job
	}
	var outdated []*Task
	for _, t := range s.list() {
		job, stays := wanted[t.job.ID]
		if stays && s.isRunning(job.ID, job.Definition) {
			delete(wanted, job.ID)
			t.camera.Retry() // whoever reloads may have mended something at the camera's end
		} else {
			outdated = append(outdated, t)
		}
	}
	stopAll(outdated)
	for _, job := range wanted {
		s.Start(ctx, job)
	}
}

// isRunning reports whether a camera is running, with that very definition.
func (s *Supervisor) isRunning(id string, definition any) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tasks[id]
	return t != nil && t.isRunning() && reflect.DeepEqual(definition, t.job.Definition)
}

func (t *Task) isRunning() bool {
	select {
	case <-t.done:
		return false
	default:
		return true
	}
}

func failures(tasks []*Task) (all error) {
	for _, t := range tasks {
		err := t.err
		if err != nil && len(tasks) > 1 {
			err = fmt.Errorf("camera %s: %w", t.job.ID, err)
		}
		all = errors.Join(all, err)
	}
	return all
}
