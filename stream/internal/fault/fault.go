// Package fault keeps a process's present faults and its counts of what it has dropped.
// The log, the page, /readyz and the metrics all read from it, so they agree.
package fault

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"
)

// relogAfter keeps a fault whose cause keeps changing from flooding the log.
const relogAfter = time.Minute

// A Kind describes one way of failing.
type Kind struct {
	// Began says what is wrong and what follows from it. Ended says that it is over.
	Began, Ended string
	// Blocking says that alerts are not reaching their subscribers.
	Blocking bool
	// Notifier names the one that fails, if any.
	Notifier string
	// IsLoss says that something stored is gone, of which its owner is to be told.
	IsLoss bool
	// Lingers is how long a fault that comes and goes must have been away to be over.
	Lingers time.Duration
}

// A Fault is a failure that is present now.
type Fault struct {
	// Camera is empty for a fault of the whole process.
	Camera   string    `json:"camera,omitempty"`
	Notifier string    `json:"notifier,omitempty"`
	Summary  string    `json:"summary"`
	Cause    string    `json:"cause"`
	Since    time.Time `json:"since,omitzero"`
	Blocking bool      `json:"blocking"`
	IsLoss   bool      `json:"-"`
}

// A Reporter is a log that also remembers faults. It is safe for concurrent use.
type Reporter struct {
	*slog.Logger
	camera string
	shared *registry
}

type registry struct {
	mu            sync.Mutex
	present       map[*Tracker]Fault
	dropped       map[string]int64
	notifications map[[2]string]int64
}

// NewReporter returns a reporter with no faults. Log may be nil.
func NewReporter(log *slog.Logger) Reporter {
	return Reporter{
		Logger: cmp.Or(log, slog.New(slog.DiscardHandler)),
		shared: &registry{present: map[*Tracker]Fault{}, dropped: map[string]int64{}, notifications: map[[2]string]int64{}},
	}
}

// ForCamera returns a reporter whose lines and faults name a camera.
func (r Reporter) ForCamera(id string) Reporter {
	return Reporter{Logger: r.With("camera", id), camera: id, shared: r.shared}
}

// Present returns the faults of the whole process, oldest first.
func (r Reporter) Present() []Fault {
	r.shared.mu.Lock()
	defer r.shared.mu.Unlock()
	faults := slices.AppendSeq([]Fault{}, maps.Values(r.shared.present))
	slices.SortFunc(faults, func(a, b Fault) int {
		return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Summary, b.Summary))
	})
	return faults
}

// Lose reports that something stored is gone for good, and names it. That is a fault for a day.
func (r Reporter) Lose(summary, name string) {
	t := r.Track(Kind{Began: summary, IsLoss: true})
	t.Report(errors.New(name))
	time.AfterFunc(24*time.Hour, func() { t.Forget() })
}

// CountDropped adds n to the count of things of one sort that were dropped.
func (r Reporter) CountDropped(what string, n int64) {
	r.shared.mu.Lock()
	defer r.shared.mu.Unlock()
	r.shared.dropped[what] += n
}

// Dropped returns the counts of [Reporter.CountDropped].
func (r Reporter) Dropped() map[string]int64 {
	r.shared.mu.Lock()
	defer r.shared.mu.Unlock()
	return maps.Clone(r.shared.dropped)
}

// CountNotification counts one outcome of a notifier's.
func (r Reporter) CountNotification(notifier, outcome string) {
	r.shared.mu.Lock()
	defer r.shared.mu.Unlock()
	r.shared.notifications[[2]string{notifier, outcome}]++
}

// Notifications returns the counts of [Reporter.CountNotification], by notifier and outcome.
func (r Reporter) Notifications() map[[2]string]int64 {
	r.shared.mu.Lock()
	defer r.shared.mu.Unlock()
	return maps.Clone(r.shared.notifications)
}

// A Tracker follows one fault. It logs when the fault begins, changes its cause and
// ends, not each time it is met.
type Tracker struct {
	reporter Reporter
	kind     Kind
	// The registry's lock guards these.
	loggedCause     string
	loggedAt, metAt time.Time
}

// Track returns a tracker for a fault that is not present yet.
func (r Reporter) Track(kind Kind) *Tracker { return &Tracker{reporter: r, kind: kind} }

// Report records how an attempt went. Nil ends the fault.
func (t *Tracker) Report(err error) {
	if err == nil {
		if !t.isLingering() && t.Forget() {
			t.reporter.Info(t.kind.Ended)
		}
		return
	}
	if !t.record(err.Error()) {
		return
	}
	if t.kind.Blocking || t.kind.IsLoss {
		t.reporter.Error(t.kind.Began, "error", err)
	} else {
		t.reporter.Warn(t.kind.Began, "error", err)
	}
}

func (t *Tracker) isLingering() bool {
	t.reporter.shared.mu.Lock()
	defer t.reporter.shared.mu.Unlock()
	return time.Since(t.metAt) < t.kind.Lingers
}

// record notes the present cause, and reports whether the log should have it.
func (t *Tracker) record(cause string) (isNews bool) {
	shared := t.reporter.shared
	shared.mu.Lock()
	defer shared.mu.Unlock()
	now := time.Now()
	fault, present := shared.present[t]
	if !present {
		fault = Fault{
			Camera: t.reporter.camera, Notifier: t.kind.Notifier, Summary: t.kind.Began, Since: now, Blocking: t.kind.Blocking,
			IsLoss: t.kind.IsLoss,
		}
	}
	fault.Cause, t.metAt = cause, now
	shared.present[t] = fault
	if present && (cause == t.loggedCause || now.Sub(t.loggedAt) < relogAfter) {
		return false
	}
	t.loggedCause, t.loggedAt = cause, now
	return true
}

// Forget withdraws the fault without logging, as when its owner closes.
func (t *Tracker) Forget() (wasPresent bool) {
	shared := t.reporter.shared
	shared.mu.Lock()
	defer shared.mu.Unlock()
	_, wasPresent = shared.present[t]
	delete(shared.present, t)
	return wasPresent
}
